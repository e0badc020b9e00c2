//! The safe layer, which checks arguments, and the algorithms that are derived from primitives.
//!
//! A function named `derived_x` is the default of `Backend::raw_x`. Like every algorithm, it takes
//! all its scratch before it first writes to an argument.

mod bins;
pub mod bounds;
pub mod by_key;
mod check;
mod compose;
pub mod elementwise;
pub mod extremes;
pub mod find;
pub mod histogram;
pub mod merge;
mod previous;
mod rank;
pub mod reduce;
pub mod scan;
pub mod scatter;
pub mod segments;
pub mod select;
pub mod sets;
pub mod shuffle;
pub mod sort;
pub mod top_k;

use crate::view::Borrowed;
