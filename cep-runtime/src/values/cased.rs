//! Text in another letter case, without a copy.

use core::cmp::Ordering;
use core::fmt::{self, Write};
use core::hash::{Hash, Hasher};

/// What `lower` and `upper` give in `emit` and in a key. It borrows the text and changes each letter as
/// it is read, so it allocates nothing. It displays, compares and hashes as the changed text.
#[derive(Clone, Copy)]
pub struct Cased<'a> {
    text: &'a str,
    case: Case,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Case {
    AsIs,
    Lower,
    Upper,
    /// One letter for all that differ only in case, as `σ`, `ς` and `Σ` do.
    #[cfg(feature = "search")]
    Folded,
}

impl Case {
    #[inline(always)]
    fn of_ascii(self, byte: u8) -> u8 {
        match self {
            Self::AsIs => byte,
            Self::Upper => byte.to_ascii_uppercase(),
            _ => byte.to_ascii_lowercase(),
        }
    }

    /// A letter can become up to three, as `ß` becomes `SS`.
    fn of_letter(self, letter: char) -> [Option<char>; 3] {
        fn all(mut letters: impl Iterator<Item = char>) -> [Option<char>; 3] {
            [letters.next(), letters.next(), letters.next()]
        }
        match self {
            Self::AsIs => [Some(letter), None, None],
            Self::Lower => all(letter.to_lowercase()),
            Self::Upper => all(letter.to_uppercase()),
            #[cfg(feature = "search")]
            Self::Folded => {
                let capital = if let [Some(only), None, _] = all(letter.to_uppercase()) {
                    only
                } else {
                    letter
                };
                [capital.to_lowercase().next(), None, None]
            }
        }
    }
}

impl<'a> Cased<'a> {
    /// Its characters.
    pub fn chars(self) -> impl DoubleEndedIterator<Item = char> + Clone + 'a {
        self.text.chars().flat_map(move |letter| self.case.of_letter(letter)).flatten()
    }

    /// The text, if no change of case was asked for.
    #[doc(hidden)]
    #[inline(always)]
    pub fn as_plain(self) -> Option<&'a str> {
        (self.case == Case::AsIs).then_some(self.text)
    }

    #[inline(always)]
    pub(crate) fn in_case(self, case: Case) -> Self {
        Self { case, ..self }
    }

    /// The text, if the change of case is seen at once to leave it as it is.
    #[cfg(feature = "alloc")]
    #[inline]
    pub(crate) fn as_unchanged(self) -> Option<&'a str> {
        let stays =
            |all: bool, byte: u8| all & byte.is_ascii() & (self.case.of_ascii(byte) == byte);
        (self.case == Case::AsIs || self.text.bytes().fold(true, stays)).then_some(self.text)
    }

    #[cfg(feature = "alloc")]
    pub(crate) fn append_to(self, all: &mut alloc::string::String) {
        match self.as_unchanged() {
            Some(text) => all.push_str(text),
            None if self.text.is_ascii() => all.extend(self.ascii().map(char::from)),
            None => all.extend(self.chars()),
        }
    }

    #[inline(always)]
    pub(crate) fn trimmed(self) -> Self {
        Self { text: self.text.trim(), ..self }
    }

    /// The text before any change of case.
    #[inline(always)]
    pub(crate) fn source(self) -> &'a str {
        self.text
    }

    /// A part of its source, in the same case.
    #[inline(always)]
    pub(crate) fn part(self, bytes: core::ops::Range<usize>) -> Self {
        Self { text: &self.text[bytes], ..self }
    }

    /// In bytes.
    #[inline]
    pub(crate) fn len(self) -> usize {
        match self.case == Case::AsIs || self.text.is_ascii() {
            true => self.text.len(),
            false => self.chars().map(char::len_utf8).sum(),
        }
    }

    /// Only for a text that is ASCII.
    #[inline(always)]
    fn ascii(self) -> impl DoubleEndedIterator<Item = u8> + Clone + 'a {
        self.text.bytes().map(move |byte| self.case.of_ascii(byte))
    }

    #[inline(always)]
    fn are_ascii(self, other: Cased<'_>) -> bool {
        self.text.is_ascii() && other.text.is_ascii()
    }

    #[inline]
    pub(crate) fn starts_with(self, part: Cased<'_>) -> bool {
        match self.as_plain().zip(part.as_plain()) {
            Some((text, part)) => text.starts_with(part),
            None if self.are_ascii(part) => begins(self.ascii(), part.ascii()),
            None => begins(self.chars(), part.chars()),
        }
    }

    #[inline]
    pub(crate) fn ends_with(self, part: Cased<'_>) -> bool {
        match self.as_plain().zip(part.as_plain()) {
            Some((text, part)) => text.ends_with(part),
            None if self.are_ascii(part) => begins(self.ascii().rev(), part.ascii().rev()),
            None => begins(self.chars().rev(), part.chars().rev()),
        }
    }

    /// The byte of its source at which `part` first begins, or last.
    pub(crate) fn find(self, part: Cased<'_>, is_last: bool) -> Option<usize> {
        if let Some((text, part)) = self.as_plain().zip(part.as_plain()) {
            return if is_last { text.rfind(part) } else { text.find(part) };
        }
        let end = self.text.len();
        let mut places = (0..=end).filter(|&at| {
            self.text.is_char_boundary(at) && begins(self.part(at..end).chars(), part.chars())
        });
        if is_last { places.next_back() } else { places.next() }
    }

    #[inline]
    pub(crate) fn contains(self, part: Cased<'_>) -> bool {
        match self.as_plain().zip(part.as_plain()) {
            Some((text, part)) => text.contains(part),
            None if self.are_ascii(part) => occurs(self.ascii(), part.ascii()),
            None => occurs(self.chars(), part.chars()),
        }
    }
}

#[inline(always)]
fn begins<T: PartialEq>(
    mut text: impl Iterator<Item = T>,
    mut part: impl Iterator<Item = T>,
) -> bool {
    part.all(|wanted| text.next() == Some(wanted))
}

fn occurs<T: PartialEq>(
    mut text: impl Iterator<Item = T> + Clone,
    part: impl Iterator<Item = T> + Clone,
) -> bool {
    while !begins(text.clone(), part.clone()) {
        if text.next().is_none() {
            return false;
        }
    }
    true
}

impl<'a> From<&'a str> for Cased<'a> {
    #[inline(always)]
    fn from(text: &'a str) -> Self {
        Self { text, case: Case::AsIs }
    }
}

#[cfg(feature = "alloc")]
impl From<Cased<'_>> for alloc::string::String {
    fn from(text: Cased<'_>) -> Self {
        let mut all = Self::new();
        text.append_to(&mut all);
        all
    }
}

impl<'b> PartialEq<Cased<'b>> for Cased<'_> {
    #[inline]
    fn eq(&self, other: &Cased<'b>) -> bool {
        if self.case == other.case && self.text == other.text {
            true
        } else if self.case == Case::AsIs && other.case == Case::AsIs {
            false
        } else if self.are_ascii(*other) {
            self.text.len() == other.text.len() && self.ascii().eq(other.ascii())
        } else {
            self.chars().eq(other.chars())
        }
    }
}

impl Eq for Cased<'_> {}

impl PartialEq<&str> for Cased<'_> {
    fn eq(&self, other: &&str) -> bool {
        *self == Cased::from(*other)
    }
}

impl PartialOrd for Cased<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Cased<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        match self.are_ascii(*other) {
            true => self.ascii().cmp(other.ascii()),
            false => self.chars().cmp(other.chars()),
        }
    }
}

/// Equal texts give the hasher the same pieces, whichever case each is made from.
impl Hash for Cased<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        const PIECE: usize = 32;
        let (mut piece, pieces) = ([0; PIECE], self.text.as_bytes().chunks(PIECE));
        if self.case == Case::AsIs {
            pieces.for_each(|bytes| hasher.write(bytes));
        } else if self.text.is_ascii() {
            for bytes in pieces {
                piece.iter_mut().zip(bytes).for_each(|(to, &byte)| *to = self.case.of_ascii(byte));
                hasher.write(&piece[..bytes.len()]);
            }
        } else {
            let mut len = 0;
            for letter in self.chars() {
                for byte in letter.encode_utf8(&mut [0; 4]).bytes() {
                    if len == PIECE {
                        hasher.write(&piece);
                        len = 0;
                    }
                    (piece[len], len) = (byte, len + 1);
                }
            }
            hasher.write(&piece[..len]);
        }
        hasher.write_u8(0xFF);
    }
}

impl fmt::Display for Cased<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.chars().try_for_each(|letter| f.write_char(letter))
    }
}

impl fmt::Debug for Cased<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        self.chars().try_for_each(|letter| match letter {
            '\'' => f.write_char(letter),
            _ => write!(f, "{}", letter.escape_debug()),
        })?;
        f.write_char('"')
    }
}

#[cfg(all(test, feature = "std"))]
mod tests {
    use core::hash::BuildHasher;
    use std::string::String;

    use super::*;

    #[test]
    fn it_behaves_as_the_changed_text() {
        let long = "Straße-İ-".repeat(9);
        let texts = [
            "",
            "a",
            "A",
            "aB",
            "Ab",
            "ß",
            "SS",
            "ss",
            "K",
            "\u{212A}",
            "Éa",
            "éA",
            &long,
            &long[..33],
        ];
        let all = texts.into_iter().flat_map(|text| {
            let changed = [text.into(), text.to_lowercase(), text.to_uppercase()];
            [Case::AsIs, Case::Lower, Case::Upper]
                .map(|case| Cased { text, case })
                .into_iter()
                .zip(changed)
        });
        let hash = |text: Cased<'_>| foldhash::fast::FixedState::default().hash_one(text);
        for (one, a) in all.clone() {
            assert_eq!(
                (String::from(one), one.len(), hash(one)),
                (a.clone(), a.len(), hash(a.as_str().into()))
            );
            for (other, b) in all.clone() {
                assert_eq!((one == other, one.cmp(&other)), (a == b, a.cmp(&b)), "{a} {b}");
                assert_eq!(
                    [one.contains(other), one.starts_with(other), one.ends_with(other)],
                    [a.contains(&b), a.starts_with(&b), a.ends_with(&b)]
                );
            }
        }
    }
}
