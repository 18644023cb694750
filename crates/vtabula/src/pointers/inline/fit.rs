//! The build error for a value that does not fit. A constant cannot format numbers, so this does.

use core::alloc::Layout;

pub(super) const fn fits(value: Layout, size: usize, align: usize) -> bool {
    value.size() <= size && value.align() <= align
}

/// Evaluated at compile time only.
pub(super) const fn assert_fits(value: Layout, size: usize, align: usize) {
    if fits(value, size, align) {
        return;
    }
    let message = Message { bytes: [0; CAPACITY], len: 0 }
        .text("the value does not fit in this `Inline`: it needs ")
        .number(value.size())
        .text(" bytes aligned to ")
        .number(value.align())
        .text(", and there are ")
        .number(size)
        .text(" bytes aligned to ")
        .number(align);
    match str::from_utf8(message.bytes.split_at(message.len).0) {
        Ok(message) => panic!("{}", message),
        Err(_) => unreachable!(),
    }
}

/// The text above and four numbers of twenty digits.
const CAPACITY: usize = 192;

struct Message {
    bytes: [u8; CAPACITY],
    len: usize,
}

impl Message {
    const fn text(mut self, text: &str) -> Self {
        let free = self.bytes.split_at_mut(self.len).1;
        free.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
        self.len += text.len();
        self
    }

    const fn number(mut self, number: usize) -> Self {
        if number >= 10 {
            self = self.number(number / 10);
        }
        self.bytes[self.len] = b'0' + (number % 10) as u8;
        self.len += 1;
        self
    }
}
