//! A promise made for one trait does not serve another.

#[vtabula::cpp]
unsafe mod classes {
    pub struct Named;

    impl Named {
        #[cpp(pure)]
        pub safe fn name(&self) -> *const u8;
    }

    pub struct Titled;

    impl Titled {
        #[cpp(pure)]
        pub safe fn title(&self) -> *const u8;
    }
}

use classes::{NamedImpl, Titled, TitledImpl};

struct Book;

#[vtabula::cpp]
unsafe impl NamedImpl for Book {
    fn name(&self) -> *const u8 {
        b"book\0".as_ptr()
    }
}

impl TitledImpl for Book {
    const PUT_THE_VTABULA_CPP_ATTRIBUTE_ON_THIS_IMPL: () = ();
    const __overrides_title: vtabula::__private::cpp::Override<Self> = Self::__overrides_name;

    fn title(&self) -> *const u8 {
        1 as _
    }
}

fn main() {
    Titled::subclass(Book);
}
