//! Everything that reaches the terminal. Names come from untrusted files, so each way out escapes
//! control characters.

pub mod describe;
mod output;
pub mod style;
mod table;
mod text;
pub mod vtable;
mod words;

pub use output::{Output, error, note, set_color, warning};
pub use table::Table;
pub use text::Text;
pub use vtabula_scan::analysis::words::{count, grouped};
pub use words::{bytes, percent, shown_of, wrapped};
