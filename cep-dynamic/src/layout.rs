//! Where the fields of an event lie in the rows of its records.

use cep_dsl::internal::model::{Event, FieldId, Id, Schema, VariantId};

use crate::row::Column;

/// The word that holds the number of the variant, if the event has variants.
pub(crate) const VARIANT_WORD: usize = 0;

/// A field has the same column in every variant that has it, so a read does not ask for the variant.
/// Fields that no variant has together may share words.
pub(crate) struct Layout {
    /// By `FieldId`.
    columns: Vec<Column>,
    /// The words of a row.
    pub(crate) width: usize,
}

/// Each variant, or `None` alone for an event without variants.
pub(crate) fn variants_of(event: &Event) -> impl Iterator<Item = Option<VariantId>> {
    let whole = event.variants.values().is_empty().then_some(None);
    event.variants.iter().map(|(id, _)| Some(id)).chain(whole)
}

impl Layout {
    /// It depends only on the event's normal form, so equal declarations can read each other's rows.
    pub(crate) fn new(event: &Event, schema: &Schema) -> Self {
        let variants = Vec::from_iter(variants_of(event));
        let first_word = if variants == [None] { 0 } else { VARIANT_WORD + 1 };
        let mut widths = vec![first_word; variants.len()];
        let mut columns = vec![None; event.fields.values().len()];
        for (field, _) in variants.iter().flat_map(|&variant| event.fields_of(variant)) {
            columns[field.index()].get_or_insert_with(|| {
                let sharers = (0..variants.len()).filter(|&at| event.has(field, variants[at]));
                let start = sharers.clone().map(|at| widths[at]).max().unwrap_or(first_word);
                let column = Column::new(event.fields[field].ty, schema, start);
                sharers.for_each(|at| widths[at] = column.end());
                column
            });
        }
        Self {
            columns: columns.into_iter().map(|it| it.expect("some variant has it")).collect(),
            width: widths.into_iter().max().unwrap_or(first_word),
        }
    }

    pub(crate) fn column(&self, field: FieldId) -> &Column {
        &self.columns[field.index()]
    }
}
