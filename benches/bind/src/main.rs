//! Times each example against its twin in C++: `bind-bench [text | leveldb | leveldb-large]`.

use std::ffi::{CString, c_char};

use bench_harness::Race;

unsafe extern "C" {
    fn tinyxml2_twin(xml: *const u8, size: usize) -> usize;
    fn xerces_twin(xml: *const u8, size: usize) -> usize;
    safe fn streambuf_twin(rows: i32) -> usize;
    fn leveldb_twin(folder: *const c_char, count: u64, buffer_bytes: usize) -> bool;
}

/// Prints a row of the table. Each contender gives a checksum, and they must agree.
fn compare(name: &str, rounds: usize, rust: impl Fn() -> usize, cpp: impl Fn() -> usize) {
    let expected = cpp();
    let mut race = Race::default();
    race.enter("Rust", || assert_eq!(rust(), expected));
    race.enter("C++", || assert_eq!(cpp(), expected));
    let times = race.run(rounds);
    let (rust, cpp) = (times.seconds("Rust") * 1e3, times.seconds("C++") * 1e3);
    println!("| {name} | {rust:.4} | {cpp:.4} | {:.2} |", rust / cpp);
}

fn text(items: usize, rounds: usize) {
    let item = "<item id='1' kind='x'>some text<!-- note --><b>more</b></item>";
    let xml = format!("<all>{}</all>", item.repeat(items)).into_bytes();
    let tinyxml2 = || {
        let counts = tinyxml2_example::count(&xml).unwrap();
        counts.elements.get() + counts.with_attributes.get() + counts.text_bytes.get()
    };
    // SAFETY: the document has that many bytes.
    let twin = || unsafe { tinyxml2_twin(xml.as_ptr(), xml.len()) };
    compare(&format!("tinyxml2, {items} items"), rounds, tinyxml2, twin);

    xerces_example::initialize();
    let xerces = || {
        let counts = xerces_example::count(&xml).unwrap();
        let all = [counts.elements, counts.attributes, counts.characters, counts.comments];
        all.iter().map(|count| count.get()).sum()
    };
    // SAFETY: Xerces is initialized, and the document is well-formed and has that many bytes.
    let twin = || unsafe { xerces_twin(xml.as_ptr(), xml.len()) };
    compare(&format!("Xerces-C, {items} items"), rounds, xerces, twin);

    let rows = items as i32;
    // Both reserve their output, as `Vec` and `std::string` grow differently.
    let streambuf =
        || streambuf_example::print_table(Vec::with_capacity(20 * items), rows, Vec::len).unwrap();
    compare(&format!("streambuf, {rows} rows"), rounds, streambuf, || streambuf_twin(rows));
}

fn leveldb(puts: u64, buffer_bytes: usize, rounds: usize) {
    let rust = || {
        let folder = tempfile::tempdir().unwrap();
        leveldb_example::fill_and_verify(folder.path(), puts, buffer_bytes).map(|_| 1).unwrap()
    };
    let twin = || {
        let folder = tempfile::tempdir().unwrap();
        let path = CString::new(folder.path().as_os_str().as_encoded_bytes()).unwrap();
        // SAFETY: the path is a C string.
        usize::from(unsafe { leveldb_twin(path.as_ptr(), puts, buffer_bytes) })
    };
    compare(&format!("LevelDB, {puts} puts"), rounds, rust, twin);
}

fn main() {
    let chosen = std::env::args().nth(1);
    let wants = |part| chosen.as_deref().is_none_or(|chosen| chosen == part);
    println!("| Program | Rust, ms | C++, ms | Ratio |\n|---|--:|--:|--:|");
    if wants("text") {
        text(10, 101);
        text(20_000, 21);
    }
    if wants("leveldb") {
        leveldb(50_000, 256 << 10, 21);
    }
    if wants("leveldb-large") {
        leveldb(1_500_000, 4 << 20, 3);
    }
}
