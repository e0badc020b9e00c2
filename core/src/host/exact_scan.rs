//! One thread's scan with an exact operator, which may take any grouping and so needs no tree.

use super::run::extend;
use crate::error::BadIndex;
use crate::primitive::ScanKind;
use crate::view::{Sink, View};
use crate::{BinaryOp, Element};

/// Narrower items fill so many lanes of the tree's vectors that it is faster.
pub const fn suits<T, F: BinaryOp<T>>() -> bool {
    F::EXACT.is_some() && size_of::<T>() >= 4
}

/// # Safety
/// [`suits`] holds, and the caller has [host access](crate::host#host-access).
pub unsafe fn scan<T: Element>(
    input: &impl View<Item = T>,
    output: &impl Sink<Item = T>,
    kind: ScanKind<T>,
    op: &impl BinaryOp<T>,
) -> Result<(), BadIndex> {
    // SAFETY: the caller has host access, and each item is read before its place is written.
    unsafe {
        let (done, mut prefix) = match () {
            #[cfg(target_arch = "x86_64")]
            () if const { size_of::<T>() <= 8 } && is_x86_feature_detected!("avx512f") => {
                vectors::scan(input, output, kind, op)?
            }
            () => (0, kind.init()),
        };
        for at in done..input.len() {
            let through = extend(prefix, input.read(at)?, op);
            output.write(at, prefix.filter(|_| kind.is_exclusive()).unwrap_or(through));
            prefix = Some(through);
        }
    }
    Ok(())
}

/// An item's prefix is that of the item a vector before it, with the window of items between. Windows
/// double in width as in Hillis and Steele's scan, but run on from one vector into the next, so they need no
/// identity, and only one step waits for the last vector.
#[cfg(target_arch = "x86_64")]
mod vectors {
    use std::arch::x86_64::{__m512i, _mm512_alignr_epi32, _mm512_setzero_si512};

    use super::{BadIndex, BinaryOp, Element, ScanKind, Sink, View, extend};

    /// # Safety
    /// `T` is an integer, and the vector has this lane.
    #[inline(always)]
    unsafe fn lane<T>(vector: &mut __m512i, index: usize) -> &mut T {
        // SAFETY: any bits are an integer.
        unsafe { &mut *std::ptr::from_mut(vector).cast::<T>().add(index) }
    }

    /// Keeps the compiler from taking the steps apart into lanes, and regrouping them for the worse.
    #[inline]
    #[target_feature(enable = "avx512f")]
    fn opaque(mut vector: __m512i) -> __m512i {
        // SAFETY: it is only a comment.
        unsafe {
            std::arch::asm!("/* {} */", inout(zmm_reg) vector, options(pure, nomem, nostack, preserves_flags));
        }
        vector
    }

    /// Scans the whole vectors, and gives how many items they hold and the prefix after them.
    ///
    /// # Safety
    /// The items are integers of 4 or 8 bytes, the processor has AVX-512, and the caller has host access.
    #[target_feature(enable = "avx512f")]
    pub unsafe fn scan<T: Element>(
        input: &impl View<Item = T>,
        output: &impl Sink<Item = T>,
        kind: ScanKind<T>,
        op: &impl BinaryOp<T>,
    ) -> Result<(usize, Option<T>), BadIndex> {
        let (lanes, zeroes) = (size_of::<__m512i>() / size_of::<T>(), _mm512_setzero_si512());
        let (end, mut prefix) = (input.len() - input.len() % lanes, kind.init());
        // The last vector's windows of each width, and its prefixes.
        let (mut windows, mut prefixes) = ([zeroes; 4], zeroes);
        for first in (0..end).step_by(lanes) {
            // SAFETY: the caller has host access, and a vector is read before its places are written.
            unsafe {
                let combine = |mut left: __m512i, mut right: __m512i| {
                    for at in 0..lanes {
                        *lane(&mut left, at) =
                            op.apply((*lane(&mut left, at), *lane(&mut right, at)));
                    }
                    opaque(left)
                };
                let mut items = zeroes;
                for at in 0..lanes {
                    *lane(&mut items, at) = input.read(first + at)?;
                }
                items = opaque(items);
                let mut window = items;
                macro_rules! double {
                    ($($level:literal)+) => {$(
                        if 4 << $level >= size_of::<T>() {
                            let last = std::mem::replace(&mut windows[$level], window);
                            let earlier = _mm512_alignr_epi32::<{ 16 - (1 << $level) }>(window, last);
                            window = combine(opaque(earlier), window);
                        }
                    )+};
                }
                double!(0 1 2 3);

                let mut before = prefixes;
                if first > 0 {
                    prefixes = combine(before, window);
                } else {
                    // These windows reach before the start.
                    prefix.inspect(|&seed| *lane(&mut before, lanes - 1) = seed);
                    for at in 0..lanes {
                        let through = extend(prefix, *lane(&mut items, at), op);
                        (*lane(&mut prefixes, at), prefix) = (through, Some(through));
                    }
                }
                let mut results = match (kind.is_exclusive(), size_of::<T>()) {
                    (false, _) => prefixes,
                    (true, 4) => _mm512_alignr_epi32::<15>(prefixes, before),
                    (true, _) => _mm512_alignr_epi32::<14>(prefixes, before),
                };
                (0..lanes).for_each(|at| output.write(first + at, *lane(&mut results, at)));
            }
        }
        // SAFETY: it is a lane.
        Ok((end, if end > 0 { Some(unsafe { *lane(&mut prefixes, lanes - 1) }) } else { prefix }))
    }
}
