//! `like`, `ilike` and `matches`. A whole list of wildcards or expressions is searched for at once.

use alloc::string::String;
use alloc::vec::Vec;

use aho_corasick::AhoCorasick;
use regex_automata::meta::{Config, Regex};
use regex_automata::nfa::thompson::WhichCaptures;
pub use regex_automata::util::lazy::Lazy;
use regex_automata::util::pool::Pool;

use super::cased::{Case, Cased};

/// An automaton up to this size is built at once. A larger one is built as far as texts need it.
const MOST_PREPARED_BYTES: usize = 1 << 20;
const MOST_PREPARED_STATES: usize = 1_000;
const MOST_CACHED_BYTES: usize = 32 << 20;

pub struct Search {
    /// The wildcards that are a text with or without `*` at each end, which most are. For each, whether
    /// it is tied to the start and to the end.
    plain: Option<(AhoCorasick, Vec<[bool; 2]>)>,
    others: Option<Regex>,
    ignores_case: bool,
    /// For a text in another case.
    scratch: Pool<String>,
}

/// The checker has refused what these could.
impl Search {
    pub fn of_wildcards(wildcards: &[impl AsRef<str>], ignores_case: bool) -> Self {
        let (mut texts, mut ties, mut expressions) = (Vec::new(), Vec::new(), Vec::new());
        for wildcard in wildcards.iter().map(AsRef::as_ref) {
            let case = if ignores_case { Case::Folded } else { Case::AsIs };
            let text = String::from(Cased::from(wildcard.trim_matches('*')).in_case(case));
            let tied = [!wildcard.starts_with('*'), !wildcard.ends_with('*')];
            if text.is_empty() || text.contains(['*', '?']) {
                expressions.push(expression(&text, tied));
            } else {
                texts.push(text);
                ties.push(tied);
            }
        }
        let plain = (!texts.is_empty())
            .then(|| (AhoCorasick::new(texts).expect("it is small enough"), ties));
        Self { plain, ignores_case, ..Self::of_expressions(&expressions) }
    }

    pub fn of_expressions(expressions: &[impl AsRef<str>]) -> Self {
        let config = Config::new()
            .which_captures(WhichCaptures::Implicit)
            .nfa_size_limit(None)
            .dfa_size_limit(Some(MOST_PREPARED_BYTES))
            .dfa_state_limit(Some(MOST_PREPARED_STATES))
            .hybrid_cache_capacity(MOST_CACHED_BYTES);
        // As one expression, the automaton needs no room for the place of each one's match.
        let parse =
            |it: &str| regex_automata::util::syntax::parse(it).expect("it has been checked");
        let any = regex_syntax::hir::Hir::alternation(
            expressions.iter().map(|it| parse(it.as_ref())).collect(),
        );
        let build =
            || Regex::builder().configure(config).build_from_hir(&any).expect("it is small enough");
        let others = (!expressions.is_empty()).then(build);
        Self {
            plain: None,
            others,
            ignores_case: false,
            scratch: Pool::new(|| String::with_capacity(256)),
        }
    }

    /// Makes this thread's scratch space.
    pub fn prepare(&self) {
        self.finds(Cased::from("É").in_case(Case::Lower));
    }

    #[inline]
    pub fn finds(&self, text: Cased<'_>) -> bool {
        let text = if self.ignores_case { text.in_case(Case::Folded) } else { text };
        if let Some(text) = text.as_unchanged() {
            return self.finds_in(text);
        }
        let mut changed = self.scratch.get();
        changed.clear();
        text.append_to(&mut changed);
        self.finds_in(&changed)
    }

    fn finds_in(&self, text: &str) -> bool {
        let has_plain = self.plain.as_ref().is_some_and(|(texts, ties)| {
            texts.find_overlapping_iter(text).any(|found| {
                let [start, end] = ties[found.pattern()];
                (!start || found.start() == 0) && (!end || found.end() == text.len())
            })
        });
        has_plain || self.others.as_ref().is_some_and(|others| others.is_match(text))
    }
}

/// `text` is a wildcard without the `*`s at its ends.
fn expression(text: &str, [start, end]: [bool; 2]) -> String {
    let mut expression = String::from(if start { "(?s)^" } else { "(?s)" });
    for letter in text.chars() {
        match letter {
            '*' => expression.push_str(".*"),
            '?' => expression.push('.'),
            _ => regex_syntax::escape_into(letter.encode_utf8(&mut [0; 4]), &mut expression),
        }
    }
    expression + if end { "$" } else { "" }
}
