//! Merges and set operations.

macro_rules! merge_methods {
    () => {
        /// Writes the items of two sorted sequences in order. Of items that tie, those of `a` come first.
        /// Unsorted input gives some arrangement of the items, or
        /// [`BrokenOrder`](crate::Error::BrokenOrder).
        ///
        /// ```
        /// # use impel_core as impel;
        /// # use impel::prelude::*;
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
        ///
        /// ```
        /// # use impel_core as impel;
        /// # use impel::prelude::*;
        /// use impel::ops::Greater;
        ///
        /// let mut out = [0; 3];
        /// Seq.merge_by(&[4, 1], &[2], &mut out, Greater)?;
        /// assert_eq!(out, [4, 2, 1]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        fn merge_by<A, B, O, L>(&self, a: A, b: B, output: O, less: L) -> Result<()>
        where
            A: Input<Self::System>,
            B: Input<Self::System, Item = A::Item>,
            O: Output<Self::System, Item = A::Item>,
            L: OpOn<Self::System, (A::Item, A::Item), Output = bool>,
        {
            let (a, b, output) = (a.into_view(), b.into_view(), output.into_view());
            algorithm::merge::merge(self, (&a, &b), &output, &algorithm::sort::by(less))
        }

        /// [`merge`](Self::merge) of keys, each of which takes its value along.
        ///
        /// ```
        /// # use impel_core as impel;
        /// # use impel::prelude::*;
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
        ///
        /// ```
        /// # use impel_core as impel;
        /// # use impel::prelude::*;
        /// use impel::ops::Greater;
        ///
        /// let mut values = [0; 3];
        /// Seq.merge_by_key_by(&[2, 1], &[7, 8], &[2], &[9], discard(), &mut values, Greater)?;
        /// assert_eq!(values, [7, 9, 8]);
        /// # Ok::<(), impel::Error>(())
        /// ```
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

        /// Writes the items of two sorted sequences in order, but for those of `b` that match one of `a`,
        /// and gives their number. Among items that tie, the first of `a` matches the first of `b`, the
        /// second the second, and so on. So an item that comes m and n times comes max(m, n) times.
        ///
        /// Unsorted input gives some of its items, or [`BrokenOrder`](crate::Error::BrokenOrder). On a GPU,
        /// items of more than 128 bytes take scratch of up to twice the size of the inputs.
        ///
        /// ```
        /// # use impel_core as impel;
        /// # use impel::prelude::*;
        /// let mut out = [0; 6];
        /// let n = Seq.set_union(&[1, 2, 2, 3], &[2, 4], &mut out)?;
        /// assert_eq!(out[..n], [1, 2, 2, 3, 4]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "set_union_by_key")]
        fn set_union<A, B, O>(&self, a: A, b: B, output: O) -> Result<usize>
        where
            A: Input<Self::System, Item: Ordered>,
            B: Input<Self::System, Item = A::Item>,
            O: Output<Self::System, Item = A::Item>,
        {
            self.set_union_by(a, b, output, Less)
        }

        /// [`set_union`](Self::set_union) in the order of `less`.
        ///
        /// ```
        /// # use impel_core as impel;
        /// # use impel::prelude::*;
        /// use impel::ops::Greater;
        ///
        /// let mut out = [0; 6];
        /// let n = Seq.set_union_by(&[3, 2, 2, 1], &[4, 2], &mut out, Greater)?;
        /// assert_eq!(out[..n], [4, 3, 2, 2, 1]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        fn set_union_by<A, B, O, L>(&self, a: A, b: B, output: O, less: L) -> Result<usize>
        where
            A: Input<Self::System>,
            B: Input<Self::System, Item = A::Item>,
            O: Output<Self::System, Item = A::Item>,
            L: OpOn<Self::System, (A::Item, A::Item), Output = bool>,
        {
            let (a, b, output) = (a.into_view(), b.into_view(), output.into_view());
            algorithm::sets::select(self, SetOperation::Union, (&a, &b), &output, less)
        }

        /// Writes the items of `a` that match one of `b`, and gives their number; see
        /// [`set_union`](Self::set_union).
        ///
        /// ```
        /// # use impel_core as impel;
        /// # use impel::prelude::*;
        /// let mut out = [0; 6];
        /// let n = Seq.set_intersection(&[1, 2, 2, 3], &[2, 4], &mut out)?;
        /// assert_eq!(out[..n], [2]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "set_intersection_by_key")]
        fn set_intersection<A, B, O>(&self, a: A, b: B, output: O) -> Result<usize>
        where
            A: Input<Self::System, Item: Ordered>,
            B: Input<Self::System, Item = A::Item>,
            O: Output<Self::System, Item = A::Item>,
        {
            self.set_intersection_by(a, b, output, Less)
        }

        /// [`set_intersection`](Self::set_intersection) in the order of `less`.
        ///
        /// ```
        /// # use impel_core as impel;
        /// # use impel::prelude::*;
        /// use impel::ops::Greater;
        ///
        /// let mut out = [0; 6];
        /// let n = Seq.set_intersection_by(&[3, 2, 2, 1], &[4, 2], &mut out, Greater)?;
        /// assert_eq!(out[..n], [2]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        fn set_intersection_by<A, B, O, L>(&self, a: A, b: B, output: O, less: L) -> Result<usize>
        where
            A: Input<Self::System>,
            B: Input<Self::System, Item = A::Item>,
            O: Output<Self::System, Item = A::Item>,
            L: OpOn<Self::System, (A::Item, A::Item), Output = bool>,
        {
            let (a, b, output) = (a.into_view(), b.into_view(), output.into_view());
            algorithm::sets::select(self, SetOperation::Intersection, (&a, &b), &output, less)
        }

        /// Writes the items of `a` that match none of `b`, and gives their number; see
        /// [`set_union`](Self::set_union).
        ///
        /// ```
        /// # use impel_core as impel;
        /// # use impel::prelude::*;
        /// let mut out = [0; 6];
        /// let n = Seq.set_difference(&[1, 2, 2, 3], &[2, 4], &mut out)?;
        /// assert_eq!(out[..n], [1, 2, 3]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "set_difference_by_key")]
        fn set_difference<A, B, O>(&self, a: A, b: B, output: O) -> Result<usize>
        where
            A: Input<Self::System, Item: Ordered>,
            B: Input<Self::System, Item = A::Item>,
            O: Output<Self::System, Item = A::Item>,
        {
            self.set_difference_by(a, b, output, Less)
        }

        /// [`set_difference`](Self::set_difference) in the order of `less`.
        ///
        /// ```
        /// # use impel_core as impel;
        /// # use impel::prelude::*;
        /// use impel::ops::Greater;
        ///
        /// let mut out = [0; 6];
        /// let n = Seq.set_difference_by(&[3, 2, 2, 1], &[4, 2], &mut out, Greater)?;
        /// assert_eq!(out[..n], [3, 2, 1]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        fn set_difference_by<A, B, O, L>(&self, a: A, b: B, output: O, less: L) -> Result<usize>
        where
            A: Input<Self::System>,
            B: Input<Self::System, Item = A::Item>,
            O: Output<Self::System, Item = A::Item>,
            L: OpOn<Self::System, (A::Item, A::Item), Output = bool>,
        {
            let (a, b, output) = (a.into_view(), b.into_view(), output.into_view());
            algorithm::sets::select(self, SetOperation::Difference, (&a, &b), &output, less)
        }

        /// Writes the items of either sequence that match none of the other, and gives their number; see
        /// [`set_union`](Self::set_union).
        ///
        /// ```
        /// # use impel_core as impel;
        /// # use impel::prelude::*;
        /// let mut out = [0; 6];
        /// let n = Seq.set_symmetric_difference(&[1, 2, 2, 3], &[2, 4], &mut out)?;
        /// assert_eq!(out[..n], [1, 2, 3, 4]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "set_symmetric_difference_by_key")]
        fn set_symmetric_difference<A, B, O>(&self, a: A, b: B, output: O) -> Result<usize>
        where
            A: Input<Self::System, Item: Ordered>,
            B: Input<Self::System, Item = A::Item>,
            O: Output<Self::System, Item = A::Item>,
        {
            self.set_symmetric_difference_by(a, b, output, Less)
        }

        /// [`set_symmetric_difference`](Self::set_symmetric_difference) in the order of `less`.
        ///
        /// ```
        /// # use impel_core as impel;
        /// # use impel::prelude::*;
        /// use impel::ops::Greater;
        ///
        /// let mut out = [0; 6];
        /// let n = Seq.set_symmetric_difference_by(&[3, 2, 2, 1], &[4, 2], &mut out, Greater)?;
        /// assert_eq!(out[..n], [4, 3, 2, 1]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        fn set_symmetric_difference_by<A, B, O, L>(
            &self,
            a: A,
            b: B,
            output: O,
            less: L,
        ) -> Result<usize>
        where
            A: Input<Self::System>,
            B: Input<Self::System, Item = A::Item>,
            O: Output<Self::System, Item = A::Item>,
            L: OpOn<Self::System, (A::Item, A::Item), Output = bool>,
        {
            let (a, b, output) = (a.into_view(), b.into_view(), output.into_view());
            algorithm::sets::select(
                self,
                SetOperation::SymmetricDifference,
                (&a, &b),
                &output,
                less,
            )
        }
    };
}
