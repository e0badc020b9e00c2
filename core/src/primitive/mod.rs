//! The trait that a backend implements, and for each of its primitives a safe function that checks
//! the arguments, and a default that is derived from the required ones.
//!
//! A function named `derived_x` is the default of `Backend::raw_x`. Like every algorithm, it takes
//! all its scratch before it first writes to an argument.
//!
//! A sink is passed by shared reference here. The policy made it from an exclusive borrow, so it
//! overlaps another argument only where a function says that it may.

mod allocate;
mod arguments;
pub mod axis;
mod backend;
pub mod by_key;
pub mod check;
pub mod count;
pub mod elementwise;
mod forward;
pub mod merge;
pub mod reduce;
mod required_only;
pub mod scan;
pub mod scatter;
pub mod search;
pub mod segments;
pub mod select;
pub mod sets;
pub mod sort;

pub use arguments::{ScanKind, SetOperation};
pub use backend::Backend;
pub use required_only::RequiredOnly;
