//! The sizes past which a text is refused. `docs/language.md` states them.

/// Bytes in one file or one `cep!`.
pub const TEXT_BYTES: usize = 1 << 20;
/// Brackets of any kind inside each other.
pub const BRACKET_DEPTH: usize = 64;
/// Groups inside each other.
pub const GROUP_DEPTH: usize = 16;
/// Members of an `all_of`. Its code grows with their square.
pub const ALL_OF_MEMBERS: usize = 64;
/// Counters that a run needs at one time: one for each count around its stage, and one for each 16
/// members of an `all_of` around it.
pub const COUNTERS: usize = 24;
/// Stages in a pattern, negations included. The same limit holds for its groups.
pub const STAGES: usize = 256;
/// Words and punctuation in a Rust path, with its generic arguments.
pub const PATH_TOKENS: usize = 48;
/// Events, enums, functions and patterns in one text, of each kind.
pub const ITEMS: usize = 1024;
/// Fields and variants of an event, variants of an enum, and a pattern's parameters and `let`s.
pub const MEMBERS: usize = 1024;
/// Fields in a key: the longest tuple that Rust can compare.
pub const KEY_FIELDS: usize = 12;
/// The `by`s of a pattern that differ. The runtime has a bit for each.
pub const ROUTES: usize = 32;
/// Windows in a pattern.
pub const WINDOWS: usize = 32;
/// The number in `lag`, `first` or `last`.
pub const OFFSET: u32 = 65_535;
/// Different numbers of `lag` in a pattern's `having` and `emit`s.
pub const KEPT_LAGS: usize = 64;
/// Characters and classes in one test's regular expressions, with each counted repeat spelled out.
pub const REGEX_SIZE: u64 = 200_000;
/// Operators inside each other. A chain of `&&` or of `||` counts once.
pub const EXPRESSION_DEPTH: usize = 100;
/// Operators and operands in a pattern, with each `let` counted wherever it is used.
pub const EXPRESSION_SIZE: usize = 50_000;
/// Patterns of which each is on the `emit` of the one before.
pub const CHAIN: usize = 32;
/// Errors reported for one text.
pub const ERRORS: usize = 100;
