//! Picks how to sort.

mod merging;
mod prefix;
mod radix;

use impel_core::backend::{Backend, Order, Sequence, Sink, Spare, View, check_offsets, read_only};
use impel_core::kernel::{Argument, Named};
use impel_core::ops::Max;
use impel_core::view::ViewExt;
use impel_core::{Result, op};

pub use self::prefix::sort_prefix;
use super::tuning::Tuning;
use crate::CudaPar;

/// # Safety
/// As for `Backend::raw_sort`.
pub unsafe fn sort<D: View + Sink, O: Order<D::Item>>(
    gpu: &CudaPar,
    data: &D,
    order: &O,
) -> Result<()> {
    let (sort, size) = (Sort::new(data, order), size_of::<D::Item>());
    let is_long = data.len() > Tuning::of(gpu).merged_bytes / size.max(4);
    // SAFETY: both ways have this function's contract.
    unsafe {
        match O::RADIX.filter(|_| is_long && size <= radix::MAX_ITEM_BYTES) {
            Some(radix) => radix::sort(gpu, &sort, radix),
            None => merging::sort(gpu, &sort),
        }
    }
}

/// # Safety
/// As for `Backend::raw_sort_segments`.
pub unsafe fn sort_segments<D: View + Sink>(
    gpu: &CudaPar,
    data: &D,
    offsets: &impl View<Item = usize>,
    order: &impl Order<D::Item>,
) -> Result<()> {
    let len = data.len();
    // This also checks the offsets, since segments that overlapped would lose items.
    let longest_segment = |gpu: &CudaPar| {
        let lengths = read_only(offsets).pairs().map(op!(|(start, end): (usize, usize)| {
            if start <= end && end <= len { end - start } else { usize::MAX }
        }));
        // SAFETY: the offsets lie on this GPU, and there is a pair of them.
        let longest = || unsafe { gpu.raw_reduce(&lengths, None, &Max) };
        match (!lengths.is_empty()).then(longest).transpose()? {
            None | Some(usize::MAX) => check_offsets(gpu, offsets, len).map(|_| 0),
            Some(longest) => Ok(longest),
        }
    };
    // SAFETY: erasing the types changes nothing of the contract.
    unsafe {
        let sort = Sort::new(data, order);
        merging::sort_segments(gpu, &sort, Argument::view(offsets), &longest_segment)
    }
}

/// The arguments of a sort, with their types erased.
struct Sort<'a> {
    data: Argument<'a>,
    order: [Argument<'a>; 2],
    /// Gives room for so many items, each of which must be written before it is read.
    new_spare: unsafe fn(&CudaPar, usize) -> Result<Box<dyn AnySpare + 'a>>,
}

impl<'a> Sort<'a> {
    #[inline]
    fn new<D: Sink>(data: &'a D, order: &'a impl Order<D::Item>) -> Self {
        Self {
            data: Argument::view(data),
            order: [Argument::operator(order.key()), Argument::operator(order.less())],
            // SAFETY: whoever calls this keeps to `Spare::new`'s contract.
            new_spare: |gpu, len| Ok(Box::new(unsafe { Spare::<D>::new(gpu, len)? })),
        }
    }

    /// What every kernel of a sort takes, and then its `own`.
    fn arguments<'b>(&'b self, spare: &'b dyn AnySpare, own: &[Named<'b>]) -> Vec<Named<'b>> {
        let [key, less] = self.order;
        [&[("Data", self.data), ("Spare", spare.argument()), ("KEY", key), ("LESS", less)], own]
            .concat()
    }
}

trait AnySpare {
    fn argument(&self) -> Argument<'_>;
}

impl<D: Sink> AnySpare for Spare<D> {
    fn argument(&self) -> Argument<'_> {
        Argument::view(&**self)
    }
}
