//! What a backend implements, and what it may lean on.
//!
//! A backend writes the few required methods of [`Backend`] and inherits every algorithm of
//! [`ExecutionPolicy`](crate::ExecutionPolicy). The crate `impel-backend-tests` then checks it. The
//! example `custom_backend` of the `impel` crate is a whole one. A backend whose memory the host cannot
//! address also needs the module `kernel` of `impel-core`.

#[doc(no_inline)]
pub use impel_ir::Capabilities;

pub use crate::error::BadIndex;
pub use crate::forward_primitives;
pub use crate::host::sequential_scan;
pub use crate::memory::{Access, Block, Contents, Memory, SelectSystem, Span, Visitor};
pub use crate::op::Exact;
pub use crate::op::order::{Order, Radix};
pub use crate::primitive::axis::{
    derived_reduce_along, derived_scan_along, derived_sort_rows, derived_transpose,
};
pub use crate::primitive::count::derived_count;
pub use crate::primitive::merge::derived_merge;
pub use crate::primitive::scatter::derived_scatter_reduce;
pub use crate::primitive::segments::check_offsets;
pub use crate::primitive::sets::derived_set_operation;
pub use crate::primitive::sort::{MAX_SORTED_BYTES, derived_sort, derived_sort_prefix};
pub use crate::primitive::{Backend, RequiredOnly, ScanKind, SetOperation};
pub use crate::system::{DeviceId, Plain};
pub use crate::view::axis::Lines;
pub use crate::view::borrowed::read_only;
pub use crate::view::spare::Spare;
pub use crate::view::{Sequence, Sink, View};
