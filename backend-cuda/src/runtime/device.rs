//! A GPU, with its primary context, memory pool and loaded kernels. They last as long as the
//! process, so no vector can outlive them.

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::ptr::null_mut;
use std::sync::atomic::AtomicBool;

use impel_core::backend::{Block, DeviceId};
use impel_core::kernel::ir::FaultSite;
use impel_core::kernel::{CacheEntry, KernelTable};
use impel_core::{Error, Result};
use parking_lot::Mutex;

use super::driver::{self, Gpu, Handle, cu, device_count};
use super::nvrtc::{Nvrtc, Target};
use super::pages::Pages;
use super::pool::Pool;
use super::staging::Staging;
use super::workspace::Workspaces;
use super::{Context, DriverError, During, nvrtc_search};
use crate::Cuda;
use crate::codegen::Program;

const OLDEST_ARCHITECTURE: i32 = 75;

// Attributes of a GPU, and one of a kernel.
const PROCESSORS: u32 = 16;
const CAPABILITY_MAJOR: u32 = 75;
const CAPABILITY_MINOR: u32 = 76;
const MAX_SHARED_BYTES: u32 = 8;

pub struct Device {
    pub id: DeviceId,
    pub model: String,
    /// The compute capability, such as 90.
    pub architecture: i32,
    pub processors: usize,
    pub context: Context,
    pub nvrtc: Nvrtc,
    pub workspaces: Workspaces,
    pub kernels: KernelTable<Kernel>,
    pub(super) pool: Pool,
    pub(super) staging: Staging,
    pub(super) spare_mailboxes: Mutex<Vec<Block<Cuda>>>,
    target: Target,
    handle: Gpu,
}

pub struct Kernel {
    pub name: &'static str,
    handle: Handle,
    pub(super) in_primary_context: Handle,
    /// Only the first launch can fail for want of memory.
    pub(super) has_run: AtomicBool,
    pub(super) argument_bytes: Vec<bool>,
    pub(super) aligned_addresses: Vec<(usize, usize)>,
    pub(super) threads: usize,
    pub(super) shared_bytes: u32,
    pub(super) tells_host: bool,
    /// Whether it has the instructions of `follow_previous_kernel`.
    pub(super) starts_early: bool,
    pub(super) faults: Vec<FaultSite>,
    /// The items that one block handles.
    pub tile_len: usize,
    /// See `Program::step`.
    pub step: usize,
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
        let (driver_version, count) = (driver::start()?, device_count()?);
        if ordinal >= count {
            return Err(Error::NoDevice(format!(
                "there is no GPU number {ordinal}; the CUDA driver sees {count}"
            )));
        }
        let mut name = [0; 256];
        // SAFETY: each call writes no more than it is given room for.
        let query = || unsafe {
            let gpu = cu!(cuDeviceGet(=> ordinal as i32))?;
            cu!(cuDeviceGetName(name.as_mut_ptr(), name.len() as i32, gpu))?;
            let attribute = |attribute| cu!(cuDeviceGetAttribute(=> attribute, gpu));
            let architecture = 10 * attribute(CAPABILITY_MAJOR)? + attribute(CAPABILITY_MINOR)?;
            Ok::<_, DriverError>((gpu, architecture, attribute(PROCESSORS)? as usize))
        };
        let (handle, architecture, processors) = { query }().during("querying the GPU")?;
        let model = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into();
        if architecture < OLDEST_ARCHITECTURE {
            return Err(Error::NoDevice(format!(
                "{model} is sm_{architecture}; impel needs sm_{OLDEST_ARCHITECTURE} or later"
            )));
        }
        let (nvrtc, target) = nvrtc_search::find(driver_version, architecture)?;
        // SAFETY: the driver gave this handle, and the call writes another.
        let context = unsafe { cu!(cuDevicePrimaryCtxRetain(=> handle)) };
        let (id, context) = (Self::id_of(ordinal), Context(context.during("opening the GPU")?));
        Ok(Self {
            id,
            model,
            architecture,
            processors,
            context,
            nvrtc,
            workspaces: Workspaces::default(),
            pool: Pool::new(id, Pages::of(handle, context).during("querying the GPU")?),
            staging: Staging::default(),
            spare_mailboxes: Mutex::default(),
            target,
            handle,
            kernels: KernelTable::default(),
        })
    }

    /// Fails if work in `context` could not reach our memory.
    pub fn admit(&self, context: Context) -> Result<()> {
        if context == self.context || self.pool.pages.are_mapped {
            return Ok(());
        }
        Err(Error::Backend(format!(
            "{} cannot share memory between contexts, so use its primary one: `CudaContext::new`",
            self.model
        )))
    }

    /// Compiles a kernel, or finds it on disk, and loads it.
    pub fn build(
        &self,
        Program {
            name,
            source,
            threads,
            tile_len,
            step,
            shared_bytes,
            tells_host,
            faults,
            argument_bytes,
            aligned_addresses,
        }: Program,
    ) -> Result<Kernel> {
        let recipe = format!("{:?}{:?}{source}", self.nvrtc.version, self.target.options());
        let entry = CacheEntry::locate(&recipe);
        let cached =
            entry.as_ref().and_then(CacheEntry::read).and_then(|image| self.load(&image).ok());
        let (handle, in_primary_context) = match cached {
            Some(loaded) => loaded,
            None => {
                let image = tracing::debug_span!("compile", kernel = name, sm = self.architecture)
                    .in_scope(|| self.nvrtc.compile(&source, self.target))?;
                if let Some(entry) = entry {
                    entry.write(&image);
                }
                self.load(&image).during("loading a kernel")?
            }
        };
        let shared_bytes = shared_bytes as u32;
        if shared_bytes > 0 {
            // SAFETY: the driver gave both handles.
            let allow = || unsafe {
                cu!(cuKernelSetAttribute(MAX_SHARED_BYTES, shared_bytes, handle, self.handle))
            };
            self.context.run(allow).during("giving a kernel its shared memory")?;
        }
        Ok(Kernel {
            name,
            handle,
            in_primary_context,
            has_run: false.into(),
            starts_early: matches!(self.target, Target::MachineCode(90..) | Target::Ptx(90..)),
            argument_bytes,
            aligned_addresses,
            threads,
            shared_bytes,
            tells_host,
            faults,
            tile_len,
            step,
        })
    }

    fn load(&self, image: &[u8]) -> Result<(Handle, Handle), DriverError> {
        let (image, none) = (image.as_ptr(), null_mut());
        // SAFETY: NVRTC made the image, its library is never unloaded, and each call writes a handle.
        let load = || unsafe {
            let library = cu!(cuLibraryLoadData(=> image, none, none, 0, none, none, 0))?;
            let kernel = cu!(cuLibraryGetKernel(=> library, c"kernel".as_ptr()))?;
            Ok((kernel, cu!(cuKernelGetFunction(=> kernel))?))
        };
        self.pool.making_room(|| self.context.run(load))
    }

    /// The kernel's code in `context`, which is current.
    pub(super) fn function(
        &self,
        kernel: &Kernel,
        context: Context,
    ) -> Result<Handle, DriverError> {
        if context == self.context {
            return Ok(kernel.in_primary_context);
        }
        // SAFETY: the kernel is never unloaded, and the call writes a handle.
        unsafe { cu!(cuKernelGetFunction(=> kernel.handle)) }
    }
}
