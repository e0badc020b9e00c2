//! Everything that talks to the CUDA driver or to NVRTC.

mod context;
mod device;
mod driver;
mod gather;
mod graph;
mod launch;
mod memory;
mod nvrtc;
mod nvrtc_search;
mod pages;
mod pinned;
mod pool;
mod queue;
mod report;
mod slabs;
mod staging;
mod uses;
mod work;
mod workspace;

pub use context::{Context, RawStream};
pub use device::{Device, Kernel};
pub use driver::{DriverError, During, device_count};
pub use launch::{Call, Launcher};
pub use memory::DeviceMemory;
pub use pinned::PinnedResource;
pub use queue::Queue;
pub use workspace::SharedWorkspace;

/// Declares a struct of C functions, and `find`, which looks them up or names one that is missing.
macro_rules! functions {
    ($(#[$doc:meta])* $Struct:ident { $($name:ident: fn($($Argument:ty),*) -> $Result:ty),+ $(,)? }) => {
        $(#[$doc])*
        #[expect(non_snake_case, reason = "these are C's names")]
        pub struct $Struct {
            $(pub $name: unsafe extern "C" fn($($Argument),*) -> $Result,)+
            #[allow(dead_code, reason = "it keeps the functions loaded")]
            library: libloading::Library,
        }

        impl $Struct {
            fn find(library: libloading::Library) -> Result<Self, &'static str> {
                Ok(Self {
                    // SAFETY: the types are those of NVIDIA's headers, and the library stays open.
                    $($name: *unsafe { library.get(stringify!($name)) }.map_err(|_| stringify!($name))?,)+
                    library,
                })
            }
        }
    };
}
use functions;
