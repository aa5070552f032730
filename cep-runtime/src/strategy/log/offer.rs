//! Offering one event to the convoy, the bundles and the empty run of its key.
//!
//! All of them react while the event is still in hand. The log grows afterwards, once it is stored.

use super::Log;
use super::bundles::Origin;
use super::state::Bundle;
use crate::output::Sink;
use crate::pattern::Pattern;
use crate::run::{Bits, EventId, InHand, Path};
use crate::storage::{Storage, Switch, Vacant};
use crate::strategy::contract::{Strategy, Turn};
use crate::strategy::core::{Core, Offered};
use crate::strategy::react::{Reaction, for_changed};
use crate::table::{KeyCode, KeyId, Moved};
use crate::time::Timestamp;

/// What the event has done so far.
pub(super) struct Progress {
    pub(super) key: KeyId,
    /// The slot claimed for the event.
    pub(super) slot: EventId,
    /// Whether the convoy takes it.
    pub(super) repeats: bool,
    /// How many starts enter the loop with it.
    pub(super) entrants: u32,
    pub(super) moved: Moved,
}

impl<P: Pattern, S: Storage> Log<P, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn offer_to_key(
        &mut self,
        core: &mut Core<P, S>,
        event: Offered<P>,
        facts: Option<P::Facts>,
        time: Timestamp,
        (code, known): (KeyCode, Option<KeyId>),
        sink: &mut impl Sink<P>,
    ) {
        let facts = facts.unwrap_or_else(|| core.facts(event.as_ref()));
        let turn = Turn {
            event: event.as_ref(),
            facts: &facts,
            time,
            starts: core.pattern.starts(&facts),
            code,
        };
        match known.and_then(|key| Some((key, self.steady(core, key, &turn)?))) {
            Some((key, steady)) => self.take_steadily(core, key, steady, event, time, sink),
            None => self.offer_to_all(core, event, facts, time, (code, known), sink),
        }
    }

    /// Not inlined, so that the caller's loop stays small.
    #[inline(never)]
    fn offer_to_all(
        &mut self,
        core: &mut Core<P, S>,
        event: Offered<P>,
        facts: P::Facts,
        time: Timestamp,
        (code, mut known): (KeyCode, Option<KeyId>),
        sink: &mut impl Sink<P>,
    ) {
        let turn = Turn {
            event: event.as_ref(),
            facts: &facts,
            time,
            starts: core.pattern.starts(&facts),
            code,
        };
        let (blank, start) = (P::Memory::VACANT, core.pattern.start());
        let beginning = match turn.starts {
            true => {
                let offer = turn.offer(core, &blank, Path::new(&core.history, None));
                Some(Reaction::new(&core.pattern, start.clone(), &offer))
            }
            false => None,
        };
        let beginning = beginning.filter(|reaction| reaction.takes != Bits::NONE);
        if beginning.is_none() && known.is_none() {
            return core.set_aside(event);
        }

        let mut doubt = None;
        if self.shortage(core, known).is_some() {
            match self.make_room(core, event.as_ref(), time, sink) {
                Ok(outcome) => (known, doubt) = outcome,
                Err(limit) => return core.refuse(event, limit, sink),
            }
        }
        let key = match known {
            Some(key) => key,
            None => {
                doubt = doubt.or(core.doubt_of_new_key(time));
                self.runs.keys.insert(code, core.pattern.settings().keyed, core.seed)
            }
        };
        if P::Skips::ON && doubt.is_some() {
            self.runs.keys.entries[key].skips().doubt = doubt;
        }

        core.begin_moment();
        let slot = core.history.claim_for(&event, core.sequence, time);
        let mut progress =
            Progress { key, slot, repeats: false, entrants: 0, moved: Moved::default() };
        self.offer_to_convoy(core, &turn, &mut progress, sink);
        if P::Bundles::ON {
            for_changed(
                self,
                core,
                key,
                &turn,
                #[cfg_attr(not(debug_assertions), inline(always))]
                |this, core, run, reaction| {
                    this.advance(core, run, reaction, &turn, &mut progress, sink)
                },
            );
        }
        if let Some(reaction) = beginning {
            self.add_start(core, slot, key, time);
            let origin = Origin {
                bundle: Bundle::plain(slot),
                place: start.place,
                memory: blank,
                vacated: None,
            };
            if P::Bundles::ON {
                self.branch(core, origin, reaction, &turn, &mut progress, sink);
                self.trim(core, slot);
            } else {
                progress.entrants = 1;
            }
        }

        if let InHand::Loose(event) = event {
            core.history.put(slot, event);
        }
        if progress.repeats || progress.entrants > 0 {
            self.grow_convoy(core, &mut progress, time, sink);
        }
        core.history.release_event(slot);
        if P::Bundles::ON {
            self.runs.rejoin(progress.moved, key);
        }
        self.runs.keys.rerank(key);
        self.settle(core, key, sink);
        if self.start_count > core.limits.runs {
            self.shed_starts(core, time, sink);
        }
    }
}
