//! Binary searches for many queries at once.

use crate::op::compose::{Mirrored, OnPair, Then, cast, not, ties};
use crate::primitive::{Backend, check, elementwise};
use crate::view::rank::{Rank, count_before};
use crate::view::{Borrowed, Sequence, Sink, SinkExt, View, ViewExt, Zip, constant, gather};
use crate::{Element, IndexType, Op, Result, Vector, op};

/// Shorter input stays in the caches as it is.
const MIN_SAMPLED_BYTES: usize = 1 << 20;
const BYTES_BETWEEN_SAMPLES: usize = 128;
const MIN_STEP: usize = 16;

/// Evenly spaced items of a sorted sequence, and evenly spaced ones of those. The steps of a search
/// that they take over read few cache lines, where each would read a line of its own.
struct Samples<B: Backend, T> {
    fine: Vector<T, B::System>,
    coarse: Vector<T, B::System>,
}

impl<B: Backend, T: Element> Samples<B, T> {
    const STEP: usize = match BYTES_BETWEEN_SAMPLES / size_of::<T>() {
        ..MIN_STEP => MIN_STEP,
        step => step,
    };

    /// Takes none unless the queries would repay it.
    fn new(backend: &B, sorted: &impl View<Item = T>, queries: usize) -> Result<Self> {
        let len = sorted.len();
        let pays = len >= MIN_SAMPLED_BYTES / size_of::<T>() && queries >= len / Self::STEP / 2;
        let sampled = Borrowed(sorted).slice(..if pays { len } else { 0 });
        let fine = elementwise::collect(backend, &sampled.step_by(Self::STEP))?;
        Ok(Self { coarse: elementwise::collect(backend, &(&fine).step_by(Self::STEP))?, fine })
    }

    /// For each query, how many items of `sorted` go before it.
    fn ranks(
        &self,
        sorted: &impl View<Item = T>,
        queries: &impl View<Item = T>,
        goes_before: &impl Op<(T, T), Output = bool>,
    ) -> impl View<Item = usize> {
        let (coarse, fine) = (self.coarse.slice(..), self.fine.slice(..));
        let ranks = count_before(coarse, Borrowed(queries), Borrowed(goes_before));
        let ranks = Self::refine((ranks, coarse.len()), fine, queries, goes_before);
        Self::refine((ranks, fine.len()), Borrowed(sorted), queries, goes_before)
    }

    /// Takes ranks among some number of samples to ranks among the items that those came from.
    fn refine(
        (ranks, samples): (impl View<Item = usize>, usize),
        sorted: impl View<Item = T>,
        queries: &impl View<Item = T>,
        goes_before: &impl Op<(T, T), Output = bool>,
    ) -> impl View<Item = usize> {
        let (step, len) = (Self::STEP, sorted.len());
        let bounds = ranks.map(op!(|rank: usize| {
            (
                (rank * step + 1).saturating_sub(step),
                if rank == samples { len } else { rank * step },
            )
        }));
        Rank {
            sorted,
            queries: Zip((bounds, Borrowed(queries))),
            goes_before: Borrowed(goes_before),
        }
    }
}

fn check_search<T: Element>(
    backend: &impl Backend,
    (sorted, queries): (&impl View<Item = T>, &impl View<Item = T>),
    output: &impl Sink,
    less: &impl Op<(T, T)>,
) -> Result<()> {
    check::view(backend, sorted).and(check::view(backend, queries))?;
    check::output(backend, output, queries.len()).and(check::operator(backend, less))
}

pub fn lower_bound<T: Element, I: IndexType>(
    backend: &impl Backend,
    (sorted, queries): (&impl View<Item = T>, &impl View<Item = T>),
    output: &impl Sink<Item = I>,
    less: &impl Op<(T, T), Output = bool>,
) -> Result<()> {
    check_search(backend, (sorted, queries), output, less)?;
    check::fits::<I>("the number of sorted items", sorted.len())?;
    backend.raw_as_one_call(|backend| {
        let samples = Samples::new(backend, sorted, queries.len())?;
        let output = Borrowed(output).map_output(cast::<I>());
        elementwise::copy(backend, &samples.ranks(sorted, queries, less), &output)
    })
}

pub fn upper_bound<T: Element>(
    backend: &impl Backend,
    inputs: (&impl View<Item = T>, &impl View<Item = T>),
    output: &impl Sink<Item: IndexType>,
    less: &impl Op<(T, T), Output = bool>,
) -> Result<()> {
    lower_bound(backend, inputs, output, &Then(Mirrored(Borrowed(less)), not()))
}

pub fn binary_search<T: Element>(
    backend: &impl Backend,
    (sorted, queries): (&impl View<Item = T>, &impl View<Item = T>),
    output: &impl Sink<Item = bool>,
    less: &impl Op<(T, T), Output = bool>,
) -> Result<()> {
    check_search(backend, (sorted, queries), output, less)?;
    let Some(last) = sorted.len().checked_sub(1) else {
        return elementwise::copy(backend, &constant(false, queries.len()), output);
    };
    backend.raw_as_one_call(|backend| {
        // A search among all but the last item ends at a real one, which is equal if any is.
        let others = Borrowed(sorted).slice(..last);
        let samples = Samples::new(backend, &others, queries.len())?;
        let nearest = gather(Borrowed(sorted), samples.ranks(&others, queries, less));
        let pairs = Zip((nearest, Borrowed(queries)));
        elementwise::copy(backend, &pairs.map(OnPair(ties(less))), output)
    })
}
