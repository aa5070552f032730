//! The names that come with a pattern, an `emit`, a `ruleset` or a test.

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

    /// The Rust type of the events of a pattern that is on an `emit`.
    pub fn fed_event(&self) -> Self {
        self.with_suffix("Event")
    }

    pub fn set_output(&self) -> Self {
        self.with_suffix("Output")
    }

    pub fn set_event(&self) -> Self {
        self.with_suffix("Event")
    }

    pub fn set_key(&self) -> Self {
        self.with_suffix("Key")
    }

    /// The Rust function of a test of `subject`, as in `login_burst_three_failures`.
    pub fn test_function(&self, subject: &Self) -> String {
        let (mut function, mut follows_small) = (String::new(), false);
        for letter in subject.text.chars() {
            function.extend((follows_small && letter.is_uppercase()).then_some('_'));
            function.extend(letter.to_lowercase());
            follows_small = letter.is_lowercase() || letter.is_numeric();
        }
        format!("{function}_{self}")
    }

    pub fn owned_twin(&self) -> Self {
        self.with_suffix("Owned")
    }
}
