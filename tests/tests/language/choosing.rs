//! `choose`, the setting `until`, and several fields in `ties by`.

use cep_runtime::cep;

cep! {
    event Step { pid: u8, parent: u8, kind: char, rank: i32?, score: f64, at: i64 }

    pattern Longest on Step {
        time at;
        choose preferred;
        skip past_last;
        begin body+ consecutive where kind != 'x';
        next end where kind == 'b';
        emit { length: count(run) };
    }
    test a_count_gives_way_only_as_far_as_it_must for Longest {
        given Step { kind: 'a', at: 1 };
        given Step { kind: 'b', at: 2 };
        given Step { kind: 'b', at: 3 };
        given Step { kind: 'a', at: 4 };
        given Step { kind: 'x', at: 5 };
        expect match { length: 3 };
    }

    pattern Shortest on Step {
        time at;
        choose preferred;
        skip past_last;
        allow quadratic_cost;
        begin body+ consecutive reluctant;
        next any_of ( end where kind == 'b'; mark? where kind == 'c'; other; );
        having count(run) > 2;
        emit { body: count(body), ends: count(end), others: count(other) };
    }
    test a_refused_run_leaves_the_turn_to_the_next for Shortest {
        given Step { kind: 'a', at: 1 };
        given Step { kind: 'b', at: 2 };
        given Step { kind: 'b', at: 3 };
        expect match { body: 2, ends: 1, others: 0 };
    }

    pattern Spawned on Step {
        time at;
        choose newest;
        until by pid where kind == 'x';
        begin start by pid where kind != 'c';
        followed_by child by parent where kind == 'c';
        emit { started: start.at };
    }
    test the_newest_start_is_kept for Spawned {
        given Step { pid: 1, parent: 0, kind: 's', at: 1 };
        given Step { at: 2 };
        given Step { pid: 2, parent: 1, kind: 'c', at: 3 };
        expect match { started: 2 };
    }

    pattern Reset on Step {
        time at;
        within 1s;
        until by pid where kind == 'x';
        begin start by pid where kind != 'c';
        followed_by child by parent where kind == 'c';
        emit { started: start.at };
    }
    test until_ends_the_runs_of_its_own_route_and_may_start_one for Reset {
        given Step { pid: 1, parent: 0, kind: 's', at: 1 };
        given Step { kind: 'x', at: 2 };
        given Step { pid: 2, parent: 1, at: 3 };
        given Step { pid: 3, kind: 'c', at: 4 };
        expect match { started: 2 };
    }

    pattern Tied on Step {
        time at;
        ties by rank desc, score;
        begin steps{4} consecutive;
        emit { order: collect(steps.pid) };
    }
    test a_later_field_orders_what_the_first_leaves_open for Tied {
        given Step { pid: 4, rank: none, score: 0.0, at: 1 };
        given Step { pid: 3, rank: 1, score: 2.0 };
        given Step { pid: 2, score: 1.0 };
        given Step { pid: 1, rank: 2, score: 3.0 };
        expect match { order: [1, 2, 3, 4] };
    }
}

#[test]
fn the_interpreter_agrees() {
    crate::assert_the_interpreter_passes::<Longest>();
}
