//! The combining order within one run of a tile.
//!
//! The tree over flagged items comes to this: a prefix is the fold, from the left, of the largest
//! aligned blocks that cover it from the run's start.

use std::mem::MaybeUninit;
use std::ops::Range;

use crate::BinaryOp;
use crate::error::BadIndex;
use crate::view::{Sink, View};

/// A run rises through the sizes of block up to a tile's, and falls through them.
const MAX_BLOCKS: usize = 32;
/// Eight wider items would not stay in registers.
pub(super) const MAX_BYTES_IN_EIGHTS: usize = 64;

/// The prefix that ends after `next`.
///
/// # Safety
/// The caller has [host access](crate::host#host-access).
#[inline(always)]
pub(super) unsafe fn extend<T>(prefix: Option<T>, next: T, op: &impl BinaryOp<T>) -> T {
    match prefix {
        // SAFETY: the caller has host access to what the operator captures.
        Some(prefix) => unsafe { op.apply((prefix, next)) },
        None => next,
    }
}

/// Folds a range, which is not empty, onto the prefix before it.
///
/// # Safety
/// The caller has [host access](crate::host#host-access).
#[inline(always)]
pub(super) unsafe fn fold<V: View, F: BinaryOp<V::Item>>(
    values: &V,
    range: Range<usize>,
    mut before: Option<V::Item>,
    op: &F,
) -> Result<V::Item, BadIndex> {
    let mut at = range.start;
    // SAFETY: the caller has host access to the range, beyond which nothing is read.
    unsafe {
        if const { F::EXACT.is_some() } {
            let mut total = extend(before, values.read(at)?, op);
            for at in at + 1..range.end {
                total = op.apply((total, values.read(at)?));
            }
            return Ok(total);
        }
        loop {
            let size = 1 << at.trailing_zeros().min((range.end - at).ilog2());
            let prefix = extend(before, block_total(values, at, size, op)?, op);
            at += size;
            if at == range.end {
                return Ok(prefix);
            }
            before = Some(prefix);
        }
    }
}

/// The largest aligned blocks that cover a range, from the left.
#[inline]
pub(super) fn aligned_blocks(mut range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let start = range.start;
        range.start += 1 << start.trailing_zeros().min(range.len().checked_ilog2()?);
        Some(start..range.start)
    })
}

/// Short runs are all small blocks, which would not repay a call.
#[inline(always)]
unsafe fn block_total<V: View>(
    values: &V,
    first: usize,
    size: usize,
    op: &impl BinaryOp<V::Item>,
) -> Result<V::Item, BadIndex> {
    // SAFETY: the caller has host access to the items.
    unsafe {
        let two = |at: usize| Ok(op.apply((values.read(at)?, values.read(at + 1)?)));
        match size {
            1 => values.read(first),
            2 => two(first),
            4 => Ok(op.apply((two(first)?, two(first + 2)?))),
            _ => large_block_total(values, first, size, op),
        }
    }
}

unsafe fn large_block_total<V: View>(
    values: &V,
    first: usize,
    size: usize,
    op: &impl BinaryOp<V::Item>,
) -> Result<V::Item, BadIndex> {
    // SAFETY: the caller has host access to the items, and both halves are among them.
    unsafe {
        let half = |at: usize| match size {
            8 => block_total(values, at, 4, op),
            _ => large_block_total(values, at, size / 2, op),
        };
        Ok(op.apply((half(first)?, half(first + size / 2)?)))
    }
}

/// Reads an aligned block of eight items, gives `write` the prefix after each count of them from one to
/// seven, and gives their total.
///
/// # Safety
/// The caller has [host access](crate::host#host-access).
#[inline(always)]
pub(super) unsafe fn scan_eight<V: View>(
    values: &V,
    first: usize,
    before: V::Item,
    op: &impl BinaryOp<V::Item>,
    write: impl Fn(usize, V::Item),
) -> Result<V::Item, BadIndex> {
    // SAFETY: the caller has host access to the items, and to what the operator captures.
    let (item, add) = unsafe { (|at: usize| values.read(first + at), |a, b| op.apply((a, b))) };
    let x = [item(0)?, item(1)?, item(2)?, item(3)?, item(4)?, item(5)?, item(6)?, item(7)?];
    let pairs = [add(x[0], x[1]), add(x[2], x[3]), add(x[4], x[5]), add(x[6], x[7])];
    let half = add(pairs[0], pairs[1]);
    let (two, four) = (add(before, pairs[0]), add(before, half));
    let six = add(four, pairs[2]);
    write(1, add(before, x[0]));
    write(2, two);
    write(3, add(two, x[2]));
    write(4, four);
    write(5, add(four, x[4]));
    write(6, six);
    write(7, add(six, x[6]));
    Ok(add(half, add(pairs[2], pairs[3])))
}

/// Scans a range from the prefix before it. With `init` it is exclusive.
/// `last` is the prefix of the last item, if the tiles above decide that.
///
/// # Safety
/// The caller has [host access](crate::host#host-access).
#[inline(always)]
pub(super) unsafe fn scan<V: View, F: BinaryOp<V::Item>>(
    values: &V,
    output: &impl Sink<Item = V::Item>,
    range: Range<usize>,
    (before, last): (Option<V::Item>, Option<V::Item>),
    init: Option<V::Item>,
    op: &F,
) -> Result<(), BadIndex> {
    // Each block's total, and the prefix before it.
    let mut blocks = [MaybeUninit::<(V::Item, Option<V::Item>)>::uninit(); MAX_BLOCKS];
    let (mut depth, mut prefix, mut at) = (0, before, range.start);
    let takes_eights = const { F::EXACT.is_none() && size_of::<V::Item>() <= MAX_BYTES_IN_EIGHTS };
    while at < range.end {
        // SAFETY: the caller has host access to the range, and each item is read before its place is written.
        // A block that lies within the range has its left half on top of the stack.
        unsafe {
            let (first, mut before_block) = (at, prefix);
            let (mut total, level) = match prefix {
                Some(before) if takes_eights && range.end - at >= 8 && at % 8 == 0 => {
                    at += 7;
                    let write = |count: usize, it| match init {
                        Some(init) => output.write(first + count, op.apply((init, it))),
                        None => output.write(first + count - 1, it),
                    };
                    (scan_eight(values, first, before, op, write)?, 3)
                }
                _ => (values.read(at)?, 0),
            };
            if let Some(init) = init {
                output.write(first, prefix.map_or(init, |prefix| op.apply((init, prefix))));
            }
            if const { F::EXACT.is_none() } {
                for _ in level..at.trailing_ones().min((at + 1 - range.start).ilog2()) {
                    depth -= 1;
                    let (left, before_left) = blocks[depth].assume_init();
                    (total, before_block) = (op.apply((left, total)), before_left);
                }
                blocks[depth].write((total, before_block));
                depth += 1;
            }
            let through = last
                .filter(|_| at + 1 == range.end)
                .unwrap_or_else(|| extend(before_block, total, op));
            if init.is_none() {
                output.write(at, through);
            }
            prefix = Some(through);
        }
        at += 1;
    }
    Ok(())
}
