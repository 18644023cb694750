//! The vfptrs or vbptrs of a class: which bases they come from, and what their tables are named.

use std::collections::HashMap;

use crate::engine::Context;
use crate::id_map::IdMap;
use crate::subobjects::Embedding;
use crate::{ClassId, Layout, SubobjectId};

/// A class's direct bases.
pub(super) struct Bases(pub Vec<(ClassId, Embedding)>);

impl Bases {
    pub fn of(cx: &Context<'_>, id: ClassId) -> Self {
        let layout = &cx.layouts[id];
        let bases = layout.subobjects[0].bases.iter().map(|&base| {
            let class = layout.subobject(base).class;
            (class, Embedding::new(&cx.layouts[class], layout, base))
        });
        Self(bases.collect())
    }
}

/// One pointer to a table.
pub(super) struct Pointer {
    pub offset: u64,
    /// The outermost subobject that uses it.
    pub subobject: SubobjectId,
    pub name_path: Vec<ClassId>,
    /// Each direct base that has it, by index, and which of that base's tables it points to.
    pub sources: Vec<(usize, usize)>,
}

/// What [`list`] needs to know of a base's table: its pointer's offset, subobject and name path.
pub(super) type Table<'a> = (u64, SubobjectId, &'a [ClassId]);

/// Lists a class's pointers of one kind by offset. `main` is where the one is that the class itself
/// uses, and `tables` gives a base's.
pub(super) fn list<'a, I: Iterator<Item = Table<'a>>>(
    cx: &'a Context<'_>,
    id: ClassId,
    bases: &Bases,
    main: Option<u64>,
    tables: impl Fn(&'a Layout) -> I,
) -> Vec<Pointer> {
    let layout = &cx.layouts[id];
    let mut pointers: Vec<Pointer> = Vec::new();
    let mut by_offset = IdMap::default();
    let mut add = |pointers: &mut Vec<Pointer>, offset, subobject, name_path: &[ClassId]| {
        *by_offset.entry(offset).or_insert_with(|| {
            let subobject = if Some(offset) == main { SubobjectId::COMPLETE } else { subobject };
            let (name_path, sources) = (name_path.to_vec(), Vec::new());
            pointers.push(Pointer { offset, subobject, name_path, sources });
            pointers.len() - 1
        })
    };
    for (base, (class, embedding)) in bases.0.iter().enumerate() {
        let own = &cx.layouts[*class];
        for (table, (offset, subobject, name_path)) in tables(own).enumerate() {
            let within = offset - own.subobject(subobject).offset;
            let subobject = embedding.of(subobject);
            let at = add(
                &mut pointers,
                layout.subobject(subobject).offset + within,
                subobject,
                name_path,
            );
            pointers[at].sources.push((base, table));
        }
    }
    if let Some(main) = main {
        add(&mut pointers, main, SubobjectId::COMPLETE, &[]);
    }
    disambiguate_names(&mut pointers, id, bases);
    pointers.sort_by_key(|pointer| pointer.offset);
    pointers
}

/// Where tables would have one name, each adds the direct base that it first came from, once.
fn disambiguate_names(pointers: &mut [Pointer], id: ClassId, bases: &Bases) {
    while pointers.len() > 1 {
        let mut uses: HashMap<&[ClassId], usize> = HashMap::new();
        for pointer in pointers.iter() {
            *uses.entry(&pointer.name_path).or_default() += 1;
        }
        let additions: Vec<(usize, ClassId)> = (pointers.iter().enumerate())
            .filter_map(|(at, pointer)| {
                let from = pointer.sources.first().map_or(id, |&(base, _)| bases.0[base].0);
                let path = pointer.name_path.as_slice();
                (uses[path] > 1 && path.last() != Some(&from)).then_some((at, from))
            })
            .collect();
        if additions.is_empty() {
            break;
        }
        additions.into_iter().for_each(|(at, from)| pointers[at].name_path.push(from));
    }
}
