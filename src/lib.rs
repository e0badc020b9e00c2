#![doc = include_str!("../README.md")]

mod auto;

/// Runs the code in the manual.
#[cfg(doctest)]
mod manual {
    macro_rules! pages {
        ($($page:ident)+) => {$(
            #[doc = include_str!(concat!("../docs/", stringify!($page), ".md"))]
            mod $page {}
        )+};
    }
    pages!(algorithms architecture backends guide memory operators results);
    #[cfg(feature = "mpi")]
    pages!(clusters);
}

pub use auto::{Auto, AutoSystem, device_free, device_malloc};
pub use impel_core::{
    Axis, BinaryOp, Body, Contiguous, ContiguousMut, Cross, Error, ExecutionPolicy, Float, Host,
    IndexType, Input, Integer, LimitedResource, MemoryResource, Num, Op, OpOn, Output, Ptr, Result,
    Same, Scalar, Seq, SharedResource, System, TaggedAllocator, Usage, Vector, assign_value,
    atomic, backend, copy, math, ops, placeholders, random, select_system, view,
};
#[cfg(feature = "cpu")]
pub use impel_cpu::Par;
#[cfg(feature = "cuda-unversioned")]
pub use impel_cuda::{Cuda, CudaPar, PinnedVector};
pub use impel_macros::{Element, Ordered, device, op};
#[cfg(feature = "mpi")]
pub use impel_mpi::{Cluster, Communicator, mpi_0_8};
#[cfg(feature = "vulkan")]
pub use impel_vulkan::{Vulkan, VulkanPar};

/// What only the Vulkan backend has.
#[cfg(feature = "vulkan")]
pub mod vulkan {
    pub use impel_vulkan::device_count;
}

/// What only the CUDA backend has.
#[cfg(feature = "cuda-unversioned")]
pub mod cuda {
    pub use impel_cuda::{Stream, cudarc_0_19, device_count, operator_source};
}

#[doc(hidden)]
pub use impel_core::__private;
// The traits alone: in `impel_core` these names are also those of its derive macros.
#[doc(inline)]
pub use impel_core::__private::{Element, Ordered};

/// The names that most programs use.
pub mod prelude {
    #[cfg(feature = "mpi")]
    pub use crate::Cluster;
    #[cfg(feature = "cpu")]
    pub use crate::Par;
    pub use crate::ops::{Max, Min, Minus, Plus, Times};
    pub use crate::view::{Sequence, SinkExt, ViewExt, constant, counting, discard, gather, zip};
    pub use crate::{
        Auto, AutoSystem, Axis, Element, ExecutionPolicy, Float, Host, IndexType, Input,
        MemoryResource, Num, OpOn, Ordered, Output, Seq, System, Vector, assign_value, copy,
        device, device_free, device_malloc, op, select_system,
    };
    #[cfg(feature = "cuda-unversioned")]
    pub use crate::{Cuda, CudaPar, PinnedVector};
    #[cfg(feature = "vulkan")]
    pub use crate::{Vulkan, VulkanPar};
}
