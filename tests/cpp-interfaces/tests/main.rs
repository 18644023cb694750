//! This program has no C++ in it, and no C++ runtime.

use std::ffi::{CStr, c_int};
use std::sync::atomic::Ordering::Relaxed;

use cpp_interface_tests::host::{Filter, Object, Plugin, Versioned};
use cpp_interface_tests::{DROPS, Gain};
use vtabula::cpp::{AbortOnUnbound, Class, Own, Subclass, Super, dynamic_cast, typeid};

#[test]
fn an_interface_works_without_a_cpp_runtime() {
    let object: Own<Object> = Plugin::subclass(Gain(0.5)).upcast();
    let filter = dynamic_cast::<Filter>(&*object).unwrap();
    assert_eq!((filter.apply(3.0), dynamic_cast::<Versioned>(filter).unwrap().version()), (1.5, 3));
    assert!(typeid(filter).name().to_str().unwrap().contains("cpp_interface_tests::Gain"));
    assert_eq!(Subclass::<Plugin, Gain>::from_base(filter).unwrap().value().0, 0.5);
    drop(object);
    assert_eq!(DROPS.load(Relaxed), 1);
    assert!(!std::fs::read_to_string("/proc/self/maps").unwrap().contains("libstdc++"));
}

#[vtabula::cpp]
unsafe mod awkward {
    use std::ffi::c_int;

    type Count = c_int;

    #[repr(C)]
    pub struct View<'a> {
        pub first: &'a u8,
        pub length: usize,
    }

    #[cpp(single_thread)]
    pub struct Picker;

    impl Picker {
        #[cpp(pure)]
        pub safe fn pick<'a>(&self, first: &'a Count, second: &'a Count) -> &'a Count;
        #[cpp(pure)]
        pub safe fn r#type(&self, r#in: View<'_>, base: &mut Count, _: bool) -> usize;
        #[cpp(virtual, skip)]
        fn unbound(&self);
        #[cpp(pure)]
        pub fn value(&self, object: *const std::ffi::c_char, place: Count, patch: u8) -> Count;
    }
}

#[vtabula::cpp]
unsafe mod derived {
    #[cpp]
    use super::awkward::*;

    /// It takes `single_thread` from its base.
    pub struct Chooser {
        #[cpp(base)]
        pub picker: Picker,
    }
}

#[test]
fn lifetimes_keywords_and_aliases_cross_modules() {
    struct Larger(std::rc::Rc<c_int>);

    impl AbortOnUnbound for Larger {}

    #[vtabula::cpp]
    impl derived::ChooserImpl for Larger {
        fn pick<'a>(&self, first: &'a c_int, second: &'a c_int) -> &'a c_int {
            first.max(second)
        }

        fn r#type(&self, view: awkward::View<'_>, base: &mut c_int, _: bool) -> usize {
            *base = *self.0;
            view.length + usize::from(*view.first)
        }

        unsafe fn value(
            &self,
            _: Super<derived::Chooser>,
            text: *const i8,
            a: c_int,
            b: u8,
        ) -> c_int {
            // SAFETY: the test passes a C string.
            unsafe { CStr::from_ptr(text) }.count_bytes() as c_int + a + c_int::from(b)
        }
    }

    let (chooser, mut out) = (derived::Chooser::subclass(Larger(9.into())), 0);
    assert_eq!(*chooser.pick(&1, &2), 2);
    assert_eq!(
        (chooser.r#type(awkward::View { first: &4, length: 1 }, &mut out, true), out),
        (5, 9)
    );
    // SAFETY: it is a C string.
    assert_eq!(unsafe { chooser.picker().value(c"abc".as_ptr(), 10, 100) }, 113);
}

#[vtabula::cpp]
unsafe mod data {
    // struct Flags { unsigned a : 3; unsigned : 0; unsigned b : 1; alignas(16) char c; };
    #[cpp(pod)]
    pub struct Flags {
        #[cpp(bits = 3)]
        a: u32,
        #[cpp(bits = 0)]
        _unnamed: u32,
        #[cpp(bits = 1)]
        b: u32,
        #[cpp(alignas = 16)]
        c: i8,
    }

    // #pragma pack(2)
    // struct Packed { char a; long long b; };
    #[cpp(pack = 2)]
    pub struct Packed {
        a: i8,
        b: i64,
    }

    // struct Pod { int a; char b; };  struct AfterPod : Pod { char c; };
    #[repr(C)]
    pub struct Pod(i32, i8);

    pub struct AfterPod {
        #[cpp(base)]
        pub pod: Pod,
        c: i8,
    }

    // struct Text { Text(); int a; char b; };  struct AfterText : Text { char c; };
    #[cpp(size = 8, align = 4, data_size = 5)]
    pub struct Text;

    pub struct AfterText {
        #[cpp(base)]
        pub text: Text,
        c: i8,
    }

    #[repr(transparent)]
    pub struct Id([u8; 0], std::marker::PhantomData<Text>, i32);

    // struct Entry { int id; char c; };
    pub struct Entry {
        id: Id,
        c: i8,
    }
}

/// The sizes are those that g++ gives the classes in the comments.
#[test]
fn field_options_reach_the_layout() {
    use data::*;
    let layouts = [Flags::LAYOUT, Packed::LAYOUT, AfterPod::LAYOUT, AfterText::LAYOUT];
    assert_eq!(layouts.map(|l| (l.size(), l.align())), [(32, 16), (10, 2), (12, 4), (8, 4)]);
}

#[test]
fn a_transparent_struct_has_the_layout_of_its_field_with_a_size() {
    assert_eq!(data::Entry::LAYOUT.size(), size_of::<(data::Id, i8)>());
}

#[vtabula::cpp]
unsafe mod namesakes {
    pub struct Counter;

    impl Counter {
        #[cpp(pure)]
        pub safe fn get(&self, value: u32) -> u32;
        #[cpp(pure)]
        pub safe fn id(&self) -> i32;
    }

    pub struct Gauge;

    impl Gauge {
        #[cpp(pure)]
        pub safe fn get(&self, value: &f64) -> f64;
        #[cpp(pure)]
        pub safe fn id(&self) -> i32;
    }

    /// Another crate has a `Plugin` too.
    #[cpp(join)]
    pub struct Plugin {
        #[cpp(base)]
        pub counter: Counter,
        #[cpp(base)]
        pub gauge: Gauge,
    }
}

struct Meter;

#[vtabula::cpp]
impl namesakes::PluginImpl for Meter {
    fn get(&self, value: u32) -> u32 {
        value + 1
    }

    fn get_gauge(&self, value: &f64) -> f64 {
        value / 2.0
    }

    fn id(&self) -> i32 {
        7
    }
}

#[test]
fn unrelated_namesakes_share_an_override_only_if_they_have_one_type() {
    let meter = namesakes::Plugin::subclass(Meter);
    assert_eq!((meter.counter().get(1), meter.gauge().get(&1.0)), (2, 0.5));
    assert_eq!((meter.counter().id(), meter.gauge().id()), (7, 7));
}

#[test]
fn joins_of_one_name_are_different_classes() {
    let meter = namesakes::Plugin::subclass(Meter);
    assert!(dynamic_cast::<namesakes::Plugin>(meter.gauge()).is_some());
    assert!(dynamic_cast::<Plugin>(meter.gauge()).is_none());
}

#[vtabula::cpp]
unsafe mod access {
    #[cpp]
    use cpp_interface_tests::host::{Object, Versioned};

    pub struct Secretive {
        #[cpp(virtual)]
        object: Object,
    }

    #[cpp(join)]
    pub struct Open {
        #[cpp(base)]
        pub secretive: Secretive,
        #[cpp(virtual)]
        pub object: Object,
        #[cpp(base)]
        versioned: Versioned,
    }
}

/// The expected results are those of [expr.dynamic.cast] in the C++ standard.
#[test]
fn a_base_is_public_if_any_path_to_it_is() {
    let open = access::Open::subclass(Meter);
    let secretive = dynamic_cast::<access::Secretive>(open.object());
    assert_eq!(secretive.unwrap().as_ptr(), open.base_ptr());
    // A private base can be reached down from its own public base, but not across.
    assert!(dynamic_cast::<Versioned>(open.object()).is_some());
    assert!(dynamic_cast::<Versioned>(open.secretive()).is_none());
}

#[vtabula::cpp]
impl access::OpenImpl for Meter {
    fn version(&self) -> i32 {
        1
    }
}

#[vtabula::cpp]
unsafe mod reflection {
    pub struct Call;

    impl Call {
        #[cpp(pure)]
        pub safe fn this(&self) -> i32;
    }

    #[repr(u128)]
    pub enum Mask {
        High = 1 << 64,
        Higher,
        All = 340282366920938463463374607431768211455,
    }
}

#[test]
fn a_virtual_method_may_be_named_this() {
    struct Mirror;

    #[vtabula::cpp]
    impl reflection::CallImpl for Mirror {
        fn this(&self, base: Super<reflection::Call>) -> i32 {
            let object: &reflection::Call = base.this();
            i32::from(Subclass::<reflection::Call, Self>::from_base(object).is_some())
        }
    }

    assert_eq!(reflection::Call::subclass(Mirror).this(), 1);
}

#[test]
fn an_enum_may_have_128_bits() {
    use reflection::Mask;
    assert_eq!([Mask::Higher.0, Mask::All.0], [(1 << 64) + 1, u128::MAX]);
}

#[test]
fn mistakes_are_reported_where_they_are() {
    let cases = trybuild::TestCases::new();
    // With a case that passes, trybuild builds the others, where it would only check them.
    cases.pass("tests/accepted/*.rs");
    cases.compile_fail("tests/errors/*.rs");
}

/// The macro's errors for an unknown option list those of a module, a struct, a field and a function.
#[test]
fn the_api_docs_and_the_reference_show_every_option() {
    let errors =
        [include_str!("errors/options.stderr"), include_str!("errors/declarations.stderr")];
    let lines = errors.iter().flat_map(|errors| errors.lines());
    let lists: Vec<&str> =
        lines.filter_map(|line| Some(line.split_once("these are: ")?.1)).collect();
    assert_eq!(lists.len(), 4);
    for page in [
        include_str!("../../../crates/vtabula/src/cpp/options.md"),
        include_str!("../../../docs/cpp-reference.md"),
    ] {
        let first_cells =
            page.lines().filter_map(|line| line.strip_prefix("| ")?.split(" | ").next());
        let shown: Vec<&str> = first_cells.flat_map(|cell| cell.split(['`', ' ', '('])).collect();
        for option in lists.iter().flat_map(|list| list.split(", ")) {
            assert!(shown.contains(&option.trim_matches('`')), "no table has a row for {option}");
        }
    }
}
