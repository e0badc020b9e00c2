//! The combining order for all the lines of a block at once, a level at a time as in `tree.rs`.
//!
//! Each function takes `room` for twice the block's items, and the caller has [host access](crate::host#host-access).

use std::mem::MaybeUninit;
use std::slice;

use super::blocks::Block;
use super::walk::{Grid, Walk};
use crate::error::BadIndex;
use crate::host::loops::{take_wide_items_singly, vectorised};

use crate::view::{IntoView, Lines, Sink, SliceMut, View};
use crate::{BinaryOp, Element, Host};

/// One node for each line of a block, side by side.
pub type PerLine<T> = Option<*const T>;

/// # Safety
/// Only this thread uses them, and each is written before it is read.
pub unsafe fn nodes<'a, T: Element>(first: *const T, count: usize) -> SliceMut<'a, T, Host> {
    // SAFETY: the caller's promise.
    unsafe { slice::from_raw_parts_mut(first.cast_mut(), count) }.into_view()
}

/// The prefix after each line, given those `before`. There must be those or an item.
pub unsafe fn reduce<V: View>(
    input: &V,
    block: Block,
    mut before: PerLine<V::Item>,
    mut room: *mut V::Item,
    op: &impl BinaryOp<V::Item>,
) -> Result<*const V::Item, BadIndex> {
    // Two levels at once, where no node is left over between them.
    let (shape, is_in_fours) = (block.shape, block.shape.len & 2 == 0);
    let above = Lines { len: shape.len / if is_in_fours { 4 } else { 2 }, ..shape };
    // SAFETY: a level takes room for its sums and its prefixes, and those above it the rest.
    unsafe {
        let prefixes = room;
        room = room.add(shape.len % 2 * shape.count());
        if above.len > 0 {
            let sweep =
                if is_in_fours { sweep_up::<4, false, _, _> } else { sweep_up::<2, false, _, _> };
            sweep(input, block, (room, room), op)?;
            let sums = nodes(room, above.items());
            before =
                Some(reduce(&sums, Block::all_of(above), before, room.add(above.items()), op)?);
        }
        if shape.len % 2 == 0 {
            return Ok(before.expect("there is a prefix or an item"));
        }
        let (last, places) = (block.grid.skip(shape.len - 1), Grid::of(Lines { len: 1, ..shape }));
        extend(shape, before, (input, last), (&nodes(prefixes, shape.count()), places), op)?;
        Ok(prefixes)
    }
}

/// Writes every prefix, from the `seeds`. Those `after` a full chunk are given, since the levels above it decide
/// their grouping. The output may be the input.
pub unsafe fn scan<V: View>(
    (input, output): (&V, &impl Sink<Item = V::Item>),
    block: Block,
    (seeds, after): (PerLine<V::Item>, PerLine<V::Item>),
    (room, exclusive): (*mut V::Item, bool),
    op: &impl BinaryOp<V::Item>,
) -> Result<(), BadIndex> {
    let (Block { shape, grid, .. }, with_len) = (block, |len| Lines { len, ..block.shape });
    let (kept, pairs) = (with_len(shape.len.div_ceil(2)), with_len(shape.len / 2));
    // SAFETY: a level takes room for its left nodes and its sums, and those above it the rest.
    unsafe {
        let (lefts, sums) = (nodes(room, kept.items()), room.add(kept.items()));
        if shape.len % 2 == 1 {
            let last = (input, grid.skip(shape.len - 1));
            extend(shape, None, last, (&lefts, Grid::of(kept).skip(pairs.len)), op)?;
        }
        if pairs.len > 0 {
            sweep_up::<2, true, _, _>(input, block, (room, sums), op)?;
        }
        let ends = nodes(sums, pairs.items());
        match after {
            Some(after) if pairs.len == 1 => sums.copy_from_nonoverlapping(after, shape.count()),
            _ if pairs.len == 0 => {}
            _ => scan(
                (&ends, &ends),
                Block::all_of(pairs),
                (seeds, after),
                (sums.add(pairs.items()), false),
                op,
            )?,
        }

        let (mut len, mut places) = (shape.len, grid);
        if let Some(seeds) = seeds.filter(|_| exclusive) {
            extend(
                shape,
                None,
                (&nodes(seeds, shape.count()), Grid::of(with_len(1))),
                (output, grid),
                op,
            )?;
            (len, places) = (len - 1, grid.skip(1));
        }
        if len > 0 {
            extend(shape, seeds, (&lefts, Grid::of(kept)), (output, places), op)?;
            let walk = Walk::new(
                with_len((len - 1) / 2),
                [Grid::of(pairs), Grid::of(kept).skip(1), places.skip(1).step_by(2)],
            );
            let (ends_of_pairs, left_nodes) = (
                slice::from_raw_parts(sums, pairs.items()),
                slice::from_raw_parts(room, kept.items()),
            );
            pair_down(&walk, ends_of_pairs, left_nodes, (output, grid.along), op)?;
            if len % 2 == 0 {
                extend(
                    shape,
                    None,
                    (&ends, Grid::of(pairs).skip(len / 2 - 1)),
                    (output, places.skip(len - 1)),
                    op,
                )?;
            }
        }
    }
    Ok(())
}

/// Writes the sum of each two or four nodes, and with `KEEP` the left one of each two.
unsafe fn sweep_up<const FAN: usize, const KEEP: bool, V: View, F: BinaryOp<V::Item>>(
    input: &V,
    block: Block,
    (lefts, sums): (*mut V::Item, *mut V::Item),
    op: &F,
) -> Result<(), BadIndex> {
    let above = Lines { len: block.shape.len / FAN, ..block.shape };
    let kept = if KEEP { Lines { len: block.shape.len.div_ceil(2), ..above } } else { above };
    let walk = Walk::new(above, [block.grid.step_by(FAN), Grid::of(above), Grid::of(kept)]);
    // SAFETY: the caller has host access to the block, and room for both arrays.
    unsafe {
        let lefts = slice::from_raw_parts_mut(lefts.cast(), if KEEP { kept.items() } else { 0 });
        let sums = slice::from_raw_parts_mut(sums.cast(), above.items());
        pair_up::<FAN, KEEP, _, _>(&walk, (input, block.grid.along), sums, lefts, op)
    }
}

/// Writes for each line its prefix with one more node, or with none `before` it that node.
unsafe fn extend<V: View>(
    shape: Lines,
    before: PerLine<V::Item>,
    (nodes, from): (&V, Grid),
    (output, to): (&impl Sink<Item = V::Item>, Grid),
    op: &impl BinaryOp<V::Item>,
) -> Result<(), BadIndex> {
    let lines = Lines { len: 1, ..shape };
    // SAFETY: the caller has host access to all three.
    unsafe {
        let before = before.map(|first| slice::from_raw_parts(first, lines.count()));
        extend_each(&Walk::new(lines, [Grid::of(lines), from, to]), before, nodes, output, op)
    }
}

vectorised! {
    unsafe fn pair_up<const FAN: usize, const KEEP: bool, V: View, F: BinaryOp<V::Item>>(
        walk: &Walk<3>, (input, gap): (&V, usize), sums: &mut [MaybeUninit<V::Item>], lefts: &mut [MaybeUninit<V::Item>], op: &F,
    ) -> Result<(), BadIndex> {
        // SAFETY: the caller has host access to all that the walk reaches.
        walk.run(Some([FAN, 1, 1]), gap, #[inline(always)] |[from, sum, kept], gap| unsafe {
            take_wide_items_singly::<V::Item>();
            let (left, right) = (input.read(from)?, input.read(from + gap)?);
            if KEEP {
                lefts.get_unchecked_mut(kept).write(left);
            }
            let mut total = op.apply((left, right));
            if FAN == 4 {
                total = op.apply((total, op.apply((input.read(from + 2 * gap)?, input.read(from + 3 * gap)?))));
            }
            sums.get_unchecked_mut(sum).write(total);
            Ok(())
        })
    }

    /// Writes the prefix at the end of a pair, and that after the next one's left node.
    unsafe fn pair_down<O: Sink, F: BinaryOp<O::Item>>(
        walk: &Walk<3>, ends: &[O::Item], lefts: &[O::Item], (output, gap): (&O, usize), op: &F,
    ) -> Result<(), BadIndex> {
        // SAFETY: the caller has host access to all that the walk reaches.
        walk.run(Some([1, 1, 2]), gap, #[inline(always)] |[end, left, to], gap| unsafe {
            take_wide_items_singly::<O::Item>();
            let (prefix, left) = (*ends.get_unchecked(end), *lefts.get_unchecked(left));
            output.write(to, prefix);
            output.write(to + gap, op.apply((prefix, left)));
            Ok(())
        })
    }

    unsafe fn extend_each<V: View, O: Sink<Item = V::Item>, F: BinaryOp<V::Item>>(
        walk: &Walk<3>, before: Option<&[V::Item]>, nodes: &V, output: &O, op: &F,
    ) -> Result<(), BadIndex> {
        // SAFETY: the caller has host access to all that the walk reaches.
        walk.run(None, 0, #[inline(always)] |[line, from, to], _| unsafe {
            output.write(to, crate::host::run::extend(before.map(|it| *it.get_unchecked(line)), nodes.read(from)?, op));
            Ok(())
        })
    }
}
