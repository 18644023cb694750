//! Past these, a class is refused with [`ErrorKind::TooLarge`](crate::ErrorKind::TooLarge).

/// The most base subobjects in one class. Each stacked non-virtual diamond doubles their number.
pub const MAX_SUBOBJECTS: usize = 16_384;
