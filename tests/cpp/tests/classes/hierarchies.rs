//! Random hierarchies, which `generate/mod.rs` describes. `CPP_TEST_SEEDS=0..200` picks others.
#![allow(non_snake_case, unused, clippy::all)]

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::ptr;
use std::sync::Arc;

use cpp_tests::{events, note};
use vtabula::cpp::{
    Class, Delete, Own, Super, Upcast, VirtualDestructor, complete_object, dynamic_cast, upcast,
};

include!(concat!(env!("OUT_DIR"), "/hierarchies.rs"));

thread_local! {
    /// The address of the object under test.
    static ORIGIN: Cell<usize> = const { Cell::new(0) };
}

fn within<T>(event: &str, address: *const T) {
    let offset = (!address.is_null()).then(|| address.addr().wrapping_sub(ORIGIN.get()) as isize);
    note(&format!("{event} at {offset:?}"));
}

fn elsewhere<T>(event: &str, address: *const T) {
    note(&format!("{event} {address:p}"));
}

#[unsafe(export_name = "within")]
unsafe extern "C" fn within_from_cpp(event: *const c_char, address: *const u8) {
    // SAFETY: the generated code passes string literals.
    within(unsafe { CStr::from_ptr(event) }.to_str().unwrap(), address);
}

#[unsafe(export_name = "elsewhere")]
unsafe extern "C" fn elsewhere_from_cpp(event: *const c_char, address: *const u8) {
    // SAFETY: the generated code passes string literals.
    elsewhere(unsafe { CStr::from_ptr(event) }.to_str().unwrap(), address);
}

fn pointer<T>(object: Option<&T>) -> *const T {
    object.map_or(ptr::null(), ptr::from_ref)
}

/// The Rust value, which notices a wrong `this` and counts its drops.
struct Canary(Arc<u64>);

const SONG: u64 = 0x1234_5678_9abc_def0;

impl Canary {
    fn check(&self) {
        assert_eq!(*self.0, SONG);
    }
}

fn trace<T>(object: *const T, run: impl FnOnce()) -> Vec<String> {
    ORIGIN.set(object.addr());
    events();
    run();
    events()
}

/// Gives what the C++ probe saw, once Rust's has seen the same.
fn compare_probes<C: Class>(object: *const C, probes: [fn(&C); 2]) -> Vec<String> {
    // SAFETY: it is null, or alive until the test deletes it.
    let Some(object) = (unsafe { object.as_ref() }) else { return Vec::new() };
    let [cpp, rust] = probes.map(|probe| trace(object, || probe(object)));
    assert!(!cpp.is_empty());
    assert_eq!(cpp, rust, "probes of {}", C::NAME);
    cpp
}

fn compare_subclasses<C: Class, S: Delete + Upcast<C>>(
    new_twin: fn() -> *mut C,
    delete_twin: fn(*mut C),
    make: impl Fn(Canary) -> Own<S>,
    probes: [fn(&C); 2],
) {
    let (twin, ours) = (new_twin(), make(Canary(Arc::new(SONG))));
    let base = ours.base_ptr::<C>();
    assert_eq!(
        compare_probes(twin, probes),
        compare_probes(base, probes),
        "subclasses of {}",
        C::NAME
    );
    assert_eq!(trace(twin, || delete_twin(twin)), trace(base, || drop(ours)), "{}", C::NAME);
}

fn compare_deletion<C: Upcast<B>, B: VirtualDestructor, S: Delete + Upcast<B>>(
    new_twin: fn() -> *mut C,
    make: impl Fn(Canary) -> Own<S>,
    delete: fn(Own<B>),
) {
    for delete in [delete, drop] {
        let song = Arc::new(SONG);
        let (twin, ours) = (new_twin(), make(Canary(song.clone())));
        // SAFETY: the twin is new, and `B` has a virtual destructor.
        let owner = unsafe { Own::from_raw(upcast::<B>(&*twin).as_ptr()) };
        let expected = trace(twin, || delete(owner));
        assert_eq!(
            trace(ours.as_ptr(), || delete(ours.upcast())),
            expected,
            "{} as {}",
            C::NAME,
            B::NAME
        );
        assert_eq!(Arc::strong_count(&song), 1);
    }
}
