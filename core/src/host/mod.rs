//! The serial loops that `Seq` runs whole and `Par` runs a tile at a time.
//!
//! Every function here that takes a view or an operator needs the host to be able to address its
//! memory, and the positions that it is given to be in bounds and used by no other thread.

mod cache;
mod carry;
mod compress;
mod copy;
mod cuts;
mod loops;
mod merge;
mod primitives;
mod run;
mod scratch;
mod segments;
mod select;
mod sequential;
mod sets;
mod sort;
mod tiles;
mod tree;

pub(crate) use cache::prefetch;
pub use cache::{bypasses_cache, read_ahead};
pub use carry::Carry;
pub use copy::copy;
pub use loops::update;
pub use merge::merge;
pub use scratch::{Scratch, Table};
pub use segments::{expand, reduce_runs, reduce_segments, scan_runs, scan_segments};
pub use select::{partition, partition_in_place};
pub use sequential::{sequential_reduce, sequential_scan, sequential_scatter_reduce};
pub use sets::set_operation;
pub use sort::{sort, sort_segments};
pub use tiles::{TILE_BYTES, Tiles, Workers, nth_range, partition_point, run_in_order};
pub use tree::{Descent, ReduceTree, ScanTree, tile_len};
