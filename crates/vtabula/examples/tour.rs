//! What a trait object is made of. Run it with `cargo run --example tour`.

use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use vtabula::{FatPtr, Inline, ThinBox, coerce};

const WORD: usize = size_of::<usize>();

trait Animal {
    fn speak(&self) -> String;
}

/// A unit struct.
struct Cat;

impl Animal for Cat {
    fn speak(&self) -> String {
        "meow".into()
    }
}

struct Dog {
    barks: usize,
}

impl Animal for Dog {
    fn speak(&self) -> String {
        "woof".repeat(self.barks)
    }
}

static DOGS_DROPPED: AtomicU32 = AtomicU32::new(0);

impl Drop for Dog {
    fn drop(&mut self) {
        DOGS_DROPPED.fetch_add(1, Relaxed);
    }
}

fn main() {
    sizes();
    halves();
    destructors();
    other_shapes();
}

fn show_size<T>(name: &str, value: &T, words: usize) {
    println!("  {name:<30}{:>3} bytes", size_of_val(value));
    assert_eq!(size_of_val(value), words * WORD);
}

fn sizes() {
    println!("A pointer to a trait object is two words, whatever it points to:");
    let dog = ManuallyDrop::new(Dog { barks: 1 });
    show_size::<&Dog>("&Dog", &&*dog, 1);
    show_size::<&dyn Animal>("&dyn Animal, to a Dog", &(&*dog as _), 2);
    show_size::<&dyn Animal>("&dyn Animal, to a Cat", &(&Cat as _), 2);
    show_size::<Box<dyn Animal>>("Box<dyn Animal>, of a Cat", &(Box::new(Cat) as _), 2);
}

fn halves() {
    println!("One word is the address. The other is a vtable, which knows the type's layout:");
    let dog = ManuallyDrop::new(Dog { barks: 2 });
    let (dog, cat) = (FatPtr::<dyn Animal>::from_ref(&*dog), FatPtr::<dyn Animal>::from_ref(&Cat));
    println!("  Dog: {dog}\n  Cat: {cat}");
    assert_eq!((dog.vtable.size(), dog.vtable.align()), (WORD, WORD));
    assert_eq!((cat.vtable.size(), cat.vtable.align()), (0, 1));

    // SAFETY: the halves belong together, and the dog is alive.
    let sound = unsafe { dog.as_ref() }.speak();
    println!("  Put together again, the dog says {sound}.");
    assert_eq!(sound, "woofwoof");
}

fn destructors() {
    println!("The vtable also holds the destructor:");
    let (mut cat, mut dog) = (ManuallyDrop::new(Cat), ManuallyDrop::new(Dog { barks: 1 }));
    let animals: [(&str, &mut dyn Animal, u32); 2] = [("cat", &mut *cat, 0), ("dog", &mut *dog, 1)];
    for (name, animal, expected) in animals {
        let FatPtr { data, vtable } = FatPtr::from_mut(animal);
        // SAFETY: the animal is neither used nor dropped again.
        unsafe { vtable.drop_in_place(data) };
        let dropped = DOGS_DROPPED.load(Relaxed);
        println!("  Dogs dropped after the {name}'s has run: {dropped}");
        assert_eq!(dropped, expected);
    }
}

fn other_shapes() {
    println!("The vtable pointer can live elsewhere: in front of the value, or beside it:");
    let thin: ThinBox<dyn Animal> = coerce!(Cat => dyn Animal).into();
    let inline: Inline<dyn Animal, WORD> = coerce!(Dog { barks: 1 } => dyn Animal).into();
    show_size("ThinBox<dyn Animal>", &thin, 1);
    show_size("Inline, with the Dog inside", &inline, 2);
    assert_eq!([thin.speak(), inline.speak()], ["meow", "woof"]);
}
