//! Moves a value whose size is known only at run time.

use core::mem::MaybeUninit;
use core::ptr::NonNull;

/// Copies `size` bytes. `memcpy` branches on small sizes, which costs a misprediction each time where
/// types are mixed. This has one path for 4 to 16 bytes, and one for 17 to 64.
///
/// # Safety
/// As for [`core::ptr::copy`].
#[inline(always)]
pub(crate) unsafe fn copy_value(source: NonNull<u8>, target: NonNull<u8>, size: usize) {
    // SAFETY: each size is in the range for its pieces, and the contract is the same.
    unsafe {
        match size {
            // Miri takes a pointer that is copied in pieces to have lost its provenance.
            _ if cfg!(miri) => source.copy_to(target, size),
            4..=16 => copy_four_pieces::<4>(source, target, size),
            17..=64 => copy_four_pieces::<16>(source, target, size),
            _ => source.copy_to(target, size),
        }
    }
}

/// Copies two pieces from each end, which may overlap.
///
/// # Safety
/// As for [`copy_value`], and `size` is from one to four times `PIECE`.
#[inline(always)]
unsafe fn copy_four_pieces<const PIECE: usize>(
    source: NonNull<u8>,
    target: NonNull<u8>,
    size: usize,
) {
    let (second, last) = (if size > 2 * PIECE { PIECE } else { 0 }, size - PIECE);
    let offsets = [0, second, last - second, last];
    // SAFETY: each piece is within the `size` bytes, and all are read before any is written.
    unsafe {
        let pieces = offsets.map(|at| source.add(at).cast::<MaybeUninit<[u8; PIECE]>>().read());
        for (at, piece) in offsets.into_iter().zip(pieces) {
            target.add(at).cast::<MaybeUninit<[u8; PIECE]>>().write(piece);
        }
    }
}
