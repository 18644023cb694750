use std::rc::Rc;

use vtabula::{PolyBag, interface};

struct Token;

#[interface]
trait Job: Send + Sync {
    fn give(&self, token: Token);
    fn log(&self, into: &mut String);
    fn share(&mut self) -> Rc<u8>;
    fn keep<'a>(&self, buffer: &'a mut u8) -> &'a u8;
    #[interface(skip)]
    fn skipped(&self);
}

#[interface]
trait Local {
    fn run(&self);
}

fn misuse(jobs: &mut PolyBag<dyn Job>, locals: &PolyBag<dyn Local>) {
    jobs.batch().give(Token);
    jobs.batch().keep(&mut 1);
    jobs.batch().skipped();
    jobs.par_batch().log(&mut String::new());
    jobs.par_batch_mut().share();
    locals.par_batch().run();
}

fn swap_views(a: &mut PolyBag<dyn Job>, b: &mut PolyBag<dyn Job>) {
    std::mem::swap(a.batch_mut(), b.batch_mut());
}

fn main() {}
