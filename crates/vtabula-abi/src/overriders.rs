//! Which functions are virtual, and the final overrider of each in every subobject.

use std::collections::HashMap;

use crate::engine::Context;
use crate::id_map::IdMap;
use crate::subobjects::Embedding;
use crate::{ClassId, Error, ErrorKind, Function, Member, Method, Place, SubobjectId};

/// A name and signature. A function overrides those of its bases that have its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SignatureId(usize);

impl SignatureId {
    pub const DESTRUCTOR: Self = Self(0);
}

#[derive(Default)]
pub(crate) struct SignatureIds<'a>(HashMap<(&'a str, &'a str), SignatureId>);

impl<'a> SignatureIds<'a> {
    fn of(&mut self, method: &'a Method) -> SignatureId {
        if method.is_destructor() {
            return SignatureId::DESTRUCTOR;
        }
        let next = SignatureId(self.0.len() + 1);
        *self.0.entry((&method.name, &method.signature)).or_insert(next)
    }
}

/// A virtual function, as one class declares it.
#[derive(Clone, Copy)]
pub(crate) struct Virtual {
    pub function: Function,
    pub place: Place,
    pub key: SignatureId,
    pub returns: Option<ClassId>,
    pub is_pure: bool,
    pub is_deleted: bool,
    pub is_final: bool,
    /// Some base has a virtual function with this key.
    pub overrides: bool,
}

/// A virtual function of one subobject.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Declaration {
    pub subobject: SubobjectId,
    /// An index into the virtual functions of that subobject's class.
    pub index: usize,
}

impl Declaration {
    pub fn own(index: usize) -> Self {
        Self { subobject: SubobjectId::COMPLETE, index }
    }

    pub fn within(self, embedding: &Embedding) -> Self {
        Self { subobject: embedding.of(self.subobject), ..self }
    }
}

/// The virtual functions that a class declares, in order, with an implicit destructor last.
pub(crate) fn declared<'a>(
    cx: &Context<'a>,
    keys: &mut SignatureIds<'a>,
    id: ClassId,
) -> Result<Vec<Virtual>, Error> {
    let class = &cx.classes[id];
    let mut functions: Vec<Virtual> = Vec::with_capacity(class.methods.len() + 1);
    let mut by_key = IdMap::default();
    for (at, method) in class.methods.iter().enumerate() {
        let key = keys.of(method);
        let member =
            if key == SignatureId::DESTRUCTOR { Member::Destructor } else { Member::Method(at) };
        let function = Function { class: id, member };
        // Templates and using-declarations can look alike here, but neither is virtual.
        let earlier = *by_key.entry(key).or_insert(at);
        if earlier != at && (method.is_virtual || class.methods[earlier].is_virtual) {
            let message = format!("`{}` is declared twice", function.name(cx.classes));
            return Err(Error::new(id, Place::Method(at), ErrorKind::Invalid, message));
        }
        functions.push(Virtual {
            function,
            place: Place::Method(at),
            key,
            returns: method.returns,
            is_pure: method.is_pure,
            is_deleted: method.is_deleted,
            is_final: method.is_final,
            overrides: false,
        });
    }

    for (_, inherited) in cx.inherited(id) {
        if inherited.key == SignatureId::DESTRUCTOR {
            by_key.entry(SignatureId::DESTRUCTOR).or_insert_with(|| {
                let function = Function { class: id, member: Member::Destructor };
                let (place, is_pure, is_final) = (Place::Class, false, false);
                functions.push(Virtual { function, place, is_pure, is_final, ..*inherited });
                functions.len() - 1
            });
        }
        if let Some(&at) = by_key.get(&inherited.key) {
            functions[at].overrides = true;
            check_override(cx, &functions[at], inherited)?;
        }
    }

    let is_virtual = |function: &Virtual| {
        function.overrides
            || matches!(function.place, Place::Method(at) if class.methods[at].is_virtual)
    };
    if let Some(plain) = functions.iter().find(|f| !is_virtual(f) && (f.is_pure || f.is_final)) {
        let marked = if plain.is_pure { "pure" } else { "final" };
        let message = format!("`{}` is {marked}, but not virtual", plain.function.name(cx.classes));
        return Err(Error::new(id, plain.place, ErrorKind::Invalid, message));
    }
    functions.retain(is_virtual);
    Ok(functions)
}

fn check_override(cx: &Context<'_>, own: &Virtual, inherited: &Virtual) -> Result<(), Error> {
    let (kind, fault) = if inherited.is_final {
        (ErrorKind::Final, "which is final")
    } else if own.is_deleted != inherited.is_deleted {
        (ErrorKind::Invalid, "but only one of them is deleted")
    } else {
        return Ok(());
    };
    let [name, inherited] = [own, inherited].map(|f| f.function.name(cx.classes));
    let message = format!("`{name}` overrides `{inherited}`, {fault}");
    Err(Error::new(own.function.class, own.place, kind, message))
}

/// The final overrider of every virtual function of every subobject of one class.
#[derive(Default)]
pub(crate) struct Overriders {
    /// Where each subobject's functions start in `all`.
    starts: Vec<usize>,
    all: Vec<Declaration>,
}

impl Overriders {
    pub fn of(&self, declaration: Declaration) -> Declaration {
        self.all[self.starts[declaration.subobject.0] + declaration.index]
    }

    pub fn all(&self) -> &[Declaration] {
        &self.all
    }

    /// Each root and its non-virtual bases form a tree, in which the outermost declaration of a key
    /// overrides the rest. Only a subobject that has the root as a virtual base can override that.
    pub fn find(cx: &Context<'_>, id: ClassId) -> Result<Self, Error> {
        let layout = &cx.layouts[id];
        let mut found = Self::default();
        let mut outermost: IdMap<(SubobjectId, SignatureId), Declaration> = IdMap::default();
        let mut above_virtual_bases: IdMap<SignatureId, Vec<Declaration>> = IdMap::default();
        let ends = tree_ends(cx, id);
        for subobject in layout.subobject_ids() {
            found.starts.push(found.all.len());
            let (class, root) =
                (layout.subobject(subobject).class, layout.subobject(subobject).root);
            for (index, function) in cx.virtuals[class].iter().enumerate() {
                let declaration = Declaration { subobject, index };
                let outer = outermost.entry((root, function.key)).or_insert(declaration);
                if ends[outer.subobject.0] < subobject {
                    *outer = declaration;
                }
                if *outer == declaration && !cx.layouts[class].virtual_bases.is_empty() {
                    above_virtual_bases.entry(function.key).or_default().push(declaration);
                }
                found.all.push(*outer);
            }
        }

        let covers = |outer: Declaration, inner: Declaration| {
            let root = layout.subobject(layout.subobject(inner.subobject).root);
            cx.virtual_base(layout.subobject(outer.subobject).class, root.class).is_some()
        };
        let mut settled: IdMap<(SubobjectId, SignatureId), Option<Declaration>> = IdMap::default();
        for overrider in &mut found.all {
            let (inner, root) = (*overrider, layout.subobject(overrider.subobject).root);
            if root == SubobjectId::COMPLETE {
                continue;
            }
            let key = cx.function(id, inner).key;
            if let Some(known) = settled.get(&(root, key)) {
                *overrider = known.unwrap_or(inner);
                continue;
            }
            let candidates = above_virtual_bases.get(&key).into_iter().flatten().copied();
            let mut rivals = candidates.filter(|&outer| covers(outer, inner));
            let best =
                rivals.clone().reduce(|best, next| if covers(next, best) { next } else { best });
            if let Some(best) = best {
                if let Some(rival) = rivals.find(|&rival| rival != best && !covers(best, rival)) {
                    return Err(ambiguous(cx, id, [inner, best, rival]));
                }
                *overrider = best;
            }
            settled.insert((root, key), best);
        }
        Ok(found)
    }
}

/// For each subobject, the last of itself and its direct and indirect non-virtual bases.
fn tree_ends(cx: &Context<'_>, id: ClassId) -> Vec<SubobjectId> {
    let layout = &cx.layouts[id];
    let mut ends: Vec<SubobjectId> = layout.subobject_ids().collect();
    for subobject in layout.subobject_ids().rev() {
        if let Some(parent) = layout.subobject(subobject).parent {
            ends[parent.0] = ends[parent.0].max(ends[subobject.0]);
        }
    }
    ends
}

fn ambiguous(cx: &Context<'_>, id: ClassId, declarations: [Declaration; 3]) -> Error {
    let [function, first, second] =
        declarations.map(|declaration| cx.function(id, declaration).function.name(cx.classes));
    let rivals = if first == second {
        format!("`{first}` overrides it in two subobjects")
    } else {
        format!("both `{first}` and `{second}` override it")
    };
    let name = &cx.classes[id].name;
    let message = format!("`{name}` has no unique final overrider for `{function}`: {rivals}");
    Error::new(id, Place::Class, ErrorKind::AmbiguousOverrider, message)
}
