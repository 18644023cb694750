//! The Itanium C++ ABI: <https://itanium-cxx-abi.github.io/cxx-abi/abi.html>.

mod bit_fields;
mod empty;
mod header;
mod pod;
mod primary;
mod record;
mod slots;
mod vtables;
mod vtt;

use crate::engine::{Context, LayoutRules, per_class};
use crate::{Class, ClassId, Error};

/// What a class's bases and members must remember beyond their layouts.
#[derive(Default)]
struct ClassInfo {
    pod: pod::PodTraits,
    /// The size of its largest empty subobject, itself included; 0 without any.
    largest_empty: u64,
    /// Some class has it as a virtual base.
    is_virtual_base: bool,
    header: header::VcallAndVbaseOffsets,
    slots: Vec<slots::SlotInfo>,
}

pub(crate) struct Itanium {
    infos: Vec<ClassInfo>,
}

impl Itanium {
    pub fn new(classes: &[Class]) -> Self {
        let mut infos: Vec<ClassInfo> = per_class(classes);
        for base in classes.iter().flat_map(|class| &class.bases).filter(|base| base.is_virtual) {
            if let Some(infos) = infos.get_mut(base.class.0) {
                infos.is_virtual_base = true;
            }
        }
        Self { infos }
    }
}

impl LayoutRules for Itanium {
    fn place(&mut self, cx: &mut Context<'_>, id: ClassId) -> Result<(), Error> {
        self.infos[id].pod = pod::PodTraits::of(cx, &self.infos, id);
        cx.layouts[id].primary_base = primary::choose(cx, id);
        record::place(cx, &self.infos, id)?;
        self.infos[id].largest_empty = match &cx.layouts[id] {
            layout if layout.is_empty => layout.size,
            _ => empty::largest_part(cx, &self.infos, id),
        };
        if cx.is_dynamic(id) {
            let header = header::VcallAndVbaseOffsets::of(cx, &self.infos, id);
            header.set_lookups(cx, id);
            self.infos[id].header = header;
        }
        Ok(())
    }

    fn fill_tables(&mut self, cx: &mut Context<'_>, id: ClassId) -> Result<(), Error> {
        if cx.is_dynamic(id) {
            (self.infos[id].slots, cx.layouts[id].virtual_calls) =
                slots::assign(cx, &self.infos, id)?;
            vtt::fill(cx, &self.infos, id)?;
        }
        Ok(())
    }
}
