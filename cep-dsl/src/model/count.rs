//! A bound on the repeats of a stage or group.

use super::ParamId;

/// It is the greatest of a literal and some fixed parameters. A greatest count includes the least, so
/// that no values of the parameters can put it below that.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Count {
    pub literal: u16,
    params: [Option<ParamId>; 2],
}

impl Count {
    pub fn of(literal: u16) -> Self {
        Self { literal, params: [None; 2] }
    }

    pub fn of_param(param: ParamId) -> Self {
        Self { literal: 1, params: [Some(param), None] }
    }

    /// Each of the two has at most one parameter.
    pub fn at_least(self, least: Self) -> Self {
        let own = self.params[0].filter(|&it| Some(it) != least.params[0]);
        Self {
            literal: self.literal.max(least.literal),
            params: [least.params[0].or(own), least.params[0].and(own)],
        }
    }

    pub fn params(self) -> impl Iterator<Item = ParamId> {
        self.params.into_iter().flatten()
    }

    /// The most that it can come to.
    pub fn greatest(self) -> u16 {
        if self.params[0].is_some() { u16::MAX } else { self.literal }
    }

    pub fn value(self, of_param: impl Fn(ParamId) -> u16) -> u16 {
        self.params().map(of_param).fold(self.literal, u16::max)
    }
}
