//! Where instructions send control, as far as each one alone tells.

use std::ops::Range;

use super::convention::Convention;
use super::program::Program;
use super::{aarch64, x86};

/// What an instruction alone tells of control flow, which is far quicker to learn than a [`Flow`](super::Flow).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Transfer {
    Next,
    /// An instruction that does nothing.
    Padding,
    /// A load from an array, as a `switch` makes before it jumps.
    IndexedLoad,
    /// A call to a function, or through a constant pointer to it.
    Call(u64),
    Jump(u64),
    /// A conditional jump.
    Branch(u64),
    IndirectCall,
    IndirectJump,
    /// A jump through an array.
    Switch,
    Return,
    /// Control goes no further.
    End,
}

impl Transfer {
    pub fn jump_target(self) -> Option<u64> {
        match self {
            Self::Jump(target) | Self::Branch(target) => Some(target),
            _ => None,
        }
    }

    pub fn is_indirect(self) -> bool {
        matches!(self, Self::IndirectCall | Self::IndirectJump)
    }
}

/// An instruction's extent, and where it sends control.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outline {
    pub address: u64,
    pub next: u64,
    pub transfer: Transfer,
}

impl Program<'_, '_> {
    /// Replaces the contents of `instructions` by those that start in `code`.
    pub fn outline(&self, code: Range<u64>, instructions: &mut Vec<Outline>) {
        instructions.clear();
        match self.convention {
            Convention::Aapcs64 => aarch64::outline(self, code, instructions),
            _ => x86::outline(self, code, instructions),
        }
    }

    /// `None` where there is no code.
    pub fn outline_at(&self, address: u64) -> Option<Outline> {
        let mut instructions = Vec::new();
        self.outline(address..address.saturating_add(1), &mut instructions);
        instructions.pop()
    }
}
