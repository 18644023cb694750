//! Damaged code, tables and debug information end in a report or an error, never in a crash.

use crate::builds::{Toolchain, sandbox};

#[test]
fn seeded_damage() {
    let rounds =
        std::env::var("VTABULA_DAMAGE_ROUNDS").map_or(12, |rounds| rounds.parse().unwrap());
    let mut seed = 0x9e37_79b9_7f4a_7c15_u64;
    let mut random = move || {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize
    };
    for toolchain in [Toolchain::Clang, Toolchain::GccAarch64, Toolchain::MsvcX86, Toolchain::MachO]
    {
        let sandbox = sandbox();
        toolchain.build(&sandbox, "construction", "-g -O1");
        for round in 0..rounds {
            let file = ["construction", "construction.o"][round % 2];
            let mut bytes = std::fs::read(sandbox.path(file)).unwrap();
            for _ in 0..=random() % 60 {
                let at = 64 + random() % (bytes.len() - 72);
                bytes[at..at + [1, 1, 4, 8][random() % 4]]
                    .fill([0, 0xff, random() as u8][random() % 3]);
            }
            sandbox.write("damaged", bytes);
            for command in ["size", "check"] {
                let ran = sandbox.run(&format!("timeout 60 vtabula {command} damaged"));
                assert!(ran.status <= 2, "{toolchain:?}, round {round}, {command}: {}", ran.stderr);
            }
        }
    }
}
