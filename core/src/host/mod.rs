//! `Seq`, and the loops that it runs. `Par` runs the same loops a tile at a time.
//!
//! # Host access
//! Each unsafe function here that takes a view or an operator needs *host access*: the host can
//! address its memory, and the positions given are in bounds and used by no other thread.

pub mod axis;
pub mod by_key;
mod cache;
mod carry;
mod compact;
mod compress;
mod cuts;
pub mod elementwise;
mod exact_scan;
mod few_places;
mod loops;
pub mod merge;
pub mod reduce;
mod run;
pub mod scan;
pub mod scatter;
pub mod segments;
pub mod select;
mod seq;
pub mod sets;
pub mod sort;
mod tiles;
mod tree;
mod wide_scan;

pub use cache::{HUGE_PAGE_BYTES, prefetch_to_write, touch_pages};
pub use carry::Carry;
pub use scan::sequential_scan;
pub use seq::Seq;
pub use tiles::{SharedScratch, TILE_BYTES, Tiles, Workers, nth_range, run_in_order};
pub use tree::{ReduceTree, tile_len};

pub use crate::memory::{Scratch, Table};
pub use crate::view::rank::partition_point;
