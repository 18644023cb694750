//! Nine kinds of node. Each answers a message with one message.

use crate::next_random;
use std::any::Any;
use std::hint::select_unpredictable;

pub type Address = slotmap::DefaultKey;

#[derive(Clone, Copy)]
pub struct Message {
    pub to: Address,
    /// The session that waits for the answer.
    pub session: Address,
    pub resource: u16,
    /// Zero in the answer to a request that failed.
    pub bytes: u16,
    /// In how many ticks it arrives. Zero from its arrival until a node sends it on.
    pub delay: u32,
}

#[vtabula::interface]
pub trait Node: Any {
    /// Rewrites the message into the one that this node sends.
    fn receive(&mut self, message: &mut Message, now: u32);
}

/// How long an answer takes to reach its session, and how long a session waits for a lost one.
const WAY_BACK: u32 = 8;
const TIMEOUT: u32 = 60;

impl Message {
    /// Has a new session send its first request.
    pub fn start(session: Address) -> Self {
        Self { to: session, session, resource: 0, bytes: 1, delay: 0 }
    }

    fn send(&mut self, to: Address, delay: u32) {
        (self.to, self.delay) = (to, delay);
    }

    fn answer(&mut self, bytes: u16, delay: u32) {
        self.bytes = bytes;
        self.send(self.session, delay + WAY_BACK);
    }

    fn fail(&mut self) {
        self.answer(0, TIMEOUT);
    }
}

/// Serves one thing at a time, in sixteenths of a tick.
#[derive(Default)]
pub struct Queue {
    free_at: u32,
}

impl Queue {
    /// Joins the queue, and gives the ticks until the work is done.
    fn join(&mut self, now: u32, work: u32) -> u32 {
        self.free_at = self.free_at.max(now * 16) + work;
        self.free_at / 16 - now
    }
}

/// A session that reads pages, and thinks between them.
pub struct Browser {
    pub link: Address,
    pub random: u32,
}

impl Node for Browser {
    fn receive(&mut self, message: &mut Message, _: u32) {
        let random = next_random(&mut self.random);
        // Popular pages have low numbers. A failed request is repeated.
        let page = (random >> 26) * (random >> 20 & 63) / 8;
        message.resource = select_unpredictable(message.bytes == 0, message.resource, page as u16);
        message.bytes = 400;
        message.send(self.link, 5 + (random >> 12 & 31));
    }
}

/// A session that fetches a video's segments in order, and backs off after a failure.
pub struct Player {
    pub link: Address,
    pub segment: u16,
    pub pause: u32,
}

impl Node for Player {
    fn receive(&mut self, message: &mut Message, _: u32) {
        let arrived = message.bytes > 0;
        self.segment += u16::from(arrived);
        self.pause = if arrived { 10 } else { (self.pause * 2).min(160) };
        (message.resource, message.bytes) = (self.segment, 200);
        message.send(self.link, self.pause);
    }
}

pub struct Cable {
    pub next: Address,
    pub latency: u32,
    pub queue: Queue,
}

impl Node for Cable {
    fn receive(&mut self, message: &mut Message, now: u32) {
        message.send(self.next, self.latency + self.queue.join(now, u32::from(message.bytes) / 32));
    }
}

/// A link with jitter, which loses some messages.
pub struct Radio {
    pub next: Address,
    pub losses_in_256: u32,
    pub random: u32,
}

impl Node for Radio {
    fn receive(&mut self, message: &mut Message, _: u32) {
        let random = next_random(&mut self.random);
        if random >> 24 < self.losses_in_256 {
            return message.fail();
        }
        message.send(self.next, 2 + (random >> 16 & 7));
    }
}

/// A token bucket.
pub struct Limiter {
    pub next: Address,
    pub tokens: u32,
    pub refilled_at: u32,
}

impl Node for Limiter {
    fn receive(&mut self, message: &mut Message, now: u32) {
        self.tokens = (self.tokens + 2 * (now - self.refilled_at)).min(8);
        self.refilled_at = now;
        if self.tokens == 0 {
            return message.fail();
        }
        self.tokens -= 1;
        message.send(self.next, 1);
    }
}

/// Sends each resource to its own cache.
pub struct Router {
    pub caches: [Address; 4],
}

impl Node for Router {
    fn receive(&mut self, message: &mut Message, _: u32) {
        message.send(self.caches[usize::from(message.resource) % self.caches.len()], 1);
    }
}

pub struct Cache {
    pub origin: Address,
    pub held: [u16; 16],
}

impl Node for Cache {
    fn receive(&mut self, message: &mut Message, _: u32) {
        let tag = message.resource;
        let slot = &mut self.held[usize::from(tag / 4) % 16];
        let is_held = std::mem::replace(slot, tag) == tag;
        let to = select_unpredictable(is_held, message.session, self.origin);
        message.send(to, select_unpredictable(is_held, WAY_BACK, 2));
    }
}

/// Takes its servers in turn.
pub struct Balancer {
    pub servers: [Address; 4],
    pub turn: usize,
}

impl Node for Balancer {
    fn receive(&mut self, message: &mut Message, _: u32) {
        self.turn = (self.turn + 1) % self.servers.len();
        message.send(self.servers[self.turn], 1);
    }
}

pub struct Server {
    pub work: u32,
    pub queue: Queue,
}

impl Node for Server {
    fn receive(&mut self, message: &mut Message, now: u32) {
        message.answer(4_000, self.queue.join(now, self.work + u32::from(message.resource) % 16));
    }
}
