//! Merges.

macro_rules! merge_methods {
    () => {
        /// Writes the items of two sorted sequences in order. Of items that tie, those of `a` come first.
        /// Unsorted input gives some arrangement of the items, or
        /// [`BrokenOrder`](crate::Error::BrokenOrder).
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let mut out = [0; 5];
        /// Seq.merge(&[1, 4], &[2, 3, 5], &mut out)?;
        /// assert_eq!(out, [1, 2, 3, 4, 5]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "DeviceMerge")]
        fn merge<A, B, O>(&self, a: A, b: B, output: O) -> Result<()>
        where
            A: Input<Self::System, Item: Ordered>,
            B: Input<Self::System, Item = A::Item>,
            O: Output<Self::System, Item = A::Item>,
        {
            self.merge_by(a, b, output, Less)
        }

        /// [`merge`](Self::merge) in the order of `less`.
        fn merge_by<A, B, O, L>(&self, a: A, b: B, output: O, less: L) -> Result<()>
        where
            A: Input<Self::System>,
            B: Input<Self::System, Item = A::Item>,
            O: Output<Self::System, Item = A::Item>,
            L: OpOn<Self::System, (A::Item, A::Item), Output = bool>,
        {
            let (a, b, output) = (a.into_view(), b.into_view(), output.into_view());
            primitive::merge::merge(self, (&a, &b), &output, &by(less))
        }

        /// [`merge`](Self::merge) of keys, each of which takes its value along.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let (mut keys, mut values) = ([0; 3], [0; 3]);
        /// Seq.merge_by_key(&[1, 2], &[7, 8], &[1], &[9], &mut keys, &mut values)?;
        /// assert_eq!((keys, values), ([1, 1, 2], [7, 9, 8]));
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "MergePairs")]
        fn merge_by_key<AK, AV, BK, BV, OK, OV>(
            &self,
            a_keys: AK,
            a_values: AV,
            b_keys: BK,
            b_values: BV,
            out_keys: OK,
            out_values: OV,
        ) -> Result<()>
        where
            AK: Input<Self::System, Item: Ordered>,
            AV: Input<Self::System>,
            BK: Input<Self::System, Item = AK::Item>,
            BV: Input<Self::System, Item = AV::Item>,
            OK: Output<Self::System, Item = AK::Item>,
            OV: Output<Self::System, Item = AV::Item>,
        {
            self.merge_by_key_by(a_keys, a_values, b_keys, b_values, out_keys, out_values, Less)
        }

        /// [`merge_by_key`](Self::merge_by_key) in the order of `less`.
        #[expect(clippy::too_many_arguments, reason = "they are those of Thrust")]
        fn merge_by_key_by<AK, AV, BK, BV, OK, OV, L>(
            &self,
            a_keys: AK,
            a_values: AV,
            b_keys: BK,
            b_values: BV,
            out_keys: OK,
            out_values: OV,
            less: L,
        ) -> Result<()>
        where
            AK: Input<Self::System>,
            AV: Input<Self::System>,
            BK: Input<Self::System, Item = AK::Item>,
            BV: Input<Self::System, Item = AV::Item>,
            OK: Output<Self::System, Item = AK::Item>,
            OV: Output<Self::System, Item = AV::Item>,
            L: OpOn<Self::System, (AK::Item, AK::Item), Output = bool>,
        {
            let a = (a_keys.into_view(), a_values.into_view());
            let b = (b_keys.into_view(), b_values.into_view());
            let outputs = (out_keys.into_view(), out_values.into_view());
            algorithm::merge::merge_by_key(self, a, b, outputs, less)
        }
    };
}
