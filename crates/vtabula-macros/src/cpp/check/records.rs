//! Options of a class that contradict each other, or its layout.

use vtabula_abi::support::SHARED_PREFIX;
use vtabula_abi::{ClassId, Primitive};

use super::Checker;
use crate::cpp::program::Program;
use crate::cpp::syntax::Standard;

impl Checker<'_> {
    pub(super) fn record(&mut self, id: ClassId) {
        let program = self.program;
        let record = program.record(id);
        let (options, name) = (&record.options, &record.name.ident);
        let mut refuse = |message: String| self.errors.add(name.span(), message);

        let found = program.try_layout(id).map(|layout| (layout.size, layout.align));
        if let (Some(given), Some(found)) = (options.size.zip(options.align), found)
            && given != found
        {
            let ((size, align), target) = (found, program.target);
            refuse(format!(
                "as declared, `{name}` has size {size} and alignment {align} on {target}"
            ));
        }
        if let Some(container) = &options.standard {
            return self.container(id, container);
        }
        if record.is_plain {
            if options.has_trivial_copy.is_some() {
                refuse("only a class states whether its copy is trivial".to_owned());
            }
            return;
        }
        if options.is_aggregate.is_some() {
            refuse("only a `#[repr(C)]` struct states whether it is an aggregate".to_owned());
        }
        if options.has_trivial_copy == Some(true) && program.layout(id).is_polymorphic {
            refuse("a class with virtual methods has no trivial copy".to_owned());
        }
        let (has_new, has_delete) = (options.new.is_some(), options.delete.is_some());
        if has_new && (options.no_new || options.no_delete) || has_delete && options.no_delete {
            refuse("an operator cannot be both given and forbidden".to_owned());
        } else if has_new != has_delete && !options.no_new {
            refuse("give both `new` and `delete`".to_owned());
        }
        if record.has_constructor() && program.destruction(id).is_none() {
            refuse(format!(
                "`{name}` has a constructor, so it needs `fn drop(&mut self);` with a `link_name` \
                 or `shim`"
            ));
        }
        let only_joins = record.fields.is_empty() && record.functions.is_empty();
        if options.is_join && (options.is_named || !only_joins) {
            refuse("a `join` has only bases: no C++ name, no data and no functions".to_owned());
        }
        if record.bases.len() > 1 && only_joins && !options.is_join && !options.is_named {
            refuse(format!(
                "casts go by name: write `#[cpp(join)]` if C++ does not know `{name}`, and \
                 `#[cpp(name = \"{name}\")]` if it does"
            ));
        }
        self.threads(id);
        self.packing(id);
    }

    fn container(&mut self, id: ClassId, Standard { symbol, element }: &Standard) {
        let program = self.program;
        let record = program.record(id);
        let (options, name) = (&record.options, &record.name.ident);
        let mut refuse = |message: String| self.errors.add(name.span(), message);

        let scope = program.scope(id);
        let is_string = |id| {
            program.record(id).options.standard.as_ref().is_some_and(|it| it.element.is_none())
        };
        let is_element = |ty| {
            scope.record(ty).is_some_and(is_string)
                || scope.number(ty).is_some_and(|it| it != Primitive::Bool)
        };
        if !record.is_unit
            || record.is_plain
            || options.size.is_none()
            || !record.functions.is_empty()
        {
            refuse("a `string` or `vector` states its `size`, and has no members".to_owned());
        } else if !element.as_ref().is_none_or(is_element) {
            refuse("the `element` of a `vector` is a number or a `string`".to_owned());
        } else if symbol.value().starts_with(SHARED_PREFIX)
            && program.library_of_symbol(id).is_none()
        {
            refuse(format!(
                "a symbol that starts with `{SHARED_PREFIX}` is shared by all modules, and this one \
                     is not that of a container with this `size` and `element` on {}",
                program.target
            ));
        }
    }

    fn threads(&mut self, id: ClassId) {
        let program = self.program;
        let record = program.record(id);
        let (options, name) = (&record.options, &record.name.ident);
        let mut refuse = |message: String| self.errors.add(name.span(), message);

        // C++ does not know a join, so no promise on one of its bases can cover the others.
        let parts =
            if options.is_join { program.parts(id).unwrap_or_default() } else { Vec::new() };
        let mut check_inherited =
            |promise: &str, is_stated: bool, holds: fn(&Program, ClassId) -> bool| {
                if !is_stated
                    && holds(program, id)
                    && let Some(part) = parts.iter().find(|part| !holds(program, part.class))
                {
                    let part = &program.record(part.class).name.ident;
                    refuse(format!("one base makes `{name}` `{promise}`, which `{part}` is not"));
                }
            };
        check_inherited("send", options.is_send, Program::is_send);
        check_inherited("sync", options.is_sync, Program::is_sync);

        let is_shared = |id: &ClassId| {
            let options = &program.record(*id).options;
            options.is_send || options.is_sync
        };
        if let Some(shared) = program.class_and_bases(id).into_iter().find(is_shared)
            && options.is_single_thread
        {
            let shared = &program.record(shared).name.ident;
            refuse(format!("`{name}` cannot be `single_thread`, as `{shared}` crosses threads"));
        }
        let has_cell = |&id: &ClassId| {
            program.record(id).fields.iter().any(|field| program.is_cell(id, field))
        };
        if let Some(holder) = program.class_and_contents(id).into_iter().find(has_cell)
            && program.is_sync(id)
        {
            let holder = &program.record(holder).name.ident;
            refuse(format!(
                "`{name}` cannot be `sync`, as a `safe` field of `{holder}` is a `Cell`"
            ));
        }
    }

    /// A reference to a field must be aligned, and reach no other field.
    fn packing(&mut self, id: ClassId) {
        let program = self.program;
        let (record, layout) = (program.record(id), program.layout(id));
        let misaligned = layout.subobjects.iter().find(|base| {
            let (held, align) =
                (program.record(base.class), program.layout(base.class).non_virtual_align);
            held.fields.iter().any(|field| field.is_safe)
                && (layout.align < align || !base.offset.is_multiple_of(align))
        });
        if let Some(base) = misaligned {
            let base = &program.record(base.class).name.ident;
            let message = format!("packing misaligns the base `{base}`, which has a `safe` field");
            self.errors.add(record.name.ident.span(), message);
        }
        for field in record.fields.iter().filter(|f| f.no_unique_address && program.is_cell(id, f))
        {
            self.errors
                .add(field.name.ident.span(), "a field that may share its bytes cannot be `safe`");
        }
        let is_packed = record.options.is_packed || record.options.pack.is_some();
        for field in record.fields.iter().filter(|f| f.is_safe && (is_packed || f.is_packed)) {
            self.errors.add(field.name.ident.span(), "a packed field cannot be `safe`");
        }
    }
}
