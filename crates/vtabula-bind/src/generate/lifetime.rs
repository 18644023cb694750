//! How objects of a class are allocated, built, copied and destroyed.

use std::collections::HashSet;

use vtabula_abi::{Member, SlotState, Special, SpecialMembers};

use super::Generator;
use super::classify::{Convention, ancestors, standard};
use super::families::IN_PLACE;
use super::function::{Call, Function};
use super::lookup::full_name;
use super::members::Owner;
use super::types::{Value, destructor};
use crate::clang::{Access, Cursor, Kind, Type};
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
            let call = Call::Evaluate(format!("destroy<{built}>(self)"));
            self.support.add(&symbol, function.shim(&symbol, &call)).map(|()| built)
        });
        let declaration = function.declaration(built.is_ok().then_some(&symbol));
        owner.built = built.map_err(|reason| format!("its objects cannot be destroyed: {reason}"));
        declaration
    }

    /// Defines a class that adds nothing to `owner` but public constructors and bodies for its pure
    /// functions, and gives its name.
    pub fn derived_class(&mut self, owner: &Owner<'u>) -> Result<String, String> {
        let (name, base) = (format!("{}_derived", owner.symbol), &owner.cpp);
        let declared = owner.class.and_then(|class| self.hierarchy.get(class));
        let declared = declared.ok_or("only a derived class could do so")?;
        let mut code = format!(
            "struct {name} : {base} {{\n  template <class... Arguments>\n  \
             {name}(Arguments&&... all) : same<{base}>(static_cast<Arguments&&>(all)...) {{}}\n"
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
                code += &format!("  {head} {{ pure({}); }}\n", cpp_string(&full_name(method)));
            }
        }
        code +=
            &format!("}};\nstatic_assert(sizeof({name}) == sizeof({base}), \"it adds no data\");");
        self.support.add(&name, code).map(|()| name)
    }

    fn override_head(&self, method: Cursor<'u>) -> String {
        let ty = method.ty();
        let mut parameters: Vec<_> =
            ty.parameters().into_iter().map(|one| self.types.cpp(one)).collect();
        parameters.extend(ty.is_variadic().then(|| "...".to_owned()));
        let signature = crate::read::signature(method);
        let qualifiers = signature.rsplit(')').next().unwrap_or_default();
        let result = self.types.cpp(ty.result());
        let start = match method.is_conversion() {
            true => format!("operator {result}"),
            false => format!("{result} ({})", method.name()),
        };
        format!("{start}({}){qualifiers} noexcept override", parameters.join(", "))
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
            (function.is_safe, function.throws) = (facts.safe, facts.throws);
            let is_implicit =
                self.special(class).is_some_and(|it| it.default_constructor == Special::Implicit);
            function.options.extend(is_implicit.then(|| "implicit".to_owned()));
            owner.constructs(&mut function);
            _ = self.add_shim(owner, &function, &Call::Construct(built));
        }
    }

    /// Binds the copy and move constructors, where C++ accepts a call of them.
    pub fn bind_copiers(&mut self, owner: &mut Owner<'u>, class: Type<'u>) {
        let copiers: Vec<_> = class
            .methods()
            .into_iter()
            .filter(|one| one.is_copy_constructor() || one.is_move_constructor())
            .collect();
        let is_usable = |one: &Cursor<'u>| one.access() == Access::Public && !one.is_deleted();
        if owner.built.as_ref() != Ok(&owner.cpp)
            || !(copiers.is_empty() || copiers.iter().any(is_usable))
        {
            return;
        }
        let cpp = owner.cpp.clone();
        let is_safe = standard(class).is_some()
            || self.hierarchy.classifier.convention(class) == Convention::Trivial
            || self.named.member_facts(class, true).safe;
        let is_declared =
            self.special(class).is_none_or(|it| it.copy_constructor != Special::Implicit);
        for (name, option, source) in
            [("copy", "copy", format!("const {cpp}&")), ("moved", "move", format!("{cpp}&&"))]
        {
            let mut function = Function::new(name);
            function.docs = vec![format!("The {option} constructor.")];
            function.options = vec![option.to_owned(), "implicit".to_owned()];
            function.options.truncate(if is_declared { 1 } else { 2 });
            function.is_safe = is_safe;
            function.parameters = vec![("other".to_owned(), Value::direct("&Self", source))];
            function.result = Value::direct("Self", &cpp);
            _ = self.add_shim(owner, &function, &Call::Construct(cpp.clone()));
        }
    }

    /// The class options for an `operator new` and `operator delete` of its own or of a base.
    pub fn allocation(&mut self, owner: &Owner<'u>, class: Type<'u>) -> Vec<String> {
        let mut options = Vec::new();
        for (word, head, first) in
            [("new", "void* $(", "size"), ("delete", "void $(void* object, ", "object")]
        {
            let name = format!("operator {word}");
            let own = |class: Type<'u>| {
                let operators: Vec<_> =
                    class.methods().into_iter().filter(|one| one.name() == name).collect();
                (!operators.is_empty()).then_some(operators)
            };
            let operators = ancestors(class).into_iter().find_map(own).unwrap_or_default();
            let is_overaligned =
                class.align() > Some(2 * self.hierarchy.model.target.pointer_size());
            let forms =
                operators.into_iter().filter_map(|operator| usual_arguments(operator, first));
            // C++ prefers the form that takes an alignment only for an over-aligned class.
            let best = forms.min_by_key(|arguments| {
                (arguments.contains("align") != is_overaligned, arguments.len())
            });
            let Some(arguments) = best else { continue };
            let symbol = format!("{}_operator_{word}", owner.symbol);
            let code = format!(
                "extern \"C\" {}std::size_t size, std::size_t align) noexcept {{\n  return {}::{name}({arguments});\n}}",
                head.replace('$', &symbol),
                owner.cpp
            );
            options.extend(
                self.support.add(&symbol, code).ok().map(|()| format!("{word} = {symbol:?}")),
            );
        }
        options
    }
}

/// The arguments for an allocation function, unless it is a placement form.
fn usual_arguments(operator: Cursor<'_>, first: &str) -> Option<String> {
    let argument = |ty: &Type<'_>| match ty.spelling().as_str() {
        "std::align_val_t" => Some("std::align_val_t(align)"),
        name if name.starts_with("unsigned") && first == "object" => Some("size"),
        _ => None,
    };
    let rest: Vec<_> =
        operator.ty().parameters().iter().skip(1).map(argument).collect::<Option<_>>()?;
    Some([vec![first], rest].concat().join(", "))
}
