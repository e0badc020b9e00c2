//! The algorithms that are no primitive, each written once for every backend.

pub mod axis;
pub mod bounds;
pub mod by_key;
pub mod elementwise;
pub mod histogram;
pub mod merge;
pub mod reduce;
pub mod search;
pub mod segments;
pub mod select;
pub mod sort;
