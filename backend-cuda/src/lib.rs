//! The NVIDIA GPU backend of impel, on cudarc and NVRTC. Programs use it through the `impel` crate.
//!
//! It builds with no CUDA toolkit. The driver and NVRTC are loaded when the first policy is made.

mod codegen;
mod elementwise;
mod runtime;
mod scan;
mod scatter;
mod tuning;

use std::alloc::Layout;
use std::fmt;
use std::sync::Arc;

use impel_core::backend::{
    Backend, Contents, DeviceId, Memory, ScanKind, SelectSystem, Sink, View,
};
use impel_core::ir::Builder;
use impel_core::{BinaryOp, Cross, Element, Host, OpOn, Result, System};

use codegen::Generator;
use runtime::{Device, DeviceMemory, Queue};

/// The memory of NVIDIA GPUs.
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

/// Runs on one NVIDIA GPU, of compute capability 7.5 or later.
///
/// Each policy from [`new`](Self::new) has a stream of its own, which its clones share. Any
/// policy can use the vectors of any other on the same GPU.
///
/// The first call with a given combination of algorithm, views and operator compiles a kernel,
/// which is then kept in memory and on disk. No value in a kernel may exceed 4,096 bytes, and the
/// values that one call captures may not exceed 4,000 together.
///
/// ```no_run
/// # use impel_cuda::CudaPar;
/// # use impel_core::{self as impel, prelude::*};
/// let gpu = CudaPar::new(0)?;
/// let mut v = gpu.upload(&[3, 1, 4])?;
/// gpu.inclusive_scan_in_place(&mut v, Plus)?;
/// assert_eq!(v.to_vec()?, [3, 4, 8]);
/// # Ok::<(), impel::Error>(())
/// ```
#[derive(Clone)]
pub struct CudaPar {
    queue: Arc<Queue>,
}

impl CudaPar {
    /// Opens the GPU with this number.
    ///
    /// # Errors
    /// [`NoDriver`](impel_core::Error::NoDriver), [`NoDevice`](impel_core::Error::NoDevice),
    /// [`NoCompiler`](impel_core::Error::NoCompiler) and
    /// [`VersionMismatch`](impel_core::Error::VersionMismatch) each say what to install.
    pub fn new(ordinal: usize) -> Result<Self> {
        Ok(Self { queue: Arc::new(Queue::new(Device::open(ordinal)?)?) })
    }
}

/// The CUDA C++ that an operator on the argument tuple `A` becomes. It needs no GPU.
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
pub fn operator_source<A: Element, F: OpOn<Cuda, A>>(op: &F) -> Result<String> {
    let builder = Builder::default();
    builder.operator(op);
    Generator::new(builder.finish()?).finish_functions()
}

/// Shows the GPU's number and model.
impl fmt::Debug for CudaPar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "CudaPar({}: {})", self.queue.device.id, self.queue.device.model)
    }
}

// SAFETY: each primitive waits for its kernel, which stays within its arguments.
unsafe impl Backend for CudaPar {
    const NAME: &'static str = "cuda";
    type System = Cuda;

    fn device(&self) -> DeviceId {
        self.queue.device.id
    }

    fn allocate(&self, layout: Layout, contents: Contents) -> Result<Box<dyn Memory>> {
        DeviceMemory::allocate(&self.queue.stream, layout, contents)
    }

    unsafe fn raw_copy<V: View, O: Sink<Item = V::Item>>(
        &self,
        input: &V,
        output: &O,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { elementwise::copy(&self.queue, input, output) }
    }

    unsafe fn raw_scan<V: View, O: Sink<Item = V::Item>, F: BinaryOp<V::Item>>(
        &self,
        input: &V,
        output: &O,
        kind: ScanKind<V::Item>,
        op: &F,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { scan::scan(&self.queue, input, output, kind, op) }
    }

    unsafe fn raw_scatter<V, O>(&self, moves: &V, output: &O) -> Result<()>
    where
        V: View<Item = (bool, usize, O::Item)>,
        O: Sink,
    {
        // SAFETY: the caller's promise.
        unsafe { scatter::scatter(&self.queue, moves, output) }
    }

    unsafe fn raw_reduce<V: View, F: BinaryOp<V::Item>>(
        &self,
        input: &V,
        init: Option<V::Item>,
        op: &F,
    ) -> Result<V::Item> {
        // SAFETY: the caller's promise.
        unsafe { scan::reduce(&self.queue, input, init, op) }
    }

    unsafe fn raw_reduce_into<V: View, O: Sink<Item = V::Item>, F: BinaryOp<V::Item>>(
        &self,
        input: &V,
        output: &O,
        init: V::Item,
        op: &F,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { scan::reduce_into(&self.queue, input, output, init, op) }
    }
}
