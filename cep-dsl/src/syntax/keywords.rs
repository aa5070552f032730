//! The words that start each part of the language, for errors and editors.

pub const ITEMS: [&str; 10] =
    ["event", "enum", "extern", "pattern", "pub", "const", "table", "type", "ruleset", "test"];
pub const LINKS: [&str; 6] =
    ["begin", "next", "followed_by", "followed_by_any", "not_next", "not_followed_by"];
pub const SETTINGS: [&str; 17] = [
    "key",
    "time",
    "processing_time",
    "ties",
    "out_of_order",
    "within",
    "skip",
    "unless",
    "having",
    "param",
    "let",
    "allow",
    "window",
    "mute",
    "choose",
    "subset",
    "until",
];
pub const STEPS: [&str; 5] = ["given", "expect", "advance", "set", "finish"];
pub const CHOICES: [&str; 2] = ["any_of", "all_of"];
pub const MODIFIERS: [&str; 8] = [
    "optional",
    "consecutive",
    "combinations",
    "greedy",
    "reluctant",
    "within",
    "starts_within",
    "gap",
];

pub fn clauses() -> impl Iterator<Item = &'static str> {
    LINKS.into_iter().chain(SETTINGS).chain(["emit"])
}
