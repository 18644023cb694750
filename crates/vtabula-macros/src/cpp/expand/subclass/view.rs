//! The type that a `Super` refers to: the object, with the base's version of each virtual method.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Ident;
use vtabula_abi::rules::names::{IN_PLACE_SUFFIX, THIS};

use super::Subclass;
use crate::cpp::analysis::virtuals::VirtualMethod;
use crate::cpp::expand::PRIVATE;
use crate::cpp::expand::call::{self, Callee};
use crate::cpp::expand::signature::Signature;
use crate::cpp::syntax::Receiver;

impl Subclass<'_> {
    pub(super) fn view_name(&self) -> Ident {
        format_ident!("__{}Base", self.class.ident)
    }

    pub(super) fn view(&self) -> TokenStream {
        let &Self { program, id, .. } = self;
        let class = &self.class.ident;
        let base_versions = self.virtuals.iter().map(|entry| self.base_version(entry));
        let virtual_callers = self.virtual_callers();
        let (view, this) = (self.view_name(), format_ident!("{THIS}"));
        let never_races = (!program.base_may_race(id))
            .then(|| quote!(unsafe impl #PRIVATE::SafeToReachBase for #view {}));
        quote! {
            #[doc(hidden)]
            #[repr(C)]
            pub struct #view(#class);

            impl #view {
                /// The object itself, on which virtual calls reach the overrides.
                #[inline]
                pub fn #this(&self) -> &#class {
                    &self.0
                }

                #(#base_versions)*
                #virtual_callers
            }

            #never_races

            impl ::core::ops::Deref for #view {
                type Target = #class;

                #[inline]
                fn deref(&self) -> &#class {
                    &self.0
                }
            }
        }
    }

    fn base_version(&self, entry: &VirtualMethod<'_>) -> TokenStream {
        // `this` is taken, by the method that gives the object itself.
        let mut name = entry.name.clone();
        if name == THIS {
            while self.virtuals.iter().any(|other| other.name == name) {
                name = format_ident!("{name}_base");
            }
        }
        let Some((table, slot)) = entry.inherited else {
            return quote!(pub fn #name(&self, _: #PRIVATE::PureMethodHasNoBaseVersion) {});
        };
        let table = &self.program.layout(self.id).vtables[table];
        let callee = Callee::Inherited { offset: table.offset, slots: table.slots.len(), slot };
        let mut signature =
            Signature::new(self.program, Some(entry.overrider.class), entry.function);
        if matches!(signature.receiver, Receiver::Raw) {
            // The view has no size, so the object may go while it is borrowed.
            signature.receiver = Receiver::Shared(None);
        }
        call::wrapper(&signature, &callee, &quote!(), &quote!(pub), &name)
    }

    /// Hides the methods that stand for a virtual call, which would come back to the override.
    fn virtual_callers(&self) -> TokenStream {
        let program = self.program;
        let mut seen: HashSet<&Ident> = self.virtuals.iter().map(|entry| &entry.name).collect();
        let class_and_bases = program.class_and_bases(self.id).into_iter();
        let functions = class_and_bases.flat_map(|id| &program.record(id).functions);
        let callers = functions
            .filter(|f| seen.insert(&f.name.ident) && f.options.dispatches && f.name.ident != THIS);
        let names = callers.flat_map(|f| {
            [f.name.ident.clone(), format_ident!("{}{IN_PLACE_SUFFIX}", f.name.ident)]
        });
        let marker = quote!(#PRIVATE::VirtualCallNeedsThis);
        quote!(#(pub fn #names(&self, _: #marker) {})*)
    }
}
