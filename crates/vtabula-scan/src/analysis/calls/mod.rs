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
mod receivers;
mod shapes;
mod site;
mod slots;

pub use self::code::{Branch, Code, Function, function_at};
use self::receivers::Receivers;
use self::shapes::{Languages, Shapes};
pub use self::site::{CallSite, Guess, Target};
pub use self::slots::{Method, SlotIndex};
pub use crate::code::Hardening as Guard;
use crate::code::{IndirectCalls, Program};
use crate::debug::lines::{Row, Sources};
use crate::model::Name;
use crate::{Image, Model};

/// Every virtual call in an image, in order of address, given the model that was scanned from it.
pub fn find(image: &Image<'_>, model: &Model) -> Vec<CallSite> {
    let program = Program::new(image, &model.vtables);
    let languages = Languages::of_file(image, model);
    let index = SlotIndex::new(model);
    let mut receivers = Receivers::new(&program, &index);
    let mut indirect_calls = IndirectCalls::new(&program);

    let mut sites = Vec::new();
    for (code, is_function) in program.functions_and_pieces() {
        let languages = languages.of_function(image, code.start);
        let Some(trace) = indirect_calls.of(code.clone(), languages.reach()) else { continue };
        let shapes = Shapes::new(&program, &trace, languages);
        let mut name: Option<Option<Name>> = None;
        for call in trace.calls {
            let Some(shape) = shapes.of(call) else { continue };
            let function = name.get_or_insert_with(|| program.name_at(code.start).map(Name::from));
            let guesses = shapes.guesses(&shape, call);
            let callee =
                receivers.callee(&trace, code.start, function.as_deref(), &shape, &guesses);
            let guess = |&(branch, function): &(u64, u64)| Guess {
                branch: image.file_address(branch),
                target: code::target(&program, function),
            };
            sites.push(CallSite {
                location: call.code.start,
                address: image.file_address(call.code.start),
                return_address: image.file_address(call.code.end - 1).offset_by(1),
                member: image.section_at(code.start).and_then(|it| it.member).map(Name::from),
                function: function.clone(),
                function_address: (is_function || function.is_some())
                    .then(|| image.file_address(code.start)),
                source: None,
                language: Some(shape.language),
                slot_offset: shape.slot_offset,
                is_tail_call: call.is_jump,
                in_loop: call.is_in_loop,
                guard: call.hardening,
                guesses: guesses.iter().map(guess).collect(),
                interface: callee.interface,
                method: callee.method,
                targets: callee.targets,
            });
        }
    }
    sites
}

/// Looks up the source line of each site, which reads all line tables. Says what was unreadable.
pub fn add_sources(image: &Image<'_>, sites: &mut [CallSite]) -> Option<String> {
    let mut sources: Sources = sites.iter().map(|site| (site.location, None)).collect();
    let problem = image.debug().find_sources(image, Row::Covering, &mut sources);
    for site in sites {
        site.source = sources[&site.location].clone();
    }
    problem
}
