//! Loads the driver, and binds the functions that this crate calls.
//!
//! cudarc's own bindings would take a toolkit's stub for the driver, and panic on a missing symbol.

use std::ffi::{CStr, c_char, c_void};

use impel_core::{Error, Result};
use libloading::Library;
use once_cell::sync::OnceCell;

use super::functions;

/// The name without a version is for linking, and is often a stub.
const FILES: &[&str] =
    if cfg!(windows) { &["nvcuda.dll"] } else { &["libcuda.so.1", "libcuda.so"] };

const INSTALL: &str =
    "install NVIDIA's driver: version 525 or later for CUDA 12, 580 or later for CUDA 13";

/// Any of the driver's objects, or an option that is not given.
pub type Handle = *mut c_void;
/// The driver's name for a GPU.
pub type Gpu = i32;

functions! {
    Functions {
        cuInit: fn(u32) -> u32,
        cuDriverGetVersion: fn(*mut i32) -> u32,
        cuGetErrorName: fn(u32, *mut *const c_char) -> u32,
        cuGetErrorString: fn(u32, *mut *const c_char) -> u32,

        cuDeviceGet: fn(*mut Gpu, i32) -> u32,
        cuDeviceGetAttribute: fn(*mut i32, u32, Gpu) -> u32,
        cuDeviceGetCount: fn(*mut i32) -> u32,
        cuDeviceGetName: fn(*mut u8, i32, Gpu) -> u32,
        cuDeviceTotalMem_v2: fn(*mut usize, Gpu) -> u32,
        cuDevicePrimaryCtxRetain: fn(*mut Handle, Gpu) -> u32,
        cuCtxGetCurrent: fn(*mut Handle) -> u32,
        cuCtxSetCurrent: fn(Handle) -> u32,

        cuStreamCreate: fn(*mut Handle, u32) -> u32,
        cuStreamDestroy_v2: fn(Handle) -> u32,
        cuStreamIsCapturing: fn(Handle, *mut u32) -> u32,
        cuStreamSynchronize: fn(Handle) -> u32,
        cuStreamWaitEvent: fn(Handle, Handle, u32) -> u32,
        cuEventCreate: fn(*mut Handle, u32) -> u32,
        cuEventDestroy_v2: fn(Handle) -> u32,
        cuEventRecord: fn(Handle, Handle) -> u32,

        cuMemAlloc_v2: fn(*mut usize, usize) -> u32,
        cuMemFree_v2: fn(usize) -> u32,
        cuMemAddressReserve: fn(*mut usize, usize, usize, usize, u64) -> u32,
        cuMemAddressFree: fn(usize, usize) -> u32,
        cuMemGetAllocationGranularity: fn(*mut usize, *const c_void, u32) -> u32,
        cuMemCreate: fn(*mut u64, usize, *const c_void, u64) -> u32,
        cuMemRelease: fn(u64) -> u32,
        cuMemMap: fn(usize, usize, usize, u64, u64) -> u32,
        cuMemUnmap: fn(usize, usize) -> u32,
        cuMemSetAccess: fn(usize, usize, *const c_void, usize) -> u32,
        cuMemHostAlloc: fn(*mut *mut u8, usize, u32) -> u32,
        cuMemFreeHost: fn(*mut u8) -> u32,
        cuMemcpyAsync: fn(*mut u8, *const u8, usize, Handle) -> u32,
        cuMemsetD8Async: fn(*mut u8, u8, usize, Handle) -> u32,
        cuPointerGetAttributes: fn(u32, *const u32, *const *mut u32, *const u8) -> u32,

        cuLibraryLoadData: fn(*mut Handle, *const u8, Handle, Handle, u32, Handle, Handle, u32) -> u32,
        cuLibraryGetKernel: fn(*mut Handle, Handle, *const c_char) -> u32,
        cuKernelSetAttribute: fn(u32, u32, Handle, Gpu) -> u32,
        cuKernelGetFunction: fn(*mut Handle, Handle) -> u32,
        cuLaunchKernelEx: fn(*const c_void, Handle, *const *const c_void, Handle) -> u32,

        cuGraphCreate: fn(*mut Handle, u32) -> u32,
        cuGraphAddKernelNode: fn(*mut Handle, Handle, *const Handle, usize, *const c_void) -> u32,
        cuGraphAddMemsetNode: fn(*mut Handle, Handle, *const Handle, usize, *const c_void, Handle) -> u32,
        cuGraphInstantiateWithFlags: fn(*mut Handle, Handle, u64) -> u32,
        cuGraphDestroy: fn(Handle) -> u32,
        cuGraphLaunch: fn(Handle, Handle) -> u32,
        cuGraphExecDestroy: fn(Handle) -> u32,
    }
}

/// Takes a graph, two nodes, the edge between them, and a count of one.
pub type AddEdge =
    unsafe extern "C" fn(Handle, *const Handle, *const Handle, *const [u8; 8], usize) -> u32;

impl Functions {
    /// Drivers have it from CUDA 12.3 on.
    pub fn add_edge(&self) -> Option<AddEdge> {
        // SAFETY: the type is that of NVIDIA's header, and the library stays open.
        unsafe { self.library.get("cuGraphAddDependencies_v2") }.ok().map(|function| *function)
    }
}

static FUNCTIONS: OnceCell<Functions> = OnceCell::new();

#[inline]
pub fn loaded() -> &'static Functions {
    FUNCTIONS.get().expect("the driver is started before any other call")
}

/// Calls the driver. With `=>` it gives what the function writes through its first argument.
macro_rules! cu {
    ($name:ident(=> $($argument:expr),*)) => {{
        let mut value = std::mem::MaybeUninit::uninit();
        cu!($name(value.as_mut_ptr() $(, $argument)*)).map(|()| value.assume_init())
    }};
    ($name:ident($($argument:expr),* $(,)?)) => {
        match ($crate::runtime::driver::loaded().$name)($($argument),*) {
            0 => Ok(()),
            code => Err($crate::runtime::DriverError(code)),
        }
    };
}
pub(super) use cu;

/// A `CUresult`. Newer drivers have more of them, so it is no enum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DriverError(pub u32);

impl DriverError {
    pub const OUT_OF_MEMORY: Self = Self(2);
    const STUB_LIBRARY: Self = Self(34);
    const NO_DEVICE: Self = Self(100);
    pub const CAPTURE_UNSUPPORTED: Self = Self(900);
}

/// Names the step that a driver call belongs to, should it fail.
pub trait During<T> {
    fn during(self, step: &str) -> Result<T>;
}

impl<T, E: Into<DriverError>> During<T> for Result<T, E> {
    fn during(self, step: &str) -> Result<T> {
        self.map_err(|error| describe(error.into(), step))
    }
}

#[cold]
fn describe(error: DriverError, step: &str) -> Error {
    if error == DriverError::CAPTURE_UNSUPPORTED {
        return Error::Backend("impel's calls cannot be captured into a CUDA graph".into());
    }
    let [words, name] = [loaded().cuGetErrorString, loaded().cuGetErrorName].map(|look_up| {
        let mut text = std::ptr::null();
        // SAFETY: on success it points to a static string.
        unsafe {
            (look_up(error.0, &mut text) == 0).then(|| CStr::from_ptr(text).to_string_lossy())
        }
        .unwrap_or_else(|| format!("error {}", error.0).into())
    });
    Error::Backend(format!("CUDA failed while {step}: {words} ({name})"))
}

/// The number of GPUs that the driver sees. Their ordinals count from zero.
///
/// # Errors
/// [`NoDriver`](Error::NoDriver) and [`NoDevice`](Error::NoDevice) say what to install.
pub fn device_count() -> Result<usize> {
    start()?;
    // SAFETY: it writes the count.
    Ok(unsafe { cu!(cuDeviceGetCount(=>)) }.during("counting GPUs")? as usize)
}

/// Gives the newest major version of CUDA that the driver runs.
pub fn start() -> Result<i32> {
    let absent = || Error::NoDriver(format!("the CUDA driver library was not found; {INSTALL}"));
    let too_old = |symbol| {
        Error::VersionMismatch(format!("the CUDA driver is too old to have `{symbol}`; {INSTALL}"))
    };
    FUNCTIONS.get_or_try_init(|| {
        // SAFETY: NVIDIA's libraries are sound to load.
        let library = FILES.iter().find_map(|&file| unsafe { Library::new(file) }.ok());
        Functions::find(library.ok_or_else(absent)?).map_err(too_old)
    })?;
    // SAFETY: the driver may be started many times, and the second call writes the version.
    match unsafe { cu!(cuInit(0)).and_then(|()| cu!(cuDriverGetVersion(=>))) } {
        Err(DriverError::NO_DEVICE) => Err(Error::NoDevice(
            "the CUDA driver sees no GPU; install one, or check CUDA_VISIBLE_DEVICES".into(),
        )),
        Err(DriverError::STUB_LIBRARY) => Err(absent()),
        version => Ok(version.during("starting the driver")? / 1000),
    }
}
