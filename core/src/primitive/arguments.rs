//! The small types that the primitives take and give.

/// Which prefixes a scan writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScanKind<T> {
    /// Each item's own, starting from a seed if there is one.
    Inclusive(Option<T>),
    /// That of the items before each, starting from a seed.
    Exclusive(T),
}

impl<T: Copy> ScanKind<T> {
    /// The prefix before the first item.
    pub fn init(&self) -> Option<T> {
        match *self {
            Self::Inclusive(init) => init,
            Self::Exclusive(init) => Some(init),
        }
    }

    /// Whether an item is left out of its own prefix.
    pub fn is_exclusive(&self) -> bool {
        matches!(self, Self::Exclusive(_))
    }
}

/// Which items of two sorted sequences are kept; see
/// [`ExecutionPolicy::set_union`](crate::ExecutionPolicy::set_union) for how they match.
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

impl SetOperation {
    /// From the lowest bit up: whether it keeps the items of the first sequence that are matched, those
    /// that are not, and those of the second that are not.
    pub fn kept_bits(self) -> usize {
        match self {
            Self::Union => 0b111,
            Self::Intersection => 0b001,
            Self::Difference => 0b010,
            Self::SymmetricDifference => 0b110,
        }
    }
}
