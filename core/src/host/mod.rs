//! The serial loops that `Seq` runs whole and `Par` runs a tile at a time.
//!
//! Every function here that takes a view or an operator needs the host to be able to address its
//! memory, and the positions that it is given to be in bounds and used by no other thread.

mod carry;
mod loops;
mod scratch;
mod sequential;
mod tree;

pub use carry::Carry;
pub use loops::{copy, update};
pub use sequential::{sequential_reduce, sequential_scan};
pub use tree::{ReduceTree, ScanTree, tile_len};

#[inline(always)]
pub(crate) fn prefetch(_address: *const u8) {
    // SAFETY: a prefetch reads nothing, so any address will do.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(_address.cast());
    }
}

pub static KNOBS: [std::sync::atomic::AtomicUsize; 8] =
    [const { std::sync::atomic::AtomicUsize::new(0) }; 8];
pub fn knob(i: usize, default: usize) -> usize {
    match KNOBS[i].load(std::sync::atomic::Ordering::Relaxed) {
        0 => default,
        v => v - 1,
    }
}
