//! What follows from a class's declarations and layout: how it is destroyed, passed and subclassed.

use std::collections::HashSet;

use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Ident, LitStr, Type};
use vtabula_abi::{
    self as abi, Abi, Arch, ClassId, Member, Primitive, SlotState, SubobjectId, Upcast,
};

use super::program::Program;
use super::syntax::{Function, Receiver, Role, for_abi};
use super::types::{self, Passing, Scope, argument_of};

/// How an object of exactly one class is destroyed.
pub enum Destruction<'a> {
    Trivial,
    /// By the destructor's `shim` or `link_name`.
    Direct(&'a Function),
    Virtual,
}

/// A base, or the class itself, that a C++ constructor builds for a subclass.
pub struct Part {
    pub class: ClassId,
    pub offset: u64,
}

/// A slot that a method of the trait fills.
pub struct Place {
    pub table: usize,
    pub slot: usize,
    pub result: Upcast,
}

/// A virtual method as a subclass sees it.
pub struct Virtual<'a> {
    /// Its name in the trait.
    pub name: Ident,
    pub overrider: abi::Function,
    pub function: &'a Function,
    pub places: Vec<Place>,
    /// The table and slot of the base's version.
    pub inherited: Option<(usize, usize)>,
    pub is_required: bool,
}

/// The types that a search has met, by their place in the syntax.
type Seen = HashSet<*const Type>;

/// The most integer registers that the arguments may take where a trampoline shifts them.
const AARCH64_SPARE_REGISTERS: usize = 7;

impl Program {
    pub fn link_name<'a>(&self, function: &'a Function) -> Option<&'a LitStr> {
        for_abi(&function.options.link_name, self.abi())
    }

    pub fn has_symbol(&self, function: &Function) -> bool {
        function.options.shim.is_some() || self.link_name(function).is_some()
    }

    /// Whether the class or anything that it holds has a function like that, or a `UniquePtr`.
    fn needs_code(&self, id: ClassId, is_it: impl Fn(&Function) -> bool) -> bool {
        self.contents(id).into_iter().map(|id| self.record(id)).any(|record| {
            record.functions.iter().any(&is_it)
                || record.fields.iter().any(|field| argument_of(&field.ty, "UniquePtr").is_some())
        })
    }

    pub fn destruction(&self, id: ClassId) -> Option<Destruction<'_>> {
        let layout = self.layout(id);
        if let Some(destructor) = self.record(id).destructor().filter(|f| self.has_symbol(f)) {
            Some(Destruction::Direct(destructor))
        } else if layout.has_virtual_destructor {
            // GCC leaves an abstract class's slots empty.
            (!layout.is_abstract).then_some(Destruction::Virtual)
        } else {
            let is_trivial = !self.needs_code(id, |function| function.role == Role::Destructor);
            is_trivial.then_some(Destruction::Trivial)
        }
    }

    /// The class whose `operator new` name lookup finds: one that no other hides.
    pub fn allocator(&self, id: ClassId) -> Option<ClassId> {
        let mut declaring = self.lineage(id);
        declaring.retain(|&id| self.record(id).options.new.is_some());
        let is_hidden = |id| declaring.iter().any(|&other| self.lineage(other)[1..].contains(id));
        declaring.iter().find(|id| !is_hidden(*id)).copied()
    }

    fn has_public_destructor(&self, id: ClassId) -> bool {
        self.record(id).destructor().is_none_or(|destructor| !destructor.options.is_protected)
    }

    pub fn is_concrete(&self, id: ClassId) -> bool {
        !self.layout(id).is_abstract
            && self.has_public_destructor(id)
            && self.destruction(id).is_some()
    }

    pub fn deletes_virtually(&self, id: ClassId) -> bool {
        self.layout(id).has_virtual_destructor && self.has_public_destructor(id)
    }

    pub fn can_be_owned(&self, id: ClassId) -> bool {
        let is_exact = self.record(id).options.is_final || !self.layout(id).is_polymorphic;
        self.deletes_virtually(id) || is_exact && self.is_concrete(id)
    }

    /// Whether the declarations show that C++ passes the class by address.
    pub fn is_nontrivial(&self, id: ClassId) -> bool {
        let is_dynamic = |id| {
            let layout = self.layout(id);
            layout.is_polymorphic || !layout.virtual_bases.is_empty()
        };
        self.needs_code(id, |f| matches!(f.role, Role::Destructor | Role::Copy | Role::Move))
            || self
                .contents(id)
                .into_iter()
                .any(|id| is_dynamic(id) || self.record(id).options.is_nontrivial)
    }

    /// Whether a class result's address travels otherwise than as a parameter.
    pub fn needs_trampoline(&self) -> bool {
        self.abi() == Abi::Itanium && self.target.arch() != Arch::X86_64
    }

    /// Why Rust cannot use the C++ convention for a function on this target, if it cannot.
    pub fn convention_fault(&self, owner: Option<ClassId>, function: &Function) -> Option<String> {
        let scope = self.scope(owner);
        let is_indirect = |ty| matches!(self.passing(scope, ty), Passing::Object | Passing::Unique);
        let parameters = || function.parameters.iter().map(|(_, ty)| ty);
        let result = function.result.as_ref().filter(|_| !function.is_constructor());

        let classes = |ty| scope.record(ty).filter(|&id| !self.record(id).is_plain);
        if let Some(id) =
            parameters().chain(result).filter_map(classes).find(|&id| !self.is_nontrivial(id))
        {
            return Some(format!(
                "nothing shows that `{}` is non-trivial for calls: declare its destructor, mark it \
                 `nontrivial`, or make it a `#[repr(C)]` struct",
                self.record(id).name.ident
            ));
        }
        if self.abi() == Abi::Msvc {
            if self.target.arch() == Arch::X86 && parameters().any(is_indirect) {
                return Some("32-bit MSVC builds a class argument on the stack".to_owned());
            }
            let limit = if self.target.arch() == Arch::X86_64 { 8 } else { 0 };
            let may_use_register = |&id: &ClassId| {
                let layout = self.layout(id);
                layout.size <= limit
                    && !layout.is_polymorphic
                    && !self.needs_code(id, |f| matches!(f.role, Role::Copy | Role::Move))
            };
            if parameters().filter_map(classes).any(|id| may_use_register(&id)) {
                return Some(
                    "MSVC passes a small class without a copy constructor in a register".to_owned(),
                );
            }
        } else if self.target.arch() == Arch::Aarch64 && result.is_some_and(is_indirect) {
            let registers: usize = parameters().map(|ty| self.integer_registers(scope, ty)).sum();
            if registers + usize::from(function.has_receiver()) > AARCH64_SPARE_REGISTERS {
                return Some(
                    "it returns a class and may take over seven integer registers".to_owned(),
                );
            }
        }
        None
    }

    /// At least as many as an AArch64 argument takes. One that needs an even register takes all.
    fn integer_registers(&self, scope: Scope<'_>, ty: &Type) -> usize {
        let is_paired = |id| self.try_layout(id).is_some_and(|layout| layout.align >= 16);
        match (self.passing(scope, ty), scope.number(ty)) {
            (_, Some(Primitive::Float | Primitive::Double)) => 0,
            (_, Some(Primitive::Int128)) => 8,
            (Passing::Plain, _) if scope.record(ty).is_some_and(is_paired) => 8,
            (Passing::Plain, _) => 2,
            _ => 1,
        }
    }

    /// Whether overrides on two threads could race on the C++ parts of an object. Its members do not
    /// tell, as a `safe` function of any crate may take the class.
    pub fn base_may_race(&self, id: ClassId) -> bool {
        let lineage = || self.lineage(id).into_iter().map(|id| self.record(id));
        !self.record(id).options.is_single_thread
            && !lineage().any(|record| record.options.is_sync)
            && lineage().any(|record| record.has_constructor())
    }

    /// Whether an override could hand C++ a pointer that nothing keeps valid.
    pub fn hands_out_pointers(&self, owner: ClassId, function: &Function) -> bool {
        let scope = self.scope(owner);

        // `safe` vouches for the lifetime of a reference, but not for the pointers behind it.
        let result = function.result.as_ref().map(|ty| {
            let (scope, ty) = scope.resolve(ty);
            let borrowed =
                types::pointee(ty).filter(|_| function.is_safe && types::is_reference(ty));
            (scope, borrowed.unwrap_or(ty))
        });
        result.is_some_and(|(scope, ty)| self.may_hold_pointer(scope, ty, &mut HashSet::new()))
            || function
                .parameters
                .iter()
                .any(|(_, ty)| self.may_take_pointer(scope, ty, &mut HashSet::new()))
    }

    /// Whether safe code can store a pointer through a value of the type.
    fn may_take_pointer(&self, scope: Scope<'_>, ty: &Type, seen: &mut Seen) -> bool {
        let (scope, ty) = scope.resolve(ty);
        if !seen.insert(ty) {
            return false;
        }
        let written = types::exclusively_borrowed(ty).or_else(|| argument_of(ty, "Cell"));
        match (written, ty, scope.record(ty)) {
            (Some(written), ..) => self.may_hold_pointer(scope, written, &mut HashSet::new()),
            (_, Type::Array(array), _) => self.may_take_pointer(scope, &array.elem, seen),
            (_, _, Some(id)) if self.record(id).is_plain => {
                let mut fields = self.record(id).fields.iter();
                fields.any(|field| self.may_take_pointer(self.scope(id), &field.ty, seen))
            }
            _ => {
                let borrowed = types::pointee(ty).filter(|_| types::is_reference(ty));
                let held =
                    || ["MaybeUninit", "ManuallyDrop"].iter().find_map(|w| argument_of(ty, w));
                match borrowed.or_else(held) {
                    Some(inner) => self.may_take_pointer(scope, inner, seen),
                    None => !self.is_inert(scope, ty),
                }
            }
        }
    }

    /// Whether the type is known to give safe code nothing to store into.
    fn is_inert(&self, scope: Scope<'_>, ty: &Type) -> bool {
        let mut incomplete = scope.sources.iter().flat_map(|source| &source.module.incomplete);
        let is_named =
            |name: &Ident| name == "PhantomData" || incomplete.any(|known| known.ident == *name);
        scope.number(ty).is_some()
            || types::pointee(ty).is_some()
            || types::is_function_pointer(ty)
            || types::is_unit(ty)
            || matches!(self.passing(scope, ty), Passing::Object | Passing::Unique)
            || types::last_name(ty).is_some_and(is_named)
    }

    fn may_hold_pointer(&self, scope: Scope<'_>, ty: &Type, seen: &mut Seen) -> bool {
        let (scope, ty) = scope.resolve(ty);
        let owns = argument_of(argument_of(ty, "Option").unwrap_or(ty), "Own").is_some();
        if owns || scope.number(ty).is_some() || !seen.insert(ty) {
            return false;
        }
        match (ty, scope.record(ty), self.passing(scope, ty)) {
            (_, _, Passing::Object | Passing::Unique) => false,
            (Type::Array(array), ..) => self.may_hold_pointer(scope, &array.elem, seen),
            (_, Some(id), _) => {
                let mut fields = self.record(id).fields.iter();
                fields.any(|field| self.may_hold_pointer(self.scope(id), &field.ty, seen))
            }
            _ => true,
        }
    }

    /// The parts to build for a subclass, in order; or why there can be none.
    pub fn parts(&self, id: ClassId) -> Result<Vec<Part>, String> {
        let layout = self.layout(id);
        if self.record(id).options.is_final {
            return Err("it is `final`".to_owned());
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

    fn add_parts(&self, id: ClassId, at: SubobjectId, parts: &mut Vec<Part>) -> Result<(), String> {
        let subobject = self.layout(id).subobject(at);
        let (class, record) = (subobject.class, self.record(subobject.class));
        let name = &record.name.ident;
        if record.has_constructor() && !record.is_plain {
            if class != id && !self.layout(class).virtual_bases.is_empty() {
                return Err(format!(
                    "`{name}` has virtual bases, so it needs a constructor of its own"
                ));
            }
            parts.push(Part { class, offset: subobject.offset });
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
    pub fn inherited_slots(&self, id: ClassId, parts: &[Part]) -> Vec<usize> {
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

    /// The virtual methods that a subclass has slots for, `final` ones included.
    pub fn virtuals(&self, id: ClassId, parts: &[Part]) -> Vec<Virtual<'_>> {
        let inherited_slots = self.inherited_slots(id, parts);
        let implemented: Vec<ClassId> =
            parts.iter().flat_map(|part| self.lineage(part.class)).collect();
        let mut virtuals: Vec<Virtual<'_>> = Vec::new();
        for (table, vtable) in self.layout(id).vtables.iter().enumerate() {
            for (index, slot) in vtable.slots.iter().enumerate() {
                let overrider = slot.overrider;
                let function = self.declaration(overrider).filter(|f| f.is_bound_virtual());
                let Some(function) = function.filter(|_| slot.state != SlotState::Unused) else {
                    continue;
                };
                let known = virtuals
                    .iter()
                    .position(|known| self.share_override(known.overrider, overrider));
                let known = known.unwrap_or_else(|| {
                    let (name, places) = (function.name.ident.clone(), Vec::new());
                    let (inherited, is_required) = (None, false);
                    virtuals.push(Virtual {
                        name,
                        overrider,
                        function,
                        places,
                        inherited,
                        is_required,
                    });
                    virtuals.len() - 1
                });
                let entry = &mut virtuals[known];
                let result = self.result_adjustment(slot);
                entry.places.push(Place { table, slot: index, result });
                let is_inherited = slot.state == SlotState::Callable
                    && index < inherited_slots[table]
                    && implemented.contains(&overrider.class);
                entry.is_required |= !is_inherited;
                if is_inherited && result.is_identity() {
                    entry.inherited.get_or_insert((table, index));
                }
            }
        }
        self.make_names_unique(&mut virtuals);
        virtuals
    }

    /// Whether one override can take the calls of two methods. Namesakes that override nothing in
    /// common may differ in any way, so they must have the same type.
    fn share_override(&self, first: abi::Function, second: abi::Function) -> bool {
        let [Some(one), Some(other)] = [first, second].map(|f| f.declaration(&self.classes)) else {
            return false;
        };
        let is_namesake =
            |method: &abi::Method| (&method.name, &method.signature) == (&one.name, &one.signature);
        let has_common_root = || {
            let mut common = self.lineage(first.class);
            let theirs = self.lineage(second.class);
            common.retain(|class| theirs.contains(class));
            common.iter().any(|&class| self.classes[class].methods.iter().any(is_namesake))
        };
        let spell = |f: abi::Function| self.declaration(f).map(|d| self.rust_signature(f.class, d));
        is_namesake(other)
            && one.returns == other.returns
            && (has_common_root() || spell(first) == spell(second))
    }

    /// Text that two methods share only if they have the same type in Rust.
    fn rust_signature(&self, owner: ClassId, function: &Function) -> String {
        let Function { is_safe, throws, receiver, generics, parameters, result, .. } = function;
        let receiver = match receiver {
            Receiver::Shared(lifetime) => quote!(&#lifetime),
            _ => quote!(*),
        };
        let (types, bounds) = (parameters.iter().map(|(_, ty)| ty), &generics.where_clause);
        let tokens = quote!(#is_safe #throws #generics (#receiver #(, #types)*) #result #bounds);
        self.scope(owner).spell(tokens)
    }

    fn result_adjustment(&self, slot: &abi::Slot) -> Upcast {
        if slot.state == SlotState::Callable {
            return slot.return_adjustment;
        }
        // A pure slot has no thunk, so the engine gives it no adjustment.
        let returns = |function: abi::Function| function.declaration(&self.classes)?.returns;
        let adjustment = || {
            let layout = self.try_layout(returns(slot.overrider)?)?;
            Some(layout.upcast(layout.subobjects_of(returns(slot.introduced_by)?).next()?))
        };
        adjustment().unwrap_or_default()
    }

    fn make_names_unique(&self, virtuals: &mut [Virtual<'_>]) {
        let mut taken = HashSet::new();
        for entry in virtuals {
            let class = snake_case(&self.record(entry.overrider.class).name.ident);
            while !taken.insert(entry.name.clone()) {
                entry.name = format_ident!("{}_{class}", entry.name);
            }
        }
    }

    /// The first of the destructor's slots in a table.
    pub fn destructor_slot(table: &abi::Vtable) -> Option<usize> {
        table.slots.iter().position(|slot| slot.overrider.member == Member::Destructor)
    }

    /// The C++ name; or for a class that C++ does not know, one that no other class has.
    pub fn unique_name(&self, id: ClassId) -> String {
        let options = &self.record(id).options;
        if options.is_join {
            format!("{}::{}", self.sources[self.scope(id).index].identity, options.cpp_name)
        } else {
            options.cpp_name.clone()
        }
    }

    /// The name by which RTTI knows the class. `None` if it cannot be worked out.
    pub fn rtti_name(&self, id: ClassId) -> Option<String> {
        let options = &self.record(id).options;
        if let Some(given) = for_abi(&options.rtti_name, self.abi()) {
            let given = given.value();
            return Some(
                given
                    .strip_prefix(".?AV")
                    .or(given.strip_prefix(".?AU"))
                    .unwrap_or(&given)
                    .to_owned(),
            );
        }
        let name = self.unique_name(id);
        let names: Vec<&str> = name.trim_start_matches("::").split("::").collect();
        let is_identifier = |name: &&str| name.chars().all(|c| c.is_alphanumeric() || c == '_');
        names.iter().all(is_identifier).then(|| mangle(&names, self.abi()))
    }
}

fn mangle(names: &[&str], abi: Abi) -> String {
    if abi == Abi::Msvc {
        // Innermost first. One of the first ten names that comes again is written as its number.
        let (mut mangled, mut seen) = (String::new(), Vec::new());
        for name in names.iter().rev() {
            if let Some(index) = seen.iter().take(10).position(|earlier| *earlier == name) {
                mangled += &index.to_string();
            } else {
                seen.push(name);
                mangled += &format!("{name}@");
            }
        }
        return mangled + "@";
    }
    let (prefix, rest) = match names {
        ["std", rest @ ..] if !rest.is_empty() => ("St", rest),
        _ => ("", names),
    };
    let counted: String = rest.iter().map(|name| format!("{}{name}", name.len())).collect();
    if rest.len() == 1 { format!("{prefix}{counted}") } else { format!("N{prefix}{counted}E") }
}

pub fn snake_case(name: &Ident) -> String {
    let (mut snake, mut follows_lowercase) = (String::new(), false);
    for letter in name.unraw().to_string().chars() {
        if letter.is_uppercase() && follows_lowercase {
            snake.push('_');
        }
        follows_lowercase = letter.is_lowercase();
        snake.extend(letter.to_lowercase());
    }
    snake
}
