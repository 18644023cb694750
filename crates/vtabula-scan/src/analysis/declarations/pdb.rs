//! Class definitions from a PDB's type stream.

use pdb2::{FallibleIterator, FieldAttributes, PrimitiveKind, TypeData, TypeFinder, TypeIndex};
use rustc_hash::FxHashMap;

use super::{DeclarationId, Declarations, DeclaredBase, Definition, Destructor};
use crate::Image;

/// CodeView's `CV_public`.
const PUBLIC: u8 = 3;
/// How many modifiers may stand before a type, and how many records may hold one class's fields.
const MOST_HOPS: usize = 64;

pub(super) fn read(image: &Image<'_>, declarations: &mut Declarations) {
    let Some(Ok(types)) = image.debug().pdb().map(|mut pdb| pdb.type_information()) else { return };
    let mut reader =
        Types { finder: types.finder(), classes: FxHashMap::default(), word: image.pointer_size() };
    let mut unique_names = FxHashMap::default();
    let mut field_lists = Vec::new();
    let mut records = types.iter();
    while let Ok(Some(record)) = records.next() {
        reader.finder.update(&records);
        let Ok(TypeData::Class(class)) = record.parse() else { continue };
        // A forward reference and its definition have the same unique name.
        let next = unique_names.len() as u64;
        let privacy = *unique_names.entry(class.unique_name.unwrap_or(class.name)).or_insert(next);
        let id = declarations.id(&class.name.to_string(), privacy);
        reader.classes.insert(record.index(), id);
        let definition = &mut declarations.classes[id].definition;
        if definition.is_none() && !class.properties.forward_reference() {
            *definition = Some(Definition { size: class.size, ..Definition::default() });
            field_lists.push((id, class.size, class.fields));
        }
    }
    for (id, size, fields) in field_lists {
        declarations.classes[id].definition = reader.definition(declarations, size, fields);
    }
}

struct Types<'t> {
    finder: TypeFinder<'t>,
    classes: FxHashMap<TypeIndex, DeclarationId>,
    word: u64,
}

impl<'t> Types<'t> {
    fn parse(&self, index: TypeIndex) -> Option<TypeData<'t>> {
        self.finder.find(index).ok()?.parse().ok()
    }

    fn definition(
        &self,
        declarations: &Declarations,
        size: u64,
        mut list: Option<TypeIndex>,
    ) -> Option<Definition> {
        let mut definition = Definition { size, member_bits: Some(0), ..Definition::default() };
        for _ in 0..MOST_HOPS {
            let Some(index) = list else { return Some(definition) };
            let TypeData::FieldList(fields) = self.parse(index)? else { return None };
            list = fields.continuation;
            for field in fields.fields {
                self.add_field(declarations, &mut definition, field);
            }
        }
        None
    }

    fn add_field(
        &self,
        declarations: &Declarations,
        definition: &mut Definition,
        field: TypeData<'_>,
    ) {
        let base = |index, attributes: FieldAttributes, is_virtual| DeclaredBase {
            class: self.classes.get(&index).copied(),
            is_public: attributes.access() == PUBLIC,
            is_virtual,
        };
        match field {
            TypeData::BaseClass(field) => {
                definition.bases.push(base(field.base_class, field.attributes, false))
            }
            TypeData::VirtualBaseClass(field) if field.direct => {
                definition.bases.push(base(field.base_class, field.attributes, true));
            }
            TypeData::Member(member) => {
                let bits = self.bits(declarations, member.field_type);
                definition.member_bits =
                    definition.member_bits.and_then(|sum| sum.checked_add(bits?));
            }
            TypeData::Method(method) => {
                add_method(definition, method.name.as_bytes(), method.attributes)
            }
            TypeData::OverloadedMethod(overloads) => {
                if let Some(TypeData::MethodList(list)) = self.parse(overloads.method_list) {
                    for method in list.methods {
                        add_method(definition, overloads.name.as_bytes(), method.attributes);
                    }
                }
            }
            _ => {}
        }
    }

    fn bits(&self, declarations: &Declarations, mut index: TypeIndex) -> Option<u64> {
        for _ in 0..MOST_HOPS {
            let bytes = match self.parse(index)? {
                TypeData::Modifier(pdb2::ModifierType { underlying_type, .. })
                | TypeData::Enumeration(pdb2::EnumerationType { underlying_type, .. }) => {
                    index = underlying_type;
                    continue;
                }
                TypeData::Bitfield(field) => return Some(field.length.into()),
                TypeData::Primitive(primitive) if primitive.indirection.is_some() => self.word,
                TypeData::Primitive(primitive) => primitive_size(primitive.kind)?,
                TypeData::Pointer(pointer) => pointer.attributes.size().into(),
                // Each dimension is the length in bytes of everything up to it.
                TypeData::Array(array) => (*array.dimensions.last()?).into(),
                TypeData::Class(_) => declarations.definition(*self.classes.get(&index)?)?.size,
                TypeData::Union(union) if !union.properties.forward_reference() => union.size,
                _ => return None,
            };
            return bytes.checked_mul(8);
        }
        None
    }
}

fn add_method(definition: &mut Definition, name: &[u8], attributes: FieldAttributes) {
    let is_virtual =
        attributes.is_virtual() || attributes.is_pure_virtual() || attributes.is_intro_virtual();
    let is_public = attributes.access() == PUBLIC;
    definition.declares_virtual |= is_virtual;
    if name.starts_with(b"~") && (is_virtual || !attributes.is_compgenx()) {
        definition.destructor = Some(Destructor { is_virtual, is_public });
    }
    definition.forbids_delete |= name == b"operator delete" && !is_public;
}

fn primitive_size(kind: PrimitiveKind) -> Option<u64> {
    use PrimitiveKind::*;
    Some(match kind {
        Char | UChar | RChar | Char8 | I8 | U8 | Bool8 => 1,
        WChar | RChar16 | Short | UShort | I16 | U16 | F16 | Bool16 => 2,
        RChar32 | Long | ULong | I32 | U32 | F32 | Bool32 | HRESULT => 4,
        Quad | UQuad | I64 | U64 | F64 | Bool64 => 8,
        Octa | UOcta | I128 | U128 | F128 => 16,
        _ => return None,
    })
}
