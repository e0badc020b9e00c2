//! The NVIDIA GPU backend of impel, on cudarc and NVRTC. Programs use it through the `impel` crate.
//!
//! It builds with no CUDA toolkit. The driver and NVRTC are loaded when the first policy is made.

mod by_key;
mod codegen;
pub mod cudarc_0_19;
mod elementwise;
mod merge;
mod merge_sort;
mod offsets;
mod pinned;
mod policy;
mod primitives;
mod radix_sort;
mod runtime;
mod scan;
mod scatter;
mod scatter_reduce;
mod segments;
mod select;
mod sets;
mod sort;
mod stream;
mod tile;
mod tuning;

use impel_core::backend::SelectSystem;
use impel_core::ir::Builder;
use impel_core::{Cross, Element, Host, Op, Result, System};

use codegen::Generator;
pub use pinned::PinnedVector;
pub use policy::CudaPar;
pub use runtime::device_count;
pub use stream::Stream;

/// The memory of NVIDIA GPUs.
///
/// ```no_run
/// # use impel_core::{self as impel, prelude::*};
/// # use impel_cuda::{Cuda, CudaPar};
/// let on_gpu: Vector<u32, Cuda> = CudaPar::new(0)?.upload(&[1, 2])?;
/// let mut on_host: Vector<u32, Host> = Seq.vector(2)?;
/// copy(&on_gpu, &mut on_host)?;
/// # Ok::<(), impel::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub enum Cuda {}

impl System for Cuda {}

// SAFETY: nothing is overridden.
unsafe impl SelectSystem<Cuda> for Host {
    type Selected = Cross<Host, Cuda>;
}

// SAFETY: nothing is overridden.
unsafe impl SelectSystem<Host> for Cuda {
    type Selected = Cross<Cuda, Host>;
}

/// The CUDA C++ that an operator on the argument tuple `A` becomes. It needs no GPU, and the
/// vectors that it captures may lie anywhere. A plain closure is `Unsupported`.
///
/// The operator is the last function, after those that it calls. The text is for reading: it leans
/// on definitions that kernels add, and its form may change.
///
/// ```
/// # use impel_cuda::operator_source;
/// # use impel_core::{self as impel, prelude::*};
/// let k = 3;
/// let source = operator_source(&op!(|x: u32| x * k))?;
/// assert!(source.contains("u32(v0) * u32(cx.args.param0)"));
/// # Ok::<(), impel::Error>(())
/// ```
pub fn operator_source<A: Element, F: Op<A>>(op: &F) -> Result<String> {
    let builder = Builder::default();
    builder.operator(op);
    Generator::new(builder.finish()?).finish_functions()
}
