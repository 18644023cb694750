//! Methods that return an `impl Trait` which is made at once.

use std::cell::Cell;
use std::fmt::Display;
use std::pin::pin;

use futures_core::Stream;
use futures_util::StreamExt;
use futures_util::stream::{self, FusedStream};
use vtabula::{Inline, Small, ThinBox, interface};

use crate::support::{block_on, pause};

#[interface(forward(Small))]
trait Shape {
    fn area(&self) -> usize;
}

impl Shape for &str {
    fn area(&self) -> usize {
        self.len()
    }
}

#[interface(dyn = DynIndex)]
trait Index {
    fn words(&self) -> impl DoubleEndedIterator<Item = &str>;
    fn starting_with(&self, prefix: &str) -> impl Iterator<Item = &str> + Send;
    fn capitalize(&mut self) -> impl Iterator<Item = usize> + '_;
    fn title(&self) -> impl Display + 'static;
    fn outline(&self) -> impl Shape;
    fn finder(&self) -> impl Fn(&str, usize) -> bool;
    fn counter(&self) -> impl FnMut() -> usize;
    fn slowly(&self) -> impl Stream<Item = usize>;
    #[interface(room = 8)]
    fn large(&self) -> impl Iterator<Item = u64>;
}

impl Index for Vec<String> {
    fn words(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.iter().map(String::as_str)
    }
    fn starting_with(&self, prefix: &str) -> impl Iterator<Item = &str> + Send {
        self.iter().map(String::as_str).filter(move |word| word.starts_with(prefix))
    }
    fn capitalize(&mut self) -> impl Iterator<Item = usize> + '_ {
        self.iter_mut().map(|word| {
            word.make_ascii_uppercase();
            word.len()
        })
    }
    fn title(&self) -> impl Display + 'static {
        self.join(" ")
    }
    fn outline(&self) -> impl Shape {
        self[0].as_str()
    }
    fn finder(&self) -> impl Fn(&str, usize) -> bool {
        |word, at| self[at] == word
    }
    fn counter(&self) -> impl FnMut() -> usize {
        let mut count = self.len();
        move || {
            count += 1;
            count
        }
    }
    fn slowly(&self) -> impl Stream<Item = usize> {
        stream::iter(self).then(async |word| {
            pause().await;
            word.len()
        })
    }
    fn large(&self) -> impl Iterator<Item = u64> {
        [1; 40].into_iter()
    }
}

fn exercise<I: Index + ?Sized>(index: &mut I) -> String {
    let (title, prefix) = (index.title(), String::from("t"));
    let words = (Vec::from_iter(index.words().rev()), Vec::from_iter(index.starting_with(&prefix)));
    let counts = std::iter::repeat_with(index.counter()).take(2).collect::<Vec<_>>();
    let numbers = (index.outline().area(), index.large().sum::<u64>(), counts);
    let streamed: Vec<_> = block_on(index.slowly().collect());
    let before = format!("{words:?} {numbers:?} {streamed:?} {}", index.finder()("two", 1));
    let changed = index.capitalize().next();
    format!("{before} {changed:?} {title} {}", index.title())
}

#[test]
fn each_result_behaves_as_the_implementors_does() {
    let words = || ["one", "two", "three"].map(String::from).to_vec();
    let expected = exercise(&mut words());
    assert!(expected.ends_with("one two three ONE two three"), "{expected}");
    assert_eq!(exercise::<dyn DynIndex>(&mut words()), expected);
}

#[test]
fn a_written_future_starts_at_the_call() {
    #[interface(dyn = DynQueue)]
    trait Queue {
        fn ticket(&self) -> impl Future<Output = u8>;
        fn detached(&self) -> impl Future<Output = u8> + Send + 'static;
    }

    impl Queue for Cell<u8> {
        fn ticket(&self) -> impl Future<Output = u8> {
            self.detached()
        }
        fn detached(&self) -> impl Future<Output = u8> + Send + 'static {
            std::future::ready(self.replace(self.get() + 1))
        }
    }

    fn awaited_backwards<Q: Queue + ?Sized>(queue: &Q) -> [u8; 3] {
        let (first, second, detached) = (queue.ticket(), queue.ticket(), queue.detached());
        let detached = std::thread::spawn(|| block_on(detached)).join().unwrap();
        [detached, block_on(second), block_on(first)]
    }

    assert_eq!(awaited_backwards(&Cell::new(0)), [2, 1, 0]);
    assert_eq!(awaited_backwards::<dyn DynQueue>(&Cell::new(0)), [2, 1, 0]);
}

#[test]
fn pointers_pass_streams_on() {
    let pinned = || stream::iter(1..4).then(async |number| number * 2);
    let inline: Inline<dyn Stream<Item = u8>, 64> = Inline::new(pinned());
    let small: Small<dyn Stream<Item = u8> + Send, 1> = Small::new(pinned());
    let thin = ThinBox::<dyn Stream<Item = u8>>::pin(pinned());
    let unpinned: ThinBox<dyn Stream<Item = u8> + Unpin> = ThinBox::new(stream::iter([2, 4, 6]));
    assert_eq!(inline.size_hint(), pinned().size_hint());
    let all: Vec<_> = block_on(inline.chain(small).chain(thin).chain(unpinned).collect());
    assert_eq!(all, [2, 4, 6].repeat(4));

    let fused = vtabula::coerce!(stream::empty().fuse() => dyn FusedStream<Item = u8>);
    let mut fused = pin!(Small::<_, 8>::from(fused));
    assert!(!fused.is_terminated());
    assert_eq!((block_on(fused.next()), fused.is_terminated()), (None, true));
}
