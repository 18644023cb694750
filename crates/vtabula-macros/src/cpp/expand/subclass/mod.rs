//! What it takes to derive from a class: its trait, its blueprint and `subclass`.

mod method;
mod view;

use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::Ident;
use syn::ext::IdentExt;
use vtabula_abi::rules::names::{
    SUBCLASS, SUBCLASS_SCOPED, TRAIT_SUFFIX, TRY_SUBCLASS, TRY_SUBCLASS_SCOPED, snake_case,
};
use vtabula_abi::{ClassId, HeaderEntry};

use super::{API, OPTION, PRIVATE, RESULT, number, thread_bound};
use crate::cpp::analysis::construction::ConstructedPart;
use crate::cpp::analysis::virtuals::{Unbound, VirtualMethod, VirtualMethods};
use crate::cpp::overrides::{
    fills_every_slot, keeps_dead_code, missing_attribute_guard, trait_identity,
};
use crate::cpp::program::Program;
use crate::cpp::syntax::Name;
use method::Overridable;

struct Subclass<'a> {
    program: &'a Program,
    id: ClassId,
    class: &'a Name,
    /// The trait.
    trait_name: Ident,
    parts: Vec<ConstructedPart>,
    virtuals: Vec<VirtualMethod<'a>>,
    unbound: Vec<Unbound<'a>>,
}

pub fn class(program: &Program, id: ClassId) -> TokenStream {
    let class = &program.record(id).name;
    let trait_name = format_ident!("{}{TRAIT_SUFFIX}", class.ident, span = class.ident.span());
    let parts = match program.parts(id) {
        Ok(parts) => parts,
        Err(reason) => return refusal(class, &trait_name, &reason),
    };
    let VirtualMethods { bound: virtuals, unbound } = program.virtuals(id, &parts);
    let subclass = Subclass { program, id, class, trait_name, parts, virtuals, unbound };
    [subclass.overriding(), subclass.view(), subclass.blueprint(), subclass.constructors()]
        .into_iter()
        .collect()
}

/// A trait whose every `impl` is an error that gives the reason.
fn refusal(Name { visibility, ident, .. }: &Name, trait_name: &Ident, reason: &str) -> TokenStream {
    let message = format!("`{ident}` cannot be subclassed: {reason}");
    let impossible = format_ident!("__{}CannotBeSubclassed", ident);
    quote! {
        #[doc(hidden)]
        #[diagnostic::on_unimplemented(message = #message)]
        #visibility trait #impossible {}

        #[doc(hidden)]
        #visibility trait #trait_name: #impossible {}
    }
}

impl Subclass<'_> {
    /// A number that the trait of no other class has.
    fn identity(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (&self.program.sources[0].identity, self.id).hash(&mut hasher);
        hasher.finish()
    }

    /// If a slot would be left without a function, the name and definition of a trait whose error names
    /// the methods. Only types with `AbortOnUnbound` implement it.
    fn unbound_guard(&self) -> Option<(Ident, TokenStream)> {
        let Name { visibility, ident: class, .. } = self.class;
        let required: Vec<_> = self.unbound.iter().filter(|method| method.is_required).collect();
        let first = &required.first()?.function.name.ident;
        let message = format!("a subclass of `{class}` would abort when C++ calls `{first}`");
        let notes = required.iter().map(|Unbound { function, reason, .. }| {
            let name = &function.name.ident;
            format!("`{name}` has no version to inherit, and cannot be overridden, as {reason}")
        });
        let name = format_ident!("__{}AbortsOnUnbound", class);
        let definition = quote! {
            #[doc(hidden)]
            #[diagnostic::on_unimplemented(
                message = #message,
                label = "it cannot implement every pure virtual method",
                #(note = #notes,)*
                note = "to accept the abort, write `impl vtabula::cpp::AbortOnUnbound for {Self} {{}}`"
            )]
            #visibility trait #name {}

            #[diagnostic::do_not_recommend]
            impl<__T: #API::AbortOnUnbound> #name for __T {}
        };
        Some((name, definition))
    }

    fn trait_documentation(&self) -> String {
        let class = &self.class.ident;
        let mut text = format!(
            "The virtual methods of [`{class}`]. Implement it under `#[vtabula::cpp]`, and make an \
             object with [`{class}::{SUBCLASS}`], or with [`{class}::{SUBCLASS_SCOPED}`] if the value \
             borrows. A method that is left out is inherited."
        );
        for Unbound { function, reason, .. } in &self.unbound {
            text += &format!("\n\n`{}` cannot be overridden, as {reason}.", function.name.ident);
        }
        text
    }

    /// The trait, and the way from its methods into the slots.
    fn overriding(&self) -> TokenStream {
        let Self { program, id, trait_name, class: Name { visibility, ident: class, .. }, .. } =
            self;
        let overridable = self
            .virtuals
            .iter()
            .filter(|entry| entry.is_required || !entry.function.options.is_final);
        let methods: Vec<Overridable<'_>> =
            overridable.map(|entry| Overridable::new(program, *id, trait_name, entry)).collect();
        let items = methods.iter().map(Overridable::trait_items);
        let identity = self.identity();
        let patches = methods.iter().map(|method| method.patch(identity));
        let threads = thread_bound(program, *id);
        let about = self.trait_documentation();
        let (missing_attribute_guard, identity_name) =
            (missing_attribute_guard(), trait_identity());
        let keeps_dead_code = keeps_dead_code();
        let (guard, guard_definition) = self.unbound_guard().unzip();
        let (guard, fills_every_slot) = (guard.iter(), fills_every_slot(Span::call_site()));
        quote! {
            #guard_definition

            #[doc = #about]
            #visibility trait #trait_name: ::core::marker::Sized #threads {
                #[doc(hidden)]
                const #missing_attribute_guard: ();
                #[doc(hidden)]
                const #identity_name: u64 = #identity;
                #[doc(hidden)]
                const #keeps_dead_code: bool = false;
                #[doc(hidden)]
                fn #fills_every_slot() #(where Self: #guard)* {}
                #(#items)*
            }

            unsafe impl<__T: #trait_name> #PRIVATE::ExtendedBy<__T> for #class {
                #[allow(unused_variables)]
                fn patch(patch: &mut #PRIVATE::Patch<'_>) {
                    #(#patches)*
                }
            }
        }
    }

    fn blueprint(&self) -> TokenStream {
        let &Self { program, id, ref parts, .. } = self;
        let (class, layout) = (&self.class.ident, program.layout(id));
        let tables = layout.vtables.iter().zip(program.inherited_slots(id, parts));
        let tables = tables.map(|(table, inherited)| {
            let offsets = table.header.iter().filter_map(|entry| match *entry {
                HeaderEntry::VcallOffset(offset) | HeaderEntry::VbaseOffset { offset, .. } => {
                    Some(offset as isize)
                }
                _ => None,
            });
            let destructor = Program::destructor_slot(table);
            let destructor = destructor.map_or(quote!(None), |slot| quote!(Some(#slot)));
            let (offset, slots) = (number(table.offset), table.slots.len());
            quote! {
                #PRIVATE::Table {
                    offset: #offset,
                    offsets: &[#(#offsets),*],
                    slots: #slots,
                    inherited: #inherited,
                    destructor: #OPTION::#destructor,
                }
            }
        });
        let described = parts.iter().filter_map(|part| {
            let offset = number(part.offset + program.layout(part.class).vtables.first()?.offset);
            let class = program.path(part.class);
            Some(quote!((<#class as #PRIVATE::Described>::INFO, #offset)))
        });
        let vbtables = layout.vbtables.iter().filter(|_| !program.record(id).has_constructor());
        let vbtables = vbtables.map(|table| {
            let (offset, entries) =
                (number(table.offset), table.entries.iter().map(|e| e.offset as i32));
            quote!((#offset, &[#(#entries),*]))
        });
        let destroy = parts.iter().rev().map(|part| {
            let (class, offset) = (program.path(part.class), number(part.offset));
            quote!(unsafe { <#class as #PRIVATE::Destroy>::destroy(object.add(#offset).cast()) })
        });
        let view = self.view_name();
        quote! {
            unsafe impl #PRIVATE::Subclassable for #class {
                type View = #view;

                const BLUEPRINT: #PRIVATE::Blueprint = #PRIVATE::Blueprint {
                    class: <Self as #PRIVATE::Described>::INFO,
                    tables: &[#(#tables),*],
                    parts: &[#(#described),*],
                    vbtables: &[#(#vbtables),*],
                };

                #[inline]
                #[allow(unused_variables)]
                unsafe fn destroy_parts(object: *mut u8) {
                    #(#destroy;)*
                }
            }
        }
    }

    fn constructors(&self) -> TokenStream {
        let Self {
            program, trait_name, parts, class: Name { visibility, ident: class, .. }, ..
        } = self;
        let names = parts.iter().enumerate().map(|(index, part)| {
            let class = snake_case(&program.record(part.class).name.ident.unraw().to_string());
            format_ident!("new_{class}_{index}")
        });
        let names: Vec<Ident> = names.collect();
        let types: Vec<TokenStream> = parts.iter().map(|part| program.path(part.class)).collect();
        let offsets = parts.iter().map(|part| number(part.offset));
        let shared = parts.iter().map(|part| {
            let layout = program.layout(part.class);
            let used = if layout.is_empty { 0 } else { layout.data_size };
            number(if part.class == self.id { 0 } else { layout.size - used })
        });
        let (api, private) = (API, PRIVATE);
        let [subclass, try_subclass, scoped, try_scoped] =
            [SUBCLASS, TRY_SUBCLASS, SUBCLASS_SCOPED, TRY_SUBCLASS_SCOPED]
                .map(|name| format_ident!("{name}"));
        let object = quote!(#API::Own<#API::Subclass<Self, __T>>);
        let scope = quote!(impl ::core::ops::FnOnce(&#API::ScopedSubclass<Self, __T>) -> __R);
        let inits = quote!(#(#names: impl #api::Init<#types>,)*);
        let try_inits = quote!(#(#names: impl #api::TryInit<#types>,)*);
        let build_parts = quote! {
            |object| {
                #(let #names = #private::Part::build::<#shared>(object.add(#offsets), #names)?;)*
                #(#names.keep();)*
                #RESULT::Ok(())
            }
        };
        quote! {
            impl #class {
                /// Makes an object of a class that derives from this one, and holds `value`. The
                /// other arguments are the constructors of its C++ parts.
                #[inline]
                #visibility fn #subclass<__T: #trait_name + 'static>(#inits value: __T) -> #object {
                    #PRIVATE::infallible(Self::#try_subclass(#(#names,)* value))
                }

                /// As `subclass`, for constructors that may throw.
                ///
                /// # Errors
                /// What C++ threw.
                #[inline]
                #[allow(unused_variables)]
                #visibility fn #try_subclass<__T: #trait_name + 'static>(
                    #try_inits
                    value: __T,
                ) -> #RESULT<#object, #API::Exception> {
                    unsafe { #PRIVATE::subclass(value, #build_parts) }
                }

                /// As `subclass`, for a value that borrows: the object is lent to `scope`, and is
                /// destroyed when that ends.
                #[inline]
                #visibility fn #scoped<__T: #trait_name, __R>(
                    #inits
                    value: __T,
                    scope: #scope,
                ) -> __R {
                    #PRIVATE::infallible(Self::#try_scoped(#(#names,)* value, scope))
                }

                /// As `subclass_scoped`, for constructors that may throw.
                ///
                /// # Errors
                /// What a constructor threw. `scope` has not run then.
                #[inline]
                #[allow(unused_variables)]
                #visibility fn #try_scoped<__T: #trait_name, __R>(
                    #try_inits
                    value: __T,
                    scope: #scope,
                ) -> #RESULT<__R, #API::Exception> {
                    unsafe { #PRIVATE::subclass_scoped(value, #build_parts, scope) }
                }
            }
        }
    }
}
