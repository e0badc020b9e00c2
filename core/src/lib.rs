//! The backend-independent part of impel: elements, memory, views, operators, every algorithm in
//! its derived form, and the sequential backend.
//!
//! Programs depend on the `impel` crate, which re-exports this one. A backend needs only this
//! one: see [`backend`].

#![cfg_attr(
    not(feature = "kernel"),
    allow(unused, reason = "only the tracer's bodies use some items")
)]

#[cfg(not(target_pointer_width = "64"))]
compile_error!("impel needs a 64-bit target");

// The macros name this crate by its external path.
extern crate self as impel_core;

mod algorithm;
pub mod atomic;
pub mod backend;
mod container;
mod element;
mod error;
#[doc(hidden)]
pub mod host;
#[cfg(feature = "kernel")]
pub mod kernel;
pub mod math;
mod memory;
mod op;
mod policy;
mod primitive;
pub mod random;
mod system;
#[doc(hidden)]
mod trace;
#[doc(hidden)]
mod twins;
pub mod view;

pub use container::{Ptr, TaggedAllocator, Vector, assign_value};
pub use element::{Element, Float, IndexType, Integer, Num, Ordered, Scalar};
pub use error::{Error, Result};
pub use host::Seq;
pub use impel_macros::{
    CoreElement as Element, CoreOrdered as Ordered, core_device as device, core_op as op,
};
pub use memory::{
    Contiguous, ContiguousMut, LimitedResource, MemoryResource, SharedResource, Usage, copy,
    select_system,
};
pub use op::{BinaryOp, Body, Op, OpOn, named as ops, placeholders};
pub use policy::ExecutionPolicy;
pub use system::{Cross, Host, Same, System};
pub use view::axis::Axis;
pub use view::{Input, Output};

/// The names that most programs use.
pub mod prelude {
    pub use crate::ops::{Max, Min, Minus, Plus, Times};
    pub use crate::view::{Sequence, SinkExt, ViewExt, constant, counting, discard, gather, zip};
    pub use crate::{
        Axis, Element, ExecutionPolicy, Float, Host, IndexType, Input, MemoryResource, Num, OpOn,
        Ordered, Output, Seq, System, Vector, assign_value, copy, device, op, select_system,
    };
}

/// What the macros expand to.
#[doc(hidden)]
pub mod __private {
    pub use impel_ir::{BinOp, Ty, UnOp};

    pub use crate::element::layout::{Contents, element_enum, local_enum, record, type_of};
    pub use crate::element::local::Castable;
    pub use crate::element::relation::{Compare, Relation};
    pub use crate::element::{
        DeviceValue, Element, Num, Ordered, Owned, Spread, append_order_bits,
    };
    pub use crate::op::Borrowed;
    pub use crate::op::capture::Variable;
    pub use crate::op::lambda::{DeviceFn, Signature};
    pub use crate::sealed::Sealed;
    pub use crate::trace::overload::{self, Overload, which};
    pub use crate::trace::{
        Builder, Builtin, Callee, Closure, Hook, Member, Probed, Sym, Tracer, builtin, shadowing,
    };
    pub use crate::twins::intrinsic;

    /// The traits through which an `op!` captures a variable.
    pub mod capturing {
        pub use crate::op::capture::AnyVariable as _;
        pub use crate::op::evaluated::{
            ElementVariable as _, OtherVariable as _, ReferenceVariable as _,
        };
    }

    /// The traits that traced code has in scope.
    pub mod tracing {
        pub use crate::trace::overload::AnySides as _;
        pub use crate::trace::{MayMove as _, Probe as _};
        pub use crate::twins::traits::*;
    }
}

mod sealed {
    /// Only the macros name this type in other crates, so nothing else there implements a trait that asks for one.
    pub struct Sealed;
}
