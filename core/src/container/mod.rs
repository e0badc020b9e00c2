//! Typed memory, as users hold it.

mod allocator;
mod ptr;
mod vector;

pub use allocator::TaggedAllocator;
pub use ptr::{Ptr, assign_value};
pub use vector::Vector;
