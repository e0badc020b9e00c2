//! Scans and reductions. Only the totals of each part's aligned blocks travel.

use std::ops::Range;

use impel_core::backend::ScanKind;
use impel_core::prelude::*;
use impel_core::{Error, Result};

use crate::Cluster;
use crate::ranks::Edges;
use crate::tree::{Tree, blocks, pivot};

pub fn reduce<P: ExecutionPolicy, T: Element>(
    cluster: &Cluster<P>,
    input: impl Input<P::System, Item = T>,
    init: T,
    op: impl OpOn<P::System, (T, T), Output = T>,
) -> Result<T> {
    let mut input = input.into_view();
    let parts = cluster.begin::<T>("reduce", || cluster.checked_len(input.by_ref()))?;
    let leaves = share_totals(cluster, input, &parts, parts.end(), &op)?;
    cluster.step(|| {
        let mut tree = Tree::new((&cluster.local, &op), Some(init), leaves.into_iter())?;
        Ok(tree.prefix(parts.end())?.unwrap_or(init))
    })
}

pub fn scan<P: ExecutionPolicy, T: Element>(
    cluster: &Cluster<P>,
    input: impl Input<P::System, Item = T>,
    output: impl Output<P::System, Item = T>,
    kind: ScanKind<T>,
    op: impl OpOn<P::System, (T, T), Output = T>,
) -> Result<()> {
    let (local, mut input, mut output) = (&cluster.local, input.into_view(), output.into_view());
    let call = if kind.is_exclusive() { "exclusive_scan" } else { "inclusive_scan" };
    let parts = cluster.begin::<T>(call, || {
        local.copy(input.by_ref().slice(..0), output.by_ref().slice(..0))?;
        match (input.len(), output.len()) {
            (expected, found) if expected == found || found == usize::MAX => Ok(expected),
            (expected, found) => Err(Error::LengthMismatch { what: "the output", expected, found }),
        }
    })?;

    // No rank needs the totals of the last part's shrinking blocks.
    let horizon = parts.pieces().rfind(|part| !part.is_empty()).map_or(0, pivot);
    let leaves = share_totals(cluster, input.by_ref(), &parts, horizon, &op)?;
    let own = parts.piece(cluster.ranks.own);
    if own.is_empty() {
        return cluster.agree(Ok(()));
    }
    cluster.step(|| {
        let pivot = pivot(own.clone());
        let leaves = leaves.into_iter().take_while(|(block, _)| block.end <= pivot);
        let mut tree = Tree::new((local, &op), kind.init(), leaves)?;
        for piece in blocks(own.start..pivot).chain(std::iter::once(pivot..own.end)) {
            let mut here = piece.start - own.start..piece.end - own.start;
            // A growing block ends a longer one, whose total its last prefix must take whole.
            if !kind.is_exclusive()
                && piece.start < pivot
                && let Some(last) = tree.prefix(piece.end)?
            {
                here.end -= 1;
                local.fill(output.by_ref().slice(here.end..=here.end), last)?;
            }
            let (input, output) = (input.by_ref().slice(here.clone()), output.by_ref().slice(here));
            match tree.prefix(piece.start)? {
                Some(seed) if kind.is_exclusive() => {
                    local.exclusive_scan(input, output, seed, op.by_ref())
                }
                Some(seed) => local.inclusive_scan_from(input, output, seed, op.by_ref()),
                None => local.inclusive_scan(input, output, op.by_ref()),
            }?;
        }
        Ok(())
    })
}

/// The blocks of all the parts up to `horizon`, with their totals. The call has begun on `T`s.
fn share_totals<P: ExecutionPolicy, T: Element>(
    cluster: &Cluster<P>,
    input: impl Input<P::System, Item = T>,
    parts: &Edges,
    horizon: usize,
    op: &impl OpOn<P::System, (T, T), Output = T>,
) -> Result<Vec<(Range<usize>, T)>> {
    let (mut input, own) = (input.into_view(), parts.piece(cluster.ranks.own));
    let totals = cluster.step(|| {
        let needed = blocks(own.clone()).take_while(|block| block.end <= horizon);
        let totals = needed.map(|block| {
            let items = input.by_ref().slice(block.start - own.start..block.end - own.start);
            Ok(cluster.local.reduce_unseeded(items, op.by_ref())?.expect("a block has items"))
        });
        totals.collect::<Result<Vec<T>>>()
    })?;
    // SAFETY: `begin` has compared the ranks' types.
    let (totals, _) = unsafe { cluster.ranks.gather(&totals) };
    Ok(parts.pieces().flat_map(blocks).zip(totals).collect())
}
