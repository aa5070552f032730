//! Which event a record is, in an input that may hold several: the one that it names, or else the one
//! whose fields it has.

use std::collections::{BTreeSet, HashMap};

use cep_dsl::internal::nearest;

use super::decoder::Source;
use super::layout::Layout;
use super::value::text_of;
use crate::input::bytes::BadRow;
use crate::input::records::{ColumnId, Mixture, Raw, names};
use crate::text::{joined, quoted};

/// Bounds what is remembered of names and of kinds of records, which the input chooses.
const MOST_KEPT: usize = 1000;
const MOST_WARNINGS: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Presence {
    Missing,
    Empty,
    Filled,
}

/// What a record is.
pub struct Verdict {
    /// Its position. `None` if the record names one that is not declared.
    pub event: Option<usize>,
    pub warning: Option<String>,
}

#[derive(Clone)]
pub struct Recognizer<'a> {
    layout: &'a Layout,
    mixture: &'a Mixture,
    /// For each tag, the events that each of its values names.
    named: Vec<HashMap<Box<str>, Vec<usize>>>,
    /// The events that records with these columns fit best.
    fitting: HashMap<Vec<Presence>, Vec<usize>>,
    /// For each wanted column, in the latest record.
    presences: Vec<Presence>,
    /// The names and events that there has been a warning about.
    warned: BTreeSet<String>,
}

impl<'a> Recognizer<'a> {
    /// `None` for an input of one event.
    pub fn new(layout: &'a Layout) -> Option<Self> {
        let mixture = layout.wanted.mixture.as_ref()?;
        Some(Self {
            layout,
            mixture,
            named: vec![HashMap::new(); mixture.tags.len()],
            fitting: HashMap::new(),
            presences: Vec::new(),
            warned: BTreeSet::new(),
        })
    }

    pub fn recognize(&mut self, source: Source<'_>) -> Result<Verdict, Box<BadRow>> {
        let mut stranger = None;
        for (index, &tag) in self.mixture.tags.iter().enumerate() {
            let raw @ (Raw::Cell(_) | Raw::Text(_) | Raw::Int(_)) = source.get(tag) else {
                continue;
            };
            let text = text_of(raw).unwrap_or_default();
            let (text, has) = (text.trim(), |column| source.get(column) != Raw::Missing);
            if text.is_empty() || self.is_data_of_presumed(tag, has) {
                continue;
            }
            let mut fresh = None;
            let events = match self.named[index].get(text) {
                Some(events) => events,
                None => fresh.insert(self.events_named(tag, text)),
            };
            let verdict = match events[..] {
                [] => None,
                [event] if self.mixture.events[event].fits(has) => Some(Ok(event)),
                _ => Some(self.choose_named(events.clone(), tag, source)),
            };
            if let Some(events) = fresh.filter(|_| self.named[index].len() < MOST_KEPT) {
                self.named[index].insert(text.into(), events);
            }
            match verdict {
                Some(event) => return Ok(Verdict { event: Some(event?), warning: None }),
                None => stranger = Some((tag, text.to_owned())),
            }
        }
        self.by_fields(source, stranger)
    }

    /// Whether the presumed event has the record, and a field of its own in that column.
    fn is_data_of_presumed(&self, tag: ColumnId, has: impl Fn(ColumnId) -> bool) -> bool {
        let is_so = |event: usize| self.reads(event, tag) && self.mixture.events[event].fits(has);
        !self.layout.is_tag_stated && self.mixture.presumed.is_some_and(is_so)
    }

    /// Whether one of an event's fields is read from the tag's column.
    fn reads(&self, event: usize, tag: ColumnId) -> bool {
        let key = |column: ColumnId| &self.layout.wanted.columns[column.0].key;
        self.mixture.events[event].columns.iter().any(|&it| it != tag && key(it) == key(tag))
    }

    /// Those of that name, and those with such a variant.
    fn events_named(&self, tag: ColumnId, text: &str) -> Vec<usize> {
        let known = self.mixture.events.iter().map(|it| &it.name[..]);
        let mut events = names::best(text, names::Fit::Distant, known);
        let owners = self.layout.events.iter().enumerate();
        let owners =
            owners.filter(|(_, it)| it.variant == Some(tag) && it.variant_named(text).is_some());
        events.extend(owners.map(|(event, _)| event));
        events.sort();
        events.dedup();
        events
    }

    /// For a name that several events have, or whose event lacks fields here.
    #[cold]
    fn choose_named(
        &self,
        named: Vec<usize>,
        tag: ColumnId,
        source: Source<'_>,
    ) -> Result<usize, Box<BadRow>> {
        let presences = Vec::from_iter(self.presences_in(source));
        let best = self.best(named.iter().copied(), &presences);
        if let Some(presumed) = self.mixture.presumed.filter(|it| best.contains(it)) {
            return Ok(presumed);
        }
        match (&best[..], &self.best(self.plain_events(), &presences)[..]) {
            (&[event], _) => Ok(event),
            // The value is that of a field, and has an event's name by chance.
            ([], &[event]) if self.reads(event, tag) => Ok(event),
            // Its reading says what is missing.
            ([], _) => Ok(named[0]),
            _ => Err(self.ambiguity(&best, source)),
        }
    }

    fn by_fields(
        &mut self,
        source: Source<'_>,
        stranger: Option<(ColumnId, String)>,
    ) -> Result<Verdict, Box<BadRow>> {
        let mut presences = std::mem::take(&mut self.presences);
        presences.clear();
        presences.extend(self.presences_in(source));
        self.presences = presences;
        if !self.fitting.contains_key(&self.presences) {
            if self.fitting.len() >= MOST_KEPT {
                self.fitting.clear();
            }
            let best = self.best(self.plain_events(), &self.presences);
            self.fitting.insert(self.presences.clone(), best);
        }
        let (best, Mixture { events, presumed, .. }) =
            (&self.fitting[&self.presences], self.mixture);
        let has = |column: ColumnId| self.presences[column.0] != Presence::Missing;
        let presumed = presumed.filter(|&it| best.is_empty() || events[it].fits(has));
        let (only, rival) =
            (best.first().copied().filter(|_| best.len() == 1), best.first().copied());
        if let Some((tag, text)) = stranger {
            let is_data = presumed.is_some() || only.is_some_and(|it| self.reads(it, tag));
            if self.layout.is_tag_stated || !is_data {
                return Ok(Verdict {
                    event: None,
                    warning: self.warn_of_stranger(tag, text, rival),
                });
            }
        }
        match (presumed, only) {
            (Some(event), Some(better)) if event != better && !self.layout.is_presumption_named => {
                let (own, other) = (&events[event].name, &events[better].name);
                let warning = (!self.warned.contains(other)).then(|| {
                    self.warned.insert(other.clone());
                    format!(
                        "rows with all the fields of `{other}` are read as `{own}`; \
                         write {own}=FILE if that is meant, or let each row name its event"
                    )
                });
                Ok(Verdict { event: Some(event), warning })
            }
            (Some(event), _) | (None, Some(event)) => {
                Ok(Verdict { event: Some(event), warning: None })
            }
            _ if best.is_empty() => {
                let lacking = self.layout.wanted.shortfall(has);
                let why = format!("the row has the fields of no event: {lacking}");
                Err(Box::new(BadRow::new(source.record.line, why)))
            }
            _ => Err(self.ambiguity(best, source)),
        }
    }

    fn presences_in(&self, source: Source<'_>) -> impl Iterator<Item = Presence> {
        (0..self.layout.wanted.columns.len()).map(move |at| match source.get(ColumnId(at)) {
            Raw::Missing => Presence::Missing,
            Raw::Null | Raw::Cell([]) => Presence::Empty,
            _ => Presence::Filled,
        })
    }

    /// An event with variants is known by its tag alone.
    fn plain_events(&self) -> impl Iterator<Item = usize> {
        (0..self.layout.events.len()).filter(|&at| self.layout.events[at].variant.is_none())
    }

    /// Those that fit, but for any whose columns are only a part of another's. Empty values count at
    /// first, so that a gap in a file of one event is reported, and does not make another event.
    fn best(&self, events: impl Iterator<Item = usize>, presences: &[Presence]) -> Vec<usize> {
        let mut best = Vec::from_iter(events);
        for least in [Presence::Empty, Presence::Filled] {
            let has = |column: ColumnId| presences[column.0] >= least;
            let fitting = best.iter().map(|&at| (at, &self.mixture.events[at]));
            let found = Vec::from_iter(fitting.filter(|(_, it)| it.fits(has)).map(|(at, it)| {
                let columns = it.columns.iter().filter(|&&column| has(column));
                (at, BTreeSet::from_iter(columns.map(|it| self.layout.wanted.columns[it.0].name())))
            }));
            if found.is_empty() && least == Presence::Filled {
                break;
            }
            let is_part = |own: &BTreeSet<_>| {
                found.iter().any(|(_, other)| own.len() < other.len() && own.is_subset(other))
            };
            best = found.iter().filter(|(_, own)| !is_part(own)).map(|(at, _)| *at).collect();
        }
        best
    }

    #[cold]
    fn ambiguity(&self, events: &[usize], source: Source<'_>) -> Box<BadRow> {
        let name = |&event: &usize| &self.mixture.events[event].name;
        let why = format!(
            "the row has the fields of {}, and does not say which it is\n\
             help: write {}=FILE for an input of one event, or name the column that tells with \
             --event-field",
            joined(events.iter().take(3).map(|it| format!("`{}`", name(it))), " and of "),
            name(&events[0])
        );
        Box::new(BadRow::new(source.record.line, why))
    }

    /// A stream may well have events that no rule wants, so only what looks like a mistake gets one.
    fn warn_of_stranger(
        &mut self,
        tag: ColumnId,
        text: String,
        fitting: Option<usize>,
    ) -> Option<String> {
        if self.warned.len() >= MOST_WARNINGS || self.warned.contains(&text) {
            return None;
        }
        let (events, key) = (&self.mixture.events, &self.layout.wanted.columns[tag.0].key);
        let help = match (nearest(&text, events.iter().map(|it| &it.name[..])), fitting) {
            (Some(meant), _) => format!("did you mean `{meant}`?"),
            (None, Some(event)) if !self.layout.is_tag_stated => {
                format!("if {key} does not name the event, write {}=FILE", events[event].name)
            }
            _ => return None,
        };
        let name = quoted(&text);
        self.warned.insert(text);
        Some(format!("{key} is {name}, which is no event, so such rows are passed over; {help}"))
    }
}
