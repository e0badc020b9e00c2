//! An array's shape, as the calls along an axis see it.

use super::{Broadcast, IntoView};
use crate::{Error, Result};

/// One axis of a row-major array of any rank, for the calls that end in `_along`.
///
/// A *line* is the items that differ only along the axis. Each line gets exactly the bits that the plain
/// call gives on a copy of it. Outputs are row-major too, with the axis as long as a line's result.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// let (x, columns) = ([1, 2, 3, 4, 5, 6], Axis::new(&[2, 3], 0));
/// let mut sums = [0; 3];
/// Seq.reduce_along(&x, columns, &mut sums, 0, Plus)?;
/// assert_eq!(sums, [5, 7, 9]);
/// # Ok::<(), impel::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    lines: Result<Lines, Flaw>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Flaw {
    NoSuchAxis { axis: usize, rank: usize },
    TooLarge { product: usize, factor: usize },
}

impl Axis {
    /// The axis that NumPy gives this number: 0 runs down a matrix's columns, and 1 along its rows.
    ///
    /// Any dimension may be 0, and the others must multiply to at most `isize::MAX`. A larger shape, or an
    /// axis that it lacks, is an error of the call that is given this.
    pub fn new(shape: &[usize], axis: usize) -> Self {
        let times = |product: usize, &factor: &usize| {
            let fitting =
                product.checked_mul(factor.max(1)).filter(|&it| isize::try_from(it).is_ok());
            fitting.ok_or(Flaw::TooLarge { product, factor })
        };
        let lines = shape.iter().try_fold(1, times).and_then(|_| {
            let len = *shape.get(axis).ok_or(Flaw::NoSuchAxis { axis, rank: shape.len() })?;
            let [outer, inner] = [&shape[..axis], &shape[axis + 1..]].map(|it| it.iter().product());
            Ok(Lines { outer, len, inner })
        });
        Self { lines }
    }

    /// The number of lines, which is the length of a reduction's output. It is 0 if the shape is in error.
    ///
    /// ```
    /// # use impel_core::prelude::*;
    /// let middle = Axis::new(&[2, 3, 4], 1);
    /// assert_eq!((middle.line_count(), middle.line_len()), (8, 3));
    /// assert_eq!(Axis::new(&[2, 3], 2).line_count(), 0);
    /// ```
    pub fn line_count(self) -> usize {
        self.lines.map_or(0, Lines::count)
    }

    /// The number of items in each line. It is 0 if the shape is in error.
    pub fn line_len(self) -> usize {
        self.lines.map_or(0, |lines| lines.len)
    }

    /// A view in the array's shape, which repeats each line's one value along it.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// let rows = Axis::new(&[2, 3], 1);
    /// assert_eq!(Seq.collect(rows.broadcast(&[7, 8]))?.to_vec()?, [7, 7, 7, 8, 8, 8]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    pub fn broadcast<V: IntoView>(self, per_line: V) -> Broadcast<V::View> {
        Broadcast::new(self, per_line.into_view())
    }

    pub(crate) fn checked(self) -> Result<Lines> {
        self.lines.map_err(|flaw| match flaw {
            Flaw::NoSuchAxis { axis, rank } => Error::NoSuchAxis { axis, rank },
            Flaw::TooLarge { product, factor } => Error::ShapeTooLarge { product, factor },
        })
    }
}

/// An array of the shape `[outer, len, inner]`, whose lines run along the middle axis. They are numbered
/// as in an array of the shape `[outer, inner]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lines {
    /// The product of the dimensions before the axis.
    pub outer: usize,
    /// The items of one line.
    pub len: usize,
    /// The product of the dimensions after the axis, which is the step between a line's items.
    pub inner: usize,
}

impl Lines {
    /// The number of lines.
    #[inline]
    pub fn count(self) -> usize {
        self.outer * self.inner
    }

    /// The number of items.
    #[inline]
    pub fn items(self) -> usize {
        self.count() * self.len
    }

    /// The shape with its last two axes swapped.
    pub(crate) fn transposed(self) -> Self {
        Self { len: self.inner, inner: self.len, ..self }
    }
}
