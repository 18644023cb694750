//! How objects of a class are allocated, built, copied and destroyed.

use std::collections::HashSet;

use vtabula_abi::{Member, SlotState, Special, SpecialMembers};

use super::Generator;
use super::classify::{Convention, Standard, holds_uncopyable, standard};
use super::families::IN_PLACE;
use super::function::{Call, Function};
use super::lookup::full_name;
use super::members::Owner;
use super::parts::{copiers, may_point_into_itself, memberwise_copy_may_share};
use super::types::{Value, destructor, destructor_key};
use crate::clang::{Access, Cursor, Kind, Shape, Type};
use crate::read::special::is_provided;
use crate::text::cpp_string;

/// Whether only a derived class can build or destroy a complete object.
fn needs_derived_class(class: Type<'_>) -> bool {
    class.declaration().is_some_and(Cursor::is_abstract)
        || destructor(class).is_some_and(|one| one.access() == Access::Protected)
}

impl<'u> Generator<'_, 'u> {
    /// Which special members are written in the source, where that bears on layout: under MSVC.
    fn special(&self, class: Type<'u>) -> Option<SpecialMembers> {
        let declared = self.hierarchy.get(class).filter(|_| self.is_msvc())?;
        Some(self.hierarchy.model.classes[declared.id].special)
    }

    /// Settles what the constructors build, and gives the destructor's declaration.
    pub fn bind_destructor(&mut self, owner: &mut Owner<'u>, class: Type<'u>) -> Vec<String> {
        let declared = destructor(class);
        let layout = self.hierarchy.get(class).map(|class| &class.layout);
        let is_hidden =
            declared.is_some_and(|one| one.access() != Access::Public || one.is_deleted());
        let mut function = Function::new("drop");
        function.is_public = false;
        function.receiver = Some(Value::direct("&mut self", "void*"));
        let flags = [
            (layout.is_some_and(|layout| layout.has_virtual_destructor), "virtual"),
            (layout.is_some() && declared.is_some_and(Cursor::is_pure), "pure"),
            (is_hidden, "protected"),
            (self.special(class).is_some_and(|it| it.destructor == Special::Implicit), "implicit"),
        ];
        function.options =
            flags.iter().filter(|flag| flag.0).map(|flag| flag.1.to_owned()).collect();

        let built = if needs_derived_class(class) {
            self.derived_class(owner)
        } else {
            Ok(owner.cpp.clone())
        };
        let symbol = format!("{}_drop", owner.symbol);
        let built = built.and_then(|built| {
            let call = Call::Evaluate(format!("vtabula_destroy<{built}>(self)"));
            let key = destructor_key(&owner.cpp);
            self.support.add(&key, function.shim(&symbol, &call)).map(|()| built)
        });
        let declaration = function.declaration(built.is_ok().then_some(&symbol));
        owner.built = built.map_err(|reason| format!("its objects cannot be destroyed: {reason}"));
        declaration
    }

    /// Defines a class that adds nothing to `owner` but public constructors and bodies for its pure
    /// functions, and gives its name.
    pub fn derived_class(&mut self, owner: &Owner<'u>) -> Result<String, String> {
        let (name, base) = (owner.helper("derived"), &owner.cpp);
        let declared = owner.class.and_then(|class| self.hierarchy.get(class));
        let declared = declared.ok_or("only a derived class could do so")?;
        let mut code = format!(
            "struct {name} : {base} {{\n  template <class... Arguments>\n  \
             {name}(Arguments&&... all) : vtabula_same<{base}>(static_cast<Arguments&&>(all)...) {{}}\n"
        );
        let mut seen = HashSet::new();
        for slot in declared.layout.vtables.iter().flat_map(|table| &table.slots) {
            let (SlotState::Pure, Member::Method(index)) = (slot.state, slot.overrider.member)
            else {
                continue;
            };
            let method = self.hierarchy.model.sources[slot.overrider.class.0].methods[index];
            let head = self.override_head(method);
            if seen.insert((method.name(), crate::read::signature(method))) {
                let message = format!("pure virtual function called: {}", full_name(method));
                code += &format!("  {head} {{ vtabula_stop({}); }}\n", cpp_string(&message));
            }
        }
        code +=
            &format!("}};\nstatic_assert(sizeof({name}) == sizeof({base}), \"it adds no data\");");
        self.support.add(&name, code).map(|()| name)
    }

    fn override_head(&self, method: Cursor<'u>) -> String {
        let result = self.types.cpp(method.ty().result());
        let start = match method.is_conversion() {
            true => format!("operator {result}"),
            false => format!("{result} ({})", method.name()),
        };
        format!("{start}{} noexcept override", self.types.speller.parameters(method))
    }

    /// Binds the default constructor of a class that declares no constructor, if C++ gives it one.
    pub fn bind_implicit_constructor(&mut self, owner: &mut Owner<'u>, class: Type<'u>) {
        let is_declared = |one: Cursor<'u>| {
            one.kind() == Kind::Constructor && (one.parameters().is_empty() || !one.is_defaulted())
        };
        let facts = self.named.member_facts(class, true);
        let Ok(built) = owner.built.clone() else { return };
        if !facts.skip && !class.methods().into_iter().any(is_declared) {
            let name = owner.scope.claim(&[facts.rename.unwrap_or("new".to_owned())], IN_PLACE);
            let mut function = Function::new(name);
            function.docs = vec!["The implicit default constructor.".to_owned()];
            (function.is_safe, function.throws) =
                (facts.safe || facts.has_safe_class, facts.throws);
            let is_implicit =
                self.special(class).is_some_and(|it| it.default_constructor == Special::Implicit);
            function.options.extend(is_implicit.then(|| "implicit".to_owned()));
            owner.constructs(&mut function);
            _ = self.add_shim(owner, &function, &Call::Construct(built));
        }
    }

    /// Binds the copy and move constructors, where C++ accepts a call of them.
    pub fn bind_copiers(&mut self, owner: &mut Owner<'u>, class: Type<'u>) {
        let copiers = copiers(class);
        let is_usable = |one: &Cursor<'u>| one.access() == Access::Public && !one.is_deleted();
        if owner.built.as_ref() != Ok(&owner.cpp)
            || !(copiers.is_empty() || copiers.iter().any(is_usable))
        {
            return;
        }
        let cpp = owner.cpp.clone();
        let is_declared =
            self.special(class).is_none_or(|it| it.copy_constructor != Special::Implicit);
        let can_copy = !holds_uncopyable(class);
        // Without a move constructor, a move is a copy.
        let can_move = can_copy
            || copiers.iter().any(|one| one.is_move_constructor())
            || copiers.is_empty() && destructor(class).is_none_or(Cursor::is_defaulted);
        let forms = [
            can_copy.then(|| ("copy", "copy", format!("const {cpp}&"))),
            can_move.then(|| ("moved", "move", format!("{cpp}&&"))),
        ];
        for (name, option, source) in forms.into_iter().flatten() {
            let is_copy = option == "copy";
            let mut function = Function::new(name);
            function.docs = vec![format!("The {option} constructor.")];
            function.throws = self.named.copier_facts(class, is_copy).throws && {
                let question = format!("__is_nothrow_constructible({cpp}, {source})");
                self.support.confirm(format!("static_assert({question}, \"\");")).is_err()
            };
            // The macro uses a `copy` or `move` unasked, where no error can be returned.
            let role = if function.throws { "constructor" } else { option };
            function.options = vec![role.to_owned(), "implicit".to_owned()];
            function.options.truncate(if is_declared { 1 } else { 2 });
            // Only an `Own` may be moved from safely, and the macro sees to that.
            function.is_safe =
                (is_copy || !function.throws) && self.is_safe_to_build(class, is_copy);
            function.is_public = is_copy || !function.is_safe;
            function.parameters = vec![("other".to_owned(), Value::direct("&Self", source))];
            function.result = Value::direct("Self", &cpp);
            _ = self.add_shim(owner, &function, &Call::Construct(cpp.clone()));
        }
    }

    /// Whether copying, or else moving, a value runs only code that is known or vouched to be safe.
    pub fn is_safe_to_build(&self, ty: Type<'u>, is_copy: bool) -> bool {
        let ty = ty.bare();
        match standard(ty) {
            Some(Standard::Vector(element)) => !is_copy || self.is_safe_to_build(element, true),
            Some(_) => true,
            None if ty.shape() != Shape::Record => true,
            // An instance that could not be instantiated shows no members, as a trivial class does.
            None if ty.size().is_none() => false,
            None => {
                let facts = self.named.copier_facts(ty, is_copy);
                let is_trivial = self.hierarchy.classifier.convention(ty) == Convention::Trivial;
                (is_trivial || facts.safe || facts.has_safe_class)
                    && !self.may_copy_wrongly(ty, is_copy)
            }
        }
    }

    /// Whether the compiler writes the copy, or else the move, and may get it wrong. The header
    /// does not show that constructor, so only a promise that names it counts.
    pub fn may_copy_wrongly(&self, class: Type<'u>, is_copy: bool) -> bool {
        let class = class.bare();
        let (moves, copies): (Vec<_>, Vec<_>) =
            copiers(class).into_iter().partition(|one| one.is_move_constructor());
        let is_named = |ty, is_copy| self.named.named_copier_facts(ty, is_copy).safe;
        // Without a move constructor, a move is a copy.
        let uses_copy = is_copy || moves.is_empty();
        let is_written = if uses_copy { copies } else { moves }.into_iter().any(is_provided);
        if is_written || is_named(class, is_copy) || is_named(class, uses_copy) {
            false
        } else if self.hierarchy.classifier.convention(class) == Convention::Trivial {
            may_point_into_itself(class)
        } else {
            memberwise_copy_may_share(class, |part| part != class && is_named(part, true))
        }
    }
}
