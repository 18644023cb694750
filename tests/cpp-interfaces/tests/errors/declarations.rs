#[vtabula::cpp]
mod without_promise {}

#[vtabula::cpp]
unsafe mod syntax {
    #[derive(Clone)]
    pub struct Cloned;

    pub struct Shape;

    impl Shape {
        #[cpp(vritual)]
        fn misspelt(&self);
        #[cpp(virtual)]
        fn generic<T>(&self, value: T);
        #[cfg(unix)]
        #[cpp(virtual)]
        fn conditional(&self);
    }

    impl Missing {
        fn method(&self);
    }
}

#[vtabula::cpp]
unsafe mod layout {
    pub struct Orphan {
        #[cpp(base)]
        parent: String,
        text: String,
    }
}

#[vtabula::cpp]
unsafe mod hierarchy {
    pub struct Base;

    impl Base {
        #[cpp(final)]
        fn settled(&self);
    }

    pub struct Derived {
        #[cpp(base)]
        base: Base,
    }

    impl Derived {
        #[cpp(override)]
        fn settled(&self);
    }

    pub struct Ouroboros {
        #[cpp(base)]
        tail: Ouroboros,
    }
}

#[vtabula::cpp]
unsafe mod members {
    #[cpp(size = 8, align = 8)]
    pub struct Base {
        value: i32,
    }

    impl Base {
        #[cpp(virtual)]
        fn overloaded(&self, value: i32);
        #[cpp(virtual)]
        fn exclusive(&mut self);
        #[cpp(virtual)]
        fn borrows(&self, other: &mut Base);
        #[cpp(virtual)]
        fn throws(&self) -> Result<()>;
        fn nowhere(&self);
    }

    pub struct Derived {
        #[cpp(base)]
        base: Base,
    }

    impl Derived {
        #[cpp(override)]
        fn overloaded(&self, value: f64);
        #[cpp(override)]
        fn novel(&self);
    }
}

#[vtabula::cpp]
unsafe mod conditions {
    pub struct Shape;

    impl Shape {
        #[cfg_attr(unix, cpp(virtual))]
        fn drop(&mut self);
    }
}

#[vtabula::cpp]
unsafe mod conditional_alias {
    #[cfg(unix)]
    type Wide = u32;
    #[cfg(windows)]
    type Wide = u16;

    pub struct Letter {
        code: Wide,
    }
}

#[vtabula::cpp]
unsafe mod hazards {
    #[repr(C)]
    pub struct Tag;

    #[cpp(sync)]
    pub struct Sink;

    impl Sink {
        #[cpp(pure)]
        fn flush(&self);
        #[cpp(pure)]
        fn tagged(&self, tag: Tag, callback: fn(i32));
    }

    pub struct Widget;

    impl Widget {
        #[cpp(constructor, shim = "widget_new")]
        fn new() -> Self;
        #[cpp(virtual)]
        fn paint(&self);
    }

    pub struct KnownOrNot {
        #[cpp(base)]
        widget: Widget,
        #[cpp(base)]
        sink: Sink,
    }

    #[cpp(join)]
    pub struct SharedByAccident {
        #[cpp(base)]
        widget: Widget,
        #[cpp(base)]
        sink: Sink,
    }

    pub struct Button {
        #[cpp(base)]
        widget: Widget,
    }

    impl Button {
        #[cpp(link_name = "_ZN6Button5paintEv")]
        fn paint(&self);
    }

    pub struct Number {
        #[cpp(safe)]
        pub value: i64,
        #[cpp(safe, no_unique_address)]
        pub tag: Tag,
    }

    #[cpp(pack = 1)]
    pub struct Squeezed {
        #[cpp(base)]
        pub number: Number,
    }
}

#[vtabula::cpp]
unsafe mod contradictions {
    #[cpp(new = "allocate", delete = "free", no_new)]
    pub struct Pooled;

    #[cpp(aggregate)]
    pub struct Opaque;

    #[cpp(trivial_copy)]
    pub struct Window;

    impl Window {
        #[cpp(virtual, convention = "stdcall")]
        fn show(&self);
        #[cpp(virtual)]
        fn fill(&self, colour: Enum<u8>);
    }

    pub struct Dialog {
        #[cpp(base)]
        window: Window,
    }

    impl Dialog {
        #[cpp(override)]
        fn show(&self);
    }
}

#[vtabula::cpp(target = "aarch64-pc-windows-msvc")]
unsafe mod elsewhere {}

fn main() {}
