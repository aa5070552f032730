//! Comparing two versions of a pattern.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::condition::{Condition, Prover};
use super::description::{Description, Node, Role, Window, Written};
use super::{Edit, Retrial, StageEdit, Version, WindowEdit};

/// How a window compares with what it would hold had the new pattern always run.
struct WindowChange {
    /// As conditions name it among their inputs.
    input: String,
    may_lack_events: bool,
    loses_events: bool,
    edit: WindowEdit,
}

struct Comparison<'c> {
    old: &'c Version<'c>,
    new: &'c Version<'c>,
    /// Each change that cannot be carried, in words.
    refusals: Vec<String>,
}

/// `changed` has the parameters, and the `fn`s, that mean something else now. The error lists the
/// changes that cannot be carried.
pub(crate) fn compare(
    old: &Version<'_>,
    new: &Version<'_>,
    changed: &BTreeSet<String>,
) -> Result<Edit, Vec<String>> {
    let mut all = Comparison { old, new, refusals: Vec::new() };
    let plain = Prover { given: old, wanted: new, differs: &|it| changed.contains(it) };
    all.settings(plain);
    all.fields();
    all.lag();
    let windows = new.description.windows.iter().zip(window_sources(plain));
    let windows = Vec::from_iter(windows.map(|(it, source)| all.window(it, source, plain)));
    let has_window = |input: &str, is_wanted: fn(&WindowChange) -> bool| {
        changed.contains(input) || windows.iter().any(|it| it.input == input && is_wanted(it))
    };
    // What held of a window still does if that only gains events, as none is tested for their absence.
    let lenient = Prover { differs: &|it| has_window(it, |it| it.loses_events), ..plain };
    let is_changed = |it: &WindowChange| it.loses_events || it.may_lack_events;
    let strict = Prover {
        differs: &|it| has_window(it, |it| it.loses_events || it.may_lack_events),
        ..plain
    };

    let (before, after) = (old.description, new.description);
    if !strict.reversed().stop_implies(&after.unless, &before.unless) {
        all.refuse_stop("`unless`", before.unless.is_none());
    }
    if all.has_same_stages() {
        all.negations(strict);
        takers(before).zip(takers(after)).for_each(|(old, new)| all.node(old, new, strict));
    }
    if !all.refusals.is_empty() {
        return Err(all.refusals);
    }

    let stages = before.stages().zip(after.stages()).map(|(was, is)| StageEdit {
        condition: retrial(lenient, &was.conditions.takes, &is.conditions.takes),
        is_wider: !strict.reversed().implies(&is.conditions.takes, &was.conditions.takes),
        old: old.counts(was),
        new: new.counts(is),
        is_greedy: is.is("greedy"),
        was_alike: was.is("alike"),
        is_alike: is.is("alike"),
        may_repeat: is.is("may_repeat"),
        may_leave: is.is("may_leave"),
    });
    let always = Condition::default();
    let having = [before, after].map(|it| it.having.as_ref().unwrap_or(&always));
    let [was, is] = [old, new].map(|it| it.description.mute.and_then(|length| it.integer(length)));
    let within = |it: &Version<'_>| it.description.within.map(|length| it.integer(length));
    Ok(Edit {
        stages: stages.collect(),
        having: retrial(lenient, having[0], having[1]),
        changes_within: within(old) != within(new),
        changes_timers: !all.has_same_timers(strict),
        ends_on_windows: after.ends_on_windows,
        keeps_windows: before.windows.len() == windows.len()
            && windows
                .iter()
                .zip(0..)
                .all(|(it, at)| it.edit.source == Some(at) && !is_changed(it)),
        mute_shift: was.zip(is).map(|(was, is)| is.saturating_sub(was)),
        windows: windows.into_iter().map(|it| it.edit).collect(),
        kept: before.emitted.iter().map(|&it| it.into()).collect(),
        untriable: BTreeSet::new(),
    })
}

fn retrial(prover: Prover<'_>, old: &Condition<'_>, new: &Condition<'_>) -> Retrial {
    if prover.implies(old, new) {
        Retrial::Needless
    } else if new.reads_the_past() {
        Retrial::Impossible
    } else {
        Retrial::Needed
    }
}

/// For each window, the saved one of its name, or else one that takes the same events and is gone.
fn window_sources(prover: Prover<'_>) -> Vec<Option<usize>> {
    let [old, new] = [prover.given, prover.wanted].map(|it| &it.description.windows);
    let mut gone =
        Vec::from_iter((0..old.len()).filter(|&at| new.iter().all(|it| it.name != old[at].name)));
    let source = |is: &Window<'_>| {
        old.iter().position(|it| it.name == is.name).or_else(|| {
            let takes_the_same = |&at: &usize| {
                let (before, after) = (&old[at].conditions.takes, &is.conditions.takes);
                prover.implies(before, after) && prover.reversed().implies(after, before)
            };
            gone.iter().position(takes_the_same).map(|it| gone.remove(it))
        })
    };
    new.iter().map(source).collect()
}

/// The stages and groups.
fn takers<'d>(description: &'d Description<'d>) -> impl Iterator<Item = &'d Node<'d>> {
    description.nodes.iter().filter(|it| it.role != Role::Negation)
}

/// Each negation with its place: how many stages and groups, and then negations, are before it.
fn negations<'d>(description: &'d Description<'d>) -> Vec<((usize, usize), &'d Node<'d>)> {
    let (mut place, mut found) = ((0, 0), Vec::new());
    for node in &description.nodes {
        if node.role == Role::Negation {
            found.push((place, node));
            place.1 += 1;
        } else {
            place = (place.0 + 1, 0);
        }
    }
    found
}

impl Comparison<'_> {
    fn settings(&mut self, prover: Prover<'_>) {
        let [before, after] = [self.old, self.new].map(|it| it.description);
        if before
            .preferred
            .as_ref()
            .zip(after.preferred.as_ref())
            .is_some_and(|(was, is)| !prover.is_same(was, is))
        {
            self.refusals.push("what it matches, or the windows that it reads, have changed, and `choose preferred` has dropped runs that may matter now".into());
        }
        // `choose` and `until` have a line only where they are set.
        let none = Written::default();
        let gone =
            before.settings.iter().filter(|was| after.settings.iter().all(|is| is.0 != was.0));
        let now = after.settings.iter().map(|it| (it.0, &it.1));
        for (name, is) in now.chain(gone.map(|it| (it.0, &none))) {
            let was = before.settings.iter().find(|it| it.0 == name).map_or(&none, |it| &it.1);
            self.refusals.push(match (was.text, is.text) {
                _ if prover.is_same(was, is) => continue,
                ("", is) => format!("`{is}` is new"),
                (was, "") => format!("`{was}` is gone"),
                (was, is) if was == is => format!("`{is}` calls another function"),
                (was, is) => format!("`{was}` is now `{is}`"),
            });
        }
    }

    fn fields(&mut self) {
        let (old, new) = (self.old.description, self.new.description);
        let mut retyped = BTreeSet::new();
        for is in new.fields.iter().filter(|it| new.reads.iter().any(|read| read.field == it.name))
        {
            let was = old.fields.iter().find(|it| (it.variant, it.name) == (is.variant, is.name));
            retyped.extend(
                was.filter(|was| was.kind != is.kind).map(|was| (is.name, was.kind, is.kind)),
            );
        }
        for (name, was, is) in retyped {
            self.refusals.push(format!("the type of the field `{name}` was {was} and is now {is}"));
        }
    }

    fn lag(&mut self) {
        let Some((depth, offsets)) = self.new.description.lag.split_first() else { return };
        let was_kept = self.old.description.lag.split_first();
        if !was_kept.is_some_and(|was| was.0 >= depth && was.1.starts_with(offsets)) {
            self.refusals.push("`lag` reads earlier events that were not kept".into());
        }
    }

    fn window(
        &mut self,
        is: &Window<'_>,
        source: Option<usize>,
        prover: Prover<'_>,
    ) -> WindowChange {
        let (name, saved) = (is.name, &self.old.description.windows);
        let (mut gain, mut is_narrower, mut is_shorter) = (Some("is new"), false, false);
        if let Some(was) = source.map(|at| &saved[at]) {
            let (before, after) = (&was.conditions, &is.conditions);
            if !prover.reversed().stop_implies(&after.until, &before.until) {
                self.refuse_stop(
                    &format!("the `until` of the window `{name}`"),
                    before.until.is_none(),
                );
            }
            let lengths = self.old.integer(was.length).cmp(&self.new.integer(is.length));
            let is_wider = !prover.reversed().implies(&after.takes, &before.takes)
                || !prover.stop_implies(&before.until, &after.until);
            gain =
                is_wider.then_some("takes other events").or(lengths.is_lt().then_some("is longer"));
            (is_narrower, is_shorter) =
                (!prover.implies(&before.takes, &after.takes), lengths.is_gt());
        }
        if let Some(gain) = gain.filter(|_| is.is_tested_for_absence) {
            self.refusals.push(format!(
                "the window `{name}` {gain}, and would lack events whose absence makes a match"
            ));
        }
        WindowChange {
            input: format!("window {name}"),
            may_lack_events: gain.is_some(),
            loses_events: is_narrower || is_shorter,
            edit: WindowEdit { source, is_narrower },
        }
    }

    fn refuse_stop(&mut self, what: &str, is_new: bool) {
        let change = if is_new { "is new" } else { "may hold for events that it let pass" };
        self.refusals.push(format!("{what} {change}"));
    }

    fn has_same_stages(&mut self) -> bool {
        let (mut old, mut new) = (takers(self.old.description), takers(self.new.description));
        let refusal = loop {
            match (old.next(), new.next()) {
                (None, None) => return true,
                (Some(was), None) => break format!("`{}` is gone", was.shape),
                (None, Some(is)) => break format!("`{}` is new", is.shape),
                (Some(was), Some(is)) if was.shape != is.shape => {
                    break format!("`{}` stands where `{}` did", is.shape, was.shape);
                }
                (Some(was), Some(is)) if was.depth != is.depth => {
                    break format!("`{}` is in another group", is.name);
                }
                _ => {}
            }
        };
        self.refusals.push(refusal);
        false
    }

    fn negations(&mut self, prover: Prover<'_>) {
        let saved = negations(self.old.description);
        for (place, is) in negations(self.new.description) {
            let was = saved
                .iter()
                .find(|(at, was)| (*at, was.depth, was.shape) == (place, is.depth, is.shape));
            let (after, before) = (&is.conditions.takes, was.map(|it| &it.1.conditions.takes));
            if !before.is_some_and(|before| prover.reversed().implies(after, before)) {
                self.refuse_stop(
                    &format!("the negation `{} {}`", is.shape, is.name),
                    was.is_none(),
                );
            }
        }
    }

    /// For a stage or a group.
    fn node(&mut self, was: &Node<'_>, is: &Node<'_>, prover: Prover<'_>) {
        let (name, before, after) = (is.name, &was.conditions.until, &is.conditions.until);
        if !prover.reversed().stop_implies(after, before) {
            self.refuse_stop(&format!("the `until` of `{name}`"), before.is_none());
        } else if is.is("greedy") && !prover.stop_implies(before, after) {
            self.refusals.push(format!("the greedy `{name}` has another `until`"));
        }
        if was.repeat.zip(is.repeat).is_some_and(|(was, is)| was.link != is.link) {
            self.refusals.push(format!("`consecutive` or `combinations` has changed on `{name}`"));
        }
        if was.is("optional") && !is.is("optional") {
            self.refusals.push(format!("`{name}` is no longer optional"));
        }
        // A run that could have gone on sooner would have been under that negation sooner.
        let (old, new) = (self.old.counts(was), self.new.counts(is));
        let ripens_sooner = new.least < old.least && new.least < new.most;
        let is_now_optional = is.is("optional") && !was.is("optional");
        if (ripens_sooner && is.is("unwatched")) || (is_now_optional && is.is("guarded")) {
            self.refusals.push(format!(
                "`{name}` needs fewer events, so the negation after it holds for times when it was not tried"
            ));
        }
    }

    fn has_same_timers(&self, prover: Prover<'_>) -> bool {
        let [old, new] = [self.old, self.new].map(|it| &it.description.nodes);
        let [was, is] = [old, new].map(|nodes| {
            let timed =
                nodes.iter().filter(|it| it.role != Role::Negation || it.timers[0].is_some());
            Vec::from_iter(timed.flat_map(|it| &it.timers))
        });
        was.len() == is.len()
            && was.into_iter().zip(is).all(|pair| match pair {
                (Some(was), Some(is)) => {
                    match (self.old.integer(was.text), self.new.integer(is.text)) {
                        (None, None) => prover.is_same(was, is),
                        (was, is) => was == is,
                    }
                }
                (was, is) => was.is_none() && is.is_none(),
            })
    }
}
