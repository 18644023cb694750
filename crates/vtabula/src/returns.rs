//! Lets generated code name a method's result.

/// Names a method's result type, which may have elided lifetimes: in `fn(&'a ()) -> R` they are `'a`.
pub trait Returns {
    /// `R`.
    type Output;
}

impl<Receiver, R> Returns for fn(Receiver) -> R {
    type Output = R;
}
