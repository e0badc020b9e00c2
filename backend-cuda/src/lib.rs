//! The NVIDIA GPU backend of impel, on cudarc and NVRTC. Programs use it through the `impel` crate.
//!
//! It builds with no CUDA toolkit. The driver and NVRTC are loaded when the first policy is made.

mod batch;
mod codegen;
pub mod cudarc_0_19;
mod pinned;
mod policy;
mod primitives;
mod runtime;
mod stream;
mod system;

use codegen::Generator;
use impel_core::kernel::ir::Capabilities;
use impel_core::kernel::{Argument, trace};
use impel_core::{Element, Op, Result};
pub use pinned::PinnedVector;
pub use policy::CudaPar;
pub use runtime::device_count;
pub use stream::Stream;
pub use system::Cuda;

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
    let module = trace(&[("OP", Argument::operator(op))], &Capabilities::ALL)?;
    Generator::new(module, true).finish_functions()
}
