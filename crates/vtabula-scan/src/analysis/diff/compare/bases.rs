//! Compares where a class's bases are. Callers convert to a base with offsets that were fixed when
//! they were compiled.

use rustc_hash::FxHashMap;

use super::{Finding, Pair};
use crate::analysis::diff::surface::{Class, Surface};
use crate::analysis::diff::{Kind, Verdict};
use crate::analysis::words::listed;
use crate::model::Subobject;

/// A base subobject, in terms that hold in both files.
struct Base<'s> {
    class: &'s Class,
    within: Option<&'s str>,
    offset: i64,
    public: bool,
}

impl<'s> Base<'s> {
    fn all(surface: &'s Surface, subobjects: &[Subobject]) -> Vec<Self> {
        let base = |subobject: &Subobject| Self {
            class: &surface.classes[subobject.class],
            within: subobject.within.map(|class| &*surface.classes[class].name),
            offset: subobject.offset,
            public: subobject.is_public,
        };
        subobjects.iter().map(base).collect()
    }

    fn name(&self) -> &'s str {
        &self.class.name
    }

    fn is_virtual(&self) -> bool {
        self.within == Some(self.name())
    }
}

fn by_name<'b, 's>(bases: &'b [Base<'s>]) -> FxHashMap<&'s str, Vec<&'b Base<'s>>> {
    let mut named: FxHashMap<_, Vec<_>> = FxHashMap::default();
    bases.iter().for_each(|base| named.entry(base.name()).or_default().push(base));
    named
}

pub(super) fn compare(pair: &Pair<'_>) -> Vec<Finding> {
    let (Some(old), Some(new)) = (&pair.old.subobjects, &pair.new.subobjects) else {
        return Vec::new();
    };
    let (old, new) = (Base::all(pair.before, old), Base::all(pair.after, new));
    let (old_named, new_named) = (by_name(&old), by_name(&new));
    let mut findings = Vec::new();
    let mut report = |verdict, kind, base: &Base<'_>, what: String| {
        findings.push(pair.finding(
            verdict,
            kind,
            base.name(),
            format!("base `{}` {what}", base.name()),
        ));
    };

    for base in &old {
        let Some(copies) = new_named.get(base.name()) else {
            let has_vptr =
                pair.old.tables.iter().any(|table| table.base.as_deref() == Some(base.name()));
            let polymorphic = has_vptr || base.class.is_polymorphic() || base.class.imported;
            // RTTI ends at a base from another library, which may derive from the missing one.
            let has_new_imported_base =
                new.iter().any(|new| new.class.imported && !old_named.contains_key(new.name()));
            let (verdict, consequence) = match (base.public, polymorphic) {
                (true, true) if has_new_imported_base && base.class.imported => {
                    (Verdict::CannotTell, ", unless a base from another library has it")
                }
                (true, true) => (Verdict::Break, ""),
                (true, false) => (Verdict::CannotTell, "; that is harmless only if it was empty"),
                (false, _) => (Verdict::Compatible, ""),
            };
            report(verdict, Kind::BaseRemoved, base, format!("is gone{consequence}"));
            continue;
        };
        if copies.iter().any(|copy| (copy.within, copy.offset) == (base.within, base.offset)) {
            continue;
        }
        let copy = copies[0];
        if base.is_virtual() != copy.is_virtual() {
            let what = if copy.is_virtual() { "became virtual" } else { "is no longer virtual" };
            report(Verdict::Break, Kind::BaseVirtuality, base, what.to_owned());
        } else if base.within == copy.within && base.public {
            let what = format!("moved from offset {} to {}", base.offset, copy.offset);
            report(Verdict::Break, Kind::BaseMoved, base, what);
        }
    }
    for base in new.iter().filter(|base| !old_named.contains_key(base.name())) {
        if base.is_virtual() {
            let what = "is new and virtual, and old subclasses do not construct it";
            report(pair.if_derived(), Kind::BaseAdded, base, what.to_owned());
        } else {
            report(Verdict::Compatible, Kind::BaseAdded, base, "is new".to_owned());
        }
    }

    // Callers find a virtual base through an entry whose place follows from this order.
    let [old, new] = [&old, &new].map(|bases| -> Vec<&str> {
        bases.iter().filter(|base| base.is_virtual()).map(Base::name).collect()
    });
    let explained = findings.iter().any(|finding| finding.change.verdict == Verdict::Break);
    if !new.starts_with(&old) && !explained {
        let (old, new) = (listed(old), listed(new));
        let message = format!(
            "the virtual bases were {old} and are {}",
            if new.is_empty() { "gone" } else { &new }
        );
        findings.push(pair.finding(Verdict::Break, Kind::BaseMoved, &old, message));
    }
    findings
}
