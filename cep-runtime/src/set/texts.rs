//! From a text to the rules that ask for it, or for a part of it.

use alloc::string::String;
use alloc::vec::Vec;

use foldhash::fast::FixedState;
use hashbrown::HashMap;

use super::index::Turns;

pub(super) struct Texts {
    /// Only the rules choose its keys, so it needs no secret seed.
    wholes: HashMap<String, Vec<u32>, FixedState>,
    /// Each rule that asks for a part.
    seekers: Vec<u32>,
    #[cfg(feature = "search")]
    parts: Option<parts::Parts>,
}

impl Texts {
    /// Both come in the order of their rules.
    pub(super) fn new(wholes: &[(&str, u32)], parts: &[(&str, [bool; 2], u32)]) -> Self {
        let mut texts = Self {
            wholes: HashMap::default(),
            seekers: parts.iter().map(|part| part.2).collect(),
            #[cfg(feature = "search")]
            parts: parts::Parts::new(parts),
        };
        for &(text, rule) in wholes {
            texts.wholes.entry(text.into()).or_default().push(rule);
        }
        texts.wholes.values_mut().chain([&mut texts.seekers]).for_each(Vec::dedup);
        texts
    }

    #[inline]
    pub(super) fn look_up<'i>(&'i self, text: &str, turns: &mut Turns<'i, '_>) {
        if let Some(rules) = self.wholes.get(text) {
            turns.add(rules);
        }
        #[cfg(feature = "search")]
        if let Some(parts) = self.parts.as_ref().filter(|_| !parts::may_turn_into_ascii(text)) {
            return parts.look_up(text, turns);
        }
        turns.add(&self.seekers);
    }
}

#[cfg(feature = "search")]
mod parts {
    use alloc::collections::BTreeMap;
    use alloc::vec::Vec;

    use aho_corasick::AhoCorasick;

    use super::Turns;

    pub(super) struct Parts {
        automaton: AhoCorasick,
        /// For each part, whether it is tied to the start and to the end, and its rules.
        rules: Vec<([bool; 2], Vec<u32>)>,
    }

    /// The automaton knows the case of ASCII letters alone, and `ſ` in capitals is an `S`.
    pub(super) fn may_turn_into_ascii(text: &str) -> bool {
        let turns = |letter: char| {
            let cased = letter.to_lowercase().flat_map(char::to_uppercase);
            cased.chain(letter.to_uppercase()).any(|it| it.is_ascii())
        };
        !text.is_ascii() && text.chars().any(|letter| !letter.is_ascii() && turns(letter))
    }

    impl Parts {
        pub(super) fn new(parts: &[(&str, [bool; 2], u32)]) -> Option<Self> {
            let mut rules = BTreeMap::<_, Vec<u32>>::new();
            for &(text, ties, rule) in parts {
                rules.entry((text, ties)).or_default().push(rule);
            }
            rules.values_mut().for_each(Vec::dedup);
            let texts = (!rules.is_empty()).then(|| rules.keys().map(|key| key.0))?;
            let automaton =
                AhoCorasick::builder().ascii_case_insensitive(true).build(texts).ok()?;
            Some(Self {
                automaton,
                rules: rules.into_iter().map(|(key, rules)| (key.1, rules)).collect(),
            })
        }

        pub(super) fn look_up<'i>(&'i self, text: &str, turns: &mut Turns<'i, '_>) {
            for found in self.automaton.find_overlapping_iter(text) {
                let ([start, end], rules) = &self.rules[found.pattern()];
                if (!start || found.start() == 0) && (!end || found.end() == text.len()) {
                    turns.add(rules);
                }
            }
        }
    }
}
