//! Decides which slot of a new table continues which slot of an old one.

use rustc_hash::FxHashMap;

use crate::analysis::diff::surface::Signature;

/// For each old slot, the new one that takes its role, if any does.
///
/// Slots pair up by signature, then by name, and last by their place after the pair before them.
pub(super) fn align(old: &[Option<&Signature>], new: &[Option<&Signature>]) -> Vec<Option<usize>> {
    let mut partners = vec![None; old.len()];
    let mut taken = vec![false; new.len()];
    let mut unsettled = false;
    for (index, before) in old.iter().enumerate() {
        let after = new.get(index).copied().flatten();
        if before.zip(after).is_some_and(|(before, after)| before.text == after.text) {
            partners[index] = Some(index);
            taken[index] = true;
        } else {
            unsettled = true;
        }
    }
    if !unsettled {
        return partners;
    }

    let keys: [fn(&Signature) -> &str; 2] = [|signature| &signature.text, Signature::name];
    for key in keys {
        let mut free: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (index, signature) in new.iter().enumerate().rev() {
            if let Some(signature) = signature.filter(|_| !taken[index]) {
                free.entry(key(signature)).or_default().push(index);
            }
        }
        for (partner, signature) in partners.iter_mut().zip(old) {
            if let Some(signature) = signature.filter(|_| partner.is_none())
                && let Some(index) = free.get_mut(key(signature)).and_then(Vec::pop)
            {
                *partner = Some(index);
                taken[index] = true;
            }
        }
    }

    // A slot without a name may be any that is still free, so it takes the first.
    let mut next = 0;
    let mut first_free = 0;
    for (partner, signature) in partners.iter_mut().zip(old) {
        while taken.get(first_free) == Some(&true) {
            first_free += 1;
        }
        if partner.is_none() {
            let anywhere = signature.is_none().then_some(first_free);
            let mut candidates = [Some(next), anywhere].into_iter().flatten();
            *partner = candidates.find(|&index| taken.get(index) == Some(&false));
        }
        if let Some(index) = *partner {
            taken[index] = true;
            next = index + 1;
        }
    }
    partners
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One letter for each slot, and `?` for one without a name.
    fn aligned(old: &str, new: &str) -> Vec<Option<usize>> {
        let [old, new] = [old, new].map(|table| -> Vec<Option<Signature>> {
            let signature = |name| Signature { text: format!("{name}()").into(), returns: None };
            table.chars().map(|name| (name != '?').then(|| signature(name))).collect()
        });
        let [old, new] = [&old, &new].map(|table| Vec::from_iter(table.iter().map(Option::as_ref)));
        align(&old, &new)
    }

    #[test]
    fn slots_pair_up_by_name_and_then_by_place() {
        assert_eq!(aligned("abc", "cab"), [Some(1), Some(2), Some(0)]);
        assert_eq!(aligned("abc", "ac"), [Some(0), None, Some(1)]);
        assert_eq!(aligned("abc", "axc"), [Some(0), Some(1), Some(2)]);
        assert_eq!(aligned("a??", "xa??"), [Some(1), Some(2), Some(3)]);
        assert_eq!(aligned("a?", "?a"), [Some(1), Some(0)]);
        assert_eq!(aligned("???", "??"), [Some(0), Some(1), None]);
    }
}
