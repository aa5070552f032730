//! What can be said of any output, for code that serves patterns and sets alike.

use core::any::Any;

use crate::output::Output;
use crate::pattern::{Pattern, RunView, Saved, Trace, routes_of};
use crate::time::Timestamp;

/// Which of the variants of [`Output`] an output of a set is, whichever its rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A run completed.
    Match,
    /// A run lost its last open waits to a deadline.
    Timeout,
    /// An event came with a time below the watermark.
    Late,
    /// A run was given up to stay within a limit.
    Dropped,
    /// An event was refused.
    Rejected,
    /// An event was lost to a rule, to stay within a limit.
    Forgotten,
    /// A run was given up because its rule was changed or removed.
    Abandoned,
}

#[derive(Clone, Copy, Debug)]
pub struct Outline<'a> {
    /// The name of the rule in its set. `None` for a lone pattern, and for an output of a whole set.
    pub rule: Option<&'a str>,
    pub kind: Kind,
    /// `None` for an output that is about an event, and not a run.
    pub time: Option<Timestamp>,
}

/// It is given a stage, a time and an event.
pub type EventVisitor<'v> = dyn FnMut(&str, Option<Timestamp>, &dyn Any) + 'v;

pub trait Outlined {
    fn outline(&self) -> Outline<'_>;

    /// The parts of its key under its rule. There are none where that is not known.
    fn save_key(&self, save: &mut dyn FnMut(Saved<'_>));

    /// Each event with its stage, which is empty outside a run, and its time if that is known. In a set
    /// of several events it is of its own type, and not of the set's enum.
    fn visit_events(&self, visit: &mut EventVisitor<'_>);
}

enum Subject<'s, 'a, P: Pattern> {
    Run(&'s Trace<'a, P>),
    Event(&'s P::Event),
}

impl<'a, P: Pattern> Output<'a, P> {
    fn subject(&self) -> (Kind, Subject<'_, 'a, P>) {
        match self {
            Self::Match(run) => (Kind::Match, Subject::Run(run.__trace())),
            Self::Timeout(run) => (Kind::Timeout, Subject::Run(run.__trace())),
            Self::Dropped(run, _) => (Kind::Dropped, Subject::Run(run.__trace())),
            Self::Abandoned(run) => (Kind::Abandoned, Subject::Run(run.__trace())),
            Self::Late(event) => (Kind::Late, Subject::Event(event)),
            Self::Rejected(event, _) => (Kind::Rejected, Subject::Event(event)),
            Self::Forgotten(event, _) => (Kind::Forgotten, Subject::Event(*event)),
        }
    }
}

impl<P: Pattern> Outlined for Output<'_, P> {
    fn outline(&self) -> Outline<'_> {
        let (kind, subject) = self.subject();
        let time = if let Subject::Run(run) = subject { Some(run.time()) } else { None };
        Outline { rule: None, kind, time }
    }

    fn save_key(&self, save: &mut dyn FnMut(Saved<'_>)) {
        // An event comes without its pattern, but a key does not depend on parameters.
        match (self.subject().1, P::INITIAL) {
            (Subject::Run(run), _) => run.save_key(save),
            (Subject::Event(event), Some(pattern)) => {
                pattern.save_key(event, routes_of(&pattern, event).next(), save);
            }
            (Subject::Event(_), None) => {}
        }
    }

    fn visit_events(&self, visit: &mut EventVisitor<'_>) {
        match self.subject().1 {
            Subject::Run(run) => run.visit_events(visit),
            Subject::Event(event) => visit("", P::INITIAL.and_then(|it| it.time(event)), event),
        }
    }
}

impl<P: Pattern> Trace<'_, P> {
    pub fn save_key(&self, save: &mut dyn FnMut(Saved<'_>)) {
        self.pattern.save_key(self.last_event(), Some(self.recent.route()), save);
    }

    pub fn visit_events(&self, visit: &mut EventVisitor<'_>) {
        self.events().for_each(|(stage, event)| visit(stage, self.pattern.time(event), event));
    }
}
