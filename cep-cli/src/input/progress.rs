//! How far the patterns have got in each input.

use super::bytes::{Input, InputId, Mark, Marks};
use super::rows::RowView;

pub struct Progress {
    /// Those of earlier runs, and of files that have been rotated away.
    marks: Marks,
    places: Vec<Place>,
}

#[derive(Clone, Copy, Default)]
struct Place {
    /// Of the furthest row that has been taken, or 0.
    line: u64,
    rotations: u32,
    /// Empty if there is none.
    mark: Mark,
    /// Some rows of a sorted file have been taken, so no mark says which.
    is_scattered: bool,
}

impl Progress {
    pub fn new(marks: Marks, inputs: usize) -> Self {
        Self { marks, places: vec![Place::default(); inputs] }
    }

    #[inline]
    pub fn take(&mut self, RowView { origin, time, .. }: RowView<'_>) {
        let place = &mut self.places[origin.input.0 as usize];
        if origin.rotations != place.rotations {
            self.marks.add(place.mark);
            *place = Place { rotations: origin.rotations, ..Place::default() };
        }
        place.line = place.line.max(origin.line);
        place.is_scattered = origin.extent.length == 0;
        if !place.is_scattered {
            place.mark =
                Mark { extent: origin.extent, line: origin.line, time: Mark::time_of(time) };
        }
    }

    pub fn finish(&mut self, input: InputId, mark: Mark) {
        let place = &mut self.places[input.0 as usize];
        (place.mark, place.is_scattered) = (mark, false);
    }

    pub fn mark(&self, input: InputId) -> Mark {
        self.places[input.0 as usize].mark
    }

    /// Whether a later line of the same input has been taken.
    pub fn has_passed(&self, input: InputId, line: u64) -> bool {
        self.places[input.0 as usize].line > line
    }

    /// `None` while a sorted file is only partly taken.
    pub fn marks(&self, inputs: &[Input]) -> Option<Marks> {
        let mut marks = self.marks.clone();
        for (_, place) in
            inputs.iter().zip(&self.places).filter(|(input, _)| input.file().is_some())
        {
            (!place.is_scattered).then(|| marks.add(place.mark))?;
        }
        Some(marks)
    }

    /// Where each input has been left.
    pub fn describe(&self, inputs: &[Input]) -> Vec<String> {
        let describe = |(Input { name, .. }, place): (&Input, &Place)| match place.line {
            0 => format!("no row of {name} was taken"),
            line => format!("{name} was read up to and including the row at line {line}"),
        };
        inputs.iter().zip(&self.places).map(describe).collect()
    }
}
