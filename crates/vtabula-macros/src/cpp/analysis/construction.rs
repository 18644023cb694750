//! Which C++ constructors build the object of a subclass.

use vtabula_abi::{ClassId, SubobjectId};

use crate::cpp::program::Program;

/// A base, or the class itself, that a C++ constructor builds for a subclass.
pub struct ConstructedPart {
    pub class: ClassId,
    pub offset: u64,
}

impl Program {
    /// The parts to build for a subclass, in order; or why there can be none.
    pub fn parts(&self, id: ClassId) -> Result<Vec<ConstructedPart>, String> {
        let layout = self.layout(id);
        if self.record(id).options.is_final {
            return Err("it is `final`".to_owned());
        }
        if !self.allows_new(id) {
            return Err("it forbids `new`, and a subclass lives on the heap".to_owned());
        }
        let mut parts = Vec::new();
        let virtual_bases = layout.virtual_bases.iter().map(|base| base.subobject);
        if !self.record(id).has_constructor() {
            for base in virtual_bases {
                self.add_parts(id, base, &mut parts)?;
            }
        }
        self.add_parts(id, SubobjectId::COMPLETE, &mut parts).map(|()| parts)
    }

    fn add_parts(
        &self,
        id: ClassId,
        at: SubobjectId,
        parts: &mut Vec<ConstructedPart>,
    ) -> Result<(), String> {
        let subobject = self.layout(id).subobject(at);
        let (class, record) = (subobject.class, self.record(subobject.class));
        let name = &record.name.ident;
        if record.has_constructor() && !record.is_plain {
            if class != id && !self.layout(class).virtual_bases.is_empty() {
                return Err(format!(
                    "`{name}` has virtual bases, so it needs a constructor of its own"
                ));
            }
            parts.push(ConstructedPart { class, offset: subobject.offset });
        } else if self.classes[class].fields.is_empty() {
            for &base in
                subobject.bases.iter().filter(|&&base| !self.layout(id).subobject(base).is_virtual)
            {
                self.add_parts(id, base, parts)?;
            }
        } else {
            return Err(format!("`{name}` has data, and no constructor is declared for it"));
        }
        Ok(())
    }

    /// How many slots of each of the class's tables a part's constructor supplies.
    pub fn inherited_slots(&self, id: ClassId, parts: &[ConstructedPart]) -> Vec<usize> {
        let supplied = |offset| {
            let mut tables = parts.iter().flat_map(|part| {
                self.layout(part.class)
                    .vtables
                    .iter()
                    .map(|table| (part.offset + table.offset, table))
            });
            tables.find(|(at, _)| *at == offset).map_or(0, |(_, table)| table.slots.len())
        };
        self.layout(id).vtables.iter().map(|table| supplied(table.offset)).collect()
    }
}
