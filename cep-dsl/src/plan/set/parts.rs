//! The pieces of text that a wildcard or a regular expression cannot do without.

use regex_syntax::hir::literal::{ExtractKind, Extractor};
use regex_syntax::hir::{Hir, HirKind};

/// A text that has to be there in some letter case, and whether at the start and at the end.
pub(super) type Part = (String, [bool; 2]);

/// The longest stretch of `text` that the index finds wherever the test would. The index ignores the case
/// of ASCII letters only, so if the test changes or ignores case, no other letter that has one can be in it.
pub(super) fn longest(
    text: &str,
    [start, end]: [bool; 2],
    is_wild: impl Fn(char) -> bool,
    minds_case: bool,
) -> Option<Part> {
    let has_no_case =
        |it: char| it.is_alphabetic() && it.to_lowercase().eq([it]) && it.to_uppercase().eq([it]);
    let is_gap = |it: char| is_wild(it) || !(minds_case || it.is_ascii() || has_no_case(it));
    let stretches = Vec::from_iter(text.split(is_gap));
    let (place, stretch) = stretches.iter().enumerate().max_by_key(|(_, it)| it.len())?;
    let ties = [start && place == 0, end && place + 1 == stretches.len()];
    (!stretch.is_empty()).then(|| (stretch.to_ascii_lowercase(), ties))
}

/// Some lists, of each of which one text is in whatever the expression finds.
pub(super) fn of_expression(expression: &str) -> Vec<Vec<String>> {
    let Ok(tree) = regex_syntax::parse(expression) else { return Vec::new() };
    let mut lists = Vec::from_iter(
        [ExtractKind::Prefix, ExtractKind::Suffix].into_iter().filter_map(|kind| ends(&tree, kind)),
    );
    if let HirKind::Concat(pieces) = tree.kind() {
        lists.extend(pieces.iter().filter_map(|piece| ends(piece, ExtractKind::Prefix)));
    }
    lists
}

fn ends(tree: &Hir, kind: ExtractKind) -> Option<Vec<String>> {
    let found = Extractor::new().kind(kind).extract(tree);
    // A long text may have been cut inside a character.
    let whole = |bytes: &[u8]| {
        bytes
            .utf8_chunks()
            .map(|it| it.valid())
            .max_by_key(|it| it.len())
            .unwrap_or("")
            .to_ascii_lowercase()
    };
    let mut texts = Vec::from_iter(found.literals()?.iter().map(|it| whole(it.as_bytes())));
    texts.sort();
    texts.dedup();
    Some(texts)
}
