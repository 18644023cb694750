//! The colours, by meaning.

use anstyle::{AnsiColor, Style};

pub const PLAIN: Style = Style::new();
pub const HEADING: Style = Style::new().bold();
/// Addresses, column titles and other things that the eye should pass over.
pub const DIM: Style = Style::new().dimmed();
/// A class or a concrete Rust type.
pub const TYPE: Style = AnsiColor::Cyan.on_default();
/// A trait or a base class.
pub const INTERFACE: Style = AnsiColor::Magenta.on_default();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const CAUTION: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
