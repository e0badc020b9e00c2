//! Algorithms that write where an index or a bin says.

macro_rules! indexed_methods {
    () => {
        /// Writes `values[i]` to `output[indices[i]]`, and leaves the other places alone.
        ///
        /// An index past the end is an error. A place named twice gets one of its values, whole;
        /// which one is unspecified. Unless an item is one number of up to 64 bits, that takes a bit
        /// of scratch for each place of `output`.
        ///
        /// ```
        /// # use impel_core as impel;
        /// # use impel::prelude::*;
        /// let mut out = [0; 3];
        /// Seq.scatter(&[7, 8], &[2u32, 0], &mut out)?;
        /// assert_eq!(out, [8, 0, 7]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        fn scatter<V, I, O>(&self, values: V, indices: I, output: O) -> Result<()>
        where
            V: Input<Self::System>,
            I: Input<Self::System, Item: IndexType>,
            O: Output<Self::System, Item = V::Item>,
        {
            let values = values.into_view();
            let flags = algorithm::scatter::always(values.len());
            algorithm::scatter::scatter(
                self,
                values,
                indices.into_view(),
                flags,
                &output.into_view(),
            )
        }

        /// [`scatter`](Self::scatter) of the values whose flags are set. The other indices may be
        /// anything.
        ///
        /// ```
        /// # use impel_core as impel;
        /// # use impel::prelude::*;
        /// let mut out = [0; 3];
        /// Seq.scatter_if(&[7, 8], &[2u32, 99], &[true, false], &mut out)?;
        /// assert_eq!(out, [0, 0, 7]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        fn scatter_if<V, I, G, O>(&self, values: V, indices: I, flags: G, output: O) -> Result<()>
        where
            V: Input<Self::System>,
            I: Input<Self::System, Item: IndexType>,
            G: Input<Self::System, Item = bool>,
            O: Output<Self::System, Item = V::Item>,
        {
            let (values, indices) = (values.into_view(), indices.into_view());
            algorithm::scatter::scatter(
                self,
                values,
                indices,
                flags.into_view(),
                &output.into_view(),
            )
        }

        /// Replaces each `data[k]` with `op(data[k], r)`, where `r` combines the values whose index is
        /// `k`, in order. The other places are left alone.
        ///
        /// A named operator on integers or `bool`s uses atomics, and is fast however the indices fall.
        /// A GPU has none for `Times`, and sorts unless the data is short. Any other gives the bits of
        /// [`reduce_by_key`](Self::reduce_by_key) over the pairs stably sorted by index, and takes the
        /// time and scratch of that sort.
        ///
        /// ```
        /// # use impel_core as impel;
        /// # use impel::prelude::*;
        /// let mut sums = [10, 20];
        /// Seq.scatter_reduce(&[1, 2, 3], &[1u32, 0, 1], &mut sums, Plus)?;
        /// assert_eq!(sums, [12, 24]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "scatter_add", alias = "index_add")]
        fn scatter_reduce<V, I, D, F>(&self, values: V, indices: I, data: D, op: F) -> Result<()>
        where
            V: Input<Self::System>,
            I: Input<Self::System, Item: IndexType>,
            D: Input<Self::System, Item = V::Item> + Output<Self::System>,
            F: OpOn<Self::System, (V::Item, V::Item), Output = V::Item>,
        {
            let (values, indices) = (values.into_view(), indices.into_view());
            algorithm::scatter::scatter_reduce(self, values, indices, &data.into_view(), &op)
        }

        /// Counts the items in `counts.len()` bins of equal width, which cover `range`. Items outside
        /// it, and NaNs, are left out.
        ///
        /// An integer's bin is exact. A float's is `floor((x - lo) * bins / (hi - lo))` in `f64`, held
        /// to the last bin.
        ///
        /// ```
        /// # use impel_core as impel;
        /// # use impel::prelude::*;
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
        /// # use impel_core as impel;
        /// # use impel::prelude::*;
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
