//! The formatter. It changes layout, and a comma before a closing bracket, and nothing else.
//!
//! [`shapes`] says how each part of the syntax tree is laid out. The [`writer`] turns that into
//! [`pieces`], with the comments between them. Those are then broken into lines.

mod pieces;
mod shapes;
mod writer;

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::limits;
use crate::syntax::tree;
use writer::Writer;

/// Where a text stands.
#[derive(Clone, Copy, PartialEq)]
pub enum Setting {
    File,
    /// In `cep!`, indented by so many spaces. There a pattern that is written on one line may stay so.
    Macro(usize),
}

/// Fails on mistakes of syntax, but not on others.
pub fn format(text: &str, setting: Setting) -> Result<String, Vec<Diagnostic>> {
    let mut diagnostics = Diagnostics::default();
    let Ok((file, root)) = tree::parse(text, &mut diagnostics) else {
        return Err(diagnostics.into_sorted());
    };
    let mut writer = Writer::new(text, &file, setting != Setting::File);
    writer.file(&root);
    let line_end = if text.rsplit_once('\n').is_some_and(|(lines, _)| lines.ends_with('\r')) {
        "\r\n"
    } else {
        "\n"
    };
    let indent = if let Setting::Macro(indent) = setting { indent } else { 0 };
    let formatted = pieces::print(&writer.pieces, indent, line_end);
    if formatted.len() > limits::TEXT_BYTES {
        let message = format!(
            "formatted, the text would be longer than the limit of {} bytes",
            limits::TEXT_BYTES
        );
        return Err(vec![Diagnostic::error((0..0).into(), message, "split it into several files")]);
    }
    Ok(formatted)
}
