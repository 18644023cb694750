//! Describes each declared class to the layout engine.

use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Error, LitStr};
use vtabula_abi::{self as abi, Access, ClassId, Method, Special};

use super::Errors;
use super::program::Program;
use super::syntax::{Function, FunctionKind, Record};

impl Program {
    /// The class without its methods, and the error for its first field of unknown layout.
    pub(super) fn describe_data(
        &self,
        id: ClassId,
        errors: &mut Errors,
    ) -> (abi::Class, Option<Error>) {
        let (record, scope) = (self.record(id), self.scope(id));
        let (options, pointer_size) = (&record.options, self.target.pointer_size());
        let mut class = abi::Class {
            is_union: record.is_union,
            is_final: options.is_final,
            special: special_members(record),
            align: options.alignas,
            pack: options.pack,
            is_packed: options.is_packed,
            empty_bases: options.empty_bases,
            ..abi::Class::new(&options.cpp_name)
        };
        for base in &record.bases {
            let Some(id) = scope.record(&base.ty) else {
                let message = "a base is a class of this module, or one imported with `#[cpp] use`";
                errors.add(base.ty.span(), message);
                continue;
            };
            let access = if base.name.is_public() { Access::Public } else { Access::Private };
            class.bases.push(abi::Base { class: id, is_virtual: base.is_virtual, access });
        }
        let mut unknown_layout = None;
        for field in &record.fields {
            let given =
                field.extent.map(|(size, align)| abi::Type::Opaque { size, align, is_pod: true });
            let Some(ty) = given.or_else(|| scope.field_type(&field.ty, pointer_size, 0)) else {
                let message = "the macro cannot see the layout of this type: \
                               add `#[cpp(size = N, align = N)]` to the field";
                unknown_layout.get_or_insert(Error::new(field.ty.span(), message));
                continue;
            };
            class.fields.push(abi::Field {
                bit_width: field.bits,
                align: field.alignas,
                is_packed: field.is_packed,
                no_unique_address: field.no_unique_address,
                ..abi::Field::new(field_name(&field.name.ident), ty)
            });
        }
        let is_opaque = record.is_unit || unknown_layout.is_some() && record.is_plain;
        if let Some(size) = options.size
            && is_opaque
        {
            let has_vptr = record.functions.iter().any(|function| function.options.is_virtual);
            let size = options.data_size.unwrap_or(size);
            let size = size.saturating_sub(if has_vptr { pointer_size } else { 0 });
            let bytes = abi::Type::Opaque { size, align: 1, is_pod: true };
            class.fields.clear();
            if size > 0 {
                class.fields.push(abi::Field::new("bytes", bytes));
            }
            class.align = options.align;
            unknown_layout = None;
        }
        (class, unknown_layout)
    }

    /// The methods that bear on the layout, each with its index among the record's `functions`.
    pub(super) fn describe_methods(&self, id: ClassId) -> Vec<(usize, Method)> {
        let bases = &self.class_and_bases(id)[1..];
        let mut destructors = bases.iter().filter_map(|&base| self.record(base).destructor());
        let inherits_destructor = destructors.any(|destructor| destructor.options.is_virtual);
        let functions = self.record(id).functions.iter().enumerate();
        let described = functions.filter_map(|(index, function)| {
            let options = &function.options;
            let (name, signature) = match function.kind {
                FunctionKind::Destructor
                    if (options.is_virtual || inherits_destructor) && !options.is_implicit =>
                {
                    ("~".to_owned(), "()".to_owned())
                }
                FunctionKind::Ordinary if options.is_virtual => {
                    self.name_and_signature(function, bases)
                }
                FunctionKind::Ordinary => (cpp_name(function), String::new()),
                _ => return None,
            };
            let result = function.result.as_ref().filter(|_| options.is_virtual);
            let method = Method {
                returns: result.and_then(|ty| self.scope(id).pointee_record(ty)),
                is_virtual: options.is_virtual,
                is_pure: options.is_pure,
                is_final: options.is_final,
                ..Method::new(name, signature)
            };
            Some((index, method))
        });
        described.collect()
    }

    /// The name and signature by which a virtual method overrides and is overridden.
    fn name_and_signature(&self, function: &Function, bases: &[ClassId]) -> (String, String) {
        if let Some(signature) = &function.options.signature {
            return (cpp_name(function), signature.value());
        }
        let overridden = bases.iter().flat_map(|&base| &self.record(base).functions);
        let overridden = overridden
            .filter(|other| other.options.is_virtual && other.name.ident == function.name.ident);
        let all: Vec<&Function> = [function].into_iter().chain(overridden).collect();
        let named = all.iter().find(|function| function.options.cpp_name.is_some());
        let signature = all.iter().find_map(|function| function.options.signature.as_ref());
        let (name, ident) = (cpp_name(named.unwrap_or(&function)), function.name.ident.unraw());
        let by_rust_name =
            if ident == name { "(..)".to_owned() } else { format!("(..) as {ident}") };
        (name, signature.map_or(by_rust_name, LitStr::value))
    }
}

/// A field whose name starts with `_unnamed` has none in C++.
fn field_name(ident: &syn::Ident) -> String {
    let name = ident.to_string();
    if name.starts_with("_unnamed") { String::new() } else { name }
}

fn cpp_name(function: &Function) -> String {
    let given = function.options.cpp_name.as_ref();
    given.map_or_else(|| function.name.ident.unraw().to_string(), LitStr::value)
}

/// What the engine needs to tell whether the class is a POD, and whether it takes a vtordisp.
fn special_members(record: &Record) -> abi::SpecialMembers {
    let provided = |is_it: fn(&Function) -> bool| {
        let is_written = record.functions.iter().any(|f| is_it(f) && !f.options.is_implicit);
        if is_written && !record.options.is_pod { Special::Provided } else { Special::Implicit }
    };
    abi::SpecialMembers {
        other_constructors: provided(Function::is_constructor),
        destructor: provided(|function| function.kind == FunctionKind::Destructor),
        assignment: if record.options.is_pod { Special::Implicit } else { Special::Provided },
        ..Default::default()
    }
}
