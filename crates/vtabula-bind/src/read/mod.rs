//! Reads headers through libclang, and gives facts that outlive it.

mod classes;
mod describe;
mod expressions;
pub mod facts;
mod headers;
mod inquiries;
mod layout;
mod lookup;
mod path;
pub mod request;
mod source;
mod special;
pub mod suggest;
mod syntax;
mod wide;

use vtabula_abi::Access;

pub use classes::{Classes, Details, read_classes, read_named_classes};
use describe::Reader;
use facts::{Facts, RecordId};
use headers::LineErrors;
pub use headers::{CompileError, Compiled, Headers};
pub use inquiries::Inquiries;
use request::Request;
pub use source::{STANDARD, Source};
use syntax::{all_methods, declarations, is_named_class};

use crate::clang::{Cursor, Purpose};
use crate::{Builder, Error, Place};

/// What the headers say about a request.
pub struct Reading {
    pub facts: Facts,
    pub request: Request,
}

/// Reads the headers, with the answers to `inquiries`.
///
/// `choose` picks the classes whose members and layouts are read. It is asked again while the
/// members of its choice lead it to more.
pub fn read(
    headers: &Headers<'_>,
    builder: &Builder,
    inquiries: &Inquiries,
    choose: impl Fn(&Facts, &Request) -> Vec<RecordId>,
) -> Result<Reading, Error> {
    let probes = lookup::probes(builder) + &inquiries.probes();
    let unit = headers.followed_by(&probes, &[], Purpose::Reading)?;
    let mut reader = Reader::new(unit.root(), source::target_of(&unit)?);
    let request = lookup::find(builder, &mut reader, LineErrors::new(&unit, &probes))?;
    inquiries.read_ranges(&mut reader);
    for record in request.records() {
        reader.read_members(record);
    }
    loop {
        let chosen = choose(reader.facts(), &request);
        let mut has_read_more = false;
        for &record in &chosen {
            has_read_more |= reader.read_members(record);
        }
        if !has_read_more {
            let mut facts = reader.finish(&chosen);
            wide::complete_enumerators(&mut facts, headers, &probes)?;
            return Ok(Reading { facts, request });
        }
    }
}

/// The public classes with virtual functions, and where they are defined.
pub fn polymorphic_classes(source: &Source) -> Result<Vec<(String, Place)>, Error> {
    let unit = source.parse_headers("")?;
    let is_public = |class: Cursor<'_>| {
        let mut nesting = std::iter::successors(Some(class), |inner| inner.parent());
        nesting.all(|one| one.access() == Access::Public)
    };
    let is_polymorphic = |class: Cursor<'_>| all_methods(class.ty()).any(Cursor::is_virtual);
    let classes = declarations(unit.root()).into_iter().filter(|&one| is_named_class(one));
    let classes = classes.filter(|&class| is_public(class) && is_polymorphic(class));
    Ok(classes.filter_map(|class| Some((class.spell(class.ty().bare()), class.place()?))).collect())
}
