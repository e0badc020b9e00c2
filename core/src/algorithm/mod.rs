//! The safe layer, which checks arguments, and the algorithms that are derived from primitives.

mod borrowed;
mod check;
pub mod elementwise;
pub mod reduce;
pub mod scan;
pub mod scatter;
