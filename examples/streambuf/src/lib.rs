//! Sends what a C++ `std::ostream` formats to any Rust writer, through a Rust `std::streambuf`.

use std::cell::RefCell;
use std::ffi::c_char;
use std::io::Write;
use std::pin::pin;

use io::{Ostream, Streambuf};
use vtabula::cpp::Local;

include!(concat!(env!("OUT_DIR"), "/io.rs"));

const EOF: i32 = -1;

/// An unbuffered stream buffer. A write that fails sets the stream's `badbit`.
struct Sink<W>(RefCell<W>);

#[vtabula::cpp]
impl<W: Write + 'static> io::StreambufImpl for Sink<W> {
    unsafe fn xsputn(&self, start: *const c_char, count: isize) -> isize {
        if count <= 0 {
            return 0;
        }
        // SAFETY: the stream passes that many characters.
        let bytes = unsafe { std::slice::from_raw_parts(start.cast(), count as usize) };
        self.0.borrow_mut().write_all(bytes).map_or(0, |()| count)
    }

    fn overflow(&self, character: i32) -> i32 {
        match u8::try_from(character) {
            Ok(byte) => self.0.borrow_mut().write_all(&[byte]).map_or(EOF, |()| character),
            Err(_) => 0,
        }
    }

    fn sync(&self) -> i32 {
        self.0.borrow_mut().flush().map_or(-1, |()| 0)
    }
}

/// Has C++ print `rows` numbers with their quarters to `writer`, then shows it to `inspect`.
///
/// Gives `None` if the stream ends in a bad state.
pub fn print_table<W: Write + 'static, R>(
    writer: W,
    rows: i32,
    inspect: impl FnOnce(&W) -> R,
) -> Option<R> {
    let buffer = Streambuf::subclass(Streambuf::new(), Sink(RefCell::new(writer)));
    // SAFETY: the buffer outlives the stream, and `write` reads three bytes of three.
    let is_good = unsafe {
        let place = pin!(Local::new());
        let stream = place.build(Ostream::new_streambuf(buffer.base_ptr()));
        for row in 0..rows {
            stream.op_shl_int(row).write(c" : ".as_ptr(), 3);
            stream.op_shl_double(f64::from(row) / 4.0).put(b'\n' as c_char);
        }
        stream.flush().good()
    };
    is_good.then(|| inspect(&buffer.value().0.borrow()))
}

#[cfg(test)]
mod tests {
    use std::io::{BufWriter, Cursor};

    use super::print_table;

    #[test]
    fn what_the_stream_formats_reaches_the_writer_and_is_flushed() {
        let text = print_table(BufWriter::new(Vec::new()), 3, |writer| writer.get_ref().clone());
        assert_eq!(text.unwrap(), b"0 : 0\n1 : 0.25\n2 : 0.5\n");
        assert_eq!(super::io::self_test(), Ok(()));
    }

    #[test]
    fn a_failed_write_reaches_the_streams_virtual_base() {
        assert_eq!(print_table(Cursor::new([0; 6]), 1, |_| ()), Some(()));
        assert_eq!(print_table(Cursor::new([0; 6]), 2, |_| ()), None);
    }
}
