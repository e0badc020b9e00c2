//! A GPU, with its context, memory pool and loaded kernels. They last as long as the process, so
//! no vector can outlive them.

use std::any::TypeId;
use std::collections::{BTreeMap, HashMap};
use std::sync::{Mutex, PoisonError, RwLock};

use cudarc::driver::result;
use cudarc::driver::sys::{self, CUdevice_attribute as Attribute};
use impel_core::backend::DeviceId;
use impel_core::ir::FaultSite;
use impel_core::{Error, Result};
use once_cell::sync::OnceCell;

use super::cache::Entry;
use super::library::{self, Nvrtc};
use super::{During, compile};
use crate::codegen::Program;

const OLDEST_ARCHITECTURE: i32 = 75;

pub struct Device {
    pub id: DeviceId,
    pub model: String,
    /// The compute capability, such as 90.
    pub architecture: i32,
    pub(super) pool: sys::CUmemoryPool,
    context: sys::CUcontext,
    nvrtc: &'static Nvrtc,
    kernels: RwLock<HashMap<KernelKey, &'static OnceCell<Kernel>>>,
}

/// The type that identifies a call's algorithm, views and operator, and which of its tunings.
type KernelKey = (TypeId, usize);

pub struct Kernel {
    pub(super) function: sys::CUfunction,
    pub(super) threads: usize,
    pub(super) faults: Vec<FaultSite>,
    /// The items that one block handles.
    pub tile_len: usize,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Device {}
// SAFETY: as for `Send`.
unsafe impl Sync for Device {}
// SAFETY: as for `Device`.
unsafe impl Send for Kernel {}
// SAFETY: as for `Device`.
unsafe impl Sync for Kernel {}

/// Puts back the context that the thread had, so that the caller's own CUDA code finds it there.
#[must_use]
pub(super) struct Bound(Option<sys::CUcontext>);

impl Drop for Bound {
    fn drop(&mut self) {
        if let Some(context) = self.0 {
            // SAFETY: it was current a moment ago.
            let _ = unsafe { result::ctx::set_current(context) };
        }
    }
}

impl Device {
    pub fn open(ordinal: usize) -> Result<&'static Self> {
        static OPEN: Mutex<BTreeMap<usize, &'static Device>> = Mutex::new(BTreeMap::new());
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(device) = open.get(&ordinal) {
            return Ok(device);
        }
        let device = Box::leak(Box::new(Self::start(ordinal)?));
        open.insert(ordinal, device);
        Ok(device)
    }

    fn start(ordinal: usize) -> Result<Self> {
        library::driver()?;
        let count = result::device::get_count().during("counting GPUs")?;
        if ordinal >= count as usize {
            return Err(Error::NoDevice(format!(
                "there is no GPU number {ordinal}; the CUDA driver sees {count}"
            )));
        }
        let handle = result::device::get(ordinal as i32).during("finding the GPU")?;
        let model = result::device::get_name(handle).during("reading the GPU's name")?;
        let attribute = |attribute| {
            // SAFETY: the driver gave this handle.
            unsafe { result::device::get_attribute(handle, attribute) }.during("querying the GPU")
        };
        let architecture = 10 * attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
            + attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
        if architecture < OLDEST_ARCHITECTURE {
            return Err(Error::NoDevice(format!(
                "{model} is sm_{architecture}; impel needs sm_{OLDEST_ARCHITECTURE} or later"
            )));
        }
        let nvrtc = library::nvrtc(architecture)?;
        // SAFETY: the driver gave this handle.
        let context = unsafe { result::primary_ctx::retain(handle) }.during("opening the GPU")?;

        let (id, kernels) = (DeviceId::new("cuda", ordinal), RwLock::default());
        let mut device =
            Self { id, model, architecture, pool: std::ptr::null_mut(), context, nvrtc, kernels };
        let _bound = device.bind()?;
        device.pool = super::memory::create_pool(handle)?;
        Ok(device)
    }

    /// Every driver call is made under this, since any thread may be making it.
    pub(super) fn bind(&self) -> Result<Bound> {
        let current = result::ctx::get_current().during("reading the thread's context")?;
        if current == Some(self.context) {
            return Ok(Bound(None));
        }
        // SAFETY: the context is never released.
        unsafe { result::ctx::set_current(self.context) }.during("binding the GPU's context")?;
        Ok(Bound(current))
    }

    /// The kernel that `generate` makes, which it is asked for only the first time. Its source may
    /// depend on nothing but the closure's type and `variant`.
    #[inline]
    pub fn kernel<G: Fn() -> Result<Program>>(
        &self,
        variant: usize,
        generate: &G,
    ) -> Result<&'static Kernel> {
        self.kernel_by_key((typeid::of::<G>(), variant), generate)
    }

    fn kernel_by_key(
        &self,
        key: KernelKey,
        generate: &dyn Fn() -> Result<Program>,
    ) -> Result<&'static Kernel> {
        let known = self.kernels.read().unwrap_or_else(PoisonError::into_inner).get(&key).copied();
        let slot = known.unwrap_or_else(|| {
            let mut kernels = self.kernels.write().unwrap_or_else(PoisonError::into_inner);
            kernels.entry(key).or_insert_with(|| Box::leak(Box::default()))
        });
        slot.get_or_try_init(|| self.build(generate()?))
    }

    fn build(&self, Program { source, threads, tile_len, faults }: Program) -> Result<Kernel> {
        let options = compile::options(self.architecture);
        let entry = Entry::locate(&source, &options, self.nvrtc.version);
        let cached = entry.as_ref().and_then(Entry::read).and_then(|image| self.load(&image).ok());
        let function = match cached {
            Some(function) => function,
            None => {
                let image = compile::compile(&source, &options)?;
                if let Some(entry) = entry {
                    let _ = entry.write(&image);
                }
                self.load(&image)?
            }
        };
        Ok(Kernel { function, threads, faults, tile_len })
    }

    fn load(&self, image: &[u8]) -> Result<sys::CUfunction> {
        let _bound = self.bind()?;
        // SAFETY: NVRTC made the image, and its module is never unloaded.
        unsafe {
            result::module::load_data(image.as_ptr().cast())
                .and_then(|module| result::module::get_function(module, c"kernel".into()))
        }
        .during("loading a kernel")
    }
}
