use super::{Address, Message, Network, Node};
use slotmap::SlotMap;

#[derive(Default)]
pub struct Boxes(SlotMap<Address, Box<dyn Node>>);

impl Network for Boxes {
    fn insert(&mut self, node: impl Node) -> Address {
        self.0.insert(Box::new(node))
    }

    fn remove(&mut self, address: Address) {
        self.0.remove(address);
    }

    fn deliver(&mut self, messages: &mut [Message], now: u32) {
        for message in messages {
            if let Some(node) = self.0.get_mut(message.to) {
                node.receive(message, now);
            }
        }
    }
}
