//! The stages whose events a function goes over.

use super::position::StageId;

/// A single stage has a type of its own, so that generated code tests for a constant.
pub trait Takers: Copy {
    fn has(&self, stage: StageId) -> bool;

    /// The stage, if it is only one.
    fn only(&self) -> Option<StageId>;
}

impl Takers for StageId {
    #[inline(always)]
    fn has(&self, stage: StageId) -> bool {
        *self == stage
    }

    #[inline(always)]
    fn only(&self) -> Option<StageId> {
        Some(*self)
    }
}

/// Any of the 256 stages that a pattern can have.
#[derive(Clone, Copy)]
pub struct Subset {
    bits: [u32; 8],
    only: Option<StageId>,
}

impl Subset {
    pub const fn of(stages: &[StageId]) -> Self {
        let (mut bits, mut left) = ([0; 8], stages);
        while let [StageId(number), rest @ ..] = left {
            bits[*number as usize / 32] |= 1 << (*number % 32);
            left = rest;
        }
        Self { bits, only: if let [only] = stages { Some(*only) } else { None } }
    }
}

impl Takers for Subset {
    #[inline]
    fn has(&self, StageId(number): StageId) -> bool {
        self.bits[usize::from(number) / 32] >> (number % 32) & 1 == 1
    }

    #[inline]
    fn only(&self) -> Option<StageId> {
        self.only
    }
}
