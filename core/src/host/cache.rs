//! Control of the CPU's caches, which only x86-64 offers to stable Rust.

use std::ops::Range;

use crate::memory::LINE_BYTES;
use crate::view::{Sink, View};

/// Results gather in an aligned buffer of this size before a `Store` moves them out.
pub(super) const STAGE_BYTES: usize = 4 << 10;

/// Whether to store an output past the caches. An ordinary store first reads the line that it
/// writes to, which is wasted on an output that is too large to stay cached and is not the input.
pub fn bypasses_cache<V: View, O: Sink>(input: &V, output: &O) -> bool {
    const MIN_BYTES: usize = 32 << 20;
    cfg!(target_arch = "x86_64")
        && output.first_place().is_some()
        && input.len() >= MIN_BYTES / size_of::<O::Item>()
        && !std::ptr::addr_eq(input, output)
}

/// Whether this many items may well lie in a core's second-level cache, where prefetching or staging them
/// only adds work.
pub(super) fn fits_cache<T>(len: usize) -> bool {
    const MAX_BYTES: usize = 512 << 10;
    len <= MAX_BYTES / size_of::<T>()
}

/// Cuts a range into steps of about a kibibyte of `T`s, and prefetches some way ahead of each.
#[inline(always)]
pub fn read_ahead<T>(view: &impl View, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    const STEPS_AHEAD: usize = 4;
    let (step, end) = ((1024 / size_of::<T>()).max(1), range.end);
    view.prefetch(range.start, range.len().min(STEPS_AHEAD * step));
    range.step_by(step).map(move |start| {
        let ahead = start.saturating_add(STEPS_AHEAD * step);
        view.prefetch(ahead, step.min(end.saturating_sub(ahead)));
        start..end.min(start + step)
    })
}

/// Asks for a line in the first-level cache, where a view's `prefetch` stops at the second.
#[inline(always)]
pub(super) fn prefetch_near(_byte: *const u8) {
    // SAFETY: a prefetch reads nothing, so any address will do.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_byte.cast());
    }
}

/// Asks for the lines of a range, to write them. A store to a line that another core has holds up all the
/// stores after it.
#[inline(always)]
pub fn prefetch_to_write<T>(start: *mut T, bytes: usize) {
    for _line in (0..bytes).step_by(LINE_BYTES).map(|offset| start.wrapping_byte_add(offset)) {
        // SAFETY: a prefetch reads nothing. Assembly, since the intrinsic needs a feature to ask for writing.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::asm!("prefetchw [{}]", in(reg) _line, options(readonly, nostack, preserves_flags));
        }
    }
}

pub const HUGE_PAGE_BYTES: usize = 2 << 20;

/// Takes now the page faults that writing a range would, and changes nothing in it.
///
/// # Safety
/// The range may be written, and no other thread uses it.
pub unsafe fn touch_pages(start: *mut u8, bytes: usize) {
    const PAGE_BYTES: usize = 4 << 10;
    for _byte in (0..bytes).step_by(PAGE_BYTES).map(|offset| start.wrapping_add(offset)) {
        // SAFETY: the byte is ours, and keeps its value. Assembly, since it may never have been written.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::asm!("or byte ptr [{}], 0", in(reg) _byte, options(nostack));
        }
    }
}

/// Copies results out, through the caches or past them. Dropping it orders its stores before any
/// later ones, as other threads need before they may read them.
pub(super) struct Store {
    bypass: bool,
}

impl Store {
    pub fn new(bypass: bool) -> Self {
        Self { bypass }
    }

    /// # Safety
    /// As for `copy_nonoverlapping`, and nothing uses those items until this is dropped.
    #[inline]
    pub unsafe fn copy<T>(&self, from: *const T, to: *mut T, count: usize) {
        // SAFETY: the caller has host access to the destination, which the stage does not overlap.
        unsafe {
            match self.bypass {
                #[cfg(target_arch = "x86_64")]
                true => copy_past_caches(from.cast(), to.cast(), count * size_of::<T>()),
                _ => to.copy_from_nonoverlapping(from, count),
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
impl Drop for Store {
    fn drop(&mut self) {
        if self.bypass {
            // SAFETY: every x86-64 has SSE.
            unsafe { std::arch::x86_64::_mm_sfence() };
        }
    }
}

/// # Safety
/// As for `Store::copy`.
#[cfg(target_arch = "x86_64")]
unsafe fn copy_past_caches(from: *const u8, to: *mut u8, bytes: usize) {
    const WORD: usize = 16;
    let head = (to.addr().wrapping_neg() % WORD).min(bytes);
    let tail = head + (bytes - head) / WORD * WORD;
    // SAFETY: the caller has host access to both ranges, which are apart; the three parts cover the range,
    // and the middle is aligned.
    unsafe {
        to.copy_from_nonoverlapping(from, head);
        for offset in (head..tail).step_by(WORD) {
            // Assembly, since the bytes may be padding, which an intrinsic may not read.
            std::arch::asm!(
                "movups {word}, [{from}]",
                "movntps [{to}], {word}",
                word = out(xmm_reg) _,
                from = in(reg) from.add(offset),
                to = in(reg) to.add(offset),
                options(nostack, preserves_flags),
            );
        }
        to.add(tail).copy_from_nonoverlapping(from.add(tail), bytes - tail);
    }
}
