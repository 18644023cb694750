//! Where instructions send control, as far as each one alone tells.

use std::ops::Range;

use super::convention::Convention;
use super::program::Program;
use super::{aarch64, x86};
use crate::model::Address;

/// What an instruction alone tells of control flow, which is far quicker to learn than a
/// [`Flow`](super::Flow).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Transfer {
    Next,
    /// An instruction that does nothing.
    Padding,
    /// A load from an array, as a `switch` makes before it jumps.
    IndexedLoad,
    /// A call to a function, or through a constant pointer to it.
    Call(Address),
    Jump(Address),
    /// A conditional jump.
    Branch(Address),
    IndirectCall,
    IndirectJump,
    /// A jump through an array.
    Switch,
    Return,
    /// Control goes no further.
    End,
}

impl Transfer {
    pub fn jump_target(self) -> Option<Address> {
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
    pub address: Address,
    pub next: Address,
    pub transfer: Transfer,
}

impl Program<'_, '_> {
    /// Replaces the contents of `instructions` by those that start in `code`.
    pub fn outline(&self, code: Range<Address>, instructions: &mut Vec<Outline>) {
        instructions.clear();
        match self.convention {
            Convention::Aapcs64 => aarch64::outline(self, code, instructions),
            _ => x86::outline(self, code, instructions),
        }
    }

    /// `None` where there is no code.
    pub fn outline_at(&self, address: Address) -> Option<Outline> {
        let mut instructions = Vec::new();
        self.outline(address..address.saturating_add(1), &mut instructions);
        instructions.pop()
    }
}
