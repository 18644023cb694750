//! Makes a database of 1.5 million keys and verifies it: `leveldb-example NEW_FOLDER`.

use std::path::Path;

const PUTS: u64 = 1_500_000;

fn main() -> Result<(), String> {
    let folder = std::env::args_os().nth(1).ok_or("name a new folder for the database")?;
    let report = leveldb_example::fill_and_verify(Path::new(&folder), PUTS, 4 << 20)?;
    let compactions = report.log.iter().filter(|line| line.starts_with("Compacting ")).count();
    if compactions == 0 || !report.has_run_in_background {
        return Err("LevelDB never compacted in the background".to_owned());
    }
    println!("{PUTS} keys are in order after {compactions} background compactions");
    Ok(())
}
