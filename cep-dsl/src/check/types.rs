//! The types that the checker has worked out, for an editor to show.

use crate::model::{Schema, Type};
use crate::span::Span;

/// By default it notes nothing.
#[derive(Default)]
pub struct Types(Option<Vec<(Span, String)>>);

impl Types {
    pub(super) fn note(&mut self, span: Span, ty: Type, schema: &Schema) {
        if let Some(notes) = &mut self.0 {
            notes.push((span, ty.name(schema)));
        }
    }
}

#[cfg(feature = "build")]
impl Types {
    pub fn noting() -> Self {
        Self(Some(Vec::new()))
    }

    /// Each expression with the name of its type. That of a `let` comes once for each use.
    pub fn into_notes(self) -> Vec<(Span, String)> {
        self.0.unwrap_or_default()
    }
}
