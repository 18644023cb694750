use std::ffi::{CStr, c_char};
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use cpp_tests::kennel::{self, Dog, DogImpl};
use cpp_tests::zoo::{self, *};
use cpp_tests::{events, note};
use vtabula::cpp::{Class, Own, Subclass, Super, complete_object, dynamic_cast, typeid};

/// Classes that C++ has never heard of, with bases from another crate.
#[vtabula::cpp]
unsafe mod joined {
    #[cpp]
    use cpp_tests::kennel::Dog;
    #[cpp]
    use cpp_tests::zoo::{Animal, Collar, Listener, Pet};

    /// On 64-bit Itanium the collar, which is built first, lies in the pet's tail padding.
    #[cpp(join)]
    pub struct Tagged {
        #[cpp(base)]
        pub collar: Collar,
        #[cpp(base)]
        pub pet: Pet,
    }

    #[cpp(join)]
    pub struct Parrot {
        #[cpp(base)]
        pub listener: Listener,
        #[cpp(base)]
        pub animal: Animal,
        #[cpp(base)]
        pub pet: Pet,
    }

    #[cpp(join)]
    pub struct Watchdog {
        #[cpp(base)]
        pub dog: Dog,
        #[cpp(virtual)]
        pub listener: Listener,
    }
}

use joined::{Parrot, ParrotImpl, Tagged, TaggedImpl, Watchdog, WatchdogImpl};

struct Spider(i32);

#[vtabula::cpp]
unsafe impl AnimalImpl for Spider {
    fn legs(&self) -> i32 {
        self.0
    }

    fn kind(&self) -> *const c_char {
        c"spider".as_ptr()
    }

    fn eat_kilograms(&self, base: Super<Animal>, kilograms: f64) -> i32 {
        base.eat_kilograms(kilograms) + base.this().legs() + base.age().get()
    }

    fn aged(&self, base: Super<Animal>, years: i32) -> i32 {
        base.aged(years) * 7
    }
}

impl Drop for Spider {
    fn drop(&mut self) {
        note("drop Spider");
    }
}

struct Polly(String);

#[vtabula::cpp]
unsafe impl ParrotImpl for Polly {
    fn heard(&self, volume: i32) -> i32 {
        volume + self.0.len() as i32
    }

    fn legs(&self) -> i32 {
        2
    }

    fn cuteness(&self, base: Super<Parrot>) -> i32 {
        base.cuteness() + 100
    }
}

impl Drop for Polly {
    fn drop(&mut self) {
        note("drop Polly");
    }
}

fn parrot() -> Own<Subclass<Parrot, Polly>> {
    Parrot::subclass(Animal::new(1), Pet::new(), Polly("cracker".into()))
}

#[test]
fn overrides_are_called_and_the_rest_is_inherited() {
    let spider = Animal::subclass(Animal::new(2), Spider(8));
    assert_eq!(zoo::count_legs(&spider), 8);
    assert_eq!(zoo::feed(&spider), 5 + (500 + 8 + 2));
}

#[test]
fn a_private_virtual_is_overridden_behind_its_public_caller() {
    assert_eq!(Animal::subclass(Animal::new(2), Spider(8)).birthday(), 21);
}

#[test]
fn constructor_and_destructor_reach_the_base() {
    let spider = Animal::subclass(Animal::new(2), Spider(8));
    // SAFETY: it is a string literal.
    assert_eq!(unsafe { CStr::from_ptr(spider.kind()) }, c"spider");
    zoo::delete_animal(spider.upcast());
    assert_eq!(events(), ["Animal()", "animal", "drop Spider", "animal", "~Animal()"]);
}

#[test]
fn a_call_during_drop_reaches_the_base() {
    struct Clingy(AtomicPtr<Pet>);

    #[vtabula::cpp]
    impl PetImpl for Clingy {
        fn cuteness(&self) -> i32 {
            1000
        }
    }

    impl Drop for Clingy {
        fn drop(&mut self) {
            // SAFETY: the base outlives the value.
            let pet = unsafe { &*self.0.load(Relaxed) };
            assert!(Subclass::<Pet, Self>::from_base(pet).is_none());
            assert!(typeid(pet).is::<Pet>());
            note(&zoo::admire(pet).to_string());
        }
    }

    let pet = Pet::subclass(Pet::new(), Clingy(AtomicPtr::default()));
    pet.value().0.store(pet.base_ptr(), Relaxed);
    drop(pet);
    assert_eq!(events(), ["Pet()", "7", "~Pet()"]);
}

#[test]
fn several_bases_at_once() {
    let parrot = parrot();
    assert_eq!(events(), ["Animal()", "animal", "Pet()"]);
    assert_eq!(zoo::shout(&parrot), 18);
    assert_eq!((zoo::count_legs(parrot.animal()), zoo::feed(parrot.animal())), (2, 505));
    assert_eq!(zoo::admire(parrot.pet()), 107);
}

#[test]
fn a_base_keeps_its_data_while_the_next_is_built() {
    struct Rover;

    #[vtabula::cpp]
    impl TaggedImpl for Rover {}

    let rover = Tagged::subclass(Collar::new(), Pet::new(), Rover);
    assert_eq!((rover.number().get(), rover.pet().charm().get()), (42, 7));
}

#[test]
fn delete_through_any_base_drops_once() {
    type Object = Own<Subclass<Parrot, Polly>>;
    let ways: [fn(Object); 5] = [
        drop,
        |parrot| drop(parrot.upcast::<Parrot>()),
        |parrot| zoo::delete_animal(parrot.upcast()),
        |parrot| zoo::delete_pet(parrot.upcast()),
        |parrot| zoo::destroy_then_free(parrot.upcast()),
    ];
    for delete in ways {
        let parrot = parrot();
        events();
        delete(parrot);
        assert_eq!(events(), ["drop Polly", "~Pet()", "animal", "~Animal()"]);
    }
}

#[test]
fn cpp_sees_real_rtti() {
    let parrot = parrot();
    let pet = parrot.pet();
    assert_eq!(zoo::as_pet(parrot.animal()).unwrap().as_ptr(), pet.as_ptr());
    assert_eq!(zoo::as_listener(pet).unwrap().as_ptr(), parrot.base_ptr());
    assert_eq!(zoo::as_void(pet), parrot.as_ptr().cast());
    assert!(kennel::as_dog(pet).is_none());
    // SAFETY: it is a `type_info`'s name.
    assert!(unsafe { CStr::from_ptr(zoo::type_of(pet)) }.to_str().unwrap().contains("Polly"));

    assert_eq!(complete_object(pet), parrot.as_ptr().cast());
    assert_eq!(dynamic_cast::<Listener>(pet).unwrap().heard(0), 7);
    assert!(dynamic_cast::<Dog>(pet).is_none());
}

struct Plain<T>(T);

#[vtabula::cpp]
impl<T: Send + Sync + 'static> PetImpl for Plain<T> {}

#[test]
fn each_instantiation_is_a_class_of_its_own() {
    let (byte, word) =
        (Pet::subclass(Pet::new(), Plain(1u8)), Pet::subclass(Pet::new(), Plain(2u16)));
    assert_ne!(typeid(&**byte), typeid(&**word));
    assert_eq!(typeid(&**byte), typeid(&**Pet::subclass(Pet::new(), Plain(3u8))));
    assert_eq!(Subclass::<Pet, Plain<u8>>::from_base(&**byte).unwrap().value().0, 1);
    assert!(Subclass::<Pet, Plain<u8>>::from_base(&**word).is_none());
}

#[test]
fn the_way_back_is_checked() {
    let (parrot, dog) = (parrot(), zoo::make_dog());
    let back = Subclass::<Parrot, Polly>::from_base;
    assert_eq!(back(parrot.pet()).unwrap().value().0, "cracker");
    assert!(back(zoo::as_pet(&dog).unwrap()).is_none());
}

#[test]
fn a_value_keeps_its_alignment() {
    #[repr(align(256))]
    struct Wide(u8);

    let pet = Pet::subclass(Pet::new(), Plain(Wide(5)));
    assert_eq!((std::ptr::from_ref(pet.value()).addr() % 256, pet.value().0.0), (0, 5));
    zoo::delete_pet(pet.upcast());
}

#[test]
fn the_first_objects_may_come_from_many_threads() {
    let name = || typeid(&**Pet::subclass(Pet::new(), Plain('x'))).name().to_owned();
    let names = [(); 8].map(|()| std::thread::spawn(name)).map(|thread| thread.join().unwrap());
    assert!(names.iter().all(|name| *name == names[0]));
}

#[test]
fn a_covariant_override_serves_both_slots() {
    struct Stray(AtomicPtr<Dog>);

    #[vtabula::cpp]
    impl DogImpl for Stray {
        fn itself(&self) -> Option<&Dog> {
            // SAFETY: the other dog outlives this one.
            unsafe { self.0.load(Relaxed).as_ref() }
        }
    }

    let other = Own::new(Dog::new());
    let stray = Dog::subclass(Dog::new(), Stray(AtomicPtr::default()));
    assert!(zoo::self_of(stray.pet()).is_null());
    stray.value().0.store(other.as_ptr(), Relaxed);
    assert_eq!(zoo::self_of(stray.pet()), other.base_ptr());
    assert_eq!(stray.itself().unwrap().as_ptr(), other.as_ptr());
}

#[test]
fn a_class_with_virtual_bases() {
    struct Gem(i32);

    #[vtabula::cpp]
    unsafe impl DiamondImpl for Gem {
        fn id(&self, base: Super<Diamond>) -> i32 {
            base.id() * self.0
        }
    }

    let gem = Diamond::subclass(Diamond::new(), Gem(20));
    assert_eq!((zoo::identify(&gem), gem.leftmost(), gem.right().id()), (100, 110, 100));
    assert_eq!(zoo::as_right(&gem).unwrap().as_ptr(), gem.base_ptr());
    zoo::delete_node(gem.upcast());
    assert_eq!(events(), ["~Node()"]);
}

#[test]
fn a_virtual_interface_beside_a_base_from_a_third_module() {
    struct Rex;

    #[vtabula::cpp]
    unsafe impl WatchdogImpl for Rex {
        fn heard(&self, base: Super<Watchdog>, volume: i32) -> i32 {
            volume * base.legs()
        }
    }

    let rex = Watchdog::subclass(Dog::new(), Rex);
    assert_eq!(zoo::shout(zoo::as_listener(rex.pet()).unwrap()), 44);
    assert_eq!(kennel::as_dog(rex.pet()).unwrap().as_ptr(), rex.base_ptr());
    assert_eq!(zoo::self_of(rex.pet()), rex.base_ptr());
}

#[test]
fn a_subclass_uses_the_class_allocator() {
    struct Fish;

    #[vtabula::cpp]
    impl PooledImpl for Fish {}

    zoo::delete_pooled(Pooled::subclass(Pooled::new(), Fish).upcast());
    assert_eq!(events(), ["Pooled::new", "Pooled::delete"]);
}

#[vtabula::cpp]
impl CountedImpl for Spider {
    unsafe fn release(this: *mut Subclass<Counted, Self>) {
        // SAFETY: the caller gives the object up.
        drop(unsafe { Own::from_raw(this) });
    }
}

#[test]
fn an_override_may_delete_this() {
    // SAFETY: the object is given up, and a subclass starts with its class.
    unsafe { zoo::release(Counted::subclass(Spider(0)).into_raw().cast()) };
    assert_eq!(events(), ["drop Spider"]);
}

#[vtabula::cpp]
impl SharedImpl for Spider {
    unsafe fn release(this: *mut Subclass<Shared, Self>) {
        note("release");
        // SAFETY: the caller holds a count, and gives it up.
        unsafe { Subclass::base(&*this).release() }
    }
}

#[test]
fn the_base_version_may_delete_this() {
    let shared = Shared::subclass(Shared::new(), Spider(0)).upcast::<Shared>().into_raw();
    for _ in 0..2 {
        // SAFETY: it starts with a count of two.
        unsafe { Shared::release(shared) };
    }
    assert_eq!(events(), ["release", "release", "drop Spider", "~Shared()"]);
}

#[test]
fn an_override_returns_what_it_borrows_from_the_base() {
    struct Loyal;

    #[vtabula::cpp]
    unsafe impl DogImpl for Loyal {
        fn itself(&self, base: Super<Dog>) -> Option<&Dog> {
            base.itself().and(Some(base.this()))
        }
    }

    let dog = Dog::subclass(Dog::new(), Loyal);
    assert_eq!(zoo::self_of(dog.pet()), dog.base_ptr());
}
