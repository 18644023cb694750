//! Copies what libclang knows into [`Facts`].

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use vtabula_abi::rules::calls::Convention;
use vtabula_abi::{Access, Extent, Target};

use super::facts::{
    self, Base, Declaration, Enum, EnumId, Enumerator, Facts, Field, Function, FunctionId,
    LayoutSource, Layouts, Member, MemberKind, Name, Parameter, Prototype, Record, RecordId,
};
use super::layout::Model;
use super::special::{allocator, body, function_kind, special_members};
use super::syntax::{field_name, is_implicit, qualifiers, scopes, signature, value_names};
use crate::clang::{Cursor, Kind, RefQualifier, Shape, Type};

/// Facts so far, and the nodes that they came from.
pub struct Reader<'u> {
    pub root: Cursor<'u>,
    facts: Facts,
    types: HashMap<Type<'u>, Rc<facts::Type>>,
    identities: HashMap<Type<'u>, usize>,
    record_ids: HashMap<Type<'u>, RecordId>,
    /// The type of each record. Those beyond `facts.records` are still to be described.
    records: Vec<Type<'u>>,
    enum_ids: HashMap<Type<'u>, EnumId>,
    function_ids: HashMap<Cursor<'u>, FunctionId>,
    with_members: HashSet<RecordId>,
    /// The [`value_names`] of the global namespace, and of classes.
    value_names: HashMap<Cursor<'u>, HashSet<String>>,
}

impl<'u> Reader<'u> {
    pub fn new(root: Cursor<'u>, target: Target) -> Self {
        Self {
            root,
            facts: Facts::new(target),
            types: HashMap::new(),
            identities: HashMap::new(),
            record_ids: HashMap::new(),
            records: Vec::new(),
            enum_ids: HashMap::new(),
            function_ids: HashMap::new(),
            with_members: HashSet::new(),
            value_names: HashMap::new(),
        }
    }

    /// The facts, with every record described that has been mentioned.
    pub fn facts(&mut self) -> &Facts {
        while let Some(&ty) = self.records.get(self.facts.records.len()) {
            let record = self.describe_record(ty);
            self.facts.records.push(record);
        }
        &self.facts
    }

    /// Reads the members of a class and of its bases. Tells whether any were not read yet.
    pub fn read_members(&mut self, class: RecordId) -> bool {
        if self.with_members.contains(&class) {
            return false;
        }
        for record in self.facts().ancestors(class).into_iter().rev() {
            if self.with_members.insert(record) {
                self.read_own_members(record);
            }
        }
        true
    }

    fn read_own_members(&mut self, record: RecordId) {
        let ty = self.records[record.0];
        let definition = definition(ty);
        let is_instance = definition.pattern().is_some();
        let written = definition.members();
        let listed = if definition.is_unlisted_instance() { Vec::new() } else { ty.methods() };
        let methods = listed.into_iter().map(|method| self.function(method)).collect();
        let members = written.iter().map(|&member| self.member(member, is_instance)).collect();
        let friends =
            befriended(&written).filter_map(|one| self.friend(one, is_instance)).collect();
        let described = &mut self.facts.records[record.0];
        described.methods = methods;
        described.members = members;
        described.friends = friends;
    }

    /// Lays out `chosen`, and gives all facts.
    pub fn finish(mut self, chosen: &[RecordId]) -> Facts {
        let mut model = Model::new(self.facts.target, self.root);
        let ids =
            chosen.iter().map(|&record| (record, model.add(self.records[record.0]))).collect();
        let layouts = model.lay_out();
        let sources = model.sources.iter().map(|source| LayoutSource {
            record: self.record(source.ty),
            methods: source
                .methods
                .iter()
                .map(|one| self.function_ids.get(&one.canonical()).copied())
                .collect(),
        });
        let sources = sources.collect();
        self.facts();
        Facts { layouts: Layouts { classes: model.classes, layouts, sources, ids }, ..self.facts }
    }

    pub fn ty(&mut self, ty: Type<'u>) -> Rc<facts::Type> {
        if let Some(known) = self.types.get(&ty) {
            return Rc::clone(known);
        }
        let next = self.identities.len();
        let described = Rc::new(facts::Type {
            identity: *self.identities.entry(ty.bare()).or_insert(next),
            shape: self.shape(ty),
            is_const: ty.is_const(),
            extent: ty.size().zip(ty.align()).map(|(size, align)| Extent { size, align }),
            typedefs: ty.typedef_names(),
            written: self.root.spell(ty),
            canonical: self.root.spell(ty.canonical()),
            bare: self.root.spell(ty.bare()),
        });
        self.types.insert(ty, Rc::clone(&described));
        described
    }

    fn shape(&mut self, ty: Type<'u>) -> facts::Shape {
        match ty.shape() {
            Shape::Void => facts::Shape::Void,
            Shape::Bool => facts::Shape::Bool,
            Shape::Char { signed } => facts::Shape::Char { signed },
            Shape::Integer { signed } => facts::Shape::Integer { signed },
            Shape::Float => facts::Shape::Float,
            Shape::Double => facts::Shape::Double,
            Shape::Pointer(to) => facts::Shape::Pointer(self.ty(to)),
            Shape::Reference(to) => facts::Shape::Reference(self.ty(to)),
            Shape::RvalueReference(to) => facts::Shape::RvalueReference(self.ty(to)),
            Shape::Record => facts::Shape::Record(self.record(ty)),
            Shape::Enum => facts::Shape::Enum(self.enumeration(ty)),
            Shape::Function => facts::Shape::Function(self.prototype(ty, false)),
            Shape::Array(element, length) => facts::Shape::Array(self.ty(element), length),
            Shape::Other => facts::Shape::Other,
        }
    }

    fn prototype(&mut self, function: Type<'u>, takes_this: bool) -> Prototype {
        let is_thiscall =
            takes_this && self.facts.target == Target::I686_MSVC && !function.is_variadic();
        let usual = if is_thiscall { Convention::Thiscall } else { Convention::Cdecl };
        let convention = function.convention();
        Prototype {
            parameters: function.parameters().into_iter().map(|one| self.ty(one)).collect(),
            result: self.ty(function.result()),
            is_variadic: function.is_variadic(),
            convention: if convention == usual { Convention::Default } else { convention },
        }
    }

    /// Numbers a class, which [`facts`](Self::facts) then describes.
    pub fn record(&mut self, ty: Type<'u>) -> RecordId {
        *self.record_ids.entry(ty.bare()).or_insert_with(|| {
            self.records.push(ty.bare());
            RecordId(self.records.len() - 1)
        })
    }

    fn declaration(&mut self, ty: Type<'u>) -> Declaration {
        let definition = definition(ty);
        let name = name(definition);
        let outer =
            definition.parent().filter(|one| matches!(one.kind(), Kind::Class | Kind::Union));
        let (scope, name_there) = match outer {
            Some(outer) => (outer, name.own.clone()),
            None => (self.root, name.qualified()),
        };
        let values = self.value_names.entry(scope).or_insert_with(|| value_names(scope));
        Declaration {
            is_hidden: values.contains(&name_there),
            name,
            ty: self.ty(ty),
            is_anonymous: definition.is_anonymous(),
            outer: outer.map(|outer| self.record(outer.ty())),
        }
    }

    fn enumeration(&mut self, ty: Type<'u>) -> EnumId {
        let ty = ty.bare();
        if let Some(&known) = self.enum_ids.get(&ty) {
            return known;
        }
        // Describing the declaration asks for this number again.
        let id = EnumId(self.facts.enums.len());
        self.enum_ids.insert(ty, id);
        self.facts.enums.push(Enum::default());
        let definition = definition(ty);
        let integer = definition.enum_integer();
        let is_signed = matches!(
            integer.shape(),
            Shape::Integer { signed: true } | Shape::Char { signed: true }
        );
        let enumerators =
            definition.children().into_iter().filter(|one| one.kind() == Kind::Enumerator);
        let enumerators = enumerators
            .map(|one| Enumerator { name: name(one), value: one.enumerator_value(is_signed) });
        self.facts.enums[id.0] = Enum {
            declaration: self.declaration(ty),
            integer: self.ty(integer),
            enumerators: enumerators.collect(),
        };
        id
    }

    fn describe_record(&mut self, ty: Type<'u>) -> Record {
        let definition = definition(ty);
        // An instance that is not instantiated has no members yet, whatever its template has.
        let (methods, members) = match ty.size() {
            Some(_) => (ty.methods(), definition.members()),
            None => Default::default(),
        };
        let bases = ty.bases().into_iter().map(|base| Base {
            record: self.record(base.ty()),
            is_virtual: base.is_virtual_base(),
            access: base.access(),
        });
        let bases = bases.collect();
        let mut declared = members.iter().copied().chain(befriended(&members));
        let declaration = self.declaration(ty);
        Record {
            bases,
            declares_begin: declared.any(|one| one.name() == "begin"),
            is_beside_begin: self.is_beside_begin(&declaration.name),
            declaration,
            is_union: definition.kind() == Kind::Union,
            is_abstract: definition.is_abstract(),
            is_final: members.iter().any(|one| one.kind() == Kind::Final),
            is_pod: ty.is_pod(),
            is_instance: definition.template().is_some(),
            has_unlisted_bases: definition.is_unlisted_instance()
                && members.iter().any(|one| one.kind() == Kind::Base),
            has_trivial_abi: members.iter().any(|one| one.kind() == Kind::OtherAttribute)
                && definition.head().contains("trivial_abi"),
            template_arguments: ty
                .template_arguments()
                .into_iter()
                .map(|one| self.ty(one))
                .collect(),
            fields: ty.fields().into_iter().map(|field| self.field(field)).collect(),
            has_virtual_function: methods.iter().any(|one| one.is_virtual()),
            special: special_members(&methods, &members),
            allocators: methods.iter().filter_map(|&one| allocator(one)).collect(),
            methods: Vec::new(),
            members: Vec::new(),
            friends: Vec::new(),
        }
    }

    fn is_beside_begin(&mut self, class: &Name) -> bool {
        let values = self.value_names.entry(self.root).or_insert_with(|| value_names(self.root));
        let begin_within =
            |depth| [&class.scopes[..depth], &["begin".to_owned()]].concat().join("::");
        // Some of the scopes may be classes.
        !class.is_in_std()
            && (0..=class.scopes.len()).any(|depth| values.contains(&begin_within(depth)))
    }

    /// Notes what a range-for finds in a class.
    pub fn add_range(&mut self, class: Type<'u>, item: Type<'u>, is_const: bool) {
        let (class, item) = (self.record(class), self.ty(item));
        self.facts.ranges.insert(class, facts::Range { item, is_const });
    }

    fn field(&mut self, field: Cursor<'u>) -> Field {
        Field {
            name: Name { own: field_name(field), ..name(field) },
            ty: self.ty(field.ty()),
            natural_align: field.ty().canonical().align(),
            bit_offset: field.bit_offset(),
            bit_width: field.bit_width(),
            is_mutable: field.is_mutable(),
        }
    }

    /// `is_of_template` if the member is written in the template that its class is made from.
    fn member(&mut self, member: Cursor<'u>, is_of_template: bool) -> Member {
        let kind = match member.kind() {
            Kind::Method => MemberKind::Function { overrides: !member.overridden().is_empty() },
            Kind::FunctionTemplate => MemberKind::FunctionTemplate,
            Kind::Using => MemberKind::Using(member.source(false)),
            Kind::Typedef => MemberKind::Typedef,
            Kind::TypeTemplate => MemberKind::TypeTemplate,
            Kind::OtherDeclaration if !member.name().is_empty() => MemberKind::VariableTemplate,
            Kind::Variable if is_of_template => MemberKind::DataOfInstance,
            Kind::Enum if is_of_template && member.is_anonymous() => MemberKind::DataOfInstance,
            Kind::Class | Kind::Union if is_of_template && member.is_anonymous() => {
                MemberKind::Other
            }
            Kind::Class | Kind::Union | Kind::Enum if is_of_template => MemberKind::TypeOfInstance,
            Kind::Variable => MemberKind::Variable(self.ty(member.ty())),
            Kind::Class | Kind::Union | Kind::Enum => {
                self.ty(member.ty()).declared().map_or(MemberKind::Other, MemberKind::Type)
            }
            _ => MemberKind::Other,
        };
        Member { name: name(member), kind }
    }

    /// What a friend declaration names, if it is a function that nothing has declared before.
    fn friend(&mut self, friend: Cursor<'u>, is_of_template: bool) -> Option<Member> {
        if friend.canonical() != friend {
            return None;
        }
        let kind = match friend.kind() {
            Kind::FunctionTemplate => MemberKind::FriendTemplate,
            Kind::Function if is_of_template => MemberKind::FriendOfInstance,
            Kind::Function => MemberKind::Friend(self.function(friend)),
            _ => return None,
        };
        Some(Member { name: Name { access: Access::Public, ..name(friend) }, kind })
    }

    pub fn function(&mut self, function: Cursor<'u>) -> FunctionId {
        let function = function.canonical();
        if let Some(&known) = self.function_ids.get(&function) {
            return known;
        }
        let class = function.parent().filter(|_| function.kind() != Kind::Function).map(Cursor::ty);
        let parameters = function.parameters().into_iter().map(|parameter| Parameter {
            name: parameter.name(),
            ty: self.ty(parameter.ty()),
            has_default: parameter.has_default(),
        });
        let described = Function {
            parameters: parameters.collect(),
            name: name(function),
            kind: function_kind(function),
            class: class.map(|class| self.record(class)),
            prototype: self.prototype(function.ty(), class.is_some() && !function.is_static()),
            signature: signature(function),
            qualifiers: qualifiers(function),
            body: body(function),
            is_implicit: is_implicit(function),
            is_const: function.is_const(),
            takes_rvalue: function.ty().ref_qualifier() == Some(RefQualifier::RValue),
            is_noexcept: function.is_noexcept(),
            is_virtual: function.is_virtual(),
            is_pure: function.is_pure(),
            is_final: function.has(Kind::Final),
            overridden: function.overridden().into_iter().map(|one| self.function(one)).collect(),
            returned_field: function
                .returned_field()
                .and_then(|field| class?.fields().iter().position(|&one| one == field)),
        };
        let id = FunctionId(self.facts.functions.len());
        self.facts.functions.push(described);
        self.function_ids.insert(function, id);
        id
    }
}

fn definition(ty: Type<'_>) -> Cursor<'_> {
    ty.definition().expect("a class or enum has a declaration")
}

/// What the friend declarations among `members` name.
fn befriended<'u>(members: &[Cursor<'u>]) -> impl Iterator<Item = Cursor<'u>> {
    members.iter().filter(|member| member.kind() == Kind::Friend).flat_map(|one| one.children())
}

pub fn name(declaration: Cursor<'_>) -> Name {
    Name {
        own: declaration.name(),
        scopes: scopes(declaration),
        place: declaration.place(),
        comment: declaration.comment(),
        access: declaration.access(),
    }
}
