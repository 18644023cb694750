//! Which version of the batch loops runs. This is the one place that decides.

use core::fmt;
use core::mem::MaybeUninit;
use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// A version of the batch loops. All versions give the same results, bit for bit, wherever Rust
/// defines them: it leaves open a NaN's payload, and which zero `min` and `max` pick.
///
/// ```
/// use vtabula::batch::InstructionSet;
///
/// println!("batch loops use {}", InstructionSet::current());
/// assert!(InstructionSet::Baseline.select());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InstructionSet {
    /// What the whole program is compiled for: by default SSE2 on x86 and NEON on AArch64.
    Baseline,
    /// AVX2 with FMA, BMI1, BMI2, LZCNT and POPCNT. Detecting it needs the `std` feature.
    Avx2,
    /// AVX-512, on processors from Ice Lake and Zen 4 on, which run it at full speed. It needs the
    /// `std` feature and Rust 1.89. Loops that read elements of over 32 bytes, or change elements of
    /// over 4, are faster with AVX2, and use that.
    Avx512,
}

const UNDECIDED: u8 = u8::MAX;

/// Invariant: `UNDECIDED`, or a set that is available.
static SELECTED: AtomicU8 = AtomicU8::new(UNDECIDED);

impl InstructionSet {
    /// Every set, slowest first.
    pub const ALL: &[Self] = &[Self::Baseline, Self::Avx2, Self::Avx512];

    /// The set in use: the fastest available, unless another was [selected](Self::select).
    #[inline]
    pub fn current() -> Self {
        match SELECTED.load(Relaxed) {
            0 => Self::Baseline,
            1 => Self::Avx2,
            2 => Self::Avx512,
            _ => Self::select_fastest(),
        }
    }

    /// The set for a loop over elements of `size` bytes.
    ///
    /// With AVX-512, LLVM loads fields that lie far apart by gather instructions, and stores any that
    /// are not neighbours by scatter instructions. Those made loops up to 14 times as slow on Zen 5.
    #[inline(always)]
    pub(super) fn for_elements(size: usize, are_changed: bool) -> Self {
        match Self::current() {
            Self::Avx512 if size > if are_changed { 4 } else { 32 } => Self::Avx2,
            set => set,
        }
    }

    #[cold]
    fn select_fastest() -> Self {
        Self::ALL.iter().copied().rfind(|set| set.select()).unwrap_or(Self::Baseline)
    }

    /// Makes later batch calls, on all threads, use this set. If this processor or this build lacks
    /// it, returns `false` and changes nothing.
    #[must_use]
    pub fn select(self) -> bool {
        let is_available = match self {
            Self::Baseline => true,
            Self::Avx2 => avx2::is_available(),
            Self::Avx512 => avx512::is_available(),
        };
        if is_available {
            SELECTED.store(self as u8, Relaxed);
        }
        is_available
    }
}

impl fmt::Display for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Avx2 => "AVX2",
            Self::Avx512 => "AVX-512",
            Self::Baseline if cfg!(target_feature = "avx512f") => "AVX-512",
            Self::Baseline if cfg!(target_feature = "avx2") => "AVX2",
            Self::Baseline if cfg!(target_feature = "sse2") => "SSE2",
            Self::Baseline if cfg!(target_feature = "neon") => "NEON",
            Self::Baseline => "the target's baseline",
        })
    }
}

/// A loop to compile for every instruction set.
pub(super) trait Loop {
    type Elements;
    type Arguments;
    type Result;

    /// Implementations are inlined, to take on each caller's instruction set.
    ///
    /// # Safety
    /// As the implementation says.
    unsafe fn run(
        elements: Self::Elements,
        arguments: &mut Self::Arguments,
        results: &mut [MaybeUninit<Self::Result>],
    );
}

/// A compiled [`Loop`]. Its parameters are references, so LLVM knows that they do not overlap.
pub(super) type Compiled<L> = unsafe fn(
    <L as Loop>::Elements,
    &mut <L as Loop>::Arguments,
    &mut [MaybeUninit<<L as Loop>::Result>],
);

/// `L` for each set, indexed by `InstructionSet as usize`. Call none wider than the [current] one.
///
/// [current]: InstructionSet::current
pub(super) const fn compile<L: Loop>() -> [Compiled<L>; InstructionSet::ALL.len()] {
    [L::run, avx2::compile::<L>(), avx512::compile::<L>()]
}

/// A set that this build lacks, or has as its baseline.
mod absent {
    #![allow(dead_code, reason = "some builds have every set")]
    use super::{Compiled, Loop};

    pub fn is_available() -> bool {
        false
    }

    pub const fn compile<L: Loop>() -> Compiled<L> {
        L::run
    }
}

/// Declares a set's detection and its loop from one list, so that they cannot disagree.
macro_rules! x86_set {
    ($name:ident, $main_feature:literal, [$($feature:tt)*]) => {
        #[cfg(all(
            feature = "std",
            any(target_arch = "x86", target_arch = "x86_64"),
            not(target_feature = $main_feature)
        ))]
        mod $name {
            use super::{Compiled, Loop, MaybeUninit};

            pub fn is_available() -> bool {
                $(std::is_x86_feature_detected!($feature))&&*
            }

            $(#[target_feature(enable = $feature)])*
            unsafe fn run<L: Loop>(
                elements: L::Elements,
                arguments: &mut L::Arguments,
                results: &mut [MaybeUninit<L::Result>],
            ) {
                // SAFETY: the contract is the same.
                unsafe { L::run(elements, arguments, results) }
            }

            pub const fn compile<L: Loop>() -> Compiled<L> {
                run::<L>
            }
        }

        #[cfg(not(all(
            feature = "std",
            any(target_arch = "x86", target_arch = "x86_64"),
            not(target_feature = $main_feature)
        )))]
        use absent as $name;
    };
}

x86_set!(avx2, "avx2", ["avx2" "fma" "bmi1" "bmi2" "lzcnt" "popcnt"]);

// The first processors with AVX-512 lower their clock for it. None of those has VBMI2.
#[rustversion::since(1.89)]
x86_set!(avx512, "avx512f", [
    "avx512f" "avx512vl" "avx512bw" "avx512dq" "avx512vbmi2"
    "avx2" "fma" "bmi1" "bmi2" "lzcnt" "popcnt"
]);
#[rustversion::before(1.89)]
use absent as avx512;
