use abi_stable::export_root_module;
use abi_stable::prefix_type::PrefixTypeTrait;
use abi_stable::sabi_trait::TD_Opaque;
use abi_stable::std_types::RString;
use plugin_bench::{Sides, TEXT, with_shape};
use with_abi_stable::{Boxed, Module, ModuleRef, Shape};

struct Plugged<const N: usize>(Sides<N>);

impl<const N: usize> Shape for Plugged<N> {
    fn area(&self) -> f32 {
        self.0.area()
    }

    fn grow(&mut self, by: f32) {
        self.0.grow(by);
    }

    fn label(&self, len: usize) -> RString {
        TEXT[..len].into()
    }
}

extern "C" fn make(kind: u32, length: f32) -> Boxed {
    with_shape!(kind, length, |shape| Boxed::from_value(Plugged(shape), TD_Opaque))
}

#[export_root_module]
fn module() -> ModuleRef {
    Module { make }.leak_into_prefix()
}
