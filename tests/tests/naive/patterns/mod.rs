//! Random patterns, as trees and as text. The build script uses this module too.

mod parts;
mod random_expression;
mod random_join;
mod random_key;
mod random_limit;
mod random_loop;
mod random_measure;
mod random_mix;
mod random_shape;
mod scope;
mod text;
pub mod tree;

pub use text::DECLARATIONS;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    /// Every operator of the language, nested.
    General,
    /// Plain sequences around one main loop.
    Loops,
    /// Waits and negations that are joined by equality.
    Joins,
    /// General patterns with windows, `lag`, `mute`, routes, tables and limits from data.
    Mixed,
    /// The same on loops, joins and lone stages, which can follow a long stream.
    LongMixed,
}

impl Family {
    /// The checker refuses some of them.
    pub fn pattern(self, seed: u64) -> tree::Pattern {
        self.draw(format!("{self:?}{seed}"), &mut fastrand::Rng::with_seed(seed))
    }

    pub fn has_long_streams(self) -> bool {
        !matches!(self, Self::General | Self::Mixed)
    }

    pub fn is_mixed(self) -> bool {
        matches!(self, Self::Mixed | Self::LongMixed)
    }

    fn draw(self, name: String, rng: &mut fastrand::Rng) -> tree::Pattern {
        match self {
            Self::General => {
                let mut pattern = random_shape::pattern(name, rng);
                random_expression::fill(&mut pattern, rng);
                pattern
            }
            Self::Loops => random_loop::pattern(name, rng),
            Self::Joins => random_join::pattern(name, rng),
            Self::Mixed => random_mix::into(Self::General.draw(name, rng), rng),
            Self::LongMixed => {
                let plain = match rng.u8(..10) {
                    0..5 => Self::Loops.draw(name, rng),
                    5..8 => Self::Joins.draw(name, rng),
                    _ => random_mix::lone_stage(name, rng),
                };
                random_mix::into(plain, rng)
            }
        }
    }
}
