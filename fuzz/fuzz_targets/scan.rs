//! Any bytes give an error, or a model whose indices are all in range.
#![no_main]

use vtabula_scan::analysis::calls;
use vtabula_scan::{Binary, Options, scan};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for image in Binary::from_bytes(bytes.to_vec()).images().iter().flatten() {
        let model = scan(image, Options::default().with_sources());
        for table in &model.vtables {
            let ends = table.address_points.iter().map(|point| point.slots.end);
            assert!(ends.chain([table.slots.len()]).is_sorted());
            assert!(table.class.is_none_or(|class| class.0 < model.classes.len()));
        }
        let mut sites = calls::find(image, &model);
        let _ = calls::add_sources(image, &mut sites);
        for (id, class) in model.classes() {
            assert!(class.known_bases().iter().all(|base| base.class < id));
            assert!(class.vtables.iter().all(|&table| table.0 < model.vtables.len()));
        }
    }
});
