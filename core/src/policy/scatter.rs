//! Algorithms that write where an index says.

macro_rules! scatter_methods {
    () => {
        /// Writes `values[i]` to `output[indices[i]]`, and leaves the other places alone.
        ///
        /// An index past the end is an error. A place named twice gets one of its values, whole;
        /// which one is unspecified. Unless an item is one number of up to 64 bits, that takes a bit
        /// of scratch for each place of `output`.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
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
            let flags = always(values.len());
            let output = output.into_view();
            primitive::scatter::scatter(self, values, indices.into_view(), flags, &output)
        }

        /// [`scatter`](Self::scatter) of the values whose flags are set. The other indices may be
        /// anything.
        fn scatter_if<V, I, G, O>(&self, values: V, indices: I, flags: G, output: O) -> Result<()>
        where
            V: Input<Self::System>,
            I: Input<Self::System, Item: IndexType>,
            G: Input<Self::System, Item = bool>,
            O: Output<Self::System, Item = V::Item>,
        {
            let (values, indices) = (values.into_view(), indices.into_view());
            let output = output.into_view();
            primitive::scatter::scatter(self, values, indices, flags.into_view(), &output)
        }

        /// Replaces each `data[k]` with `op(data[k], r)`, where `r` combines the values whose index is
        /// `k`, in order. The other places are left alone.
        ///
        /// A named operator on integers or `bool`s uses atomics, and is fast however the indices fall.
        /// A GPU has none for `Times`, and sorts unless the data is short. Any other gives the bits of
        /// [`reduce_by_key`](Self::reduce_by_key) over the pairs stably sorted by index. For up to
        /// a few hundred places it needs no sort, and for more it takes the time and scratch of one.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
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
            let flags = always(values.len());
            primitive::scatter::scatter_reduce(self, values, indices, flags, &data.into_view(), &op)
        }

        /// [`scatter_reduce`](Self::scatter_reduce) of the values whose flags are set. The other indices
        /// may be anything.
        fn scatter_reduce_if<V, I, G, D, F>(
            &self,
            values: V,
            indices: I,
            flags: G,
            data: D,
            op: F,
        ) -> Result<()>
        where
            V: Input<Self::System>,
            I: Input<Self::System, Item: IndexType>,
            G: Input<Self::System, Item = bool>,
            D: Input<Self::System, Item = V::Item> + Output<Self::System>,
            F: OpOn<Self::System, (V::Item, V::Item), Output = V::Item>,
        {
            let (values, indices, flags) =
                (values.into_view(), indices.into_view(), flags.into_view());
            primitive::scatter::scatter_reduce(self, values, indices, flags, &data.into_view(), &op)
        }
    };
}
