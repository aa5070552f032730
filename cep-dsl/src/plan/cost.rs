//! A plan's strategy, and what an event costs under it, in words for the pattern's author.

use super::{Plan, Strategy};

impl Plan {
    pub(super) fn strategy_name(&self) -> &'static str {
        match self.strategy {
            Strategy::General => "general",
        }
    }

    /// The words that follow "an event costs".
    pub(super) fn cost(&self) -> String {
        match self.strategy {
            Strategy::General => "a visit to each run of its key that it may change".to_owned(),
        }
    }
}
