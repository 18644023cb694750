use super::{Address, Message, Network, Node};
use crate::grouping::{Buckets, CHUNK, Kinds};
use slotmap::SlotMap;

/// The kind of the nodes that are gone, which no type has.
const GONE: u8 = 15;

/// Sorts each tick's messages by their node's type.
#[derive(Default)]
pub struct Grouped {
    nodes: SlotMap<Address, (u8, Box<dyn Node>)>,
    kinds: Kinds,
    buckets: Buckets,
}

impl Network for Grouped {
    fn insert(&mut self, node: impl Node) -> Address {
        self.nodes.insert((self.kinds.of(&node), Box::new(node)))
    }

    fn remove(&mut self, address: Address) {
        self.nodes.remove(address);
    }

    fn deliver(&mut self, messages: &mut [Message], now: u32) {
        for chunk in messages.chunks_mut(CHUNK) {
            let nodes = chunk.iter().map(|message| self.nodes.get(message.to));
            self.buckets.sort(nodes.map(|node| node.map_or(GONE, |&(kind, _)| kind)));
            self.buckets.for_each(|index| {
                let message = &mut chunk[index];
                if let Some((_, node)) = self.nodes.get_mut(message.to) {
                    node.receive(message, now);
                }
            });
        }
    }
}
