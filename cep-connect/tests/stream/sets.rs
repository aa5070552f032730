//! A `ruleset` and a `PatternSet`.

use cep_connect::stream::Sources;
use cep_runtime::{Builder, KeyState, Matcher};

use super::*;
use crate::guard::{self, Guard, GuardEvent, Purchase, assert_all_matches};

/// A source for each type of event.
fn by_type() -> [Vec<GuardEvent>; 2] {
    let is_login = |event: &GuardEvent| matches!(event, GuardEvent::Login(_));
    guard::events().into_iter().partition(is_login).into()
}

#[tokio::test]
async fn a_ruleset_takes_a_source_for_each_type() {
    let sources = Sources::new(by_type().map(stream::iter));
    assert_all_matches(
        sources.run_with(Matcher::<Guard>::builder(), guard::of_generated).collect().await,
    );
}

#[tokio::test]
async fn so_does_a_loaded_set() {
    let set = guard::loaded();
    let records =
        by_type().map(|events| Vec::from_iter(events.iter().map(|it| guard::record(&set, it))));
    let sources = Sources::new(records.map(stream::iter));
    assert_all_matches(sources.run_with(Builder::from(set), guard::of_loaded).collect().await);
}

#[tokio::test]
async fn each_rule_keeps_its_own_state_for_a_key() {
    let fail = |at| guard::Login { user: "ada".into(), ok: false, at }.into();
    let outputs = Sources::new([stream::iter([0, 1, 2]).map(fail)]).as_logs().run_with_state(
        Matcher::<Guard>::builder(),
        secs(60),
        |output, mut count: KeyState<'_, u32>| {
            count.set(count.get().map_or(1, |before| before + 1));
            Some(format!("{}: {}", guard::of_generated(output)?, count.get()?))
        },
    );
    assert_eq!(
        outputs.collect::<Vec<_>>().await,
        [r#"Burst "ada" 1: 1"#, r#"Burst "ada" 2: 2"#, r#"Siege "ada" 2: 1"#]
    );
}

#[tokio::test(start_paused = true)]
async fn an_absence_of_a_set_fires_in_a_quiet() {
    let (set, event) = (guard::loaded(), GuardEvent::from(Purchase { id: 7, paid: false, at: 0 }));
    let records = stream::iter([guard::record(&set, &event)]).chain(stream::pending());
    let sources = Sources::new([records]).idle_timeout(secs(2));
    let mut outputs = sources.run_with(Builder::from(set), guard::of_loaded);
    let output = timeout_at(Instant::now() + secs(23), outputs.next()).await;
    assert_eq!(output.unwrap().unwrap(), format!("Unsettled 7 {}", guard::second_of(&event) + 20));
}
