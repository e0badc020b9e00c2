//! `ndarray`'s arrays as inputs and outputs on the host.
//!
//! They get no adaptors, whose names would hide an array's own `map` and `slice`.

use ndarray::{ArrayBase, ArrayRef, ArrayView, ArrayViewMut, Data, DataMut, Dimension};

use super::{Axis, IntoView, Slice, SliceMut, into_slice};
use crate::memory::{Contiguous, ContiguousMut, Span};
use crate::system::Plain;
use crate::{Element, Error, Host, Result};

impl Axis {
    /// An axis of an `ndarray` array.
    ///
    /// An array or a view of one in standard layout is an input by `&`, and an output by `&mut`, with no copy.
    /// Any other layout is an [`Error::NotRowMajor`] of the call.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// let (x, mut sums) = (ndarray::array![[1, 2, 3], [4, 5, 6]], ndarray::Array1::zeros(3));
    /// Seq.reduce_along(&x, Axis::of(&x, 0), &mut sums, 0, Plus)?;
    /// assert_eq!(sums, ndarray::array![5, 7, 9]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    pub fn of<T, D: Dimension>(array: &ArrayRef<T, D>, axis: usize) -> Self {
        Self::new(array.shape(), axis)
    }
}

into_slice!([D: Dimension] ArrayView<'a, T, D> => Slice<'a, T, Host>, |array| {
    array.to_slice().map_or(SliceMut::not_row_major().into_shared(), IntoView::into_view)
});
into_slice!([D: Dimension] ArrayViewMut<'a, T, D> => SliceMut<'a, T, Host>, |array| {
    array.into_slice().map_or(SliceMut::not_row_major(), IntoView::into_view)
});
into_slice!([D: Dimension] &'a ArrayRef<T, D> => Slice<'a, T, Host>, |array| array.view().into_view());
into_slice!([D: Dimension] &'a mut ArrayRef<T, D> => SliceMut<'a, T, Host>, |array| array.view_mut().into_view());
into_slice!([S: Data<Elem = T>, D: Dimension] &'a ArrayBase<S, D, T> => Slice<'a, T, Host>, |array| array.view().into_view());
into_slice!([S: DataMut<Elem = T>, D: Dimension] &'a mut ArrayBase<S, D, T> => SliceMut<'a, T, Host>, |array| array.view_mut().into_view());

// SAFETY: the span is a shared borrow of the items.
unsafe impl<T: Element, S: Data<Elem = T>, D: Dimension> Contiguous for ArrayBase<S, D, T> {
    type Item = T;
    type System = Plain;

    fn span(&self) -> Result<Span<'_>> {
        self.as_slice().map(Span::of_slice).ok_or(Error::NotRowMajor)
    }
}

// SAFETY: the span is an exclusive borrow of the items.
unsafe impl<T: Element, S: DataMut<Elem = T>, D: Dimension> ContiguousMut for ArrayBase<S, D, T> {
    fn span_mut(&mut self) -> Result<Span<'_>> {
        self.as_slice_mut().map(Span::of_mut_slice).ok_or(Error::NotRowMajor)
    }
}
