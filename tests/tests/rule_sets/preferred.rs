//! A rule with `choose preferred` finds matches of the past, when a run that was put off catches up.

use cep_dynamic::{Output, Timestamp};
use cep_runtime::{Matcher, OutputKind, cep};
use fastrand::Rng;

use crate::load;

both! {
    #[derive(serde::Serialize, serde::Deserialize)]
    event Request { host: u8, path: str, at: i64 }

    pattern Crawl on Request {
        key host;
        time at;
        within 25ms;
        choose preferred;
        allow quadratic_cost;
        begin pages+ consecutive where path matches "^/p.*e$";
        next exit where !(path matches "^/p.*e$") && count(pages) % 3 != 0;
        next idle* consecutive where path == "/idle";
        emit Crawled { host, pages: count(pages) };
    }
    pattern Page on Request { time at; begin page where path matches "^/p.*e$"; }
    pattern Twice on Crawled { within 9ms; begin crawls{2} consecutive; }

    ruleset Watch { Page, Crawl, Twice }
}

fn requests(seed: u64) -> Vec<Request> {
    let mut rng = Rng::with_seed(seed);
    let request = |at| {
        let path = rng.choice(["/page", "/page", "/page", "/page", "/exit", "/idle"]).unwrap();
        Request { host: rng.u8(..3), path: path.into(), at }
    };
    (0..200).map(request).collect()
}

/// The times of the matches of `Crawl` and of `Twice`, sorted.
type Times = [Vec<Timestamp>; 2];

fn sorted(log: Vec<(String, Timestamp)>) -> Times {
    ["Crawl", "Twice"].map(|rule| {
        let mut times = Vec::from_iter(log.iter().filter(|it| it.0 == rule).map(|it| it.1));
        times.sort();
        times
    })
}

/// `Crawl` runs alone, and so shares no test.
fn expected(requests: Vec<Request>) -> Times {
    let (mut matcher, mut crawls) = (Matcher::<Crawl>::new(), Vec::new());
    let mut sink = |output: cep_runtime::Output<'_, Crawl>| match output {
        cep_runtime::Output::Match(run) => crawls.push(run.time()),
        other => panic!("{other:?}"),
    };
    requests.into_iter().for_each(|request| matcher.push(request, &mut sink));
    matcher.finish(sink);
    crawls.sort();
    let pairs = crawls.windows(2).filter(|it| it[1].as_millis() - it[0].as_millis() < 9);
    let pairs = pairs.map(|it| it[1]).collect();
    [crawls, pairs]
}

fn generated(requests: Vec<Request>) -> Times {
    let (mut matcher, mut log) = (Matcher::<Watch>::new(), Vec::new());
    let mut sink = |output: WatchOutput<'_>| match output.kind() {
        OutputKind::Match => log.push((output.rule().unwrap().into(), output.time().unwrap())),
        kind => assert_eq!(kind, OutputKind::Timeout, "{output:?}"),
    };
    for request in requests {
        if request.at % 17 == 0 {
            matcher.restore(&matcher.snapshot().unwrap()).unwrap();
        }
        matcher.push(request, &mut sink);
        matcher.__check_invariants();
    }
    matcher.finish(sink);
    sorted(log)
}

fn interpreted(requests: Vec<Request>) -> Times {
    let (mut set, mut log) = (load(TEXT), Vec::new());
    let mut sink = |rule: &str, output: Output<'_>| match output {
        Output::Match(run) => log.push((rule.into(), run.time())),
        other => assert!(matches!(other, Output::Timeout(_)), "{rule} gave {other:?}"),
    };
    for Request { host, path, at } in &requests {
        let values = [(*host).into(), path.into(), (*at).into()];
        set.push(set.event_type("Request").unwrap().record(values).unwrap(), &mut sink).unwrap();
        set.__check_invariants();
    }
    set.finish(sink);
    sorted(log)
}

#[test]
fn it_shares_a_costly_test_and_feeds_another_rule_in_order() {
    for seed in 0..12 {
        let expected = expected(requests(seed));
        assert!(expected.iter().all(|times| times.len() > 20));
        assert_eq!(generated(requests(seed)), expected);
        assert_eq!(interpreted(requests(seed)), expected);
    }
}
