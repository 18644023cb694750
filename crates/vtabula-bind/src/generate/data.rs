//! Data that no offset leads to: static members, constants, bit-fields, and the members of
//! anonymous unions.

use super::Generator;
use super::class::is_offered;
use super::families::IN_PLACE;
use super::function::{Call, Function, docs};
use super::members::{Owner, documentation};
use super::names::{qualified, snake};
use super::types::{Role, Value, constant_name, fixed_integer};
use super::values::is_signed;
use crate::clang::{Access, Cursor, Kind, Shape, Type};

impl<'u> Generator<'_, 'u> {
    /// Binds, or reports, the data of a class that its declaration does not show.
    pub fn bind_data(&mut self, owner: &mut Owner<'u>, class: Type<'u>, definition: Cursor<'u>) {
        if self.named.type_facts(class).skip {
            return;
        }
        let members: Vec<_> =
            definition.children().into_iter().filter(|&one| is_offered(one)).collect();
        let mut data: Vec<_> =
            members.iter().copied().filter(|one| one.kind() == Kind::Variable).collect();
        if !owner.is_plain {
            let parts = self.hierarchy.get(class).map_or(&[][..], |class| &class.storage.parts);
            let mut fields = named_fields(class);
            fields.retain(|&field| {
                let has_offset = parts.iter().any(|part| part.field == Some(field));
                !has_offset || self.types.stored(field.ty()).is_none()
            });
            data.append(&mut fields);
        }
        for member in data {
            if let Err(reason) = self.attempt(|this| this.bind_accessors(owner, member)) {
                owner.items.push(self.report(member, qualified(member), &reason, false));
            }
        }
        for list in members.iter().filter(|one| one.kind() == Kind::Enum && one.is_anonymous()) {
            let integer = list.enum_integer();
            let (signed, all) = (is_signed(integer), list.children().into_iter());
            for constant in all.filter(|one| one.kind() == Kind::Enumerator) {
                let name = owner.scope.claim(&[constant_name(constant)], "");
                let (ty, value) =
                    (fixed_integer(integer, signed), constant.enumerator_value(signed));
                let mut lines = docs(&documentation(constant, &qualified(constant)));
                lines.push(format!("pub const {name}: {ty} = {value};"));
                owner.items.push(lines);
            }
        }
    }

    /// A constant or a bit-field gives its value, and anything else its address.
    fn bind_accessors(&mut self, owner: &mut Owner<'u>, member: Cursor<'u>) -> Result<(), String> {
        let (name, ty) = (member.name(), member.ty());
        let wishes = [snake(&name), snake(&format!("{name} field"))];
        let mut function = Function::new(owner.scope.claim(&wishes, IN_PLACE));
        function.docs = documentation(member, &qualified(member));
        let is_static = member.kind() == Kind::Variable;
        let mut scope = owner.cpp.clone();
        if member.access() == Access::Protected {
            // A derived class can make it public. With no data of its own, it has the same layout.
            let key = owner.helper(&format!("key_{}", function.name));
            self.support
                .add(&key, format!("struct {key} : {scope} {{ using {scope}::{name}; }};"))?;
            scope = key;
        }
        let mut place = format!("{scope}::{name}");
        if !is_static {
            function.receiver = Some(Value::direct("&self", format!("{scope}*")));
            place = format!("self->{name}");
        }
        let is_bit_field = !is_static && member.bit_width().is_some();
        let is_scalar = !matches!(ty.shape(), Shape::Record | Shape::Array(..));
        function.is_safe = !is_bit_field;
        if is_bit_field || is_static && ty.is_const() && is_scalar {
            function.result = self.types.value(ty, Role::Result, &[])?;
        } else {
            let target = match ty.shape() {
                Shape::Array(to, None) | Shape::Reference(to) => to,
                _ => ty,
            };
            let Some(stored) = self.types.stored(target) else {
                return Err(format!("Rust has no type for `{}`", member.spell(ty)));
            };
            let mutability = if ty.is_const() || target.is_const() { "const" } else { "mut" };
            function.result =
                Value::direct(format!("*{mutability} {stored}"), "const volatile void*");
            place = format!("__builtin_addressof({place})");
        }
        self.add_shim(owner, &function, &Call::Evaluate(place.clone()))?;
        if is_bit_field && !ty.is_const() {
            function.name =
                owner.scope.claim(&[snake(&format!("set {}", function.name))], IN_PLACE);
            let value = std::mem::replace(&mut function.result, Value::void());
            function.parameters = vec![("value".to_owned(), value)];
            _ = self.add_shim(owner, &function, &Call::Evaluate(format!("{place} = @")));
        }
        Ok(())
    }
}

/// The fields that a class's users can name, which include those of its anonymous members.
fn named_fields(class: Type<'_>) -> Vec<Cursor<'_>> {
    let mut named = Vec::new();
    for field in class.fields().into_iter().filter(|&field| is_offered(field)) {
        match field.name() {
            name if name.is_empty() || name.contains('(') => {
                named.extend(named_fields(field.ty().bare()));
            }
            _ => named.push(field),
        }
    }
    named
}
