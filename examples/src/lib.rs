//! What the programs in `src/bin` share: reading a CSV file and printing results.

mod error;
mod report;
mod row;
mod table;

pub use error::Error;
pub use report::{print_line, report_loss, report_summary};
pub use row::Row;
pub use table::Table;
