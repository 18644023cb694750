//! Times the AVX-512 loops beside the AVX2 ones, by the size of the element.

use std::cell::RefCell;
use std::hint::black_box;

use bench_harness::Race;
use vtabula::batch::InstructionSet;
use vtabula::{PolyBag, interface};

#[interface]
trait Signal {
    fn read_cheap(&self) -> f32;
    fn read_arithmetic(&self) -> f32;
    fn change_cheap(&mut self, by: f32);
    fn change_arithmetic(&mut self, limit: f32);
}

fn polynomial(x: f32) -> f32 {
    (0..12).fold(x, |sum, power| sum * x + power as f32 * 0.01)
}

impl<const N: usize> Signal for [f32; N] {
    fn read_cheap(&self) -> f32 {
        self[0] * self[N - 1]
    }
    fn read_arithmetic(&self) -> f32 {
        polynomial(self.read_cheap())
    }
    fn change_cheap(&mut self, by: f32) {
        self[0] = self[N - 1] * 0.5 + by;
    }
    fn change_arithmetic(&mut self, limit: f32) {
        self[0] = polynomial(self[N - 1]).min(limit);
    }
}

type Operation = fn(&mut PolyBag<dyn Signal>, &mut Vec<f32>);

const OPERATIONS: [Operation; 4] = [
    |all, out| all.batch().read_cheap().collect_into_vec(out),
    |all, out| all.batch().read_arithmetic().collect_into_vec(out),
    |all, _| all.batch_mut().change_cheap(black_box(0.25)),
    |all, _| all.batch_mut().change_arithmetic(black_box(0.25)),
];

fn print_row<const N: usize>() {
    let state = &RefCell::new((PolyBag::from_iter(vec![[0.3; N]; 4096]), Vec::new()));
    print!("| {} |", size_of::<[f32; N]>());
    for operation in OPERATIONS {
        let mut race = Race::default();
        for set in [InstructionSet::Avx2, InstructionSet::Avx512] {
            race.enter(set.to_string(), move || {
                assert!(set.select());
                let (all, out) = &mut *state.borrow_mut();
                operation(all, out);
            });
        }
        print!(" {:.1} |", race.run(21).speedup("AVX-512", "AVX2"));
    }
    println!();
}

fn main() {
    if InstructionSet::current() != InstructionSet::Avx512 {
        return println!("This processor or build has no AVX-512 loops to compare.");
    }
    println!("| Bytes | Read, cheap | Read, arithmetic | Change, cheap | Change, arithmetic |");
    println!("|--:|--:|--:|--:|--:|");
    print_row::<1>();
    print_row::<2>();
    print_row::<4>();
    print_row::<8>();
    print_row::<16>();
}
