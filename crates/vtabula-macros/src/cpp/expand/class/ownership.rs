//! The traits by which a class is allocated, copied, destroyed and deleted.

use proc_macro2::TokenStream;
use quote::quote;
use vtabula_abi::rules::calls;
use vtabula_abi::{Abi, Member};

use super::Class;
use crate::cpp::analysis::ownership::Destruction;
use crate::cpp::expand::call::{self, Callee};
use crate::cpp::expand::signature::{Signature, rust_abi};
use crate::cpp::expand::{API, PRIVATE, local, symbol};
use crate::cpp::syntax::FunctionKind;

impl Class<'_> {
    /// The items of `Class` for a class with its own `operator new` or `operator delete`.
    pub(super) fn allocation(&self) -> Option<TokenStream> {
        let options = self.program.allocator(self.id)?;
        let allows_new = self.program.allows_new(self.id);
        let (c, size, align) =
            (quote!(extern "C-unwind"), quote!(layout.size()), quote!(layout.align()));
        let allocate = options.new.as_ref().map(|new| {
            let new =
                call::invoke(symbol(new), &c, &[size.clone(), align.clone()], quote!(*mut u8));
            quote! {
                #[inline]
                fn allocate(layout: ::core::alloc::Layout) -> *mut u8 {
                    unsafe { #new }
                }
            }
        });
        let deallocate = options.delete.as_ref().map(|delete| {
            let delete =
                call::invoke(symbol(delete), &c, &[quote!(memory), size, align], quote!(()));
            quote! {
                #[inline]
                unsafe fn deallocate(memory: *mut u8, layout: ::core::alloc::Layout) {
                    unsafe { #delete }
                }
            }
        });
        Some(quote!(const ALLOWS_NEW: bool = #allows_new; #allocate #deallocate))
    }

    /// Statements that call the virtual destructor on `this`.
    fn virtual_destructor(&self, is_deleting: bool) -> TokenStream {
        let call = self.program.layout(self.id).virtual_call(Member::Destructor);
        let call = call.expect("a class has an entry for its virtual destructor");
        let this = local("this");
        let (later, arguments) = match self.program.abi() {
            Abi::Itanium => (usize::from(is_deleting), vec![quote!(#this)]),
            Abi::Msvc => (0, vec![quote!(#this), quote!(#is_deleting as u32)]),
        };
        let signature = calls::Signature {
            callee: calls::Callee::Method,
            convention: calls::Convention::Default,
            parameters: Vec::new(),
            result: None,
        };
        let lowering = signature.lower(self.program.target).expect("every target has destructors");
        let convention = rust_abi(&lowering, true);
        let invoke = call::invoke(local("function"), &convention, &arguments, quote!(()));
        let resolve = call::slot(call, later);
        quote!(#resolve #invoke)
    }

    /// `unsafe fn method(object: *mut Self)`, whose `body` has the object as `this`.
    fn consume(method: TokenStream, body: &TokenStream) -> TokenStream {
        let this = local("this");
        quote! {
            #[inline]
            unsafe fn #method(object: *mut Self) {
                let #this = object as *mut u8;
                #[allow(unused_unsafe, clippy::all)]
                unsafe { #body }
            }
        }
    }

    pub(super) fn destruction(&self) -> TokenStream {
        let &Self { program, id, name, .. } = self;
        let body = match program.destruction(id) {
            None | Some(Destruction::Runtime) => return quote!(),
            Some(Destruction::Trivial) => quote!(),
            Some(Destruction::Virtual) => self.virtual_destructor(false),
            Some(Destruction::Direct(function)) => {
                let signature = Signature::new(program, Some(id), function);
                call::body(&signature, &Callee::of(&signature)).expect("a destructor can be called")
            }
        };
        let destroy = Self::consume(quote!(destroy), &body);
        let concrete =
            program.is_concrete(id).then(|| quote!(unsafe impl #API::Concrete for #name {}));
        quote!(unsafe impl #PRIVATE::Destroy for #name { #destroy } #concrete)
    }

    pub(super) fn deletion(&self) -> TokenStream {
        let &Self { program, id, name, .. } = self;
        let (body, marker) = if program.deletion(id).is_virtual() {
            (
                self.virtual_destructor(true),
                quote!(unsafe impl #API::VirtualDestructor for #name {}),
            )
        } else if program.deletion(id).can_be_owned() {
            (quote!(#PRIVATE::delete_exactly(object)), quote!())
        } else {
            return quote!();
        };
        let delete = Self::consume(quote!(delete), &body);
        quote!(unsafe impl #API::Delete for #name { #delete } #marker)
    }

    pub(super) fn copying(&self) -> TokenStream {
        let name = self.name;
        let find = |kind| {
            let mut functions = self.record.functions.iter();
            functions.find(|f| f.kind == kind && f.is_safe && !f.throws && !f.options.is_skipped)
        };
        let both = [
            (find(FunctionKind::Copy), quote!(CopyConstruct), quote!(copy_to)),
            (
                find(FunctionKind::Move).or(find(FunctionKind::Copy)),
                quote!(MoveConstruct),
                quote!(move_to),
            ),
        ];
        let implementations = both.into_iter().filter_map(|(constructor, capability, method)| {
            let constructor = &constructor?.name.ident;
            Some(quote! {
                unsafe impl #PRIVATE::#capability for #name {
                    #[inline]
                    unsafe fn #method(&self, place: *mut Self) {
                        let init = Self::#constructor(self);
                        #PRIVATE::infallible(unsafe { #API::TryInit::build(init, place) })
                    }
                }
            })
        });
        implementations.collect()
    }
}
