use super::{Address, Message, Network, Node};
use vtabula::PolySlotMap;

#[derive(Default)]
pub struct Packed(PolySlotMap<dyn Node>);

impl Network for Packed {
    fn insert(&mut self, node: impl Node) -> Address {
        self.0.insert(node)
    }

    fn remove(&mut self, address: Address) {
        self.0.remove(address);
    }

    fn deliver(&mut self, messages: &mut [Message], now: u32) {
        let live: Vec<_> =
            messages.iter_mut().filter(|message| self.0.contains_key(message.to)).collect();
        self.0.calls_mut().receive(live.into_iter().map(|message| (message.to, message, now)));
    }
}
