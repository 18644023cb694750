//! What a virtual call costs, in units of one average instruction.
//!
//! The constants are fitted to the whole programs in the repository's benchmarks, on a wide
//! out-of-order processor; `docs/benchmarks/calls.md` compares the predictions with measurements.

/// Loading the table and the slot, passing the arguments, calling and returning.
pub const CALL: f64 = 5.0;

/// A mispredicted branch: about 16 cycles, in each of which 4 instructions would have run.
pub const MISPREDICTION: f64 = 64.0;

/// A callee of this many instructions hides half of a misprediction, and gains little from
/// inlining.
pub const LONG_CALLEE: f64 = 100.0;

/// What is left of a misprediction among callees of this many instructions. The processor finds
/// its mistake while it still works on the previous callee, and a long one keeps it busy meanwhile.
pub fn misprediction_among(callee_instructions: f64) -> f64 {
    MISPREDICTION / (1.0 + (callee_instructions / LONG_CALLEE).powi(2))
}

/// The two parts of the cost of dispatch, each as a share of the whole run.
#[derive(Debug, Clone, Copy, Default)]
pub struct Cost {
    /// What a direct call that is inlined would save.
    pub calls: f64,
    /// What calling type by type would save.
    pub mispredictions: f64,
}

impl Cost {
    pub fn total(self) -> f64 {
        self.calls + self.mispredictions
    }

    pub fn divided_by(self, whole: f64) -> Self {
        Self { calls: self.calls / whole, mispredictions: self.mispredictions / whole }
    }
}
