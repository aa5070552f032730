//! The story of a generated pattern.

use std::fmt;
use std::marker::PhantomData;

use cep_runtime::__private::Scalar;
use cep_runtime::__private::prelude::{Saved, Saving};
use cep_runtime::__private::testing::{AnyEvent, boxed};
use cep_runtime::{Matcher, Pattern, Storage, Timestamp};

use crate::explain::{Lead, Narrator, Story, Watch};
use crate::mirroring::{record_of, register, with_originals};
use crate::set::with_root;
use crate::{Error, PatternSet};

/// Tells what each event did to each run of a generated pattern, as `cep explain` does.
///
/// Give it the events that a [`Matcher`] would get. It keeps them all, and runs the same pattern in the
/// interpreter, with your Rust functions.
///
/// ```
/// use cep_dynamic::Explainer;
///
/// cep_runtime::cep! {
///     event Login { user: u64, ok: bool, at: i64 }
///     pattern Burst on Login { key user; time at; within 10s; begin fails{2} consecutive where !ok; }
/// }
///
/// let mut explainer = Explainer::<Burst>::new();
/// explainer.push(Login { user: 7, ok: false, at: 1 });
/// explainer.push(Login { user: 7, ok: true, at: 2 });
/// let story = explainer.end_log()?;
/// assert_eq!(story.headline(), "Burst: no match in 2 events. Run 1 came nearest.");
/// assert!(story.to_string().contains("`!ok` is false (ok = true)"));
/// # Ok::<(), cep_dynamic::Error>(())
/// ```
pub struct Explainer<P> {
    /// With the tables.
    params: Vec<(String, Scalar)>,
    events: Vec<AnyEvent>,
    /// Each with the number of events before it.
    advances: Vec<(usize, Timestamp)>,
    pattern: PhantomData<P>,
}

/// A story from an [`Explainer`]. It displays in full. Its words may change in any release.
#[derive(Clone)]
pub struct Explanation {
    headline: String,
    text: String,
}

impl<P: Pattern> Explainer<P> {
    /// With the parameters at their defaults, and empty tables.
    pub fn new() -> Self {
        Self { params: Vec::new(), events: Vec::new(), advances: Vec::new(), pattern: PhantomData }
    }

    /// With the parameters and tables that a matcher has now.
    pub fn like<S: Storage, C>(matcher: &Matcher<P, S, C>) -> Self {
        let mut params = Vec::new();
        let keep = |name: &str, value: Saved<'_>| {
            params.extend(Scalar::new(value).map(|it| (name.to_owned(), it)))
        };
        matcher.__pattern().save_params(keep);
        Self { params, ..Self::new() }
    }

    /// As [`Matcher::push`]. In processing time, the event comes at the time of the last `advance_to`.
    pub fn push(&mut self, event: P::Event) {
        self.events.push(boxed(event));
    }

    /// As [`Matcher::advance_to`].
    pub fn advance_to(&mut self, time: Timestamp) {
        self.advances.push((self.events.len(), time));
    }

    /// The story, if the input ends as by [`Matcher::end_log`].
    ///
    /// # Errors
    ///
    /// If the interpreter cannot stand in for one of your types: it does not know the order of one that is
    /// no number, nor a variant that a declaration leaves out.
    pub fn end_log(self) -> Result<Explanation, Error> {
        self.tell(|watch| watch.end_log(|_| true, |_, _| {}))
    }

    /// The story, if the input ends as by [`Matcher::finish`].
    ///
    /// # Errors
    ///
    /// As for [`end_log`](Self::end_log).
    pub fn finish(self) -> Result<Explanation, Error> {
        self.tell(|watch| watch.finish(|_| true, |_, _| {}))
    }

    fn tell(self, end: impl FnOnce(&mut Watch) -> Story) -> Result<Explanation, Error> {
        let mirror = P::__MIRROR.expect("a generated pattern has one");
        let (program, mut set) = (with_root(mirror.text, P::NAME), PatternSet::new());
        let index = program.patterns.iter().position(|it| it.header.name.text == P::NAME);
        let index = index.expect("the text has this pattern");
        set.set_clock(|| Timestamp::from_nanos(0));
        register(mirror, &mut set, &program, &[index])?;
        set.add_compiled(&program, &[index]).map_err(|it| Error(it.message))?;
        let place = set.place(P::NAME)?;
        for (name, value) in &self.params {
            let pattern = set.lanes.member_mut(place).pattern_mut();
            match value {
                Scalar::Table(rows) => pattern.set_table(name, rows),
                _ => pattern.load_param(name, value.borrowed()).expect("it is of this pattern"),
            }
        }
        let declared = &program.schema.events[program.patterns[index].event];
        let originals =
            self.events.into_iter().map(|it| Ok((record_of(mirror, &set, declared, &it)?, it)));
        let originals = originals.collect::<Result<_, Error>>()?;
        let (mut watch, mut advances) = (Watch::new(set, P::NAME)?, &self.advances[..]);
        with_originals(originals, |records| {
            for given in 0..=records.len() {
                while let Some(&(_, time)) = advances.first().filter(|it| it.0 == given) {
                    watch.call(|_, _| {}, |set, sink| set.advance_to(time, sink));
                    advances = &advances[1..];
                }
                if let Some(record) = records.get(given) {
                    watch.push(record.clone(), |_| true, |_, _| {})?;
                }
            }
            let story = end(&mut watch);
            let narrator = Narrator {
                story: &story,
                keyless: watch.set().stats(P::NAME)?.keyless,
                on_lateness: "See `out_of_order`.",
                title: P::NAME.to_owned(),
                origins: vec![String::new(); story.events.len()],
            };
            Ok(Explanation { headline: Lead::new(&narrator).headline, text: narrator.to_string() })
        })
    }
}

impl<P: Pattern> Default for Explainer<P> {
    fn default() -> Self {
        Self::new()
    }
}

impl<P> fmt::Debug for Explainer<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Explainer").field("events", &self.events.len()).finish_non_exhaustive()
    }
}

impl Explanation {
    /// Its first line: how many matches there were, or else which run came nearest.
    pub fn headline(&self) -> &str {
        &self.headline
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl fmt::Debug for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}
