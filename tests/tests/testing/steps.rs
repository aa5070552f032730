//! Tests that pass on both back ends.

use cep_dynamic::testing::Verdict;
use cep_runtime::cep;

cep! {
    const ADMIN = "root";
    const GUESTS = ["ann", "bob"];
    table blocked: set<str>;
    table limits: map<str, i64>;
    enum Channel { Web, Shop }

    event Login { user: str, ok: bool, at: i64, note: str, port: u16? }

    pattern Burst on Login {
        param tries: u16 = 3;
        param span: duration = 10s;
        param spared: str? = none;
        key user;
        time at in seconds;
        within span;
        skip past_last;
        begin fails{tries} consecutive where !ok && user != spared;
        emit Alarm { user, tries: count(fails), times: collect(fails.at), port };
        emit on timeout { user };
    }

    test three_failures for Burst {
        given Login { user: "ada", ok: false, at: 1 };
        given Login { at: 2 };
        given Login { at: 3 };
        expect match { user: "ada", tries: 3, times: [1, 2, 3], port: none };
        advance 1m;
    }

    test a_success_between for Burst {
        given Login { user: ADMIN, ok: false, at: 1, port: 22 };
        given Login { at: 2 };
        given Login { ok: true, at: 3 };
        given Login { ok: false, at: 4 };
    }

    test timeouts_of_other_keys_are_passed_over for Burst {
        given Login { user: "ada", ok: false, at: 1 };
        given Login { user: "eve", at: 2 };
        advance 10s;
        expect timeout { user: "eve" };
    }

    test an_event_without_a_time_comes_after_an_advance for Burst {
        given Login { user: "ada", ok: false, at: 1 };
        advance 1500ms;
        given Login;
        given Login { port: 22 };
        expect match { times: [1, 3, 3], port: 22 };
    }

    test parameters for Burst {
        set tries = 2;
        set span = 1h;
        given Login { user: "ada", ok: false, at: 0 };
        given Login { at: 3_000 };
        expect match { tries: 2 };
        set spared = "ada";
        given Login;
        given Login;
    }

    pattern Siege on Alarm {
        key user;
        within 1h;
        begin alarms{2};
        emit { user, since: first(alarms.time) };
    }

    test given_the_events_of_its_source for Siege {
        set tries = 1;
        given Login { user: "ada", ok: false, at: 60 };
        given Login { at: 120 };
        expect match { user: "ada", since: "1970-01-01T00:01:00Z" };
    }

    test given_the_emit_itself for Siege {
        given Alarm { user: "ada", time: 1m };
        given Alarm { time: 2m };
        expect match { since: 60_000 };
    }

    event Order {
        Placed { id: u64, at: timestamp, channel: Channel, share: f32, from: ip, tags: [str] },
        Paid { id: u64, at: timestamp },
    }

    pattern Unpaid on Order {
        key id;
        time at;
        out_of_order 5s;
        begin placed: Placed;
        not_followed_by paid: Paid within 15m;
        emit {
            id,
            channel: placed.channel,
            share: placed.share,
            from: placed.from,
            tags: placed.tags,
            after: 15m,
        };
    }

    test an_absence for Unpaid {
        given Placed { id: 1, at: 10s, channel: Shop, share: 0.1, from: "10.0.0.1", tags: GUESTS };
        given Order::Placed { id: 2, at: 8s, channel: Channel::Web };
        given Paid { at: 12s };
        advance 15m;
        expect match {
            id: 1,
            channel: Shop,
            share: 0.1,
            from: "::ffff:10.0.0.1",
            tags: ["ann", "bob"],
            after: 900s,
        };
    }

    test the_end_of_the_input for Unpaid {
        given Placed { id: 1, at: 0s, channel: Web, share: -2, from: "::1" };
        finish;
        expect match { share: -2.0, tags: [] };
    }

    ruleset Shop { Burst, Siege, Unpaid }

    test any_event_moves_time_for_all_rules for Shop {
        set tries = 1;
        given Placed { id: 1, at: 0s, channel: Web, share: 1, from: "::1" };
        given Login { user: "ada", ok: false, at: 1_000 };
        given Login { at: 1_001 };
        expect match Siege;
        expect match { id: 1 };
        expect match Alarm { times: [1_000] };
        expect match;
    }

    event Pay { user: str, cents: i64 }

    pattern Over on Pay {
        key user;
        processing_time;
        mute 1m;
        begin pay where user in blocked || cents > limits[user] ?? 500;
        emit { who: upper(user) };
    }

    test tables_and_the_clock for Over {
        set blocked = GUESTS;
        set limits["eve"] = 5;
        given Pay { user: "ann", cents: 6 };
        expect match { who: "ANN" };
        given Pay;
        advance 1m;
        given Pay;
        expect match;
        set blocked = [];
        given Pay { user: "bob" };
        given Pay { user: "eve" };
        expect match { who: "EVE" };
    }
}

#[test]
fn the_interpreter_passes_them_too() {
    let verdicts = crate::verdicts::<Burst>();
    assert_eq!(verdicts.len(), 11);
    for (name, verdict) in verdicts {
        match verdict {
            Verdict::Passed(_) => {}
            Verdict::Failed { message, story, .. } => panic!("{name}: {message}\n{story}"),
            Verdict::NeedsRust(why) => panic!("{name}: {why}"),
        }
    }
}
