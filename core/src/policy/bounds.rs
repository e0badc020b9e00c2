//! Searches of sorted input.

macro_rules! search {
    ($(#[$attribute:meta])* $name:ident, $name_by:ident: $($Item:tt)+) => {
        $(#[$attribute])*
        fn $name<I, Q, O>(&self, sorted: I, queries: Q, output: O) -> Result<()>
        where
            I: Input<Self::System, Item: Ordered>,
            Q: Input<Self::System, Item = I::Item>,
            O: Output<Self::System, $($Item)+>,
        {
            self.$name_by(sorted, queries, output, Less)
        }

        #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), ") in the order of `less`.")]
        fn $name_by<I, Q, O, L>(&self, sorted: I, queries: Q, output: O, less: L) -> Result<()>
        where
            I: Input<Self::System>,
            Q: Input<Self::System, Item = I::Item>,
            O: Output<Self::System, $($Item)+>,
            L: OpOn<Self::System, (I::Item, I::Item), Output = bool>,
        {
            let (sorted, queries) = (sorted.into_view(), queries.into_view());
            algorithm::bounds::$name(self, (&sorted, &queries), &output.into_view(), &less)
        }
    };
}

macro_rules! bounds_methods {
    () => {
        search! {
            /// Writes for each query the number of sorted items that are less than it, which is the first place
            /// where it could be inserted. The output's type must hold the number of items. If they are not
            /// sorted, each answer is still at most that.
            ///
            /// For many queries in a long input, it takes scratch of at most a fifteenth of the input.
            ///
            /// ```
            /// # use impel_core::{self as impel, prelude::*};
            /// let mut out = [0u32; 3];
            /// Seq.lower_bound(&[1, 3, 3, 5], &[0, 3, 4], &mut out)?;
            /// assert_eq!(out, [0, 1, 3]);
            /// # Ok::<(), impel::Error>(())
            /// ```
            #[doc(alias = "searchsorted")]
            lower_bound, lower_bound_by: Item: IndexType
        }
        search! {
            /// As [`lower_bound`](Self::lower_bound), but the items that tie with a query count too.
            ///
            /// ```
            /// # use impel_core::{self as impel, prelude::*};
            /// let mut out = [0u32; 3];
            /// Seq.upper_bound(&[1, 3, 3, 5], &[0, 3, 4], &mut out)?;
            /// assert_eq!(out, [0, 3, 3]);
            /// # Ok::<(), impel::Error>(())
            /// ```
            upper_bound, upper_bound_by: Item: IndexType
        }
        search! {
            /// Writes for each query whether some sorted item ties with it.
            ///
            /// ```
            /// # use impel_core::{self as impel, prelude::*};
            /// let mut out = [false; 3];
            /// Seq.binary_search(&[1, 3, 3, 5], &[0, 3, 4], &mut out)?;
            /// assert_eq!(out, [false, true, false]);
            /// # Ok::<(), impel::Error>(())
            /// ```
            binary_search, binary_search_by: Item = bool
        }
    };
}
