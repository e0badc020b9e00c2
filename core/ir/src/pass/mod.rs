//! Rewritings and analyses of a module that has passed [`Module::check`](crate::Module::check).

mod capabilities;
mod cost;
mod index;
mod jumps;
mod spaces;

pub use capabilities::Capabilities;
pub use cost::Cost;
pub use index::{add_reader, add_writer};
pub use jumps::{localise_breaks, unwind_after_calls};
pub use spaces::{PointsTo, Spaces};
