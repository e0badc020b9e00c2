//! Devices, their memory, and launches.

mod device;
mod instance;
mod kernel;
mod memory;
mod pool;
mod queue;

use std::sync::{Mutex, MutexGuard, PoisonError};

use ash::vk;
pub use device::Device;
use impel_core::Error;
pub use instance::{device_count, gpu_count};
pub use kernel::Kernel;
pub use memory::DeviceMemory;
pub use queue::Listener;

/// A mutex that a panic does not poison.
#[derive(Default)]
pub struct Lock<T>(Mutex<T>);

impl<T> Lock<T> {
    pub const fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The error of a call into the driver that was to do this.
fn failure(step: &'static str) -> impl Fn(vk::Result) -> Error {
    move |code| {
        Error::Backend(match code {
            vk::Result::ERROR_DEVICE_LOST => format!(
                "the Vulkan device was lost while impel tried to {step}, and its vectors with it. \
                 A driver does that to a kernel that runs too long. Restart the program"
            ),
            _ => format!("the Vulkan driver could not {step}: {code:?}"),
        })
    }
}
