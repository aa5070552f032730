//! Comments that hold any text, and never end before it does.

use super::literals::is_printable;

const WIDTH: usize = 100;

/// A `//` line for each line of the text that is not blank.
pub fn plain(text: &str) -> String {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    lines.map(|line| format!("// {}\n", visible(line))).collect()
}

/// `///` lines, with each paragraph filled anew. Nothing in them is a block of code, which rustdoc
/// would run as a test.
pub fn doc(text: &str) -> String {
    let lines = Vec::from_iter(text.lines().map(str::trim));
    let paragraphs = lines.split(|line| line.is_empty()).filter(|lines| !lines.is_empty());
    let filled = paragraphs.map(|lines| {
        let words = lines.iter().flat_map(|line| line.split_whitespace());
        fill(words.map(|word| visible(word).replace("```", r"\`\`\`").replace("~~~", r"\~\~\~")))
    });
    Vec::from_iter(filled).join("///\n")
}

fn fill(words: impl Iterator<Item = String>) -> String {
    let mut lines = Vec::<String>::new();
    for word in words {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < WIDTH => line.extend([" ", &word]),
            _ => lines.push(format!("/// {word}")),
        }
    }
    lines.join("\n") + "\n"
}

fn visible(line: &str) -> String {
    let shown = line.chars().map(|letter| match letter {
        '\t' => " ".to_owned(),
        _ if is_printable(letter) => letter.to_string(),
        _ => letter.escape_debug().to_string(),
    });
    shown.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_character_leaves_a_comment() {
        assert_eq!(plain("/ a\rb\n\n! c\u{202e}"), "// / a\\rb\n// ! c\\u{202e}\n");
    }

    #[test]
    fn a_doc_comment_has_no_code() {
        assert_eq!(doc("a\nb\n\n     c\n```\n"), "/// a b\n///\n/// c \\`\\`\\`\n");
    }
}
