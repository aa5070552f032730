//! Random patterns, as trees and as text. The build script uses this module too.

mod parts;
mod random_expression;
mod random_join;
mod random_key;
mod random_limit;
mod random_loop;
mod random_measure;
mod random_mix;
mod random_preference;
mod random_shape;
mod random_streak;
mod random_subset;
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
    /// Patterns of those families with subsets, `?`, the setting `until` and several ties.
    Subsets,
    /// The same under `choose newest`.
    Newest,
    /// Overlapping stages under `choose preferred`, on long streaks.
    Preferred,
    /// Plain sequences under it, whose runs are put off.
    Streaks,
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

    pub fn is_preferred(self) -> bool {
        matches!(self, Self::Preferred | Self::Streaks)
    }

    /// Whether its scripts change tables, and meet low limits.
    pub fn has_tables(self) -> bool {
        !matches!(self, Self::General | Self::Loops | Self::Joins)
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
            Self::Subsets => {
                let plain = rng.choice([Self::General, Self::General, Self::Loops, Self::Joins]);
                Self::enrich(plain.unwrap().draw(name, rng), rng)
            }
            Self::Newest => tree::Pattern {
                choose: Some(tree::Choose::Newest),
                ..Self::Subsets.draw(name, rng)
            },
            Self::Streaks => random_streak::pattern(name, rng),
            Self::Preferred => Self::enrich(random_preference::pattern(name, rng), rng),
        }
    }

    fn enrich(mut pattern: tree::Pattern, rng: &mut fastrand::Rng) -> tree::Pattern {
        random_subset::add_settings(&mut pattern, rng);
        match rng.u8(..6) {
            0 | 1 => pattern = random_mix::into(pattern, rng),
            2 | 3 => random_key::add_parts(&mut pattern, rng),
            _ => {}
        }
        random_subset::add_expressions(&mut pattern, rng);
        pattern
    }
}
