//! Legal, readable and unique names, from any text.

use std::collections::HashSet;

use heck::{ToSnakeCase, ToUpperCamelCase};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const LONGEST: usize = 120;

/// Words that Rust cannot have as names, or that would be read as something else in a clause.
const RESERVED: [&str; 18] = [
    "self", "super", "crate", "true", "false", "none", "if", "else", "as", "in", "is", "where",
    "until", "by", "not", "null", "any_of", "all_of",
];
/// The methods of a match, beside which each stage gets one.
const MATCH_METHODS: [&str; 4] = ["key", "time", "events", "emit"];
/// A type of one of these names would hide Rust's own in the module that includes the file.
const PRELUDE: [&str; 10] =
    ["Self", "Option", "Result", "String", "Vec", "Box", "Some", "None", "Ok", "Err"];

/// The types of a file.
pub struct TypeNames {
    pub pattern: String,
    /// No type that comes with a pattern has this ending, so the files of a folder do not clash.
    pub event: String,
}

impl TypeNames {
    pub fn after(file_stem: &str) -> Self {
        let pattern = match ascii_words(file_stem).to_upper_camel_case() {
            name if !name.starts_with(char::is_alphabetic) => format!("Rule{name}"),
            name if PRELUDE.contains(&&name[..]) => format!("{name}Rule"),
            name => name,
        };
        Self { event: format!("{pattern}Input"), pattern }
    }
}

/// Names in snake case that stand side by side, such as the fields, `let`s and stages of a pattern.
#[derive(Clone, Default)]
pub struct Names {
    taken: HashSet<String>,
}

impl Names {
    /// A new name that reads like `text`. `noun`, such as "field", mends one that would be illegal.
    pub fn value(&mut self, text: &str, noun: &str) -> String {
        self.fresh(text, noun, &[])
    }

    /// The same for a stage or a window.
    pub fn stage(&mut self, text: &str) -> String {
        self.fresh(text, "stage", &MATCH_METHODS)
    }

    fn fresh(&mut self, text: &str, noun: &str, forbidden: &[&str]) -> String {
        let stem = match ascii_words(text).to_snake_case() {
            name if name.is_empty() => noun.to_owned(),
            name if !name.starts_with(char::is_alphabetic) => format!("{noun}_{name}"),
            name if RESERVED.iter().chain(forbidden).any(|word| *word == name) => {
                format!("{name}_{noun}")
            }
            name => name,
        };
        let (mut name, mut number) = (stem.clone(), 1);
        while !self.taken.insert(name.clone()) {
            number += 1;
            name = format!("{stem}_{number}");
        }
        name
    }
}

/// Letters lose their accents, and all that is no ASCII letter or digit then parts two words.
fn ascii_words(text: &str) -> String {
    let letters = text.nfkd().filter(|&letter| !is_combining_mark(letter));
    letters.map(|it| if it.is_ascii_alphanumeric() { it } else { ' ' }).take(LONGEST).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_gives_a_new_legal_name() {
        let mut names = Names::default();
        let texts = ["process.Ext.pid", "process_ext_pid", "Café", "2nd", "名前", "self", "time"];
        let given = texts.map(|text| names.value(text, "field"));
        let expected = [
            "process_ext_pid",
            "process_ext_pid_2",
            "cafe",
            "field_2nd",
            "field",
            "self_field",
            "time",
        ];
        assert_eq!(given, expected);
        assert_eq!(names.stage("key"), "key_stage");
    }

    #[test]
    fn a_pattern_is_named_after_its_file() {
        let named = ["lateral-move_2", "007", "", "self"].map(|it| TypeNames::after(it).pattern);
        assert_eq!(named, ["LateralMove2", "Rule007", "Rule", "SelfRule"]);
    }
}
