include!(concat!(env!("OUT_DIR"), "/built.rs"));

macro_rules! count {
    ($($module:ident)::+) => {{
        use $($module)::+::{Pet, PetImpl};
        struct Dog;
        #[vtabula::cpp]
        impl PetImpl for Dog {
            unsafe fn legs(&self) -> i32 {
                4
            }
        }
        unsafe { Pet::subclass(Pet::new(), Dog).count_default().to_string_lossy() }
    }};
}

fn main() {
    println!("{} {}", count!(pets::ffi), count!(built));
}
