//! Random patterns, as trees and as text. The build script uses this module too.

mod parts;
mod random_expression;
mod random_join;
mod random_loop;
mod random_measure;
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
}

impl Family {
    /// The checker refuses some of them.
    pub fn pattern(self, seed: u64) -> tree::Pattern {
        let (name, rng) = (format!("{self:?}{seed}"), &mut fastrand::Rng::with_seed(seed));
        match self {
            Self::General => {
                let mut pattern = random_shape::pattern(name, rng);
                random_expression::fill(&mut pattern, rng);
                pattern
            }
            Self::Loops => random_loop::pattern(name, rng),
            Self::Joins => random_join::pattern(name, rng),
        }
    }
}
