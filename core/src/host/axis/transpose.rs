//! A block is read by rows into a thread's cache, and written from there by columns.

use super::blocks::{Block, Blocks};
use super::walk::Grid;
use crate::Result;
use crate::error::BadIndex;
use crate::host::loops::vectorised;
use crate::host::{Workers, tile_len};
use crate::view::{Lines, Sink, View};

const BLOCK_BYTES: usize = 64 << 10;

/// # Safety
/// As for `Backend::raw_transpose`.
pub unsafe fn transpose<V: View>(
    workers: &impl Workers,
    input: &V,
    lines: Lines,
    output: &impl Sink<Item = V::Item>,
) -> Result<()> {
    // SAFETY: a host backend has host access to its arguments, and each block has items of its own.
    unsafe {
        let items = super::items_per_task(workers, input, tile_len::<V::Item>(BLOCK_BYTES))?;
        let blocks = Blocks::new(lines, items, items.isqrt());
        let scratch =
            blocks.scratch(workers, blocks.shape.len * pitch::<V::Item>(blocks.shape.inner))?;
        blocks.share(workers, 0..blocks.chunks(), &|block, _, thread| {
            let [outer, row, column] = block.corner;
            let turned = Grid::of(lines.transposed()).at([outer, column, row]);
            turn(input, block, (output, turned), scratch.part(thread))
        })
    }
}

/// Long rows are staged an odd number of items apart, which spreads a column over the cache's sets.
fn pitch<T>(columns: usize) -> usize {
    if columns * size_of::<T>() > 64 { columns | 1 } else { columns }
}

vectorised! {
    unsafe fn turn<V: View, O: Sink<Item = V::Item>>(input: &V, block: Block, (output, turned): (&O, Grid), stage: *mut V::Item) -> Result<(), BadIndex> {
        let (Block { shape, grid, .. }, pitch) = (block, pitch::<V::Item>(block.shape.inner));
        // Narrow rows lie end to end on both sides.
        let (pieces, piece_len) = if pitch == grid.along && pitch == shape.inner { (1, shape.len * pitch) } else { (shape.len, shape.inner) };
        for outer in 0..shape.outer {
            // SAFETY: the caller has host access to the block on both sides, and the stage holds one of its matrices.
            unsafe {
                for row in 0..pieces {
                    let first = grid.at([outer, row, 0]).first;
                    for column in 0..piece_len {
                        stage.add(row * pitch + column).write(input.read(first + column)?);
                    }
                }
                for column in 0..shape.inner {
                    let first = turned.at([outer, column, 0]).first;
                    for row in 0..shape.len {
                        output.write(first + row, stage.add(row * pitch + column).read());
                    }
                }
            }
        }
        Ok(())
    }
}
