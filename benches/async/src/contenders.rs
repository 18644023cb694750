//! One trait and its implementors, written once and given to each crate.

use std::hint::black_box;
use std::task::Poll;

/// What the innermost service does.
#[derive(Clone, Copy)]
pub enum Leaf {
    Ready,
    SuspendsOnce,
    /// It keeps a kilobyte while it is suspended.
    Large,
}

/// A stack of services behind one crate's trait object.
pub trait Contender: Sized + Send + Sync + 'static {
    const NAME: &str;

    /// `layers` layers of middleware around a leaf.
    fn new(layers: usize, leaf: Leaf) -> Self;

    fn call(&self, request: u64) -> impl Future<Output = u64>;
}

/// One whose calls can be spawned.
pub trait Spawnable: Contender {
    fn call_anywhere(&self, request: u64) -> impl Future<Output = u64> + Send;
}

/// Suspends once. The benchmark polls in a loop, so it wakes nobody.
fn suspend() -> impl Future<Output = ()> {
    let mut has_suspended = false;
    std::future::poll_fn(move |_| match std::mem::replace(&mut has_suspended, true) {
        true => Poll::Ready(()),
        false => Poll::Pending,
    })
}

/// Implements the trait `Service` that is in scope. `$erase` makes a `$object`, and `$call` calls one.
macro_rules! contender {
    (
        $name:literal, $(#[$attribute:meta])? $object:ty, $erase:path,
        |$service:ident, $request:ident| $call:expr
    ) => {
        pub struct Stack($object);

        struct Ready(u64);
        $(#[$attribute])?
        impl Service for Ready {
            async fn call(&self, request: u64) -> u64 {
                request + self.0
            }
        }

        struct SuspendsOnce(u64);
        $(#[$attribute])?
        impl Service for SuspendsOnce {
            async fn call(&self, request: u64) -> u64 {
                suspend().await;
                request + self.0
            }
        }

        struct Large(u64);
        $(#[$attribute])?
        impl Service for Large {
            async fn call(&self, request: u64) -> u64 {
                let buffer = [request; 128];
                suspend().await;
                black_box(&buffer)[0] + self.0
            }
        }

        struct Layer(Stack);
        $(#[$attribute])?
        impl Service for Layer {
            async fn call(&self, request: u64) -> u64 {
                let ($service, $request) = (&self.0.0, request + 1);
                $call.await * 3
            }
        }

        impl Contender for Stack {
            const NAME: &str = $name;

            fn new(layers: usize, leaf: Leaf) -> Self {
                Self(match (layers, leaf) {
                    (0, Leaf::Ready) => $erase(Ready(1)),
                    (0, Leaf::SuspendsOnce) => $erase(SuspendsOnce(1)),
                    (0, Leaf::Large) => $erase(Large(1)),
                    _ => $erase(Layer(Self::new(layers - 1, leaf))),
                })
            }

            #[inline(always)]
            fn call(&self, $request: u64) -> impl Future<Output = u64> {
                let $service = &self.0;
                $call
            }
        }
    };
}

macro_rules! spawnable {
    () => {
        impl Spawnable for Stack {
            #[inline(always)]
            fn call_anywhere(&self, request: u64) -> impl Future<Output = u64> + Send {
                Service::call(&*self.0, request)
            }
        }
    };
}

pub mod vtabula {
    use super::*;

    #[::vtabula::interface(dyn = DynService, send)]
    trait Service {
        async fn call(&self, request: u64) -> u64;
    }

    contender!("vtabula", Box<dyn DynService>, Box::new, |service, request| service.call(request));
    spawnable!();
}

/// The trait declares `-> impl Future`, so the future is made at the call.
pub mod impl_future {
    use super::*;

    #[::vtabula::interface(dyn = DynService, send)]
    trait Service {
        fn call(&self, request: u64) -> impl Future<Output = u64>;
    }

    contender!("impl_future", Box<dyn DynService>, Box::new, |service, request| service
        .call(request));
}

pub mod async_trait {
    use super::*;

    #[::async_trait::async_trait]
    trait Service: Send + Sync {
        async fn call(&self, request: u64) -> u64;
    }

    contender!(
        "async-trait",
        #[::async_trait::async_trait] Box<dyn Service>,
        Box::new,
        |service, request| service.call(request)
    );
    spawnable!();
}

pub mod dynosaur {
    use super::*;

    #[::dynosaur::dynosaur(DynService = dyn(box) Service)]
    trait Service: Send + Sync {
        fn call(&self, request: u64) -> impl Future<Output = u64> + Send;
    }

    contender!("dynosaur", Box<DynService<'static>>, DynService::new_box, |service, request| {
        service.call(request)
    });
    spawnable!();
}

/// Its caller brings the room: here as much as vtabula has, and a `Vec` for what does not fit.
pub mod dynify {
    use ::dynify::Dynify;
    use std::mem::MaybeUninit;

    use super::*;

    #[::dynify::dynify]
    trait Service {
        async fn call(&self, request: u64) -> u64;
    }

    contender!("dynify", Box<dyn DynService + Send + Sync>, Box::new, |service, request| {
        async move {
            let mut room = [MaybeUninit::<u8>::uninit(); ::vtabula::__private::FUTURE_ROOM];
            let mut heap = Vec::<MaybeUninit<u8>>::new();
            DynService::call(&**service, request).init2(&mut room, &mut heap).await
        }
    });
}
