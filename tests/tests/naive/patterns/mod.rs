//! Random patterns, as trees and as text. The build script uses this module too.

mod random_expression;
mod random_shape;
mod scope;
mod text;
pub mod tree;

pub use text::DECLARATIONS;

/// The pattern `P<seed>`. The checker refuses some of them.
pub fn random(seed: u64) -> tree::Pattern {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut pattern = random_shape::pattern(format!("P{seed}"), &mut rng);
    random_expression::fill(&mut pattern, &mut rng);
    pattern
}
