//! The enumerators of 128 bits, of which libclang gives only the lower half.

use std::collections::HashMap;
use std::fmt::Write;

use super::facts::{Enum, Facts};
use super::headers::Headers;
use crate::Error;
use crate::clang::{Kind, Purpose};
use crate::text::without_anonymous_namespaces;

/// Has clang compute the upper halves, from an enum that is added after the headers and `probes`.
pub fn complete_enumerators(
    facts: &mut Facts,
    headers: &Headers<'_>,
    probes: &str,
) -> Result<(), Error> {
    let is_wide =
        |enumeration: &Enum| enumeration.integer.extent.is_some_and(|extent| extent.size > 8);
    let mut halves = String::new();
    for (number, enumeration) in
        facts.enums.iter().enumerate().filter(|(_, enumeration)| is_wide(enumeration))
    {
        let declaration = &enumeration.declaration;
        let scope = if !declaration.is_anonymous {
            declaration.ty.bare.clone()
        } else if let Some(outer) = declaration.outer {
            facts[outer].spelling().to_owned()
        } else {
            declaration.name.scopes.join("::")
        };
        let scope = without_anonymous_namespaces(&scope);
        for (index, enumerator) in enumeration.enumerators.iter().enumerate() {
            let value = format!("(unsigned __int128){scope}::{}", enumerator.name.own);
            _ = writeln!(halves, "of_{number}_{index} = (unsigned long long)({value} >> 64),");
        }
    }
    if halves.is_empty() {
        return Ok(());
    }
    let text = format!("{probes}enum class vtabula_halves : unsigned long long {{\n{halves}}};");
    let unit = headers.followed_by(&text, &["-fno-access-control"], Purpose::Checking)?;
    let added = unit.root().children().into_iter().rfind(|one| one.kind() == Kind::Enum);
    let computed = added
        .into_iter()
        .flat_map(|enumeration| enumeration.children())
        .filter(|one| !one.children().is_empty());
    let computed: HashMap<_, _> =
        computed.map(|one| (one.name(), one.enumerator_value(false))).collect();
    for (number, enumeration) in
        facts.enums.iter_mut().enumerate().filter(|(_, enumeration)| is_wide(enumeration))
    {
        for (index, enumerator) in enumeration.enumerators.iter_mut().enumerate() {
            let unknown = || {
                Error::Request(format!(
                    "clang does not tell the value of `{}`",
                    enumerator.name.qualified()
                ))
            };
            let upper = computed.get(&format!("of_{number}_{index}")).ok_or_else(unknown)?;
            enumerator.value = upper << 64 | i128::from(enumerator.value as u64);
        }
    }
    Ok(())
}
