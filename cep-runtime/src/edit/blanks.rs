//! Fields that saved events lack. Each holds a *blank*, a value that was made up so that the event can
//! be had at all. No pattern may ever read one.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::description::{Description, Read};
use super::{Edit, Field};
use crate::image::{BlankFields, Image, Index, Nanos};

pub(crate) struct Blanks<'a> {
    old: &'a Description<'a>,
    new: &'a Description<'a>,
    /// From earlier restores, whose events are now known only by their times.
    inherited: BlankFields,
    /// For each field, the numbers of the events that have got a blank in this restore.
    fresh: BTreeMap<String, BTreeSet<usize>>,
    /// The times of the events that wait in a set. They are numbered after those of the image.
    waiting: Vec<Nanos>,
    is_mended: bool,
}

impl<'a> Blanks<'a> {
    pub(crate) fn new(
        old: &'a Description<'a>,
        new: &'a Description<'a>,
        inherited: BlankFields,
    ) -> Self {
        Self { old, new, inherited, fresh: BTreeMap::new(), waiting: Vec::new(), is_mended: false }
    }

    /// Notes that the event with this number, in the order of [`Image::events`], lacked these fields.
    pub(crate) fn note(&mut self, event: usize, filled: &[impl AsRef<str>]) {
        if filled.is_empty() {
            return;
        }
        self.is_mended = true;
        // serde may know a declared field by another name, so each that is new is taken to be among them.
        let added = self.new.fields.iter().filter(|it| !it.is_optional && self.is_added(it));
        let was_read = |name: &str| self.old.reads.iter().any(|it| it.field == name);
        let others = filled.iter().map(AsRef::as_ref).filter(|name| !was_read(name));
        for name in Vec::from_iter(added.map(|it| it.name).chain(others)) {
            self.fresh.entry(name.into()).or_default().insert(event);
        }
    }

    pub(crate) fn note_waiting(&mut self, first: usize, waiting: &[(Nanos, Vec<String>)]) {
        for ((time, filled), event) in waiting.iter().zip(first..) {
            self.waiting.push(*time);
            self.note(event, filled);
        }
    }

    fn times<E>(&self, image: &Image<E>) -> Vec<Nanos> {
        image.events().map(|(time, _)| time).chain(self.waiting.iter().copied()).collect()
    }

    /// For an event that has yet to be matched. Notes it, unless the pattern would read a blank of it.
    pub(crate) fn admit(&mut self, event: usize, time: Nanos, filled: &[String]) -> bool {
        self.note(event, filled);
        let is_readable = !self.new.reads.iter().any(|read| self.has_blank(read, event, time));
        if !is_readable {
            for events in self.fresh.values_mut() {
                events.remove(&event);
            }
        }
        is_readable
    }

    pub(crate) fn is_mended(&self) -> bool {
        self.is_mended
    }

    fn is_added(&self, field: &Field<'_>) -> bool {
        let mut of_variant =
            self.old.fields.iter().filter(|it| it.variant == field.variant).peekable();
        of_variant.peek().is_some()
            && of_variant.all(|it| (it.name, it.kind) != (field.name, field.kind))
    }

    /// Whether a field is declared in the same variants in both patterns.
    pub(crate) fn is_unchanged(&self, name: &str) -> bool {
        let variants = |it: &Description<'a>| {
            BTreeSet::from_iter(it.fields.iter().filter(|it| it.name == name).map(|it| it.variant))
        };
        variants(self.old) == variants(self.new)
    }

    /// Whether an event has got a blank for a field in this restore, and whether it may have in another.
    fn lacks(&self, field: &str, event: usize, time: Nanos) -> (bool, bool) {
        let is_meant = |name: &str| field == name || field == "*";
        (
            self.fresh.iter().any(|(name, events)| is_meant(name) && events.contains(&event)),
            self.inherited.iter().any(|(name, until)| is_meant(name) && time <= *until),
        )
    }

    fn has_blank(&self, read: &Read<'_>, event: usize, time: Nanos) -> bool {
        let (is_fresh, is_inherited) = self.lacks(read.field, event, time);
        // What the old pattern read was checked when that was new. A function is taken to be the same.
        match self.old.reads.contains(read) {
            true => is_fresh && read.field != "*",
            false => is_fresh || is_inherited,
        }
    }

    /// Finds the steps that cannot be tried again. The error lists the reads that nothing can make right.
    pub(crate) fn check<E>(&self, image: &Image<E>, edit: &mut Edit) -> Result<(), Vec<String>> {
        if self.fresh.is_empty() && self.inherited.is_empty() {
            return Ok(());
        }
        let times = self.times(image);
        let (runs, mut unreadable) = (&image.runs, BTreeSet::new());
        let stages = Vec::from_iter(self.new.stages().map(|it| it.name));
        for read in &self.new.reads {
            let has_blank = |event: usize| self.has_blank(read, event, times[event]);
            let is_blank = |event: Index| has_blank(event as usize);
            let mut taken =
                runs.taken().filter(|it| stages.get(usize::from(it.0)) == Some(&read.owner));
            let is_read = match read.site {
                "arriving" => false,
                "where" => {
                    // A condition that already read it may have had no need to, for these events.
                    let is_blank = |it: Index| {
                        self.lacks(read.field, it as usize, times[it as usize]) != (false, false)
                    };
                    edit.untriable.extend(taken.filter(|it| is_blank(it.1)));
                    false
                }
                "stage" => taken.any(|it| is_blank(it.1)),
                "window" => {
                    let window = self.new.windows.iter().position(|it| it.name == read.owner);
                    let window = window.and_then(|at| edit.windows[at].source);
                    let panes = runs.recent.iter().filter_map(|key| key.panes.get(window?));
                    panes.flat_map(|it| &it.events).any(|&it| is_blank(it))
                }
                "last" => runs.runs.iter().any(|run| {
                    let stage = edit.stages.get(usize::from(run.last.1));
                    let ripens = stage.is_some_and(|it| {
                        it.new.least < it.old.least && it.new.least < it.new.most
                    });
                    (run.held.is_some() || run.waits.contains(&None) || ripens)
                        && is_blank(run.last.2)
                }),
                _ => (0..runs.events.len()).any(has_blank),
            };
            let waiting =
                image.buffered.len() + image.leap.iter().flat_map(|it| &it.suspect).count();
            let in_set = times.len() - self.waiting.len()..times.len();
            if is_read || (runs.events.len()..).take(waiting).chain(in_set).any(has_blank) {
                unreadable.insert(read.field);
            }
        }
        if unreadable.is_empty() {
            Ok(())
        } else {
            Err(unreadable.into_iter().map(refusal).collect())
        }
    }

    pub(crate) fn into_fields<E>(self, image: &Image<E>) -> BlankFields {
        let (times, mut all) = (self.times(image), self.inherited);
        for (name, events) in self.fresh {
            let latest =
                events.into_iter().map(|event| times[event]).chain(all.get(&name).copied());
            all.extend(latest.max().map(|time| (name, time)));
        }
        all
    }
}

fn refusal(field: &str) -> String {
    match field {
        "*" => "a function now takes whole events, and saved ones lack a field".into(),
        name => format!(
            "it reads `{name}` of saved events, which lack that field (a new field that is declared with `?` is absent in them)"
        ),
    }
}
