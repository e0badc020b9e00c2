//! What sorts and merges compare by.

use super::Op;
use crate::Element;
use crate::backend::Visitor;
use crate::sealed::Sealed;

/// The order of `T`s that a comparator gives their keys. Sealed.
///
/// The comparator comes from the user, and may be no order at all.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// /// As a backend that runs on the host would compare.
/// unsafe fn ties<T: Element>(order: &impl impel::backend::Order<T>, a: T, b: T) -> bool {
///     unsafe { !order.precedes(a, b) && !order.precedes(b, a) }
/// }
/// ```
pub trait Order<T>: Sync {
    #[doc(hidden)]
    const SEALED: Sealed;

    #[doc(hidden)]
    const RADIX: Option<Radix> = <Self::Less as Op<_>>::RADIX;

    /// What is compared.
    type Key: Element;
    /// The comparator.
    type Less: Op<(Self::Key, Self::Key), Output = bool>;

    /// The operator that gives an item's key.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{Op, backend::{Order, Visitor}};
    /// unsafe fn key_of<T, O: Order<T>>(order: &O, item: T) -> O::Key {
    ///     unsafe { order.key().apply((item,)) }
    /// }
    /// ```
    fn key(&self) -> &impl Op<(T,), Output = Self::Key>;

    /// Whether one key goes before another.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{Op, backend::{Order, Visitor}};
    /// unsafe fn is_below<T, O: Order<T>>(order: &O, item: T, bar: O::Key) -> bool {
    ///     unsafe { order.less().apply((order.key().apply((item,)), bar)) }
    /// }
    /// ```
    fn less(&self) -> &Self::Less;

    /// Whether `a` goes before `b`, on the host.
    ///
    /// # Safety
    /// As for [`Op::apply`].
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{Op, backend::{Order, Visitor}};
    /// /// A tie goes to the first, as in a stable merge.
    /// unsafe fn earlier<T: Copy>(order: &impl Order<T>, first: T, second: T) -> T {
    ///     if unsafe { order.precedes(second, first) } { second } else { first }
    /// }
    /// ```
    #[inline(always)]
    unsafe fn precedes(&self, a: T, b: T) -> bool {
        // SAFETY: the caller's promise.
        unsafe { self.less().apply((self.key().apply((a,)), self.key().apply((b,)))) }
    }

    /// Shows a backend what the key's operator captures, and then the comparator.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{Op, backend::{Order, Visitor}};
    /// /// Gathers the arguments of a sorting kernel.
    /// fn visit_all<D: Sequence>(data: &D, order: &impl Order<D::Item>, arguments: &mut impl Visitor) {
    ///     data.visit(arguments);
    ///     order.visit(arguments);
    /// }
    /// ```
    fn visit(&self, visitor: &mut impl Visitor) {
        self.key().visit(visitor);
        self.less().visit(visitor);
    }
}

/// Keys that are in order when some unsigned bits of each are, so that they can be sorted by digits.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Radix {
    pub bytes: usize,
    pub descending: bool,
}

impl Radix {
    /// Past this, comparing takes fewer passes.
    const MOST_BYTES: usize = 16;

    pub(crate) const fn of(bytes: usize, descending: bool) -> Option<Self> {
        if bytes <= Self::MOST_BYTES { Some(Self { bytes, descending }) } else { None }
    }
}

/// A key's operator and a comparator.
pub struct By<K, L>(pub K, pub L);

impl<T, K: Op<(T,)>, L: Op<(K::Output, K::Output), Output = bool>> Order<T> for By<K, L> {
    const SEALED: Sealed = Sealed;
    type Key = K::Output;
    type Less = L;

    #[inline(always)]
    fn key(&self) -> &impl Op<(T,), Output = K::Output> {
        &self.0
    }

    #[inline(always)]
    fn less(&self) -> &L {
        &self.1
    }
}
