//! Calls on tokio's multi-threaded runtime.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicIsize, Ordering::SeqCst};

use tokio::runtime::{Builder, Runtime};
use tokio::sync::Mutex;
use tokio::task::{JoinSet, yield_now};
use vtabula::interface;

fn runtime() -> Runtime {
    Builder::new_multi_thread().worker_threads(4).build().unwrap()
}

#[interface(dyn = DynService, send)]
trait Service<Request>: 'static {
    async fn call(&self, request: Request, trace: &mut Vec<&str>) -> usize;

    async fn call_twice(&self, request: Request) -> usize
    where
        Request: Clone + Send,
    {
        let mut trace = Vec::new();
        self.call(request.clone(), &mut trace).await + self.call(request, &mut trace).await
    }
}

/// Counts the requests that exist.
struct Request(Arc<AtomicIsize>);

impl Request {
    fn new(alive: &Arc<AtomicIsize>) -> Self {
        alive.fetch_add(1, SeqCst);
        Self(alive.clone())
    }
}

impl Clone for Request {
    fn clone(&self) -> Self {
        Self::new(&self.0)
    }
}

impl Drop for Request {
    fn drop(&mut self) {
        self.0.fetch_sub(1, SeqCst);
    }
}

struct Counter(Mutex<usize>);

impl Service<Request> for Counter {
    async fn call(&self, _request: Request, trace: &mut Vec<&str>) -> usize {
        let mut count = self.0.lock().await;
        yield_now().await;
        *count += 1;
        trace.push("counter");
        1
    }
}

struct Layer(Arc<dyn DynService<Request>>);

impl Service<Request> for Layer {
    async fn call(&self, request: Request, trace: &mut Vec<&str>) -> usize {
        yield_now().await;
        trace.push("layer");
        self.0.call(request, trace).await + 1
    }
}

#[test]
fn spawned_calls_finish_or_are_aborted_on_any_thread() {
    let (alive, mut random) = (Arc::default(), fastrand::Rng::with_seed(1));
    let mut service: Arc<dyn DynService<Request>> = Arc::new(Counter(Mutex::new(0)));
    for _ in 0..4 {
        service = Arc::new(Layer(service));
    }
    let finished = runtime().block_on(async {
        let (mut tasks, mut kept) = (JoinSet::new(), 0);
        for _ in 0..2000 {
            let (service, request) = (service.clone(), Request::new(&alive));
            let task = tasks.spawn(async move { service.call_twice(request).await });
            if random.bool() {
                yield_now().await;
                task.abort();
            } else {
                kept += 1;
            }
        }
        let mut finished = 0;
        while let Some(outcome) = tasks.join_next().await {
            match outcome {
                Ok(depth) => finished += usize::from(depth == 10),
                Err(error) => assert!(error.is_cancelled()),
            }
        }
        assert!(finished >= kept);
        finished
    });
    assert!(finished > 0);
    assert_eq!(alive.load(SeqCst), 0);
}

#[test]
fn a_method_may_promise_send_by_itself() {
    #[interface(dyn = DynActor)]
    trait Actor: Send {
        fn receive(&mut self, message: u8) -> impl Future<Output = u8> + Send;
    }

    // It is not `Sync`, and need not be.
    impl Actor for Cell<u8> {
        async fn receive(&mut self, message: u8) -> u8 {
            yield_now().await;
            self.replace(message)
        }
    }

    let (mut actor, runtime): (Box<dyn DynActor>, _) = (Box::new(Cell::new(1)), runtime());
    let task = runtime.spawn(async move { [actor.receive(2).await, actor.receive(3).await] });
    assert_eq!(runtime.block_on(task).unwrap(), [1, 2]);
}

#[test]
fn arguments_may_hold_the_twin() {
    #[interface(dyn = DynMiddleware, send)]
    trait Middleware {
        async fn handle(&self, next: Next<'_>) -> u8;
    }

    #[interface(dyn = DynNode, send, twins(Middleware = DynMiddleware))]
    trait Node: Middleware {
        async fn with_child(&self, child: Arc<dyn DynNode>) -> u8 {
            self.handle(Next(&[child])).await
        }
        #[rustfmt::skip]
        async fn serve(&self) -> ! { std::future::pending().await }
    }

    struct Next<'a>(&'a [Arc<dyn DynMiddleware>]);

    impl Middleware for u8 {
        async fn handle(&self, Next(rest): Next<'_>) -> u8 {
            match rest {
                [] => *self,
                [next, rest @ ..] => self + next.handle(Next(rest)).await,
            }
        }
    }
    impl Node for u8 {}

    let (node, runtime): (Arc<dyn DynNode>, _) = (Arc::new(1), runtime());
    drop(node.serve());
    let task = runtime.spawn(async move { node.with_child(Arc::new(2)).await });
    assert_eq!(runtime.block_on(task).unwrap(), 3);
}
