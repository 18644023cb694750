//! Counts the words of a file in RocksDB, by merging: `rocksdb-bench FILE FOLDER`.

use std::error::Error;
use std::ffi::c_char;

use rocksdb::*;
use vtabula::cpp::Own;

include!(concat!(env!("OUT_DIR"), "/rocksdb.rs"));

/// # Safety
/// The slice's bytes are alive.
unsafe fn text(slice: &Slice) -> String {
    // SAFETY: the caller's promise.
    unsafe { slice.to_string_default() }.to_string_lossy()
}

/// A view of `text`, which does not keep it alive.
fn slice(text: &str) -> Slice {
    // SAFETY: the constructor only stores its arguments.
    unsafe { Slice::new_char_ptr_size(text.as_ptr().cast(), text.len()) }
}

fn check(status: &Status) -> Result<(), String> {
    if status.ok() { Ok(()) } else { Err(status.to_string().to_string_lossy()) }
}

struct Sum;

// SAFETY: the name is a static C string.
#[vtabula::cpp]
unsafe impl AssociativeMergeOperatorImpl for Sum {
    unsafe fn merge(
        &self,
        _: &Slice,
        old: Option<&Slice>,
        more: &Slice,
        sum: &StdString,
        _: *mut Logger,
    ) -> bool {
        // SAFETY: RocksDB passes live values, and a string that is there to be set.
        unsafe {
            let number = |value| text(value).parse::<u64>().unwrap_or(0);
            sum.op_assign(&StdString::from_bytes(
                (old.map_or(0, number) + number(more)).to_string(),
            ));
        }
        true
    }

    unsafe fn name(&self) -> *const c_char {
        c"Sum".as_ptr()
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, file, folder] = &Vec::from_iter(std::env::args())[..] else {
        return Err("give a file and a folder".into());
    };
    // SAFETY: each slice's text outlives its call, and the cursor is read only while it is valid.
    unsafe {
        let options = Own::new(Options::new());
        *options.create_if_missing() = true;
        let sum = AssociativeMergeOperator::subclass(AssociativeMergeOperator::new(), Sum);
        let sum = StdSharedPtrMergeOperator::from_own(sum.upcast());
        options.as_column_family_options().set_merge_operator(sum);
        let mut database = None;
        check(&DB::open_options(&options, &StdString::from_bytes(folder), &mut database))?;
        let database = database.ok_or("there is no database")?;

        for word in std::fs::read_to_string(file)?.split_ascii_whitespace() {
            let (how, key, one) = (WriteOptions::new(), slice(word), slice("1"));
            check(&database.merge_write_options_slice_slice(&how, &key, &one))?;
        }

        let cursor = database.new_iterator_read_options(&Own::new(ReadOptions::new()));
        cursor.seek_to_first();
        while cursor.valid() {
            println!("{} {}", text(&cursor.key()), text(&cursor.value()));
            cursor.next();
        }
        Ok(check(&cursor.status())?)
    }
}
