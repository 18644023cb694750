//! Class definitions from a PDB.

use pdb2::{FallibleIterator, FieldAttributes, SymbolData, TypeData, TypeFinder, TypeIndex};
use rustc_hash::FxHashMap;

use super::{
    Base, DEEPEST_TYPE, DESTRUCTOR, Declarations, Definition, Key, Method, Type, readable_class,
};
use crate::Image;
use crate::model::Address;

/// CodeView's `CV_public`.
const PUBLIC: u8 = 3;

struct Types<'t> {
    finder: TypeFinder<'t>,
    /// The size of each class. Members refer to a declaration, which has none.
    sizes: FxHashMap<Key, u64>,
    pointer_size: u64,
}

/// A function's types.
struct Prototype {
    returns: Type,
    parameters: Vec<Type>,
    /// The type of `this`, for a method that is not static.
    receiver: Option<Type>,
}

impl Prototype {
    fn mentions(&self) -> impl Iterator<Item = Key> {
        let types = self.parameters.iter().chain([&self.returns]).chain(&self.receiver);
        types.filter_map(|mentioned| mentioned.class.clone())
    }
}

pub(super) fn read(image: &Image<'_>) -> Option<Declarations> {
    let information = image.debug().pdb()?.type_information().ok()?;
    let (finder, pointer_size) = (information.finder(), image.pointer_size());
    let mut types = Types { finder, sizes: FxHashMap::default(), pointer_size };
    let mut definitions = Vec::new();
    let mut records = information.iter();
    while let Ok(Some(record)) = records.next() {
        types.finder.update(&records);
        if let Ok(TypeData::Class(class)) = record.parse()
            && !class.properties.forward_reference()
            && types.sizes.insert(key(&class), class.size).is_none()
        {
            definitions.push(class);
        }
    }
    let classes =
        definitions.iter().filter_map(|class| Some((key(class), types.class(class)?.into())));
    let mut declarations = Declarations { classes: classes.collect(), ..Declarations::default() };
    find_exposed(image, &types, &mut declarations.exposed);
    Some(declarations)
}

/// Adds the classes that exported functions mention. What was read before an error still stands.
fn find_exposed(image: &Image<'_>, types: &Types<'_>, exposed: &mut Vec<Key>) -> Option<()> {
    let mut pdb = image.debug().pdb()?;
    let (addresses, debug) = (pdb.address_map().ok()?, pdb.debug_information().ok()?);
    let mut modules = debug.modules().ok()?;
    while let Some(module) = modules.next().ok()? {
        let Some(module) = pdb.module_info(&module).ok()? else { continue };
        let mut symbols = module.symbols().ok()?;
        while let Some(symbol) = symbols.next().ok()? {
            if let Ok(SymbolData::Procedure(function)) = symbol.parse()
                && let Some(address) = function.offset.to_rva(&addresses)
                && let name = function.name.to_string()
                && is_exported(image, image.base.wrapping_add(address.0.into()), &name)
                && let Some(prototype) = types.prototype(function.type_index)
            {
                exposed.extend(prototype.mentions());
            }
        }
    }
    Some(())
}

/// The name counts too, because functions with identical code share an address.
fn is_exported(image: &Image<'_>, address: Address, function: &str) -> bool {
    let name = function.rsplit("::").next().unwrap_or(function);
    image.symbols_at(address).any(|symbol| symbol.exported && symbol.name.contains(name))
}

fn key(class: &pdb2::ClassType<'_>) -> Key {
    class.unique_name.unwrap_or(class.name).to_string().into()
}

impl<'t> Types<'t> {
    fn data(&self, index: TypeIndex) -> Option<TypeData<'t>> {
        self.finder.find(index).ok()?.parse().ok()
    }

    fn describe(&self, index: TypeIndex, depth: usize) -> Option<Type> {
        let inner = |index| self.describe(index, depth + 1);
        Some(match self.data(index).filter(|_| depth < DEEPEST_TYPE)? {
            TypeData::Primitive(primitive) => {
                let plain = Type::named(&primitive_name(primitive.kind));
                if primitive.indirection.is_some() { plain.pointer("*") } else { plain }
            }
            // References are passed as pointers too.
            TypeData::Pointer(pointer) => inner(pointer.underlying_type)?.pointer("*"),
            TypeData::Modifier(modifier) => {
                let mut plain = inner(modifier.underlying_type)?;
                plain.spelling.push_str(if modifier.constant { " const" } else { "" });
                plain
            }
            TypeData::Alias(alias) => inner(alias.underlying_type)?,
            TypeData::Array(array) => inner(array.element_type)?,
            TypeData::Class(class) => {
                Type { class: Some(key(&class)), ..Type::named(&class.name.to_string()) }
            }
            TypeData::Union(union) => Type::named(&union.name.to_string()),
            TypeData::Enumeration(enumeration) => Type::named(&enumeration.name.to_string()),
            _ => Type::named("function"),
        })
    }

    fn prototype(&self, index: TypeIndex) -> Option<Prototype> {
        let (returns, arguments, receiver) = match self.data(index)? {
            TypeData::Procedure(function) => (function.return_type?, function.argument_list, None),
            TypeData::MemberFunction(method) => {
                (method.return_type, method.argument_list, method.this_pointer_type)
            }
            _ => return None,
        };
        let TypeData::ArgumentList(list) = self.data(arguments)? else { return None };
        let describe = |index| self.describe(index, 0);
        Some(Prototype {
            returns: describe(returns)?,
            parameters: list.arguments.into_iter().map(describe).collect::<Option<_>>()?,
            receiver: receiver.and_then(describe),
        })
    }

    /// The bits that a data member of this type takes.
    fn bits(&self, index: TypeIndex, depth: usize) -> Option<u64> {
        let bytes = match self.data(index).filter(|_| depth < DEEPEST_TYPE)? {
            TypeData::Modifier(pdb2::ModifierType { underlying_type, .. })
            | TypeData::Enumeration(pdb2::EnumerationType { underlying_type, .. }) => {
                return self.bits(underlying_type, depth + 1);
            }
            TypeData::Bitfield(field) => return Some(field.length.into()),
            TypeData::Primitive(primitive) if primitive.indirection.is_some() => self.pointer_size,
            TypeData::Primitive(primitive) => primitive_size(primitive.kind)?,
            TypeData::Pointer(pointer) => pointer.attributes.size().into(),
            // Each dimension is the length in bytes of everything up to it.
            TypeData::Array(array) => (*array.dimensions.last()?).into(),
            TypeData::Class(class) => *self.sizes.get(&key(&class))?,
            TypeData::Union(union) if !union.properties.forward_reference() => union.size,
            _ => return None,
        };
        bytes.checked_mul(8)
    }

    fn class(&self, record: &pdb2::ClassType<'t>) -> Option<Definition> {
        let (name, size) = (readable_class(&key(record)), record.size);
        let mut class = Definition { name, size, member_bits: Some(0), ..Definition::default() };
        let mut next = record.fields;
        while let Some(index) = next {
            let TypeData::FieldList(list) = self.data(index)? else { return None };
            // Records refer only to earlier ones, so this ends.
            next = list.continuation.filter(|&continuation| continuation < index);
            for field in list.fields {
                self.add_field(&mut class, field)?;
            }
        }
        Some(class)
    }

    fn add_field(&self, class: &mut Definition, field: TypeData<'t>) -> Option<()> {
        let base = |index, offset, attributes: FieldAttributes| {
            let key = self.describe(index, 0)?.class?;
            Some(Base { key, offset, public: attributes.access() == PUBLIC })
        };
        match field {
            TypeData::BaseClass(field) => {
                let offset = Some(field.offset.into());
                class.bases.push(base(field.base_class, offset, field.attributes)?);
            }
            TypeData::VirtualBaseClass(field) if field.direct => {
                class.bases.push(base(field.base_class, None, field.attributes)?);
            }
            TypeData::Member(member) => class.add_member(self.bits(member.field_type, 0)),
            TypeData::Method(method) => {
                let pdb2::MethodType { attributes, method_type, vtable_offset, name } = method;
                let entry = pdb2::MethodListEntry { attributes, method_type, vtable_offset };
                self.add_method(class, &name.to_string(), entry);
            }
            TypeData::OverloadedMethod(overloads) => {
                let TypeData::MethodList(list) = self.data(overloads.method_list)? else {
                    return None;
                };
                for entry in list.methods {
                    self.add_method(class, &overloads.name.to_string(), entry);
                }
            }
            _ => {}
        }
        Some(())
    }

    fn add_method(&self, class: &mut Definition, name: &str, entry: pdb2::MethodListEntry) {
        let attributes = entry.attributes;
        let is_virtual = attributes.is_virtual()
            || attributes.is_pure_virtual()
            || attributes.is_intro_virtual();
        let is_public = attributes.access() == PUBLIC;
        class.add_function(name, is_virtual, is_public, attributes.is_compgenx());
        if let Some(offset) = entry.vtable_offset {
            let method = self.method(name, entry, offset);
            class.lacks_methods |= method.is_none();
            class.methods.extend(method);
        }
    }

    /// A method that brings a new slot, `offset` bytes into the table.
    fn method(&self, name: &str, entry: pdb2::MethodListEntry, offset: u32) -> Option<Method> {
        let prototype = self.prototype(entry.method_type)?;
        let signature = if name.starts_with('~') || name == "__vecDelDtor" {
            DESTRUCTOR.to_owned()
        } else {
            let parameters: Vec<&str> = prototype
                .parameters
                .iter()
                .map(|p| p.spelling.trim_end_matches(" const"))
                .collect();
            let constant =
                prototype.receiver.as_ref().is_some_and(|r| r.spelling.ends_with(" const*"));
            format!("{name}({}){}", parameters.join(", "), if constant { " const" } else { "" })
        };
        Some(Method {
            slot: usize::try_from(u64::from(offset) / self.pointer_size).ok(),
            signature: signature.into(),
            pure: entry.attributes.is_pure_intro(),
            mentions: prototype.mentions().collect(),
            returns: prototype.returns,
        })
    }
}

fn primitive_name(kind: pdb2::PrimitiveKind) -> String {
    use pdb2::PrimitiveKind as Kind;
    let name = match kind {
        Kind::NoType => "...",
        Kind::RChar => "char",
        Kind::Char | Kind::I8 => "signed char",
        Kind::UChar | Kind::U8 => "unsigned char",
        Kind::WChar => "wchar_t",
        Kind::Short | Kind::I16 => "short",
        Kind::UShort | Kind::U16 => "unsigned short",
        Kind::I32 => "int",
        Kind::U32 => "unsigned",
        Kind::Long | Kind::HRESULT => "long",
        Kind::ULong => "unsigned long",
        Kind::Quad | Kind::I64 => "long long",
        Kind::UQuad | Kind::U64 => "unsigned long long",
        Kind::F32 => "float",
        Kind::F64 => "double",
        Kind::Bool8 => "bool",
        other => return format!("{other:?}").to_lowercase(),
    };
    name.to_owned()
}

fn primitive_size(kind: pdb2::PrimitiveKind) -> Option<u64> {
    use pdb2::PrimitiveKind::*;
    Some(match kind {
        Char | UChar | RChar | Char8 | I8 | U8 | Bool8 => 1,
        WChar | RChar16 | Short | UShort | I16 | U16 | F16 | Bool16 => 2,
        RChar32 | Long | ULong | I32 | U32 | F32 | Bool32 | HRESULT => 4,
        Quad | UQuad | I64 | U64 | F64 | Bool64 => 8,
        Octa | UOcta | I128 | U128 | F128 => 16,
        _ => return None,
    })
}
