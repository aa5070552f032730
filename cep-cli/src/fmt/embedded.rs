//! Patterns in other files: in a `cep! {` that ends its line, and in a Markdown block of the language `cep`.

use cep_dsl::internal::format::{Setting, format};

/// One that does not parse is left alone. It may be a fragment, or have a macro's variables.
pub fn format_all(text: &str) -> String {
    let (lines, mut formatted) = (Vec::from_iter(text.split_inclusive('\n')), String::new());
    let mut rest = &lines[..];
    while let Some((line, after)) = rest.split_first() {
        formatted.push_str(line);
        rest = after;
        let (words, indent) = (line.trim(), line.len() - line.trim_start_matches(' ').len());
        let path = words.strip_suffix("cep! {").filter(|it| it.is_empty() || it.ends_with("::"));
        let (closing, setting) = match path {
            Some(path) if !path.contains([' ', '"']) => ("}", Setting::Macro(indent + 4)),
            _ if line.trim_end() == "```cep" => ("```", Setting::File),
            _ => continue,
        };
        let is_end = |it: &&str| it.trim_end().strip_prefix(&line[..indent]) == Some(closing);
        let Some(length) = rest.iter().position(is_end) else { continue };
        if let Ok(body) = format(&rest[..length].concat(), setting) {
            formatted.push_str(&body);
            rest = &rest[length..];
        }
    }
    formatted
}
