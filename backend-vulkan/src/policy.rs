use std::fmt;
use std::sync::{Arc, Weak};

use impel_core::{Result, SharedResource};

use crate::Vulkan;
use crate::codegen::Target;
use crate::runtime::{Device, Listener};

/// Runs on one device of Vulkan 1.3 or later, from any vendor.
///
/// The first call with a given combination of algorithm, views and operator compiles a kernel, which is
/// then kept in memory and on disk. No value in a kernel may exceed 4,096 bytes.
///
/// ```no_run
/// # use impel_vulkan::VulkanPar;
/// # use impel_core::{self as impel, prelude::*};
/// let gpu = VulkanPar::new(0)?;
/// let mut v = gpu.upload(&[3, 1, 4])?;
/// gpu.inclusive_scan_in_place(&mut v, Plus)?;
/// assert_eq!(v.to_vec()?, [3, 4, 8]);
/// # Ok::<(), impel::Error>(())
/// ```
#[derive(Clone)]
pub struct VulkanPar {
    pub(crate) device: &'static Device,
    pub(crate) target: Target,
    /// One in place of the device's pool.
    pub(crate) resource: Option<SharedResource<Vulkan>>,
    /// That of the batch that it was made for, while that lasts.
    batch: Weak<Batch>,
}

/// Launches that are waited for together.
struct Batch(Arc<Listener>);

impl VulkanPar {
    pub(crate) fn on(device: &'static Device, target: Target) -> Self {
        Self { device, target, resource: None, batch: Weak::new() }
    }

    /// Who hears of a fault in a launch, if the policy is in a batch.
    pub(crate) fn listener(&self) -> Option<Arc<Listener>> {
        self.batch.upgrade().map(|batch| Arc::clone(&batch.0))
    }

    /// Gives the calls a policy that does not wait, and waits once they are done.
    pub(crate) fn in_new_batch<R>(&self, calls: impl FnOnce(&Self) -> Result<R>) -> Result<R> {
        let batch = Arc::new(Batch(Arc::default()));
        let gpu = Self { batch: Arc::downgrade(&batch), ..self.clone() };
        let result = calls(&gpu);
        gpu.wait().and(result)
    }

    pub(crate) fn wait(&self) -> Result<()> {
        self.device.finish()?;
        self.listener().map_or(Ok(()), |listener| listener.hear())
    }
}

/// Shows the device's number, model and driver, and what it lacks.
impl fmt::Debug for VulkanPar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (device, has) = (self.device, self.target.capabilities);
        write!(f, "VulkanPar({}: {}, {}", device.id, device.model, device.driver)?;
        let notes = [
            (device.is_software, "in software"),
            (self.target.may_wait, "scans in one pass"),
            (!has.has_f64, "no exact f64"),
            (!has.keeps_subnormals, "no exact f32"),
            (!has.has_wide_atomics, "no 64-bit atomics"),
        ];
        notes.iter().filter(|note| note.0).try_for_each(|note| write!(f, ", {}", note.1))?;
        f.write_str(")")
    }
}
