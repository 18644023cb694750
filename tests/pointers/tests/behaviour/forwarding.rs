//! Each container stands in for its value in generic code, as `Box` does.

use crate::support::*;
use std::collections::HashSet;
use std::error::Error;
use std::fmt::{self, Debug, Display};
use std::future::poll_fn;
use std::hash::{Hash, Hasher};
use std::io::{self, BufRead, Cursor, Read, Seek, SeekFrom, Write};
use std::pin::pin;
use std::task::{Context, Poll, Waker};
use vtabula::*;

#[test]
fn formats_with_the_callers_options() {
    with_each!(container C<dyn Display> {
        let number = C::new(1.5);
        assert_eq!(format!("{number:>6.2}"), "  1.50");
        assert_eq!(format!("{number:p}"), format!("{:p}", (&raw const *number).cast::<()>()));
    });
    with_each!(container C<dyn Debug> {
        assert_eq!(format!("{:#?}", C::new(rex())), format!("{:#?}", rex()));
    });
}

#[test]
fn an_error_keeps_its_source() {
    #[derive(Debug)]
    struct Outer(fmt::Error);
    impl Display for Outer {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("outer")
        }
    }
    impl Error for Outer {
        fn source(&self) -> Option<&(dyn Error + 'static)> {
            Some(&self.0)
        }
    }
    with_each!(container C<dyn Error> {
        let error: Box<dyn Error> = C::new(Outer(fmt::Error)).into();
        assert!(error.to_string() == "outer" && error.source().unwrap().is::<fmt::Error>());
    });
}

#[test]
fn what_box_does_by_itself_is_spelled_out() {
    fn parse(text: &str) -> Result<u8, ThinBox<dyn Error>> {
        let number: u8 = text.parse().map_err(ThinBox::new)?;
        Ok(number / 2)
    }
    assert!(parse("x").unwrap_err().is::<std::num::ParseIntError>());

    let ones = Inline::<dyn Fn(u8) -> u32, 0>::new(|byte| byte.count_ones());
    assert_eq!([1, 7].map(&*ones), [1, 3]);

    let dog = ThinBox::<dyn Animal + Send>::new(rex());
    let upcast = ThinBox::from(ThinBox::into_box(dog) as Box<dyn Debug>);
    assert_eq!(format!("{upcast:?}"), format!("{:?}", rex()));
}

impl PartialEq for dyn Animal {
    fn eq(&self, other: &Self) -> bool {
        self.legs() == other.legs()
    }
}

impl Eq for dyn Animal {}

impl Hash for dyn Animal {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.legs().hash(state);
    }
}

#[test]
#[allow(clippy::mutable_key_type)] // The bytes of an `Inline` could hold a `Cell`; these do not.
fn compares_and_hashes_the_value() {
    with_each!(container C<dyn Animal> {
        let set = HashSet::from([C::new(rex()), C::new(rex()), C::new(Snake)]);
        assert!(set.len() == 2 && set.contains(&Snake as &dyn Animal));
    });
}

#[test]
fn iterates() {
    with_each!(owner C<dyn Iterator<Item = u32>> {
        let mut numbers = C::new(0..u32::MAX);
        assert_eq!(numbers.nth(4_000_000_000), Some(4_000_000_000));
        assert_eq!(C::new(1..4).size_hint(), (3, Some(3)));
    });
    with_each!(owner C<dyn DoubleEndedIterator<Item = u32>> {
        assert_eq!(C::new(1..4).rev().collect::<Vec<_>>(), [3, 2, 1]);
    });
    with_each!(owner C<dyn ExactSizeIterator<Item = u32>> {
        assert_eq!(C::new(1..4).enumerate().len(), 3);
    });
}

#[test]
fn reads_writes_and_seeks() {
    with_each!(owner C<dyn Read> {
        assert_eq!(io::read_to_string(C::new(&b"text"[..])).unwrap(), "text");
    });
    with_each!(owner C<dyn BufRead> {
        assert_eq!(C::new(&b"a\nb"[..]).lines().map(Result::unwrap).collect::<Vec<_>>(), ["a", "b"]);
    });
    with_each!(owner C<dyn Seek> {
        let mut file = C::from(coerce!(Cursor::new([0; 9]) => dyn Seek));
        assert_eq!(Seek::seek(&mut file, SeekFrom::End(-2)).unwrap(), 7);
    });

    let (mut bytes, mut text) = (Vec::new(), String::new());
    io::copy(&mut &b"bytes"[..], &mut Inline::<dyn Write, 8>::new(&mut bytes)).unwrap();
    fmt::write(&mut ThinBox::<dyn fmt::Write>::new(&mut text), format_args!("{}", 12)).unwrap();
    assert_eq!((&bytes[..], &text[..]), (&b"bytes"[..], "12"));
}

#[test]
fn calls_closures() {
    with_each!(container C<dyn Fn(u8, u8) -> u8 + Send + Sync> {
        assert_eq!(C::new(|a, b| a + b)(1, 2), 3);
    });
    with_each!(owner C<dyn FnMut(&str) -> usize> {
        let mut total = 0;
        let mut add = C::new(move |text: &str| {
            total += text.len();
            total
        });
        assert_eq!([add("ab"), add(&String::from("c"))], [2, 3]);
    });
    with_each!(owner C<dyn FnOnce() -> Dog> {
        let dog = rex();
        assert_eq!(C::into_box(C::new(move || dog))(), rex());
    });
    with_each!(owner C<dyn CallOnce<(u32,), Dog>> {
        let dog = rex();
        assert_eq!(C::new(move |legs| Dog { legs, ..dog }).call_once((3,)).legs, 3);
    });
    let task = || Inline::<dyn CallOnce<(), u8>, 8>::new(|| 7).call_once(());
    assert_eq!(balanced(|| assert_eq!(task(), 7)), 0);
}

fn block_on<F: Future>(future: F) -> F::Output {
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return output;
        }
    }
}

/// Holds a mutable reference into itself while it is suspended.
async fn self_referential(start: u32) -> u32 {
    let mut total = start;
    let borrowed = &mut total;
    let mut polls = 0;
    poll_fn(|_| {
        polls += 1;
        if polls < 3 { Poll::Pending } else { Poll::Ready(()) }
    })
    .await;
    *borrowed += polls;
    total
}

#[test]
fn a_method_returns_a_future_without_allocating() {
    trait Source {
        fn fetch(&self) -> Inline<dyn Future<Output = u32> + '_, 128>;
    }
    impl Source for u32 {
        fn fetch(&self) -> Inline<dyn Future<Output = u32> + '_, 128> {
            Inline::new(async { self_referential(*self).await })
        }
    }
    let source: &dyn Source = &10_u32;
    assert_eq!(balanced(|| assert_eq!(block_on(async { source.fetch().await }), 13)), 0);
}

#[test]
fn other_containers_are_awaited_too() {
    type Task = dyn Future<Output = u32>;
    balanced(|| {
        assert_eq!(block_on(Small::<Task, 128>::new(self_referential(1))), 4);
        assert_eq!(block_on(Small::<Task, 8>::new(self_referential(1))), 4);
        assert_eq!(block_on(ThinBox::<Task>::pin(self_referential(1))), 4);
        let ready = ThinBox::<dyn Future<Output = u32> + Unpin>::new(std::future::ready(4));
        assert_eq!(block_on(ready), 4);
    });
}
