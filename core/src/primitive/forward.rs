/// Writes methods of `Backend` that pass their arguments on, so that a backend need not spell out
/// their signatures. It goes inside the `impl` block.
///
/// `raw_x => function` calls `function(self, arguments..)`, an unsafe function with that method's
/// contract. `via name!: raw_x raw_y` calls the macro, as `name!(self.raw_x(arguments..))`.
#[macro_export]
macro_rules! forward_primitives {
    (via $via:ident!: $($name:ident)+) => { $($crate::forward_primitives!(@$name [via $via]);)+ };
    ($($name:ident => $function:path),+ $(,)?) => { $($crate::forward_primitives!(@$name [to $function]);)+ };

    (@call [via $via:ident] $this:ident $name:ident $($argument:ident)+) => { $via!($this.$name($($argument),+)) };
    (@call [to $function:path] $this:ident $name:ident $($argument:ident)+) => { $function($this, $($argument),+) };
    (@fn $to:tt $name:ident [$($generics:tt)*] ($($argument:ident: $Type:ty),+) -> $Result:ty) => {
        #[inline]
        unsafe fn $name<$($generics)*>(&self, $($argument: $Type),+) -> $crate::Result<$Result> {
            // SAFETY: the callee has this method's contract, which our caller keeps.
            unsafe { $crate::forward_primitives!(@call $to self $name $($argument)+) }
        }
    };

    (@raw_copy $to:tt) => { $crate::forward_primitives!(@fn $to raw_copy [V: $crate::view::View, O: $crate::view::Sink<Item = V::Item>]
        (input: &V, output: &O) -> ()); };
    (@raw_update $to:tt) => { $crate::forward_primitives!(@fn $to raw_update [D: $crate::view::View + $crate::view::Sink, F: $crate::Op<(D::Item,), Output = D::Item>]
        (data: &D, op: &F) -> ()); };
    (@raw_scan $to:tt) => { $crate::forward_primitives!(@fn $to raw_scan [V: $crate::view::View, O: $crate::view::Sink<Item = V::Item>, F: $crate::BinaryOp<V::Item>]
        (input: &V, output: &O, kind: $crate::backend::ScanKind<V::Item>, op: &F) -> ()); };
    (@raw_reduce $to:tt) => { $crate::forward_primitives!(@fn $to raw_reduce [V: $crate::view::View, F: $crate::BinaryOp<V::Item>]
        (input: &V, init: Option<V::Item>, op: &F) -> V::Item); };
    (@raw_reduce_into $to:tt) => { $crate::forward_primitives!(@fn $to raw_reduce_into [V: $crate::view::View, O: $crate::view::Sink<Item = V::Item>, F: $crate::BinaryOp<V::Item>]
        (input: &V, output: &O, init: V::Item, op: &F) -> ()); };
    (@raw_partition $to:tt) => { $crate::forward_primitives!(@fn $to raw_partition [T: $crate::Element]
        (items: &impl $crate::view::View<Item = (bool, T)>, yes: &impl $crate::view::Sink<Item = T>, no: &impl $crate::view::Sink<Item = T>) -> usize); };
    (@raw_partition_in_place $to:tt) => { $crate::forward_primitives!(@fn $to raw_partition_in_place [D: $crate::view::View + $crate::view::Sink]
        (items: &impl $crate::view::View<Item = (bool, D::Item)>, data: &D, no: &impl $crate::view::Sink<Item = D::Item>) -> usize); };
    (@raw_scan_runs $to:tt) => { $crate::forward_primitives!(@fn $to raw_scan_runs [T: $crate::Element]
        (heads: &impl $crate::view::View<Item = bool>, values: &impl $crate::view::View<Item = T>,
         output: &impl $crate::view::Sink<Item = T>, init: Option<T>, op: &impl $crate::BinaryOp<T>) -> ()); };
    (@raw_reduce_runs $to:tt) => { $crate::forward_primitives!(@fn $to raw_reduce_runs [K: $crate::view::View, V: $crate::view::View]
        (heads: &impl $crate::view::View<Item = bool>, keys: (&K, &impl $crate::view::Sink<Item = K::Item>),
         values: (&V, &impl $crate::view::Sink<Item = V::Item>), op: &impl $crate::BinaryOp<V::Item>) -> usize); };
    (@raw_scan_segments $to:tt) => { $crate::forward_primitives!(@fn $to raw_scan_segments [T: $crate::Element]
        (values: &impl $crate::view::View<Item = T>, offsets: &impl $crate::view::View<Item = usize>,
         output: &impl $crate::view::Sink<Item = T>, init: Option<T>, op: &impl $crate::BinaryOp<T>) -> ()); };
    (@raw_reduce_segments $to:tt) => { $crate::forward_primitives!(@fn $to raw_reduce_segments [T: $crate::Element]
        (values: &impl $crate::view::View<Item = T>, offsets: &impl $crate::view::View<Item = usize>,
         output: &impl $crate::view::Sink<Item = T>, init: T, op: &impl $crate::BinaryOp<T>) -> ()); };
    (@raw_expand $to:tt) => { $crate::forward_primitives!(@fn $to raw_expand []
        (offsets: &impl $crate::view::View<Item = usize>, output: &impl $crate::view::Sink<Item = (usize, usize)>) -> ()); };
    (@raw_scatter $to:tt) => { $crate::forward_primitives!(@fn $to raw_scatter [V: $crate::view::View<Item = (bool, usize, O::Item)>, O: $crate::view::Sink]
        (moves: &V, output: &O) -> ()); };
    (@raw_scatter_reduce $to:tt) => { $crate::forward_primitives!(@fn $to raw_scatter_reduce [I: $crate::IndexType, D: $crate::view::View + $crate::view::Sink]
        (moves: &impl $crate::view::View<Item = (bool, I, D::Item)>, data: &D, op: &impl $crate::BinaryOp<D::Item>) -> ()); };
    (@raw_count $to:tt) => { $crate::forward_primitives!(@fn $to raw_count [K: $crate::IndexType]
        (keys: &impl $crate::view::View<Item = K>, bins: Option<&impl $crate::view::View<Item = usize>>, counts: &impl $crate::view::Sink<Item = u32>) -> ()); };
    (@raw_sort_prefix $to:tt) => { $crate::forward_primitives!(@fn $to raw_sort_prefix [D: $crate::view::View + $crate::view::Sink]
        (data: &D, output: &impl $crate::view::Sink<Item = D::Item>, order: &impl $crate::backend::Order<D::Item>) -> ()); };
    (@raw_sort $to:tt) => { $crate::forward_primitives!(@fn $to raw_sort [D: $crate::view::View + $crate::view::Sink]
        (data: &D, order: &impl $crate::backend::Order<D::Item>) -> ()); };
    (@raw_sort_segments $to:tt) => { $crate::forward_primitives!(@fn $to raw_sort_segments [D: $crate::view::View + $crate::view::Sink]
        (data: &D, offsets: &impl $crate::view::View<Item = usize>, order: &impl $crate::backend::Order<D::Item>) -> ()); };
    (@raw_reduce_along $to:tt) => { $crate::forward_primitives!(@fn $to raw_reduce_along [V: $crate::view::View]
        (input: &V, lines: $crate::backend::Lines, output: &impl $crate::view::Sink<Item = V::Item>,
         init: Option<V::Item>, op: &impl $crate::BinaryOp<V::Item>) -> ()); };
    (@raw_scan_along $to:tt) => { $crate::forward_primitives!(@fn $to raw_scan_along [V: $crate::view::View]
        (input: &V, lines: $crate::backend::Lines, output: &impl $crate::view::Sink<Item = V::Item>,
         kind: $crate::backend::ScanKind<V::Item>, op: &impl $crate::BinaryOp<V::Item>) -> ()); };
    (@raw_transpose $to:tt) => { $crate::forward_primitives!(@fn $to raw_transpose [V: $crate::view::View]
        (input: &V, lines: $crate::backend::Lines,
         output: &impl $crate::view::Sink<Item = V::Item>) -> ()); };
    (@raw_sort_rows $to:tt) => { $crate::forward_primitives!(@fn $to raw_sort_rows [V: $crate::view::View]
        (input: &V, width: usize, output: &impl $crate::view::Sink<Item = V::Item>,
         kept: usize, order: &impl $crate::backend::Order<V::Item>) -> ()); };
    (@raw_merge $to:tt) => { $crate::forward_primitives!(@fn $to raw_merge [T: $crate::Element]
        (a: &impl $crate::view::View<Item = T>, b: &impl $crate::view::View<Item = T>,
         output: &impl $crate::view::Sink<Item = T>, order: &impl $crate::backend::Order<T>) -> ()); };
    (@raw_set_operation $to:tt) => { $crate::forward_primitives!(@fn $to raw_set_operation [T: $crate::Element]
        (operation: $crate::backend::SetOperation, inputs: (&impl $crate::view::View<Item = T>, &impl $crate::view::View<Item = T>),
         output: &impl $crate::view::Sink<Item = T>, order: &impl $crate::backend::Order<T>) -> usize); };
}
