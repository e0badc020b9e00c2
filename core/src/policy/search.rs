//! Searches, which stop early.

macro_rules! search_methods {
    () => {
        /// The position of the first item for which `pred` holds.
        ///
        /// It stops early, as do the searches built on it: the work is in proportion to that position.
        /// `pred` may still see some later items.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// assert_eq!(Seq.find_if(counting(0..u64::MAX), op!(|x| x * x > 50))?, Some(8));
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "find", alias = "find_if_not", alias = "FindIf")]
        fn find_if<I, F>(&self, input: I, pred: F) -> Result<Option<usize>>
        where
            I: Input<Self::System>,
            F: OpOn<Self::System, (I::Item,), Output = bool>,
        {
            primitive::search::find(self, &Map { inner: input.into_view(), op: pred })
        }

        /// Whether `pred` holds for some item. It stops early.
        fn any_of<I, F>(&self, input: I, pred: F) -> Result<bool>
        where
            I: Input<Self::System>,
            F: OpOn<Self::System, (I::Item,), Output = bool>,
        {
            Ok(self.find_if(input, pred)?.is_some())
        }

        /// Whether `pred` holds for no item. It stops early.
        fn none_of<I, F>(&self, input: I, pred: F) -> Result<bool>
        where
            I: Input<Self::System>,
            F: OpOn<Self::System, (I::Item,), Output = bool>,
        {
            Ok(self.find_if(input, pred)?.is_none())
        }

        /// Whether `pred` holds for every item. It stops early.
        fn all_of<I, F>(&self, input: I, pred: F) -> Result<bool>
        where
            I: Input<Self::System>,
            F: OpOn<Self::System, (I::Item,), Output = bool>,
        {
            Ok(primitive::search::find_unset(self, Map { inner: input.into_view(), op: pred })?
                .is_none())
        }

        /// Whether two sequences have the same length and equal items. It stops early.
        fn equal<A, B>(&self, a: A, b: B) -> Result<bool>
        where
            A: Input<Self::System, Item: Ordered>,
            B: Input<Self::System, Item = A::Item>,
        {
            self.equal_by(a, b, Equal)
        }

        /// [`equal`](Self::equal) with `equal` in place of `==`.
        fn equal_by<A, B, C>(&self, a: A, b: B, equal: C) -> Result<bool>
        where
            A: Input<Self::System>,
            B: Input<Self::System>,
            C: OpOn<Self::System, (A::Item, B::Item), Output = bool>,
        {
            algorithm::search::equal(self, a.into_view(), b.into_view(), equal)
        }

        /// The first position at which two sequences differ, which is the end of the shorter if that is
        /// how. It stops early.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// assert_eq!(Seq.mismatch(&[1, 2, 3], &[1, 5, 3])?, Some(1));
        /// # Ok::<(), impel::Error>(())
        /// ```
        fn mismatch<A, B>(&self, a: A, b: B) -> Result<Option<usize>>
        where
            A: Input<Self::System, Item: Ordered>,
            B: Input<Self::System, Item = A::Item>,
        {
            self.mismatch_by(a, b, Equal)
        }

        /// [`mismatch`](Self::mismatch) with `equal` in place of `==`.
        fn mismatch_by<A, B, C>(&self, a: A, b: B, equal: C) -> Result<Option<usize>>
        where
            A: Input<Self::System>,
            B: Input<Self::System>,
            C: OpOn<Self::System, (A::Item, B::Item), Output = bool>,
        {
            algorithm::search::mismatch(self, a.into_view(), b.into_view(), equal)
        }

        /// Whether the items for which `pred` holds all come before the others. It stops early.
        fn is_partitioned<I, F>(&self, input: I, pred: F) -> Result<bool>
        where
            I: Input<Self::System>,
            F: OpOn<Self::System, (I::Item,), Output = bool>,
        {
            algorithm::search::is_partitioned(self, Map { inner: input.into_view(), op: pred })
        }

        /// The position of the first item for which `pred` fails, by binary search. If the input is not
        /// partitioned, it is some position up to the length.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// assert_eq!(Seq.partition_point(&[4, 2, 1], op!(|x| x % 2 == 0))?, 2);
        /// # Ok::<(), impel::Error>(())
        /// ```
        fn partition_point<I, F>(&self, input: I, pred: F) -> Result<usize>
        where
            I: Input<Self::System>,
            F: OpOn<Self::System, (I::Item,), Output = bool>,
        {
            algorithm::search::partition_point(self, input.into_view(), pred)
        }
    };
}
