//! What is known of one virtual call.

use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;

use super::{Code, Guard, function_at};
use crate::Image;
use crate::model::{Address, FileAddress, Language, Name, Source};

/// An instruction that calls through a vtable. What the file does not tell is `None`.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct CallSite {
    /// Where the instruction is in the image.
    #[serde(skip)]
    pub(super) location: Address,
    /// The call or jump instruction.
    pub address: FileAddress,
    /// The instruction after it.
    #[serde(skip)]
    pub return_address: FileAddress,
    /// The archive member that holds it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub member: Option<Name>,
    /// The function that holds it, demangled.
    pub function: Option<Name>,
    /// Where that function starts.
    pub function_address: Option<FileAddress>,
    /// Its line. It is `None` until [`add_sources`](super::add_sources) has looked it up.
    pub source: Option<Arc<Source>>,
    /// If `source` is in an inlined function: the lines of the calls that lead there, the innermost
    /// first. The last is in `function` itself. Filled in likewise, from DWARF.
    pub inlined_at: Vec<Source>,
    /// The language whose kind of table it calls through.
    pub language: Option<Language>,
    /// Bytes from the address that the vptr or fat pointer holds. A call through a pointer to a
    /// member has none, nor has one instruction that the compiler uses for several methods.
    pub slot_offset: Option<u64>,
    /// Whether it is a jump, after which the callee returns to this function's caller.
    #[serde(rename = "tail_call")]
    pub is_tail_call: bool,
    /// Whether it can run again before its function returns.
    pub in_loop: bool,
    /// What stands between it and its target.
    pub guard: Option<Guard>,
    /// The targets that the compiler tests for first. Calls to those do not come by here.
    pub guesses: Vec<Guess>,
    /// The class or trait.
    pub interface: Option<Name>,
    /// The method's plain name, such as `draw`.
    pub method: Option<Name>,
    /// What this file's tables for the interface hold in the slot. Other binaries may add more.
    pub targets: Option<Arc<[Target]>>,
}

impl CallSite {
    /// A site of a linked file that [`find`](super::find) missed, and that a profile shows to call
    /// through a slot. `None` if no call or jump is at `address`.
    #[doc(hidden)]
    pub fn at(code: &Code<'_, '_>, address: FileAddress, slot_offset: u64) -> Option<Self> {
        let branch = code.branch_at(address)?;
        let function = function_at(code.image(), address);
        let loops = function.as_ref().map(|function| code.loops_of(function)).unwrap_or_default();
        Some(Self {
            function_address: function.as_ref().map(|function| function.range.start),
            function: function.and_then(|function| function.name),
            slot_offset: Some(slot_offset),
            is_tail_call: !branch.is_call,
            in_loop: loops.iter().any(|stretch| stretch.contains(&address)),
            ..Self::new(
                code.image(),
                address.in_linked_image()..branch.return_address.in_linked_image(),
            )
        })
    }

    /// A site of which nothing is known but its instruction.
    pub(super) fn new(image: &Image<'_>, instruction: Range<Address>) -> Self {
        let location = instruction.start;
        let Range { start: address, end: return_address } = image.file_range(instruction);
        Self {
            location,
            address,
            return_address,
            member: image.section_at(location).and_then(|section| section.member).map(Name::from),
            function: None,
            function_address: None,
            source: None,
            inlined_at: Vec::new(),
            language: None,
            slot_offset: None,
            is_tail_call: false,
            in_loop: false,
            guard: None,
            guesses: Vec::new(),
            interface: None,
            method: None,
            targets: None,
        }
    }
}

/// A function that a call may reach.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Target {
    /// Its demangled name. For a thunk, that of the function which the thunk leads to.
    pub name: Option<Name>,
    /// Where it starts; `None` if it is in another binary.
    pub address: Option<FileAddress>,
}

/// A target that the compiler expects, and calls directly or has inline.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Guess {
    /// The conditional jump that tests for it.
    pub branch: FileAddress,
    /// The target.
    pub target: Target,
}
