//! Errors and warnings, in the words of the language.

use std::collections::HashSet;
use std::fmt::Display;

use crate::limits;
use crate::span::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    /// `None` for an error.
    pub warning: Option<Warning>,
    pub span: Span,
    pub message: String,
    /// What to do about it.
    pub help: String,
}

macro_rules! warnings {
    ($($variant:ident $name:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Warning { $($variant),* }

        impl Warning {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in `allow`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }
        }
    };
}

warnings! {
    EndlessWait "endless_wait"
    EndlessGreedy "endless_greedy"
    MultiplyingRuns "multiplying_runs"
    QuadraticCost "quadratic_cost"
    OverlappingMatches "overlapping_matches"
    NegatedLoop "negated_loop"
    NegationBeforeOptional "negation_before_optional"
    EmptySkipTarget "empty_skip_target"
    UselessSkip "useless_skip"
    UselessLimit "useless_limit"
    OptionalComparison "optional_comparison"
    SkipAcrossJoins "skip_across_joins"
    LiteralWildcard "literal_wildcard"
    EscapedPath "escaped_path"
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Display, help: impl Display) -> Self {
        Self { warning: None, span, message: message.to_string(), help: help.to_string() }
    }

    /// How to silence a warning.
    pub fn note(&self) -> Option<String> {
        self.warning
            .map(|warning| format!("`allow {};` in the pattern silences this", warning.name()))
    }
}

/// Proof that an error has been reported, so that what depends on it can fail without another.
#[derive(Clone, Copy, Debug)]
pub struct Reported(());

#[derive(Default)]
pub struct Diagnostics {
    found: Vec<Diagnostic>,
    errors: usize,
    /// The length of the text, past which a repair may have added a brace.
    end: Option<usize>,
}

impl Diagnostics {
    pub fn end_at(&mut self, end: usize) {
        self.end = Some(end);
    }

    pub fn error(&mut self, span: Span, message: impl Display, help: impl Display) -> Reported {
        let is_of_repair = self.errors > 0 && self.end.is_some_and(|end| span.end > end);
        if !self.is_full() && !is_of_repair && self.add(None, span, message, help) {
            self.errors += 1;
        }
        Reported(())
    }

    pub fn warn(
        &mut self,
        warning: Warning,
        span: Span,
        message: impl Display,
        help: impl Display,
    ) {
        if self.found.len() - self.errors < limits::ERRORS {
            self.add(Some(warning), span, message, help);
        }
    }

    /// Reports an unknown name. If each of its uses is near the same known one, the slip is as likely in
    /// the declaration, so only the first is reported.
    pub fn unknown(&mut self, span: Span, message: String, help: String) -> Reported {
        let is_repeat = help.starts_with(DID_YOU_MEAN)
            && self.found.iter().any(|old| old.message == message && old.help == help);
        if is_repeat { Reported(()) } else { self.error(span, message, help) }
    }

    /// A `let` is checked at each use, so the same mistake can be found many times.
    fn add(
        &mut self,
        warning: Option<Warning>,
        span: Span,
        message: impl Display,
        help: impl Display,
    ) -> bool {
        let is_new = !self.found.iter().any(|old| old.span == span && old.warning == warning);
        if is_new {
            self.found.push(Diagnostic {
                warning,
                span,
                message: message.to_string(),
                help: help.to_string(),
            });
        }
        is_new
    }

    /// `Some` if another error at `span` would not be reported, so that wording one is of no use.
    pub fn reported_at(&self, span: Span) -> Option<Reported> {
        let is_here = |old: &Diagnostic| old.span == span && old.warning.is_none();
        (self.is_full() || self.found.iter().any(is_here)).then_some(Reported(()))
    }

    pub fn error_count(&self) -> usize {
        self.errors
    }

    /// Further errors would not be reported.
    pub fn is_full(&self) -> bool {
        self.errors >= limits::ERRORS
    }

    /// Fails if there has been an error.
    pub fn status(&self) -> Result<(), Reported> {
        if self.errors == 0 { Ok(()) } else { Err(Reported(())) }
    }

    /// The diagnostics in the order of the text. Warnings are left out beside errors, which may be
    /// their cause.
    pub fn into_sorted(mut self) -> Vec<Diagnostic> {
        self.found.retain(|diagnostic| self.errors == 0 || diagnostic.warning.is_none());
        self.found.sort_by_key(|diagnostic| diagnostic.span);
        self.found
    }
}

/// A spelling of the word that is the same for `followed_by` and `followedBy`.
pub fn folded(word: &str) -> String {
    word.replace('_', "").to_lowercase()
}

/// The candidate that `word` is most likely a slip for.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 64;
    if word.len() > LONGEST {
        return None;
    }
    let word = folded(word);
    let allowed = (word.chars().count() / 3).max(1);
    let candidates = candidates.into_iter().filter(|candidate| candidate.len() <= LONGEST);
    let distances =
        candidates.map(|candidate| (strsim::osa_distance(&word, &folded(candidate)), candidate));
    let (distance, best) = distances.min_by_key(|&(distance, _)| distance)?;
    (distance <= allowed && distance < word.chars().count()).then_some(best)
}

const DID_YOU_MEAN: &str = "did you mean";

/// Advice for an unknown name: the nearest known one, or else all of them. `kind` is a plural.
pub fn suggest<'a>(word: &str, kind: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_LISTED: usize = 16;
    let mut seen = HashSet::new();
    let known: Vec<&str> = known.into_iter().filter(|&name| seen.insert(name)).collect();
    match nearest(word, known.iter().copied()) {
        Some(name) => format!("{DID_YOU_MEAN} `{name}`?"),
        None if known.is_empty() => format!("there are no {kind}; declare `{word}` first"),
        None => {
            let names: Vec<String> =
                known.iter().take(MOST_LISTED).map(|name| format!("`{name}`")).collect();
            let more = if known.len() > MOST_LISTED { ", …" } else { "" };
            format!("use one of the {kind}: {}{more}", names.join(", "))
        }
    }
}

/// Joins as in "a, b or c".
pub fn alternatives(words: &[String]) -> String {
    match words {
        [] => String::new(),
        [only] => only.clone(),
        [most @ .., last] => format!("{} or {last}", most.join(", ")),
    }
}

/// Like `collect`, but goes on after a failure so that each mistake is reported.
pub fn all<T>(results: impl IntoIterator<Item = Result<T, Reported>>) -> Result<Vec<T>, Reported> {
    results.into_iter().collect::<Vec<_>>().into_iter().collect()
}
