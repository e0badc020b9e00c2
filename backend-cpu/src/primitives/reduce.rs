use std::ops::Range;
use std::sync::OnceLock;

use impel_core::backend::{BadIndex, View};
use impel_core::host::reduce::new_tree;
use impel_core::host::{self, Carry, ReduceTree, Table, Workers, nth_range};
use impel_core::{BinaryOp, Element, Result};

use super::elementwise::task_len;
use crate::Par;
use crate::team::Tickets;

const MIN_BLOCK_BYTES: usize = 32 << 10;

/// Reduces a range as a sequence of its own, after a seed.
type ReduceRange<'a, T> =
    dyn Fn(&mut ReduceTree<T>, Range<usize>, Option<T>) -> Result<T, BadIndex> + Sync + 'a;

/// # Safety
/// As for `Backend::raw_reduce`.
pub unsafe fn reduce<V: View>(
    par: &Par,
    input: &V,
    init: Option<V::Item>,
    op: &impl BinaryOp<V::Item>,
) -> Result<V::Item> {
    // SAFETY: the arguments are on the host, and `in_blocks` asks only for ranges within its length.
    unsafe {
        let reduce = |tree: &mut ReduceTree<_>, range, seed| tree.reduce(input, range, seed, op);
        in_blocks(par, input.len(), init, &reduce, &|a, b| op.apply((a, b)))
    }
}

/// Threads total whole blocks. The caller then combines those and the items left over.
fn in_blocks<T: Element>(
    par: &Par,
    len: usize,
    init: Option<T>,
    reduce: &ReduceRange<T>,
    combine: &dyn Fn(T, T) -> T,
) -> Result<T> {
    let mut tree = new_tree(par, len)?;
    let usual = task_len::<T>(par, len).max(host::tile_len::<T>(MIN_BLOCK_BYTES));
    let block = par.task_len(len, usual, &mut |trial| reduce(&mut tree, trial, None).map(drop))?;
    let totals: Table<OnceLock<T>> = Table::new(&par.resource, len / block)?;
    let work = |tree: &mut ReduceTree<T>, tickets: &Tickets| {
        while let Some(index) = tickets.take() {
            let total = reduce(tree, nth_range(index, block, len), None)?;
            totals[index].get_or_init(|| total);
        }
        Ok(())
    };
    // A helper that can get no scratch leaves the work to the others.
    let help =
        |tickets: &Tickets| new_tree(par, len).map_or(Ok(()), |mut tree| work(&mut tree, tickets));
    let tasks = (totals.len(), par.wake_for(len, size_of::<T>()));
    par.share(tasks, &mut |tickets| work(&mut tree, tickets), &help)?;

    let mut carry = Carry::new(init);
    totals
        .iter()
        .for_each(|total| carry.push(*total.get().expect("every block was totalled"), combine));
    Ok(reduce(&mut tree, totals.len() * block..len, carry.prefix())?)
}
