//! Everything that talks to the CUDA driver or to NVRTC.

mod arguments;
mod cache;
mod context;
mod device;
mod driver;
mod launch;
mod memory;
mod nvrtc;
mod nvrtc_search;
mod pool;
mod queue;
mod report;
mod staging;
mod uses;
mod workspace;

use cudarc::driver::DriverError;
use impel_core::{Error, Result};

pub use arguments::Arguments;
pub use context::{Context, RawStream};
pub use device::{Device, Kernel};
pub use driver::device_count;
pub use launch::Call;
pub use memory::DeviceMemory;
pub use pool::PinnedResource;
pub use queue::Queue;
pub use workspace::Workspace;

/// Names the step that a driver call belongs to, should it fail.
pub trait During<T> {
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

/// Declares a struct of C functions, and `find`, which looks them up or names one that is missing.
macro_rules! functions {
    ($(#[$doc:meta])* $Struct:ident { $($name:ident: fn($($Argument:ty),*) -> $Result:ty),+ $(,)? }) => {
        $(#[$doc])*
        #[expect(non_snake_case, reason = "these are C's names")]
        pub struct $Struct {
            $(pub $name: unsafe extern "C" fn($($Argument),*) -> $Result,)+
            _library: libloading::Library,
        }

        impl $Struct {
            fn find(library: libloading::Library) -> Result<Self, &'static str> {
                Ok(Self {
                    // SAFETY: the types are those of NVIDIA's headers, and the library stays open.
                    $($name: *unsafe { library.get(stringify!($name)) }.map_err(|_| stringify!($name))?,)+
                    _library: library,
                })
            }
        }
    };
}
use functions;
