//! Algorithms on each line of an array.

macro_rules! axis_methods {
    () => {
        /// Writes the result of [`reduce`](Self::reduce) for each line of an [`Axis`].
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let mut greatest = [0; 2];
        /// Seq.reduce_along(&[3, 1, 4, 1, 5, 2], Axis::new(&[2, 3], 1), &mut greatest, 0, Max)?;
        /// assert_eq!(greatest, [4, 5]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "sum_axis", alias = "fold_axis")]
        fn reduce_along<I, O, F>(
            &self,
            input: I,
            axis: Axis,
            output: O,
            init: I::Item,
            op: F,
        ) -> Result<()>
        where
            I: Input<Self::System>,
            O: Output<Self::System, Item = I::Item>,
            F: OpOn<Self::System, (I::Item, I::Item), Output = I::Item>,
        {
            primitive::axis::reduce(self, &input.into_view(), axis, &output.into_view(), init, &op)
        }

        /// [`inclusive_scan`](Self::inclusive_scan) of each line of an [`Axis`].
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let mut sums = [0; 6];
        /// Seq.inclusive_scan_along(&[3, 1, 4, 1, 5, 2], Axis::new(&[3, 2], 0), &mut sums, Plus)?;
        /// assert_eq!(sums, [3, 1, 7, 2, 12, 4]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "cumsum")]
        fn inclusive_scan_along<I, O, F>(
            &self,
            input: I,
            axis: Axis,
            output: O,
            op: F,
        ) -> Result<()>
        where
            I: Input<Self::System>,
            O: Output<Self::System, Item = I::Item>,
            F: OpOn<Self::System, (I::Item, I::Item), Output = I::Item>,
        {
            let (input, output, kind) =
                (input.into_view(), output.into_view(), ScanKind::Inclusive(None));
            // SAFETY: the output is an exclusive borrow, which no input overlaps.
            unsafe { primitive::axis::scan(self, &input, axis, &output, kind, &op) }
        }

        /// [`exclusive_scan`](Self::exclusive_scan) of each line of an [`Axis`].
        fn exclusive_scan_along<I, O, F>(
            &self,
            input: I,
            axis: Axis,
            output: O,
            init: I::Item,
            op: F,
        ) -> Result<()>
        where
            I: Input<Self::System>,
            O: Output<Self::System, Item = I::Item>,
            F: OpOn<Self::System, (I::Item, I::Item), Output = I::Item>,
        {
            let (input, output, kind) =
                (input.into_view(), output.into_view(), ScanKind::Exclusive(init));
            // SAFETY: the output is an exclusive borrow, which no input overlaps.
            unsafe { primitive::axis::scan(self, &input, axis, &output, kind, &op) }
        }

        /// [`inclusive_scan_along`](Self::inclusive_scan_along) over its own input.
        fn inclusive_scan_along_in_place<D, F>(&self, data: D, axis: Axis, op: F) -> Result<()>
        where
            D: Input<Self::System> + Output<Self::System>,
            F: OpOn<Self::System, (D::Item, D::Item), Output = D::Item>,
        {
            let (data, kind) = (data.into_view(), ScanKind::Inclusive(None));
            // SAFETY: the input and the output are one view.
            unsafe { primitive::axis::scan(self, &data, axis, &data, kind, &op) }
        }

        /// [`exclusive_scan_along`](Self::exclusive_scan_along) over its own input.
        fn exclusive_scan_along_in_place<D, F>(
            &self,
            data: D,
            axis: Axis,
            init: D::Item,
            op: F,
        ) -> Result<()>
        where
            D: Input<Self::System> + Output<Self::System>,
            F: OpOn<Self::System, (D::Item, D::Item), Output = D::Item>,
        {
            let (data, kind) = (data.into_view(), ScanKind::Exclusive(init));
            // SAFETY: the input and the output are one view.
            unsafe { primitive::axis::scan(self, &data, axis, &data, kind, &op) }
        }

        /// [`sort`](Self::sort) of each line of an [`Axis`]. Along any axis but the last it sorts a
        /// transposed copy. It waits even under `nosync()`.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let mut data = [3, 1, 4, 1, 5, 2];
        /// Seq.sort_along(&mut data, Axis::new(&[2, 3], 1))?;
        /// assert_eq!(data, [1, 3, 4, 1, 2, 5]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        fn sort_along<D>(&self, data: D, axis: Axis) -> Result<()>
        where
            D: Input<Self::System, Item: Ordered> + Output<Self::System>,
        {
            self.sort_along_by(data, axis, Less)
        }

        /// [`sort_along`](Self::sort_along) in the order of `less`.
        fn sort_along_by<D, L>(&self, data: D, axis: Axis, less: L) -> Result<()>
        where
            D: Input<Self::System> + Output<Self::System>,
            L: OpOn<Self::System, (D::Item, D::Item), Output = bool>,
        {
            algorithm::axis::sort(self, &data.into_view(), axis, less)
        }

        /// [`argsort`](Self::argsort) of each line of an [`Axis`]. Positions count within the line.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let mut order = [0u32; 6];
        /// Seq.argsort_along(&[3, 1, 4, 1, 5, 2], Axis::new(&[2, 3], 1), &mut order)?;
        /// assert_eq!(order, [1, 0, 2, 0, 2, 1]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        fn argsort_along<I, O>(&self, input: I, axis: Axis, output: O) -> Result<()>
        where
            I: Input<Self::System, Item: Ordered>,
            O: Output<Self::System, Item: IndexType>,
        {
            self.argsort_along_by(input, axis, output, Less)
        }

        /// [`argsort_along`](Self::argsort_along) in the order of `less`.
        fn argsort_along_by<I, O, L>(&self, input: I, axis: Axis, output: O, less: L) -> Result<()>
        where
            I: Input<Self::System>,
            O: Output<Self::System, Item: IndexType>,
            L: OpOn<Self::System, (I::Item, I::Item), Output = bool>,
        {
            algorithm::axis::argsort(self, &input.into_view(), axis, &output.into_view(), less)
        }

        /// [`top_k`](Self::top_k) of each line of an [`Axis`]: its `k` largest items, largest first, and
        /// their positions within it. Either output may be a [`discard()`]. A `k` past a line's length is an
        /// error. With `k` = 1 it is an arg-max in one pass, to which a NaN is the largest.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let (x, rows) = ([3, 1, 4, 1, 5, 2], Axis::new(&[2, 3], 1));
        /// let (mut best, mut places) = ([0; 4], [0u32; 4]);
        /// Seq.top_k_along(&x, rows, 2, &mut best, &mut places)?;
        /// assert_eq!((best, places), ([4, 3, 5, 2], [2, 0, 1, 2]));
        /// Seq.top_k_along(&x, rows, 2, &mut best, discard::<u32>())?;
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "topk", alias = "argmax")]
        fn top_k_along<I, O, P>(
            &self,
            input: I,
            axis: Axis,
            k: usize,
            items: O,
            positions: P,
        ) -> Result<()>
        where
            I: Input<Self::System, Item: Ordered>,
            O: Output<Self::System, Item = I::Item>,
            P: Output<Self::System, Item: IndexType>,
        {
            self.top_k_along_by(input, axis, k, items, positions, Less)
        }

        /// [`top_k_along`](Self::top_k_along) in the order of `less`.
        fn top_k_along_by<I, O, P, L>(
            &self,
            input: I,
            axis: Axis,
            k: usize,
            items: O,
            positions: P,
            less: L,
        ) -> Result<()>
        where
            I: Input<Self::System>,
            O: Output<Self::System, Item = I::Item>,
            P: Output<Self::System, Item: IndexType>,
            L: OpOn<Self::System, (I::Item, I::Item), Output = bool>,
        {
            let (items, positions) = (items.into_view(), positions.into_view());
            algorithm::axis::top_k(self, &input.into_view(), (axis, k), items, positions, less)
        }

        /// Writes the columns of a row-major matrix of `[height, width]` as rows.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let mut turned = [0; 6];
        /// Seq.transpose(&[1, 2, 3, 4, 5, 6], [2, 3], &mut turned)?;
        /// assert_eq!(turned, [1, 4, 2, 5, 3, 6]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        fn transpose<I, O>(&self, input: I, shape: [usize; 2], output: O) -> Result<()>
        where
            I: Input<Self::System>,
            O: Output<Self::System, Item = I::Item>,
        {
            primitive::axis::transpose(self, &input.into_view(), shape, &output.into_view())
        }
    };
}
