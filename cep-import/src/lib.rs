//! Translates rules of other languages into cep patterns.
//!
//! You need this crate only to do in a program what `cep import` does. The result is the text of a
//! `.cep` file with the same matches. What has no exact form there is refused at its place.
//!
//! ```
//! use cep_import::{Sample, import};
//!
//! let rule = r#"process where process.name : "*.exe""#;
//! let text = import("programs.eql", rule, &Sample::default())?;
//! assert!(text.contains("pattern Programs"));
//! # Ok::<(), cep_import::Error>(())
//! ```

mod eql;
mod error;
mod output;
mod sample;
mod sql;

use std::path::Path;

use cep_dsl::internal::Diagnostic;

pub use error::{Error, Refusal};
pub use sample::{Sample, ValueKind};

/// The most bytes that a rule may have.
pub const MOST_BYTES: usize = 1 << 20;

/// The extensions of the files that can be imported.
const EXTENSIONS: [&str; 3] = ["sql", "eql", "toml"];

/// What a translator works from.
struct Source<'a> {
    /// The file's name without its extension, after which the pattern is named.
    stem: &'a str,
    text: &'a str,
    sample: &'a Sample,
}

/// Translates the rule in `text` into a formatted `.cep` file that compiles without a warning.
///
/// No file is opened. The extension of `path` gives the language, and its name that of the pattern.
pub fn import(path: impl AsRef<Path>, text: &str, sample: &Sample) -> Result<String, Error> {
    let path = path.as_ref();
    let text =
        text.strip_prefix('\u{FEFF}').unwrap_or(text).replace("\r\n", "\n").replace('\r', "\n");
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let source = Source { stem: &stem, text: &text, sample };
    let refuse = |message, help| Err(vec![Diagnostic::error((0..0).into(), message, help)]);
    let translated = match &extension[..] {
        _ if text.len() > MOST_BYTES => refuse(
            format!("the rule is longer than the limit of {MOST_BYTES} bytes"),
            "keep one rule in a file".to_owned(),
        ),
        "sql" => sql::translate(&source),
        "eql" => eql::translate_query(&source),
        "toml" => eql::translate_rule_file(&source),
        _ => refuse(
            "the name of the file does not tell the rule's language".to_owned(),
            format!("give it one of the extensions .{}", EXTENSIONS.join(", .")),
        ),
    };
    translated.map_err(|diagnostics| Error::new(&diagnostics, &path.to_string_lossy(), &text))
}
