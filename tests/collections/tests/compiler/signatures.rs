//! Seeded signatures, and callers that lend them short and long borrows. rustc's verdict on the
//! direct call is the oracle: a batch call may build only if that does.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::rustc::{Diagnostic, errors};

const PRELUDE: &str = "#![allow(warnings)] \
    use std::{borrow::Cow, cell::Cell, fmt::Debug, pin::Pin, rc::Rc}; \
    use vtabula::{Batch, PolyVec}; \
    pub trait Outlives<'a>: 'a {} \
    pub trait Names<'a> {} \
    pub trait Project { type Unit; type Same; } \
    impl<T> Project for T { type Unit = (); type Same = T; } \
    #[derive(Clone)] pub struct Pair<'a, 'b: 'a>(&'a &'b str); \
    pub struct Holder<'a, T: ?Sized + 'a>(&'a T); \
    impl<T: ?Sized> Clone for Holder<'_, T> { fn clone(&self) -> Self { Self(self.0) } } \
    pub type Text<'a> = &'a str; \
    pub type Object<'a> = Rc<dyn Outlives<'a>>; \
    pub type Erased<'a, 'b> = <&'a &'b () as Project>::Unit;";

/// A type in a signature, and a caller's type for it. Each `'?` stands for a lifetime.
type Type = (&'static str, &'static str);

const TYPES: &[Type] = &[
    ("&'? str", "&'? str"),
    ("&'? str", "&'? str"),
    ("&str", "&'? str"),
    ("&'? mut u8", "&'? mut u8"),
    ("&mut Vec<&'? str>", "&'? mut Vec<&'? str>"),
    ("&'? &'? str", "&'? &'? str"),
    ("Cell<&'? str>", "Cell<&'? str>"),
    ("Option<&'? mut u8>", "Option<&'? mut u8>"),
    ("Pair<'?, '?>", "Pair<'?, '?>"),
    // Higher-ranked.
    ("fn(&str) -> &str", "fn(&str) -> &str"),
    ("fn(&'? str) -> &'? str", "fn(&'? str) -> &'? str"),
    ("for<'x> fn(&'x str, &'? u8) -> &'x str", "for<'x> fn(&'x str, &'? u8) -> &'x str"),
    ("&dyn Fn(&str) -> &'? str", "&'? (dyn Fn(&str) -> &'? str + '?)"),
    ("Rc<dyn for<'x> Names<'x> + '?>", "Rc<dyn for<'x> Names<'x> + '?>"),
    // The defaults of `dyn`.
    ("&'? dyn Debug", "&'? (dyn Debug + '?)"),
    ("Rc<dyn Debug>", "Rc<dyn Debug + '?>"),
    ("Rc<dyn Debug + '?>", "Rc<dyn Debug + '?>"),
    ("Rc<dyn Outlives<'?>>", "Rc<dyn Outlives<'?> + '?>"),
    ("&dyn Outlives<'?>", "&'? (dyn Outlives<'?> + '?)"),
    ("Pin<Rc<dyn Future<Output = &'? str> + '?>>", "Pin<Rc<dyn Future<Output = &'? str> + '?>>"),
    ("Option<&(dyn Debug + 'static)>", "Option<&'? (dyn Debug + '?)>"),
    ("Rc<dyn Names<'?>>", "Rc<dyn Names<'?> + '?>"),
    ("Holder<'?, dyn Debug>", "Holder<'?, dyn Debug + '?>"),
    // Projections and aliases.
    ("<&'? str as Project>::Same", "&'? str"),
    ("<&'? [&'? str] as IntoIterator>::IntoIter", "std::slice::Iter<'?, &'? str>"),
    ("Text<'?>", "&'? str"),
    ("Object<'?>", "Rc<dyn Outlives<'?> + '?>"),
];

/// Their lifetimes are hidden in a path.
const HIDING_TYPES: &[Type] = &[
    ("Cow<str>", "Cow<'?, str>"),
    ("Pair", "Pair<'?, '?>"),
    ("&mut std::fmt::Formatter", "&'? mut std::fmt::Formatter<'?>"),
    ("Holder<dyn Debug>", "Holder<'?, dyn Debug + '?>"),
    ("Text", "&'? str"),
];

/// They imply bounds that are lost once rustc has replaced them, and that a macro cannot restate.
const ERASING_TYPES: &[Type] = &[
    ("<Pair<'?, '?> as Project>::Unit", "()"),
    ("<&'? &'? &'? () as Project>::Unit", "()"),
    ("Erased<'?, '?>", "()"),
];

/// A direct call coerces the object's lifetime, which the item of a list cannot.
const COERCED_TYPE: Type = ("&mut dyn FnMut(&'? str)", "&'? mut (dyn FnMut(&'? str) + '?)");

/// Those for a trait with the parameters `<'t, K>` and the associated type `Out`.
const GENERIC_TYPES: &[Type] = &[
    ("K", "&'? str"),
    ("&'? K", "&'? &'? str"),
    ("Self::Out", "&'? str"),
    ("&'? Self::Out", "&'? &'? str"),
    ("<&'? K as Project>::Unit", "()"),
];

const RECEIVERS: &[&str] =
    &["&self", "&self", "&self", "&mut self", "&mut self", "&'a self", "&'a mut self"];
const BOUNDS: &[&str] = &["", "", "", "", "", "'b: 'a", "'a: 'b", "'a: 'a", "Self: 'a"];
const GENERIC_BOUNDS: &[&str] = &["'t: 'a", "K: 'b"];
const CALLERS_PER_SIGNATURE: usize = 8;

// A caller's bodies.
const DIRECT: usize = 0;
const BATCH: usize = 1;
const CALLS: usize = 2;

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

fn fill(template: &str, mut lifetime: impl FnMut() -> &'static str) -> String {
    let mut parts = template.split("'?");
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |filled, part| filled + lifetime() + part)
}

/// A trait with one method. It and each of its callers take one line.
struct Signature {
    definition: String,
    has_boxes: bool,
    /// Whether the manual lets the trait fail to build.
    erases_bounds: bool,
    /// Whether the manual lets a list of calls fail with an error of rustc's own.
    may_not_list: bool,
    callers: Vec<Caller>,
}

struct Caller {
    /// The function up to its body.
    header: String,
    bodies: [String; 3],
}

impl Signature {
    fn new(seed: u64) -> Self {
        let random = &mut Rng::with_seed(seed);
        let (is_generic, has_boxes) = (random.u8(..3) == 0, random.bool());
        let (mut types, mut bounds) =
            ([TYPES, HIDING_TYPES, ERASING_TYPES, &[COERCED_TYPE]].concat(), BOUNDS.to_vec());
        let mut lifetimes = vec!["'a", "'a", "'a", "'b", "'b", "'_", "'_", "'static"];
        if is_generic {
            types.extend(GENERIC_TYPES.repeat(3));
            bounds.extend(GENERIC_BOUNDS);
            lifetimes.extend(["'t", "'t"]);
        }
        let arguments = Vec::from_iter((0..random.u8(1..3)).map(|_| pick(random, &types)));
        let result = if random.u8(..4) == 0 { ("()", "()") } else { pick(random, &types) };
        let (receiver, bound) = (pick(random, RECEIVERS), pick(random, &bounds));

        let mut declare = |template| fill(template, || pick(random, &lifetimes));
        let inputs =
            String::from_iter(arguments.iter().map(|ty| format!(", _: {}", declare(ty.0))));
        let output = declare(result.0);
        let method = format!("fn m<'a, 'b>({receiver}{inputs}) -> {output} where {bound};");
        let (parameters, associated, instance) = match is_generic {
            true => ("<'t, K>", "type Out;", "<'?, &'? str, Out = &'? str>"),
            false => ("", "", ""),
        };

        let object = format!("dyn T{seed}{instance} + 'static");
        let container =
            if has_boxes { format!("Vec<Box<{object}>>") } else { format!("PolyVec<{object}>") };
        let names = String::from_iter((0..arguments.len()).map(|at| format!("x{at}, ")));
        let inputs = arguments.iter().enumerate().map(|(at, ty)| format!("x{at}: {}, ", ty.1));
        let inputs = format!("all: &'? mut {container}, {}", String::from_iter(inputs));
        let suffix = if receiver.contains("mut") { "_mut" } else { "" };
        let first = if result.0 == "()" { "" } else { ".into_vec().remove(0)" };
        let bodies = [
            format!("all[0].m({names})"),
            format!("all.batch{suffix}().m({names}){first}"),
            format!("all.calls{suffix}().m([(0, {names})]){first}"),
        ];

        // The first callers lend one lifetime throughout, so that a fair share of calls build.
        const LENT: [&str; 3] = ["'static", "'short", "'long"];
        let caller = |number: usize| {
            let header =
                fill(&format!("<'short, 'long: 'short>({inputs}) -> {}", result.1), || {
                    if number < 2 { LENT[number] } else { pick(random, &LENT) }
                });
            Caller { header, bodies: bodies.clone() }
        };
        Self {
            definition: format!("pub trait T{seed}{parameters} {{ {associated} {method} }}"),
            has_boxes,
            erases_bounds: ERASING_TYPES.iter().any(|ty| arguments.contains(ty) || result == *ty)
                || output == "&'static &'_ str",
            may_not_list: arguments.contains(&COERCED_TYPE)
                || (receiver.contains("mut") && HIDING_TYPES.contains(&result)),
            callers: (0..CALLERS_PER_SIGNATURE).map(caller).collect(),
        }
    }
}

/// Builds the signatures with these of their callers' bodies, and gives the first error of each
/// line: that of the trait, and then those of its callers, body by body.
fn first_errors(
    signatures: &[Signature],
    attribute: impl Fn(&Signature) -> &str,
    bodies: &[usize],
) -> Vec<Vec<Option<Diagnostic>>> {
    let mut lines = vec![PRELUDE.to_owned()];
    for signature in signatures {
        lines.push(format!("{} {}", attribute(signature), signature.definition));
        for &body in bodies {
            for Caller { header, bodies } in &signature.callers {
                lines.push(format!("pub fn f{}{header} {{ {} }}", lines.len(), bodies[body]));
            }
        }
    }
    let mut by_line = BTreeMap::new();
    for error in errors(&lines.join("\n")) {
        by_line.entry(error.line()).or_insert(error);
    }
    assert!(!by_line.contains_key(&0), "{:#?}", by_line[&0]);
    let mut in_order = (1..).map(|line| by_line.remove(&line));
    let lines_each = 1 + bodies.len() * CALLERS_PER_SIGNATURE;
    signatures.iter().map(|_| in_order.by_ref().take(lines_each).collect()).collect()
}

/// Whether the error is one of the library's own, which say why.
fn is_refusal(error: &Diagnostic) -> bool {
    error.rendered.contains("cannot be batched")
        || error.message.contains("a batch call cannot give")
}

#[derive(Debug, Default)]
struct Counts {
    signatures: usize,
    failed_signatures: usize,
    both_build: usize,
    neither_builds: usize,
    refused_with_a_reason: usize,
    only_direct_builds: usize,
}

/// `VTABULA_SIGNATURES` asks for more.
#[test]
fn a_batch_call_builds_only_if_the_direct_call_does() {
    let count = std::env::var("VTABULA_SIGNATURES").map_or(200, |count| count.parse().unwrap());
    let mut signatures = Vec::from_iter((0..count).map(Signature::new));
    // An error in a trait would hide those of its callers.
    let mut verdicts = first_errors(&signatures, |_| "", &[]).into_iter();
    signatures.retain(|_| verdicts.next().unwrap()[0].is_none());

    let direct = first_errors(&signatures, |_| "", &[DIRECT]);
    let attribute = |signature: &Signature| match signature.has_boxes {
        true => "#[vtabula::interface(boxes)]",
        false => "#[vtabula::interface]",
    };
    let batched = first_errors(&signatures, |signature| attribute(signature), &[BATCH, CALLS]);

    let mut counts = Counts { signatures: signatures.len(), ..Counts::default() };
    let (mut unsound, mut needless) = (Vec::new(), Vec::new());
    for ((signature, direct), batched) in signatures.iter().zip(direct).zip(batched) {
        let definition = &signature.definition;
        if let Some(error) = &batched[0] {
            counts.failed_signatures += 1;
            if !signature.erases_bounds {
                needless.push(format!("{definition}\n    {}", error.message));
            }
            continue;
        }
        for (at, batched) in batched[1..].iter().enumerate() {
            let (body, at) =
                ([BATCH, CALLS][at / CALLERS_PER_SIGNATURE], at % CALLERS_PER_SIGNATURE);
            let Caller { header, bodies } = &signature.callers[at];
            let case = format!("{definition}\n    fn f{header} {{ {} }}", bodies[body]);
            match (&direct[1 + at], batched) {
                (None, None) => counts.both_build += 1,
                (Some(_), Some(_)) => counts.neither_builds += 1,
                (Some(error), None) => unsound.push(format!("{case}\n    {}", error.message)),
                (None, Some(error)) if is_refusal(error) => counts.refused_with_a_reason += 1,
                (None, Some(error)) => {
                    counts.only_direct_builds += 1;
                    if !(body == CALLS && signature.may_not_list) {
                        needless.push(format!("{case}\n    {}", error.message));
                    }
                }
            }
        }
    }
    println!("{counts:#?}");
    assert!(unsound.is_empty(), "only the batch call builds:\n{}", unsound.join("\n"));
    assert!(needless.is_empty(), "only the direct call builds:\n{}", needless.join("\n"));
    assert!(counts.both_build.min(counts.neither_builds) > 2 * counts.signatures, "{counts:#?}");
}
