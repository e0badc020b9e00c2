//! Scans and reductions of the runs that equal keys form.

macro_rules! by_key_methods {
    () => {
        /// Scans each run of values whose neighbouring keys are equal, in [the combining
        /// order](Self#the-combining-order). A NaN key is a run of its own.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let mut out = [0; 3];
        /// Seq.inclusive_scan_by_key(&[4, 4, 9], &[1, 2, 3], &mut out, Plus)?;
        /// assert_eq!(out, [1, 3, 3]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "InclusiveScanByKey", alias = "InclusiveSumByKey")]
        fn inclusive_scan_by_key<K, V, O, F>(
            &self,
            keys: K,
            values: V,
            output: O,
            op: F,
        ) -> Result<()>
        where
            K: Input<Self::System, Item: Ordered>,
            V: Input<Self::System>,
            O: Output<Self::System, Item = V::Item>,
            F: OpOn<Self::System, (V::Item, V::Item), Output = V::Item>,
        {
            self.inclusive_scan_by_key_by(keys, values, output, Equal, op)
        }

        /// [`inclusive_scan_by_key`](Self::inclusive_scan_by_key) with `equal(earlier, later)` in place
        /// of `==`.
        fn inclusive_scan_by_key_by<K, V, O, C, F>(
            &self,
            keys: K,
            values: V,
            output: O,
            equal: C,
            op: F,
        ) -> Result<()>
        where
            K: Input<Self::System>,
            V: Input<Self::System>,
            O: Output<Self::System, Item = V::Item>,
            C: OpOn<Self::System, (K::Item, K::Item), Output = bool>,
            F: OpOn<Self::System, (V::Item, V::Item), Output = V::Item>,
        {
            let (values, output) = (values.into_view(), output.into_view());
            let runs = (keys.into_view(), equal);
            // SAFETY: the output is an exclusive borrow, which no input overlaps.
            unsafe { primitive::by_key::scan(self, runs, &values, &output, None, &op) }
        }

        /// Writes `init` for the first value of each run of equal keys, and for each of the others
        /// `op(init, r)`, where `r` combines the values before it in its run.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let mut out = [0; 3];
        /// Seq.exclusive_scan_by_key(&[4, 4, 9], &[1, 2, 3], &mut out, 10, Plus)?;
        /// assert_eq!(out, [10, 11, 10]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "ExclusiveScanByKey", alias = "ExclusiveSumByKey")]
        fn exclusive_scan_by_key<K, V, O, F>(
            &self,
            keys: K,
            values: V,
            output: O,
            init: V::Item,
            op: F,
        ) -> Result<()>
        where
            K: Input<Self::System, Item: Ordered>,
            V: Input<Self::System>,
            O: Output<Self::System, Item = V::Item>,
            F: OpOn<Self::System, (V::Item, V::Item), Output = V::Item>,
        {
            self.exclusive_scan_by_key_by(keys, values, output, init, Equal, op)
        }

        /// [`exclusive_scan_by_key`](Self::exclusive_scan_by_key) with `equal(earlier, later)` in place
        /// of `==`.
        fn exclusive_scan_by_key_by<K, V, O, C, F>(
            &self,
            keys: K,
            values: V,
            output: O,
            init: V::Item,
            equal: C,
            op: F,
        ) -> Result<()>
        where
            K: Input<Self::System>,
            V: Input<Self::System>,
            O: Output<Self::System, Item = V::Item>,
            C: OpOn<Self::System, (K::Item, K::Item), Output = bool>,
            F: OpOn<Self::System, (V::Item, V::Item), Output = V::Item>,
        {
            let (values, output) = (values.into_view(), output.into_view());
            let runs = (keys.into_view(), equal);
            // SAFETY: the output is an exclusive borrow, which no input overlaps.
            unsafe { primitive::by_key::scan(self, runs, &values, &output, Some(init), &op) }
        }

        /// [`inclusive_scan_by_key`](Self::inclusive_scan_by_key) over its own values.
        fn inclusive_scan_by_key_in_place<K, V, F>(&self, keys: K, values: V, op: F) -> Result<()>
        where
            K: Input<Self::System, Item: Ordered>,
            V: Input<Self::System> + Output<Self::System>,
            F: OpOn<Self::System, (V::Item, V::Item), Output = V::Item>,
        {
            self.inclusive_scan_by_key_in_place_by(keys, values, Equal, op)
        }

        /// [`inclusive_scan_by_key_in_place`](Self::inclusive_scan_by_key_in_place) with
        /// `equal(earlier, later)` in place of `==`.
        fn inclusive_scan_by_key_in_place_by<K, V, C, F>(
            &self,
            keys: K,
            values: V,
            equal: C,
            op: F,
        ) -> Result<()>
        where
            K: Input<Self::System>,
            V: Input<Self::System> + Output<Self::System>,
            C: OpOn<Self::System, (K::Item, K::Item), Output = bool>,
            F: OpOn<Self::System, (V::Item, V::Item), Output = V::Item>,
        {
            let values = values.into_view();
            let runs = (keys.into_view(), equal);
            // SAFETY: the input and the output are one view.
            unsafe { primitive::by_key::scan(self, runs, &values, &values, None, &op) }
        }

        /// [`exclusive_scan_by_key`](Self::exclusive_scan_by_key) over its own values.
        fn exclusive_scan_by_key_in_place<K, V, F>(
            &self,
            keys: K,
            values: V,
            init: V::Item,
            op: F,
        ) -> Result<()>
        where
            K: Input<Self::System, Item: Ordered>,
            V: Input<Self::System> + Output<Self::System>,
            F: OpOn<Self::System, (V::Item, V::Item), Output = V::Item>,
        {
            self.exclusive_scan_by_key_in_place_by(keys, values, init, Equal, op)
        }

        /// [`exclusive_scan_by_key_in_place`](Self::exclusive_scan_by_key_in_place) with
        /// `equal(earlier, later)` in place of `==`.
        fn exclusive_scan_by_key_in_place_by<K, V, C, F>(
            &self,
            keys: K,
            values: V,
            init: V::Item,
            equal: C,
            op: F,
        ) -> Result<()>
        where
            K: Input<Self::System>,
            V: Input<Self::System> + Output<Self::System>,
            C: OpOn<Self::System, (K::Item, K::Item), Output = bool>,
            F: OpOn<Self::System, (V::Item, V::Item), Output = V::Item>,
        {
            let values = values.into_view();
            let runs = (keys.into_view(), equal);
            // SAFETY: the input and the output are one view.
            unsafe { primitive::by_key::scan(self, runs, &values, &values, Some(init), &op) }
        }

        /// Writes the first key and the total of each run of equal keys, and gives the number of runs.
        /// A total has the bits of the last item of its run in
        /// [`inclusive_scan_by_key`](Self::inclusive_scan_by_key).
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let (mut keys, mut sums) = ([0; 3], [0; 3]);
        /// let runs = Seq.reduce_by_key(&[4, 4, 9], &[1, 2, 5], &mut keys, &mut sums, Plus)?;
        /// assert_eq!((&keys[..runs], &sums[..runs]), (&[4, 9][..], &[3, 5][..]));
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "ReduceByKey")]
        fn reduce_by_key<K, V, L, O, F>(
            &self,
            keys: K,
            values: V,
            out_keys: L,
            out_values: O,
            op: F,
        ) -> Result<usize>
        where
            K: Input<Self::System, Item: Ordered>,
            V: Input<Self::System>,
            L: Output<Self::System, Item = K::Item>,
            O: Output<Self::System, Item = V::Item>,
            F: OpOn<Self::System, (V::Item, V::Item), Output = V::Item>,
        {
            self.reduce_by_key_by(keys, values, out_keys, out_values, Equal, op)
        }

        /// [`reduce_by_key`](Self::reduce_by_key) with `equal(earlier, later)` in place of `==`.
        fn reduce_by_key_by<K, V, L, O, C, F>(
            &self,
            keys: K,
            values: V,
            out_keys: L,
            out_values: O,
            equal: C,
            op: F,
        ) -> Result<usize>
        where
            K: Input<Self::System>,
            V: Input<Self::System>,
            L: Output<Self::System, Item = K::Item>,
            O: Output<Self::System, Item = V::Item>,
            C: OpOn<Self::System, (K::Item, K::Item), Output = bool>,
            F: OpOn<Self::System, (V::Item, V::Item), Output = V::Item>,
        {
            let outputs = (&out_keys.into_view(), &out_values.into_view());
            let runs = (&keys.into_view(), equal);
            primitive::by_key::reduce(self, runs, &values.into_view(), outputs, &op)
        }

        /// Writes the first item and the length of each run of equal items, and gives the number of
        /// runs.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let (mut items, mut counts) = ([0; 2], [0u32; 2]);
        /// Seq.run_length_encode(&[4, 4, 9], &mut items, &mut counts)?;
        /// assert_eq!((items, counts), ([4, 9], [2, 1]));
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "DeviceRunLengthEncode")]
        fn run_length_encode<I, O, N>(&self, input: I, out_items: O, out_counts: N) -> Result<usize>
        where
            I: Input<Self::System, Item: Ordered>,
            O: Output<Self::System, Item = I::Item>,
            N: Output<Self::System, Item: IndexType>,
        {
            self.run_length_encode_by(input, out_items, out_counts, Equal)
        }

        /// [`run_length_encode`](Self::run_length_encode) with `equal(earlier, later)` in place of
        /// `==`.
        fn run_length_encode_by<I, O, N, C>(
            &self,
            input: I,
            out_items: O,
            out_counts: N,
            equal: C,
        ) -> Result<usize>
        where
            I: Input<Self::System>,
            O: Output<Self::System, Item = I::Item>,
            N: Output<Self::System, Item: IndexType>,
            C: OpOn<Self::System, (I::Item, I::Item), Output = bool>,
        {
            let outputs = (&out_items.into_view(), &out_counts.into_view());
            algorithm::by_key::run_length_encode(self, (&input.into_view(), equal), outputs)
        }
    };
}
