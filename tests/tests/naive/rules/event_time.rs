//! Which key sees what and when: "Event time" and "The end of input".

use super::Rules;
use super::evaluate::read;
use super::key::Key;
use crate::patterns::tree::{Millis, Pattern};
use crate::script::{Call, Event, MOST_KEYS, Outputs, Report, Script};

/// The key of an event has grown too slow to follow, and too large for fixed storage.
pub struct Crowded {
    pub call: usize,
}

pub fn outputs(pattern: &Pattern, script: &Script) -> Result<Outputs, Crowded> {
    let mut rules = Rules { pattern, bound: 1, pause: script.pause.unwrap_or(4) };
    let mut keys = <[Key; MOST_KEYS as usize]>::default();
    let (mut watermark, mut buffer, mut outputs) = (Millis::MIN, Vec::<&Event>::new(), Vec::new());
    // The latest time that the watermark, an event or a deadline has had.
    let mut reached = Millis::MIN;
    for call in &script.calls {
        reached = reached.max(watermark);
        let mut reports = Vec::new();
        match call {
            Call::Push(event) if event.at < watermark => {
                reports.push(Report::late(event.id, event.at));
            }
            Call::Push(event) => {
                watermark = watermark.max(event.at - pattern.out_of_order);
                buffer.push(event);
            }
            Call::AdvanceTo(time) => watermark = watermark.max(*time),
            Call::SetBound(bound) => rules.bound = *bound,
            Call::Restart => {}
            Call::Finish => watermark = Millis::MAX,
            Call::EndLog => watermark = buffer.iter().map(|it| it.at).fold(watermark, Millis::max),
        }

        let rank = |event: &Event| (event.at, pattern.ties_by.map(|field| read(event, field)));
        buffer.sort_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap());
        let is_due = |event: &mut &Event| {
            matches!(call, Call::EndLog)
                || event.at < watermark
                || (event.at == watermark && pattern.ties_by.is_none())
        };
        for event in buffer.extract_if(.., is_due) {
            let key = &mut keys[usize::from(event.key)];
            key.meet_deadlines(rules, event.at);
            key.offer(rules, event);
            reached = reached.max(event.at);
            if key.is_crowded() {
                return Err(Crowded { call: outputs.len() });
            }
        }
        for key in &mut keys {
            reached = reached.max(key.meet_deadlines(rules, watermark).unwrap_or(reached));
        }
        for key in &mut keys {
            if let Call::Finish | Call::EndLog = call {
                key.end_input(rules, reached);
            }
            reports.append(&mut key.reports);
        }
        outputs.push(reports);
    }
    Ok(outputs)
}
