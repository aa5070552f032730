//! How generated code shows itself to the interpreter.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::Any;

use crate::pattern::Saved;
use crate::rules::Rules;

pub type AnyEvent = Box<dyn Any>;

pub fn boxed(event: impl Any) -> AnyEvent {
    Box::new(event)
}

/// Of one macro call or file.
#[derive(Clone, Copy)]
pub struct Mirror {
    pub text: &'static str,
    /// Goes through an event, whose declaration has this name.
    pub read: for<'a> fn(&str, &'a dyn Any, &mut dyn FnMut(Reflected<'a>)),
    /// Calls the `extern fn` of this name. `None` if the arguments do not fit it.
    pub call: for<'a> fn(&str, &'a [Part<'a>]) -> Option<Part<'a>>,
}

/// Gives the story of a failure, from the number of the test in the mirror's text and its events.
pub type Teller = fn(Mirror, usize, Vec<AnyEvent>) -> String;

/// The rules that generated tests run.
pub trait Tested: Rules {
    const MIRROR: Mirror;
}

pub enum Reflected<'a> {
    Variant(&'static str),
    /// It comes once for each element of a list.
    Field(&'static str, Part<'a>),
}

/// A value. One of the user's types comes with its text, which stands for it in the interpreter.
pub enum Part<'a> {
    Plain(Saved<'a>),
    Lent(String, &'a dyn Any),
    Owned(String, Box<dyn Any>),
}

impl<'a> Part<'a> {
    pub fn lent(text: String, value: &'a impl Any) -> Self {
        Self::Lent(text, value)
    }

    pub fn owned(text: String, value: impl Any) -> Self {
        Self::Owned(text, Box::new(value))
    }

    pub fn plain(&self) -> Option<Saved<'a>> {
        if let Self::Plain(saved) = self { Some(*saved) } else { None }
    }

    pub fn own<T: Any>(&self) -> Option<&T> {
        match self {
            Self::Plain(_) => None,
            Self::Lent(_, value) => value.downcast_ref(),
            Self::Owned(_, value) => value.downcast_ref(),
        }
    }
}
