//! Searches of sorted input.

macro_rules! bounds_methods {
    () => {
        /// Writes for each query the number of sorted items that are less than it, which is the first place
        /// where it could be inserted. The output's type must hold the number of items. If they are not
        /// sorted, each answer is still at most that.
        ///
        /// For many queries in a long input, it takes scratch of at most a fifteenth of the input.
        ///
        /// ```
        /// # use impel_core as impel;
        /// # use impel::prelude::*;
        /// let mut out = [0u32; 3];
        /// Seq.lower_bound(&[1, 3, 3, 5], &[0, 3, 4], &mut out)?;
        /// assert_eq!(out, [0, 1, 3]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "searchsorted")]
        fn lower_bound<I, Q, O>(&self, sorted: I, queries: Q, output: O) -> Result<()>
        where
            I: Input<Self::System, Item: Ordered>,
            Q: Input<Self::System, Item = I::Item>,
            O: Output<Self::System, Item: IndexType>,
        {
            self.lower_bound_by(sorted, queries, output, Less)
        }

        /// [`lower_bound`](Self::lower_bound) in the order of `less`.
        ///
        /// ```
        /// # use impel_core as impel;
        /// # use impel::prelude::*;
        /// use impel::ops::Greater;
        ///
        /// let mut out = [0u32; 3];
        /// Seq.lower_bound_by(&[5, 3, 3, 1], &[0, 3, 4], &mut out, Greater)?;
        /// assert_eq!(out, [4, 1, 1]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        fn lower_bound_by<I, Q, O, L>(
            &self,
            sorted: I,
            queries: Q,
            output: O,
            less: L,
        ) -> Result<()>
        where
            I: Input<Self::System>,
            Q: Input<Self::System, Item = I::Item>,
            O: Output<Self::System, Item: IndexType>,
            L: OpOn<Self::System, (I::Item, I::Item), Output = bool>,
        {
            let (sorted, queries) = (sorted.into_view(), queries.into_view());
            algorithm::bounds::lower_bound(self, (&sorted, &queries), &output.into_view(), &less)
        }

        /// As [`lower_bound`](Self::lower_bound), but the items that tie with a query count too.
        ///
        /// ```
        /// # use impel_core as impel;
        /// # use impel::prelude::*;
        /// let mut out = [0u32; 3];
        /// Seq.upper_bound(&[1, 3, 3, 5], &[0, 3, 4], &mut out)?;
        /// assert_eq!(out, [0, 3, 3]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        fn upper_bound<I, Q, O>(&self, sorted: I, queries: Q, output: O) -> Result<()>
        where
            I: Input<Self::System, Item: Ordered>,
            Q: Input<Self::System, Item = I::Item>,
            O: Output<Self::System, Item: IndexType>,
        {
            self.upper_bound_by(sorted, queries, output, Less)
        }

        /// [`upper_bound`](Self::upper_bound) in the order of `less`.
        ///
        /// ```
        /// # use impel_core as impel;
        /// # use impel::prelude::*;
        /// use impel::ops::Greater;
        ///
        /// let mut out = [0u32; 3];
        /// Seq.upper_bound_by(&[5, 3, 3, 1], &[0, 3, 4], &mut out, Greater)?;
        /// assert_eq!(out, [4, 3, 1]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        fn upper_bound_by<I, Q, O, L>(
            &self,
            sorted: I,
            queries: Q,
            output: O,
            less: L,
        ) -> Result<()>
        where
            I: Input<Self::System>,
            Q: Input<Self::System, Item = I::Item>,
            O: Output<Self::System, Item: IndexType>,
            L: OpOn<Self::System, (I::Item, I::Item), Output = bool>,
        {
            let (sorted, queries) = (sorted.into_view(), queries.into_view());
            algorithm::bounds::upper_bound(self, (&sorted, &queries), &output.into_view(), less)
        }

        /// Writes for each query whether some sorted item ties with it.
        ///
        /// ```
        /// # use impel_core as impel;
        /// # use impel::prelude::*;
        /// let mut out = [false; 3];
        /// Seq.binary_search(&[1, 3, 3, 5], &[0, 3, 4], &mut out)?;
        /// assert_eq!(out, [false, true, false]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        fn binary_search<I, Q, O>(&self, sorted: I, queries: Q, output: O) -> Result<()>
        where
            I: Input<Self::System, Item: Ordered>,
            Q: Input<Self::System, Item = I::Item>,
            O: Output<Self::System, Item = bool>,
        {
            self.binary_search_by(sorted, queries, output, Less)
        }

        /// [`binary_search`](Self::binary_search) in the order of `less`.
        ///
        /// ```
        /// # use impel_core as impel;
        /// # use impel::prelude::*;
        /// use impel::ops::Greater;
        ///
        /// let mut out = [false; 3];
        /// Seq.binary_search_by(&[5, 3, 3, 1], &[0, 3, 4], &mut out, Greater)?;
        /// assert_eq!(out, [false, true, false]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        fn binary_search_by<I, Q, O, L>(
            &self,
            sorted: I,
            queries: Q,
            output: O,
            less: L,
        ) -> Result<()>
        where
            I: Input<Self::System>,
            Q: Input<Self::System, Item = I::Item>,
            O: Output<Self::System, Item = bool>,
            L: OpOn<Self::System, (I::Item, I::Item), Output = bool>,
        {
            let (sorted, queries) = (sorted.into_view(), queries.into_view());
            algorithm::bounds::binary_search(self, (&sorted, &queries), &output.into_view(), &less)
        }
    };
}
