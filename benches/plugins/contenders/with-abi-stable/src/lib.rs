#![allow(non_local_definitions, reason = "abi_stable's macros have them")]

use std::path::Path;

use abi_stable::library::{RootModule, lib_header_from_path};
use abi_stable::sabi_types::VersionStrings;
use abi_stable::std_types::{RBox, RString};
use abi_stable::{StableAbi, declare_root_module_statics, package_version_strings, sabi_trait};

#[sabi_trait]
pub trait Shape {
    fn area(&self) -> f32;
    fn grow(&mut self, by: f32);
    #[sabi(last_prefix_field)]
    fn label(&self, len: usize) -> RString;
}

pub type Boxed = Shape_TO<'static, RBox<()>>;

#[repr(C)]
#[derive(StableAbi)]
#[sabi(kind(Prefix(prefix_ref = ModuleRef)))]
pub struct Module {
    #[sabi(last_prefix_field)]
    pub make: extern "C" fn(u32, f32) -> Boxed,
}

impl RootModule for ModuleRef {
    declare_root_module_statics! {ModuleRef}
    const BASE_NAME: &'static str = "shapes";
    const NAME: &'static str = "shapes";
    const VERSION_STRINGS: VersionStrings = package_version_strings!();
}

pub fn load(path: &Path) -> extern "C" fn(u32, f32) -> Boxed {
    lib_header_from_path(path).unwrap().init_root_module::<ModuleRef>().unwrap().make()
}
