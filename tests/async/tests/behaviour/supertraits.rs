//! Supertraits, with and without twins of their own.

use std::any::Any;
use std::fmt::Debug;

use async_tests::{DynSource, Page, Source};
use vtabula::{PolyVec, ThinBox, interface};

use crate::support::{block_on, pause};

#[test]
fn plain_supertraits_come_along() {
    #[interface]
    trait Named {
        fn name(&self) -> &'static str;
    }

    #[interface(dyn = DynFeed, inherits(Iterator::Item))]
    trait Feed: Iterator + Named + Any {
        async fn pull(&mut self) -> Option<Self::Item> {
            pause().await;
            self.next()
        }
    }

    impl Named for std::ops::Range<u8> {
        fn name(&self) -> &'static str {
            "range"
        }
    }
    impl Feed for std::ops::Range<u8> {}

    let mut feed: ThinBox<dyn DynFeed<Item = u8>> = ThinBox::new(1..4);
    assert_eq!([block_on(feed.pull()), feed.next()], [Some(1), Some(2)]);
    assert_eq!(feed.downcast_ref(), Some(&(3..4_u8)));
    let feeds: PolyVec<dyn DynFeed<Item = u8>> = PolyVec::from_iter([0..1, 0..2]);
    assert_eq!(feeds.batch().name().into_vec(), ["range"; 2]);
}

mod layers {
    use super::*;

    #[interface(dyn = DynRead, send)]
    pub trait Read<K> {
        type Error: Debug;
        async fn read(&self, key: K) -> Result<u8, Self::Error>;
        fn size(&self) -> usize;
    }

    #[interface(dyn = DynWrite, send, twins(Read = DynRead))]
    pub trait Write<K: Clone>: Read<Vec<K>> {
        async fn write(&mut self, key: K, value: u8) -> Result<(), Self::Error>;
    }

    #[interface(dyn = DynList, send, twins(Read = DynRead))]
    pub(crate) trait List: Read<Vec<char>, Error = String> {
        fn keys(&self) -> impl Iterator<Item = char>;
    }

    // Two ways lead to `Read`.
    #[interface(dyn = DynDatabase, send, twins(Write = DynWrite, List = DynList, Read = DynRead))]
    pub(super) trait Database: Write<char, Error = String> + List {
        async fn total(&self) -> u8 {
            let mut total = 0;
            for key in self.keys().collect::<Vec<_>>() {
                total += self.read(vec![key]).await.unwrap();
            }
            total
        }
    }
}

#[test]
fn twinned_supertraits_are_called_through_the_subtraits_twin() {
    use layers::*;

    struct Table(Vec<(char, u8)>);
    impl Read<Vec<char>> for Table {
        type Error = String;
        async fn read(&self, key: Vec<char>) -> Result<u8, String> {
            let row = self.0.iter().find(|row| [row.0] == *key);
            row.map(|row| row.1).ok_or(format!("no {key:?}"))
        }
        fn size(&self) -> usize {
            self.0.len()
        }
    }
    impl Write<char> for Table {
        async fn write(&mut self, key: char, value: u8) -> Result<(), String> {
            self.0.push((key, value));
            Ok(())
        }
    }
    impl List for Table {
        fn keys(&self) -> impl Iterator<Item = char> {
            self.0.iter().map(|row| row.0)
        }
    }
    impl Database for Table {}

    let writer: &mut dyn DynWrite<char, Error = String> = &mut Table(Vec::new());
    block_on(writer.write('a', 1)).unwrap();
    assert_eq!(block_on(writer.read(vec!['a'])), Ok(1));
    assert_eq!(block_on(writer.read(vec!['b'])), Err("no ['b']".into()));

    let mut database: Box<dyn DynDatabase> = Box::new(Table(vec![('x', 2)]));
    block_on(database.write('y', 3)).unwrap();
    assert_eq!((block_on(database.total()), database.size()), (5, 2));
    assert_eq!(database.keys().collect::<String>(), "xy");
    let upcast: Box<dyn DynRead<Vec<char>, Error = String>> = database;
    assert_eq!(block_on(upcast.read(vec!['y'])), Ok(3));
}

#[test]
fn a_twinned_supertrait_may_come_from_another_crate() {
    #[interface(dyn = DynBook, send, twins(Source = DynSource))]
    trait Book: Source {
        async fn cover(&self) -> Page {
            self.read(0).await
        }
    }

    struct Novel;
    impl Source for Novel {
        async fn read(&self, number: u32) -> Page {
            Page(number + 1)
        }
    }
    impl Book for Novel {}

    let book: &dyn DynBook = &Novel;
    assert_eq!([block_on(book.cover()), block_on(book.read(4))], [Page(1), Page(5)]);
}
