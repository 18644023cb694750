//! One interface as several releases might have it.
#![forbid(unsafe_code)]

/// Declares a release, in which `Tool` has these methods beside its first.
macro_rules! release {
    ($name:ident { $($methods:tt)* } $($options:tt)*) => {
        pub mod $name {
            release!(@options $($options)*);

            #[vtabula::interface(stable)]
            pub trait Tool {
                fn spawn(&self, options: Options) -> Box<dyn Tool>;
                $($methods)*
            }
        }
    };
    (@options) => { release!(@options pub struct Options { pub width: u32, pub height: u32 }); };
    (@options $item:item) => { #[derive(vtabula::Stable)] $item };
}

release!(old { fn name(&self) -> &str; });
release!(new {
    fn name(&self) -> &str;
    fn greet(&self, mut greeting: String, (open, close): (char, char)) -> String {
        greeting.extend([' ', open]);
        format!("{greeting}{}{close}", self.name())
    }
    #[expect(unused_variables, reason = "the expectation has to survive the macro")]
    fn ticket(&mut self, unused: u8) -> u32 {
        static NEXT: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);
        NEXT.fetch_add(1, std::sync::atomic::Ordering::Relaxed)
    }
    fn helper<T: From<u8>>(&self) -> T where Self: Sized { 1.into() }
});
// It grew from `old` too, in another way than `new`.
release!(fork {
    fn name(&self) -> &str;
    fn weight(&self, factor: f64) -> f64 { factor }
});

release!(required { fn name(&self) -> &str; fn size(&self) -> u32; });
release!(removed {});
release!(renamed { fn title(&self) -> &str; });
release!(inserted { fn size(&self) -> u32 { 0 } fn name(&self) -> &str; });
release!(owned { fn name(&self) -> String; });
release!(forever { fn name(&self) -> &'static str; });
release!(exclusive { fn name(&mut self) -> &str; });
release!(wider { fn name(&self) -> &str; } pub struct Options { pub width: u64, pub height: u32 });
release!(swapped { fn name(&self) -> &str; } pub struct Options { pub height: u32, pub width: u32 });
release!(shorter { fn name(&self) -> &str; } pub struct Options { pub width: u32 });
release!(plain { fn name(&self) -> &str; } #[repr(C)] pub struct Options { pub width: u32, pub height: u32 });

pub mod threaded {
    pub use super::old::Options;

    #[vtabula::interface(stable)]
    pub trait Tool: Send {
        fn spawn(&self, options: Options) -> Box<dyn Tool>;
        fn name(&self) -> &str;
    }
}

/// Implements each release that grew from `old`, and overrides its default.
pub struct Hammer(pub String);

macro_rules! hammer {
    ($release:ident { $($methods:tt)* }) => {
        impl $release::Tool for Hammer {
            fn spawn(&self, options: $release::Options) -> Box<dyn $release::Tool> {
                Box::new(Self(format!("{} {}x{}", self.0, options.width, options.height)))
            }

            fn name(&self) -> &str {
                &self.0
            }

            $($methods)*
        }
    };
}

hammer!(old {});
hammer!(new { fn greet(&self, _: String, _: (char, char)) -> String { "bang".into() } });
hammer!(fork { fn weight(&self, factor: f64) -> f64 { factor * 100.0 } });
