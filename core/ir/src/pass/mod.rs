//! Rewritings and analyses of a module that has passed [`Module::check`](crate::Module::check).

mod capabilities;
mod cases;
mod cost;
mod index;
mod jumps;
mod spaces;

pub use cases::index_by_cases;
pub use cost::{Cost, indexes_slice};
pub use index::{add_reader, add_writer};
pub use jumps::{localise_breaks, unwind_after_calls};
pub use spaces::{PointsTo, Spaces};
