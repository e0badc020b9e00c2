//! Algorithms over the segments that offsets mark out.

macro_rules! segments_methods {
    () => {
        /// Writes zero and then the running totals of `counts`, and gives the last. `offsets` is one
        /// longer than `counts`.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let mut offsets = [0u32; 4];
        /// assert_eq!(Seq.counts_to_offsets(&[2u8, 0, 1], &mut offsets)?, 3);
        /// assert_eq!(offsets, [0, 2, 2, 3]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        fn counts_to_offsets<I, O>(&self, counts: I, offsets: O) -> Result<usize>
        where
            I: Input<Self::System, Item: IndexType>,
            O: Output<Self::System, Item: IndexType>,
        {
            algorithm::segments::counts_to_offsets(self, counts.into_view(), &offsets.into_view())
        }

        /// Writes `op(init, r)` for each segment, where `r` combines its values in [the combining
        /// order](Self#the-combining-order), or `init` if it has none.
        ///
        /// Segment `i` is the values from `offsets[i]` up to `offsets[i + 1]`. Offsets may not go down
        /// or pass the end of the values, and need not cover them all. The work is balanced whatever
        /// the lengths of the segments.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let mut sums = [0; 3];
        /// Seq.segmented_reduce(&[1, 2, 5], &[0u32, 2, 2, 3], &mut sums, 10, Plus)?;
        /// assert_eq!(sums, [13, 10, 15]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "DeviceSegmentedReduce")]
        fn segmented_reduce<V, I, O, F>(
            &self,
            values: V,
            offsets: I,
            output: O,
            init: V::Item,
            op: F,
        ) -> Result<()>
        where
            V: Input<Self::System>,
            I: Input<Self::System, Item: IndexType>,
            O: Output<Self::System, Item = V::Item>,
            F: OpOn<Self::System, (V::Item, V::Item), Output = V::Item>,
        {
            let (values, output) = (values.into_view(), output.into_view());
            primitive::segments::reduce(self, &values, offsets.into_view(), &output, init, &op)
        }

        /// Scans each segment, with offsets as for [`segmented_reduce`](Self::segmented_reduce).
        /// `output` is as long as `values`, and its places outside the segments are left alone.
        #[doc(alias = "DeviceSegmentedScan")]
        fn segmented_inclusive_scan<V, I, O, F>(
            &self,
            values: V,
            offsets: I,
            output: O,
            op: F,
        ) -> Result<()>
        where
            V: Input<Self::System>,
            I: Input<Self::System, Item: IndexType>,
            O: Output<Self::System, Item = V::Item>,
            F: OpOn<Self::System, (V::Item, V::Item), Output = V::Item>,
        {
            let (values, output) = (values.into_view(), output.into_view());
            primitive::segments::scan(self, &values, offsets.into_view(), &output, None, &op)
        }

        /// [`segmented_inclusive_scan`](Self::segmented_inclusive_scan) with `init` applied as in
        /// [`exclusive_scan_by_key`](Self::exclusive_scan_by_key).
        fn segmented_exclusive_scan<V, I, O, F>(
            &self,
            values: V,
            offsets: I,
            output: O,
            init: V::Item,
            op: F,
        ) -> Result<()>
        where
            V: Input<Self::System>,
            I: Input<Self::System, Item: IndexType>,
            O: Output<Self::System, Item = V::Item>,
            F: OpOn<Self::System, (V::Item, V::Item), Output = V::Item>,
        {
            let (values, output) = (values.into_view(), output.into_view());
            primitive::segments::scan(self, &values, offsets.into_view(), &output, Some(init), &op)
        }

        /// Writes `(segment, rank within it)` at each position that the segments cover, which shares
        /// uneven work out evenly. `output` must reach the last offset, and its other places are left
        /// alone.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let mut out = [(0u32, 0u32); 3];
        /// Seq.expand(&[0u32, 2, 2, 3], &mut out)?;
        /// assert_eq!(out, [(0, 0), (0, 1), (2, 0)]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "load_balance_search")]
        fn expand<I, O, S, R>(&self, offsets: I, output: O) -> Result<()>
        where
            I: Input<Self::System, Item: IndexType>,
            O: Output<Self::System, Item = (S, R)>,
            S: IndexType,
            R: IndexType,
        {
            primitive::segments::expand(self, offsets.into_view(), &output.into_view())
        }
    };
}
