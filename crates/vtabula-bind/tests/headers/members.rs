//! Nothing vanishes: each member is bound, or left out with its true reason.

use vtabula_bind::{Builder, Skipped};

use crate::fixture;

#[test]
fn every_kind_of_member_is_accounted_for() {
    let header = fixture("members.h");
    let builder = Builder::new("ffi").header(&header).annotate("All::unwanted", |it| it.skip());
    let classes = ["All", "Abstract", "Undying", "Plain", "Last"];
    let bindings = classes.into_iter().fold(builder, Builder::class).generate().unwrap();
    let source = std::fs::read_to_string(header).unwrap();
    let mut checked = 0;
    for (line, text) in (1..).zip(source.lines()) {
        let reasons = |list: &[Skipped]| -> Vec<_> {
            let here = list.iter().filter(|one| one.place.as_ref().unwrap().line == line);
            here.map(|one| one.reason.clone()).collect()
        };
        let (skipped, omitted) = (reasons(&bindings.skipped), reasons(&bindings.omitted));
        let is_right = match text.split_once(" // ").map(|(_, fate)| fate.split_once(": ")) {
            None => skipped.is_empty() && omitted.is_empty(),
            Some(None) => {
                skipped.is_empty()
                    && omitted.is_empty()
                    && bindings.bound.iter().any(|(_, place)| place.line == line)
            }
            Some(Some(("skipped", why))) => {
                matches!(&skipped[..], [reason] if reason.contains(why)) && omitted.is_empty()
            }
            Some(Some((_, why))) => {
                matches!(&omitted[..], [reason] if reason.contains(why)) && skipped.is_empty()
            }
        };
        assert!(is_right, "{text}\nskipped: {skipped:?}\nomitted: {omitted:?}");
        checked += usize::from(text.contains(" // "));
    }
    assert!(checked > 35);
    for one in bindings.skipped.iter().chain(&bindings.omitted) {
        assert!(bindings.rust.contains(&format!("`{}` is not bound", one.name)), "{one}");
    }
}
