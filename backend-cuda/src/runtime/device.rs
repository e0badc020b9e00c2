//! A GPU, with its primary context, memory pool and loaded kernels. They last as long as the
//! process, so no vector can outlive them.

use std::any::TypeId;
use std::collections::{BTreeMap, HashMap};
use std::ptr::null_mut;

use cudarc::driver::sys::{self, CUdevice_attribute as Attribute};
use cudarc::driver::{DriverError, result};
use impel_core::backend::{Block, DeviceId};
use impel_core::ir::FaultSite;
use impel_core::{Error, Result};
use once_cell::sync::OnceCell;
use parking_lot::{Mutex, RwLock};

use super::cache::Entry;
use super::driver::{Driver, Handle, device_count, driver};
use super::nvrtc::{self, Nvrtc};
use super::pool::Pool;
use super::staging::Staging;
use super::{Context, During, nvrtc_search, returned};
use crate::Cuda;
use crate::codegen::Program;

const OLDEST_ARCHITECTURE: i32 = 75;

pub struct Device {
    pub id: DeviceId,
    pub model: String,
    /// The compute capability, such as 90.
    pub architecture: i32,
    pub processors: usize,
    pub context: Context,
    pub nvrtc: Nvrtc,
    pub pool: Pool,
    pub(super) staging: Staging,
    pub(super) spare_mailboxes: Mutex<Vec<Block<Cuda>>>,
    driver: &'static Driver,
    handle: sys::CUdevice,
    kernels: RwLock<HashMap<KernelKey, &'static OnceCell<Kernel>>>,
}

/// The type that identifies a call's algorithm, views and operator, and which of its tunings.
type KernelKey = (TypeId, usize);

pub struct Kernel {
    pub(super) name: &'static str,
    handle: Handle,
    in_primary_context: sys::CUfunction,
    pub(super) threads: usize,
    pub(super) shared_bytes: u32,
    pub(super) faults: Vec<FaultSite>,
    /// The items that one block handles.
    pub tile_len: usize,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Kernel {}
// SAFETY: as for `Send`.
unsafe impl Sync for Kernel {}

impl Device {
    pub fn open(ordinal: usize) -> Result<&'static Self> {
        static OPEN: Mutex<BTreeMap<usize, &'static Device>> = Mutex::new(BTreeMap::new());
        let mut open = OPEN.lock();
        if let Some(device) = open.get(&ordinal) {
            return Ok(device);
        }
        let device = Box::leak(Box::new(Self::start(ordinal)?));
        open.insert(ordinal, device);
        Ok(device)
    }

    pub fn id_of(ordinal: usize) -> DeviceId {
        DeviceId::new("cuda", ordinal)
    }

    fn start(ordinal: usize) -> Result<Self> {
        let (driver, count) = (driver()?, device_count()?);
        if ordinal >= count {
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
        let processors = attribute(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)? as usize;
        let nvrtc = nvrtc_search::find(driver.version, architecture)?;
        // SAFETY: the driver gave this handle.
        let context = unsafe { result::primary_ctx::retain(handle) }.during("opening the GPU")?;
        let (id, context) = (Self::id_of(ordinal), Context(context));
        let pool = Pool::create(id, handle, context).during("creating a memory pool")?;
        let (staging, kernels) = (Staging::default(), RwLock::default());
        Ok(Self {
            id,
            model,
            architecture,
            processors,
            context,
            nvrtc,
            pool,
            staging,
            spare_mailboxes: Mutex::default(),
            driver,
            handle,
            kernels,
        })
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
        let known = self.kernels.read().get(&key).copied();
        let slot = known.unwrap_or_else(|| {
            self.kernels.write().entry(key).or_insert_with(|| Box::leak(Box::default()))
        });
        slot.get_or_try_init(|| self.build(generate()?))
    }

    fn build(
        &self,
        Program { name, source, threads, tile_len, shared_bytes, faults }: Program,
    ) -> Result<Kernel> {
        let options = nvrtc::options(self.architecture);
        let entry = Entry::locate(&source, &options, self.nvrtc.version);
        let cached = entry.as_ref().and_then(Entry::read).and_then(|image| self.load(&image).ok());
        let (handle, in_primary_context) = match cached {
            Some(loaded) => loaded,
            None => {
                let image = tracing::debug_span!("compile", kernel = name, sm = self.architecture)
                    .in_scope(|| self.nvrtc.compile(&source, &options))?;
                if let Some(entry) = entry {
                    entry.write(&image);
                }
                self.load(&image).during("loading a kernel")?
            }
        };
        let shared_bytes = shared_bytes as u32;
        if shared_bytes > 0 {
            let most = sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            // SAFETY: the driver gave both handles.
            let allow = || unsafe {
                (self.driver.loader.cuKernelSetAttribute)(most, shared_bytes, handle, self.handle)
                    .result()
            };
            self.context.run(allow).during("giving a kernel its shared memory")?;
        }
        Ok(Kernel { name, handle, in_primary_context, threads, shared_bytes, faults, tile_len })
    }

    fn load(&self, image: &[u8]) -> Result<(Handle, sys::CUfunction), DriverError> {
        let (loader, none) = (&self.driver.loader, null_mut());
        // SAFETY: NVRTC made the image, its library is never unloaded, and each call writes a handle.
        self.context.run(|| unsafe {
            let image = image.as_ptr();
            let library =
                returned(|it| (loader.cuLibraryLoadData)(it, image, none, none, 0, none, none, 0))?;
            let kernel =
                returned(|it| (loader.cuLibraryGetKernel)(it, library, c"kernel".as_ptr()))?;
            Ok((kernel, returned(|it| (loader.cuKernelGetFunction)(it, kernel))?))
        })
    }

    /// The kernel's code in `context`, which is current.
    pub(super) fn function(
        &self,
        kernel: &Kernel,
        context: Context,
    ) -> Result<sys::CUfunction, DriverError> {
        if context == self.context {
            return Ok(kernel.in_primary_context);
        }
        // SAFETY: the kernel is never unloaded, and the call writes a handle.
        unsafe { returned(|it| (self.driver.loader.cuKernelGetFunction)(it, kernel.handle)) }
    }
}
