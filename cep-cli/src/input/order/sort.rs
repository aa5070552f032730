//! Sorting by time, in runs that go to a temporary file when they do not fit in memory.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::rc::Rc;

use anyhow::{Context, Result};
use cep_dynamic::{TimeDelta, Timestamp};

use super::disorder::Disorder;
use super::{Arrival, Rows};
use crate::input::bytes::Extent;
use crate::input::rows::Batch;
use crate::outlet::NO_SCRATCH;

/// For the rows of all inputs together.
pub const MEMORY_BYTES: usize = 128 << 20;
/// So much of each run is in memory while they are merged.
const BLOCK_BYTES: usize = 64 << 10;

pub struct Sorter {
    /// What is left for runs that stay in memory.
    memory: usize,
    run_bytes: usize,
    file: Option<Rc<File>>,
}

/// Sorted rows.
#[derive(Default)]
struct Run {
    block: Batch,
    next: usize,
    file: Option<Rc<File>>,
    /// Where the further blocks are in the file.
    blocks: VecDeque<Range<u64>>,
}

impl Sorter {
    pub fn new(memory: usize) -> Self {
        Self { memory: memory / 2, run_bytes: memory / 2, file: None }
    }

    /// Gives runs whose merging keeps the order of rows of equal times. If the input goes from the newest
    /// to the oldest, so do those rows, and their order is reversed.
    pub(super) fn sort(
        &mut self,
        rows: &mut dyn Rows,
        jump: TimeDelta,
    ) -> Result<(Vec<Box<dyn Rows>>, Disorder)> {
        let (mut runs, mut batch) = (VecDeque::<Box<dyn Rows>>::new(), Batch::default());
        let (mut disorder, mut previous, mut rises, mut falls) =
            (Disorder::new(jump), None::<Timestamp>, false, false);
        loop {
            let arrival = rows.advance(&mut batch)?;
            match arrival {
                Arrival::Row => {
                    let time = batch.last_time();
                    let before = previous.replace(time).unwrap_or(time);
                    (rises, falls) = (rises || time > before, falls || time < before);
                    disorder.note(time);
                }
                Arrival::Pending => rows.wait()?,
                Arrival::End => {}
            }
            if arrival == Arrival::End || batch.size() >= self.run_bytes {
                let is_newest_first = falls && !rises;
                batch.sort(is_newest_first);
                let run =
                    Box::new(self.store(&mut batch, arrival == Arrival::End).context(NO_SCRATCH)?);
                if is_newest_first { runs.push_front(run) } else { runs.push_back(run) }
            }
            if arrival == Arrival::End {
                return Ok((runs.into(), disorder));
            }
        }
    }

    /// Empties the batch.
    fn store(&mut self, batch: &mut Batch, is_last: bool) -> Result<Run> {
        if let Some(left) = self.memory.checked_sub(batch.size()).filter(|_| is_last) {
            self.memory = left;
            return Ok(Run { block: std::mem::take(batch), ..Run::default() });
        }
        let file = match &self.file {
            Some(file) => file.clone(),
            None => self.file.insert(Rc::new(tempfile::tempfile()?)).clone(),
        };
        let (mut block, mut blocks, mut bytes) = (Batch::default(), VecDeque::new(), Vec::new());
        for (index, row) in batch.rows().enumerate() {
            block.push(row);
            if block.size() >= BLOCK_BYTES || index + 1 == batch.len() {
                bytes.clear();
                bytes = postcard::to_extend(&block, bytes)?;
                let start = (&*file).seek(SeekFrom::End(0))?;
                (&*file).write_all(&bytes)?;
                blocks.push_back(start..start + bytes.len() as u64);
                block.clear();
            }
        }
        batch.clear();
        Ok(Run { file: Some(file), blocks, ..Run::default() })
    }
}

impl Rows for Run {
    fn advance(&mut self, batch: &mut Batch) -> Result<Arrival> {
        if self.next == self.block.len() {
            let (Some(range), Some(mut file)) = (self.blocks.pop_front(), self.file.as_deref())
            else {
                (self.block, self.next) = (Batch::default(), 0);
                return Ok(Arrival::End);
            };
            let mut bytes = vec![0; (range.end - range.start) as usize];
            file.seek(SeekFrom::Start(range.start))
                .and_then(|_| file.read_exact(&mut bytes))
                .context(NO_SCRATCH)?;
            (self.block, self.next) = (postcard::from_bytes(&bytes).context(NO_SCRATCH)?, 0);
        }
        let mut row = self.block.row(self.next);
        row.origin.extent = Extent::default();
        batch.push(row);
        self.next += 1;
        Ok(Arrival::Row)
    }
}

#[cfg(test)]
mod tests {
    use super::super::merge::Merge;
    use super::*;
    use crate::input::rows::Origin;

    /// Each row has its position as its word.
    fn sorted(times: &[i64], memory: usize) -> Vec<usize> {
        let mut input = Run::default();
        for (position, &time) in times.iter().enumerate() {
            input.block.begin_row(&[position as u64]);
            input.block.end_row(Origin::default(), Default::default(), Timestamp::from_secs(time));
        }
        let (runs, _) = Sorter::new(memory).sort(&mut input, TimeDelta::MAX).unwrap();
        let (mut merge, mut all) = (Merge::new(runs, TimeDelta::MAX, Vec::new()), Batch::default());
        while merge.advance(&mut all).unwrap() == Arrival::Row {}
        all.rows().map(|row| row.words[0] as usize).collect()
    }

    #[test]
    fn the_order_does_not_depend_on_what_fits_in_memory() {
        let mut random = fastrand::Rng::with_seed(12);
        let shuffled = Vec::from_iter((0..5_000).map(|_| random.i64(-300..300)));
        let mut expected = Vec::from_iter(0..shuffled.len());
        expected.sort_by_key(|&position| shuffled[position]);
        let newest_first = Vec::from_iter((0..5_000).map(|position| -position / 3));
        for memory in [2_000, 300_000, MEMORY_BYTES] {
            assert!(sorted(&shuffled, memory) == expected);
            assert!(sorted(&newest_first, memory).into_iter().eq((0..5_000).rev()));
        }
    }
}
