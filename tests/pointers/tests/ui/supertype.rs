//! A cast lends its target as `&mut`, so the target may not be a supertype: a hook for `'static` text
//! could be stored through it, and then be called with any text.

use std::fmt::Debug;
use vtabula::cross_cast;

struct Hook<F, Tail: ?Sized>(F, Tail);
type AnyText = for<'a> fn(&'a str);
type StaticText = fn(&'static str);

cross_cast!(Hook<AnyText, u8> => Hook<StaticText, u8>);
cross_cast!(Hook<AnyText, u16> => Hook<StaticText, dyn Debug>);

// A trait that only the supertype implements.
trait Rehook {}
impl Rehook for Hook<StaticText, u32> {}
cross_cast!(Hook<AnyText, u32> => dyn Rehook);

fn main() {}
