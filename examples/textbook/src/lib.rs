//! The textbook cases of virtual functions, with Rust as one of the derived classes. Each case is a
//! function that gives what both languages said. `cargo run -p textbook-example` prints them all.
#![allow(missing_docs)]

mod classes;

use std::cell::RefCell;
use std::ffi::{CStr, c_char};

use animals::{Animal, AnimalImpl, Dog, make_speak};
pub use classes::{animals, office, shapes, sizes};
use office::{Careless, CarelessImpl, Report, ReportImpl, put_to_work};
use shapes::{Circle, Drawing, Shape, ShapeImpl};
use vtabula::cpp::{Class, Own, Super};

thread_local! {
    static TRANSCRIPT: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

fn say(line: impl Into<String>) {
    TRANSCRIPT.with_borrow_mut(|lines| lines.push(line.into()));
}

#[unsafe(export_name = "say")]
unsafe extern "C" fn say_from_cpp(line: *const c_char) {
    // SAFETY: the C++ half passes string literals.
    say(unsafe { CStr::from_ptr(line) }.to_string_lossy());
}

fn transcript(case: impl FnOnce()) -> Vec<String> {
    TRANSCRIPT.take();
    case();
    TRANSCRIPT.take()
}

pub struct Cat;

#[vtabula::cpp]
impl AnimalImpl for Cat {
    fn speak(&self) {
        say("Meow");
    }
}

/// One call, and each animal answers in its own way.
pub fn animals_speak() -> Vec<String> {
    let animals: [Own<Animal>; 3] = [
        Own::new(Animal::new()),
        Own::new(Dog::new()).upcast(),
        Animal::subclass(Animal::new(), Cat).upcast(),
    ];
    transcript(|| animals.iter().for_each(|animal| make_speak(animal)))
}

/// `Animal`'s constructor and destructor call `speak`, when there is no cat yet, or any more.
pub fn call_in_a_constructor() -> Vec<String> {
    transcript(|| Animal::subclass(Animal::new(), Cat).speak())
}

/// A `Dog` is always just a `Dog`, so its method is called without the vtable. It has no trait:
///
/// ```compile_fail,E0277
/// struct Puppy;
///
/// impl textbook::animals::DogImpl for Puppy {}
/// ```
pub fn final_class() -> Vec<String> {
    let dog = Own::new(Dog::new());
    transcript(|| dog.speak())
}

pub struct Rectangle {
    width: f64,
    height: f64,
}

#[vtabula::cpp]
impl ShapeImpl for Rectangle {
    fn area(&self) -> f64 {
        self.width * self.height
    }
}

impl Drop for Rectangle {
    fn drop(&mut self) {
        say("the rectangle is dropped");
    }
}

/// A C++ `vector<unique_ptr<Shape>>` owns a C++ circle and a Rust rectangle.
pub fn shapes_in_a_vector() -> Vec<String> {
    transcript(|| {
        let drawing = Own::new(Drawing::new());
        let circle: Own<Shape> = Own::new(Circle::new(1.0)).upcast();
        let rectangle = Shape::subclass(Rectangle { width: 2.0, height: 3.0 }).upcast();
        for shape in [circle, rectangle] {
            // SAFETY: an `Own` is never null.
            unsafe { drawing.add(shape.into()) };
        }
        say(format!("the area is {:.2}", drawing.area()));
    })
}

pub struct Worker;

#[vtabula::cpp]
impl CarelessImpl for Worker {
    fn work(&self) {
        say("working");
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        say("the worker is dropped");
    }
}

/// Without a virtual destructor, Rust stays the owner and C++ only borrows.
pub fn missing_virtual_destructor() -> Vec<String> {
    transcript(|| put_to_work(&Careless::subclass(Worker)))
}

pub struct Sales(u32);

#[vtabula::cpp]
impl ReportImpl for Sales {
    fn body(&self) {
        say(format!("{} sold", self.0));
    }

    fn footer(&self, base: Super<Report>) {
        say("no refunds");
        base.footer();
    }
}

/// The public `print` is not virtual. The private steps that it calls are.
pub fn non_virtual_interface() -> Vec<String> {
    transcript(|| Report::subclass(Report::new(), Sales(12)).print())
}

/// An object pays for one vptr per polymorphic base, however many methods there are.
pub fn object_sizes() -> Vec<String> {
    vec![
        format!("an int and one virtual method: {} bytes", sizes::One::LAYOUT.size()),
        format!("an int and fifty: {} bytes", sizes::Fifty::LAYOUT.size()),
        format!("two bases without data: {} bytes", sizes::TwoBases::LAYOUT.size()),
    ]
}
