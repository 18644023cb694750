//! A request passes an access link, a limiter, a router and a cache, and on a miss a balancer and a server.

use super::Network;
use super::nodes::*;
use fastrand::Rng;

const LINKS_PER_SITE: usize = 16;

/// Gives the access links of all sites.
pub fn build(network: &mut impl Network, sites: usize, random: &mut Rng) -> Vec<Address> {
    let mut links = Vec::new();
    for _ in 0..sites {
        let server = |()| Server { work: random.u32(20..60), queue: Queue::default() };
        let servers = [(); 4].map(server).map(|server| network.insert(server));
        let origin = network.insert(Balancer { servers, turn: 0 });
        let caches = [(); 4].map(|()| network.insert(Cache { origin, held: [u16::MAX; 16] }));
        let router = network.insert(Router { caches });
        let next = network.insert(Limiter { next: router, tokens: 0, refilled_at: 0 });
        links.extend((0..LINKS_PER_SITE).map(|_| {
            if random.bool() {
                network.insert(Cable { next, latency: random.u32(1..6), queue: Queue::default() })
            } else {
                network.insert(Radio {
                    next,
                    losses_in_256: random.u32(..8),
                    random: random.u32(..),
                })
            }
        }));
    }
    links
}

pub fn open_session(network: &mut impl Network, link: Address, random: &mut Rng) -> Address {
    if random.u32(..3) == 0 {
        network.insert(Player { link, segment: random.u16(..400), pause: 10 })
    } else {
        network.insert(Browser { link, random: random.u32(..) })
    }
}
