//! The story of a generated pattern.

use cep_dynamic::Explainer;
use cep_runtime::{Matcher, Timestamp, cep};

struct Login {
    user: u64,
    outcome: Outcome,
    at: i64,
}

enum Outcome {
    Failed,
    Locked,
}

cep! {
    table spared: set<u64>;
    enum Ending = Outcome { Failed }
    event Attempt = Login { user: u64, outcome: Ending, at: i64 }

    pattern Burst on Attempt {
        param tries: u16 = 3;
        key user;
        time at in seconds;
        within 10s;
        begin fails{tries} where outcome == Ending::Failed && !(user in spared);
    }
}

fn failure(user: u64, at: i64) -> Login {
    Login { user, outcome: Outcome::Failed, at }
}

#[test]
fn it_tells_of_a_deadline() {
    let mut explainer = Explainer::<Burst>::new();
    explainer.push(failure(7, 1));
    explainer.push(failure(7, 2));
    explainer.advance_to(Timestamp::from_secs(60));
    let story = explainer.end_log().unwrap();
    assert_eq!(story.headline(), "Burst: no match in 2 events. Run 1 came nearest.");
    assert!(story.to_string().contains("run 1 times out: `within 10s` has passed"), "{story}");
}

#[test]
fn it_has_the_parameters_and_tables_of_a_matcher() {
    let mut matcher = Matcher::<Burst>::builder().fix(Burst::TRIES, 1).build();
    matcher.params_mut().spared_mut().insert(8);
    let mut explainer = Explainer::like(&matcher);
    explainer.push(failure(7, 1));
    explainer.push(failure(8, 2));
    let story = explainer.finish().unwrap();
    assert_eq!(story.headline(), "Burst: 1 match in 2 events.");
    assert!(story.to_string().contains("`!(user in spared)` is false (user = 8)"), "{story}");
}

#[test]
fn a_variant_that_is_not_listed_is_an_error() {
    let mut explainer = Explainer::<Burst>::new();
    explainer.push(Login { outcome: Outcome::Locked, ..failure(7, 1) });
    let error = explainer.end_log().unwrap_err().to_string();
    assert!(error.contains("a variant that its declaration leaves out"), "{error}");
}
