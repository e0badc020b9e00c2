//! Loads the driver. cudarc panics on a missing library or symbol, so every symbol that this crate
//! uses is looked up here first.

use std::ffi::{c_char, c_void};

use cudarc::driver::result;
use cudarc::driver::sys::{self, CUfunction, CUresult};
use impel_core::{Error, Result};
use libloading::Library;
use once_cell::sync::OnceCell;

use super::{During, functions, returned};

const SYMBOLS: &[&str] = &[
    "cuCtxGetCurrent",
    "cuCtxSetCurrent",
    "cuCtxSynchronize",
    "cuDeviceGet",
    "cuDeviceGetAttribute",
    "cuDeviceGetCount",
    "cuDeviceGetName",
    "cuDevicePrimaryCtxRetain",
    "cuDriverGetVersion",
    "cuEventCreate",
    "cuEventDestroy_v2",
    "cuEventRecord",
    "cuGetErrorString",
    "cuInit",
    "cuLaunchKernel",
    "cuMemAllocFromPoolAsync",
    "cuMemFreeAsync",
    "cuMemFreeHost",
    "cuMemHostAlloc",
    "cuMemPoolCreate",
    "cuMemPoolGetAttribute",
    "cuMemPoolSetAttribute",
    "cuMemPoolTrimTo",
    "cuMemcpyAsync",
    "cuMemsetD8Async",
    "cuPointerGetAttributes",
    "cuStreamCreate",
    "cuStreamDestroy_v2",
    "cuStreamIsCapturing",
    "cuStreamSynchronize",
    "cuStreamWaitEvent",
];

const INSTALL: &str =
    "install NVIDIA's driver: version 525 or later for CUDA 12, 580 or later for CUDA 13";

/// A `CUlibrary`, a `CUkernel`, or an option that is not given.
pub type Handle = *mut c_void;

functions! {
    /// Loads kernels that run in any context. cudarc binds these only under some of its versions,
    /// and the program may have picked another.
    Loader {
        cuLibraryLoadData: fn(*mut Handle, *const u8, Handle, Handle, u32, Handle, Handle, u32) -> CUresult,
        cuLibraryGetKernel: fn(*mut Handle, Handle, *const c_char) -> CUresult,
        cuKernelSetAttribute: fn(sys::CUfunction_attribute, u32, Handle, sys::CUdevice) -> CUresult,
        cuKernelGetFunction: fn(*mut CUfunction, Handle) -> CUresult,
    }
}

pub struct Driver {
    /// The newest major version of CUDA that it runs.
    pub version: i32,
    pub loader: Loader,
}

pub fn driver() -> Result<&'static Driver> {
    static DRIVER: OnceCell<Driver> = OnceCell::new();
    DRIVER.get_or_try_init(start)
}

/// The number of GPUs that the driver sees. Their ordinals count from zero.
///
/// # Errors
/// [`NoDriver`](Error::NoDriver) and [`NoDevice`](Error::NoDevice) say what to install.
///
/// ```no_run
/// # use impel_core::{self as impel, prelude::*};
/// # use impel_cuda::{CudaPar, device_count};
/// let gpus = (0..device_count()?).map(CudaPar::new).collect::<impel::Result<Vec<_>>>()?;
/// # Ok::<(), impel::Error>(())
/// ```
pub fn device_count() -> Result<usize> {
    driver()?;
    Ok(result::device::get_count().during("counting GPUs")? as usize)
}

fn start() -> Result<Driver> {
    let absent = || Error::NoDriver(format!("the CUDA driver library was not found; {INSTALL}"));
    let too_old = |symbol: &str| {
        Error::VersionMismatch(format!("the CUDA driver is too old to have `{symbol}`; {INSTALL}"))
    };
    // These are the names that cudarc tries, in its order.
    let mut files = ["cuda", "nvcuda"].into_iter().flat_map(cudarc::get_lib_name_candidates);
    // SAFETY: NVIDIA's libraries are sound to load.
    let library = files.find_map(|file| unsafe { Library::new(file) }.ok()).ok_or_else(absent)?;
    for &symbol in SYMBOLS {
        // SAFETY: the symbol is not used.
        unsafe { library.get::<Handle>(symbol) }.map_err(|_| too_old(symbol))?;
    }
    let loader = Loader::find(library).map_err(too_old)?;

    match result::init() {
        Err(error) if error.0 == CUresult::CUDA_ERROR_NO_DEVICE => {
            return Err(Error::NoDevice(
                "the CUDA driver sees no GPU; install one, or check CUDA_VISIBLE_DEVICES".into(),
            ));
        }
        Err(error) if error.0 == CUresult::CUDA_ERROR_STUB_LIBRARY => return Err(absent()),
        started => started.during("starting the driver")?,
    }
    // SAFETY: it writes the version.
    let version = unsafe { returned(|version| sys::cuDriverGetVersion(version)) };
    Ok(Driver { version: version.during("reading the driver's version")? / 1000, loader })
}
