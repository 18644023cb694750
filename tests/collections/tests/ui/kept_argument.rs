//! A `dyn` type's default lifetime gives the method a name for that of its `&mut`, so it can keep it.

trait Tag {}
trait Family {
    type Of;
}
impl<'a> Family for dyn Tag + 'a {
    type Of = Option<&'a mut String>;
}

#[vtabula::interface]
trait Step {
    fn step(&self, holder: &mut <dyn Tag as Family>::Of);
}

#[vtabula::interface]
trait WithTheNameOfAGeneratedVariable {
    fn step(&self, __result: &mut <dyn Tag as Family>::Of);
}

fn main() {}
