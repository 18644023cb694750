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

use crate::engine::{Context, Rules, per_class};
use crate::{Class, ClassId, Error};

/// What a class's bases and members must remember beyond their layouts.
#[derive(Default)]
struct Notes {
    pod: pod::Traits,
    /// The size of its largest empty subobject, itself included; 0 without any.
    largest_empty: u64,
    /// Some class has it as a virtual base.
    is_shared: bool,
    header: header::Shape,
    slots: Vec<slots::Origin>,
}

pub(crate) struct Itanium {
    notes: Vec<Notes>,
}

impl Itanium {
    pub fn new(classes: &[Class]) -> Self {
        let mut notes: Vec<Notes> = per_class(classes);
        for base in classes.iter().flat_map(|class| &class.bases).filter(|base| base.is_virtual) {
            if let Some(notes) = notes.get_mut(base.class.0) {
                notes.is_shared = true;
            }
        }
        Self { notes }
    }
}

impl Rules for Itanium {
    fn place(&mut self, cx: &mut Context<'_>, id: ClassId) -> Result<(), Error> {
        self.notes[id].pod = pod::Traits::of(cx, &self.notes, id);
        cx.layouts[id].primary_base = primary::choose(cx, id);
        record::place(cx, &self.notes, id)?;
        self.notes[id].largest_empty = match &cx.layouts[id] {
            layout if layout.is_empty => layout.size,
            _ => empty::largest_part(cx, &self.notes, id),
        };
        if cx.is_dynamic(id) {
            let header = header::Shape::of(cx, &self.notes, id);
            header.set_lookups(cx, id);
            self.notes[id].header = header;
        }
        Ok(())
    }

    fn fill_tables(&mut self, cx: &mut Context<'_>, id: ClassId) -> Result<(), Error> {
        if cx.is_dynamic(id) {
            (self.notes[id].slots, cx.layouts[id].virtual_calls) =
                slots::assign(cx, &self.notes, id)?;
            vtt::fill(cx, &self.notes, id)?;
        }
        Ok(())
    }
}
