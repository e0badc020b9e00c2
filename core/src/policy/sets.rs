//! Set operations.

macro_rules! set_operation {
    ($(#[$attribute:meta])* $name:ident, $name_by:ident: $Operation:ident) => {
        $(#[$attribute])*
        fn $name<A, B, O>(&self, a: A, b: B, output: O) -> Result<usize>
        where
            A: Input<Self::System, Item: Ordered>,
            B: Input<Self::System, Item = A::Item>,
            O: Output<Self::System, Item = A::Item>,
        {
            self.$name_by(a, b, output, Less)
        }

        #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), ") in the order of `less`.")]
        fn $name_by<A, B, O, L>(&self, a: A, b: B, output: O, less: L) -> Result<usize>
        where
            A: Input<Self::System>,
            B: Input<Self::System, Item = A::Item>,
            O: Output<Self::System, Item = A::Item>,
            L: OpOn<Self::System, (A::Item, A::Item), Output = bool>,
        {
            let (a, b, output) = (a.into_view(), b.into_view(), output.into_view());
            primitive::sets::set_operation(self, SetOperation::$Operation, (&a, &b), &output, less)
        }
    };
}

macro_rules! sets_methods {
    () => {
        set_operation! {
            /// Writes the items of two sorted sequences in order, but for those of `b` that match one of `a`,
            /// and gives their number. Among items that tie, the first of `a` matches the first of `b`, the
            /// second the second, and so on. So an item that comes m and n times comes max(m, n) times.
            ///
            /// Unsorted input gives some of its items, or [`BrokenOrder`](crate::Error::BrokenOrder). On a GPU,
            /// items of more than 128 bytes take scratch of up to twice the size of the inputs.
            ///
            /// ```
            /// # use impel_core::{self as impel, prelude::*};
            /// let mut out = [0; 6];
            /// let n = Seq.set_union(&[1, 2, 2, 3], &[2, 4], &mut out)?;
            /// assert_eq!(out[..n], [1, 2, 2, 3, 4]);
            /// # Ok::<(), impel::Error>(())
            /// ```
            #[doc(alias = "set_union_by_key")]
            set_union, set_union_by: Union
        }

        set_operation! {
            /// Writes the items of `a` that match one of `b`, and gives their number; see
            /// [`set_union`](Self::set_union).
            #[doc(alias = "set_intersection_by_key")]
            set_intersection, set_intersection_by: Intersection
        }

        set_operation! {
            /// Writes the items of `a` that match none of `b`, and gives their number; see
            /// [`set_union`](Self::set_union).
            ///
            /// ```
            /// # use impel_core::{self as impel, prelude::*};
            /// let mut out = [0; 6];
            /// let n = Seq.set_difference(&[1, 2, 2, 3], &[2, 4], &mut out)?;
            /// assert_eq!(out[..n], [1, 2, 3]);
            /// # Ok::<(), impel::Error>(())
            /// ```
            #[doc(alias = "set_difference_by_key")]
            set_difference, set_difference_by: Difference
        }

        set_operation! {
            /// Writes the items of either sequence that match none of the other, and gives their number; see
            /// [`set_union`](Self::set_union).
            #[doc(alias = "set_symmetric_difference_by_key")]
            set_symmetric_difference, set_symmetric_difference_by: SymmetricDifference
        }
    };
}
