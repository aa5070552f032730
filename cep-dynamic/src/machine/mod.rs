//! A plan as the runtime's `Pattern`. It knows no matching rule, and only carries the plan out.
//!
//! [`fields`] reads an event's time, [`keys`] its keys, and [`facts`] works out what the conditions ask of the
//! event alone. [`rules`] holds the plan's rules as masks of [`bits`], and [`decisions`] works out
//! small ones in advance. A [`region`] uses whichever it can, and [`places`] has all else that a run
//! needs. [`joins`] and [`shared_loop`] let the runtime treat many runs at once, [`windows`] says
//! what it keeps of a key, and [`timers`] when a wait ends.
//! The [`Interpreter`] is made of those, [`pattern`] and [`saving`] show it to the runtime, and
//! [`results`] reads its outputs.

mod bits;
mod choosing;
mod decisions;
mod facts;
mod fields;
mod interpreter;
mod joins;
mod keys;
mod occasion;
mod pattern;
mod places;
mod region;
mod results;
mod rules;
mod saving;
mod shared_loop;
mod source;
mod timers;
mod windows;

pub(crate) use bits::Set;
pub(crate) use interpreter::Interpreter;
pub(crate) use pattern::View;
pub(crate) use results::Buffers;
