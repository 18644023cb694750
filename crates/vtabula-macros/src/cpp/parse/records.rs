//! Structs and unions: their options, bases and fields.

use proc_macro2::Span;
use quote::format_ident;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, Error, Ident, Meta, Result, Token, Visibility};

use crate::cpp::options::{Options, remove_redundant_alias};
use crate::cpp::syntax::{Base, Field, Name, Record, RecordOptions, Standard};

#[derive(Default)]
pub struct Representation {
    is_c: bool,
    pub is_transparent: bool,
    align: Option<u64>,
    pack: Option<u64>,
    /// Any other word, such as an enum's integer.
    integer: Option<Ident>,
}

/// The integer that an enum is, which is `int` unless stated.
pub fn enum_integer(attributes: &[Attribute]) -> Result<Ident> {
    Ok(representation(attributes)?.integer.unwrap_or_else(|| format_ident!("i32")))
}

pub fn representation(attributes: &[Attribute]) -> Result<Representation> {
    let mut found = Representation::default();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("repr")) {
        let list = syn::punctuated::Punctuated::<Meta, Token![,]>::parse_terminated;
        for meta in attribute.parse_args_with(list)? {
            let number = match &meta {
                Meta::List(list) => Some(list.parse_args::<syn::LitInt>()?.base10_parse()?),
                _ => None,
            };
            let word = meta.path().require_ident()?;
            match word.to_string().as_str() {
                "C" => found.is_c = true,
                "transparent" => found.is_transparent = true,
                "align" => found.align = number,
                "packed" => found.pack = number.or(Some(1)),
                _ => found.integer = Some(word.clone()),
            }
        }
    }
    Ok(found)
}

/// Reads a struct or union, and removes its `#[cpp]` attributes. Its functions are added later.
pub fn record<'a>(
    attributes: &mut Vec<Attribute>,
    visibility: &Visibility,
    ident: &Ident,
    members: impl Iterator<Item = &'a mut syn::Field>,
) -> Result<Record> {
    remove_redundant_alias(attributes, ident);
    let representation = representation(attributes)?;
    let is_plain = representation.is_c;
    let options = record_options(attributes, ident, &representation)?;
    let stray =
        attributes.iter().find(|a| a.path().is_ident("derive") || a.path().is_ident("repr"));
    if let Some(stray) = stray
        && !is_plain
    {
        let message = "a class is opaque, so this cannot apply; a plain struct is `#[repr(C)]`";
        return Err(Error::new(stray.span(), message));
    }

    let (mut bases, mut fields) = (Vec::new(), Vec::new());
    for (index, member) in members.enumerate() {
        let mut given = Options::from_attributes(&mut member.attrs)?;
        if let Some(ident) = &member.ident {
            remove_redundant_alias(&mut member.attrs, ident);
        }
        let (ty, span) = (member.ty.clone(), member.ty.span());
        let name = Name {
            attributes: member.attrs.clone(),
            visibility: member.vis.clone(),
            ident: member.ident.clone().unwrap_or_else(|| format_ident!("_{index}", span = span)),
        };
        let is_virtual = given.flag("virtual")?;
        if given.flag("base")? || is_virtual {
            if is_plain || !fields.is_empty() {
                return Err(Error::new(span, "bases come first, and only in a class"));
            }
            bases.push(Base { name, ty, is_virtual });
        } else {
            fields.push(Field {
                name,
                ty,
                is_safe: given.flag("safe")?,
                extent: extent(given.number("size")?, given.number("align")?, span)?,
                bits: given.number("bits")?,
                alignas: given.number("alignas")?,
                is_packed: given.flag("packed")?,
                no_unique_address: given.flag("no_unique_address")?,
            });
        }
        given.finish()?;
    }
    extent(options.size, options.align, ident.span())?;
    let name = Name {
        attributes: attributes.clone(),
        visibility: visibility.clone(),
        ident: ident.clone(),
    };
    Ok(Record {
        name,
        options,
        is_plain,
        is_union: false,
        is_generic: false,
        is_unit: false,
        bases,
        fields,
        functions: Vec::new(),
        closures: Vec::new(),
        ranges: Vec::new(),
        helpers: Vec::new(),
    })
}

fn record_options(
    attributes: &mut Vec<Attribute>,
    ident: &Ident,
    representation: &Representation,
) -> Result<RecordOptions> {
    let mut given = Options::from_attributes(attributes)?;
    let cpp_name = given.text("name")?;
    let standard = standard(&mut given, ident.span())?;
    let options = RecordOptions {
        is_named: cpp_name.is_some(),
        cpp_name: cpp_name.map_or_else(|| ident.unraw().to_string(), |name| name.value()),
        is_join: given.flag("join")?,
        rtti_name: given.text_by_abi("rtti_name")?,
        is_final: given.flag("final")?,
        size: given.number("size")?,
        align: given.number("align")?,
        data_size: given.number("data_size")?,
        alignas: given.number("alignas")?.or(representation.align),
        pack: given.number("pack")?.or(representation.pack),
        is_packed: given.flag("packed")?,
        empty_bases: given.flag("empty_bases")?,
        is_pod: given.either("pod", "non_pod")?.unwrap_or(representation.is_c),
        is_nontrivial: given.flag("nontrivial")? || standard.is_some(),
        has_trivial_copy: given
            .either("trivial_copy", "nontrivial_copy")?
            .or(standard.is_some().then_some(false)),
        is_aggregate: given.either("aggregate", "non_aggregate")?,
        new: given.text("new")?,
        delete: given.text("delete")?,
        no_new: given.flag("no_new")?,
        no_delete: given.flag("no_delete")?,
        no_rtti: given.flag("no_rtti")?,
        is_send: given.flag("send")?,
        is_sync: given.flag("sync")?,
        is_single_thread: given.flag("single_thread")?,
        standard,
    };
    given.finish()?;
    Ok(options)
}

fn standard(given: &mut Options, span: Span) -> Result<Option<Standard>> {
    Ok(match (given.text("string")?, given.text("vector")?, given.text("element")?) {
        (None, None, None) => None,
        (Some(symbol), None, None) => Some(Standard { symbol, element: None }),
        (None, Some(symbol), Some(element)) => {
            Some(Standard { symbol, element: Some(element.parse()?) })
        }
        _ => return Err(Error::new(span, "give either `string`, or `vector` and `element`")),
    })
}

fn extent(size: Option<u64>, align: Option<u64>, span: Span) -> Result<Option<(u64, u64)>> {
    if size.is_some() != align.is_some() {
        return Err(Error::new(span, "give both `size` and `align`"));
    }
    Ok(size.zip(align))
}
