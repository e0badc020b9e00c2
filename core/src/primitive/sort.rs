//! Sorts, of all the data or of its segments. Large items are moved only after their positions have
//! been sorted.

use super::segments::{check_offsets, widened};
use super::{Backend, check, elementwise, merge};
use crate::op::compose::{Then, cast, first};
use crate::op::order::{By, Order};
use crate::ops::Less;
use crate::view::rank::count_at_most;
use crate::view::{Borrowed, Sink, Spare, View, ViewExt, Zip, counting, gather};
use crate::{Element, IndexType, Op, Result, Vector, op};

/// The size of the largest item that a backend is asked to sort.
pub const MAX_SORTED_BYTES: usize = 128;

/// Which items are sorted together.
pub trait Extent {
    /// # Safety
    /// As for [`Backend::raw_sort`].
    unsafe fn sort<D: View + Sink>(
        &self,
        backend: &impl Backend,
        data: &D,
        order: &impl Order<D::Item>,
    ) -> Result<()>;
}

pub struct Whole;

impl Extent for Whole {
    unsafe fn sort<D: View + Sink>(
        &self,
        backend: &impl Backend,
        data: &D,
        order: &impl Order<D::Item>,
    ) -> Result<()> {
        // SAFETY: the caller has checked the data and the order, and the size of an item.
        if data.len() < 2 { Ok(()) } else { unsafe { backend.raw_sort(data, order) } }
    }
}

pub(super) struct Segments<V>(pub Option<V>);

pub fn segments(
    backend: &impl Backend,
    offsets: impl View<Item: IndexType>,
) -> Result<impl Extent> {
    widened(backend, offsets).map(Segments)
}

impl<V: View<Item = usize>> Extent for Segments<V> {
    unsafe fn sort<D: View + Sink>(
        &self,
        backend: &impl Backend,
        data: &D,
        order: &impl Order<D::Item>,
    ) -> Result<()> {
        let Some(offsets) = &self.0 else { return Ok(()) };
        // SAFETY: the caller has checked the data and the order, and `widened` has checked the offsets.
        unsafe { backend.raw_sort_segments(data, offsets, order) }
    }
}

pub fn sort<D: View + Sink, O: Order<D::Item>>(
    backend: &impl Backend,
    data: &D,
    extent: &impl Extent,
    order: &O,
) -> Result<()> {
    check::view(backend, data).and(check::order(backend, order))?;
    // SAFETY: checked above.
    let directly = || unsafe { extent.sort(backend, data, order) };
    if const { moves_directly::<D, O::Key, u32>() } {
        return directly();
    }
    let (keys, less) = (Borrowed(data).map(Borrowed(order.key())), order.less());
    backend.raw_as_one_call(|backend| {
        if u32::try_from(data.len()).is_ok() {
            permute(backend, data, &sorted_positions::<_, u32, _>(backend, &keys, extent, less)?)
        } else if const { moves_directly::<D, O::Key, usize>() } {
            directly()
        } else {
            permute(backend, data, &sorted_positions::<_, usize, _>(backend, &keys, extent, less)?)
        }
    })
}

/// Sorting positions instead must add no more than a tenth to the scratch, and move much less.
const fn moves_directly<D: Sink, Key, Position>() -> bool {
    let is_small = D::SPARE_BYTES < 10 * size_of::<Position>();
    let is_mostly_key = 2 * (size_of::<Key>() + size_of::<Position>()) > D::SPARE_BYTES;
    size_of::<D::Item>() <= MAX_SORTED_BYTES && (is_small || is_mostly_key)
}

pub fn sort_by_key<K: View + Sink, V: View + Sink>(
    backend: &impl Backend,
    (keys, values): (K, V),
    extent: &impl Extent,
    less: impl Op<(K::Item, K::Item), Output = bool>,
) -> Result<()> {
    check::values(&keys, &values)?;
    sort(backend, &Zip((keys, values)), extent, &By(first(), less))
}

/// For each place, the position of the key that belongs there. `less` has been checked.
pub fn sorted_positions<B: Backend, I: IndexType, K: Element>(
    backend: &B,
    keys: &impl View<Item = K>,
    extent: &impl Extent,
    less: &impl Op<(K, K), Output = bool>,
) -> Result<Vector<I, B::System>> {
    let mut keys = elementwise::collect(backend, keys)?;
    let mut positions = elementwise::collect(backend, &counting(0..keys.len()).map(cast::<I>()))?;
    // SAFETY: the vectors are the backend's own, and the items are small.
    unsafe {
        if const { size_of::<K>() <= MAX_SORTED_BYTES / 2 } {
            let pairs = Zip((keys.slice_mut(..), positions.slice_mut(..)));
            extent.sort(backend, &pairs, &By(first(), Borrowed(less)))?;
        } else {
            let key = Then(cast::<usize>(), op!(|at: usize| keys[at]));
            extent.sort(backend, &positions.slice_mut(..), &By(key, Borrowed(less)))?;
        }
    }
    Ok(positions)
}

fn permute<B: Backend, D: View + Sink>(
    backend: &B,
    data: &D,
    positions: &Vector<impl IndexType, B::System>,
) -> Result<()> {
    rearrange(backend, data, positions.slice(..))
}

/// Gives each place the item that lay at its position in `positions`.
pub fn rearrange<D: View + Sink>(
    backend: &impl Backend,
    data: &D,
    positions: impl View<Item: IndexType>,
) -> Result<()> {
    // SAFETY: the first copy writes every item.
    let moved = unsafe { Spare::<D>::new(backend, data.len())? };
    elementwise::copy(backend, &gather(Borrowed(data), positions), &*moved)?;
    elementwise::copy(backend, &*moved, data)
}

/// The default of [`Backend::raw_sort`]: a merge sort of the positions, from single items up.
pub fn derived_sort<D: View + Sink>(
    backend: &impl Backend,
    data: &D,
    order: &impl Order<D::Item>,
) -> Result<()> {
    let (len, keys) = (data.len(), Borrowed(data).map(Borrowed(order.key())));
    let mut positions = elementwise::collect(backend, &counting(0..len))?;
    for run in (0..len.next_power_of_two().ilog2()).map(|level| 1 << level) {
        positions =
            merge::merge_runs(backend, &keys, &positions.slice(..), (run, 2 * run), order.less())?;
    }
    permute(backend, data, &positions)
}

/// The default of [`Backend::raw_sort_prefix`], which sorts all the items.
pub fn derived_sort_prefix<D: View + Sink>(
    backend: &impl Backend,
    data: &D,
    output: &impl Sink<Item = D::Item>,
    order: &impl Order<D::Item>,
) -> Result<()> {
    backend.raw_as_one_call(|backend| {
        sort(backend, data, &Whole, order)?;
        elementwise::copy(backend, &Borrowed(data).slice(..output.len()), output)
    })
}

/// Sorts all the segments together, and then sorts that by segment.
pub fn derived_sort_segments<D: View + Sink>(
    backend: &impl Backend,
    data: &D,
    offsets: &impl View<Item = usize>,
    order: &impl Order<D::Item>,
) -> Result<()> {
    let covered = check_offsets(backend, offsets, data.len())?;
    let (start, data) = (covered.start, Borrowed(data).slice(covered));
    let keys = Borrowed(&data).map(Borrowed(order.key()));
    let mut positions = sorted_positions::<_, usize, _>(backend, &keys, &Whole, order.less())?;
    let places = (&positions).map(op!(|at: usize| start + at));
    let mut segments = elementwise::collect(backend, &count_at_most(Borrowed(offsets), places))?;
    sort_by_key(backend, (segments.slice_mut(..), positions.slice_mut(..)), &Whole, Less)?;
    permute(backend, &data, &positions)
}
