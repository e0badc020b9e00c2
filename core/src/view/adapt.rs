//! The methods that build one view on another.

use std::marker::PhantomData;
use std::ops::RangeBounds;

use super::{
    AtomicSlice, Chain, Counting, IntoView, Map, MapOutput, Pairs, Rev, Sequence, SharedMut, Sink,
    SliceMut, StepBy, Window, Zip, counting,
};
use crate::atomic::HasAtomic;
use crate::{Element, Op, System};

macro_rules! adaptors {
    () => {
        /// `op` of each item.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// assert_eq!(Seq.reduce(vec![200u8, 100].map(op!(u32::from)), 0, Plus)?, 300);
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "transform_iterator")]
        fn map<F: Op<(Self::Item,)>>(self, op: F) -> Map<Self::View, F> {
            Map { inner: self.into_view(), op }
        }

        /// `(position, item)` for each item.
        fn enumerate(self) -> Zip<(Counting<usize>, Self::View)> {
            let view = self.into_view();
            Zip((counting(0..view.len()), view))
        }

        /// The items from last to first.
        #[doc(alias = "reverse_iterator", alias = "reverse_copy")]
        fn rev(self) -> Rev<Self::View> {
            Rev::new(self.into_view())
        }

        /// The items at 0, `step`, `2 * step` and so on.
        #[doc(alias = "strided_iterator")]
        fn step_by(self, step: usize) -> StepBy<Self::View> {
            StepBy::new(self.into_view(), step)
        }

        /// The items in a range of positions.
        fn slice(self, range: impl RangeBounds<usize>) -> Window<Self::View> {
            Window::new(self.into_view(), range)
        }

        /// Each item with the next: one fewer than there are items, or none.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// assert_eq!(Seq.collect(counting(0..3).pairs())?.to_vec()?, [(0, 1), (1, 2)]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        fn pairs(self) -> Pairs<Self::View> {
            Pairs(self.into_view(), PhantomData)
        }

        /// These items, then those of `second`.
        fn chain<B: IntoView<Item = Self::Item>>(self, second: B) -> Chain<Self::View, B::View> {
            Chain { first: self.into_view(), second: second.into_view() }
        }
    };
}

/// Gives the adaptors to a generic `Input` or `Output`. That may be a borrowed array, so this trait
/// cannot be imported: it would hide the array's own `map`.
pub trait Adaptable: IntoView {
    adaptors!();
}

impl<V: IntoView> Adaptable for V {}

/// Adaptors of views, of borrowed vectors, slices and `Vec`s, and of any generic [`Input`](crate::Input)
/// or [`Output`](crate::Output). An array has a `map` of its own, so adapt `array.as_slice()`.
///
/// `rev`, `step_by` and `slice` of an output are outputs.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// let v = Seq.upload(&[1, 4, 9, 16])?;
/// let gaps = v.pairs().map(op!(|(a, b)| b - a)).rev();
/// assert_eq!(Seq.collect(gaps)?.to_vec()?, [7, 5, 3]);
/// # Ok::<(), impel::Error>(())
/// ```
pub trait ViewExt: IntoView {
    adaptors!();
}

impl<V: Sequence> ViewExt for V {}
impl<T: Element> ViewExt for &[T] {}
impl<T: Element> ViewExt for &mut [T] {}
impl<T: Element> ViewExt for &Vec<T> {}
impl<T: Element> ViewExt for &mut Vec<T> {}

impl<T: Element, S: System> ViewExt for &SliceMut<'_, T, S> {}
impl<T: Element, S: System> ViewExt for &mut SliceMut<'_, T, S> {}

/// The adaptors that only outputs have.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// let mut signs = vec![false; 2];
/// Seq.inclusive_scan(&[3, -4], signs.map_output(op!(|sum: i32| sum < 0)), Plus)?;
/// assert_eq!(signs, [false, true]);
/// # Ok::<(), impel::Error>(())
/// ```
pub trait SinkExt: IntoView {
    /// An output that stores `op` of each item written to it.
    #[doc(alias = "transform_output_iterator")]
    fn map_output<T: Element, F: Op<(T,), Output = Self::Item>>(
        self,
        op: F,
    ) -> MapOutput<Self::View, F, T> {
        MapOutput { inner: self.into_view(), op, item: PhantomData }
    }

    /// Lends a vector, a slice or a part of either to the bodies of
    /// [`for_each`](crate::ExecutionPolicy::for_each), as the standard library's atomics or as
    /// [atomic floats](crate::atomic). A result that depends on the order of the items may differ from
    /// run to run.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// use std::sync::atomic::Ordering::Relaxed;
    ///
    /// let mut tally = Seq.vector::<u32>(2)?;
    /// let counts = tally.atomic();
    /// Seq.for_each(&[1usize, 0, 1], op!(|key| { counts[key].fetch_add(1, Relaxed); }))?;
    /// assert_eq!(tally.to_vec()?, [1, 2]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    #[doc(alias = "atomicAdd", alias = "atomic_ref")]
    fn atomic<'a, T: HasAtomic, S>(self) -> AtomicSlice<'a, T, S>
    where
        Self: IntoView<View = SliceMut<'a, T, S>>,
    {
        AtomicSlice(self.into_view().into_shared())
    }

    /// Lends the same to those bodies, for each to [`get`](SharedMut::get) and [`set`](SharedMut::set)
    /// any item. Indices are checked.
    ///
    /// # Safety
    /// While one item's body writes a place, no other reads or writes it. What one wrote before a
    /// release of an [`atomic`](Self::atomic), another may use after the matching acquire.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// let mut inverse = [0; 3];
    /// // SAFETY: a permutation names each place once.
    /// let places = unsafe { inverse.shared_mut() };
    /// Seq.for_each(vec![2usize, 0, 1].enumerate(), op!(|(at, to)| places.set(to, at)))?;
    /// assert_eq!(inverse, [1, 2, 0]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    unsafe fn shared_mut<'a, T: Element, S>(self) -> SharedMut<'a, T, S>
    where
        Self: IntoView<View = SliceMut<'a, T, S>>,
    {
        SharedMut(self.into_view().into_shared())
    }
}

impl<O: IntoView<View: Sink>> SinkExt for O {}
