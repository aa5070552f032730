//! Writing the pattern language, for every translator.
//!
//! A translator takes its [`names`] from here, builds each [`expr`] of [`literals`] and [`searches`], and
//! hands its clauses to a [`draft`], which makes the file.

pub mod comments;
pub mod draft;
pub mod expr;
pub mod literals;
pub mod names;
pub mod searches;
