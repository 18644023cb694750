//! Random types of every kind that a signature can have.

use fastrand::Rng;
use vtabula_abi::{Abi, Arch, Target};

#[derive(Clone, Copy)]
pub struct Scalar {
    pub cpp: &'static str,
    pub rust: &'static str,
    pub size: u64,
    pub is_float: bool,
}

const fn integer(cpp: &'static str, rust: &'static str, size: u64) -> Scalar {
    Scalar { cpp, rust, size, is_float: false }
}

const INTEGERS: [Scalar; 7] = [
    integer("signed char", "i8", 1),
    integer("unsigned char", "u8", 1),
    integer("short", "i16", 2),
    integer("unsigned short", "u16", 2),
    integer("int", "i32", 4),
    integer("unsigned", "u32", 4),
    integer("long long", "i64", 8),
];
const FLOATS: [Scalar; 2] = [
    Scalar { cpp: "float", rust: "f32", size: 4, is_float: true },
    Scalar { cpp: "double", rust: "f64", size: 8, is_float: true },
];
const BOOL: Scalar = integer("bool", "bool", 1);
const INT128: Scalar = integer("__int128", "i128", 16);

pub struct Type {
    pub name: String,
    pub kind: Kind,
}

pub enum Kind {
    Scalar(Scalar),
    Enum {
        integer: Scalar,
        home: Home,
    },
    Struct {
        fields: Vec<Field>,
        shape: Shape,
        constructor: Option<Constructor>,
        home: Home,
    },
    /// It has a destructor.
    Class {
        fields: Vec<Field>,
        is_aligned: bool,
        copy: Copying,
    },
}

/// Where Rust declares a type.
#[derive(Clone, Copy, PartialEq)]
pub enum Home {
    Module,
    /// Out of the macro's sight, as bindgen's and cxx's types are.
    Elsewhere,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Natural,
    Union,
    Packed(u64),
    Aligned(u64),
}

/// A constructor with a body.
#[derive(Clone, Copy)]
pub enum Constructor {
    Default,
    FromNumber,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Copying {
    Trivial,
    /// The copy is trivial, and the move has a body.
    TrivialBesideMove,
    Provided,
    MoveOnly,
}

pub struct Field {
    pub scalar: Scalar,
    /// The length, if it is an array.
    pub length: Option<usize>,
}

/// A number within a struct or class.
pub struct Leaf {
    /// From the struct to the number, the same in both languages.
    pub path: String,
    pub scalar: Scalar,
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn random_number(rng: &mut Rng) -> Scalar {
    if rng.u8(..3) == 0 { pick(rng, &FLOATS) } else { pick(rng, &INTEGERS) }
}

fn random_fields(rng: &mut Rng) -> Vec<Field> {
    // A struct of one kind of float has rules of its own.
    let only = (rng.u8(..3) == 0).then(|| pick(rng, &FLOATS));
    let count = pick(rng, &[1, 1, 2, 2, 3, 4, 5]);
    let field = |_| Field {
        scalar: only.unwrap_or_else(|| random_number(rng)),
        length: (rng.u8(..5) == 0).then(|| rng.usize(1..4)),
    };
    (0..count).map(field).collect()
}

impl Type {
    pub fn random(rng: &mut Rng, name: String, target: Target) -> Self {
        let home = pick(rng, &[Home::Module, Home::Module, Home::Elsewhere]);
        let has_int128 = target.arch() != Arch::X86 && target.abi() == Abi::Itanium;
        let kind = match rng.u8(..20) {
            0 => Kind::Scalar(if has_int128 && rng.bool() { INT128 } else { BOOL }),
            1..6 => Kind::Scalar(random_number(rng)),
            6..8 => Kind::Enum { integer: pick(rng, &INTEGERS), home },
            8..16 => {
                let (packed, aligned) = (pick(rng, &[1, 2]), pick(rng, &[8, 16, 32]));
                let unusual = [Shape::Union, Shape::Packed(packed), Shape::Aligned(aligned)];
                let shape = if rng.bool() { Shape::Natural } else { pick(rng, &unusual) };
                let constructor = pick(rng, &[Constructor::Default, Constructor::FromNumber]);
                let constructor = (rng.u8(..4) == 0).then_some(constructor);
                // What the macro cannot see, it takes only where no target needs to know more.
                let fields = random_fields(rng);
                let has_odd_field = fields.iter().any(|field| field.length == Some(3));
                let is_simple = shape == Shape::Natural
                    && target != Target::AARCH64_MSVC
                    && !(target == Target::I686_MSVC && has_odd_field);
                let home = if is_simple { home } else { Home::Module };
                Kind::Struct { fields, shape, constructor, home }
            }
            _ => {
                use Copying::{MoveOnly, Provided, Trivial, TrivialBesideMove};
                let copy = pick(rng, &[Trivial, Trivial, TrivialBesideMove, Provided, MoveOnly]);
                let fields = if rng.u8(..8) == 0 { Vec::new() } else { random_fields(rng) };
                let is_past_a_limit = fields.is_empty() && target == Target::AARCH64_MSVC;
                Kind::Class { fields, is_aligned: rng.u8(..8) == 0 && !is_past_a_limit, copy }
            }
        };
        Self { name, kind }
    }

    /// The number that it is passed as, if it is one or an enum.
    pub fn scalar(&self) -> Option<Scalar> {
        match self.kind {
            Kind::Scalar(scalar) | Kind::Enum { integer: scalar, .. } => Some(scalar),
            _ => None,
        }
    }

    pub fn is_class(&self) -> bool {
        matches!(self.kind, Kind::Class { .. })
    }

    pub fn is_aligned_to_16(&self) -> bool {
        matches!(
            self.kind,
            Kind::Scalar(Scalar { size: 16, .. })
                | Kind::Struct { shape: Shape::Aligned(16..), .. }
        )
    }

    pub fn fields(&self) -> &[Field] {
        match &self.kind {
            Kind::Struct { fields, .. } | Kind::Class { fields, .. } => fields,
            _ => &[],
        }
    }

    /// Every number within it.
    pub fn leaves(&self) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        for (index, &Field { scalar, length }) in self.fields().iter().enumerate() {
            let paths = match length {
                None => vec![format!("f{index}")],
                Some(length) => (0..length).map(|at| format!("f{index}[{at}]")).collect(),
            };
            leaves.extend(paths.into_iter().map(|path| Leaf { path, scalar }));
        }
        leaves
    }

    /// The numbers that a value holds at once: in a union, those of the first field.
    pub fn live_leaves(&self) -> Vec<Leaf> {
        let mut leaves = self.leaves();
        if let Kind::Struct { shape: Shape::Union, fields, .. } = &self.kind {
            leaves.truncate(fields[0].length.unwrap_or(1));
        }
        leaves
    }
}
