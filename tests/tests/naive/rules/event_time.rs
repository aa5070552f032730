//! Which key sees what and when: "Event time" and "The end of input".

use std::cmp::Ordering;

use super::evaluate::read;
use super::key::Key;
use super::{Rules, routes};
use crate::outputs::{Answer, Counts, Outcome, Outputs, Report};
use crate::patterns::tree::{Millis, Pattern, Skip, Tie, Value};
use crate::script::{Call, Event, Script};

/// The most that one key may hold, in runs and in their events. All keys may hold three times as much.
const MOST_RUNS: usize = 100;
const MOST_TAKEN: usize = 2_000;

/// The keys have grown too slow to follow, and too large for fixed storage.
pub struct Crowded {
    pub call: usize,
}

pub fn outputs(pattern: &Pattern, script: &Script) -> Result<Outputs, Crowded> {
    let (pause, times) = (script.setup.pause.unwrap_or(4), script.setup.times.unwrap_or(2));
    let mut rules = Rules { pattern, bound: 1, pause, times, calls: &[] };
    let (mut keys, mut counts) = (Vec::<Key>::new(), Counts::default());
    let has_lag = pattern.to_string().contains("lag(");
    let (mut watermark, mut buffer, mut outputs) = (Millis::MIN, Vec::<&Event>::new(), Vec::new());
    // The latest time that the watermark, an event or a deadline has had.
    let mut reached = Millis::MIN;
    for call in &script.calls {
        reached = reached.max(watermark);
        let earlier = watermark;
        rules.calls = &script.calls[..=outputs.len()];
        let (mut reports, mut stand_ins) = (Vec::new(), Vec::new());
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
            Call::SetName(..) | Call::SetQuota(..) | Call::Restart => {}
            Call::Finish => watermark = Millis::MAX,
            Call::EndLog => watermark = buffer.iter().map(|it| it.at).fold(watermark, Millis::max),
        }

        buffer.sort_by(|a, b| {
            pattern.ties_by.iter().map(|tie| order(tie, a, b)).fold(a.at.cmp(&b.at), Ordering::then)
        });
        let is_due = |event: &mut &Event| {
            matches!(call, Call::EndLog)
                || event.at < watermark
                || (event.at == watermark && pattern.ties_by.is_empty())
        };
        for event in buffer.extract_if(.., is_due) {
            let (visits, is_keyless) = routes::visits(rules, event);
            for visit in visits {
                let key = find_or_add(&mut keys, &visit.key);
                key.meet_deadlines(rules, event.at);
                key.offer(rules, &visit);
                reports.append(&mut key.reports);
            }
            counts.keyless += u64::from(is_keyless);
            reached = reached.max(event.at);
            if are_crowded(pattern, &keys) {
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
            stand_ins.append(&mut key.stand_ins);
        }
        counts.matches +=
            reports.iter().filter(|it| matches!(it.outcome, Outcome::Match)).count() as u64;
        counts.muted = keys.iter().map(|key| key.muted).sum();
        let remembering =
            keys.iter().filter(|key| key.remembers(rules, has_lag, watermark)).count();
        // Held matches can make a mute of any key linger, until all are over and time moves on.
        // So can the runs that `choose preferred` has put off.
        let may_have_put_off = pattern.is_preferred() && keys.iter().any(|key| key.runs.len() > 1);
        let is_quiet = remembering == 0
            && !may_have_put_off
            && watermark > earlier
            && !matches!(call, Call::Push(_));
        let may_linger = pattern.mute.is_some() && pattern.skip != Skip::None && !is_quiet;
        let remembered_keys = if may_linger { keys.len() } else { remembering } as u64;
        outputs.push(Answer { reports, stand_ins, counts, remembered_keys });
    }
    Ok(outputs)
}

fn order(tie: &Tie, a: &Event, b: &Event) -> Ordering {
    let (a, b) = (read(a, tie.field), read(b, tie.field));
    let is_nan = |value: &Value| matches!(value, Value::Float(float) if float.is_nan());
    let ascending = a.partial_cmp(&b).unwrap_or(is_nan(&a).cmp(&is_nan(&b)));
    if tie.descending { ascending.reverse() } else { ascending }
}

fn find_or_add<'k, 'a>(keys: &'k mut Vec<Key<'a>>, parts: &[Value]) -> &'k mut Key<'a> {
    if keys.iter().all(|key| key.parts != parts) {
        keys.push(Key::new(parts.to_vec()));
    }
    keys.iter_mut().find(|key| key.parts == parts).unwrap()
}

fn are_crowded(pattern: &Pattern, keys: &[Key]) -> bool {
    // Each event of a streak starts an attempt, and each attempt has several runs.
    let scale = if pattern.is_preferred() { 3 } else { 1 };
    let exceed = |size: fn(&Key) -> usize, most| {
        keys.iter().any(|key| size(key) > most) || keys.iter().map(size).sum::<usize>() > 3 * most
    };
    exceed(|key| key.runs.len(), scale * MOST_RUNS) || exceed(|key| key.taken(), scale * MOST_TAKEN)
}
