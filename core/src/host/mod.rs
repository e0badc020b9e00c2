//! The serial loops that `Seq` runs whole and `Par` runs a tile at a time.
//!
//! Every function here that takes a view or an operator needs the host to be able to address its
//! memory, and the positions that it is given to be in bounds and used by no other thread.

mod cache;
mod carry;
mod copy;
mod loops;
mod scratch;
mod sequential;
mod tree;

pub use cache::bypasses_cache;
pub(crate) use cache::prefetch;
pub use carry::Carry;
pub use copy::copy;
pub use loops::update;
pub use scratch::{Scratch, Table};
pub use sequential::{sequential_reduce, sequential_scan};
pub use tree::{Descent, ReduceTree, ScanTree, tile_len};
