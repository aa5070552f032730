//! `any_of` and `all_of`: their types and sizes. The naive matcher checks what they match.

use cep_dsl::internal::compile;
use cep_runtime::cep;

use crate::{count, matches};

cep! {
    event Step { kind: u8, at: i64 }

    pattern Typed on Step {
        time at;
        within 1s;
        allow quadratic_cost;
        begin all_of (
            one where kind == 1;
            ( begin two where kind == 2; next more? where kind == 9; );
        );
        followed_by any_of (
            three where kind == 3 && at > one.at + two.at;
            four{2} where kind == 4;
        );
        emit { one: one.at, three: three.at, fours: count(four) };
    }

    pattern Last on Step {
        time at;
        within 1s;
        begin all_of ( one where kind == 1; two where kind == 2; );
        having one.at > two.at;
    }

    pattern Soon on Step {
        time at;
        begin one where kind == 1;
        followed_by any_of (
            ( begin two within 2ms where kind == 2; next more; );
            three within 9ms where kind == 3;
        );
    }

    pattern Named on Step { time at; begin any_of; next all_of{2}; }
}

fn steps(kinds: impl IntoIterator<Item = u8>) -> Vec<Step> {
    kinds.into_iter().zip(0..).map(|(kind, at)| Step { kind, at }).collect()
}

#[test]
fn every_member_of_all_of_is_sure_and_none_of_any_of() {
    let found = matches::<Typed, _>(steps([2, 1, 3]), |found| {
        let (one, two, three): (&Step, &Step, Option<&Step>) =
            (found.one(), found.two(), found.three());
        let emit = found.emit();
        assert_eq!((emit.one, emit.three, emit.fours), (1, Some(2), 0));
        (one.at, two.at, three.map(|it| it.at), found.more().is_some(), found.four().len())
    });
    assert_eq!(found, [(1, 0, Some(2), false, 0)]);
    assert_eq!(
        matches::<Last, _>(steps([1, 2, 1]), |found| (found.one().at, found.two().at)),
        [(2, 1)]
    );
}

#[test]
fn the_first_stage_of_a_member_takes_a_limit() {
    assert_eq!(matches::<Soon, _>(steps([1, 2, 3]), |it| it.two().is_some()), [true]);
    assert_eq!(matches::<Soon, _>(steps([1, 0, 2, 3]), |it| it.three().is_some()), [true]);
}

#[test]
fn a_stage_can_be_called_any_of() {
    assert_eq!(
        matches::<Named, _>(steps([0, 0, 0]), |it| (it.any_of().at, it.all_of().len())),
        [(0, 2)]
    );
}

macro_rules! wide {
    ($($name:ident $kind:literal)*) => {
        cep! {
            event Input = Step { kind: u8, at: i64 }
            pattern Wide on Input {
                time at; within 1s;
                begin open where kind == 99;
                followed_by all_of ( $($name where kind == $kind;)* ){2};
            }
        }
    };
}

// More than one counter holds.
wide!(a 0 b 1 c 2 d 3 e 4 f 5 g 6 h 7 i 8 j 9 k 10 l 11 m 12 n 13 o 14 p 15 q 16 r 17);

#[test]
fn many_members_come_in_any_order_and_each_is_needed() {
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..50 {
        let mut kinds = Vec::from_iter([99].into_iter().chain(0..18).chain(0..18));
        rng.shuffle(&mut kinds[1..19]);
        rng.shuffle(&mut kinds[19..]);
        assert_eq!(matches::<Wide, _>(steps(kinds.clone()), |it| it.events().len()), [37]);
        kinds.remove(rng.usize(1..37));
        assert_eq!(count::<Wide>(steps(kinds)), 0);
    }
}

#[test]
fn places_and_waits_grow_with_the_members_and_not_with_their_orders() {
    for members in [3, 12, 64] {
        let stages = String::from_iter((0..members).map(|it| format!("m{it} where n == {it};")));
        let text =
            format!("event E {{ n: i64 }} pattern P on E {{ time n; begin all_of ({stages}); }}");
        let automaton = &compile(&text).program.unwrap().plans[0].automaton;
        assert_eq!(
            (automaton.places.len(), automaton.waits.values().len()),
            (members + 1, 2 * members + 1)
        );
    }
}
