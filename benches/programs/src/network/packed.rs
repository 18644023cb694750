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
        self.0
            .live_calls_mut()
            .receive(messages.iter_mut().map(|message| (message.to, message, now)));
    }
}
