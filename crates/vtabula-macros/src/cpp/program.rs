//! All the modules together: their records as one list, laid out for the target.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Error, LitStr, Result, Type};
use vtabula_abi::{
    self as abi, Abi, Access, ClassId, Layout, Member, Method, Place, Special, Target,
};

use super::Errors;
use super::imports::Source;
use super::syntax::{Function, Record, Role, for_abi};
use super::types::{Passing, Scope, argument_of};

pub struct Program {
    pub target: Target,
    /// The first is the module being expanded.
    pub sources: Vec<Source>,
    /// For each record, its module and its index there.
    places: Vec<(usize, usize)>,
    pub classes: Vec<abi::Class>,
    /// For each of a class's `methods`, its index among the record's `functions`.
    declarations: Vec<Vec<usize>>,
    /// A plain struct may lack one, if no class holds it.
    layouts: Vec<Option<Layout>>,
}

impl Program {
    pub fn new(target: Target, sources: Vec<Source>) -> Result<Self> {
        let places = sources.iter().enumerate().flat_map(|(source, Source { module, .. })| {
            (0..module.records.len()).map(move |index| (source, index))
        });
        let places = places.collect();
        let (classes, declarations, layouts) = Default::default();
        let mut program = Self { target, sources, places, classes, declarations, layouts };

        let mut errors = Errors::default();
        let mut unseen = Vec::new();
        for id in program.ids() {
            let (class, unseen_field) = program.describe_data(id, &mut errors);
            program.classes.push(class);
            unseen.push(unseen_field);
        }
        program.refuse_unseen_fields(&mut unseen, &mut errors);
        errors.finish()?;
        for id in program.ids() {
            let (declarations, methods) = program.describe_methods(id).into_iter().unzip();
            program.classes[id].methods = methods;
            program.declarations.push(declarations);
        }

        let mut errors = Errors::default();
        for (id, layout) in program.ids().zip(abi::lay_out_each(&program.classes, target)) {
            if let Some(error) = layout.as_ref().err().filter(|error| error.class == id) {
                errors.add(program.span(id, error.place), error);
            }
            program.layouts.push(layout.ok().filter(|_| unseen[id].is_none()));
        }
        errors.finish().map(|()| program)
    }

    pub fn ids(&self) -> impl Iterator<Item = ClassId> + use<> {
        (0..self.places.len()).map(ClassId)
    }

    /// The records of the module being expanded.
    pub fn own_ids(&self) -> impl Iterator<Item = ClassId> + use<> {
        (0..self.sources[0].module.records.len()).map(ClassId)
    }

    pub fn abi(&self) -> Abi {
        self.target.abi()
    }

    pub fn record(&self, id: ClassId) -> &Record {
        let (source, index) = self.places[id];
        &self.sources[source].module.records[index]
    }

    /// The names that the module of that record sees; or the module being expanded, for `None`.
    pub fn scope(&self, id: impl Into<Option<ClassId>>) -> Scope<'_> {
        Scope { sources: &self.sources, index: id.into().map_or(0, |id| self.places[id].0) }
    }

    /// The record's name, as the module being expanded can write it.
    pub fn path(&self, id: ClassId) -> TokenStream {
        let (home, name) = (&self.sources[self.places[id].0].path, &self.record(id).name.ident);
        quote!(#home #name)
    }

    pub fn link_name<'a>(&self, function: &'a Function) -> Option<&'a LitStr> {
        for_abi(&function.options.link_name, self.abi())
    }

    pub fn has_symbol(&self, function: &Function) -> bool {
        function.options.shim.is_some() || self.link_name(function).is_some()
    }

    pub fn try_layout(&self, id: ClassId) -> Option<&Layout> {
        self.layouts[id].as_ref()
    }

    pub fn layout(&self, id: ClassId) -> &Layout {
        self.try_layout(id).expect("every class, and all that it holds, has been laid out")
    }

    /// The declaration of a member other than the destructor.
    pub fn declaration(&self, function: abi::Function) -> Option<&Function> {
        let Member::Method(index) = function.member else { return None };
        Some(&self.record(function.class).functions[self.declarations[function.class][index]])
    }

    /// The engine's name for a function that the record declares.
    pub fn member(&self, id: ClassId, function: &Function) -> Member {
        let functions = &self.record(id).functions;
        let is_it = |&index: &usize| std::ptr::eq(&functions[index], function);
        let index = self.declarations[id].iter().position(is_it);
        index
            .filter(|_| function.role != Role::Destructor)
            .map_or(Member::Destructor, Member::Method)
    }

    pub fn passing(&self, scope: Scope<'_>, ty: &Type) -> Passing {
        let is = |wrapper| argument_of(scope.resolve(ty).1, wrapper).is_some();
        match scope.record(ty).map(|id| self.record(id).is_plain) {
            Some(true) => Passing::Plain,
            Some(false) => Passing::Object,
            None if is("Plain") || is("Aggregate") || is("NonAggregate") => Passing::Plain,
            None if is("ByValue") => Passing::Object,
            None if is("UniquePtr") => Passing::Unique,
            None => Passing::Scalar,
        }
    }

    /// The class and then each of its bases, once. It needs no layout, and ends on a cycle.
    pub fn lineage(&self, id: ClassId) -> Vec<ClassId> {
        self.closure(id, |class| class.bases.iter().map(|base| base.class).collect())
    }

    /// The class and all that it holds, as a base or a field.
    pub fn contents(&self, id: ClassId) -> Vec<ClassId> {
        fn held(ty: &abi::Type) -> Option<ClassId> {
            match ty {
                abi::Type::Class(id) => Some(*id),
                abi::Type::Array(element, _) => held(element),
                _ => None,
            }
        }
        self.closure(id, |class| {
            let fields = class.fields.iter().filter_map(|field| held(&field.ty));
            class.bases.iter().map(|base| base.class).chain(fields).collect()
        })
    }

    fn closure(&self, id: ClassId, next: impl Fn(&abi::Class) -> Vec<ClassId>) -> Vec<ClassId> {
        let (mut found, mut done) = (vec![id], 0);
        while let Some(&id) = found.get(done) {
            for id in next(&self.classes[id]) {
                if !found.contains(&id) {
                    found.push(id);
                }
            }
            done += 1;
        }
        found
    }

    fn span(&self, id: ClassId, place: Place) -> Span {
        let record = self.record(id);
        let span = match place {
            Place::Class => None,
            Place::Base(index) => record.bases.get(index).map(|base| base.ty.span()),
            Place::Field(index) => record.fields.get(index).map(|field| field.name.ident.span()),
            Place::Method(index) => {
                Some(record.functions[self.declarations[id][index]].name.ident.span())
            }
        };
        span.unwrap_or(record.name.ident.span())
    }

    /// A field whose size the macro cannot see is an error once a class holds it.
    fn refuse_unseen_fields(&self, unseen: &mut [Option<Error>], errors: &mut Errors) {
        for id in self.ids().filter(|&id| !self.record(id).is_plain) {
            for held in self.contents(id) {
                errors.keep(unseen[held.0].take().map_or(Ok(()), Err));
            }
        }
        // What is left concerns plain structs, which then have no layout.
        for id in self.ids() {
            let inner = self.contents(id).into_iter().find_map(|held| unseen[held].clone());
            unseen[id.0] = inner;
        }
    }

    fn describe_data(&self, id: ClassId, errors: &mut Errors) -> (abi::Class, Option<Error>) {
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
        let mut unseen = None;
        for field in &record.fields {
            let given =
                field.extent.map(|(size, align)| abi::Type::Opaque { size, align, is_pod: true });
            let Some(ty) = given.or_else(|| scope.field_type(&field.ty, pointer_size, 0)) else {
                let message = "the macro cannot see the layout of this type: \
                               add `#[cpp(size = N, align = N)]` to the field";
                unseen.get_or_insert(Error::new(field.ty.span(), message));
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
        let is_opaque = record.is_unit || unseen.is_some() && record.is_plain;
        if let (Some(size), true) = (options.size, is_opaque) {
            let has_vptr = record.functions.iter().any(|function| function.options.is_virtual);
            let size = options.data_size.unwrap_or(size);
            let size = size.saturating_sub(if has_vptr { pointer_size } else { 0 });
            let bytes = abi::Type::Opaque { size, align: 1, is_pod: true };
            class.fields = Vec::from_iter((size > 0).then(|| abi::Field::new("bytes", bytes)));
            (class.align, unseen) = (options.align, None);
        }
        (class, unseen)
    }

    fn describe_methods(&self, id: ClassId) -> Vec<(usize, Method)> {
        let bases = &self.lineage(id)[1..];
        let mut destructors = bases.iter().filter_map(|&base| self.record(base).destructor());
        let inherits_destructor = destructors.any(|destructor| destructor.options.is_virtual);
        let functions = self.record(id).functions.iter().enumerate();
        let described = functions.filter_map(|(index, function)| {
            let options = &function.options;
            let (name, signature) = match function.role {
                Role::Destructor
                    if (options.is_virtual || inherits_destructor) && !options.is_implicit =>
                {
                    ("~".to_owned(), "()".to_owned())
                }
                Role::Ordinary if options.is_virtual => self.identity(function, bases),
                Role::Ordinary => (cpp_name(function), String::new()),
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
    fn identity(&self, function: &Function, bases: &[ClassId]) -> (String, String) {
        if let Some(signature) = &function.options.signature {
            return (cpp_name(function), signature.value());
        }
        let namesakes = bases.iter().flat_map(|&base| &self.record(base).functions);
        let namesakes = namesakes
            .filter(|other| other.options.is_virtual && other.name.ident == function.name.ident);
        let all: Vec<&Function> = [function].into_iter().chain(namesakes).collect();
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
    Some(ident.to_string()).filter(|name| !name.starts_with("_unnamed")).unwrap_or_default()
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
        destructor: provided(|function| function.role == Role::Destructor),
        assignment: if record.options.is_pod { Special::Implicit } else { Special::Provided },
        ..Default::default()
    }
}
