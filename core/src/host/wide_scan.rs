//! One thread's scan of items that gain little from vectors across them. It keeps to the combining order in
//! one pass, with the tree over each eight items in registers and the levels above on a stack.

use std::mem::MaybeUninit;

use super::run::{MAX_BYTES_IN_EIGHTS, extend, scan_eight};
use crate::error::BadIndex;
use crate::primitive::ScanKind;
use crate::view::{Sink, View};
use crate::{BinaryOp, Element};

/// Narrower items and fields do better in the tree's vectors.
pub const fn suits<T>() -> bool {
    matches!(size_of::<T>(), 12..=MAX_BYTES_IN_EIGHTS) && align_of::<T>() >= 4
}

/// # Safety
/// The caller has [host access](crate::host#host-access).
#[inline(never)]
pub unsafe fn scan<T: Element>(
    input: &impl View<Item = T>,
    output: &impl Sink<Item = T>,
    kind: ScanKind<T>,
    op: &impl BinaryOp<T>,
) -> Result<(), BadIndex> {
    let (len, is_exclusive) = (input.len(), kind.is_exclusive());
    // For each set bit of the position, its block's total and the prefix after that.
    let mut blocks = [MaybeUninit::<(T, T)>::uninit(); usize::BITS as usize];
    let (mut depth, mut at, mut prefix) = (0usize, 0, kind.init());
    // SAFETY: the caller has host access, and each item is read before its place is written. There is a block
    // on the stack for each carry.
    unsafe {
        let add = |a, b| op.apply((a, b));
        let mut push = |mut total, carries| {
            for _ in 0..carries {
                depth -= 1;
                total = add(blocks[depth].assume_init().0, total);
            }
            let before = depth.checked_sub(1).map(|last| blocks[last].assume_init().1);
            depth += 1;
            blocks[depth - 1].write((total, extend(before.or(kind.init()), total, op))).1
        };
        loop {
            if let Some(before) = prefix.as_mut().filter(|_| at % 8 == 0) {
                while len - at >= 8 {
                    let write =
                        |count, it| output.write(at + count - usize::from(!is_exclusive), it);
                    let total = scan_eight(input, at, *before, op, write)?;
                    let eight = push(total, (at / 8).trailing_ones());
                    if is_exclusive {
                        write(0, *before)
                    } else {
                        write(8, eight)
                    }
                    (*before, at) = (eight, at + 8);
                }
            }
            if at == len {
                return Ok(());
            }
            // The last few items go singly, and so do the first eight if nothing comes before them.
            let through = push(input.read(at)?, at.trailing_ones());
            output.write(at, prefix.replace(through).filter(|_| is_exclusive).unwrap_or(through));
            at += 1;
        }
    }
}
