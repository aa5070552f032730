//! Values packed into 8-byte words, as records and parameters hold them.
//!
//! Every type of the language belongs to one of five [`kinds`]. A [`Domain`] converts between a kind
//! and the public `Value`, and a [`Column`] says where in a [`Row`] a value lies.

mod column;
mod domain;
mod kinds;
mod words;

pub(crate) use column::Column;
pub(crate) use domain::Domain;
pub(crate) use kinds::{CasedText, Kind, KindTag, Number, Text, fit, with_kind};
pub(crate) use words::Row;
