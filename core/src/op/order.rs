//! What sorts and merges compare by.

use super::Op;
use crate::Element;
use crate::memory::Visitor;
use crate::sealed::Sealed;

/// The order of `T`s that a comparator gives their keys. Sealed.
///
/// The comparator comes from the user, and may be no order at all.
pub trait Order<T>: Sync {
    #[doc(hidden)]
    const SEALED: Sealed;

    /// Set if the keys can be sorted by their digits.
    const RADIX: Option<Radix> = <Self::Less as Op<_>>::RADIX;

    /// What is compared.
    type Key: Element;
    /// The comparator.
    type Less: Op<(Self::Key, Self::Key), Output = bool>;

    /// The operator that gives an item's key.
    fn key(&self) -> &impl Op<(T,), Output = Self::Key>;

    /// Whether one key goes before another.
    fn less(&self) -> &Self::Less;

    /// Whether `a` goes before `b`, on the host.
    ///
    /// # Safety
    /// As for [`Op::apply`].
    #[inline(always)]
    unsafe fn precedes(&self, a: T, b: T) -> bool {
        // SAFETY: the caller can address what both operators capture.
        unsafe { self.less().apply((self.key().apply((a,)), self.key().apply((b,)))) }
    }

    /// Shows a backend what the key's operator captures, and then the comparator.
    fn visit(&self, visitor: &mut impl Visitor) {
        self.key().visit(visitor);
        self.less().visit(visitor);
    }
}

/// Keys that are in order when some unsigned bits of each are, so that they can be sorted by digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Radix {
    /// The size of the key's scalars together. The first is the most significant.
    pub bytes: usize,
    /// Whether the order is that of `Greater`, and not `Less`.
    pub descending: bool,
}

impl Radix {
    /// Past this, comparing takes fewer passes.
    const MAX_BYTES: usize = 16;

    pub(crate) const fn of(bytes: usize, descending: bool) -> Option<Self> {
        if bytes <= Self::MAX_BYTES { Some(Self { bytes, descending }) } else { None }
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

/// The order of whole items.
pub fn by<T: Element>(less: impl Op<(T, T), Output = bool>) -> impl Order<T> {
    By(super::compose::identity(), less)
}
