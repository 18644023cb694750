//! The work that each plugin in `contenders` does.

/// How many types of shape a plugin has: those with one to four sides' lengths.
pub const KINDS: u32 = 4;

/// What labels are copied from.
pub static TEXT: &str = match str::from_utf8(&[b'x'; 1 << 16]) {
    Ok(text) => text,
    Err(_) => unreachable!(),
};

/// A shape of `4 * N` bytes.
#[repr(C)]
pub struct Sides<const N: usize>([f32; N]);

impl<const N: usize> Sides<N> {
    /// One whose sides all have this length.
    pub fn new(length: f32) -> Self {
        Self([length; N])
    }

    /// Two multiplications.
    #[inline]
    pub fn area(&self) -> f32 {
        self.0[0] * self.0[N - 1] * (N as f32 + 0.5)
    }

    /// A multiplication and an addition for each side.
    #[inline]
    pub fn grow(&mut self, by: f32) {
        self.0.iter_mut().for_each(|side| *side = *side * 0.5 + by);
    }
}

/// Evaluates `$body` with `$shape` as a shape of the type that `$kind` picks.
#[macro_export]
macro_rules! with_shape {
    ($kind:expr, $length:expr, |$shape:ident| $body:expr) => {
        $crate::with_shape!($kind, $length, $shape, $body; 0 => 1, 1 => 2, 2 => 3, _ => 4)
    };
    ($kind:expr, $length:expr, $shape:ident, $body:expr; $($pattern:pat => $sides:literal),*) => {
        match $kind {
            $($pattern => {
                let $shape = $crate::Sides::<$sides>::new($length);
                $body
            })*
        }
    };
}
