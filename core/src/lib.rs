//! The backend-independent part of impel: elements, memory, views, operators, every algorithm in
//! its derived form, and the sequential backend.
//!
//! Programs depend on the `impel` crate, which re-exports this one. A backend needs only this
//! one: see [`backend`].

#[cfg(not(target_pointer_width = "64"))]
compile_error!("impel needs a 64-bit target");

// The macros name this crate by its external path.
extern crate self as impel_core;

mod algorithm;
pub mod backend;
mod element;
mod error;
#[doc(hidden)]
pub mod host;
#[doc(hidden)]
pub mod ir;
mod memory;
mod op;
mod policy;
pub mod random;
mod seq;
mod system;
pub mod view;

pub use element::{Element, IndexType, Integer, Num, Ordered, Scalar};
pub use error::{Error, Result};
pub use impel_macros::{CoreElement as Element, core_device as device, core_op as op};
pub use memory::{
    Contiguous, ContiguousMut, LimitedResource, MemoryResource, Ptr, SharedResource,
    TaggedAllocator, Usage, Vector, assign_value, copy,
};
pub use op::{BinaryOp, Op, OpOn, named as ops, placeholders};
pub use policy::ExecutionPolicy;
pub use seq::Seq;
pub use system::{Cross, Host, Same, System, select_system};
pub use view::{Input, Output};

/// The names that most programs use.
pub mod prelude {
    pub use crate::ops::{Max, Min, Minus, Plus, Times};
    pub use crate::view::{Sequence, SinkExt, ViewExt, constant, counting, discard, gather, zip};
    pub use crate::{
        Element, ExecutionPolicy, Host, IndexType, Input, MemoryResource, Num, OpOn, Ordered,
        Output, Seq, System, Vector, assign_value, copy, device, op, select_system,
    };
}

/// What the macros expand to.
#[doc(hidden)]
pub mod __private {
    pub use crate::element::local::{Castable, Comparable};
    pub use crate::element::{DeviceValue, Element};
    pub use crate::ir::{
        BinOp, Builder, Callee, Field, Member, Passing, Probe, Receiver, Sym, Ty, UnOp,
    };
    pub use crate::op::capture::{AnyVariable, Variable};
    pub use crate::op::lambda::{DeviceFn, Signature};
    pub use crate::op::placeholders::node::Spread;
    pub use crate::op::{builtin, rivals};
}

/// What impel's own backends share. The `impel` crate does not export it, and it may change.
#[doc(hidden)]
pub mod internal {
    pub use crate::algorithm::merge::derived_merge;
    pub use crate::algorithm::scatter::derived_scatter_reduce;
    pub use crate::algorithm::segments::covered;
    pub use crate::algorithm::sets::{derived_set_operation, kept_bits};
    pub use crate::algorithm::sort::MOST_SORTED_BYTES;
    pub use crate::memory::Spare;
    pub use crate::op::{Exact, order::Radix};
    pub use crate::view::borrowed::read_only;
}

#[doc(hidden)]
pub mod sealed {
    /// The `impel` crate does not export this type, so programs cannot implement a trait that
    /// asks for one.
    pub struct Sealed;
}
