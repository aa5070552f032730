//! The interpreter gives what generated code gives, in the same order, on seeded random streams.

use std::time::Duration;

use cep_dynamic::{PatternSet, Record, Value};
use cep_runtime::{Builder, Matcher, Output, PartialRun, Pattern, RunView, TimeDelta, Timestamp};
use fastrand::Rng;

/// Compiles the text both ways, and makes a test of each pattern with the listed fields of its `emit`.
/// Those after a semicolon are no `Value`s, but are shown as one is.
macro_rules! both {
    ([$($test:ident: $pattern:ident($($field:ident)* $(; $($other:ident)*)?))*] $($text:tt)*) => {
        cep_runtime::cep! { $($text)* }
        const TEXT: &str = stringify!($($text)*);

        $(#[test]
        fn $test() {
            agree::<$pattern>(stringify!($pattern), |_found| vec![
                $(Value::from(_found.emit().$field).to_string(),)* $($(format!("{:?}", _found.emit().$other),)*)?
            ]);
        })*
    };
}

both! {
    [
        funnel: Funnel() quiet: Quiet() rivals: Rivals() strict: Strict() tied: Tied() endless: Endless()
        integers: Integers(total wide quotient rest low bits wrapped least counted)
        floats: Floats(total mean least most narrow whole chosen)
        texts: Texts(first least note long domain)
        times: Times(span total later half times)
        unordered: Unordered() sets: Sets(notes floats colours wide chosen suffixes speed)
        windows: Windows(total floats wide least name counted notes oldest third lagged; all names)
        walked: Walked(total most notes) muted: Muted() routed: Routed(siblings; user) searched: Searched(trimmed peer hour angle len letters part at_n last_n number digits; small loud tags ports)
        timed: Timed()
    ]

    enum Colour { Red, Green, Blue }
    event Ev {
        id: u32, key: u8, name: str, kind: char, v: i32, big: u64, x: f64, y: f32, note: str?, n: i16?,
        colour: Colour, flag: bool, pause: duration, at: timestamp, t: i64,
        peer: ip, tags: [str], ports: [u16],
    }
    extern fn suffix(str, u8) -> str? = suffix;

    pattern Funnel on Ev {
        key name; time t; out_of_order 9ms; within 30ms; allow multiplying_runs;
        begin a where kind == 'a';
        followed_by_any b{1,3} gap 9ms where kind == 'b';
        followed_by c? within 4ms where kind == 'c' && v > a.v;
    }
    pattern Quiet on Ev {
        key key, flag; time at; out_of_order 4ms; within 60ms; skip to_first(b);
        allow quadratic_cost;
        begin a where kind == 'a';
        followed_by b+ greedy starts_within 30ms gap 12ms where kind != 'c' && v >= (last(b.v) ?? 0);
        not_followed_by c within 7ms where kind == 'c';
    }
    pattern Rivals on Ev {
        key colour; time t; out_of_order 20ms; within 25ms; skip past_last; allow multiplying_runs;
        begin ( begin a where kind == 'a'; followed_by b? where kind == 'b'; ){1,2};
        followed_by_any c{1,2} where kind == 'c' && v != first(a.v);
    }
    pattern Strict on Ev {
        key n; time t; within 80ms; skip to_next;
        begin a{2,} consecutive where colour != Colour::Red until kind == 'd';
        not_next stop where colour == prev(colour);
        followed_by b where note == none || flag;
    }
    pattern Tied on Ev {
        key key; time t; ties by x; out_of_order 6ms; within 20ms; skip to_last(a); allow multiplying_runs;
        begin a{1,3} combinations where kind in ['a', 'b'];
        next b where colour in [Colour::Green, last(a.colour)];
    }
    pattern Endless on Ev {
        time t in micros; allow endless_wait; allow endless_greedy;
        begin a where kind == 'a' && flag && v > 3;
        followed_by b+ greedy where kind == 'b' until v == -5;
    }
    pattern Integers on Ev {
        param bound: i64 = 3;
        key key; time t; out_of_order 20ms; within 30ms;
        allow quadratic_cost;
        begin a{1,3} where abs(v) <= bound || big > 5;
        followed_by b where sum(a.big) - big > (v / (n ?? 0) ?? -1) || (max(a.n) ?? 0) > avg(a.v) as i64;
        emit {
            total: sum(a.big), wide: big * big * v, quotient: big / v, rest: (v - big) % 7, low: -big - 1,
            bits: (!v & big) | key, wrapped: (big * 3) as i8 + v as u16 + flag as u8 + kind as u8,
            least: min(a.n), counted: count(a) + sum(a.n),
        };
    }
    pattern Floats on Ev {
        key key; time t; out_of_order 20ms; within 30ms;
        allow quadratic_cost;
        begin a{1,4} where x != 0.0;
        followed_by b where x > avg(a.x) || y <= min(a.y) || sum(a.y) * 2.0 > -y;
        emit {
            total: sum(a.y), mean: avg(a.n), least: min(a.x), most: max(a.y), narrow: (x % 0.3) as f32 / y + big as f32,
            whole: abs(x * 1e18) as i64 + y as u8, chosen: y in [0.1, first(a.y)],
        };
    }
    pattern Texts on Ev {
        param start: str = "b";
        key key; time t; out_of_order 20ms; within 30ms;
        allow quadratic_cost;
        begin a{1,3} where !starts_with(name, start) || contains(note ?? "", "é");
        followed_by b where name >= max(a.name) && (ends_with(name, "n") | (suffix(name, key) != "b"));
        emit { first: first(a.note), least: min(a.note), note: note ?? last(a.name), long: len(name) > 2, domain: suffix(name, 2) };
    }
    pattern Unordered on Ev {
        param pause_limit: duration = 9ms;
        key key; time t; out_of_order 20ms; within 40ms; skip to_next; unless kind == 'd' && flag && v > 2;
        allow quadratic_cost;
        begin all_of ( a+ greedy gap pause_limit where kind == 'a'; any_of ( b where kind == 'b'; c within 5ms where v > 1; ); );
        followed_by any_of ( d where colour is Red; ( begin e where flag; not_next f where kind == 'a'; ); ){1,2};
        having count(a) + count(d) > 1;
    }
    pattern Sets on Ev {
        param scale: f32 = 2;
        key key; time at; out_of_order 20ms; within 30ms;
        allow quadratic_cost;
        begin a{2,5} where !(x in a.x) || (note ?? "") in a.note;
        followed_by b where distinct(a.y) + distinct(a.n) > 3 || v in a.big || max(a.y * scale) > y;
        having min(if a.flag { a.name } else { a.note }) != name && distinct(a.pause) > 1;
        emit {
            notes: distinct(a.note), floats: distinct(a.x * 0), colours: colour in a.colour, wide: sum(a.big * a.big * a.v),
            chosen: if flag { n } else if v > 0 { big } else { none }, suffixes: distinct(suffix(a.name, a.key)),
            speed: avg(millis(a.pause)) / seconds(at - first(a.at)),
        };
    }
    pattern Times on Ev {
        key key; time at; out_of_order 20ms; within 30ms;
        allow quadratic_cost;
        begin a{1,3} where abs(pause) < 3ms;
        followed_by b where at - first(a.at) > sum(a.pause) * 2;
        emit { span: at - min(a.at), total: -sum(a.pause), later: at + pause + 1h, half: pause / 2, times: 1s / pause };
    }
    pattern Windows on Ev {
        key key; time t; out_of_order 20ms; within 30ms; skip to_next;
        window w 40ms where kind != 'd' until kind == 'd' && flag;
        begin a where kind == 'a' && !(lower(name) in lower(w.name) && x in w.x);
        followed_by b where kind == 'b' && v != (lag(v, 2) ?? 0);
        having count(w) > 1;
        emit {
            total: sum(w.v), floats: sum(w.y), wide: sum(w.big), least: min(w.x), name: max(w.note), counted: avg(w.n),
            notes: distinct(w.note), oldest: first(w.at), third: last(w.name, 2), lagged: lag(note),
            all: collect(w.n), names: collect(upper(w.name)),
        };
    }
    pattern Walked on Ev {
        param scale: i32 = 2;
        time t; out_of_order 20ms; allow quadratic_cost;
        window w 9ms;
        let scaled = w.v * scale;
        begin a where v in scaled;
        emit { total: sum(w.v * scale), most: max(w.v * scale), notes: distinct(w.v / scale) };
    }
    pattern Muted on Ev {
        key upper(note), v % 2; time t; out_of_order 20ms; within 30ms; skip past_last; mute 15ms renewed;
        begin a{2} where kind != 'a';
    }
    pattern Routed on Ev {
        key lower(name); time t; out_of_order 20ms; within 40ms; skip to_next; mute 3ms;
        window w 30ms by n;
        begin a by key where flag;
        followed_by b by n where count(w) < 3;
        emit { siblings: count(w), user: lower(name) };
    }
    pattern Searched on Ev {
        time t; out_of_order 20ms;
        begin a where (note ilike "*É" || tags like ["b?", "*z"] || name matches "^a.n$") && (peer in cidr["10.0.0.0/9"] || all(ports, port => port > v));
        emit {
            trimmed: trim(note), peer, hour: hour(at, "Asia/Kolkata"), angle: round(atan2(x, 2) * 100), len: len(tags) + len(upper(name)),
            letters: char_count(note), part: substring(note, v, -1), at_n: index_of(lower(note), "n", v),
            last_n: last_index_of(name, "n"), number: parse_number(note), digits: parse_integer(name, 36),
            small: substring(lower(name), 1, 3), loud: upper(name), tags, ports,
        };
    }
    pattern Timed on Ev {
        param tries: u8 = 2;
        key key; time at; out_of_order 20ms; within 60ms;
        begin a{tries} gap 20ms where kind != 'd';
        followed_by b within last(a.pause) * 9 where flag;
        not_followed_by c within b.pause + 2ms where kind == 'c';
    }
}

fn suffix(text: &str, from: u8) -> Option<&str> {
    text.get(usize::from(from)..)
}

fn stream(rng: &mut Rng) -> Vec<Ev> {
    const FLOATS: [f64; 8] = [0.0, -0.0, 0.1, -2.5, 7.0, 1e300, f64::NEG_INFINITY, f64::NAN];
    let mut time = -40;
    let mut next = |id| {
        time += rng.i64(0..3);
        let t = time - rng.i64(0..4) * rng.i64(0..4);
        Ev {
            id,
            key: rng.u8(..3),
            name: ["ann", "bob", "bé"][rng.usize(..3)].to_owned(),
            kind: rng.char('a'..='d'),
            v: if rng.u8(..20) == 0 { i32::MIN } else { rng.i32(-5..=5) },
            big: [0, 4, 9, u64::MAX, 1 << 63][rng.usize(..5)],
            x: FLOATS[rng.usize(..8)],
            y: FLOATS[rng.usize(..8)] as f32,
            note: [None, Some(""), Some("a note that is too long to be kept inline, é")]
                [rng.usize(..3)]
            .map(str::to_owned),
            n: [None, Some(0), Some(-1), Some(i16::MAX)][rng.usize(..4)],
            colour: [Colour::Red, Colour::Green, Colour::Blue][rng.usize(..3)],
            flag: rng.bool(),
            pause: TimeDelta::from_micros(rng.i64(-4..4) * 900),
            at: Timestamp::from_millis(t),
            t,
            peer: [[10, 1, 0, 0], [10, 200, 0, 0]][rng.usize(..2)].into(),
            tags: ["bé", "x:y", "", "z"][rng.usize(..4)..][..]
                .iter()
                .take(rng.usize(..3))
                .map(|&tag| tag.into())
                .collect(),
            ports: (0..rng.usize(..3)).map(|_| rng.u16(..6)).collect(),
        }
    };
    (0..150).map(&mut next).collect()
}

fn record(set: &PatternSet, event: &Ev) -> Record {
    let Ev {
        id,
        key,
        ref name,
        kind,
        v,
        big,
        x,
        y,
        ref note,
        n,
        colour,
        flag,
        pause,
        at,
        t,
        peer,
        ..
    } = *event;
    let tags = Vec::from_iter(event.tags.iter().map(Value::from));
    let ports = Vec::from_iter(event.ports.iter().map(|&port| Value::from(port)));
    let colour = format!("{colour:?}");
    let values = [
        id.into(),
        key.into(),
        name.into(),
        kind.into(),
        v.into(),
        big.into(),
        x.into(),
        y.into(),
        note.as_ref().into(),
        n.into(),
        (&colour).into(),
        flag.into(),
        pause.into(),
        at.into(),
        t.into(),
        peer.into(),
        tags[..].into(),
        ports[..].into(),
    ];
    set.event_type("Ev").unwrap().record(values).unwrap()
}

/// Half of the seeds have tight limits and a greatest jump.
fn settings<P>(builder: Builder<P>, seed: u64) -> Builder<P> {
    match seed % 4 {
        0 => builder.max_runs(6).max_steps(9).max_events(14).max_buffered(10),
        1 => builder.out_of_order(Duration::from_millis(3)).max_jump(Duration::from_millis(8)),
        _ => builder,
    }
}

fn agree<P: Pattern<Event = Ev>>(name: &str, emit: fn(&P::Match<'_>) -> Vec<String>) {
    let mut matches = 0;
    for seed in 0..16 {
        let events = stream(&mut Rng::with_seed(seed));
        let mut set = PatternSet::with_settings(settings(PatternSet::settings(), seed));
        set.register("suffix(str, u8) -> str?", |arguments| match *arguments {
            [Value::Text(text), Value::Int(from)] => suffix(text, from as u8).into(),
            _ => unreachable!("the signature says otherwise"),
        });
        assert_eq!(set.add(TEXT), Ok(Vec::new()));
        for other in
            Vec::from_iter(set.patterns().filter(|other| *other != name).map(str::to_owned))
        {
            set.remove(&other, |_, _| {}).unwrap();
        }

        let (mut matcher, mut expected, mut found) =
            (settings(Matcher::<P>::builder(), seed).build(), Vec::new(), Vec::new());
        let mut generated = |output: Output<'_, P>| expected.push(show_generated(output, emit));
        let mut interpreted =
            |_: &str, output: cep_dynamic::Output<'_>| found.push(show_interpreted(output));
        for event in events {
            if event.id % 50 == 49 {
                set.advance_to(event.at, &mut interpreted);
                matcher.advance_to(event.at, &mut generated);
            }
            set.push(record(&set, &event), &mut interpreted).unwrap();
            matcher.push(event, &mut generated);
            assert_eq!(set.stats(name).unwrap(), matcher.stats());
            assert_eq!(set.output_watermark(), matcher.output_watermark());
        }
        set.finish(&mut interpreted);
        matcher.finish(&mut generated);
        for (found, expected) in found.iter().zip(&expected) {
            assert_eq!(found, expected, "with the seed {seed}");
        }
        assert_eq!(found.len(), expected.len());
        matches += matcher.stats().matches;
    }
    assert!(matches > 10, "{matches} matches show too little");
}

fn show_generated<P: Pattern<Event = Ev>>(
    output: Output<'_, P>,
    emit: fn(&P::Match<'_>) -> Vec<String>,
) -> String {
    fn run<'a, P: Pattern<Event = Ev>>(run: &impl RunView<'a, P>) -> String {
        format!(
            "{} {}",
            String::from_iter(run.events().map(|(stage, event)| format!("{stage}{} ", event.id))),
            run.time()
        )
    }
    match output {
        Output::Match(found) => format!("match {} {:?}", run(&found), emit(&found)),
        Output::Timeout(partial) => format!("timeout {} {}", run(&partial), partial.has_matched()),
        Output::Dropped(partial, why) => format!("dropped {} {why}", run(&partial)),
        Output::Forgotten(event, why) => format!("forgotten {} {why}", event.id),
        Output::Late(event) => format!("late {}", event.id),
        Output::Rejected(event, why) => format!("rejected {} {why}", event.id),
        _ => unreachable!("there is no other output"),
    }
}

fn show_interpreted(output: cep_dynamic::Output<'_>) -> String {
    use cep_dynamic::Output::*;
    let id = |record: &Record| record.get("id").unwrap().to_string();
    let run = |run: cep_dynamic::Run<'_>| {
        format!(
            "{} {}",
            String::from_iter(
                run.events().map(|(stage, record)| format!("{stage}{} ", id(record)))
            ),
            run.time()
        )
    };
    match output {
        Match(found) => {
            let emit = Vec::from_iter(
                found.emit().into_iter().flatten().map(|(_, value)| value.to_string()),
            );
            format!("match {} {emit:?}", run(found))
        }
        Timeout(partial) => format!("timeout {} {}", run(partial), partial.has_matched()),
        Dropped(partial, why) => format!("dropped {} {why}", run(partial)),
        Forgotten(record, why) => format!("forgotten {} {why}", id(record)),
        Late(record) => format!("late {}", id(&record)),
        Rejected(record, why) => format!("rejected {} {why}", id(&record)),
        other => unreachable!("{other:?}"),
    }
}
