//! Loads, uses and unloads the plugins.

use std::ffi::{CStr, c_char, c_int, c_void};

use api::Effects;
use vtabula::Batch;

const RTLD_NOW: c_int = 2;
const PLUGINS: [&CStr; 3] = [c"./plugin1.so", c"./plugin2.so", c"./plugin3.so"];

unsafe extern "C" {
    fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> Option<extern "C" fn(&mut Effects)>;
    fn dlclose(library: *mut c_void) -> c_int;
}

fn load(path: &CStr, effects: &mut Effects) -> *mut c_void {
    let library = unsafe { dlopen(path.as_ptr(), RTLD_NOW) };
    assert!(!library.is_null());
    let add_effects = unsafe { dlsym(library, c"add_effects".as_ptr()) }.unwrap();
    add_effects(effects);
    compare(effects);
    library
}

fn unload(library: *mut c_void) {
    assert_eq!(unsafe { dlclose(library) }, 0);
}

fn compare(effects: &Effects) {
    let mut expected = Vec::from_iter(effects.boxes.iter().map(|effect| effect.version()));
    assert_eq!(effects.boxes.batch().version().into_vec(), expected);
    assert_eq!(effects.vec.batch().version().into_vec(), expected);
    assert_eq!(effects.vec.calls().version(0..expected.len()).into_vec(), expected);
    assert_eq!(effects.unboxed.batch().version().into_vec(), expected);
    expected.sort();
    for mut versions in [effects.bag.batch().version().into_vec(), effects.map.batch().version().into_vec()] {
        versions.sort();
        assert_eq!(versions, expected);
    }
}

fn remove(effects: &mut Effects, version: u64) {
    effects.boxes.retain(|effect| effect.version() != version);
    effects.bag.retain(|effect| effect.version() != version);
    effects.vec.retain(|effect| effect.version() != version);
    effects.map.retain(|_, effect| effect.version() != version);
    effects.unboxed.retain_batch(|all| all.version().map(move |own| own != version));
}

fn main() {
    // One at a time, so that each plugin may get the address of the one before.
    let mut effects = Effects::default();
    for path in PLUGINS.into_iter().cycle().take(7) {
        let library = load(path, &mut effects);
        effects.boxes.clear();
        effects.bag.clear();
        effects.vec.clear();
        effects.map.clear();
        effects.unboxed.truncate(0);
        unload(library);
        compare(&effects);
    }

    // Side by side.
    let libraries = PLUGINS.map(|path| load(path, &mut effects));
    for (version, library) in (1..).zip(libraries) {
        remove(&mut effects, version);
        unload(library);
        compare(&effects);
        effects.vec.reverse();
        effects.vec.reverse();
        effects.vec.append(&mut effects.unboxed.split_off(effects.unboxed.len()));
        effects.bag.shrink_to_fit();
    }
    drop(effects);
}
