//! The values and operations of the language that are not Rust's own. Both back ends call these.

mod addresses;
#[warn(missing_docs)]
mod cased;
mod folds;
pub mod functions;
#[cfg(feature = "alloc")]
mod scalar;
#[cfg(feature = "search")]
mod search;
#[cfg(feature = "alloc")]
mod table;
#[cfg(feature = "alloc")]
#[warn(missing_docs)]
mod typed_table;

pub use addresses::{address_bits, address_of, is_in_networks, parse_address};
pub use cased::Cased;
pub use folds::{distinct, is_nan, is_new_max, is_new_min, is_new_value, mean, sure, tie_order};
#[cfg(feature = "alloc")]
pub use scalar::Scalar;
#[cfg(feature = "search")]
pub use search::{Lazy, Search};
#[cfg(feature = "alloc")]
pub use table::Table;
#[cfg(feature = "alloc")]
pub use typed_table::{Map, Set, TableValue};
