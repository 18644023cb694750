//! Compares the layouts of random hierarchies with clang's.

use std::error::Error;
use std::process::ExitCode;
use std::sync::Mutex;
use std::thread;

use abi_tests::generate::{Options, generate};
use abi_tests::oracle::{Outcome, compare};
use abi_tests::source;
use vtabula_abi::Target;

const USAGE: &str = "\
usage: against-clang COUNT [FIRST_SEED [TARGET...]]   compare that many hierarchies on each target
       against-clang show SEED TARGET                 print one as C++";

/// Hierarchies in one run of clang.
const BATCH: usize = 50;

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (count, first, targets): (u64, u64, _) = match &arguments[..] {
        [show, seed, target] if show == "show" => {
            let hierarchy = generate(seed.parse()?, &Options::everything(&[target.parse()?]));
            print!("{}{}", source::PRELUDE, source::definitions(&hierarchy.classes));
            return Ok(ExitCode::SUCCESS);
        }
        [count] => (count.parse()?, 0, Target::ALL.to_vec()),
        [count, first] => (count.parse()?, first.parse()?, Target::ALL.to_vec()),
        [count, first, targets @ ..] => {
            let targets = targets.iter().map(|target| target.parse()).collect::<Result<_, _>>()?;
            (count.parse()?, first.parse()?, targets)
        }
        [] => {
            eprintln!("{USAGE}");
            return Ok(ExitCode::from(2));
        }
    };
    let seeds: Vec<u64> = (first..first + count).collect();
    let mut status = ExitCode::SUCCESS;
    for target in targets {
        let Outcome { hierarchies, classes, facts, set_aside, differences } = run(&seeds, target)?;
        differences.iter().for_each(|difference| println!("{difference}"));
        let found = differences.len();
        println!(
            "{target}: {hierarchies} hierarchies, {classes} classes, {facts} facts, \
             {set_aside} classes set aside, {found} differences"
        );
        if found > 0 {
            status = ExitCode::FAILURE;
        }
    }
    Ok(status)
}

fn run(seeds: &[u64], target: Target) -> Result<Outcome, Box<dyn Error>> {
    let options = Options::everything(&[target]);
    let (batches, total) = (Mutex::new(seeds.chunks(BATCH)), Mutex::new(Outcome::default()));
    let next_batch = || batches.lock().unwrap().next();
    let workers = thread::available_parallelism()?.get();
    thread::scope(|scope| {
        for _ in 0..workers {
            scope.spawn(|| {
                while let Some(batch) = next_batch() {
                    let batch: Vec<_> =
                        batch.iter().map(|&seed| generate(seed, &options)).collect();
                    let outcome = compare(&batch, target);
                    total.lock().unwrap().add(outcome);
                }
            });
        }
    });
    Ok(total.into_inner()?)
}
