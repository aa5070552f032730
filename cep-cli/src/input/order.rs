//! The order in which the rows of the inputs go to the patterns.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use anyhow::Result;

use super::batch::{Batch, RowView};
use super::source::Input;
use super::table::{Reading, Table};

/// Rows of equal times keep the order of the inputs, and of their lines.
#[derive(Clone, Copy)]
pub enum Order {
    /// One input after the other.
    AsWritten,
    /// The earliest of the inputs' next rows goes first.
    Merged,
    Sorted,
}

impl Order {
    pub(super) fn read(self, inputs: &[Input], reading: Reading<'_>) -> Result<()> {
        match self {
            Self::AsWritten => in_turn(inputs, reading, |row| reading.outbox.push(row)),
            Self::Merged => merge(inputs, reading),
            Self::Sorted => {
                let mut all = Batch::default();
                in_turn(inputs, reading, |row| all.push(row))?;
                all.sort(reading.layout);
                // A file is taken whole or not at all, as no line divides its early rows from the rest.
                let is_stopped = reading.stop.is_requested();
                (all.rows())
                    .filter(|row| !(is_stopped && inputs[row.origin.input.0].can_be_reread))
                    .for_each(|row| reading.outbox.push(row));
                Ok(())
            }
        }
    }
}

fn in_turn(
    inputs: &[Input],
    reading: Reading<'_>,
    mut take: impl FnMut(RowView<'_>),
) -> Result<()> {
    for input in inputs {
        let mut table = Table::open(input, reading)?;
        while table.advance()? {
            take(table.row.view());
        }
    }
    Ok(())
}

fn merge(inputs: &[Input], reading: Reading<'_>) -> Result<()> {
    let next = |table: &mut Table<'_>, index: usize| -> Result<_> {
        Ok(table.advance()?.then(|| Reverse((table.row.view().time(reading.layout), index))))
    };
    let (mut tables, mut heads) = (Vec::new(), BinaryHeap::new());
    for (index, input) in inputs.iter().enumerate() {
        tables.push(Table::open(input, reading)?);
        heads.extend(next(&mut tables[index], index)?);
    }
    while let Some(Reverse((_, index))) = heads.pop() {
        if reading.leaves(&inputs[index]) {
            continue;
        }
        reading.outbox.push(tables[index].row.view());
        heads.extend(next(&mut tables[index], index)?);
    }
    Ok(())
}
