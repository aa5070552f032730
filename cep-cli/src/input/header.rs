//! Which column of a CSV file holds which field.

use anyhow::{Result, bail};

use super::layout::{Field, Layout};
use super::names;
use crate::text::{joined, quoted};

/// Positions are counted from 0.
pub struct Columns {
    /// The header's, or none.
    names: Vec<String>,
    pub variant: Option<usize>,
    /// For each shape and each of its fields, the column if there is one.
    pub fields: Vec<Vec<Option<usize>>>,
}

impl Columns {
    /// The variant's name, if there are variants, and then the fields in their order.
    pub fn in_order(layout: &Layout) -> Self {
        let first = usize::from(layout.has_variants());
        let fields = layout.shapes.iter().map(|it| (first..first + it.fields.len()).map(Some));
        let fields = fields.map(Vec::from_iter).collect();
        Self { names: Vec::new(), variant: layout.has_variants().then_some(0), fields }
    }

    /// A file need not have the columns of a `T?`, or of a variant that does not occur in it.
    pub fn named(names: Vec<String>, layout: &Layout, variant_field: &str) -> Result<Self> {
        let find = |wanted: &str| match names::matching(wanted, names.iter().map(|it| it.trim()))[..]
        {
            [] => Ok(None),
            [position] => Ok(Some(position)),
            [one, other, ..] => {
                bail!("columns {} and {} are both called `{wanted}`", one + 1, other + 1)
            }
        };
        let mut fields = Vec::new();
        for shape in &layout.shapes {
            fields.push(shape.fields.iter().map(|it| find(&it.source)).collect::<Result<_>>()?);
        }
        let variant = if layout.has_variants() { find(variant_field)? } else { None };
        let columns = Self { names, variant, fields };

        let found = joined(columns.names.iter().take(20).map(|name| quoted(name.trim())), ", ");
        if layout.has_variants() && variant.is_none() {
            bail!(
                "no column `{variant_field}` names the variant; the header has {found}\n\
                 help: name that column with --variant-field, or use --no-header if there is no header"
            );
        }
        let needed = Vec::from_iter(columns.missing(layout).filter(|it| !it.ty.is_optional));
        if let (false, [first, ..]) = (layout.has_variants(), &needed[..]) {
            bail!(
                "there is no column {}; the header has {found}\n\
                 help: use --no-header if there is no header, or name a field's column as in \
                 `{}: {} from \"column\"`",
                joined(needed.iter().map(|field| format!("`{}`", field.source)), " or "),
                first.source,
                first.ty.name
            );
        }
        Ok(columns)
    }

    /// Whether a row is this header again, as in files that have been joined.
    pub fn are_named_by(&self, record: &csv::ByteRecord) -> bool {
        let bare =
            |name: &String| name.trim_start_matches('\u{FEFF}').trim().trim_matches('"').to_owned();
        names_in(record).iter().map(bare).eq(self.names.iter().map(bare))
    }

    /// The fields that have no column.
    pub fn missing<'a>(&self, layout: &'a Layout) -> impl Iterator<Item = &'a Field> {
        let fields = layout.shapes.iter().flat_map(|shape| &shape.fields);
        fields.zip(self.fields.iter().flatten()).filter(|(_, at)| at.is_none()).map(|(it, _)| it)
    }

    /// As in ``column 3 (`at`)``.
    pub fn describe(&self, position: usize, field: &str) -> String {
        let name = self.names.get(position).map_or(field, |name| name.trim());
        format!("column {} (`{}`)", position + 1, name.escape_debug())
    }
}

/// The delimiter with which the first line has the most of the wanted columns. Without a header,
/// that is one with which it has just enough.
pub fn choose_delimiter(first_line: &[u8], layout: &Layout, has_header: bool) -> u8 {
    let fit = |&delimiter: &u8| {
        let mut builder = csv::ReaderBuilder::new();
        let mut reader = builder.delimiter(delimiter).from_reader(first_line);
        let cells = reader.byte_headers().map(names_in).unwrap_or_default();
        let fields = layout.shapes.iter().flat_map(|shape| &shape.fields);
        let is_there = |field: &&Field| {
            !names::matching(&field.source, cells.iter().map(|it| it.trim())).is_empty()
        };
        let found = match has_header {
            true => fields.filter(is_there).count(),
            false => usize::from(!layout.has_variants() && fields.count() == cells.len()),
        };
        // A line with no delimiter at all is of a file with one column, or of none of use.
        (found, cells.len(), delimiter == b',' && cells.len() == 1)
    };
    // Of equals the last wins: a comma is the likeliest to be part of a value.
    b",|;\t".iter().copied().max_by_key(fit).unwrap_or(b',')
}

pub fn names_in(record: &csv::ByteRecord) -> Vec<String> {
    let name = |cell: &str| unpadded(cell).unwrap_or(cell).to_owned();
    record.iter().map(|cell| name(&String::from_utf8_lossy(cell))).collect()
}

/// The text of a cell as in `a, "b"`, where the space hides the quotes from the CSV reader. `None` if
/// they enclose a delimiter or a quote, which the reader has then got wrong.
pub fn unpadded(cell: &str) -> Option<&str> {
    match cell.trim().strip_prefix('"').filter(|_| cell.starts_with(' ')) {
        Some(rest) => rest.strip_suffix('"').filter(|inner| !inner.contains('"')),
        None => Some(cell.trim()),
    }
}
