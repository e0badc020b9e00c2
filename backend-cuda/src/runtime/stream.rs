use cudarc::driver::result::stream::{self, StreamKind};
use cudarc::driver::{DriverError, sys};
use impel_core::Result;

use super::{Device, During};

pub struct Stream {
    pub(super) device: &'static Device,
    pub(super) handle: sys::CUstream,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Stream {}
// SAFETY: as for `Send`.
unsafe impl Sync for Stream {}

impl Stream {
    pub(super) fn new(device: &'static Device) -> Result<Self> {
        let _bound = device.bind()?;
        Ok(Self {
            device,
            handle: stream::create(StreamKind::NonBlocking).during("creating a stream")?,
        })
    }

    /// Queues some work and waits for it.
    pub(super) fn run(
        &self,
        step: &str,
        queue: impl FnOnce(sys::CUstream) -> Result<(), DriverError>,
    ) -> Result<()> {
        let _bound = self.device.bind()?;
        // SAFETY: the stream is live.
        queue(self.handle).and_then(|()| unsafe { stream::synchronize(self.handle) }).during(step)
    }

    /// Gives something back to the driver. That fails only as the process ends, so errors are dropped.
    pub(super) fn release(&self, release: impl FnOnce(sys::CUstream) -> Result<(), DriverError>) {
        if let Ok(_bound) = self.device.bind() {
            let _ = release(self.handle);
        }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // SAFETY: the stream is not used again; the driver lets its queued work finish.
        self.release(|handle| unsafe { stream::destroy(handle) });
    }
}
