//! Calls a closure by value without a `Box`.

/// `FnOnce` for containers other than `Box`, which alone can call a `dyn FnOnce` in stable Rust.
///
/// Every closure of up to six arguments implements it, with its arguments as a tuple.
///
/// ```
/// use vtabula::{CallOnce, Inline};
///
/// let name = String::from("Ada");
/// let task: Inline<dyn CallOnce<(char,), String> + Send, 24> = Inline::new(move |end: char| {
///     let mut name = name;
///     name.push(end);
///     name
/// });
/// assert_eq!(task.call_once(('!',)), "Ada!");
/// ```
pub trait CallOnce<Arguments = (), Output = ()>: MayBeClosure {
    /// # Safety
    /// The caller owns `self`, and neither uses nor drops it afterwards.
    #[doc(hidden)]
    unsafe fn call_in_place(&mut self, arguments: Arguments) -> Output;
}

/// Holds for a `dyn` type only if it has [`CallOnce`], whatever the signature. An `impl` block cannot
/// say that with `CallOnce` itself, whose parameters it would leave unconstrained.
pub trait MayBeClosure {}

impl<T> MayBeClosure for T {}

macro_rules! closures {
    ($(($($argument:ident: $type:ident),*))*) => {$(
        impl<T: FnOnce($($type),*) -> R, R, $($type),*> CallOnce<($($type,)*), R> for T {
            #[inline]
            unsafe fn call_in_place(&mut self, ($($argument,)*): ($($type,)*)) -> R {
                // SAFETY: the caller gives the closure up.
                let closure = unsafe { core::ptr::read(self) };
                closure($($argument),*)
            }
        }
    )*};
}

closures! {
    ()
    (a: A)
    (a: A, b: B)
    (a: A, b: B, c: C)
    (a: A, b: B, c: C, d: D)
    (a: A, b: B, c: C, d: D, e: E)
    (a: A, b: B, c: C, d: D, e: E, f: F)
}
