//! Writes the engine's layouts as clang's dumps would.

use vtabula_abi::{
    Abi, Class, ClassId, DynamicAdjustment, Function, HeaderEntry, Layout, Member, Slot, SlotKind,
    SlotState, SubobjectId, Target, ThisAdjustment, Upcast, Vtable,
};

use super::Facts;

pub(super) fn facts(classes: &[Class], layouts: &[Layout], target: Target, id: ClassId) -> Facts {
    let (abi, layout) = (target.abi(), &layouts[id]);
    let mut writer = Writer { classes, layouts, layout, abi, id, facts: Facts::default() };
    writer.record();
    match abi {
        Abi::Itanium => writer.itanium_tables(),
        Abi::Msvc => writer.msvc_tables(),
    }
    writer.facts
}

struct Writer<'a> {
    classes: &'a [Class],
    layouts: &'a [Layout],
    layout: &'a Layout,
    abi: Abi,
    id: ClassId,
    facts: Facts,
}

impl<'a> Writer<'a> {
    fn say(&mut self, topic: &str, line: String) {
        self.facts.about(self.name(self.id), topic).push(line);
    }

    fn name(&self, id: ClassId) -> &'a str {
        &self.classes[id].name
    }

    fn record(&mut self) {
        let layout = self.layout;
        let mut lines = vec![
            format!("empty={}", layout.is_empty),
            format!("sizeof={}", layout.size),
            format!("align={}", layout.align),
            format!("nvsize={}", layout.non_virtual_size),
            format!("nvalign={}", layout.non_virtual_align),
        ];
        if self.abi == Abi::Itanium {
            lines.push(format!("dsize={}", layout.data_size));
        }
        let fields = layout.field_bit_offsets.iter().enumerate();
        lines.extend(fields.map(|(index, bit)| format!("field {index} at bit {bit}")));
        for (index, subobject) in layout.subobjects.iter().enumerate() {
            let (name, offset) = (self.name(subobject.class), subobject.offset);
            let own = &self.layouts[subobject.class];
            if index > 0 {
                let derived = layout.subobject(subobject.parent.unwrap_or(SubobjectId::COMPLETE));
                let derived = &self.layouts[derived.class];
                let primary = derived.primary_base.map(|base| derived.subobject(base));
                // The dump tells a primary base by its class alone.
                let is_primary = primary.is_some_and(|base| base.class == subobject.class);
                let primary = if is_primary { "primary " } else { "" };
                let shared = if subobject.is_virtual { "virtual " } else { "" };
                lines.push(format!("{offset}: {name} ({primary}{shared}base)"));
            }
            if own.has_own_vptr {
                let table = if self.abi == Abi::Msvc { "vftable" } else { "vtable" };
                lines.push(format!("{offset}: ({name} {table} pointer)"));
            }
            if let Some(vbptr) = own.vbptr_offset
                && own.has_own_vbptr
            {
                lines.push(format!("{}: ({name} vbtable pointer)", offset + vbptr));
            }
        }
        for base in layout.virtual_bases.iter().filter(|base| base.has_vtordisp) {
            lines.push(format!(
                "{}: (vtordisp for vbase {})",
                base.offset - 4,
                self.name(base.class)
            ));
        }
        lines.into_iter().for_each(|line| self.say("record", line));
    }

    fn itanium_tables(&mut self) {
        let (layout, name) = (self.layout, self.name(self.id));
        self.group("vtable", &layout.vtables);
        for base in &layout.virtual_bases {
            self.say(
                "vbase offsets",
                format!("{} | {}", self.name(base.class), base.lookup.entry_offset),
            );
        }
        for call in &layout.virtual_calls {
            let function = Function { class: self.id, member: call.member };
            let width = if call.member == Member::Destructor { 2 } else { 1 };
            for slot in call.slot..call.slot + width {
                let kind = entry_point(layout.vtables[0].slots[slot].kind);
                self.say("calls", format!("{slot} | {}{kind}", function.name(self.classes)));
            }
        }
        for group in &layout.construction_vtables {
            let base = layout.subobject(group.subobject);
            let topic = format!("construction vtable '{}', {}", self.name(base.class), base.offset);
            self.group(&topic, &group.vtables);
        }
        for (index, entry) in layout.vtt.iter().enumerate() {
            let (symbol, tables) =
                match entry.group.map(|group| &layout.construction_vtables[group]) {
                    None => (format!("_ZTV{}{name}", name.len()), &layout.vtables),
                    Some(group) => {
                        let base = layout.subobject(group.subobject);
                        let (offset, base) = (base.offset, self.name(base.class));
                        (
                            format!("_ZTC{}{name}{offset}_{}{base}", name.len(), base.len()),
                            &group.vtables,
                        )
                    }
                };
            let address_point = tables[entry.vtable].header.len();
            self.say("vtt", format!("{index} | {symbol} 0 {} {address_point}", entry.vtable));
        }
    }

    fn group(&mut self, topic: &str, tables: &[Vtable]) {
        for table in tables {
            let first = table.address_point - table.header.len();
            for (index, entry) in (first..).zip(self.entries(table)) {
                self.say(topic, format!("{index} | {entry}"));
            }
            for class in self.users(table) {
                let (index, name) = (table.address_point, self.name(class));
                self.say(
                    topic,
                    format!("{index} is the address point of {name}, {}", table.offset),
                );
            }
        }
    }

    /// The classes that share a vptr, from the outermost in.
    fn users(&self, table: &Vtable) -> Vec<ClassId> {
        let outermost = self.layout.subobject(table.subobject).class;
        let chain = std::iter::successors(Some(outermost), |&class| {
            let primary = self.layouts[class].subobject(self.layouts[class].primary_base?);
            let is_here = !primary.is_virtual
                || self.layout.virtual_base(primary.class)?.offset == table.offset;
            is_here.then_some(primary.class)
        });
        chain.collect()
    }

    fn entries(&self, table: &Vtable) -> Vec<String> {
        let header = table.header.iter().map(|entry| match *entry {
            HeaderEntry::VcallOffset(offset) => format!("vcall_offset ({offset})"),
            HeaderEntry::VbaseOffset { offset, .. } => format!("vbase_offset ({offset})"),
            HeaderEntry::OffsetToTop(offset) => format!("offset_to_top ({offset})"),
            HeaderEntry::TypeInfo(class) => format!("{} RTTI", self.name(class)),
            HeaderEntry::Locator { .. } => format!("{} RTTI", self.name(self.id)),
        });
        header.chain(table.slots.iter().map(|slot| self.slot(slot))).collect()
    }

    fn slot(&self, slot: &Slot) -> String {
        let (name, kind) = (slot.overrider.name(self.classes), entry_point(slot.kind));
        let is_pure = slot.overrider.declaration(self.classes).is_some_and(|method| method.is_pure);
        match slot.state {
            SlotState::Pure => format!("{name}{kind} [pure]"),
            SlotState::Deleted => format!("{name} [deleted]"),
            SlotState::Unused => format!("[unused] {name}{}", if is_pure { " [pure]" } else { "" }),
            SlotState::Callable => {
                format!("{name}{kind}{}{}", self.result(slot), this(slot.this_adjustment))
            }
        }
    }

    fn result(&self, slot: &Slot) -> String {
        let Upcast { virtual_base, offset } = slot.return_adjustment;
        if slot.return_adjustment.is_identity() {
            return String::new();
        }
        match (self.abi, virtual_base) {
            (_, None) => format!(" [return adjustment: {offset} non-virtual]"),
            (Abi::Itanium, Some(base)) => format!(
                " [return adjustment: {offset} non-virtual, {} vbase offset offset]",
                base.entry_offset
            ),
            (Abi::Msvc, Some(base)) => {
                let vbptr = match base.pointer_offset {
                    0 => String::new(),
                    offset => format!("vbptr at offset {offset}, "),
                };
                let index = base.entry_offset / 4;
                format!(" [return adjustment: {vbptr}vbase #{index}, {offset} non-virtual]")
            }
        }
    }

    fn msvc_tables(&mut self) {
        let layout = self.layout;
        for table in &layout.vtables {
            let introducer = self.name(*self.users(table).last().expect("a vfptr has a user"));
            for (index, entry) in self.entries(table).into_iter().enumerate() {
                self.say("vftables", format!("{introducer} {index} | {entry}"));
            }
            let symbol = self.symbol("6B", &table.name_path);
            if let [HeaderEntry::Locator { offset, vtordisp_offset }] = table.header[..] {
                self.say("symbols", format!("{symbol} at {offset}, vtordisp {vtordisp_offset}"));
            }
            for (index, slot) in table.slots.iter().enumerate() {
                let class = &self.classes[slot.overrider.class];
                let callee = match slot.overrider.member {
                    _ if slot.state != SlotState::Callable => "_purecall".to_owned(),
                    Member::Method(index) => {
                        format!("{}@{}", class.methods[index].name, class.name)
                    }
                    Member::Destructor => format!("~@{}", class.name),
                };
                self.say("symbols", format!("{symbol} {index} | {callee}"));
            }
        }
        for table in &layout.vbtables {
            let symbol = self.symbol("7B", &table.name_path);
            for (index, entry) in table.entries.iter().enumerate() {
                self.say("vbtables", format!("{symbol} {index} | {}", entry.offset));
            }
        }
        for call in &layout.virtual_calls {
            let function = Function { class: self.id, member: call.member }.name(self.classes);
            let base = (call.vptr.virtual_base)
                .map_or(String::new(), |base| format!("vbtable index {}, ", base.entry_offset / 4));
            let kind = if call.member == Member::Destructor { " [scalar deleting]" } else { "" };
            let way = format!("{base}vfptr at offset {}", call.vptr.offset);
            self.say("calls", format!("{way}: {} | {function}{kind}", call.slot));
        }
    }

    /// A table's symbol without its prefix. A name that has come up before is given by its number.
    fn symbol(&self, kind: &str, path: &[ClassId]) -> String {
        let mut symbol = format!("{}@@{kind}", self.name(self.id));
        let mut known = vec![self.id];
        for &class in path {
            symbol += &match known.iter().position(|&earlier| earlier == class) {
                Some(number) => format!("{number}@"),
                None => {
                    known.push(class);
                    format!("{}@@", self.name(class))
                }
            };
        }
        symbol + "@"
    }
}

fn entry_point(kind: SlotKind) -> &'static str {
    match kind {
        SlotKind::Method => "",
        SlotKind::CompleteDestructor => " [complete]",
        SlotKind::DeletingDestructor => " [deleting]",
        SlotKind::ScalarDeletingDestructor => " [scalar deleting]",
    }
}

fn this(ThisAdjustment { fixed, dynamic }: ThisAdjustment) -> String {
    let steps = match dynamic {
        None if fixed == 0 => return String::new(),
        None => format!("{fixed} non-virtual"),
        Some(DynamicAdjustment::VcallOffset(lookup)) => {
            format!("{fixed} non-virtual, {} vcall offset offset", lookup.entry_offset)
        }
        Some(DynamicAdjustment::Vtordisp { offset, virtual_base: None }) => {
            format!("vtordisp at {offset}, {fixed} non-virtual")
        }
        Some(DynamicAdjustment::Vtordisp { offset, virtual_base: Some(base) }) => format!(
            "vtordisp at {offset}, vbptr at {} to the left, vboffset at {} in the vbtable, \
             {fixed} non-virtual",
            -base.pointer_offset, base.entry_offset
        ),
    };
    format!(" [this adjustment: {steps}]")
}
