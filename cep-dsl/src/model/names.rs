//! The names that come with a pattern or an `emit`.

use crate::vocabulary::Name;

impl Name {
    fn with_suffix(&self, suffix: &str) -> Self {
        Self { text: format!("{self}{suffix}"), span: self.span }
    }

    pub fn match_view(&self) -> Self {
        self.with_suffix("Match")
    }

    pub fn partial_view(&self) -> Self {
        self.with_suffix("Partial")
    }

    pub fn default_emit(&self) -> Self {
        self.with_suffix("Emit")
    }

    pub fn default_timeout_emit(&self) -> Self {
        self.with_suffix("Timeout")
    }

    /// The constant that stands for a fixed parameter.
    pub fn in_capitals(&self) -> String {
        self.text.to_uppercase()
    }

    pub fn owned_twin(&self) -> Self {
        self.with_suffix("Owned")
    }
}
