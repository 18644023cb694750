//! Declares what Rust holds by value: plain structs and enums.

use super::Generator;
use super::function::{block, docs, paragraphs};
use super::members::documentation;
use super::names::{Scope, snake};
use super::types::{constant_name, fixed_integer};
use crate::clang::{Access, Cursor, Kind, Shape, Type};
use crate::text::doc_lines;

/// The Rust names of a plain struct's fields.
pub fn field_names(class: Type<'_>) -> Vec<String> {
    let mut scope = Scope::default();
    let wish = |field: Cursor<'_>| match field.name() {
        name if name.is_empty() || name.contains('(') => "unnamed".to_owned(),
        name => snake(&name),
    };
    class.fields().into_iter().map(|field| scope.claim(&[wish(field)], "")).collect()
}

pub fn field_name(field: Cursor<'_>) -> String {
    let class = field.parent().expect("a field has a class").ty();
    let position = class.fields().iter().position(|&one| one == field);
    field_names(class).swap_remove(position.expect("a class has its fields"))
}

pub fn is_signed(integer: Type<'_>) -> bool {
    matches!(integer.shape(), Shape::Integer { signed: true }) || integer.is_signed_char()
}

impl<'u> Generator<'_, 'u> {
    pub fn declare_plain(&mut self, class: Type<'u>, definition: Cursor<'u>) -> Vec<String> {
        let name = self.types.name(class);
        let mut owner = self.owner(class);
        self.assert_layout(&owner, class);
        let mut fields = Vec::new();
        for (field, name) in class.fields().into_iter().zip(field_names(class)) {
            let ty = self.types.plain_field(field.ty()).expect("a plain struct has plain fields");
            fields.extend(docs(&doc_lines(&field.comment())));
            if ty.contains("::") {
                let (size, align) =
                    (field.ty().size().unwrap_or(0), field.ty().align().unwrap_or(1));
                fields.push(format!("#[cpp(size = {size}, align = {align})]"));
            }
            let visibility = if field.access() == Access::Public { "pub " } else { "" };
            fields.push(format!("{visibility}{name}: {ty},"));
        }
        let keyword = if definition.kind() == Kind::Union { "union" } else { "struct" };
        let mut lines = docs(&documentation(definition, &definition.spell(class)));
        lines.extend(["#[repr(C)]", "#[derive(Clone, Copy)]"].map(String::from));
        lines.extend(block(&format!("pub {keyword} {name}"), fields));
        self.bind_members(&mut owner, class, definition);
        let members = paragraphs(owner.items);
        let members =
            if members.is_empty() { members } else { block(&format!("impl {name}"), members) };
        paragraphs(vec![lines, members])
    }

    pub fn declare_enum(&mut self, ty: Type<'u>, definition: Cursor<'u>) -> Vec<String> {
        let integer = definition.enum_integer();
        let signed = is_signed(integer);
        let mut scope = Scope::default();
        let mut constants = Vec::new();
        for constant in
            definition.children().into_iter().filter(|one| one.kind() == Kind::Enumerator)
        {
            let name = scope.claim(&[constant_name(constant)], "");
            constants.extend(docs(&doc_lines(&constant.comment())));
            constants.push(format!("{name} = {},", constant.enumerator_value(signed)));
        }
        let mut lines = docs(&documentation(definition, &definition.spell(ty)));
        lines.push(format!("#[repr({})]", fixed_integer(integer, signed)));
        lines.extend(block(&format!("pub enum {}", self.types.name(ty)), constants));
        lines
    }
}
