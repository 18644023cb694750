//! Converts an override's result to that of the function it overrides.

use crate::engine::Context;
use crate::overriders::Virtual;
use crate::{ClassId, Error, ErrorKind, Upcast};

/// Checks the result of each of a class's functions against all that it overrides.
pub(crate) fn check(cx: &Context<'_>, id: ClassId) -> Result<(), Error> {
    if cx.virtuals[id].iter().any(|function| function.overrides && function.returns.is_some()) {
        let own = cx.virtuals_by_key(id);
        for (_, inherited) in cx.inherited(id) {
            if let Some(&index) = own.get(&inherited.key) {
                conversion(cx, &cx.virtuals[id][index], inherited)?;
            }
        }
    }
    Ok(())
}

pub(crate) fn conversion(
    cx: &Context<'_>,
    overrider: &Virtual,
    overridden: &Virtual,
) -> Result<Upcast, Error> {
    let (from, to) = match (overrider.returns, overridden.returns) {
        (Some(from), Some(to)) if from != to => (from, to),
        _ => return Ok(Upcast::default()),
    };
    let layout = cx.placed(from)?;
    let mut candidates = layout.subobjects_of(to);
    let fault = match (candidates.next(), candidates.next()) {
        (Some(only), None) => return Ok(layout.upcast(only)),
        (Some(_), Some(_)) => "an ambiguous",
        (None, _) => "not a",
    };
    let [name, inherited] = [overrider, overridden].map(|f| f.function.name(cx.classes));
    let (from, to) = (&cx.classes[from].name, &cx.classes[to].name);
    let message = format!(
        "the result of `{name}` is not covariant with that of `{inherited}`: \
         `{to}` is {fault} base of `{from}`"
    );
    Err(Error::new(overrider.function.class, overrider.place, ErrorKind::NotCovariant, message))
}
