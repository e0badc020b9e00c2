//! Selections and partitions.

macro_rules! select_methods {
    () => {
        /// Copies the items for which `pred` holds, in order, and gives their number.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let mut out = [0; 4];
        /// let kept = Seq.copy_if(&[3, 1, 4, 1], &mut out, op!(|x| x > 1))?;
        /// assert_eq!(out[..kept], [3, 4]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "DeviceSelect", alias = "remove_copy", alias = "remove_copy_if")]
        fn copy_if<I, O, F>(&self, input: I, output: O, pred: F) -> Result<usize>
        where
            I: Input<Self::System>,
            O: Output<Self::System, Item = I::Item>,
            F: OpOn<Self::System, (I::Item,), Output = bool>,
        {
            Ok(self.partition_copy(input, output, discard(), pred)?.0)
        }

        /// The items for which `pred` holds, in a new vector. It reads them twice, to allocate no more
        /// than it needs.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// assert_eq!(Seq.filter(counting(0..7), op!(|x| x % 3 == 0))?.to_vec()?, [0, 3, 6]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        fn filter<I, F>(&self, input: I, pred: F) -> Result<Vector<I::Item, Self::System>>
        where
            I: Input<Self::System>,
            F: OpOn<Self::System, (I::Item,), Output = bool>,
        {
            algorithm::select::filter(self, input.into_view(), pred)
        }

        /// Moves the items for which `pred` fails to the front, in order, and gives their number. The
        /// places after those hold valid but unspecified items.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let mut data = [3, 1, 4, 1];
        /// let kept = Seq.remove_if(&mut data, op!(|x| x == 1))?;
        /// assert_eq!(data[..kept], [3, 4]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "remove")]
        fn remove_if<D, F>(&self, data: D, pred: F) -> Result<usize>
        where
            D: Input<Self::System> + Output<Self::System>,
            F: OpOn<Self::System, (D::Item,), Output = bool>,
        {
            primitive::select::remove_if(self, &data.into_view(), pred)
        }

        /// Moves the items for which `pred` holds before the others, and gives their number. Both parts
        /// keep their order. It takes scratch the size of the data.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let mut data = [3, 2, 1, 4];
        /// assert_eq!(Seq.partition(&mut data, op!(|x| x % 2 == 0))?, 2);
        /// assert_eq!(data, [2, 4, 3, 1]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "stable_partition")]
        fn partition<D, F>(&self, data: D, pred: F) -> Result<usize>
        where
            D: Input<Self::System> + Output<Self::System>,
            F: OpOn<Self::System, (D::Item,), Output = bool>,
        {
            algorithm::select::partition(self, &data.into_view(), pred)
        }

        /// [`remove_if`](Self::remove_if) of the items whose flags are set.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let mut data = [3, 1, 4];
        /// let kept = Seq.remove_flagged(&mut data, &[true, false, false])?;
        /// assert_eq!(data[..kept], [1, 4]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "Flagged")]
        fn remove_flagged<D, G>(&self, data: D, flags: G) -> Result<usize>
        where
            D: Input<Self::System> + Output<Self::System>,
            G: Input<Self::System, Item = bool>,
        {
            algorithm::select::remove_flagged(self, &data.into_view(), flags.into_view())
        }

        /// [`partition`](Self::partition), with the items whose flags are set going first.
        fn partition_flagged<D, G>(&self, data: D, flags: G) -> Result<usize>
        where
            D: Input<Self::System> + Output<Self::System>,
            G: Input<Self::System, Item = bool>,
        {
            let data = data.into_view();
            let items = algorithm::select::flagged(&data, flags.into_view())?;
            algorithm::select::partition_tagged(self, &data, &items)
        }

        /// Copies the items for which `pred` holds to `yes` and the others to `no`, in order, and gives
        /// the two numbers.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let (mut even, mut odd) = ([0; 1], [0; 2]);
        /// assert_eq!(Seq.partition_copy(&[3, 2, 1], &mut even, &mut odd, op!(|x| x % 2 == 0))?, (1, 2));
        /// assert_eq!((even, odd), ([2], [3, 1]));
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "DevicePartition", alias = "stable_partition_copy")]
        fn partition_copy<I, Y, N, F>(
            &self,
            input: I,
            yes: Y,
            no: N,
            pred: F,
        ) -> Result<(usize, usize)>
        where
            I: Input<Self::System>,
            Y: Output<Self::System, Item = I::Item>,
            N: Output<Self::System, Item = I::Item>,
            F: OpOn<Self::System, (I::Item,), Output = bool>,
        {
            let (yes, no) = (yes.into_view(), no.into_view());
            algorithm::select::partition_copy(self, input.into_view(), &yes, &no, pred)
        }

        /// Moves the first of each run of equal items to the front, in order, and gives their number.
        /// The places after those hold valid but unspecified items.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let mut data = [4, 4, 9, 4];
        /// let kept = Seq.unique(&mut data)?;
        /// assert_eq!(data[..kept], [4, 9, 4]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "Unique")]
        fn unique<D>(&self, data: D) -> Result<usize>
        where
            D: Input<Self::System, Item: Ordered> + Output<Self::System>,
        {
            self.unique_by(data, Equal)
        }

        /// [`unique`](Self::unique) with `equal(earlier, later)` in place of `==`.
        fn unique_by<D, C>(&self, data: D, equal: C) -> Result<usize>
        where
            D: Input<Self::System> + Output<Self::System>,
            C: OpOn<Self::System, (D::Item, D::Item), Output = bool>,
        {
            algorithm::select::unique(self, &data.into_view(), equal)
        }

        /// Copies the first of each run of equal items, and gives their number. With
        /// [`discard`](crate::view::discard) as the output, it counts the runs.
        #[doc(alias = "unique_count")]
        fn unique_copy<I, O>(&self, input: I, output: O) -> Result<usize>
        where
            I: Input<Self::System, Item: Ordered>,
            O: Output<Self::System, Item = I::Item>,
        {
            self.unique_copy_by(input, output, Equal)
        }

        /// [`unique_copy`](Self::unique_copy) with `equal(earlier, later)` in place of `==`.
        fn unique_copy_by<I, O, C>(&self, input: I, output: O, equal: C) -> Result<usize>
        where
            I: Input<Self::System>,
            O: Output<Self::System, Item = I::Item>,
            C: OpOn<Self::System, (I::Item, I::Item), Output = bool>,
        {
            algorithm::select::unique_copy(self, input.into_view(), &output.into_view(), equal)
        }

        /// [`unique`](Self::unique) of the keys, with each value moving as its key does.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let (mut keys, mut values) = ([4, 4, 9], [1, 2, 3]);
        /// let kept = Seq.unique_by_key(&mut keys, &mut values)?;
        /// assert_eq!((&keys[..kept], &values[..kept]), (&[4, 9][..], &[1, 3][..]));
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "UniqueByKey")]
        fn unique_by_key<K, V>(&self, keys: K, values: V) -> Result<usize>
        where
            K: Input<Self::System, Item: Ordered> + Output<Self::System>,
            V: Input<Self::System> + Output<Self::System>,
        {
            self.unique_by_key_by(keys, values, Equal)
        }

        /// [`unique_by_key`](Self::unique_by_key) with `equal(earlier, later)` in place of `==`.
        fn unique_by_key_by<K, V, C>(&self, keys: K, values: V, equal: C) -> Result<usize>
        where
            K: Input<Self::System> + Output<Self::System>,
            V: Input<Self::System> + Output<Self::System>,
            C: OpOn<Self::System, (K::Item, K::Item), Output = bool>,
        {
            algorithm::select::unique_by_key(self, &keys.into_view(), &values.into_view(), equal)
        }
    };
}
