//! `subset`, and the subset `run`.

use cep_runtime::cep;

cep! {
    event Trade {
        Buy { price: i64, venue: str, at: i64 },
        Sell { price: i64, venue: str, fee: i64, at: i64 },
    }

    pattern Swing on Trade {
        time at;
        subset sales = early, late;
        begin early: Sell;
        next buys: Buy{2} consecutive where !(venue in run.venue);
        next late: Sell where price > max(run.price);
        emit {
            fees: sum(sales.fee),
            prices: collect(sales.price),
            before_last: last(sales.price, 1),
            second: first(run.price, 1),
            span: last(run.at) - first(run.at),
            length: count(run),
            venues: distinct(run.venue),
            bought: sum(if run is Buy { run.price } else { 0 }),
        };
    }
    test a_subset_has_the_events_of_its_stages_in_order for Swing {
        given Sell { price: 5, venue: "x", fee: 1, at: 10 };
        given Buy { price: 7, venue: "y", at: 11 };
        given Buy { price: 6, venue: "z", at: 12 };
        given Sell { price: 8, venue: "x", fee: 2, at: 14 };
        expect match {
            fees: 3,
            prices: [5, 8],
            before_last: 5,
            second: 7,
            span: 4,
            length: 4,
            venues: 3,
            bought: 13,
        };
    }
    test conditions_read_all_stages_so_far for Swing {
        given Sell { price: 5, venue: "x", fee: 1, at: 10 };
        given Buy { price: 7, venue: "y", at: 11 };
        given Buy { price: 6, venue: "z", at: 12 };
        given Sell { price: 7, venue: "x", at: 13 };
        given Buy { price: 1, venue: "y", at: 14 };
        given Buy { venue: "x", at: 15 };
        given Sell { price: 9, at: 16 };
    }

    pattern Hidden on Trade {
        time at;
        begin run: Buy;
        next sale: Sell;
        emit { length: count(run) };
    }
    test a_stage_hides_the_subset_of_its_name for Hidden {
        given Buy { price: 1, venue: "x", at: 1 };
        given Sell { fee: 0, at: 2 };
        expect match { length: 1 };
    }
}

#[test]
fn the_interpreter_agrees() {
    crate::assert_the_interpreter_passes::<Swing>();
}
