//! The text that EQL becomes. What that text matches is tested with the command.

mod outputs;
mod refusals;
