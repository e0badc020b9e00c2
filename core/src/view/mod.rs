//! Lazy inputs and outputs.
//!
//! A view is a length and a function of the index. It holds no items of its own, and it is fused
//! into the algorithm that uses it. Making one never fails: unequal lengths in a `zip`, a bad range
//! or a step of zero is an error of that algorithm's call.

mod adapt;
pub(crate) mod borrowed;
mod chain;
mod gather;
mod generate;
mod map;
mod pairs;
mod reindex;
mod slice;
mod zip;

pub use adapt::{SinkExt, ViewExt};
pub use borrowed::Borrowed;
pub use chain::Chain;
pub use gather::{Gather, gather};
pub use generate::{Constant, Counting, Discard, constant, counting, discard};
pub use map::{Map, MapOutput};
pub use pairs::Pairs;
pub use reindex::{Rev, StepBy, Window};
pub use slice::{Slice, SliceMut};
pub use zip::{Zip, zip};

use crate::backend::{Backend, BadIndex, Span, Visitor};
use crate::ir::{Builder, Node};
use crate::memory::SpareBuffers;
use crate::sealed::Sealed;
use crate::{Element, Result};

/// What inputs and outputs have in common. Sealed.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// assert_eq!(counting(0..10).step_by(4).len(), 3);
/// assert!(counting(0..1).pairs().is_empty());
/// ```
pub trait Sequence: Sync + Sized {
    #[doc(hidden)]
    const SEALED: Sealed;

    /// Whether it suits any length, as `discard()` does.
    #[doc(hidden)]
    const ANY_LEN: bool = false;

    /// The type of the items read or written.
    type Item: Element;

    /// The number of items, which is `usize::MAX` for [`discard()`]. It means nothing if the view was
    /// made from bad arguments.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// assert_eq!(counting(0..3).chain(counting(0..4)).len(), 7);
    /// ```
    fn len(&self) -> usize;

    /// Whether there are no items.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// assert!(constant(1, 0).is_empty());
    /// ```
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Lends the view to one call, so that generic code can use an argument more than once.
    ///
    /// ```
    /// # use impel_core as impel;
    /// use impel::prelude::*;
    ///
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
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// struct CountBuffers(usize);
    ///
    /// impl Visitor for CountBuffers {
    ///     fn value<T: Element>(&mut self, _: &T) {}
    ///
    ///     fn buffer(&mut self, _: Span<'_>, _: usize, _: Access) {
    ///         self.0 += 1;
    ///     }
    /// }
    ///
    /// let mut buffers = CountBuffers(0);
    /// zip((&[1, 2], counting(0..2), &[3, 4])).visit(&mut buffers);
    /// assert_eq!(buffers.0, 2);
    /// ```
    fn visit(&self, visitor: &mut impl Visitor);

    /// Reports bad arguments that the view was made from.
    #[doc(hidden)]
    fn check(&self) -> Result<()>;

    /// Where the items lie, if they are stored as they are, side by side.
    #[doc(hidden)]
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
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// use impel::backend::{BadIndex, View};
///
/// /// As a backend that runs on the host would read.
/// unsafe fn last<V: View>(input: &V) -> Result<V::Item, BadIndex> {
///     unsafe { input.read(input.len() - 1) }
/// }
/// ```
#[diagnostic::on_unimplemented(message = "`{Self}` cannot be read from")]
pub trait View: Sequence {
    /// Reads an item on the host. Only a view that holds a [`gather`] can fail; for the others
    /// the check compiles to nothing.
    ///
    /// # Safety
    /// The view was passed to a [`Backend`] method whose memory the host
    /// can address, `index` is below its length, and no thread is writing that item.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// assert_eq!(unsafe { counting(10..20).rev().read(0) }, Ok(19));
    /// ```
    unsafe fn read(&self, index: usize) -> Result<Self::Item, BadIndex>;
}

/// A sequence that can be written. Distinct indices are distinct places.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// /// As a backend that runs on the host would write.
/// unsafe fn fill<O: impel::backend::Sink>(output: &O, item: O::Item) {
///     (0..output.len()).for_each(|index| unsafe { output.write(index, item) })
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be written to",
    note = "outputs are made from `&mut` borrows: `&mut v`, `v.slice_mut(..)`, `zip((&mut a, &mut b))`"
)]
pub trait Sink: Sequence {
    /// Whether `write_atomic` exists: an item is stored as one word, or not at all.
    #[doc(hidden)]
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
    unsafe fn spare(
        buffers: &mut SpareBuffers,
        backend: &impl Backend,
        len: usize,
    ) -> Result<Self::Spare>;

    #[doc(hidden)]
    #[inline]
    fn as_mut_ptr(&self) -> Option<*mut Self::Item> {
        self.as_span().map(|span| span.address().cast())
    }

    /// Where an item lies, if it is stored as it is.
    #[doc(hidden)]
    #[inline(always)]
    fn place(&self, index: usize) -> Option<*mut Self::Item> {
        self.as_mut_ptr().map(|items| items.wrapping_add(index))
    }

    /// Writes an item on the host.
    ///
    /// # Safety
    /// As for [`View::read`], and no other thread is reading that item either.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// let mut items = vec![0; 3];
    /// unsafe { (&mut items).rev().write(0, 7) };
    /// assert_eq!(items, [0, 0, 7]);
    /// ```
    unsafe fn write(&self, index: usize, item: Self::Item);

    /// # Safety
    /// As for `write`, but if `ATOMIC`, other threads may call this with the same index.
    #[doc(hidden)]
    unsafe fn write_atomic(&self, index: usize, item: Self::Item);
}

/// Gives a sink the `Spare` of another.
macro_rules! spare_like {
    ($Other:ty) => {
        const SPARE_BYTES: usize = <$Other as Sink>::SPARE_BYTES;
        type Spare = <$Other as Sink>::Spare;

        unsafe fn spare(
            buffers: &mut crate::memory::SpareBuffers,
            backend: &impl crate::backend::Backend,
            len: usize,
        ) -> crate::Result<Self::Spare> {
            // SAFETY: the caller's promise.
            unsafe { <$Other>::spare(buffers, backend, len) }
        }
    };
}
pub(crate) use spare_like;

/// A view, or a borrow of a vector, slice, array or `Vec`. Sealed.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// fn len_of(input: impl Input<Host>) -> usize {
///     input.into_view().len()
/// }
///
/// assert_eq!((len_of(&[1, 2]), len_of(counting(0..5))), (2, 5));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a sequence of impel elements",
    note = "its items must be numbers, `bool`, tuples, arrays or types with `#[derive(Element)]`",
    note = "a vector, array or slice of those goes by reference: `&v` to read, `&mut v` to write"
)]
pub trait IntoView: Sized {
    #[doc(hidden)]
    const SEALED: Sealed;

    /// The type of the items.
    type Item: Element;
    /// The view that it becomes.
    type View: Sequence<Item = Self::Item>;

    /// Makes the view.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// assert_eq!(Sequence::len(&(&vec![1, 2]).into_view()), 2);
    /// ```
    fn into_view(self) -> Self::View;
}

impl<V: Sequence> IntoView for V {
    const SEALED: Sealed = Sealed;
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

pub(crate) use on::{On, SameSystem};

mod on {
    /// All the memory and operators that this holds can be used in the system `S`.
    pub trait On<S> {}

    #[diagnostic::on_unimplemented(
        message = "data in `{Self}` memory cannot be used by a policy that runs on `{S}`",
        label = "this is in `{Self}` memory",
        note = "move it first, with `exec.upload(..)` or `copy(&from, &mut to)`"
    )]
    pub trait SameSystem<S> {}
    impl<S> SameSystem<S> for S {}
}
