//! Prints types and literals.

use std::fmt;

use crate::plan::model::{Integer, Number, Ty};

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unit => f.write_str("()"),
            Self::Bool => f.write_str("bool"),
            Self::CChar => f.write_str("c_char"),
            Self::CVoid => f.write_str("c_void"),
            Self::Integer(integer) => integer.fmt(f),
            Self::F32 => f.write_str("f32"),
            Self::F64 => f.write_str("f64"),
            Self::SelfType => f.write_str("Self"),
            Self::VaList => f.write_str("VaList"),
            Self::Declared(name) | Self::Existing(name) => f.write_str(name),
            Self::Plain(path) => write!(f, "Plain<{path}>"),
            Self::Aggregate(path) => write!(f, "Aggregate<{path}>"),
            Self::NonAggregate(path) => write!(f, "NonAggregate<{path}>"),
            Self::ExistingEnum(path, integer) => write!(f, "Enum<{path}, {integer}>"),
            Self::Own(class) => write!(f, "Own<{class}>"),
            Self::UniquePtr(class) => write!(f, "UniquePtr<{class}>"),
            Self::Array(element, length) => write!(f, "[{element}; {length}]"),
            Self::Pointer { to, is_const: true } => write!(f, "*const {to}"),
            Self::Pointer { to, is_const: false } => write!(f, "*mut {to}"),
            Self::NonNull(to) => write!(f, "NonNull<{to}>"),
            Self::Reference(to) => write!(f, "&{to}"),
            Self::MutableReference(to) => write!(f, "&mut {to}"),
            Self::StaticReference(to) => write!(f, "&'static {to}"),
            Self::Option(inner) => write!(f, "Option<{inner}>"),
            Self::Function { parameters, result } => {
                write!(f, "unsafe extern \"C\" fn({}){}", list(parameters), arrow(result, false))
            }
            Self::Closure { parameters, result, throws } => {
                write!(f, "fn({}){}", list(parameters), arrow(result, *throws))
            }
            Self::Iterator(item) => write!(f, "impl Iterator<Item = {item}>"),
            Self::Pair(both) => write!(f, "({})", list(&both[..])),
        }
    }
}

fn list(types: &[Ty]) -> String {
    types.iter().map(Ty::to_string).collect::<Vec<_>>().join(", ")
}

impl fmt::Display for Integer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.is_signed { 'i' } else { 'u' };
        match self.bits {
            Some(bits) => write!(f, "{sign}{bits}"),
            None => write!(f, "{sign}size"),
        }
    }
}

pub fn number(bits: i128, ty: Integer) -> String {
    if ty.is_signed { bits.to_string() } else { bits.cast_unsigned().to_string() }
}

pub fn literal(value: Number, ty: &Ty) -> String {
    match (value, ty) {
        (Number::Float(bits), Ty::F32) => format!("{:?}", f64::from_bits(bits) as f32),
        (Number::Float(bits), _) => format!("{:?}", f64::from_bits(bits)),
        (Number::Integer(number), Ty::Bool) => (number != 0).to_string(),
        (Number::Integer(number), Ty::CChar) => format!("{}u8 as c_char", number as u8),
        (Number::Integer(number), Ty::Declared(enumeration)) => format!("{enumeration}({number})"),
        (Number::Integer(number), _) => number.to_string(),
    }
}

pub fn arrow(result: &Ty, throws: bool) -> String {
    if throws {
        format!(" -> Result<{result}>")
    } else if *result == Ty::Unit {
        String::new()
    } else {
        format!(" -> {result}")
    }
}
