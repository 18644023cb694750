//! Finds the virtual calls in a binary's code, and what each may reach.
//!
//! A call counts as virtual if it has the shape that compilers give one. C code that keeps a table
//! of functions at the start of an object, as COM does, has that shape too.
//!
//! ```
//! use vtabula_scan::analysis::calls;
//! use vtabula_scan::{Binary, Options, scan};
//!
//! let binary = Binary::open(std::env::current_exe()?)?;
//! for image in binary.images()? {
//!     let sites = calls::find(&image, &scan(&image, Options::default()));
//!     for site in sites.iter().filter(|site| site.in_loop) {
//!         println!("{:#x} {:?} {:?}", site.address, site.function, site.slot_offset);
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod code;
mod declared;
mod finder;
mod receivers;
mod shapes;
mod site;
mod slots;

// The hidden items are for `vtabula-profile` alone.
#[doc(hidden)]
pub use self::code::{Branch, Code, Function, function_at};
use self::shapes::Languages;
pub use self::site::{CallSite, Guess, Target};
#[doc(hidden)]
pub use self::slots::{Method, SlotIndex};
pub use crate::code::Guard;
use crate::code::Program;
use crate::debug::functions::Functions;
use crate::debug::lines::{Row, Sources};
use crate::model::{Address, DebugFormat};
use crate::{Image, Model};

/// Every virtual call in an image, in order of address, given the model that was scanned from it.
pub fn find(image: &Image<'_>, model: &Model) -> Vec<CallSite> {
    let program = Program::new(image, &model.vtables);
    let index = SlotIndex::new(model);
    let functions = described_functions(image);
    finder::find(&program, Languages::of_file(image, model), &index, functions.as_ref())
}

fn described_functions<'d, 'a>(image: &'d Image<'a>) -> Option<Functions<'d, 'a>> {
    let debug = image.debug();
    (debug.format() == Some(DebugFormat::Dwarf)).then(|| Functions::new(debug))
}

/// Looks up the source lines of sites that were found in this image, which reads all line tables.
///
/// # Errors
/// A sentence on what is unreadable. The other lines are filled in all the same.
pub fn add_sources(image: &Image<'_>, sites: &mut [CallSite]) -> Result<(), String> {
    let mut sources: Sources = sites.iter().map(|site| (site.location, None)).collect();
    let problem = image.debug().find_sources(image, Row::Covering, &mut sources);
    for site in &mut *sites {
        site.source = sources[&site.location].clone();
    }
    if let Some(functions) = described_functions(image) {
        let mut sites: Vec<&mut CallSite> = sites.iter_mut().collect();
        sites.sort_by_key(|site| site.location);
        let function = |site: &CallSite| image.function_at(site.location);
        for sites in sites.chunk_by_mut(|a, b| function(a) == function(b)) {
            let locations: Vec<Address> = sites.iter().map(|site| site.location).collect();
            for (site, calls) in sites.iter_mut().zip(functions.inlined_calls(&locations)) {
                site.inlined_at = calls;
            }
        }
    }
    problem.map_or(Ok(()), Err)
}
