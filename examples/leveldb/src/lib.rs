//! Runs LevelDB with a `Comparator`, a `FilterPolicy` and a `Logger` written in Rust.

mod plugins;

use std::path::Path;
use std::sync::atomic::Ordering;

use leveldb::{
    Comparator, DB, FilterPolicy, Logger, Options, ReadOptions, Slice, Status, StdString,
    WriteOptions,
};
use plugins::{Bloom, Descending, Journal, bytes, number};
use vtabula::cpp::Own;

include!(concat!(env!("OUT_DIR"), "/leveldb.rs"));

/// What the Rust classes saw.
#[derive(Debug)]
pub struct Report {
    /// Whether the comparator was called on one of LevelDB's threads.
    pub has_run_in_background: bool,
    /// Whether the filter spared a read.
    pub has_filtered: bool,
    /// LevelDB's log.
    pub log: Vec<String>,
}

fn check(status: &Status) -> Result<(), String> {
    if status.ok() { Ok(()) } else { Err(status.to_string().to_string_lossy()) }
}

/// A view of `bytes`, which does not keep them alive.
fn slice(bytes: &[u8]) -> Slice {
    // SAFETY: the constructor only stores its arguments.
    unsafe { Slice::new_char_ptr_size(bytes.as_ptr().cast(), bytes.len()) }
}

/// Puts the first `count` even numbers into a new database in `folder`, in a scattered order. Then
/// opens it again and verifies that they come back greatest first, and that odd ones do not.
///
/// # Errors
/// With LevelDB's message, or with what was wrong.
pub fn fill_and_verify(folder: &Path, count: u64, buffer_bytes: usize) -> Result<Report, String> {
    let name = StdString::from_bytes(folder.as_os_str().as_encoded_bytes());
    // SAFETY: the three objects outlive both databases, and each slice's bytes outlive its call.
    unsafe {
        let order = Comparator::subclass(Comparator::new(), Descending::default());
        let filter = FilterPolicy::subclass(FilterPolicy::new(), Bloom::default());
        let logger = Logger::subclass(Logger::new(), Journal::default());
        let options = Options {
            comparator: order.base_ptr(),
            filter_policy: filter.base_ptr(),
            info_log: logger.base_ptr(),
            write_buffer_size: buffer_bytes,
            ..Options::new()
        };
        let open = |options: &Options| -> Result<Own<DB>, String> {
            let mut database = None;
            check(&DB::open(options, &name, &mut database))?;
            Ok(database.expect("opening succeeded"))
        };
        fill(
            &*open(&Options { create_if_missing: true, error_if_exists: true, ..options })?,
            count,
        )?;
        verify(&*open(&options)?, count)?;
        let log = std::mem::take(&mut *logger.value().0.lock().unwrap());
        Ok(Report {
            has_run_in_background: order.value().has_run_in_background.load(Ordering::Relaxed),
            has_filtered: filter.value().has_rejected.load(Ordering::Relaxed),
            log,
        })
    }
}

fn fill(database: &DB, count: u64) -> Result<(), String> {
    const LARGE_PRIME: u64 = 2_654_435_761;
    for index in 0..count {
        let key = (index * LARGE_PRIME % count * 2).to_le_bytes();
        // SAFETY: the key outlives the call.
        let status =
            unsafe { database.put(&WriteOptions { sync: false }, &slice(&key), &slice(&key)) };
        check(&status)?;
    }
    Ok(())
}

fn verify(database: &DB, count: u64) -> Result<(), String> {
    // SAFETY: the cursor dies before the database, and is read only while valid.
    unsafe {
        let options = ReadOptions::new();
        let cursor = database.new_iterator(&options);
        cursor.seek_to_first();
        for expected in (0..count).rev().map(|half| half * 2) {
            let is_there = cursor.valid()
                && number(&cursor.key()) == expected
                && bytes(&cursor.value()) == expected.to_le_bytes();
            if !is_there {
                return Err(format!("{expected} is not in its place"));
            }
            cursor.next();
        }
        check(&cursor.status())?;
        let value = Own::new(StdString::new());
        for key in (0..2 * count).step_by(101) {
            let status = database.get(&options, &slice(&key.to_le_bytes()), value.as_ptr());
            if status.ok() != (key % 2 == 0) {
                return Err(format!("looking up {key} gives the wrong answer"));
            }
        }
        if cursor.valid() { Err("there are too many keys".to_owned()) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::fill_and_verify;

    #[test]
    fn the_order_survives_compaction_and_reopening() {
        let folder = tempfile::tempdir().unwrap();
        let report = fill_and_verify(folder.path(), 40_000, 64 << 10).unwrap();
        assert!(report.has_run_in_background && report.has_filtered);
        let compaction = report.log.iter().find(|line| line.starts_with("Compacting ")).unwrap();
        assert!(compaction.ends_with(" files") && !compaction.contains('%'), "{compaction}");

        let error = fill_and_verify(folder.path(), 1, 64 << 10).unwrap_err();
        assert!(error.ends_with("exists (error_if_exists is true)"), "{error}");
        assert_eq!(super::leveldb::self_test(), Ok(()));
    }
}
