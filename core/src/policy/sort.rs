//! Sorts and shuffles.

macro_rules! sort_methods {
    () => {
        /// Sorts into ascending order. Like every sort here it is stable. Floats go in the order of
        /// [`Ordered`]: the two zeros tie, and NaNs come last with their bits kept.
        ///
        /// Keys of up to 16 bytes are sorted by their digits. It takes scratch of at most the data's size
        /// and a tenth, and a lack of that leaves the data as it was.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let mut data = [3.0, f32::NAN, -1.0];
        /// Seq.sort(&mut data)?;
        /// assert!(data[..2] == [-1.0, 3.0] && data[2].is_nan());
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(
            alias = "stable_sort",
            alias = "DeviceRadixSort",
            alias = "DeviceMergeSort",
            alias = "SortKeys"
        )]
        fn sort<D>(&self, data: D) -> Result<()>
        where
            D: Input<Self::System, Item: Ordered> + Output<Self::System>,
        {
            self.sort_by(data, Less)
        }

        /// [`sort`](Self::sort) in the order of `less`, which says whether its first argument goes before
        /// its second. [`Less`] and [`Greater`](crate::ops::Greater) sort by digits, and any other by
        /// merging, which takes several times as long: see [`sort_on`](Self::sort_on).
        ///
        /// If `less` is no strict weak order, the data ends in some arrangement of its items, or the call
        /// fails with [`BrokenOrder`](crate::Error::BrokenOrder) and leaves it as it was. If it panics or
        /// faults, the data holds valid items, but may have lost some and hold others twice.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// use impel::ops::Greater;
        ///
        /// let mut data = [3, 1, 4];
        /// Seq.sort_by(&mut data, Greater)?;
        /// assert_eq!(data, [4, 3, 1]);
        /// Seq.sort_by(&mut data, op!(|a, b| a % 2 > b % 2))?;
        /// assert_eq!(data, [3, 1, 4]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        fn sort_by<D, L>(&self, data: D, less: L) -> Result<()>
        where
            D: Input<Self::System> + Output<Self::System>,
            L: OpOn<Self::System, (D::Item, D::Item), Output = bool>,
        {
            primitive::sort::sort(self, &data.into_view(), &Whole, &by(less))
        }

        /// Sorts by the key that `key` gives for each item. It may be called several times for an item.
        /// A panic or fault in it is as one in the comparator of [`sort_by`](Self::sort_by).
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let mut data = [-3i32, 1, -2];
        /// Seq.sort_on(&mut data, op!(|x| x.abs()))?;
        /// assert_eq!(data, [1, -2, -3]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        fn sort_on<D, K>(&self, data: D, key: K) -> Result<()>
        where
            D: Input<Self::System> + Output<Self::System>,
            K: OpOn<Self::System, (D::Item,), Output: Ordered>,
        {
            self.sort_on_by(data, Less, key)
        }

        /// [`sort_on`](Self::sort_on) in the order of `less`.
        fn sort_on_by<D, K, L>(&self, data: D, less: L, key: K) -> Result<()>
        where
            D: Input<Self::System> + Output<Self::System>,
            K: OpOn<Self::System, (D::Item,)>,
            L: OpOn<Self::System, (K::Output, K::Output), Output = bool>,
        {
            primitive::sort::sort(self, &data.into_view(), &Whole, &By(key, less))
        }

        /// Sorts `keys`, and moves each of `values` with its key. Large values are not moved until their
        /// places are known.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let (mut keys, mut values) = ([2, 1, 2], [0.5, 1.5, 2.5]);
        /// Seq.sort_by_key(&mut keys, &mut values)?;
        /// assert_eq!((keys, values), ([1, 2, 2], [1.5, 0.5, 2.5]));
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "stable_sort_by_key", alias = "SortPairs")]
        fn sort_by_key<K, V>(&self, keys: K, values: V) -> Result<()>
        where
            K: Input<Self::System, Item: Ordered> + Output<Self::System>,
            V: Input<Self::System> + Output<Self::System>,
        {
            self.sort_by_key_by(keys, values, Less)
        }

        /// [`sort_by_key`](Self::sort_by_key) in the order of `less`.
        fn sort_by_key_by<K, V, L>(&self, keys: K, values: V, less: L) -> Result<()>
        where
            K: Input<Self::System> + Output<Self::System>,
            V: Input<Self::System> + Output<Self::System>,
            L: OpOn<Self::System, (K::Item, K::Item), Output = bool>,
        {
            primitive::sort::sort_by_key(self, (keys.into_view(), values.into_view()), &Whole, less)
        }

        /// Writes the position of the least item, then that of the next, and so on. It sorts a copy of the
        /// items with their positions, and so takes scratch of twice their size.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let mut order = [0u32; 3];
        /// Seq.argsort(&[30, 10, 20], &mut order)?;
        /// assert_eq!(order, [1, 2, 0]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        fn argsort<I, O>(&self, input: I, output: O) -> Result<()>
        where
            I: Input<Self::System, Item: Ordered>,
            O: Output<Self::System, Item: IndexType>,
        {
            self.argsort_by(input, output, Less)
        }

        /// [`argsort`](Self::argsort) in the order of `less`.
        fn argsort_by<I, O, L>(&self, input: I, output: O, less: L) -> Result<()>
        where
            I: Input<Self::System>,
            O: Output<Self::System, Item: IndexType>,
            L: OpOn<Self::System, (I::Item, I::Item), Output = bool>,
        {
            algorithm::sort::argsort(self, &input.into_view(), &output.into_view(), &less)
        }

        /// Sorts each segment between offsets; see [`segmented_reduce`](Self::segmented_reduce). Items
        /// outside the segments stay where they are, and bad offsets are found before any item moves. It
        /// waits even under `nosync()`.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let mut data = [3, 1, 4, 2, 0];
        /// Seq.segmented_sort(&mut data, &[0u32, 2, 5])?;
        /// assert_eq!(data, [1, 3, 0, 2, 4]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "DeviceSegmentedSort", alias = "DeviceSegmentedRadixSort")]
        fn segmented_sort<D, I>(&self, data: D, offsets: I) -> Result<()>
        where
            D: Input<Self::System, Item: Ordered> + Output<Self::System>,
            I: Input<Self::System, Item: IndexType>,
        {
            self.segmented_sort_by(data, offsets, Less)
        }

        /// [`segmented_sort`](Self::segmented_sort) in the order of `less`.
        fn segmented_sort_by<D, I, L>(&self, data: D, offsets: I, less: L) -> Result<()>
        where
            D: Input<Self::System> + Output<Self::System>,
            I: Input<Self::System, Item: IndexType>,
            L: OpOn<Self::System, (D::Item, D::Item), Output = bool>,
        {
            let segments = primitive::sort::segments(self, offsets.into_view())?;
            primitive::sort::sort(self, &data.into_view(), &segments, &by(less))
        }

        /// [`sort_by_key`](Self::sort_by_key) of each segment, as in
        /// [`segmented_sort`](Self::segmented_sort).
        fn segmented_sort_by_key<K, V, I>(&self, keys: K, values: V, offsets: I) -> Result<()>
        where
            K: Input<Self::System, Item: Ordered> + Output<Self::System>,
            V: Input<Self::System> + Output<Self::System>,
            I: Input<Self::System, Item: IndexType>,
        {
            self.segmented_sort_by_key_by(keys, values, offsets, Less)
        }

        /// [`segmented_sort_by_key`](Self::segmented_sort_by_key) in the order of `less`.
        fn segmented_sort_by_key_by<K, V, I, L>(
            &self,
            keys: K,
            values: V,
            offsets: I,
            less: L,
        ) -> Result<()>
        where
            K: Input<Self::System> + Output<Self::System>,
            V: Input<Self::System> + Output<Self::System>,
            I: Input<Self::System, Item: IndexType>,
            L: OpOn<Self::System, (K::Item, K::Item), Output = bool>,
        {
            let segments = primitive::sort::segments(self, offsets.into_view())?;
            let pairs = (keys.into_view(), values.into_view());
            primitive::sort::sort_by_key(self, pairs, &segments, less)
        }

        /// Fills `output` with the largest items, largest first. Of items that tie, the earlier comes
        /// first, and NaNs come before all numbers. An output longer than the input is an error.
        /// For their positions too, use [`top_k_along`](Self::top_k_along) with `Axis::new(&[len], 0)`.
        ///
        /// For a few items of many, it reads the input once or twice and sorts little more than the result.
        /// For more than a quarter of the input, or a short one, it works on a copy, and so takes scratch of up to
        /// twice the input's size and a tenth. An output of `discard()` takes no items. It waits even
        /// under `nosync()`.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let mut best = [0; 2];
        /// Seq.top_k(&[3, 1, 4, 1, 5], &mut best)?;
        /// assert_eq!(best, [5, 4]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "DeviceTopK", alias = "partial_sort")]
        fn top_k<I, O>(&self, input: I, output: O) -> Result<()>
        where
            I: Input<Self::System, Item: Ordered>,
            O: Output<Self::System, Item = I::Item>,
        {
            self.top_k_by(input, output, Less)
        }

        /// [`top_k`](Self::top_k) in the order of `less`. So `a < b` gives the largest items, and `a > b` the smallest.
        fn top_k_by<I, O, L>(&self, input: I, output: O, less: L) -> Result<()>
        where
            I: Input<Self::System>,
            O: Output<Self::System, Item = I::Item>,
            L: OpOn<Self::System, (I::Item, I::Item), Output = bool>,
        {
            algorithm::sort::top_k(self, &input.into_view(), &output.into_view(), less)
        }

        /// The item that [`sort`](Self::sort) would put at position `n`. An `n` past the end is an
        /// [`IndexOutOfRange`](crate::Error::IndexOutOfRange) error.
        ///
        /// It reads a long input twice, and sorts only a small part of it. If many items tie with the result, it
        /// reads twice more and copies those. It sorts a copy of a short input, of items over 128 bytes, and in the
        /// rare case that its sample misleads.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// assert_eq!(Seq.nth_smallest(&[9, 1, 4, 7, 2], 2)?, 4);
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(
            alias = "nth_element",
            alias = "median",
            alias = "select_nth_unstable",
            alias = "kthvalue"
        )]
        fn nth_smallest<I>(&self, input: I, n: usize) -> Result<I::Item>
        where
            I: Input<Self::System, Item: Ordered>,
        {
            self.nth_smallest_by(input, n, Less)
        }

        /// [`nth_smallest`](Self::nth_smallest) in the order of `less`.
        fn nth_smallest_by<I, L>(&self, input: I, n: usize, less: L) -> Result<I::Item>
        where
            I: Input<Self::System>,
            L: OpOn<Self::System, (I::Item, I::Item), Output = bool>,
        {
            algorithm::sort::nth_smallest(self, &input.into_view(), n, &less)
        }

        /// Whether no item goes before the one ahead of it. It stops early.
        fn is_sorted<I>(&self, input: I) -> Result<bool>
        where
            I: Input<Self::System, Item: Ordered>,
        {
            self.is_sorted_by(input, Less)
        }

        /// [`is_sorted`](Self::is_sorted) in the order of `less`.
        fn is_sorted_by<I, L>(&self, input: I, less: L) -> Result<bool>
        where
            I: Input<Self::System>,
            L: OpOn<Self::System, (I::Item, I::Item), Output = bool>,
        {
            let input = input.into_view();
            Ok(input.len() == algorithm::search::sorted_until(self, input, less)?)
        }

        /// The length of the longest prefix that is sorted.
        fn is_sorted_until<I>(&self, input: I) -> Result<usize>
        where
            I: Input<Self::System, Item: Ordered>,
        {
            self.is_sorted_until_by(input, Less)
        }

        /// [`is_sorted_until`](Self::is_sorted_until) in the order of `less`.
        fn is_sorted_until_by<I, L>(&self, input: I, less: L) -> Result<usize>
        where
            I: Input<Self::System>,
            L: OpOn<Self::System, (I::Item, I::Item), Output = bool>,
        {
            algorithm::search::sorted_until(self, input.into_view(), less)
        }

        /// Puts the items in a random order. The permutation depends on the seed and the length alone, on
        /// every backend and in every release. It is not for cryptography. It takes scratch the size of the
        /// data.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let (mut cards, mut names) = ([0, 1, 2, 3], [10, 11, 12, 13]);
        /// Seq.shuffle(&mut cards, 7)?;
        /// Seq.shuffle(&mut names, 7)?;
        /// assert_eq!(cards.map(|card| card + 10), names);
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "shuffle_copy")]
        fn shuffle<D>(&self, data: D, seed: u64) -> Result<()>
        where
            D: Input<Self::System> + Output<Self::System>,
        {
            algorithm::sort::shuffle(self, &data.into_view(), seed)
        }
    };
}
