mod bins;

use std::ops::RangeBounds;

use bins::{Binning, Even};

use crate::op::compose::cast;
use crate::ops::Max;
use crate::primitive::{Backend, check, elementwise, reduce, search};
use crate::view::rank::count_at_most;
use crate::view::{Borrowed, Counting, Sink, SinkExt, View, ViewExt, counting};
use crate::{Error, IndexType, Num, Result, Vector, op};

const BYTE_VALUES: usize = 256;
/// A backend counts in 32 bits.
const MAX_KEYS_AT_ONCE: usize = 1 << 31;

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

fn histogram<T: Num, C: IndexType>(
    backend: &impl Backend,
    input: &impl View<Item = T>,
    counts: &impl Sink<Item = C>,
    binning: &impl Binning<T>,
) -> Result<()> {
    check::view(backend, input)?;
    // One-byte samples are counted by value, so only those values need to find their bins.
    let of_values = binning.bins(counting(0..BYTE_VALUES).map(cast::<T>()));
    if input.is_empty() {
        elementwise::fill(backend, counts, C::ZERO)
    } else if const { size_of::<T>() == 1 } {
        count(backend, &Borrowed(input).map(cast::<u8>()), Some(&of_values), counts)
    } else {
        count(backend, &binning.bins(Borrowed(input)), None::<&Counting<usize>>, counts)
    }
}

/// The arguments have been checked.
fn count<C: IndexType>(
    backend: &impl Backend,
    keys: &impl View<Item: IndexType>,
    bins: Option<&impl View<Item = usize>>,
    counts: &impl Sink<Item = C>,
) -> Result<()> {
    if keys.len() <= C::MAX.__to_usize().min(u32::MAX as usize) {
        // SAFETY: the caller has checked the arguments, and the keys are few enough.
        return unsafe { backend.raw_count(keys, bins, &Borrowed(counts).map_output(cast::<C>())) };
    }
    search::within_limit(backend, keys.len())?;
    backend.raw_as_one_call(|backend| {
        let mut sums = Vector::<u64, _>::zeroed(backend, counts.len())?;
        let mut part = Vector::<u32, _>::zeroed(backend, counts.len())?;
        for start in (0..keys.len()).step_by(MAX_KEYS_AT_ONCE) {
            let keys = Borrowed(keys).slice(start..keys.len().min(start + MAX_KEYS_AT_ONCE));
            // SAFETY: the caller has checked the arguments, the keys are few enough, and the vector is the backend's own.
            unsafe { backend.raw_count(&keys, bins, &part.slice_mut(..))? };
            let add = op!(|more: u32, sum: u64| sum + u64::from(more));
            elementwise::update_from(backend, part.slice(..), sums.slice_mut(..), add)?;
        }
        let fullest = reduce::reduce(backend, &sums.slice(..), None, &Max)?.unwrap_or(0);
        check::fits::<C>("the count of a bin", fullest.__to_usize())?;
        elementwise::copy(backend, &sums.map(cast::<C>()), counts)
    })
}
