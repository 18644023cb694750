//! A class's type, members and traits.

use std::ffi::CString;

use proc_macro2::{Literal, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use vtabula_abi::rules::calls::{self, msvc_register_limit};
use vtabula_abi::{Abi, ClassId, Extent, Member, Platform, SubobjectId, Upcast};

use super::call::{self, Callee};
use super::signature::{Signature, rust_abi};
use super::{API, PRIVATE, adjustment, local, number, opaque, symbol};
use crate::cpp::analysis::lifetime::Destruction;
use crate::cpp::program::Program;
use crate::cpp::syntax::{Name, Record, Role};
use crate::cpp::types::{Passing, is_unit};

struct Class<'a> {
    program: &'a Program,
    id: ClassId,
    record: &'a Record,
    name: &'a syn::Ident,
}

pub fn record(program: &Program, id: ClassId) -> TokenStream {
    let record = program.record(id);
    let class = Class { program, id, record, name: &record.name.ident };
    let mut output = class.functions();
    if program.try_layout(id).is_some() {
        output.extend(class.description());
    }
    if record.is_plain {
        output.extend(class.plain_assertion());
    } else {
        output.extend([opaque(&record.name), class.class(), class.bases(), class.fields()]);
        output.extend([
            class.destruction(),
            class.deletion(),
            class.copying(),
            class.polymorphism(),
        ]);
    }
    output
}

fn c_string(text: String) -> Literal {
    Literal::c_string(&CString::new(text).expect("options hold no NUL"))
}

impl Class<'_> {
    fn functions(&self) -> TokenStream {
        let (mut members, mut items) = (quote!(), quote!());
        let functions = self.record.functions.iter();
        for function in functions.filter(|f| !f.options.is_skipped && f.role != Role::Destructor) {
            let signature = Signature::new(self.program, Some(self.id), function);
            members.extend(call::declared(&signature));
            items.extend(signature.assertions());
            items.extend(function.options.is_virtual.then(|| signature.aliases()));
        }
        let name = self.name;
        quote!(impl #name { #members } #items)
    }

    fn plain_assertion(&self) -> Option<TokenStream> {
        let layout = self.program.try_layout(self.id).filter(|layout| !layout.is_empty)?;
        let (name, size, align) = (self.name, number(layout.size), number(layout.align));
        let message = format!("`{name}` has another layout in Rust than its fields give it in C++");
        Some(quote_spanned! { name.span()=>
            const _: () = ::core::assert!(
                ::core::mem::size_of::<#name>() == #size && ::core::mem::align_of::<#name>() == #align,
                #message,
            );
        })
    }

    fn class(&self) -> TokenStream {
        let &Self { program, id, name, .. } = self;
        let layout = program.layout(id);
        let (size, align, cpp_name) =
            (number(layout.size), number(layout.align), program.unique_name(id));
        let lineage = || program.lineage(id).into_iter().map(|id| &program.record(id).options);
        let allocation = self.allocation();
        let may_use_registers = program.abi() == Abi::Msvc
            && layout.size <= msvc_register_limit(program.target.arch())
            && program.has_trivial_copy(id) != Some(false);
        let passing = may_use_registers.then(|| {
            quote!(
                const IS_PASSED_BY_ADDRESS: bool = false;
            )
        });
        let send = lineage().any(|options| options.is_send).then(|| quote!(Send));
        let sync = lineage().any(|options| options.is_sync).then(|| quote!(Sync));
        let markers = send.into_iter().chain(sync);
        quote! {
            const _: () = {
                #[repr(C, align(#align))]
                pub struct __Storage([::core::mem::MaybeUninit<u8>; #size]);

                unsafe impl #API::Class for #name {
                    const NAME: &'static str = #cpp_name;
                    type Storage = __Storage;
                    #passing
                    #allocation
                }
            };
            #(unsafe impl ::core::marker::#markers for #name {})*
        }
    }

    /// The items of `Class` for a class with its own `operator new` or `operator delete`.
    fn allocation(&self) -> Option<TokenStream> {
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

    /// What RTTI says of it.
    fn description(&self) -> TokenStream {
        let &Self { program, id, name, .. } = self;
        let layout = program.layout(id);
        let rtti_name = |id| {
            // No cast can name such a class, so any name of its own will do.
            program.rtti_name(id).unwrap_or_else(|| program.unique_name(id))
        };
        let direct = layout.subobject(SubobjectId::COMPLETE).bases.iter().zip(&self.record.bases);
        let bases = direct.map(|(&subobject, base)| {
            let class = layout.subobject(subobject).class;
            let info = if program.record(class).options.standard.is_some() {
                let name = c_string(rtti_name(class));
                quote!(&#PRIVATE::ClassInfo { name: #name, type_info: ::core::ptr::null, bases: &[], virtual_bases: &[] })
            } else {
                let class = program.path(class);
                quote!(<#class as #PRIVATE::Described>::INFO)
            };
            let (upcast, is_public) = (layout.upcast(subobject), base.name.is_public());
            let is_virtual = base.is_virtual;
            let offset =
                upcast.virtual_base.map_or(upcast.offset as i64, |way| way.entry_offset) as isize;
            quote! {
                #PRIVATE::BaseInfo {
                    class: #info,
                    offset: #offset,
                    is_virtual: #is_virtual,
                    is_public: #is_public,
                }
            }
        });
        let virtual_bases = layout.virtual_bases.iter().map(|base| {
            let (name, offset) = (c_string(rtti_name(base.class)), number(base.offset));
            quote!((#name, #offset))
        });
        let is_symbol =
            |name: &String| name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
        let linked = program.rtti_name(id).filter(is_symbol);
        let type_info = match linked.filter(|_| program.target.platform() == Platform::SystemV) {
            Some(name) if layout.is_polymorphic && !self.record.has_constructor() => {
                let symbol = format!("_ZTI{name}");
                quote!(|| ::vtabula::__vtabula_optional_symbol!(#symbol))
            }
            _ => quote!(::core::ptr::null),
        };
        let own_name = c_string(rtti_name(id));
        quote! {
            impl #PRIVATE::Described for #name {
                const INFO: &'static #PRIVATE::ClassInfo = &#PRIVATE::ClassInfo {
                    name: #own_name,
                    type_info: #type_info,
                    bases: &[#(#bases),*],
                    virtual_bases: &[#(#virtual_bases),*],
                };
            }
        }
    }

    fn bases(&self) -> TokenStream {
        let &Self { program, id, name, .. } = self;
        let layout = program.layout(id);
        let mut output = quote!();
        for base in program.lineage(id).into_iter().filter(|&id| !program.record(id).is_plain) {
            if let [only] = layout.subobjects_of(base).collect::<Vec<_>>()[..]
                && layout.subobject(only).is_public
            {
                let (base, way) = (program.path(base), adjustment(layout.upcast(only)));
                output.extend(quote! {
                    unsafe impl #API::Upcast<#base> for #name {
                        const TO_BASE: #PRIVATE::Adjustment = #way;
                    }
                });
            }
        }
        let direct = layout.subobject(SubobjectId::COMPLETE).bases.iter().zip(&self.record.bases);
        let mut first = None;
        for (&subobject, base) in direct.filter(|(_, base)| base.name.is_public()) {
            let (ty, way) = (&base.ty, adjustment(layout.upcast(subobject)));
            let address =
                quote!(unsafe { #way.apply(::core::ptr::from_ref(self) as *mut u8) } as *mut #ty);
            let is_class = !program.record(layout.subobject(subobject).class).is_plain;
            output.extend(self.accessor(&base.name, ty, &address, is_class.then(|| quote!(#ty))));
            if is_class {
                first.get_or_insert(base);
            }
        }
        output.extend(first.map(|base| {
            let (ty, accessor) = (&base.ty, &base.name.ident);
            quote! {
                impl ::core::ops::Deref for #name {
                    type Target = #ty;

                    #[inline]
                    fn deref(&self) -> &#ty {
                        self.#accessor()
                    }
                }
            }
        }));
        output
    }

    /// A method that gives `address`, or a reference to the `borrowed` type there.
    fn accessor(
        &self,
        Name { attributes, visibility, ident }: &Name,
        ty: &syn::Type,
        address: &TokenStream,
        borrowed: Option<TokenStream>,
    ) -> TokenStream {
        let (name, result) =
            (self.name, borrowed.as_ref().map_or(quote!(*mut #ty), |ty| quote!(&#ty)));
        let value =
            if borrowed.is_some() { quote!(unsafe { &*address.cast() }) } else { quote!(address) };
        quote! {
            impl #name {
                #(#attributes)*
                #[inline]
                #visibility fn #ident(&self) -> #result {
                    let address = #address;
                    #value
                }
            }
        }
    }

    fn fields(&self) -> TokenStream {
        let &Self { program, id, .. } = self;
        let mut output = quote!();
        for (field, bit_offset) in
            self.record.fields.iter().zip(&program.layout(id).field_bit_offsets)
        {
            if !field.name.is_public() || field.bits.is_some() || is_unit(&field.ty) {
                continue;
            }
            let (ty, offset) = (&field.ty, number(bit_offset / 8));
            let address =
                quote!((::core::ptr::from_ref(self) as *mut u8).wrapping_add(#offset) as *mut #ty);
            let is_class = program.passing(program.scope(id), ty) == Passing::Object;
            let borrowed = if is_class { quote!(#ty) } else { quote!(::core::cell::Cell<#ty>) };
            output.extend(self.accessor(
                &field.name,
                ty,
                &address,
                field.is_safe.then_some(borrowed),
            ));
            // rustc is asked only about a type whose layout the macro does not know.
            let known = program.scope(id).number(ty).map(|number| program.target.extent(number));
            let is_evident = |&(size, align): &(u64, u64)| known == Some(Extent { size, align });
            output.extend(field.extent.filter(|extent| !is_evident(extent)).map(|(size, align)| {
                let (size, align) = (number(size), number(align));
                quote_spanned! { ty.span()=>
                    const _: () = ::core::assert!(
                        ::core::mem::size_of::<#ty>() <= #size && ::core::mem::align_of::<#ty>() <= #align,
                        "the type is larger, or more aligned, than the field is declared to be",
                    );
                }
            }));
        }
        output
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

    fn destruction(&self) -> TokenStream {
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

    fn deletion(&self) -> TokenStream {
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

    fn copying(&self) -> TokenStream {
        let name = self.name;
        let find = |role| {
            let mut functions = self.record.functions.iter();
            functions.find(|f| f.role == role && f.is_safe && !f.throws && !f.options.is_skipped)
        };
        let both = [
            (find(Role::Copy), quote!(CopyConstruct), quote!(copy_to)),
            (find(Role::Move).or(find(Role::Copy)), quote!(MoveConstruct), quote!(move_to)),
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

    fn polymorphism(&self) -> TokenStream {
        let &Self { program, id, name, .. } = self;
        let layout = program.layout(id);
        if !layout.is_polymorphic {
            return quote!();
        }
        let to_vptr = match program.abi() {
            Abi::Itanium => Upcast::default(),
            // Only a class that brings a vfptr has one at its start.
            Abi::Msvc => {
                let mut subobjects = layout.subobjects.iter();
                let owner = subobjects.position(|base| program.layout(base.class).has_own_vptr);
                layout.upcast(SubobjectId(owner.expect("a polymorphic class has a vfptr")))
            }
        };
        let to_vptr = adjustment(to_vptr);
        let has_rtti = program.rtti_name(id).is_some() && !self.record.options.no_rtti;
        let rtti = has_rtti.then(|| quote!(unsafe impl #API::Rtti for #name {}));
        quote! {
            unsafe impl #API::Polymorphic for #name {
                const VPTR: #PRIVATE::Adjustment = #to_vptr;
            }
            #rtti
        }
    }
}
