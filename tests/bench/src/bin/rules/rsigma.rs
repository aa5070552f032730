//! The threshold rules as Sigma correlations, on the rsigma crates. Its events are made before the clock starts.

use cep_bench::drive::Rate;
use cep_bench::stream::Ev;
use rsigma_eval::event::JsonEvent;
use rsigma_eval::{CorrelationAction, CorrelationConfig, CorrelationEngine};
use serde_json::json;

/// Its times are seconds, so only such events give both sides the same matches.
pub fn in_whole_seconds(events: Vec<Ev>) -> Vec<Ev> {
    events.into_iter().map(|event| Ev { t: event.t / 1_000 * 1_000, ..event }).collect()
}

/// Its `timespan` includes its end, which `within` does not.
fn rule(number: usize) -> String {
    format!(
        "title: Event {number}\nid: event-{number}\nlogsource: {{ category: bench }}\n\
         detection: {{ wanted: {{ v: 'v{number}' }}, condition: wanted }}\n---\n\
         title: Rule {number}\ncorrelation:\n  type: event_count\n  rules: [event-{number}]\n  \
         group-by: [key]\n  timespan: 9s\n  condition: {{ gte: 5 }}\n"
    )
}

pub fn rate(rules: usize, events: &[Ev], right: u64) -> Rate {
    let text = Vec::from_iter((0..rules).map(rule)).join("---\n");
    let config = CorrelationConfig {
        action_on_match: CorrelationAction::Reset,
        emit_detections: false,
        ..CorrelationConfig::default()
    };
    let mut engine = CorrelationEngine::new(config);
    engine
        .add_collection(&rsigma_parser::parse_sigma_yaml(&text).expect("the rules parse"))
        .expect("the rules compile");
    // It indexes its rules by text, so the value is one.
    let events = Vec::from_iter(
        events.iter().map(|it| (json!({ "key": it.key, "v": format!("v{}", it.v) }), it.t / 1_000)),
    );
    let mut count = |(event, time): &(_, i64)| {
        engine
            .process_event_at(&JsonEvent::borrow(event), *time)
            .iter()
            .filter(|it| it.is_correlation())
            .count() as u64
    };
    let (rate, matches) = Rate::of(events.len(), || events.iter().map(&mut count).sum::<u64>());
    assert_eq!(matches, right, "rsigma finds other matches");
    rate
}
