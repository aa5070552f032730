//! Finding a column, a JSON member or a variant by a name that may be spelled in another way.

/// The positions of the names that are `wanted`. Without one, of those that differ from it only in
/// case, spaces, `_` and `-`.
pub fn matching<'a>(wanted: &str, names: impl Iterator<Item = &'a str> + Clone) -> Vec<usize> {
    let has_exact = names.clone().any(|name| name == wanted);
    let fits = |name| if has_exact { name == wanted } else { is_alike(name, wanted) };
    names.enumerate().filter(|&(_, name)| fits(name)).map(|(position, _)| position).collect()
}

/// The position of the name that is `wanted`, or else of the only one that is like it.
pub fn find<'a>(wanted: &str, names: impl Iterator<Item = &'a str> + Clone) -> Option<usize> {
    names.clone().position(|name| name == wanted).or_else(|| {
        let mut alike = names.enumerate().filter(|(_, name)| is_alike(name, wanted));
        let (position, _) = alike.next()?;
        alike.next().is_none().then_some(position)
    })
}

fn is_alike(one: &str, other: &str) -> bool {
    letters(one).eq(letters(other))
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars()
        .filter(|&c| !c.is_whitespace() && c != '_' && c != '-')
        .flat_map(char::to_lowercase)
}
