//! The policy that picks its backend at run time.

use std::alloc::Layout;
use std::sync::Arc;

use impel_core::backend::{
    Backend, Capabilities, Contents, DeviceId, Memory, SelectSystem, forward_primitives,
};
use once_cell::sync::OnceCell;

use crate::{
    Cross, Element, Error, ExecutionPolicy, Host, Ptr, Result, Seq, SharedResource, System,
};

/// The memory of whichever backend an [`Auto`] picked. It is the same type under every set of
/// features, so turning one on never changes what compiles.
#[derive(Clone, Copy, Debug)]
pub enum AutoSystem {}

impl System for AutoSystem {}

macro_rules! routes_with {
    ($Other:ty) => {
        // SAFETY: nothing is overridden.
        unsafe impl SelectSystem<$Other> for AutoSystem {
            type Selected = Cross<Self, $Other>;
        }
        // SAFETY: nothing is overridden.
        unsafe impl SelectSystem<AutoSystem> for $Other {
            type Selected = Cross<Self, AutoSystem>;
        }
    };
}
routes_with!(Host);
#[cfg(feature = "cuda-unversioned")]
routes_with!(crate::Cuda);
#[cfg(feature = "vulkan")]
routes_with!(crate::Vulkan);

/// Runs on the best backend that is enabled and works here: the first GPU of CUDA's, else of Vulkan's,
/// else all cores, else one thread.
///
/// ```
/// use impel::prelude::*;
///
/// let exec = Auto::new()?;
/// if let Some(reason) = exec.why_not_gpu() {
///     println!("running on {}: {reason}", exec.name());
/// }
/// assert_eq!(exec.reduce(counting(1..4), 0, Plus)?, 6);
/// # Ok::<(), impel::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Auto {
    chosen: Chosen,
    why_not_gpu: Option<Arc<Error>>,
}

#[derive(Clone, Debug)]
enum Chosen {
    Seq(Seq),
    #[cfg(feature = "cpu")]
    Cpu(crate::Par),
    #[cfg(feature = "cuda-unversioned")]
    Cuda(crate::CudaPar),
    #[cfg(feature = "vulkan")]
    Vulkan(crate::VulkanPar),
}

impl Chosen {
    fn named(name: &str) -> Result<Self> {
        match name {
            "seq" => Ok(Self::Seq(Seq)),
            #[cfg(feature = "cpu")]
            "cpu" => Ok(Self::Cpu(crate::Par::new())),
            #[cfg(feature = "cuda-unversioned")]
            "cuda" => crate::CudaPar::new(0).map(Self::Cuda),
            #[cfg(feature = "vulkan")]
            "vulkan" => crate::VulkanPar::new(0).map(Self::Vulkan),
            _ if ["cpu", "cuda", "vulkan"].contains(&name) => {
                Err(Error::UnknownBackend(format!("impel was built without its `{name}` feature")))
            }
            _ => Err(Error::UnknownBackend(format!(
                "IMPEL_BACKEND is `{name}`, but must be `seq`, `cpu`, `cuda` or `vulkan`"
            ))),
        }
    }

    /// If neither kind works, the error is that of the first that was built.
    fn gpu() -> Result<Self> {
        let cuda = Self::named("cuda");
        #[cfg(feature = "vulkan")]
        if cuda.is_err() {
            let vulkan = crate::VulkanPar::first_gpu().map(Self::Vulkan);
            if vulkan.is_ok() || !cfg!(feature = "cuda-unversioned") {
                return vulkan;
            }
        }
        cuda
    }
}

impl Auto {
    /// Picks a backend. The variable `IMPEL_BACKEND`, if set, names it: `seq`, `cpu`, `cuda` or `vulkan`.
    /// Only so is a Vulkan device that runs in software ever picked.
    ///
    /// # Errors
    /// Only if `IMPEL_BACKEND` names a backend that is unknown, not enabled or unable to start.
    pub fn new() -> Result<Self> {
        if let Some(name) = std::env::var_os("IMPEL_BACKEND").filter(|name| !name.is_empty()) {
            return Ok(Self { chosen: Chosen::named(&name.to_string_lossy())?, why_not_gpu: None });
        }
        Ok(match Chosen::gpu() {
            Ok(chosen) => Self { chosen, why_not_gpu: None },
            Err(reason) => Self {
                chosen: Chosen::named("cpu").unwrap_or(Chosen::Seq(Seq)),
                why_not_gpu: Some(Arc::new(reason)),
            },
        })
    }

    /// Why the GPU was passed over. `None` if it was chosen, or if `IMPEL_BACKEND` made the choice.
    pub fn why_not_gpu(&self) -> Option<&Error> {
        self.why_not_gpu.as_deref()
    }
}

macro_rules! forward {
    ($auto:ident.$($call:tt)+) => {
        match &$auto.chosen {
            Chosen::Seq(backend) => backend.$($call)+,
            #[cfg(feature = "cpu")]
            Chosen::Cpu(backend) => backend.$($call)+,
            #[cfg(feature = "cuda-unversioned")]
            Chosen::Cuda(backend) => backend.$($call)+,
            #[cfg(feature = "vulkan")]
            Chosen::Vulkan(backend) => backend.$($call)+,
        }
    };
}

// Forwards the provided methods too, or the backends' own versions of them would be lost.
#[deny(clippy::missing_trait_methods)]
// SAFETY: each method forwards to a backend. The safe layer has checked that the arguments are on
// its device, and no plain closure runs on `AutoSystem`.
unsafe impl Backend for Auto {
    const NAME: &'static str = "auto";
    type System = AutoSystem;

    fn device(&self) -> DeviceId {
        forward!(self.device())
    }

    fn allocate(&self, layout: Layout, contents: Contents) -> Result<Box<dyn Memory>> {
        forward!(self.allocate(layout, contents))
    }

    fn raw_resource(&self) -> SharedResource<AutoSystem> {
        forward!(self.raw_resource().cast())
    }

    fn raw_with_resource(&self, resource: SharedResource<AutoSystem>) -> Self {
        let chosen = match &self.chosen {
            Chosen::Seq(seq) => Chosen::Seq(seq.raw_with_resource(resource.cast())),
            #[cfg(feature = "cpu")]
            Chosen::Cpu(par) => Chosen::Cpu(par.raw_with_resource(resource.cast())),
            #[cfg(feature = "cuda-unversioned")]
            Chosen::Cuda(gpu) => Chosen::Cuda(gpu.raw_with_resource(resource.cast())),
            #[cfg(feature = "vulkan")]
            Chosen::Vulkan(gpu) => Chosen::Vulkan(gpu.raw_with_resource(resource.cast())),
        };
        Self { chosen, why_not_gpu: self.why_not_gpu.clone() }
    }

    fn raw_synchronize(&self) -> Result<()> {
        forward!(self.raw_synchronize())
    }

    forward_primitives! { via forward!:
        raw_copy raw_update raw_scan raw_reduce raw_reduce_into raw_partition raw_partition_in_place
        raw_scan_runs raw_reduce_runs raw_scan_segments raw_reduce_segments raw_expand raw_scatter
        raw_scatter_reduce raw_count raw_sort raw_sort_prefix raw_sort_segments raw_merge raw_set_operation
        raw_reduce_along raw_scan_along raw_transpose raw_sort_rows
    }

    fn raw_max_items(&self) -> usize {
        forward!(self.raw_max_items())
    }

    fn raw_call_cost(&self) -> usize {
        forward!(self.raw_call_cost())
    }

    fn raw_capabilities(&self) -> Capabilities {
        forward!(self.raw_capabilities())
    }

    fn raw_as_one_call<R>(&self, steps: impl FnOnce(&Self) -> Result<R>) -> Result<R> {
        match &self.chosen {
            #[cfg(feature = "cuda-unversioned")]
            Chosen::Cuda(gpu) => gpu.raw_as_one_call(|gpu| {
                steps(&Self { chosen: Chosen::Cuda(gpu.clone()), why_not_gpu: None })
            }),
            #[cfg(feature = "vulkan")]
            Chosen::Vulkan(gpu) => gpu.raw_as_one_call(|gpu| {
                steps(&Self { chosen: Chosen::Vulkan(gpu.clone()), why_not_gpu: None })
            }),
            _ => steps(self),
        }
    }

    fn raw_batch<R>(&self, calls: impl FnOnce(&Self) -> Result<R>) -> Result<R> {
        let on = |chosen| calls(&Self { chosen, why_not_gpu: self.why_not_gpu.clone() });
        match &self.chosen {
            Chosen::Seq(seq) => seq.raw_batch(|seq| on(Chosen::Seq(seq.clone()))),
            #[cfg(feature = "cpu")]
            Chosen::Cpu(par) => par.raw_batch(|par| on(Chosen::Cpu(par.clone()))),
            #[cfg(feature = "cuda-unversioned")]
            Chosen::Cuda(gpu) => gpu.raw_batch(|gpu| on(Chosen::Cuda(gpu.clone()))),
            #[cfg(feature = "vulkan")]
            Chosen::Vulkan(gpu) => gpu.raw_batch(|gpu| on(Chosen::Vulkan(gpu.clone()))),
        }
    }

    fn raw_name(&self) -> &'static str {
        forward!(self.raw_name())
    }
}

/// [`malloc`](ExecutionPolicy::malloc) on one [`Auto`] that the whole process shares.
///
/// ```
/// use impel::prelude::*;
///
/// let p = device_malloc::<u32>(4)?;
/// // SAFETY: `p` points to four items, and is freed once.
/// unsafe {
///     assign_value(p.add(3), &7)?;
///     assert_eq!(Auto::new()?.reduce(p.as_slice(4), 0, Plus)?, 7);
///     device_free(p);
/// }
/// # Ok::<(), impel::Error>(())
/// ```
pub fn device_malloc<T: Element>(len: usize) -> Result<Ptr<T, AutoSystem>> {
    SHARED.get_or_try_init(Auto::new)?.malloc(len)
}

/// Frees what [`device_malloc`] gave.
///
/// # Safety
/// `ptr` comes from `device_malloc`, perhaps cast, and its memory is not used again.
pub unsafe fn device_free<T: Element>(ptr: Ptr<T, AutoSystem>) {
    if let Some(shared) = SHARED.get() {
        // SAFETY: `device_malloc` took it from this policy, and the caller gives it up.
        unsafe { shared.free(ptr) }
    }
}

static SHARED: OnceCell<Auto> = OnceCell::new();
