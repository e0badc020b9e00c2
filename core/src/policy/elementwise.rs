//! Algorithms that treat each item alone, or with one other.

macro_rules! elementwise_methods {
    () => {
        /// Writes `op` of each item. For two inputs, [`zip`](crate::view::zip) them.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let mut out = [0; 3];
        /// Seq.transform(&[1, 2, 3], &mut out, op!(|x| x * x))?;
        /// assert_eq!(out, [1, 4, 9]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "DeviceTransform", alias = "transform_n")]
        fn transform<I, O, F>(&self, input: I, output: O, op: F) -> Result<()>
        where
            I: Input<Self::System>,
            O: Output<Self::System>,
            F: OpOn<Self::System, (I::Item,), Output = O::Item>,
        {
            let results = Map { inner: input.into_view(), op };
            primitive::elementwise::copy(self, &results, &output.into_view())
        }

        /// Replaces each item with `op` of it.
        fn transform_in_place<D, F>(&self, data: D, op: F) -> Result<()>
        where
            D: Input<Self::System> + Output<Self::System>,
            F: OpOn<Self::System, (D::Item,), Output = D::Item>,
        {
            primitive::elementwise::update(self, &data.into_view(), &op)
        }

        /// Replaces each `data[i]` with `op(input[i], data[i])`.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let (a, mut y) = (2, [10, 20]);
        /// Seq.update(&[1, 2], &mut y, op!(|x, y| a * x + y))?;
        /// assert_eq!(y, [12, 24]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "axpy")]
        fn update<I, D, F>(&self, input: I, data: D, op: F) -> Result<()>
        where
            I: Input<Self::System>,
            D: Input<Self::System> + Output<Self::System>,
            F: OpOn<Self::System, (I::Item, D::Item), Output = D::Item>,
        {
            primitive::elementwise::update_from(self, input.into_view(), data.into_view(), op)
        }

        /// Runs `body` exactly once for each item, in any order. A part that is borrowed `&mut` arrives
        /// as `&mut`, and any other by value. To write elsewhere, a body captures an
        /// [`atomic`](crate::view::SinkExt::atomic) or a [`shared_mut`](crate::view::SinkExt::shared_mut).
        /// One that waits for another item may never end.
        ///
        /// `map`, `gather`, `pairs` and `chain` always give values. So a generic `Input`, whose items might
        /// be borrowed, is passed as `input.map(op!(|item| item))`.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let (mut x, mut r) = ([0, 0], [5, 5]);
        /// Seq.for_each(zip((&[1, 2], &mut x, &mut r)), op!(|(p, x, r)| { *x += 2 * p; *r -= p; }))?;
        /// assert_eq!((x, r), ([2, 4], [4, 3]));
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "DeviceFor", alias = "for_each_n")]
        fn for_each<'a, I, F>(&self, items: I, body: F) -> Result<()>
        where
            I: Input<Self::System> + 'a,
            F: Body<Self::System, <I::View as View>::Lent<'a>>,
        {
            primitive::elementwise::for_each(self, items.into_view(), body)
        }

        /// Writes each item of a view. To move data between systems, use [`copy`](crate::copy).
        #[doc(alias = "copy_n", alias = "uninitialized_copy")]
        fn copy<I, O>(&self, input: I, output: O) -> Result<()>
        where
            I: Input<Self::System>,
            O: Output<Self::System, Item = I::Item>,
        {
            primitive::elementwise::copy(self, &input.into_view(), &output.into_view())
        }

        /// Writes `value` to every place.
        #[doc(alias = "fill_n", alias = "uninitialized_fill")]
        fn fill<O: Output<Self::System>>(&self, output: O, value: O::Item) -> Result<()> {
            primitive::elementwise::fill(self, &output.into_view(), value)
        }

        /// Reverses the items. To copy them in reverse, use [`rev`](crate::view::ViewExt::rev).
        fn reverse<D>(&self, data: D) -> Result<()>
        where
            D: Input<Self::System> + Output<Self::System>,
        {
            algorithm::elementwise::reverse(self, &data.into_view())
        }

        /// Exchanges the items of two equally long sequences.
        fn swap_ranges<A, B>(&self, a: A, b: B) -> Result<()>
        where
            A: Input<Self::System> + Output<Self::System>,
            B: Input<Self::System, Item = A::Item> + Output<Self::System>,
        {
            algorithm::elementwise::swap(self, a.into_view(), b.into_view())
        }

        /// Replaces each item for which `pred` holds with `value`.
        #[doc(alias = "replace", alias = "replace_copy_if")]
        fn replace_if<D, F>(&self, data: D, value: D::Item, pred: F) -> Result<()>
        where
            D: Input<Self::System> + Output<Self::System>,
            F: OpOn<Self::System, (D::Item,), Output = bool>,
        {
            algorithm::elementwise::replace_if(self, &data.into_view(), value, pred)
        }

        /// Copies the first item, and writes `op(item, previous)` for each of the others.
        ///
        /// ```
        /// # use impel_core::{self as impel, prelude::*};
        /// let mut out = [0; 3];
        /// Seq.adjacent_difference(&[1, 4, 9], &mut out, Minus)?;
        /// assert_eq!(out, [1, 3, 5]);
        /// # Ok::<(), impel::Error>(())
        /// ```
        #[doc(alias = "DeviceAdjacentDifference")]
        fn adjacent_difference<I, O, F>(&self, input: I, output: O, op: F) -> Result<()>
        where
            I: Input<Self::System>,
            O: Output<Self::System, Item = I::Item>,
            F: OpOn<Self::System, (I::Item, I::Item), Output = I::Item>,
        {
            let output = output.into_view();
            algorithm::elementwise::adjacent_difference(self, input.into_view(), &output, op)
        }
    };
}
