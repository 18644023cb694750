use std::ffi::CStr;
use std::pin::pin;

use cpp_tests::events;
use cpp_tests::kennel::{Cat, Dog};
use cpp_tests::zoo::{self, Animal, Diamond, Left, Node, Pet, Pooled, Right, Tenant};
use vtabula::cpp::{Class, Local, Own, complete_object, dynamic_cast, typeid, upcast};

#[test]
fn virtual_direct_and_static_calls() {
    let dog = zoo::make_dog();
    assert_eq!((dog.legs(), dog.eat(5), dog.eat_kilograms(0.25)), (4, 5, 250));
    assert_eq!((dog.birthday(), dog.age().get(), Animal::oldest()), (4, 4, 507));
}

#[test]
fn a_final_method_of_a_second_base_is_called_directly() {
    let dog = Own::new(Dog::new());
    dog.tricks().set(3);
    assert_eq!((dog.cuteness(), dog.pet().cuteness()), (21, 21));
}

#[test]
fn upcasts_land_where_cpp_casts_do() {
    let dog = Own::new(Dog::new());
    assert_eq!(dog.base_ptr::<Pet>(), zoo::as_pet(&dog).unwrap().as_ptr());
    assert_ne!(dog.base_ptr::<Pet>().addr(), dog.as_ptr().addr());
    assert_eq!(upcast::<Pet>(&*dog).charm().get(), 7);
}

#[test]
fn casts_down_across_and_to_the_whole() {
    let (dog, cat) = (zoo::make_dog(), zoo::make_cat());
    let pet = dynamic_cast::<Pet>(&*dog).unwrap();
    assert_eq!(pet.as_ptr(), zoo::as_pet(&dog).unwrap().as_ptr());
    assert_eq!(complete_object(pet), zoo::as_void(pet));
    assert_eq!(dynamic_cast::<Dog>(pet).unwrap().tricks().get(), 2);
    assert!(dynamic_cast::<Pet>(&*cat).is_none());
    let cat = cat.dynamic_cast::<Dog>().unwrap_err().dynamic_cast::<Cat>().unwrap();
    assert_eq!(cat.lives().get(), 9);
}

#[test]
fn typeid_is_the_dynamic_type() {
    let (dog, cat) = (zoo::make_dog(), zoo::make_cat());
    let pet = zoo::as_pet(&dog).unwrap();
    assert!(typeid(&*dog).is::<Dog>() && !typeid(&*dog).is::<Animal>());
    assert_eq!(typeid(&*dog), typeid(pet));
    assert_ne!(typeid(&*dog), typeid(&*cat));
    // SAFETY: it is a `type_info`'s name.
    assert_eq!(typeid(pet).name(), unsafe { CStr::from_ptr(zoo::type_of(pet)) });
}

#[test]
fn a_virtual_base_is_shared() {
    let node = zoo::make_diamond();
    let diamond = dynamic_cast::<Diamond>(&*node).unwrap();
    assert_eq!(upcast::<Node>(diamond.right()).as_ptr(), node.as_ptr());
    assert_eq!(upcast::<Node>(diamond.left()).as_ptr(), node.as_ptr());
    let left: &Left = diamond;
    assert_eq!((left.leftmost(), diamond.right().id(), diamond.d().get()), (15, 5, 8));
    assert_eq!(dynamic_cast::<Right>(left).unwrap().r().get(), 4);
}

#[test]
fn covariant_results_are_adjusted() {
    let dog = Own::new(Dog::new());
    assert_eq!(dog.itself().unwrap().as_ptr(), dog.as_ptr());
    assert_eq!(dog.pet().itself().unwrap().as_ptr(), dog.base_ptr());
}

#[test]
fn either_language_deletes_what_the_other_made() {
    let destroyed = ["~Dog()", "~Pet()", "animal", "~Animal()"];
    let (from_cpp, from_rust) = (zoo::make_dog(), Own::new(Dog::new()));
    events();
    drop(from_cpp.dynamic_cast::<Pet>());
    assert_eq!(events(), destroyed);
    zoo::delete_pet(from_rust.upcast());
    assert_eq!(events(), destroyed);
}

#[test]
fn a_local_is_destroyed_in_place() {
    {
        let local = pin!(Local::new());
        assert_eq!(local.build(Diamond::new()).id(), 5);
    }
    assert_eq!(events(), ["~Node()"]);
}

#[test]
fn a_class_allocates_for_itself() {
    drop(Own::new(Pooled::new()));
    assert_eq!(events(), ["Pooled::new", "Pooled::delete"]);
}

#[test]
fn an_allocator_hides_that_of_its_base() {
    drop(Own::new(Tenant::new()));
    assert_eq!(events(), ["Arena::new", "Arena::delete"]);
}

#[test]
fn a_class_local_to_its_file_has_its_cpp_name() {
    let [first, second] = [zoo::make_hidden(), zoo::make_hidden()];
    assert_eq!(typeid(&*first), typeid(&*second));
    // SAFETY: it is a `type_info`'s name.
    assert_eq!(typeid(&*first).name(), unsafe { CStr::from_ptr(zoo::type_of(&first)) });
}

#[test]
fn new_picks_the_operator_that_matches_the_compilers_delete() {
    let vector = Own::new(zoo::Vector::new());
    assert_eq!(vector.as_ptr().addr() % 16, 0);
    zoo::delete_vector(vector);
    assert_eq!(zoo::unmatched_aligned_allocations(), 0);
}
