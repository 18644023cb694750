//! Built several times, with other code and another size for one type.

use api::{Effect, Effects};

const VERSION: u64 = (env!("VERSION").as_bytes()[0] - b'0') as u64;
const WORDS: usize = (env!("WORDS").as_bytes()[0] - b'0') as usize;

struct Delay([u64; WORDS], Box<u64>);

impl Effect for Delay {
    fn version(&self) -> u64 {
        assert_eq!((self.0, *self.1), ([VERSION; WORDS], VERSION));
        VERSION
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn add_effects(effects: &mut Effects) {
    let delay = || Delay([VERSION; WORDS], Box::new(VERSION));
    for _ in 0..50 {
        effects.boxes.push(Box::new(delay()));
        effects.bag.push(delay());
        effects.vec.push(delay());
        effects.map.insert(delay());
        effects.unboxed.push_box(Box::new(delay()));
    }
    let (mut listed, mut boxed) = (0, 0);
    vtabula::for_each!(&effects.bag, [Delay], |effect| listed += effect.version());
    effects.boxes.iter().for_each(|effect| boxed += effect.version());
    assert_eq!(listed, boxed);
}
