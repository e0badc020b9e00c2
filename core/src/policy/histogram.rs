//! Histograms.

macro_rules! histogram_methods {
    () => {
        /// Counts the items in `counts.len()` bins of equal width, which cover `range`. Items outside
        /// it, and NaNs, are left out.
        ///
        /// An integer's bin is exact. A float's is `floor((x - lo) * bins / (hi - lo))` in `f64`, held
        /// to the last bin.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let mut counts = [0u32; 4];
        /// Seq.histogram_even(counting(-1..11), &mut counts, 0..10)?;
        /// assert_eq!(counts, [3, 2, 3, 2]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "HistogramEven", alias = "DeviceHistogram")]
        fn histogram_even<I, O, R>(&self, input: I, counts: O, range: R) -> Result<()>
        where
            I: Input<Self::System, Item: Num>,
            O: Output<Self::System, Item: IndexType>,
            R: RangeBounds<I::Item>,
        {
            algorithm::histogram::even(self, &input.into_view(), &counts.into_view(), range)
        }

        /// Counts in bin `i` the items from `edges[i]` up to, but not including, `edges[i + 1]`. There
        /// is one more edge than there are bins, and they may not go down or be NaN.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let mut counts = [0u32; 2];
        /// Seq.histogram_range(&[0.5, 1.0, 7.0, 10.0], &[0.0, 1.0, 10.0], &mut counts)?;
        /// assert_eq!(counts, [1, 2]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "HistogramRange")]
        fn histogram_range<I, E, O>(&self, input: I, edges: E, counts: O) -> Result<()>
        where
            I: Input<Self::System, Item: Num>,
            E: Input<Self::System, Item = I::Item>,
            O: Output<Self::System, Item: IndexType>,
        {
            let (input, counts) = (input.into_view(), counts.into_view());
            algorithm::histogram::between_edges(self, &input, edges.into_view(), &counts)
        }
    };
}
