//! Loads the driver and NVRTC. cudarc panics on a missing library or symbol, so every symbol that
//! this crate uses is looked up here first.

use cudarc::driver::sys::{self, CUresult};
use cudarc::nvrtc::sys as nvrtc;
use impel_core::{Error, Result};
use libloading::Library;
use once_cell::sync::OnceCell;

use super::{During, returned};

const DRIVER_SYMBOLS: &[&str] = &[
    "cuCtxGetCurrent",
    "cuCtxSetCurrent",
    "cuDeviceGet",
    "cuDeviceGetAttribute",
    "cuDeviceGetCount",
    "cuDeviceGetName",
    "cuDevicePrimaryCtxRetain",
    "cuDriverGetVersion",
    "cuGetErrorString",
    "cuInit",
    "cuLaunchKernel",
    "cuMemAllocFromPoolAsync",
    "cuMemFreeAsync",
    "cuMemFreeHost",
    "cuMemHostAlloc",
    "cuMemPoolCreate",
    "cuMemPoolSetAttribute",
    "cuMemcpyDtoDAsync_v2",
    "cuMemcpyDtoHAsync_v2",
    "cuMemcpyHtoDAsync_v2",
    "cuMemsetD8Async",
    "cuModuleGetFunction",
    "cuModuleLoadData",
    "cuStreamCreate",
    "cuStreamDestroy_v2",
    "cuStreamSynchronize",
];

const NVRTC_SYMBOLS: &[&str] = &[
    "nvrtcCompileProgram",
    "nvrtcCreateProgram",
    "nvrtcDestroyProgram",
    "nvrtcGetCUBIN",
    "nvrtcGetCUBINSize",
    "nvrtcGetNumSupportedArchs",
    "nvrtcGetProgramLog",
    "nvrtcGetProgramLogSize",
    "nvrtcGetSupportedArchs",
    "nvrtcVersion",
];

const OLDEST_CUDA: i32 = 12;
const INSTALL_DRIVER: &str =
    "install NVIDIA's driver: version 525 or later for CUDA 12, 580 or later for CUDA 13";
const INSTALL_NVRTC: &str = "install NVRTC 12 or 13, from the CUDA toolkit or with `pip install nvidia-cuda-nvrtc`, \
                             and put its folder on the loader's path";

/// Opens the library that cudarc will, and keeps it open.
fn open(names: &[&str]) -> Option<&'static Library> {
    let mut files = names.iter().flat_map(|name| cudarc::get_lib_name_candidates(name));
    // SAFETY: NVIDIA's libraries are sound to load.
    files
        .find_map(|file| unsafe { Library::new(file) }.ok())
        .map(|library| &*Box::leak(Box::new(library)))
}

fn require(library: &Library, symbols: &[&str], title: &str, advice: &str) -> Result<()> {
    // SAFETY: the symbol is not used.
    match symbols.iter().find(|&&symbol| unsafe { library.get::<*const ()>(symbol) }.is_err()) {
        Some(symbol) => {
            Err(Error::VersionMismatch(format!("{title} is too old to have `{symbol}`; {advice}")))
        }
        None => Ok(()),
    }
}

/// Starts the driver, and gives the major version of CUDA that it supports.
pub fn driver() -> Result<i32> {
    static VERSION: OnceCell<i32> = OnceCell::new();
    let start = || {
        let missing =
            || Error::NoDriver(format!("the CUDA driver library was not found; {INSTALL_DRIVER}"));
        require(
            open(&["cuda", "nvcuda"]).ok_or_else(missing)?,
            DRIVER_SYMBOLS,
            "the CUDA driver",
            INSTALL_DRIVER,
        )?;
        match cudarc::driver::result::init() {
            Err(error) if error.0 == CUresult::CUDA_ERROR_NO_DEVICE => {
                return Err(Error::NoDevice(
                    "the CUDA driver sees no GPU; install one, or check CUDA_VISIBLE_DEVICES"
                        .into(),
                ));
            }
            Err(error) if error.0 == CUresult::CUDA_ERROR_STUB_LIBRARY => return Err(missing()),
            started => started.during("starting the driver")?,
        }
        // SAFETY: it writes the version.
        let version = unsafe { returned(|version| sys::cuDriverGetVersion(version)) };
        Ok(version.during("reading the driver's version")? / 1000)
    };
    VERSION.get_or_try_init(start).copied()
}

pub struct Nvrtc {
    pub version: (i32, i32),
    /// Compute capabilities, such as 90.
    architectures: Vec<i32>,
}

/// Loads NVRTC, and checks that the driver can run what it compiles for `architecture`.
pub fn nvrtc(architecture: i32) -> Result<&'static Nvrtc> {
    static NVRTC: OnceCell<Nvrtc> = OnceCell::new();
    let (nvrtc, driver) = (NVRTC.get_or_try_init(load_nvrtc)?, driver()?);
    let (major, minor) = nvrtc.version;
    let mismatch = if major < OLDEST_CUDA {
        format!("is too old; {INSTALL_NVRTC}")
    } else if major > driver {
        format!(
            "is newer than the driver, which runs CUDA {driver}; install NVRTC {driver} or a newer driver"
        )
    } else if !nvrtc.architectures.contains(&architecture) {
        format!("cannot compile for this GPU (sm_{architecture}); install a newer NVRTC")
    } else {
        return Ok(nvrtc);
    };
    Err(Error::VersionMismatch(format!("NVRTC {major}.{minor} {mismatch}")))
}

fn load_nvrtc() -> Result<Nvrtc> {
    let library = open(&["nvrtc"])
        .ok_or_else(|| Error::NoCompiler(format!("NVRTC was not found; {INSTALL_NVRTC}")))?;
    require(library, NVRTC_SYMBOLS, "NVRTC", INSTALL_NVRTC)?;
    let (mut version, mut count) = ((0, 0), 0);
    // SAFETY: each call writes no more than it is given room for. They fail only on null pointers.
    unsafe {
        nvrtc::nvrtcVersion(&mut version.0, &mut version.1);
        nvrtc::nvrtcGetNumSupportedArchs(&mut count);
        let mut architectures = vec![0; count as usize];
        nvrtc::nvrtcGetSupportedArchs(architectures.as_mut_ptr());
        Ok(Nvrtc { version, architectures })
    }
}
