//! Which virtual bases get a vtordisp: a word by which thunks correct `this` during construction.

use crate::engine::Context;
use crate::id_map::IdSet;
use crate::overriders::SignatureId;
use crate::{ClassId, Method, Special};

/// A virtual base has one if it has in a base, or if a class with a declared constructor or
/// destructor overrides a function that the virtual base introduces.
pub(super) fn mark(cx: &mut Context<'_>, id: ClassId) {
    let (class, layout) = (&cx.classes[id], &cx.layouts[id]);
    if layout.virtual_bases.is_empty() {
        return;
    }
    let inherited = class.bases.iter().flat_map(|base| &cx.layouts[base.class].virtual_bases);
    let mut marked: IdSet<ClassId> =
        inherited.filter(|base| base.has_vtordisp).map(|base| base.class).collect();

    let special = class.special;
    let constructors =
        [special.default_constructor, special.copy_constructor, special.other_constructors];
    if constructors != [Special::Implicit; 3]
        || special.destructor != Special::Implicit
        || class.methods.iter().any(Method::is_destructor)
    {
        let own = cx.virtuals_by_key(id);
        for (declaration, function) in cx.inherited(id) {
            let is_overridden =
                own.get(&function.key).is_some_and(|&at| !cx.virtuals[id][at].is_pure);
            if is_overridden && !function.overrides && function.key != SignatureId::DESTRUCTOR {
                marked.insert(layout.subobject(layout.subobject(declaration.subobject).root).class);
            }
        }
    }
    for base in &mut cx.layouts[id].virtual_bases {
        base.has_vtordisp = marked.contains(&base.class);
    }
}
