use std::path::Path;

use stabby::libloading::StabbyLibrary;

#[stabby::stabby(checked)]
pub trait Shape {
    extern "C" fn area(&self) -> f32;
    extern "C" fn grow(&mut self, by: f32);
    extern "C" fn label(&self, len: usize) -> stabby::string::String;
}

pub type Boxed = stabby::dynptr!(stabby::boxed::Box<dyn Shape>);
pub type Make = extern "C" fn(u32, f32) -> Boxed;

pub fn load(path: &Path) -> Make {
    unsafe {
        let library = Box::leak(Box::new(libloading::Library::new(path).unwrap()));
        *library.get_stabbied::<Make>(b"make").unwrap()
    }
}
