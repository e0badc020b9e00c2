//! From a plan and a list of arguments to a launch.

use std::any::Any;
use std::mem::MaybeUninit;

use impel_core::Result;
use impel_core::backend::Backend;
use impel_core::kernel::{Argument, Named, Packed, trace};

use super::tuning::Tuning;
use crate::CudaPar;
use crate::codegen::{Generator, Program};
use crate::runtime::{Call, Kernel};

/// The choices that a call makes about its kernel. The source depends on nothing else but the types
/// of the arguments and the GPU.
pub trait Plan: Any + Clone + PartialEq + Send + Sync {
    fn program(&self, generator: Generator, tuning: &Tuning) -> Result<Program>;
}

/// A kernel with its arguments.
#[derive(Clone)]
pub struct Bound<'a> {
    pub kernel: &'static Kernel,
    arguments: Vec<Named<'a>>,
}

impl<'a> Bound<'a> {
    /// Makes the kernel, if this is its first use.
    pub fn new(gpu: &CudaPar, plan: impl Plan, arguments: &[Named<'a>]) -> Result<Self> {
        let device = gpu.queue().device;
        let kernel = |trusts_alignment| {
            device.kernels.get(&(plan.clone(), trusts_alignment), arguments, || {
                let module = trace(arguments, &gpu.raw_capabilities())?;
                device
                    .build(plan.program(Generator::new(module, trusts_alignment), Tuning::of(gpu))?)
            })
        };
        // Only a cast pointer, or another library's memory, can be aligned less well.
        let kernel = match kernel(true)? {
            usual if usual.suits(arguments) => usual,
            _ => kernel(false)?,
        };
        Ok(Self { kernel, arguments: arguments.into() })
    }

    /// Replaces an argument with another of its type, which lies in scratch if in any memory.
    pub fn with(mut self, name: &str, argument: Argument<'a>) -> Self {
        let place =
            self.arguments.iter_mut().find(|it| it.0 == name && it.1.key() == argument.key());
        place.expect("the kernel has such an argument").1 = argument;
        self
    }

    pub fn packed(&self) -> Packed<'a> {
        Packed::new(&self.arguments)
    }

    /// # Safety
    /// The arguments lie on this GPU, and they and the call are as long as the kernel takes them to be.
    pub unsafe fn launch(&self, gpu: &CudaPar, call: Call) -> Result<()> {
        // SAFETY: the values are packed from a list of the types that the kernel was traced from.
        unsafe { gpu.launcher().launch(self.kernel, &self.packed(), call) }
    }

    /// # Safety
    /// As for [`launch`](Self::launch), and the kernel writes a valid `T` to `launch.result`.
    pub unsafe fn launch_for<T>(&self, gpu: &CudaPar, call: Call) -> Result<T> {
        let mut value = MaybeUninit::<T>::uninit();
        // SAFETY: the bytes are the value's own, and a launch that succeeds fills them in.
        unsafe {
            let result = std::slice::from_raw_parts_mut(value.as_mut_ptr().cast(), size_of::<T>());
            self.launch(gpu, Call { result, ..call }).map(|()| value.assume_init())
        }
    }
}
