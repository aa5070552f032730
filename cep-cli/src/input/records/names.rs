//! Finding a column, a JSON member or a variant by a name that may be spelled in another way.

/// How well a name fits the one that is wanted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// Alike, but with other underscores at its ends. As a rule those mark another value.
    Distant,
    /// It differs only in case, spaces, `_` and `-`.
    Alike,
    Exact,
}

pub fn fit(name: &str, wanted: &str) -> Option<Fit> {
    let ends = |name: &str| (name.starts_with('_'), name.ends_with('_'));
    if name == wanted {
        Some(Fit::Exact)
    } else if !letters(name).eq(letters(wanted)) {
        None
    } else {
        Some(if ends(name) == ends(wanted) { Fit::Alike } else { Fit::Distant })
    }
}

/// The positions of the names that fit best, and at least as well as `least`.
pub fn best<'a>(wanted: &str, least: Fit, names: impl Iterator<Item = &'a str>) -> Vec<usize> {
    let fits = Vec::from_iter(names.map(|name| fit(name, wanted)));
    let best = fits.iter().copied().max().flatten().filter(|&best| best >= least);
    (0..fits.len()).filter(|&at| best.is_some() && fits[at] == best).collect()
}

/// A column that may be absent takes no distant name, since no error would show that to be wrong.
pub fn least_fit(is_optional: bool, has_exact_names: bool) -> Fit {
    match (has_exact_names, is_optional) {
        (true, _) => Fit::Exact,
        (false, true) => Fit::Alike,
        (false, false) => Fit::Distant,
    }
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars()
        .filter(|&c| !c.is_whitespace() && c != '_' && c != '-')
        .flat_map(char::to_lowercase)
}

/// `userId` and `User ID` both have `user` and `id`.
pub fn words(name: &str) -> Vec<String> {
    let (mut words, mut previous) = (Vec::<String>::new(), ' ');
    for letter in name.chars() {
        if letter.is_ascii_alphanumeric() {
            if !previous.is_ascii_alphanumeric()
                || (letter.is_uppercase() && previous.is_lowercase())
            {
                words.push(String::new());
            }
            words.last_mut().into_iter().for_each(|word| word.push(letter.to_ascii_lowercase()));
        }
        previous = letter;
    }
    words
}
