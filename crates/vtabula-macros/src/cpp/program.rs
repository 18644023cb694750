//! All the modules together: their records as one list, laid out for the target.

use proc_macro2::{Span, TokenStream};
use quote::quote;

use syn::spanned::Spanned;
use syn::{Error, LitStr, Result, Type};
use vtabula_abi::{self as abi, Abi, ClassId, Layout, Member, Place, Target};

use super::Errors;
use super::imports::Source;
use super::scope::Scope;
use super::syntax::{Field, Function, FunctionKind, Record};
use super::types::{Passing, argument_of};

pub struct Program {
    pub target: Target,
    /// The first is the module being expanded.
    pub sources: Vec<Source>,
    /// For each record, its module and its index there.
    locations: Vec<(usize, usize)>,
    pub classes: Vec<abi::Class>,
    /// For each of a class's `methods`, its index among the record's `functions`.
    declarations: Vec<Vec<usize>>,
    /// A plain struct may lack one, if no class holds it.
    layouts: Vec<Option<Layout>>,
}

impl Program {
    pub fn new(target: Target, sources: Vec<Source>) -> Result<Self> {
        let locations = sources.iter().enumerate().flat_map(|(source, Source { module, .. })| {
            (0..module.records.len()).map(move |index| (source, index))
        });
        let locations = locations.collect();
        let mut program = Self {
            target,
            sources,
            locations,
            classes: Vec::new(),
            declarations: Vec::new(),
            layouts: Vec::new(),
        };

        let mut errors = Errors::default();
        let mut unknown_layouts = Vec::new();
        for id in program.ids() {
            let (class, unknown_layout) = program.describe_data(id, &mut errors);
            program.classes.push(class);
            unknown_layouts.push(unknown_layout);
        }
        program.refuse_unknown_layouts(&mut unknown_layouts, &mut errors);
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
            program.layouts.push(layout.ok().filter(|_| unknown_layouts[id].is_none()));
        }
        errors.finish().map(|()| program)
    }

    pub fn ids(&self) -> impl Iterator<Item = ClassId> + use<> {
        (0..self.locations.len()).map(ClassId)
    }

    /// The records of the module being expanded.
    pub fn own_ids(&self) -> impl Iterator<Item = ClassId> + use<> {
        (0..self.sources[0].module.records.len()).map(ClassId)
    }

    pub fn abi(&self) -> Abi {
        self.target.abi()
    }

    pub fn record(&self, id: ClassId) -> &Record {
        let (source, index) = self.locations[id];
        &self.sources[source].module.records[index]
    }

    /// The names that the module of that record sees; or the module being expanded, for `None`.
    pub fn scope(&self, id: impl Into<Option<ClassId>>) -> Scope<'_> {
        Scope { sources: &self.sources, index: id.into().map_or(0, |id| self.locations[id].0) }
    }

    /// The record's name, as the module being expanded can write it.
    pub fn path(&self, id: ClassId) -> TokenStream {
        let (module, name) =
            (&self.sources[self.locations[id].0].path, &self.record(id).name.ident);
        quote!(#module #name)
    }

    pub fn link_name<'a>(&self, function: &'a Function) -> Option<&'a LitStr> {
        function.options.link_name.get(self.abi())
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
        match self.declarations[id].iter().position(is_it) {
            Some(index) if function.kind != FunctionKind::Destructor => Member::Method(index),
            _ => Member::Destructor,
        }
    }

    /// Whether it is a `safe` field whose method gives a `&Cell`.
    pub fn is_cell(&self, id: ClassId, field: &Field) -> bool {
        field.is_safe && self.passing(self.scope(id), &field.ty) != Passing::Object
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
    pub fn class_and_bases(&self, id: ClassId) -> Vec<ClassId> {
        self.reachable(id, |class| class.bases.iter().map(|base| base.class).collect())
    }

    /// The class and all that it holds, as a base or a field.
    pub fn class_and_contents(&self, id: ClassId) -> Vec<ClassId> {
        let held = |ty: &abi::Type| match ty.elements() {
            (&abi::Type::Class(id), _) => Some(id),
            _ => None,
        };
        self.reachable(id, |class| {
            let fields = class.fields.iter().filter_map(|field| held(&field.ty));
            class.bases.iter().map(|base| base.class).chain(fields).collect()
        })
    }

    /// `id` and all that `next` leads to from it, breadth first.
    fn reachable(&self, id: ClassId, next: impl Fn(&abi::Class) -> Vec<ClassId>) -> Vec<ClassId> {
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
    fn refuse_unknown_layouts(&self, unknown_layouts: &mut [Option<Error>], errors: &mut Errors) {
        for id in self.ids().filter(|&id| !self.record(id).is_plain) {
            for held in self.class_and_contents(id) {
                if let Some(error) = unknown_layouts[held.0].take() {
                    errors.push(error);
                }
            }
        }
        // What is left concerns plain structs, which then have no layout.
        for id in self.ids() {
            let inner = self
                .class_and_contents(id)
                .into_iter()
                .find_map(|held| unknown_layouts[held].clone());
            unknown_layouts[id.0] = inner;
        }
    }
}
