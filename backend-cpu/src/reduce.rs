use std::sync::OnceLock;

use impel_core::backend::View;
use impel_core::host::{self, Carry, ReduceTree, Table, nth_range};
use impel_core::{BinaryOp, Result};

use crate::Par;
use crate::elementwise::task_len;
use crate::team::Tickets;

const LEAST_BLOCK_BYTES: usize = 32 << 10;
/// A block is reduced in parts whose sums stay in the first-level cache.
const TREE_BYTES: usize = 16 << 10;

/// Threads total whole blocks. The caller then combines those and the items left over.
///
/// # Safety
/// As for `Backend::raw_reduce`.
pub unsafe fn reduce<V: View, F: BinaryOp<V::Item>>(
    par: &Par,
    input: &V,
    init: Option<V::Item>,
    op: &F,
) -> Result<V::Item> {
    let len = input.len();
    let block = task_len::<V::Item>(par, len).max(host::tile_len::<V::Item>(LEAST_BLOCK_BYTES));
    let totals: Table<OnceLock<V::Item>> = Table::new(&par.resource, len / block)?;
    let new_tree =
        || ReduceTree::new(&par.resource, host::tile_len::<V::Item>(TREE_BYTES).min(len));

    let work = |tree: &mut ReduceTree<V::Item>, tickets: &Tickets| {
        while let Some(index) = tickets.take() {
            // SAFETY: the caller's promise.
            let total = unsafe { tree.reduce(input, nth_range(index, block, len), None, op)? };
            totals[index].get_or_init(|| total);
        }
        Ok(())
    };
    let mut tree = new_tree()?;
    // A helper that can get no scratch leaves the work to the others.
    let help = |tickets: &Tickets| new_tree().map_or(Ok(()), |mut tree| work(&mut tree, tickets));
    par.share(totals.len(), &mut |tickets| work(&mut tree, tickets), &help)?;

    let mut carry = Carry::new(init);
    // SAFETY: the caller's promise.
    unsafe {
        for total in totals.iter() {
            carry.push(*total.get().expect("every block was totalled"), |a, b| op.apply((a, b)));
        }
        Ok(tree.reduce(input, totals.len() * block..len, carry.prefix(), op)?)
    }
}
