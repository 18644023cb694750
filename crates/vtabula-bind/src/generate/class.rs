//! Declares a class, with its bases, fields and members.

use std::collections::{HashMap, HashSet};

use super::Generator;
use super::classify::standard;
use super::families::{IN_PLACE, empty_scope};
use super::function::{attribute, block, docs, paragraphs};
use super::hierarchy::Declared;
use super::members::{Owner, documentation};
use super::names::{is_reserved, snake};
use super::overloads::Overloads;
use super::storage::Part;
use crate::clang::{Access, Cursor, Kind, Type};
use crate::text::doc_lines;

impl<'u> Generator<'_, 'u> {
    /// Starts on the functions of a class.
    pub fn owner(&mut self, class: Type<'u>) -> Owner<'u> {
        let (cpp, name) = (self.types.cpp(class), self.types.name(class));
        let scope = self.hierarchy.position(class).map(|at| self.families.scopes[at].clone());
        Owner {
            class: Some(class),
            // The length keeps `A::b_c` apart from `A_b::c`, and from a free function.
            symbol: format!("{}_{}{name}", self.prefix, name.len()),
            built: Ok(cpp.clone()),
            cpp,
            is_plain: self.hierarchy.is_plain(class),
            scope: scope.unwrap_or_else(empty_scope),
            items: Vec::new(),
        }
    }

    /// A class that is not plain: in full if it is of the hierarchy, else as a value of its size.
    pub fn declare_class(&mut self, class: Type<'u>, definition: Cursor<'u>) -> Vec<String> {
        let name = self.types.name(class);
        let cpp_name = definition.spell(class);
        let mut owner = self.owner(class);
        let declared = self.hierarchy.get(class);
        let facts = self.named.type_facts(class);
        self.assert_layout(&owner, class);

        let mut options = vec![format!("name = {cpp_name:?}")];
        if declared.is_some() {
            options
                .extend(self.rtti_name(&owner, class).map(|name| format!("rtti_name = {name:?}")));
        }
        let (size, align) = (class.size().unwrap_or(1), class.align().unwrap_or(1));
        options.push(format!("size = {size}, align = {align}"));
        if let Some(Declared { storage, .. }) = declared {
            options.extend(storage.alignas.map(|bytes| format!("alignas = {bytes}")));
            options.extend(storage.pack.map(|bytes| format!("pack = {bytes}")));
        }
        let flags = [
            (declared.is_some_and(|class| class.storage.is_pod), "pod"),
            (
                declared.is_some_and(|class| self.hierarchy.model.classes[class.id].is_final),
                "final",
            ),
            (
                declared.is_some_and(|class| class.layout.is_polymorphic)
                    && !self.named.has("rtti"),
                "no_rtti",
            ),
            (facts.send, "send"),
            (facts.sync, "sync"),
            (facts.single_thread, "single_thread"),
        ];
        options.extend(flags.iter().filter(|flag| flag.0).map(|flag| flag.1.to_owned()));
        options.extend(self.allocation(&owner, class));

        let mut lines = docs(&documentation(definition, &cpp_name));
        lines.extend(attribute(options));
        match declared {
            Some(declared) => lines
                .extend(block(&format!("pub struct {name}"), self.fields(&mut owner, declared))),
            None => lines.push(format!("pub struct {name};")),
        }
        self.bind_members(&mut owner, class, definition);
        if declared.is_some() {
            let so_far: Vec<_> = lines.iter().chain(owner.items.iter().flatten()).collect();
            let obstacles = self.hide_inherited(class, definition, &so_far);
            owner.items.extend(obstacles);
        }
        paragraphs(vec![lines, block(&format!("impl {name}"), paragraphs(owner.items))])
    }

    fn fields(&mut self, owner: &mut Owner<'u>, class: &Declared<'u>) -> Vec<String> {
        let mut lines = Vec::new();
        for base in class.ty.bases() {
            let ty = self.types.name(base.ty());
            let name = owner.scope.claim(&[snake(&format!("as {ty}"))], "");
            let kind = if base.is_virtual_base() { "virtual" } else { "base" };
            let visibility = if base.access() == Access::Private { "" } else { "pub " };
            lines.extend([format!("#[cpp({kind})]"), format!("{visibility}{name}: {ty},")]);
        }
        let methods = class.ty.methods().into_iter().filter(|one| one.kind() == Kind::Method);
        let methods: Vec<_> = methods.map(|method| snake(&method.name())).collect();
        for &Part { field, offset, size, align } in &class.storage.parts {
            let typed = field.and_then(|field| Some((field, self.types.stored(field.ty())?)));
            lines.extend(typed.iter().flat_map(|(field, _)| docs(&doc_lines(&field.comment()))));
            lines.push(format!("#[cpp(size = {size}, align = {align})]"));
            lines.push(match typed {
                Some((field, ty)) => {
                    // A method keeps its name, since it is the more likely to be used.
                    let wishes = [snake(&field.name()), snake(&format!("{} field", field.name()))];
                    let first = usize::from(methods.contains(&wishes[0]) || wishes[0] == "new");
                    format!("pub {}: {ty},", owner.scope.claim(&wishes[first..], IN_PLACE))
                }
                None => format!("_bytes_{offset}: (),"),
            });
        }
        lines
    }

    /// Binds all of a class's functions if it was named or is of the hierarchy, and else only those
    /// that a value needs.
    pub fn bind_members(&mut self, owner: &mut Owner<'u>, class: Type<'u>, definition: Cursor<'u>) {
        let is_structured = self.hierarchy.get(class).is_some();
        let wants_all =
            (is_structured || self.named.request_for(class).is_some()) && standard(class).is_none();
        let mut destructor =
            if owner.is_plain { vec![] } else { self.bind_destructor(owner, class) };
        if wants_all {
            self.bind_implicit_constructor(owner, class);
        }
        if !owner.is_plain {
            self.bind_copiers(owner, class);
        }
        let mut methods = class.methods();
        if self.is_msvc() {
            // MSVC orders slots by where each name first appears, in any declaration.
            let mut first = HashMap::new();
            definition
                .members()
                .iter()
                .zip(0..)
                .for_each(|(one, at)| _ = first.entry(one.name()).or_insert(at));
            methods.sort_by_cached_key(|method| {
                first.get(&method.name()).copied().unwrap_or(usize::MAX)
            });
        }
        methods.extend(inherited_constructors(class, definition));
        let overloads = Overloads::of(&methods);
        for method in methods {
            if method.kind() == Kind::Destructor {
                owner.items.push(std::mem::take(&mut destructor));
            } else if let Some(family) = self.families.get(method) {
                self.bind_virtual(owner, method, family);
            } else if wants_all && is_ordinary(method) {
                self.bind_direct(owner, method, &overloads);
            }
        }
        owner.items.push(destructor);
        self.bind_helpers(owner, class);
        if wants_all {
            self.bind_data(owner, class, definition);
        }
        for member in definition.members().into_iter().filter(|_| wants_all) {
            if member.kind() == Kind::FunctionTemplate && is_offered(member) {
                let name = format!("{}::{}", definition.spell(class), member.name());
                owner.items.push(self.report(member, name, "it is a template", false));
            }
        }
    }
}

/// The constructors that `using Base::Base` brings in, and that no own one hides.
fn inherited_constructors<'u>(class: Type<'u>, definition: Cursor<'u>) -> Vec<Cursor<'u>> {
    let constructors =
        |class: Type<'u>| class.methods().into_iter().filter(|one| one.kind() == Kind::Constructor);
    let inherits = |one: &Cursor<'u>| one.kind() == Kind::Using && one.name() == definition.name();
    let usings: Vec<_> = definition.members().into_iter().filter(inherits).collect();
    let bases = class.bases();
    let mut inherited = Vec::new();
    for base in bases.iter().map(|base| base.ty().bare()) {
        let Some(declaration) = base.declaration() else { continue };
        let mut sources = usings.iter().map(|using| using.source(false));
        if sources.any(|source| bases.len() == 1 || source.contains(&declaration.name())) {
            inherited.extend(constructors(base).chain(inherited_constructors(base, declaration)));
        }
    }
    let mut taken: HashSet<_> = constructors(class).map(|one| one.ty().parameters()).collect();
    inherited.retain(|one| !one.parameters().is_empty() && taken.insert(one.ty().parameters()));
    inherited
}

/// Whether a member is meant for the class's users.
pub fn is_offered(member: Cursor<'_>) -> bool {
    member.access() != Access::Private && !is_reserved(&member.name())
}

/// Whether a method is bound by its own name, rather than through an option or not at all.
fn is_ordinary(method: Cursor<'_>) -> bool {
    let name = method.name();
    let is_allocator = ["operator new", "operator delete"].contains(&name.trim_end_matches("[]"));
    let is_copier = method.is_copy_constructor() || method.is_move_constructor();
    // Whether an implicit assignment is declared yet depends on what other code has used.
    let is_implicit =
        (method.is_copy_assignment() || method.is_move_assignment()) && method.is_defaulted();
    is_offered(method) && !(is_allocator || is_copier || is_implicit)
}
