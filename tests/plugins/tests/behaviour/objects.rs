use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use plugin_api::objects::{Counter, Node, Shared, Tree};
use plugin_tests::{call, load};
use vtabula::plugin::Handle;

use crate::{assert_no_leak, tree};

fn local(name: &str) -> Box<dyn Node> {
    Box::new(Tree::new(name))
}

fn is_direct(node: &dyn Node) -> bool {
    std::ptr::from_ref(node).addr() == node.address()
}

fn outline(node: &dyn Node) -> String {
    format!("{}({})", node.name(), node.children().into_iter().map(outline).collect::<String>())
}

#[test]
fn a_tree_mixes_three_libraries() {
    let (first, second) = (load("first"), load("second"));
    type Maker<'a> = &'a dyn Fn(&str) -> Box<dyn Node>;
    let build = |make: [Maker; 3]| {
        let (mut root, mut middle) = (make[0]("root"), make[1]("middle"));
        middle.adopt(make[2]("a"));
        middle.adopt(make[0]("b"));
        root.adopt(middle);
        root.adopt(make[2]("c"));
        root.child_mut(0).unwrap().child_mut(1).unwrap().rename("renamed");
        let mut other = make[1]("other");
        let names = root.names(&[make[0]("x"), make[1]("y"), make[2]("z")], &*root, &mut *other);
        (outline(&*root), names, other.name(), root.bounce(&*make[1]("-"), 9))
    };
    let expected = build([&local, &local, &local]);
    assert_no_leak(&first, || {
        assert_eq!(
            build([&|name| tree(&first, name), &|name| tree(&second, name), &local]),
            expected
        );
    });
}

#[test]
fn a_box_comes_home_as_itself() {
    let mut keeper = tree(&load("first"), "keeper");
    keeper.adopt(local("mine"));
    let back: Box<dyn Any> = keeper.release().unwrap();
    assert_eq!(back.downcast::<Tree>().unwrap().name(), "mine");
}

#[test]
fn crossing_again_adds_no_proxy() {
    let (first, second) = (load("first"), load("second"));
    let mut keepers = [tree(&first, "one"), tree(&second, "two")];
    let mut nodes = vec![local("a"), tree(&first, "b"), tree(&second, "c")];
    let mut cross = || {
        for keeper in &mut keepers {
            keeper.exchange(&mut nodes);
            keeper.exchange(&mut nodes);
        }
        call!(first, live_bytes() -> isize, ())
    };
    let bytes = cross();
    assert!((0..50).all(|_| cross() == bytes));
    assert_eq!(Vec::from_iter(nodes.iter().map(|node| is_direct(&**node))), [true, false, false]);
}

#[test]
fn asking_again_for_a_borrowed_object_takes_no_more_memory() {
    let plugin = load("first");
    let mut root = tree(&plugin, "root");
    root.adopt(local("child"));
    let first = std::ptr::from_ref(root.children()[0]);
    assert!(std::ptr::addr_eq(first, root.children()[0]));

    // Here the plugin's proxy for `middle` keeps the proxies for its child.
    let mut middle = local("middle");
    middle.adopt(local("leaf"));
    root.adopt(middle);
    let mut ask = || {
        root.child_mut(1).unwrap().child_mut(0).unwrap().rename("leaf");
        call!(plugin, live_bytes() -> isize, ())
    };
    let bytes = ask();
    assert!((0..50).all(|_| ask() == bytes));
}

#[test]
fn any_change_frees_the_proxies_of_earlier_results() {
    let plugin = load("first");
    let mut root = tree(&plugin, "root");
    root.adopt(local("parent"));
    // The plugin's proxy for the parent gets a proxy for each child that the parent lends.
    let mut add_and_look = || {
        root.child_mut(0).unwrap().adopt(local("child"));
        assert!(!root.children()[0].children().is_empty());
        root.child_mut(0).unwrap().rename("parent");
        call!(plugin, live_bytes() -> isize, ())
    };
    let sizes = Vec::from_iter((0..20).map(|_| add_and_look()));
    assert!(sizes.iter().all(|&size| size == sizes[0]), "{sizes:?}");
}

#[test]
fn no_downcast_reaches_a_proxy() {
    let plugin = load("first");
    let mut root = tree(&plugin, "root");
    root.adopt(tree(&plugin, "child"));
    // It could put an object that is not `Send` in a `Box<dyn Node + Send>`, or take a lent one.
    assert!(!(&*root as &dyn Any).is::<Handle<dyn Node>>());
    assert!(!(root.child_mut(0).unwrap() as &dyn Any).is::<Handle<dyn Node>>());
}

#[test]
fn handles_and_boxes_convert() {
    let plugin = load("first");
    assert_no_leak(&plugin, || {
        let handle = Handle::from(tree(&plugin, "theirs"));
        let mut own = Handle::from(local("ours"));
        own.adopt(Handle::into_box(handle));
        assert_eq!(outline(&own), "ours(theirs())");
    });
}

#[test]
fn a_handle_that_a_user_boxes_adds_no_proxy() {
    let plugin = load("first");
    let mut keeper = tree(&plugin, "keeper");
    keeper.adopt(tree(&plugin, "child"));
    let mut cross = || {
        let handle = Handle::from(keeper.release().unwrap());
        keeper.adopt(Box::new(handle));
        call!(plugin, live_bytes() -> isize, ())
    };
    assert_eq!(cross(), cross());
}

#[test]
fn shared_objects_come_home_and_are_dropped_once() {
    let plugin = load("first");
    let own = Shared { counter: Arc::new(AtomicUsize::new(0)), node: Rc::new(Tree::new("own")) };
    let back = call!(plugin, echo_shared(&Shared) -> Shared, (&own,));
    assert!(Arc::ptr_eq(&own.counter, &back.counter) && Rc::ptr_eq(&own.node, &back.node));
    drop(back);
    assert_eq!((Arc::strong_count(&own.counter), Rc::strong_count(&own.node)), (1, 1));

    assert_no_leak(&plugin, || {
        let theirs = call!(plugin, shared(&str) -> Shared, ("theirs",));
        let again = call!(plugin, echo_shared(&Shared) -> Shared, (&theirs,));
        drop(theirs);
        assert_eq!((again.counter.add(1), again.node.name()), (2, "theirs".to_owned()));
    });
}

#[test]
fn a_shared_object_cannot_be_changed_through_its_proxy() {
    let own = Shared { counter: Arc::new(AtomicUsize::new(0)), node: Rc::new(Tree::new("own")) };
    let Shared { counter, node } = own.clone();
    let can_change = call!(
        load("first"),
        can_change(Arc<dyn Counter>, Rc<dyn Node>) -> (bool, bool),
        (counter, node)
    );
    assert_eq!(can_change, (false, false));
}

#[test]
fn threads_share_a_plugins_object() {
    let counter = call!(load("first"), shared(&str) -> Shared, ("",)).counter;
    let threads = [(); 4].map(|()| {
        let counter = Arc::clone(&counter);
        std::thread::spawn(move || (0..1000).for_each(|_| _ = counter.add(1)))
    });
    threads.into_iter().for_each(|thread| thread.join().unwrap());
    assert_eq!(counter.add(0), 4000);
}

#[test]
fn a_plugins_thread_local_drops_anothers_object() {
    let (keeper, owner) = (load("first"), load("first"));
    type Kept = Option<Box<dyn Node>>;
    let keep = keeper.function::<fn(Kept) -> Kept>("keep_for_thread").unwrap();
    let in_thread = owner.clone();
    let thread = std::thread::spawn(move || {
        assert!(keep.call((Some(tree(&in_thread, "kept")),)).is_none());
        call!(in_thread, live_trees() -> usize, ())
    });
    assert_eq!(thread.join().unwrap(), 1);
    assert_eq!(call!(owner, live_trees() -> usize, ()), 0);
}
