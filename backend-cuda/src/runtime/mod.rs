//! Everything that talks to the CUDA driver or to NVRTC.

mod arguments;
mod cache;
mod compile;
mod device;
mod launch;
mod library;
mod memory;
mod stream;

use cudarc::driver::DriverError;
use impel_core::{Error, Result};

pub use arguments::Arguments;
pub use device::{Device, Kernel};
pub use launch::{Call, Queue};
pub use memory::DeviceMemory;

/// Names the step that a driver call belongs to, should it fail.
trait During<T> {
    fn during(self, step: &str) -> Result<T>;
}

impl<T> During<T> for Result<T, DriverError> {
    fn during(self, step: &str) -> Result<T> {
        self.map_err(|error| {
            let words = error
                .error_string()
                .map_or("no description".into(), |words| words.to_string_lossy());
            Error::Backend(format!("CUDA failed while {step}: {words} ({:?})", error.0))
        })
    }
}

/// Calls a driver function that returns its result through a pointer.
///
/// # Safety
/// `call` writes a valid `T` when it succeeds.
unsafe fn returned<T>(
    call: impl FnOnce(*mut T) -> cudarc::driver::sys::CUresult,
) -> Result<T, DriverError> {
    let mut value = std::mem::MaybeUninit::uninit();
    call(value.as_mut_ptr()).result()?;
    // SAFETY: the caller's promise.
    Ok(unsafe { value.assume_init() })
}
