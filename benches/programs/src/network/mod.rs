//! A discrete-event simulation of a web service. Sessions come and go, and their requests pass from
//! node to node as messages. Time moves in ticks, and every message takes at least one.

mod boxes;
mod grouped;
mod nodes;
mod packed;
mod topology;
mod wheel;

use crate::{Output, Program, Size, Version};
use nodes::{Address, Message, Node};
use wheel::{HORIZON, Wheel};

pub fn program<const SESSIONS: usize>(name: &'static str) -> Program {
    Program {
        name,
        twins: vec![
            Version { name: "boxes", run: simulate::<boxes::Boxes, SESSIONS> },
            Version { name: "grouped", run: simulate::<grouped::Grouped, SESSIONS> },
        ],
        batched: vec![Version { name: "packed", run: simulate::<packed::Packed, SESSIONS> }],
        tolerance: 0,
    }
}

/// The nodes, by key.
trait Network: Default {
    fn insert(&mut self, node: impl Node) -> Address;

    fn remove(&mut self, address: Address);

    /// Hands each message to its node, unless that is gone. One node's messages keep their order.
    fn deliver(&mut self, messages: &mut [Message], now: u32);
}

/// Gives two numbers for each tick: how many messages arrived, and the total delay of those sent.
/// Fewer sessions run for longer.
fn simulate<N: Network, const SESSIONS: usize>(size: Size) -> Output {
    let (sessions, ticks) = size.pick((200, 400), (SESSIONS, 100_000_000 / SESSIONS as u32));
    let sites = sessions / 50;
    let random = &mut fastrand::Rng::with_seed(5);
    let mut network = N::default();
    let access_links = topology::build(&mut network, sites, random);
    let mut wheel = Wheel::new();
    let mut open: Vec<Address> = Vec::new();
    let mut output = Vec::new();

    for now in 0..ticks {
        // Each tick, one session in 200 hangs up, whatever it has in flight.
        for _ in 0..open.len() / 200 {
            network.remove(open.swap_remove(random.usize(..open.len())));
        }
        while open.len() < sessions {
            let link = access_links[random.usize(..access_links.len())];
            let session = topology::open_session(&mut network, link, random);
            wheel.schedule(now + random.u32(..32), Message::start(session));
            open.push(session);
        }

        let (mut arrivals, mut delays) = (0, 0);
        for mut page in wheel.take(now) {
            network.deliver(&mut page, now);
            arrivals += page.len() as i64;
            for message in page.iter().filter(|message| message.delay > 0) {
                delays += i64::from(message.delay);
                wheel.schedule(
                    now + message.delay.min(HORIZON - 1),
                    Message { delay: 0, ..*message },
                );
            }
            wheel.reuse(page);
        }
        output.extend([arrivals, delays]);
    }
    output
}
