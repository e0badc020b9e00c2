#![doc = include_str!("../README.md")]

mod auto;

pub use auto::{Auto, AutoSystem, device_free, device_malloc};
pub use impel_core::{
    BinaryOp, Contiguous, ContiguousMut, Cross, Error, ExecutionPolicy, Host, IndexType, Input,
    Integer, Num, Op, OpOn, Ordered, Output, Ptr, Result, Same, Scalar, Seq, System,
    TaggedAllocator, Vector, assign_value, backend, copy, ops, placeholders, random, select_system,
    view,
};
#[cfg(feature = "cpu")]
pub use impel_cpu::Par;
#[cfg(feature = "cuda")]
pub use impel_cuda::{Cuda, CudaPar};
pub use impel_macros::{Element, device, op};

/// What only the CUDA backend has.
#[cfg(feature = "cuda")]
pub mod cuda {
    pub use impel_cuda::operator_source;
}

#[doc(hidden)]
pub use impel_core::__private;
// The trait alone: `impel_core::Element` also names that crate's derive macro.
#[doc(inline)]
pub use impel_core::__private::Element;

/// The names that most programs use.
pub mod prelude {
    #[cfg(feature = "cpu")]
    pub use crate::Par;
    pub use crate::ops::{Max, Min, Minus, Plus, Times};
    pub use crate::view::{Sequence, SinkExt, ViewExt, constant, counting, discard, gather, zip};
    pub use crate::{
        Auto, AutoSystem, Element, ExecutionPolicy, Host, IndexType, Input, Num, OpOn, Ordered,
        Output, Seq, System, Vector, assign_value, copy, device, device_free, device_malloc, op,
        select_system,
    };
    #[cfg(feature = "cuda")]
    pub use crate::{Cuda, CudaPar};
}
