//! Adding, replacing and removing patterns while the stream runs.

use std::collections::HashSet;

use cep_runtime::{Rejection, Timestamp};

use super::lanes::{Lane, Place, lane_of};
use super::member::{Member, Sink};
use crate::declaration::Declaration;
use crate::loader::Loaded;
use crate::machine::Interpreter;
use crate::output::{Output, RuleOutput};
use crate::{Error, PatternSet, Record};

/// What a pattern leaves to a successor on the same time.
struct Handover {
    watermark: Timestamp,
    waiting: Vec<Record>,
}

impl PatternSet {
    /// With `anew`, patterns take the places of those of their names.
    pub(super) fn load(
        &mut self,
        text: &str,
        anew: Option<&[&str]>,
        sink: &mut Sink<'_>,
    ) -> Result<Vec<String>, Error> {
        let is_taken = |name: &str| anew.is_none() && self.lanes.place(name).is_some();
        let mut loaded = self.loader.compile(text, is_taken, anew.is_some())?;
        self.check_feeding(&loaded)?;
        let anew = anew.unwrap_or_default();
        let names = || loaded.patterns.iter().map(|(it, _)| &it.model().header.name.text[..]);
        if let Some(name) = anew.iter().find(|name| names().all(|it| it != **name)) {
            return Err(Error::unknown("pattern", name, names()));
        }
        let redeclared =
            self.loader.is_redeclared(&loaded).then(|| self.redeclare(&mut loaded)).transpose()?;

        // All that can fail is done before anything changes.
        let (mut carried, mut changed) = (Vec::new(), Vec::new());
        for (pattern, event) in &loaded.patterns {
            let old = self.find(&pattern.model().header.name.text);
            let goes_on = old.filter(|old| !anew.contains(&&old.name[..]));
            match goes_on {
                Some(old) if old.pattern().means_the_same(pattern) && old.event == *event => {}
                Some(old) => carried.push(self.carry(old, pattern.anew(), event)?),
                None => changed.push(&pattern.model().header.name.text[..]),
            }
        }
        let changed = HashSet::<String>::from_iter(changed.into_iter().map(String::from));
        match redeclared {
            Some(loader) => self.loader = loader,
            None => self.loader.keep(&mut loaded),
        }
        self.shared_keys.take();
        let starting = loaded
            .patterns
            .into_iter()
            .filter(|it| changed.contains(&it.0.model().header.name.text));
        let mut changed =
            Vec::from_iter(starting.map(|(pattern, event)| self.start(pattern, event)));
        // No old pattern may be fed by a new one, whose `emit` may differ. So all end before any starts.
        changed.sort_by_cached_key(|member| member.pattern().depth());
        let has_retired = changed.iter().any(|it| self.lanes.place(&it.name).is_some());
        let handovers = Vec::from_iter(
            changed
                .iter()
                .map(|it| Some((it.name.clone(), self.retire(&it.name, Some(it), sink)?))),
        );
        let has_handovers = handovers.iter().any(Option::is_some);
        if has_retired {
            carried = carried.into_iter().map(|it| self.carry_again(it)).collect();
        }
        let has_carried = !carried.is_empty();
        changed.into_iter().for_each(|member| self.install(member, has_handovers));
        carried.into_iter().for_each(|it| self.transplant(it));
        if has_carried {
            self.lanes.settle(sink);
        }
        for (name, handover) in handovers.into_iter().rev().flatten() {
            self.take_over(&name, handover, sink);
        }
        self.lanes.join_level();
        Ok(loaded.warnings)
    }

    /// The member for a pattern that is new, or starts anew.
    fn start(&mut self, mut pattern: Interpreter, event: Declaration) -> Member {
        let old = self.find(&pattern.model().header.name.text);
        self.equip(&mut pattern, old);
        let turn = old.map(|old| old.turn);
        let member = Member::new(pattern, event, turn.unwrap_or(self.next_turn));
        if turn.is_none() {
            self.next_turn += 1;
            self.turns.push(member.name.clone());
        }
        member
    }

    /// Gives a pattern the tables, and the parameters that were set for its predecessor.
    pub(super) fn equip(&self, pattern: &mut Interpreter, old: Option<&Member>) {
        self.loader.tables.iter().for_each(|table| pattern.set_table(&table.name, &table.rows));
        old.into_iter().for_each(|old| pattern.inherit_params(old.pattern()));
    }

    pub(super) fn unload(&mut self, pattern: &str, sink: &mut Sink<'_>) -> Result<(), Error> {
        self.place(pattern)?;
        if let Some(fed) = self.lanes.members().find(|it| it.source.as_deref() == Some(pattern)) {
            return Err(Error(format!(
                "`{}` is on the `emit` of `{pattern}`; remove that first",
                fed.name
            )));
        }
        self.retire(pattern, None, sink);
        self.lanes.take_tree(self.place(pattern)?);
        self.lanes.join_level();
        self.turns.retain(|name| name != pattern);
        self.loader.forget_pattern(pattern);
        self.shared_keys.take();
        Ok(())
    }

    /// Gives the last outputs of some patterns, for a set that has a successor and is dropped next.
    #[doc(hidden)]
    pub fn __retire(&mut self, patterns: &[&str], mut sink: impl FnMut(&str, Output<'_>)) {
        for &name in patterns {
            // What it feeds goes on in the successor, and would otherwise report twice.
            self.retire(name, None, &mut |RuleOutput { rule, output }| {
                if rule == name {
                    sink(rule, output);
                }
            });
        }
    }

    /// The patterns that stay have to get from their sources what they get now, and from those alone.
    fn check_feeding(&self, loaded: &Loaded) -> Result<(), Error> {
        let new = || loaded.patterns.iter().map(|(pattern, _)| pattern);

        // Mostly no pattern is on any of these, and then the others need no look.
        let is_known = |it: &Interpreter| {
            self.lanes.place(&it.model().header.name.text).is_some()
                || it.model().emits().any(|emit| self.loader.has_emit(&emit.name.text))
        };
        if !new().any(is_known) {
            return Ok(());
        }
        for fed in self.lanes.members().filter(|it| it.source.is_some()) {
            let (name, on, source) =
                (&fed.name, fed.event.name(), fed.source.as_deref().unwrap_or_default());
            let named = |name: &str| new().find(|it| it.model().header.name.text == name);
            let rival = new()
                .filter(|it| it.model().emits().any(|emit| emit.name.text == on))
                .map(|it| &it.model().header.name.text)
                .find(|it| *it != source);
            match (named(name), named(source), rival) {
                (None, _, Some(rival)) => {
                    return Err(Error(format!(
                        "`{name}` is on the `{on}` of `{source}`, and `{rival}` emits another; rename one"
                    )));
                }
                (None, Some(feeder), _) if !feeder.can_feed(fed.pattern()) => {
                    return Err(Error(format!(
                        "`{name}` is on the `{on}` of `{source}`, which this text changes; replace both in one text"
                    )));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Ends a pattern, if there is one of this name. A successor on the same time goes on from its
    /// watermark, with the records that were waiting for that. Otherwise those are matched here first.
    fn retire(
        &mut self,
        name: &str,
        successor: Option<&Member>,
        sink: &mut Sink<'_>,
    ) -> Option<Handover> {
        let old = self.lanes.member(self.lanes.place(name)?);
        let (hands_over, is_fed) =
            (successor.is_some_and(|it| it.shares_time_with(old)), old.source.is_some());
        let Place { lane, member } = self.lanes.set_apart(name, &self.settings);
        let lane = &mut self.lanes.all[lane];
        if !hands_over && is_fed {
            lane.__engine_mut()
                .change_rules()
                .drive(member, sink, |rule, relay| rule.matcher.flush(relay));
        } else if !hands_over {
            lane.flush(&mut *sink);
            if let Some(suspect) = lane.__pop_buffered() {
                sink(RuleOutput {
                    rule: name,
                    output: Output::Rejected(suspect, Rejection::TooFarAhead),
                });
            }
        }
        let now = lane.__watermark();
        let abandon = &mut |RuleOutput { rule, output }: RuleOutput<'_>| match output {
            Output::Dropped(run, _) => sink(RuleOutput { rule, output: Output::Abandoned(run) }),
            output => sink(RuleOutput { rule, output }),
        };
        lane.__engine_mut().change_rules().drive(member, abandon, |rule, relay| {
            rule.give_up_all((!is_fed).then_some(now), relay)
        });
        let own = &mut lane.params_mut().members[member].rule.matcher;
        let of_fed = Handover {
            watermark: own.output_watermark(),
            waiting: Vec::from_iter(std::iter::from_fn(|| own.__pop_buffered())),
        };
        lane.__engine_mut().settle(now, sink);
        hands_over.then(|| match is_fed {
            true => of_fed,
            false => Handover {
                watermark: if lane.__newest().1 { Timestamp::MIN } else { now },
                waiting: std::iter::from_fn(|| lane.__pop_buffered()).collect(),
            },
        })
    }

    /// Puts a pattern in, with all that its predecessor has fed.
    pub(super) fn install(&mut self, member: Member, stays_apart: bool) {
        let old = self.lanes.place(&member.name).map(|place| self.lanes.take_tree(place));
        let mut tree =
            Vec::from_iter(old.into_iter().flatten().filter(|it| it.name != member.name));
        let source = member
            .source
            .as_ref()
            .map(|it| self.lanes.place(it).expect("a source is put in first"));
        let beside = self.lanes.all.iter().filter(|lane| {
            lane.__pattern().event == member.event
                && lane.__pattern().order.time == member.order(true).time
        });
        let beside = Vec::from_iter(beside);
        tree.push(member);
        if let Some(source) = source {
            return self.lanes.add_to(source.lane, tree);
        }
        let mut lane = lane_of(tree, &self.settings);
        self.catch_up(&mut lane);
        beside.into_iter().for_each(|other| lane.__measure_jumps_from(other));
        if stays_apart { self.lanes.add_apart(lane) } else { self.lanes.add(lane) }
    }

    /// Brings a new lane, which has nothing to report, to where the set is.
    fn catch_up(&self, lane: &mut Lane) {
        lane.advance_to(self.advanced_to, |_| {});
        if self.is_finished {
            lane.finish(|_| {});
        }
    }

    fn take_over(
        &mut self,
        name: &str,
        Handover { watermark, waiting }: Handover,
        sink: &mut Sink<'_>,
    ) {
        let place = self.lanes.place(name).expect("the successor has been put in");
        let is_fed = self.lanes.member(place).source.is_some();
        let lane = &mut self.lanes.all[place.lane];
        if is_fed {
            lane.__engine_mut().change_rules().drive(place.member, sink, |rule, relay| {
                rule.matcher.advance_to(watermark, &mut *relay);
                waiting.into_iter().for_each(|record| rule.matcher.push(record, &mut *relay));
            });
            let now = lane.__watermark();
            lane.__engine_mut().settle(now, sink);
        } else {
            lane.advance_to(watermark, &mut *sink);
            waiting.into_iter().for_each(|record| lane.push(record, &mut *sink));
        }
    }
}
