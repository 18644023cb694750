//! Every version of the loops gives, bit for bit, what calls through `dyn` give.

use std::io::Write;

use vtabula::batch::InstructionSet;
use vtabula::{PolyVec, for_each, interface};

#[interface]
trait Signal {
    fn step(&mut self, by: f32);
    fn level(&self) -> f32;
}

struct Wave(f32, f32);
struct Noise(u32);

impl Signal for Wave {
    fn step(&mut self, by: f32) {
        // Fusing this multiplication and addition would change the bits.
        self.0 = self.0 * self.1 + by;
    }
    fn level(&self) -> f32 {
        self.0.mul_add(self.1, 0.1).abs().sqrt() / (self.1 * 9.0).floor().max(0.3)
    }
}

impl Signal for Noise {
    fn step(&mut self, by: f32) {
        self.0 = self.0.wrapping_mul(0x9E37_79B9).rotate_left(by as u32);
    }
    fn level(&self) -> f32 {
        (self.0.leading_zeros() + self.0.count_ones()) as f32 / self.0.max(1) as f32
    }
}

#[test]
fn all_agree_with_one_call_per_element() {
    let fastest = InstructionSet::current();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    assert_eq!(fastest.to_string() == "SSE2", !is_x86_feature_detected!("avx2"));

    let mut tested = Vec::new();
    for &set in InstructionSet::ALL.iter().filter(|set| set.select()) {
        assert_eq!(InstructionSet::current(), set);
        tested.push(set);
        crate::calls::compare_many_types();
        // The lengths end in every remainder of the vector loops.
        for len in (0..140).chain([5000]).take(if cfg!(miri) { 9 } else { usize::MAX }) {
            let mut random = fastrand::Rng::with_seed(len);
            let mut ours = PolyVec::<dyn Signal>::new();
            let mut boxes = Vec::<Box<dyn Signal>>::new();
            for _ in 0..len {
                let (a, b, bits) = (random.f32(), random.f32(), random.u32(..));
                if random.bool() {
                    ours.push(Wave(a, b));
                    boxes.push(Box::new(Wave(a, b)));
                } else {
                    ours.push(Noise(bits));
                    boxes.push(Box::new(Noise(bits)));
                }
            }
            ours.batch_mut().step(3.3);
            for_each!(&mut ours, [Wave, Noise], |signal| signal.step(0.7));
            boxes
                .iter_mut()
                .for_each(|signal| [3.3, 0.7].into_iter().for_each(|by| signal.step(by)));

            let expected = boxes.iter().map(|signal| signal.level());
            let levels = ours.batch().level().into_iter();
            assert!(
                levels.map(f32::to_bits).eq(expected.clone().map(f32::to_bits)),
                "{set}, {len}"
            );
            assert_eq!(
                ours.batch().level().sum::<f32>().to_bits(),
                expected.sum::<f32>().to_bits()
            );
            let by_type = ours.as_bag().iter().map(|signal| signal.level()).sum::<f32>();
            assert_eq!(ours.batch().level().unordered().sum::<f32>().to_bits(), by_type.to_bits());
        }
    }
    assert_eq!((tested.first(), tested.last()), (Some(&InstructionSet::Baseline), Some(&fastest)));

    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    if is_x86_feature_detected!("avx512vbmi2") && is_x86_feature_detected!("avx512vl") {
        assert_eq!(fastest.to_string() == "AVX-512", rustversion::cfg!(since(1.89)));
    }
    for set in InstructionSet::ALL.iter().filter(|set| !tested.contains(set)) {
        // The test harness would capture `eprintln!`.
        let note =
            format!("note: {set} loops are NOT tested: this processor or build lacks them\n");
        std::io::stderr().write_all(note.as_bytes()).unwrap();
    }
}
