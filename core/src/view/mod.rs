//! Lazy inputs and outputs.
//!
//! A view is a length and a function of the index. It holds no items of its own, and it is fused
//! into the algorithm that uses it. Making one never fails: unequal lengths in a `zip`, a bad range
//! or a step of zero is an error of that algorithm's call.

mod adapt;
pub(crate) mod axis;
pub(crate) mod borrowed;
mod broadcast;
mod capture;
mod chain;
mod each;
mod gather;
mod generate;
mod handles;
mod map;
#[cfg(feature = "ndarray")]
mod ndarray;
mod pairs;
mod places;
pub(crate) mod rank;
mod reindex;
mod slice;
pub(crate) mod spare;
mod zip;

pub use adapt::{SinkExt, ViewExt};
pub(crate) use axis::Axis;
pub(crate) use axis::Lines;
pub use broadcast::Broadcast;
pub(crate) use capture::captured_as_slice;
pub use chain::Chain;
pub(crate) use each::{DeviceOnly, Lending, Replacing, Step, Stepped};
pub use gather::{Gather, gather};
pub(crate) use generate::always;
pub use generate::{Constant, Counting, Discard, constant, counting, discard};
pub use handles::{AtomicSlice, SharedMut};
use impel_ir::Node;
pub use map::{Map, MapOutput};
pub use pairs::Pairs;
pub(crate) use pairs::{heads, starts_run, with_previous};
pub(crate) use places::{Divisor, Places};
pub use reindex::{Rev, StepBy, Window};
pub(crate) use slice::into_slice;
pub use slice::{Slice, SliceMut};
pub(crate) use spare::{Spare, SpareBuffers};
pub use zip::{Zip, zip};

use crate::element::DeviceValue;
use crate::error::BadIndex;
use crate::memory::{Span, Visitor};
pub use crate::op::Borrowed;
use crate::sealed::Sealed;
use crate::system::On;
use crate::trace::Builder;
use crate::{Element, Result};

/// What inputs and outputs have in common. Sealed.
pub trait Sequence: Sync + Sized {
    #[doc(hidden)]
    const SEALED: Sealed;

    /// Whether it suits any length, as `discard()` does.
    const ANY_LEN: bool = false;

    /// The type of the items read or written.
    type Item: Element;

    /// The number of items, which is `usize::MAX` for [`discard()`]. It means nothing if the view was
    /// made from bad arguments.
    fn len(&self) -> usize;

    /// Whether there are no items.
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Lends the view to one call, so that generic code can use an argument more than once.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// fn sorted_set<P, D>(exec: &P, data: D) -> impel::Result<usize>
    /// where
    ///     P: ExecutionPolicy,
    ///     D: Input<P::System, Item = u32> + Output<P::System>,
    /// {
    ///     let mut data = data.into_view();
    ///     exec.sort(data.by_ref())?;
    ///     exec.unique(data)
    /// }
    ///
    /// assert_eq!(sorted_set(&Seq, &mut [3, 1, 3])?, 2);
    /// # Ok::<(), impel::Error>(())
    /// ```
    #[inline]
    fn by_ref(&mut self) -> Borrowed<'_, Self> {
        Borrowed(self)
    }

    /// Shows a backend every value and buffer that the view holds, always in the same order.
    fn visit(&self, visitor: &mut impl Visitor);

    /// Reports bad arguments that the view was made from.
    #[doc(hidden)]
    fn check(&self) -> Result<()>;

    /// Where the items lie, if they are stored as they are, side by side.
    #[inline]
    fn as_span(&self) -> Option<Span<'_>> {
        None
    }

    /// Asks the CPU to start loading the memory behind some items. Any range is harmless.
    #[doc(hidden)]
    #[inline]
    fn prefetch(&self, _first: usize, _count: usize) {}

    /// Declares parameters in the order of `visit`.
    #[doc(hidden)]
    fn trace(&self, builder: &Builder) -> Node;
}

/// A sequence that can be read.
#[diagnostic::on_unimplemented(message = "`{Self}` cannot be read from")]
pub trait View: Sequence {
    /// An item as [`for_each`](crate::ExecutionPolicy::for_each) hands it out: with `&mut` for each part that is
    /// borrowed so.
    type Lent<'a>: DeviceValue;

    /// Reads an item on the host. Only a view that holds a [`gather`] can fail; for the others
    /// the check compiles to nothing.
    ///
    /// # Safety
    /// The view was passed to a [`Backend`](crate::backend::Backend) method whose memory the host
    /// can address, `index` is below its length, and no thread is writing that item.
    unsafe fn read(&self, index: usize) -> Result<Self::Item, BadIndex>;

    /// # Safety
    /// As for `read`, and nothing else uses the item during `'a`.
    #[doc(hidden)]
    unsafe fn lend<'a>(&self, index: usize) -> Result<Self::Lent<'a>, BadIndex>;

    /// A sink that stores those parts, and discards the others.
    #[doc(hidden)]
    fn lent_parts(&self) -> impl Sink<Item = Self::Item>;
}

/// Has a view hand out its items by value.
macro_rules! lent_by_value {
    () => {
        type Lent<'a> = Self::Item;

        #[inline(always)]
        unsafe fn lend<'a>(&self, index: usize) -> Result<Self::Lent<'a>, BadIndex> {
            // SAFETY: the caller may read the item.
            unsafe { self.read(index) }
        }

        fn lent_parts(&self) -> impl super::Sink<Item = Self::Item> {
            super::discard()
        }
    };
}
pub(crate) use lent_by_value;

/// A sequence that can be written. Distinct indices are distinct places.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be written to",
    note = "outputs are made from `&mut` borrows: `&mut v`, `v.slice_mut(..)`, `zip((&mut a, &mut b))`"
)]
pub trait Sink: Sequence {
    /// Whether an item is stored as one word, or not at all, so that writes to one place may race.
    const ATOMIC: bool;

    /// What an item takes in its `Spare`.
    #[doc(hidden)]
    const SPARE_BYTES: usize;

    /// Plain buffers that hold its items as it does.
    #[doc(hidden)]
    type Spare: View<Item = Self::Item> + Sink;

    /// # Safety
    /// As for `SpareBuffers::add`.
    #[doc(hidden)]
    unsafe fn spare(buffers: &mut SpareBuffers, len: usize) -> Result<Self::Spare>;

    #[doc(hidden)]
    #[inline]
    fn first_place(&self) -> Option<*mut Self::Item> {
        self.as_span().map(|span| span.address().cast())
    }

    /// Where an item lies, if it is stored as it is.
    #[doc(hidden)]
    #[inline(always)]
    fn place(&self, index: usize) -> Option<*mut Self::Item> {
        self.first_place().map(|items| items.wrapping_add(index))
    }

    /// Writes an item on the host.
    ///
    /// # Safety
    /// As for [`View::read`], and no other thread is reading that item either.
    unsafe fn write(&self, index: usize, item: Self::Item);

    /// # Safety
    /// As for `write`, but if `ATOMIC`, other threads may call this with the same index.
    #[doc(hidden)]
    unsafe fn write_atomic(&self, index: usize, item: Self::Item);
}

/// Gives a view the length of one of its parts, which it reads or writes position for position.
macro_rules! in_step_with {
    ($part:tt) => {
        #[inline]
        fn len(&self) -> usize {
            self.$part.len()
        }

        #[inline]
        fn prefetch(&self, first: usize, count: usize) {
            self.$part.prefetch(first, count);
        }
    };
}
pub(crate) use in_step_with;

/// Gives a sink the `Spare` of another.
macro_rules! spare_like {
    ($Other:ty) => {
        const SPARE_BYTES: usize = <$Other as Sink>::SPARE_BYTES;
        type Spare = <$Other as Sink>::Spare;

        unsafe fn spare(buffers: &mut super::SpareBuffers, len: usize) -> Result<Self::Spare> {
            // SAFETY: our caller uses the result as it would the other's.
            unsafe { <$Other>::spare(buffers, len) }
        }
    };
}
pub(crate) use spare_like;

/// A view, or a borrow of a vector, slice, array or `Vec`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a sequence of impel elements",
    note = "its items must be numbers, `bool`, tuples, arrays or types with `#[derive(Element)]`",
    note = "a vector, array or slice of those goes by reference: `&v` to read, `&mut v` to write"
)]
pub trait IntoView: Sized {
    /// The type of the items.
    type Item: Element;
    /// The view that it becomes.
    type View: Sequence<Item = Self::Item>;

    /// Makes the view.
    fn into_view(self) -> Self::View;
}

impl<V: Sequence> IntoView for V {
    type Item = V::Item;
    type View = V;

    #[inline]
    fn into_view(self) -> V {
        self
    }
}

/// Anything that a policy of the system `S` can read.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// fn norm<P: ExecutionPolicy>(exec: &P, x: impl Input<P::System, Item = f32>) -> impel::Result<f32> {
///     exec.reduce(x.map(op!(|x| x * x)), 0.0, Plus).map(f32::sqrt)
/// }
///
/// assert_eq!((norm(&Seq, &[3.0, 4.0])?, norm(&Seq, constant(1.0, 9))?), (5.0, 3.0));
/// # Ok::<(), impel::Error>(())
/// ```
pub trait Input<S>: IntoView<View: View + On<S>> + adapt::Adaptable {}
impl<S, I: IntoView<View: View + On<S>>> Input<S> for I {}

/// Anything that a policy of the system `S` can write.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// fn number<P: ExecutionPolicy>(exec: &P, to: impl Output<P::System, Item = usize>) -> impel::Result<()> {
///     let to = to.into_view();
///     exec.copy(counting(0..to.len()), to)
/// }
///
/// let mut places = vec![0; 3];
/// number(&Seq, (&mut places).rev())?;
/// assert_eq!(places, [2, 1, 0]);
/// # Ok::<(), impel::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an output in `{S}` memory",
    note = "outputs are made from `&mut` borrows: `&mut v`, `v.slice_mut(..)`, `zip((&mut a, &mut b))`"
)]
pub trait Output<S>: IntoView<View: Sink + On<S>> + adapt::Adaptable {}
impl<S, O: IntoView<View: Sink + On<S>>> Output<S> for O {}
