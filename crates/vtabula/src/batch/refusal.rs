//! Why a method cannot be batched.
//!
//! A view has such a method all the same, bounded by one of these traits, which nothing implements.
//! Calling it gives that trait's message.

macro_rules! refusals {
    ($($name:ident: $reason:literal, $advice:literal;)*) => {$(
        #[doc = $reason]
        #[diagnostic::on_unimplemented(message = $reason, label = "cannot be batched", note = $advice)]
        pub trait $name {}
    )*};
}

refusals! {
    TakesSelfByReference:
        "this method cannot be batched, because its receiver is not `&self` or `&mut self`",
        "call it on each element";
    HasNoBounds:
        "this method cannot be batched, because it is generic or has a bound that not every implementor meets",
        "call it on each element";
    CanReturn:
        "this method cannot be batched, because it returns `!`",
        "call it on one element";
    HasNoMacro:
        "this method cannot be batched, because a macro hides part of its signature",
        "write the type out, or give it a name with `type`";
    HasNoConditionalArgument:
        "this method cannot be batched, because one of its arguments has a `cfg`",
        "put the `cfg` on the whole method";
    IsNotSkipped:
        "this method cannot be batched, because it is marked `#[interface(skip)]`",
        "remove the mark, or call the method on each element";
    KeepsNoArgument:
        "a batch call cannot give every element a `&'a mut` with a named lifetime, because one could keep it",
        "use `calls()`, where each call brings its own arguments, or elide the lifetime";
    KeepsNoReceiver:
        "`calls_mut` cannot call a method whose result or arguments borrow from `&mut self`, because two calls could name one element",
        "use `batch_mut()`, which calls each element once";
    HasFewArguments:
        "`calls` cannot call a method with more than 12 arguments",
        "put some of them in a struct";
}
