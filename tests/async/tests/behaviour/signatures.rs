//! What a trait and its methods may look like.

use std::borrow::Cow;
use std::cell::{Ref, RefCell};
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::pin::Pin;
use std::rc::Rc;
use std::sync::Arc;

use vtabula::{Batch, Inline, PolyVec, Small, ThinArc, ThinBox, interface};

use crate::support::{block_on, pause};

#[interface(dyn = DynStore, boxes, forward(Box, Small))]
trait Store {
    async fn get(&self, key: u64) -> Option<u64>;
    fn put(&mut self, key: u64, value: u64) -> impl Future<Output = bool>;
    fn len(&self) -> usize;
    fn clear(&mut self);

    async fn get_or_zero(&self, key: u64) -> u64 {
        self.get(key).await.unwrap_or(0)
    }
}

#[derive(Default)]
struct Memory(BTreeMap<u64, u64>);

impl Store for Memory {
    async fn get(&self, key: u64) -> Option<u64> {
        pause().await;
        self.0.get(&key).copied()
    }

    async fn put(&mut self, key: u64, value: u64) -> bool {
        self.0.insert(key, value).is_none()
    }

    fn len(&self) -> usize {
        self.0.len()
    }

    fn clear(&mut self) {
        self.0.clear();
    }
}

struct Constant(u64);

impl Store for Constant {
    fn get(&self, _: u64) -> impl Future<Output = Option<u64>> {
        std::future::ready(Some(self.0))
    }

    async fn put(&mut self, _: u64, _: u64) -> bool {
        false
    }

    fn len(&self) -> usize {
        usize::MAX
    }

    fn clear(&mut self) {}

    async fn get_or_zero(&self, _: u64) -> u64 {
        self.0 + 1
    }
}

fn exercise<S: Store + ?Sized>(store: &mut S) -> String {
    block_on(async {
        let added = [store.put(1, 10).await, store.put(1, 11).await];
        let found = [store.get(1).await, store.get(2).await];
        let (defaulted, len) = (store.get_or_zero(2).await, store.len());
        store.clear();
        format!("{added:?} {found:?} {defaulted} {len} {}", store.len())
    })
}

#[test]
fn generic_code_takes_the_twin_and_gets_the_implementors_answers() {
    let (memory, constant) = (exercise(&mut Memory::default()), exercise(&mut Constant(5)));
    assert_ne!(memory, constant);
    assert_eq!(exercise::<dyn DynStore>(&mut Memory::default()), memory);
    assert_eq!(exercise::<dyn DynStore + Send + Sync>(&mut Constant(5)), constant);
    assert_eq!(exercise::<Box<dyn DynStore>>(&mut (Box::new(Constant(5)) as _)), constant);
    assert_eq!(exercise(&mut Small::<dyn DynStore, 8>::new(Memory::default())), memory);
}

#[test]
fn the_twin_goes_in_every_pointer() {
    let boxed: Box<dyn DynStore> = Box::new(Constant(1));
    let shared: Arc<dyn DynStore + Send + Sync> = Arc::new(Constant(2));
    let thin: ThinBox<dyn DynStore> = ThinBox::new(Constant(3));
    let thin_shared: ThinArc<dyn DynStore + Send + Sync> = ThinArc::new(Constant(4));
    let inline: Inline<dyn DynStore, 8> = Inline::new(Constant(5));
    let found = block_on(async {
        [
            boxed.get(0).await,
            shared.get(0).await,
            thin.get(0).await,
            thin_shared.get(0).await,
            inline.get(0).await,
        ]
    });
    assert_eq!(found, [1, 2, 3, 4, 5].map(Some));
}

#[test]
fn collections_hold_the_twin_and_batch_its_ordinary_methods() {
    let mut stores: PolyVec<dyn DynStore> = PolyVec::new();
    stores.push(Memory::default());
    stores.push(Constant(7));
    assert!(block_on(stores[0].put(1, 2)));
    assert_eq!(block_on(stores[1].get(0)), Some(7));
    assert_eq!(stores.batch().len().into_vec(), [1, usize::MAX]);
    stores.batch_mut().clear();
    assert_eq!(stores.calls().len([0]).into_vec(), [0]);

    let boxes: [Box<dyn DynStore>; 1] = [Box::new(Memory::default())];
    assert_eq!(boxes.batch().len().into_vec(), [0]);
}

#[test]
#[allow(mismatched_lifetime_syntaxes, reason = "a result that hides its lifetime is one case")]
fn arguments_and_results_borrow() {
    #[interface(dyn = DynText)]
    trait Text {
        async fn first_word(&self) -> &str;
        async fn longer<'a>(&'a self, other: &'a str) -> &'a str;
        async fn echo<'a>(&self, text: &'a str) -> Cow<'a, str>;
        async fn append(
            &mut self,
            parts: &[&str],
            log: &mut Vec<usize>,
            cow: Cow<'_, str>,
        ) -> &mut str;
        async fn apply(&self, change: &dyn Fn(&str) -> &str, plain: fn(&str) -> &str) -> String;
        async fn count(&self) -> Ref<usize>;
        async fn never(&self) -> !;
        async fn sized(&self, _: [u8; size_of::<&str>()]) {}
        // As many arguments as clippy allows.
        async fn many(&self, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8) {}
    }

    struct Note(String, RefCell<usize>);
    impl Text for Note {
        async fn first_word(&self) -> &str {
            self.0.split(' ').next().unwrap()
        }
        async fn longer<'a>(&'a self, other: &'a str) -> &'a str {
            if other.len() > self.0.len() { other } else { &self.0 }
        }
        async fn echo<'a>(&self, text: &'a str) -> Cow<'a, str> {
            text.into()
        }
        async fn append(
            &mut self,
            parts: &[&str],
            log: &mut Vec<usize>,
            cow: Cow<'_, str>,
        ) -> &mut str {
            for part in parts.iter().chain([&&*cow]) {
                pause().await;
                self.0.push_str(part);
                log.push(self.0.len());
            }
            &mut self.0
        }
        async fn apply(&self, change: &dyn Fn(&str) -> &str, plain: fn(&str) -> &str) -> String {
            plain(change(&self.0)).into()
        }
        async fn count(&self) -> Ref<'_, usize> {
            self.1.borrow()
        }
        async fn never(&self) -> ! {
            std::future::pending().await
        }
    }

    let echoed;
    {
        let note: &mut dyn DynText = &mut Note("a b".into(), RefCell::new(3));
        let mut log = Vec::new();
        block_on(note.append(&["c", "d"], &mut log, " ".into())).make_ascii_uppercase();
        assert_eq!(log, [4, 5, 6]);
        assert_eq!(block_on(note.first_word()), "A");
        assert_eq!(block_on(note.longer("xy")), "A BCD ");
        assert_eq!(block_on(note.apply(&|text| &text[1..], str::trim)), "BCD");
        assert_eq!(*block_on(note.count()), 3);
        drop((note.never(), note.many(1, 2, 3, 4, 5, 6)));
        drop(note.sized([0; size_of::<&str>()]));
        echoed = block_on(note.echo("outlives the note"));
    }
    assert_eq!(echoed, "outlives the note");
}

#[test]
fn traits_have_parameters_and_associated_types() {
    #[interface(dyn = DynCodec, send)]
    trait Codec<'data, In: ?Sized, const WIDTH: usize, Extra = ()>: Debug + 'data
    where
        Extra: Default,
    {
        type Out: Debug;
        type Name: ?Sized;
        type Builder
        where
            Self: Sized;

        async fn encode(&self, input: &In, extra: Extra) -> [Self::Out; WIDTH];
        async fn keep(&mut self, input: &'data In, previous: Option<Self::Out>) -> &'data In;
        fn name(&self) -> &<Self as Codec<'data, In, WIDTH, Extra>>::Name;

        fn builder() -> Option<Self::Builder>
        where
            Self: Sized,
        {
            None
        }
    }

    #[derive(Debug)]
    struct Length<'a>(&'a str);
    impl<'a> Codec<'a, str, 2> for Length<'a> {
        type Out = usize;
        type Name = str;
        type Builder = ();

        async fn encode(&self, input: &str, (): ()) -> [usize; 2] {
            [self.0.len(), input.len()]
        }
        async fn keep(&mut self, input: &'a str, _: Option<usize>) -> &'a str {
            std::mem::replace(&mut self.0, input)
        }
        fn name(&self) -> &str {
            self.0
        }
    }

    let (first, second) = (String::from("one"), String::from("three"));
    let codec: &mut dyn DynCodec<str, 2, Out = usize, Name = str> = &mut Length(&first);
    assert_eq!(block_on(codec.keep(&second, None)), "one");
    assert_eq!(block_on(codec.encode("ab", ())), [5, 2]);
    assert_eq!(codec.name(), "three");
    assert_eq!(format!("{codec:?}"), r#"Length("three")"#);
    assert_eq!(Length::builder(), None);
}

#[test]
fn methods_take_every_receiver_that_dyn_allows() {
    #[interface(dyn = DynTask)]
    trait Task {
        async fn boxed(self: Box<Self>) -> u8;
        async fn counted(self: Rc<Self>, text: &str) -> &str;
        async fn pinned(self: Pin<&mut Self>) -> &u8;
        async fn by_value(self) -> u8
        where
            Self: Sized;
    }

    impl Task for u8 {
        async fn boxed(self: Box<Self>) -> u8 {
            *self
        }
        async fn counted(self: Rc<Self>, text: &str) -> &str {
            &text[usize::from(*self)..]
        }
        async fn pinned(self: Pin<&mut Self>) -> &u8 {
            self.get_mut()
        }
        async fn by_value(self) -> u8 {
            self
        }
    }

    let (boxed, counted): (Box<dyn DynTask>, Rc<dyn DynTask>) = (Box::new(1), Rc::new(2));
    let mut pinned: Pin<Box<dyn DynTask>> = Box::pin(3);
    assert_eq!(block_on(boxed.boxed()), 1);
    assert_eq!(block_on(counted.counted("abc")), "c");
    assert_eq!(block_on(pinned.as_mut().pinned()), &3);
    assert_eq!(block_on(4.by_value()), 4);
}

#[test]
fn attributes_raw_names_and_macros_carry_over() {
    macro_rules! declare {
        ($name:ident, $twin:ident, $method:ident($argument:ident: $ty:ty)) => {
            #[interface(dyn = $twin, send)]
            trait $name {
                async fn $method(&self, $argument: $ty) -> $ty {
                    $argument
                }
                #[cfg(false)]
                async fn absent(&self, argument: Missing);
                async fn sum(&self, (a, b): (u8, u8), #[cfg(false)] c: Missing, mut d: u8) -> u8 {
                    d += a;
                    b + d
                }
                #[deprecated]
                async fn old(
                    &self,
                ) -> Result<Box<dyn Debug>, Box<dyn std::error::Error + Send + Sync>> {
                    Ok(Box::new("1".parse::<u8>()?))
                }
            }
        };
    }
    declare!(Odd, DynOdd, r#type(r#in: u8));
    impl Odd for () {}

    let odd: &dyn DynOdd = &();
    assert_eq!(block_on(odd.r#type(1)), 1);
    assert_eq!(block_on(odd.sum((1, 2), 3)), 6);
    #[expect(deprecated)]
    let old = block_on(odd.old());
    assert_eq!(format!("{old:?}"), "Ok(1)");
}

#[test]
fn a_blanket_impl_of_the_trait_does_not_conflict() {
    #[interface(dyn = DynHandler)]
    trait Handler {
        async fn handle(&self, request: u8) -> u8;
    }

    impl<F: AsyncFn(u8) -> u8> Handler for F {
        async fn handle(&self, request: u8) -> u8 {
            self(request).await
        }
    }

    let handler: &dyn DynHandler = &async |request| request + 1;
    assert_eq!(block_on(handler.handle(1)), 2);
}
