//! Turns clang's classes into the layout engine's, and checks the engine's answers against clang.

mod field;
mod special;

use std::collections::HashMap;

use vtabula_abi::{Base, Class, ClassId, Layout, Method, Special, Target};

use super::facts::LayoutFault;
use super::syntax::{signature, unlisted_ancestor};
use crate::clang::{Cursor, Kind, Shape, Type};

/// A growing set of classes, closed under "derives from" and "holds".
pub struct Model<'u> {
    pub target: Target,
    pub classes: Vec<Class>,
    pub sources: Vec<ClassSource<'u>>,
    root: Cursor<'u>,
    ids: HashMap<Type<'u>, ClassId>,
}

/// The declarations behind a [`Class`].
pub struct ClassSource<'u> {
    pub ty: Type<'u>,
    pub definition: Cursor<'u>,
    pub fields: Vec<Cursor<'u>>,
    /// One for each of [`Class::methods`].
    pub methods: Vec<Cursor<'u>>,
}

impl<'u> Model<'u> {
    pub fn new(target: Target, root: Cursor<'u>) -> Self {
        Self { target, classes: Vec::new(), sources: Vec::new(), root, ids: HashMap::new() }
    }

    /// Adds a complete class, and all that it needs.
    pub fn add(&mut self, ty: Type<'u>) -> ClassId {
        let id = self.id(ty);
        while let Some(source) = self.sources.get(self.classes.len()) {
            let class = self.describe(source.ty, source.definition);
            self.classes.push(class);
        }
        id
    }

    /// Numbers a class, which `add` then describes.
    pub(super) fn id(&mut self, ty: Type<'u>) -> ClassId {
        let ty = ty.bare();
        *self.ids.entry(ty).or_insert_with(|| {
            let definition = ty.definition().expect("a class has a declaration");
            self.sources.push(ClassSource {
                ty,
                definition,
                fields: ty.fields(),
                methods: Vec::new(),
            });
            ClassId(self.sources.len() - 1)
        })
    }

    fn describe(&mut self, ty: Type<'u>, definition: Cursor<'u>) -> Class {
        let members = definition.members();
        let has = |kind| members.iter().any(|member| member.kind() == kind);
        let mut class = Class::new(self.root.spell(ty));
        class.is_union = definition.kind() == Kind::Union;
        class.is_final = has(Kind::Final);
        class.is_packed = has(Kind::Packed);
        // `alignas` can hold any expression, and the class's alignment has the same effect.
        class.align = ty.align().filter(|_| has(Kind::Aligned));
        class.is_gnu_aligned = class.align.is_some() && !definition.head().contains("alignas(");
        for attribute in members.iter().filter(|member| member.kind() == Kind::OtherAttribute) {
            match attribute.place() {
                None => class.pack = Some(field::packing(ty, definition)),
                Some(_) => class.empty_bases |= definition.head().contains("(empty_bases)"),
            }
        }
        for base in ty.bases() {
            let (is_virtual, access) = (base.is_virtual_base(), base.access());
            class.bases.push(Base { class: self.id(base.ty()), is_virtual, access });
        }
        class.fields = ty.fields().into_iter().map(|one| field::describe(self, one, ty)).collect();
        class.special = special::members(ty, &members);
        let methods = ty.methods().into_iter().filter(|_| !definition.is_unlisted_instance());
        let methods = methods.filter(|method| match method.kind() {
            Kind::Constructor => false,
            // The engine adds an implicit one itself.
            Kind::Destructor => class.special.destructor != Special::Implicit,
            _ => method.is_virtual() || !method.is_defaulted(),
        });
        let usings = members.iter().copied().filter(|member| member.kind() == Kind::Using);
        let mut functions: Vec<_> = methods.chain(usings).collect();
        // Only a using-declaration needs moving; implicit members have no place and stay last.
        if has(Kind::Using) {
            let positions: HashMap<_, _> =
                members.iter().map(|member| member.place()).zip(0..).collect();
            functions.sort_by_cached_key(|one| {
                positions.get(&one.place()).copied().unwrap_or(usize::MAX)
            });
        }
        class.methods = functions.iter().map(|&function| self.method(function)).collect();
        self.sources[self.classes.len()].methods = functions;
        class
    }

    fn method(&mut self, function: Cursor<'u>) -> Method {
        if function.kind() == Kind::Using {
            return Method::new(function.name(), "");
        }
        let mut method = Method::new(function.name(), signature(function));
        method.is_virtual = function.is_virtual();
        method.is_pure = function.is_pure();
        method.is_deleted = function.is_deleted();
        method.is_final = function.has(Kind::Final);
        if let Shape::Pointer(result) | Shape::Reference(result) | Shape::RvalueReference(result) =
            function.ty().result().shape()
            && method.is_virtual
            && result.shape() == Shape::Record
            && result.size().is_some()
        {
            method.returns = Some(self.id(result));
        }
        method
    }

    /// Lays out every class. One whose layout is not clang's gets an error instead.
    pub fn lay_out(&mut self) -> Vec<Result<Layout, LayoutFault>> {
        let mut layouts = self.checked_layouts();
        // Mending a part can make its class right, or worth another try.
        for _ in 0..layouts.len() {
            let mut has_mended = false;
            for (class, layout) in layouts.iter().enumerate() {
                if layout.is_err() && self.classes[class].pack.is_some() {
                    has_mended |= self.find_packing(class);
                }
            }
            if !has_mended {
                break;
            }
            layouts = self.checked_layouts();
        }
        layouts
    }

    /// libclang shows that a class is under `#pragma pack`, but not the value. This tries each, and
    /// tells whether one makes the class agree with clang.
    fn find_packing(&mut self, class: usize) -> bool {
        let guess = self.classes[class].pack;
        for pack in [16, 8, 4, 2, 1] {
            self.classes[class].pack = Some(pack);
            if self.checked_layouts()[class].is_ok() {
                return true;
            }
        }
        self.classes[class].pack = guess;
        false
    }

    fn checked_layouts(&self) -> Vec<Result<Layout, LayoutFault>> {
        let layouts = vtabula_abi::lay_out_each(&self.classes, self.target);
        let check = |(layout, source): (Result<Layout, vtabula_abi::Error>, &ClassSource<'u>)| {
            if let Some(instance) = unlisted_ancestor(source.ty) {
                return Err(LayoutFault::UnlistedInstance(self.root.spell(instance)));
            }
            let layout = layout.map_err(LayoutFault::Engine)?;
            if agrees(&layout, source) {
                Ok(layout)
            } else {
                Err(LayoutFault::Unexplained(self.root.spell(source.ty)))
            }
        };
        layouts.into_iter().zip(&self.sources).map(check).collect()
    }
}

fn agrees(layout: &Layout, source: &ClassSource<'_>) -> bool {
    let fields = layout.field_bit_offsets.iter().map(|&offset| Some(offset));
    let bases = layout.subobjects[0].bases.iter().map(|&base| layout.subobject(base).offset);
    let is_there =
        |(offset, base)| source.definition.offset_of_base(base).is_none_or(|real| real == offset);
    (Some(layout.size), Some(layout.align)) == (source.ty.size(), source.ty.align())
        && fields.eq(source.fields.iter().map(|field| field.bit_offset()))
        && bases.zip(source.ty.bases()).all(is_there)
}
