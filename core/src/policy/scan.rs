//! Scans.

macro_rules! scan_methods {
    () => {
        /// Writes for each item the combination of it and all before it, in
        /// [the combining order](Self#the-combining-order).
        ///
        /// Neighbouring float sums are grouped differently, so sums of non-negative floats can step
        /// down by a rounding. A scan with `Max` afterwards makes them non-decreasing.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let mut out = [0; 4];
        /// Seq.inclusive_scan(&[3, 1, 4, 1], &mut out, Plus)?;
        /// assert_eq!(out, [3, 4, 8, 9]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "InclusiveSum", alias = "InclusiveScan", alias = "transform_inclusive_scan")]
        fn inclusive_scan<I, O, F>(&self, input: I, output: O, op: F) -> Result<()>
        where
            I: Input<Self::System>,
            O: Output<Self::System, Item = I::Item>,
            F: OpOn<Self::System, (I::Item, I::Item), Output = I::Item>,
        {
            let (input, output) = (input.into_view(), output.into_view());
            // SAFETY: the output is an exclusive borrow, which no input overlaps.
            unsafe { scan(self, &input, &output, ScanKind::Inclusive(None), &op) }
        }

        /// [`inclusive_scan`](Self::inclusive_scan) with `init` before the first item.
        #[doc(alias = "InclusiveScanInit")]
        fn inclusive_scan_from<I, O, F>(
            &self,
            input: I,
            output: O,
            init: I::Item,
            op: F,
        ) -> Result<()>
        where
            I: Input<Self::System>,
            O: Output<Self::System, Item = I::Item>,
            F: OpOn<Self::System, (I::Item, I::Item), Output = I::Item>,
        {
            let (input, output) = (input.into_view(), output.into_view());
            // SAFETY: the output is an exclusive borrow, which no input overlaps.
            unsafe { scan(self, &input, &output, ScanKind::Inclusive(Some(init)), &op) }
        }

        /// Writes for each item the combination of `init` and all the items before it.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let mut out = [0; 3];
        /// Seq.exclusive_scan(&[3, 1, 4], &mut out, 10, Plus)?;
        /// assert_eq!(out, [10, 13, 14]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "ExclusiveSum", alias = "ExclusiveScan", alias = "transform_exclusive_scan")]
        fn exclusive_scan<I, O, F>(&self, input: I, output: O, init: I::Item, op: F) -> Result<()>
        where
            I: Input<Self::System>,
            O: Output<Self::System, Item = I::Item>,
            F: OpOn<Self::System, (I::Item, I::Item), Output = I::Item>,
        {
            let (input, output) = (input.into_view(), output.into_view());
            // SAFETY: the output is an exclusive borrow, which no input overlaps.
            unsafe { scan(self, &input, &output, ScanKind::Exclusive(init), &op) }
        }

        /// [`inclusive_scan`](Self::inclusive_scan) over its own input.
        fn inclusive_scan_in_place<D, F>(&self, data: D, op: F) -> Result<()>
        where
            D: Input<Self::System> + Output<Self::System>,
            F: OpOn<Self::System, (D::Item, D::Item), Output = D::Item>,
        {
            let data = data.into_view();
            // SAFETY: the input and the output are one view.
            unsafe { scan(self, &data, &data, ScanKind::Inclusive(None), &op) }
        }

        /// [`exclusive_scan`](Self::exclusive_scan) over its own input.
        fn exclusive_scan_in_place<D, F>(&self, data: D, init: D::Item, op: F) -> Result<()>
        where
            D: Input<Self::System> + Output<Self::System>,
            F: OpOn<Self::System, (D::Item, D::Item), Output = D::Item>,
        {
            let data = data.into_view();
            // SAFETY: the input and the output are one view.
            unsafe { scan(self, &data, &data, ScanKind::Exclusive(init), &op) }
        }
    };
}
