//! The three Rust classes. LevelDB calls them from its compaction thread too, so each is `Sync`.

use std::ffi::c_char;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, ThreadId};

use crate::leveldb::{self, Slice, StdString, VaList};

/// # Safety
/// The slice's bytes are alive.
pub unsafe fn bytes(slice: &Slice) -> &[u8] {
    // SAFETY: the caller's promise. A slice's pointer is never null.
    unsafe { std::slice::from_raw_parts(slice.data().cast(), slice.size()) }
}

/// The number in a key of eight little-endian bytes.
///
/// # Safety
/// The slice's bytes are alive.
pub unsafe fn number(key: &Slice) -> u64 {
    // SAFETY: the caller's promise.
    unsafe { bytes(key) }.try_into().map_or(0, u64::from_le_bytes)
}

/// Puts the greatest number first, which no order of bytes would.
pub struct Descending {
    owner: ThreadId,
    pub has_run_in_background: AtomicBool,
}

impl Default for Descending {
    fn default() -> Self {
        Self { owner: thread::current().id(), has_run_in_background: AtomicBool::new(false) }
    }
}

// SAFETY: the name is a static C string.
#[vtabula::cpp]
unsafe impl leveldb::ComparatorImpl for Descending {
    unsafe fn compare(&self, a: &Slice, b: &Slice) -> i32 {
        // SAFETY: LevelDB passes live keys.
        unsafe { number(b).cmp(&number(a)) as i32 }
    }

    unsafe fn name(&self) -> *const c_char {
        c"example.Descending".as_ptr()
    }

    unsafe fn find_shortest_separator(&self, _: &StdString, _: &Slice) {
        if thread::current().id() != self.owner {
            self.has_run_in_background.store(true, Ordering::Relaxed);
        }
    }

    unsafe fn find_short_successor(&self, _: *mut StdString) {}
}

/// A Bloom filter with two bytes and one probe for each key.
#[derive(Default)]
pub struct Bloom {
    pub has_rejected: AtomicBool,
}

/// The byte and the bit for a key, in a filter of `size` bytes.
fn probe(key: u64, size: usize) -> (usize, u8) {
    let hash = key.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((hash >> 32) as usize % size, 1 << (hash >> 29 & 7))
}

// SAFETY: the name is a static C string.
#[vtabula::cpp]
unsafe impl leveldb::FilterPolicyImpl for Bloom {
    unsafe fn name(&self) -> *const c_char {
        c"example.Bloom".as_ptr()
    }

    unsafe fn create_filter(&self, keys: *const Slice, count: i32, filters: &StdString) {
        let mut filter = vec![0; 2 * count as usize];
        for index in 0..count as usize {
            // SAFETY: LevelDB passes that many live keys.
            let (byte, bit) = probe(unsafe { number(&*keys.add(index)) }, filter.len());
            filter[byte] |= bit;
        }
        // SAFETY: LevelDB passes this string to be appended to.
        unsafe { filters.push_bytes(&filter) };
    }

    unsafe fn key_may_match(&self, key: &Slice, filter: &Slice) -> bool {
        // SAFETY: LevelDB passes a live key and filter.
        let (key, filter) = unsafe { (number(key), bytes(filter)) };
        let may_match = !filter.is_empty() && {
            let (byte, bit) = probe(key, filter.len());
            filter[byte] & bit != 0
        };
        if !may_match {
            self.has_rejected.store(true, Ordering::Relaxed);
        }
        may_match
    }
}

/// Keeps LevelDB's log.
#[derive(Default)]
pub struct Journal(pub Mutex<Vec<String>>);

// SAFETY: it writes nothing through the list.
#[vtabula::cpp]
unsafe impl leveldb::LoggerImpl for Journal {
    unsafe fn logv(&self, format: *const c_char, arguments: VaList) {
        // SAFETY: LevelDB passes a `printf` format with its arguments.
        let line = unsafe { arguments.format(format) };
        self.0.lock().unwrap().push(line);
    }
}
