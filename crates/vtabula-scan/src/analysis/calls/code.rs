//! Questions about a linked file's code, as a profile raises them.

use std::fmt;
use std::ops::Range;

use super::Target;
use crate::Image;
use crate::code::{Blocks, Program, Transfer};
use crate::demangle::demangle;
use crate::model::{Address, FileAddress, Name};

/// A function of a linked file.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Function {
    /// Its demangled name.
    pub name: Option<Name>,
    /// Its instructions.
    pub range: Range<FileAddress>,
}

/// A call or a jump, conditional or not.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Branch {
    /// The instruction after it.
    pub return_address: FileAddress,
    /// Whether it is a call.
    pub is_call: bool,
    /// Whether it may go to another place each time. A call through the GOT does not.
    pub is_indirect: bool,
    /// Where it goes, if that is a fixed address of this file.
    pub target: Option<FileAddress>,
}

/// The function of a linked file that holds an address.
pub fn function_at(image: &Image<'_>, address: FileAddress) -> Option<Function> {
    let range = image.function_at(address.in_linked_image())?;
    let mut symbols = image.symbols_at(range.start).map(|symbol| symbol.name).peekable();
    let plain = symbols.peek().copied().map(Name::from);
    let name = symbols.find_map(demangle).map(Name::from).or(plain);
    Some(Function { name, range: image.file_range(range) })
}

/// The instructions of a linked file. In an object file, addresses do not tell one section from
/// another, and nothing is found.
pub struct Code<'a, 'f>(Program<'a, 'f>);

impl<'a, 'f> Code<'a, 'f> {
    /// Prepares to decode an image. This sorts its imports, so keep the result.
    pub fn new(image: &'a Image<'f>) -> Self {
        Self(Program::new(image, &[]))
    }

    pub(super) fn image(&self) -> &'a Image<'f> {
        self.0.image
    }

    /// The instruction at `address`, if it is a call or a jump.
    pub fn branch_at(&self, address: FileAddress) -> Option<Branch> {
        let instruction = self.0.outline_at(address.in_linked_image())?;
        let (is_call, target) = match instruction.transfer {
            Transfer::Call(target) => (true, Some(target)),
            Transfer::Jump(target) | Transfer::Branch(target) => (false, Some(target)),
            Transfer::IndirectCall => (true, None),
            Transfer::IndirectJump | Transfer::Switch => (false, None),
            _ => return None,
        };
        let is_indirect = target.is_none();
        let target = target.filter(|&target| self.0.code_at(target).is_some());
        let image = self.image();
        let target = target.map(|target| image.file_address(target));
        Some(Branch {
            return_address: image.file_range(instruction.address..instruction.next).end,
            is_call,
            is_indirect,
            target,
        })
    }

    /// The stretches of a function that can run again before it returns, in order.
    pub fn loops_of(&self, function: &Function) -> Vec<Range<FileAddress>> {
        self.cut(function).loops().map(|code| self.image().file_range(code)).collect()
    }

    /// A function's basic blocks, in order. No jump leads into one or out of it, but at its ends.
    pub fn blocks_of(&self, function: &Function) -> Vec<Range<FileAddress>> {
        self.cut(function).all().map(|code| self.image().file_range(code)).collect()
    }

    fn cut(&self, function: &Function) -> Blocks {
        let code = function.range.start.in_linked_image()..function.range.end.in_linked_image();
        let (mut blocks, mut instructions) = (Blocks::default(), Vec::new());
        self.0.outline(code, &mut instructions);
        blocks.cut(&instructions);
        blocks
    }
}

impl fmt::Debug for Code<'_, '_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Code").finish_non_exhaustive()
    }
}

/// The function at an address or at an import's stand-in.
pub(super) fn target(program: &Program<'_, '_>, function: Address) -> Target {
    let function = program.callee(function);
    let address = program.code_at(function).map(|_| program.image.file_address(function));
    Target { name: program.name_at(function).map(Name::from), address }
}
