//! Histograms, as sums scattered to bins.

mod bins;

use std::ops::RangeBounds;

use bins::{Binning, Even};

use crate::op::compose::cast;
use crate::ops::{Max, Plus};
use crate::primitive::{Backend, check, elementwise, reduce, search};
use crate::view::rank::count_at_most;
use crate::view::{Borrowed, Sink, View, ViewExt, Zip, always, counting};
use crate::{Error, IndexType, Num, Result, Vector, op};

const BYTE_VALUES: usize = 256;

pub fn even<T: Num>(
    backend: &impl Backend,
    input: &impl View<Item = T>,
    counts: &impl Sink<Item: IndexType>,
    range: impl RangeBounds<T>,
) -> Result<()> {
    check_bins(backend, counts)?;
    histogram(backend, input, counts, &Even::new(range, counts.len())?)
}

pub fn between_edges<T: Num>(
    backend: &impl Backend,
    input: &impl View<Item = T>,
    edges: impl View<Item = T>,
    counts: &impl Sink<Item: IndexType>,
) -> Result<()> {
    check_bins(backend, counts).and(edges.check())?;
    Error::unless_same_len("the sequence of edges", counts.len().saturating_add(1), edges.len())?;
    search::require_ascending(backend, "edge", Borrowed(&edges))?;
    histogram(backend, input, counts, &Edges(edges))
}

fn check_bins<O: Sink>(backend: &impl Backend, counts: &O) -> Result<()> {
    check::view(backend, counts)?;
    if counts.is_empty() || O::ANY_LEN {
        return Err(Error::BadBins("there are no bins, since `counts` has no items"));
    }
    Ok(())
}

struct Edges<E>(E);

impl<T: Num, E: View<Item = T>> Binning<T> for Edges<E> {
    fn bins(&self, samples: impl View<Item = T>) -> impl View<Item = usize> {
        count_at_most(Borrowed(&self.0), samples).map(op!(|edges: usize| edges.wrapping_sub(1)))
    }
}

fn histogram<T: Num>(
    backend: &impl Backend,
    input: &impl View<Item = T>,
    counts: &impl Sink<Item: IndexType>,
    binning: &impl Binning<T>,
) -> Result<()> {
    check::view(backend, input)?;
    backend.raw_as_one_call(|backend| {
        if u32::try_from(input.len()).is_ok() {
            tally::<u32, _, _>(backend, input, counts, binning)
        } else {
            tally::<u64, _, _>(backend, input, counts, binning)
        }
    })
}

/// Counts in `W`, which holds the input's length.
fn tally<W: IndexType, T: Num, C: IndexType>(
    backend: &impl Backend,
    input: &impl View<Item = T>,
    counts: &impl Sink<Item = C>,
    binning: &impl Binning<T>,
) -> Result<()> {
    // One-byte samples are counted by value, so only those values need to find their bins.
    let (bins, by_value) = (counts.len(), if size_of::<T>() == 1 { BYTE_VALUES } else { 0 });
    let mut scratch = Vector::<W, _>::zeroed(backend, bins.saturating_add(by_value))?;
    let (sums, by_value) = scratch.split_at_mut(bins);
    let ones = always(input.len()).map(op!(|_: bool| W::ONE));
    let to_move = op!(|(bin, weight): (usize, W)| (bin < bins, bin, weight));

    // SAFETY: the arguments have been checked, and the vector is the backend's own.
    unsafe {
        if input.is_empty() {
        } else if const { size_of::<T>() == 1 } {
            let moves = Zip((always(input.len()), Borrowed(input).map(cast::<u8>()), ones));
            backend.raw_scatter_reduce(&moves, &by_value, &Plus)?;
            let values = counting(0..BYTE_VALUES).map(cast::<T>());
            let moves = Zip((binning.bins(values), Borrowed(&by_value))).map(to_move);
            backend.raw_scatter_reduce(&moves, &sums, &Plus)?;
        } else {
            let moves = Zip((binning.bins(Borrowed(input)), ones)).map(to_move);
            backend.raw_scatter_reduce(&moves, &sums, &Plus)?;
        }
    }
    if input.len() > C::MAX.__to_usize() {
        let fullest = reduce::reduce(backend, &sums, None, &Max)?.unwrap_or(W::ZERO);
        check::fits::<C>("the count of a bin", fullest.__to_usize())?;
    }
    elementwise::copy(backend, &sums.map(cast::<C>()), counts)
}
