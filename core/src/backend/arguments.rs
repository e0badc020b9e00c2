//! The small types that the primitives take and give.

use crate::Error;

/// Which prefixes a scan writes.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// let kind = impel::backend::ScanKind::Exclusive(0);
/// assert!(kind.is_exclusive() && kind.init() == Some(0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScanKind<T> {
    /// Each item's own, starting from a seed if there is one.
    Inclusive(Option<T>),
    /// That of the items before each, starting from a seed.
    Exclusive(T),
}

impl<T: Copy> ScanKind<T> {
    /// The prefix before the first item.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// assert_eq!(ScanKind::Inclusive(Some(5)).init(), ScanKind::Exclusive(5).init());
    /// ```
    pub fn init(&self) -> Option<T> {
        match *self {
            Self::Inclusive(init) => init,
            Self::Exclusive(init) => Some(init),
        }
    }

    /// Whether an item is left out of its own prefix.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// assert!(!ScanKind::Inclusive(Some(0)).is_exclusive());
    /// ```
    pub fn is_exclusive(&self) -> bool {
        matches!(self, Self::Exclusive(_))
    }
}

/// Which items of two sorted sequences are kept; see
/// [`ExecutionPolicy::set_union`](crate::ExecutionPolicy::set_union) for how they match.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// use impel::backend::SetOperation::{self, *};
///
/// /// A backend may skip the rest of the second sequence once the first has run out.
/// fn ends_with_the_first(operation: SetOperation) -> bool {
///     matches!(operation, Intersection | Difference)
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetOperation {
    /// All of the first, and those of the second that match none.
    Union,
    /// Those of the first that match one.
    Intersection,
    /// Those of the first that match none.
    Difference,
    /// Those of either that match none.
    SymmetricDifference,
}

/// An index past the end. It converts to [`Error::IndexOutOfRange`].
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// let error = impel::Error::from(impel::backend::BadIndex::check(3, 3).unwrap_err());
/// assert_eq!(error.to_string(), "index 3 is out of range for 3 items");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BadIndex {
    index: usize,
    len: usize,
}

impl BadIndex {
    /// Fails unless `index` is below `len`.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// assert!(BadIndex::check(2, 3).is_ok() && BadIndex::check(3, 3).is_err());
    /// ```
    #[inline(always)]
    pub fn check(index: usize, len: usize) -> Result<(), Self> {
        if index < len { Ok(()) } else { Err(Self { index, len }) }
    }
}

impl From<BadIndex> for Error {
    fn from(BadIndex { index, len }: BadIndex) -> Self {
        Self::IndexOutOfRange { index, len }
    }
}
