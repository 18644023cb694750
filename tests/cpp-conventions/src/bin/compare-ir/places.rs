//! Where LLVM puts the values of a signature. Two front ends write the same call with different types,
//! such as `{ i64, double }` for two parameters, so it is the registers and stack words that must agree.

use vtabula_abi::{Abi, Arch, Primitive, Target};

use crate::ir::{Signature, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Integer(u64),
    Float(u64),
    /// By its offset.
    Stack(u64),
    /// The place of a result's address where no parameter could put it: AArch64's `x8`, or a word
    /// that a 32-bit Itanium callee pops.
    ResultAddress,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Content {
    Data,
    Address,
    This,
}

#[derive(Debug, PartialEq)]
pub struct Places {
    pub convention: Option<String>,
    pub arguments: Vec<(Place, Content)>,
    pub result: Vec<Place>,
}

struct Assigner {
    target: Target,
    integers: u64,
    floats: u64,
    stack: u64,
    places: Vec<(Place, Content)>,
}

/// The size and alignment of a type in memory.
fn extent(ty: &Type, target: Target) -> (u64, u64) {
    match ty {
        Type::Void => (0, 1),
        Type::Pointer => (target.pointer_size(), target.pointer_size()),
        Type::Integer(8) | Type::Float(8) => (8, target.extent(Primitive::Double).align),
        Type::Integer(size) | Type::Float(size) => (*size, size.next_power_of_two()),
        Type::Array(element, count) => {
            let (size, align) = extent(element, target);
            (size * count, align)
        }
        Type::Struct { fields, is_packed } => {
            let (mut end, mut most) = (0u64, 1);
            for (size, align) in fields.iter().map(|field| extent(field, target)) {
                let align = if *is_packed { 1 } else { align };
                (end, most) = (end.next_multiple_of(align) + size, most.max(align));
            }
            (end.next_multiple_of(most), most)
        }
    }
}

fn leaves(ty: &Type) -> Vec<&Type> {
    match ty {
        Type::Void => Vec::new(),
        Type::Array(element, count) => (0..*count).flat_map(|_| leaves(element)).collect(),
        Type::Struct { fields, .. } => fields.iter().flat_map(leaves).collect(),
        leaf => vec![leaf],
    }
}

impl Assigner {
    fn on_stack(&mut self, size: u64, align: u64, content: Content) {
        // Apple's arm64 packs small arguments. Every other target gives each whole words.
        let word = self.target.pointer_size();
        let unit = if self.target == Target::AARCH64_APPLE { align } else { word };
        let start = self.stack.next_multiple_of(align.max(unit));
        self.stack = start + size.next_multiple_of(unit);
        let offsets = (start..self.stack).step_by(word as usize);
        self.places.extend(offsets.map(|offset| (Place::Stack(offset), content)));
    }

    /// Takes `count` registers of one kind, or none if too few are left.
    fn in_registers(&mut self, is_float: bool, count: u64, limit: u64, content: Content) -> bool {
        let (next, place): (_, fn(u64) -> Place) = if is_float {
            (&mut self.floats, Place::Float)
        } else {
            (&mut self.integers, Place::Integer)
        };
        let fits = *next + count <= limit;
        if fits {
            self.places.extend((*next..*next + count).map(|index| (place(index), content)));
            *next += count;
        }
        fits
    }

    fn assign(&mut self, value: &Value, content: Content) {
        if let Some(copied) = &value.copied {
            let (size, align) = extent(copied, self.target);
            return self.on_stack(size, value.align().unwrap_or(align), Content::Data);
        }
        if self.target.arch() == Arch::Aarch64 {
            return self.assign_aarch64(&value.ty, content);
        }
        for leaf in leaves(&value.ty) {
            let (size, align) = extent(leaf, self.target);
            let is_float = matches!(leaf, Type::Float(_));
            let is_in_registers = match (self.target.arch(), self.target.abi()) {
                (Arch::X86, _) => value.has("inreg") && self.in_registers(false, 1, 2, content),
                (_, Abi::Msvc) => {
                    // The two kinds of register count together.
                    let position = self.integers.max(self.floats);
                    (self.integers, self.floats) = (position, position);
                    self.in_registers(is_float, 1, 4, content)
                }
                _ if is_float => self.in_registers(true, 1, 8, content),
                _ => self.in_registers(false, size.div_ceil(8), 6, content),
            };
            if !is_in_registers {
                self.on_stack(
                    size,
                    if self.target.arch() == Arch::X86 { 4 } else { align },
                    content,
                );
            }
        }
    }

    /// An array goes all in registers or all on the stack.
    fn assign_aarch64(&mut self, ty: &Type, content: Content) {
        let leaves = leaves(ty);
        let (size, align) = extent(ty, self.target);
        let is_float = matches!(leaves[0], Type::Float(_));
        if align == 16 && !is_float && self.target != Target::AARCH64_APPLE {
            self.integers = self.integers.next_multiple_of(2);
        }
        let count = if is_float { leaves.len() as u64 } else { size.div_ceil(8) };
        if !self.in_registers(is_float, count, 8, content) {
            *(if is_float { &mut self.floats } else { &mut self.integers }) = 8;
            self.on_stack(size, align, content);
        }
    }
}

/// `has_trampoline` says that the first parameter is moved to where a result's address goes.
pub fn places(signature: &Signature, has_trampoline: bool, target: Target) -> Places {
    let mut assigner = Assigner { target, integers: 0, floats: 0, stack: 0, places: Vec::new() };
    for (index, value) in signature.parameters.iter().enumerate() {
        let is_special = match target.arch() {
            Arch::X86_64 => false,
            Arch::X86 => target.abi() == Abi::Itanium,
            Arch::Aarch64 => !value.has("inreg"),
            other => panic!("no rules are written for {other:?}"),
        };
        if value.has("sret") && is_special || has_trampoline && index == 0 {
            assigner.places.push((Place::ResultAddress, Content::Address));
        } else if value.is_this() {
            assigner.assign(value, Content::This);
        } else if value.ty == Type::Pointer {
            assigner.assign(value, Content::Address);
        } else {
            assigner.assign(value, Content::Data);
        }
    }

    let (mut integers, mut floats, mut result) = (0.., 0.., Vec::new());
    // No case returns a pointer. One in the IR is the address of a result, which callers may ignore.
    for leaf in leaves(&signature.result.ty) {
        match leaf {
            Type::Float(_) => result.extend(floats.next().map(Place::Float)),
            Type::Integer(size) => {
                let words = size.div_ceil(target.pointer_size()) as usize;
                result.extend(integers.by_ref().take(words).map(Place::Integer));
            }
            _ => {}
        }
    }
    Places { convention: signature.convention.clone(), arguments: assigner.places, result }
}

/// The extension to 32 bits of each integer of 8 or 16 bits among `values`, where it is stated.
pub fn extensions<'a>(values: impl IntoIterator<Item = &'a Value>) -> Vec<&'static str> {
    let stated = |value: &Value| ["signext", "zeroext"].into_iter().find(|word| value.has(word));
    values.into_iter().filter_map(stated).collect()
}
