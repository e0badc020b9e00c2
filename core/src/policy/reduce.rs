//! Reductions, counts and extremes.

macro_rules! reduce_methods {
    () => {
        /// Combines `init` and all the items, in [the combining order](Self#the-combining-order). The
        /// result has the bits of the last item of [`inclusive_scan_from`](Self::inclusive_scan_from).
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// assert_eq!(Seq.reduce(counting(1..101), 0, Plus)?, 5050);
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "DeviceReduce", alias = "transform_reduce")]
        fn reduce<I, F>(&self, input: I, init: I::Item, op: F) -> Result<I::Item>
        where
            I: Input<Self::System>,
            F: OpOn<Self::System, (I::Item, I::Item), Output = I::Item>,
        {
            Ok(primitive::reduce::reduce(self, &input.into_view(), Some(init), &op)?
                .unwrap_or(init))
        }

        /// Combines all the items, or gives `None` if there are none.
        fn reduce_unseeded<I, F>(&self, input: I, op: F) -> Result<Option<I::Item>>
        where
            I: Input<Self::System>,
            F: OpOn<Self::System, (I::Item, I::Item), Output = I::Item>,
        {
            primitive::reduce::reduce(self, &input.into_view(), None, &op)
        }

        /// Writes the result of [`reduce`](Self::reduce) to an output of one item, so that it stays
        /// on the device.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let mut sums = Seq.vector(2)?;
        /// Seq.reduce_into(&[3, 1, 4], sums.slice_mut(1..2), 0, Plus)?;
        /// assert_eq!(sums.to_vec()?, [0, 8]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        fn reduce_into<I, O, F>(&self, input: I, output: O, init: I::Item, op: F) -> Result<()>
        where
            I: Input<Self::System>,
            O: Output<Self::System, Item = I::Item>,
            F: OpOn<Self::System, (I::Item, I::Item), Output = I::Item>,
        {
            primitive::reduce::reduce_into(self, &input.into_view(), &output.into_view(), init, &op)
        }

        /// The number of items for which `pred` holds.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// assert_eq!(Seq.count_if(&[3, 1, 4], op!(|x| x > 2))?, 2);
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "count")]
        fn count_if<I, F>(&self, input: I, pred: F) -> Result<usize>
        where
            I: Input<Self::System>,
            F: OpOn<Self::System, (I::Item,), Output = bool>,
        {
            primitive::search::count(self, &Map { inner: input.into_view(), op: pred })
        }

        /// The position and value of the least item, or `None` if there are none. Ties go to the
        /// earlier item, and NaNs are passed over unless all items are NaN.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// assert_eq!(Seq.min_element(&[f32::NAN, 1.0, 4.0, 1.0])?, Some((1, 1.0)));
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "ArgMin")]
        fn min_element<I>(&self, input: I) -> Result<Option<(usize, I::Item)>>
        where
            I: Input<Self::System, Item: Ordered>,
        {
            self.min_element_by(input, Less)
        }

        /// [`min_element`](Self::min_element) in the order of `less`.
        fn min_element_by<I, C>(&self, input: I, less: C) -> Result<Option<(usize, I::Item)>>
        where
            I: Input<Self::System>,
            C: OpOn<Self::System, (I::Item, I::Item), Output = bool>,
        {
            algorithm::reduce::extreme::<false, _>(self, input.into_view(), less)
        }

        /// The position and value of the greatest item, with ties and NaNs as for
        /// [`min_element`](Self::min_element).
        #[doc(alias = "ArgMax")]
        fn max_element<I>(&self, input: I) -> Result<Option<(usize, I::Item)>>
        where
            I: Input<Self::System, Item: Ordered>,
        {
            self.max_element_by(input, LessOrNan)
        }

        /// [`max_element`](Self::max_element) in the order of `less`.
        fn max_element_by<I, C>(&self, input: I, less: C) -> Result<Option<(usize, I::Item)>>
        where
            I: Input<Self::System>,
            C: OpOn<Self::System, (I::Item, I::Item), Output = bool>,
        {
            algorithm::reduce::extreme::<true, _>(self, input.into_view(), less)
        }

        /// [`min_element`](Self::min_element) and [`max_element`](Self::max_element) in one pass.
        fn minmax_element<I>(&self, input: I) -> Result<Option<(Placed<I::Item>, Placed<I::Item>)>>
        where
            I: Input<Self::System, Item: Ordered>,
        {
            algorithm::reduce::both_extremes(self, input.into_view(), &Less, &LessOrNan)
        }

        /// [`minmax_element`](Self::minmax_element) in the order of `less`.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// assert_eq!(Seq.minmax_element_by(&[3, 1, 4], op!(|a, b| a > b))?, Some(((2, 4), (1, 1))));
        /// # Ok::<(), impel::Error>(())
        /// ```
        fn minmax_element_by<I, C>(
            &self,
            input: I,
            less: C,
        ) -> Result<Option<(Placed<I::Item>, Placed<I::Item>)>>
        where
            I: Input<Self::System>,
            C: OpOn<Self::System, (I::Item, I::Item), Output = bool>,
        {
            algorithm::reduce::both_extremes(self, input.into_view(), &less, &less)
        }
    };
}
