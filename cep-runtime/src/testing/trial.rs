//! One running of a test on generated code.

use alloc::string::String;
use alloc::vec::{IntoIter, Vec};
use core::any::Any;
use core::marker::PhantomData;
use core::panic::Location;

use super::{AnyEvent, Driven, Failure, Judge, Outcome, Teller, Tested};
use crate::builder::Builder;
use crate::matcher::Matcher;
use crate::param::{Assignment, ParamValue};
use crate::set::Stopped;
use crate::storage::Pooled;
use crate::time::{TimeDelta, Timestamp};

const NO_STORY: &str = "To see why, add cep-dynamic to `[dev-dependencies]`, or run `cep test`.";

type Describe<R> = fn(<R as crate::Rules>::Output<'_>) -> Option<Outcome>;

pub struct Trial<R: Tested> {
    rules: Generated<R>,
    judge: Judge,
    /// Those that have yet to be given.
    events: IntoIter<AnyEvent>,
    /// Of each step so far.
    places: Vec<&'static Location<'static>>,
    number: usize,
    make_events: fn() -> Vec<AnyEvent>,
    teller: Option<Teller>,
}

struct Generated<R: Tested> {
    matcher: Matcher<R, Pooled, Stopped>,
    describe: Describe<R>,
}

impl<R: Tested> Generated<R> {
    fn gather(
        &mut self,
        call: impl FnOnce(&mut Matcher<R, Pooled, Stopped>, &mut dyn FnMut(R::Output<'_>)),
    ) -> Vec<Outcome> {
        let mut outcomes = Vec::new();
        call(&mut self.matcher, &mut |output| outcomes.extend((self.describe)(output)));
        outcomes
    }
}

impl<R: Tested> Driven for Generated<R> {
    fn advance_to(&mut self, time: Timestamp) -> Vec<Outcome> {
        self.gather(|matcher, sink| matcher.advance_to(time, sink))
    }

    fn flush(&mut self) -> Vec<Outcome> {
        self.gather(|matcher, sink| matcher.flush(sink))
    }

    fn finish(&mut self) -> Vec<Outcome> {
        self.gather(|matcher, sink| matcher.finish(sink))
    }
}

impl<R: Tested> Trial<R> {
    pub fn new(
        number: usize,
        make_events: fn() -> Vec<AnyEvent>,
        describe: Describe<R>,
        teller: Option<Teller>,
    ) -> Self {
        let matcher = Builder::<R>::__new().__build_for(R::__initial(), Stopped);
        let (rules, events) = (Generated { matcher, describe }, make_events().into_iter());
        Self {
            rules,
            judge: Judge::default(),
            events,
            places: Vec::new(),
            number,
            make_events,
            teller,
        }
    }

    #[track_caller]
    pub fn give<E: Any + Into<R::Event>>(&mut self, _: PhantomData<E>) {
        self.places.push(Location::caller());
        let event = self.events.next().and_then(|it| it.downcast::<E>().ok());
        let event = (*event.expect("each `given` has its event")).into();
        let (time, now) = (self.rules.matcher.__pattern().__time(&event), self.judge.now());
        let outcomes = self.rules.gather(|matcher, sink| {
            if time.is_none() {
                matcher.advance_to(now, &mut *sink);
            }
            matcher.push(event, sink);
        });
        self.judge.step(time, outcomes);
    }

    #[track_caller]
    pub fn advance(&mut self, length: TimeDelta) {
        self.places.push(Location::caller());
        self.judge.advance(&mut self.rules, length);
    }

    #[track_caller]
    pub fn finish(&mut self) {
        self.places.push(Location::caller());
        self.judge.finish(&mut self.rules);
    }

    #[track_caller]
    pub fn change(&mut self, change: impl FnOnce(&mut R)) {
        self.places.push(Location::caller());
        change(self.rules.matcher.params_mut());
        self.judge.step(None, Vec::new());
    }

    /// The checker has seen to it that a fixed one is set before the first event.
    #[track_caller]
    pub fn set_params(&mut self, values: &[(&str, ParamValue<'_>)]) {
        self.change(|rules| {
            for &(name, value) in values {
                rules.__assign(Assignment { name, value, may_fix: true }).expect("the value fits");
            }
        });
    }

    #[track_caller]
    pub fn expect(&mut self, wanted: Outcome) {
        self.places.push(Location::caller());
        if let Err(failure) = self.judge.expect(&mut self.rules, wanted) {
            self.fail(failure);
        }
    }

    #[track_caller]
    pub fn end(&mut self) {
        if let Err(failure) = self.judge.end(&mut self.rules) {
            self.fail(failure);
        }
    }

    #[track_caller]
    fn fail(&self, Failure { step, message, .. }: Failure) -> ! {
        let tell = |teller: Teller| teller(R::MIRROR, self.number, (self.make_events)());
        let story = self.teller.map_or(String::from(NO_STORY), tell);
        panic!("{message}\n  --> {}\n\n{story}", self.places[step])
    }
}
