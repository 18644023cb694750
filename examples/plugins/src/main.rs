//! Runs a few samples through every plugin in a folder, and again at each line of input. A plugin
//! that has changed by then is loaded again. The script `run` shows it all.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{env, fs, io};

use filter_api::{Filter, Log, Setup};
use vtabula::plugin::{self, Plugin};

struct Console;

impl Log for Console {
    fn write(&self, line: &str) {
        println!("  a plugin says: {line}");
    }
}

struct Loaded {
    modified: SystemTime,
    filter: Box<dyn Filter>,
}

fn load(path: &Path) -> Result<Box<dyn Filter>, plugin::Error> {
    // SAFETY: the user trusts the plugins in the folder.
    let plugin = unsafe { Plugin::load(path) }?;
    let make = plugin.function::<fn(Setup) -> Box<dyn Filter>>("make_filter")?;
    Ok(make.call((Setup { rate: 4, log: Arc::new(Console) },)))
}

/// Loads the plugins that are new or have changed. If one fails, its last good version stays.
fn refresh(folder: &Path, filters: &mut BTreeMap<PathBuf, Loaded>) -> io::Result<()> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|it| it == env::consts::DLL_EXTENSION));
    paths.sort();
    for path in paths {
        let modified = fs::metadata(&path)?.modified()?;
        if filters.get(&path).is_some_and(|loaded| loaded.modified == modified) {
            continue;
        }
        match load(&path) {
            Ok(filter) => {
                println!("loaded {}", filter.name());
                if let Some(old) = filters.insert(path, Loaded { modified, filter }) {
                    println!("  it replaces {}", old.filter.name());
                }
            }
            Err(error) => eprintln!("{error}"),
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(env::args_os().nth(1).ok_or("usage: filter-host FOLDER")?);
    let mut filters = BTreeMap::new();
    loop {
        refresh(&folder, &mut filters)?;
        let mut samples = [0.25, 0.125, 0.0, 0.0];
        for Loaded { filter, .. } in filters.values_mut() {
            let changed = filter.apply(&mut samples)?;
            println!("{} changed {changed} samples: {samples:?}", filter.name());
        }
        println!("press Enter to go again");
        if io::stdin().read_line(&mut String::new())? == 0 {
            return Ok(());
        }
    }
}
