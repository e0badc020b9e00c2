//! The driver's contexts and streams, as bare handles. Whoever holds one keeps it alive.

use cudarc::driver::DriverError;
use cudarc::driver::result::{ctx, event, stream};
use cudarc::driver::sys::{self, CUcontext, CUstream};

#[derive(Clone, Copy, PartialEq)]
pub struct Context(pub CUcontext);

#[derive(Clone, Copy, PartialEq)]
pub struct RawStream {
    pub context: Context,
    pub handle: CUstream,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Context {}
// SAFETY: as for `Send`.
unsafe impl Sync for Context {}
// SAFETY: as for `Context`.
unsafe impl Send for RawStream {}
// SAFETY: as for `Context`.
unsafe impl Sync for RawStream {}

impl Context {
    /// Every driver call is made under this, since any thread may be making it. It puts back the
    /// context that the thread had, so that the caller's own CUDA code finds it there.
    pub fn run<T>(self, calls: impl FnOnce() -> Result<T, DriverError>) -> Result<T, DriverError> {
        let before = ctx::get_current()?;
        if before == Some(self.0) {
            return calls();
        }
        // SAFETY: our holder keeps this context alive, and the other was current a moment ago.
        unsafe {
            ctx::set_current(self.0)?;
            let result = calls();
            before.map_or(Ok(()), |before| ctx::set_current(before)).and(result)
        }
    }
}

impl RawStream {
    pub fn create(context: Context) -> Result<Self, DriverError> {
        let handle = context.run(|| stream::create(stream::StreamKind::NonBlocking))?;
        Ok(Self { context, handle })
    }

    pub fn run<T>(
        self,
        calls: impl FnOnce(CUstream) -> Result<T, DriverError>,
    ) -> Result<T, DriverError> {
        self.context.run(|| calls(self.handle))
    }

    pub fn synchronize(self) -> Result<(), DriverError> {
        // SAFETY: the stream is live.
        self.run(|handle| unsafe { stream::synchronize(handle) })
    }

    /// Holds this stream's later work until all that is now queued on `earlier` is done.
    pub fn follow(self, earlier: Self) -> Result<(), DriverError> {
        if self == earlier {
            return Ok(());
        }
        // SAFETY: the streams are live, and an event may be destroyed while it is waited for.
        earlier.run(|earlier| unsafe {
            let done = event::create(sys::CUevent_flags::CU_EVENT_DISABLE_TIMING)?;
            let wait = |later| sys::cuStreamWaitEvent(later, done, 0).result();
            let ordered = event::record(done, earlier).and_then(|()| self.run(wait));
            event::destroy(done).and(ordered)
        })
    }

    /// Queues a copy between any two addresses, of the host or the GPU.
    ///
    /// # Safety
    /// Both ranges are valid and apart, and stay so until the copy is done.
    pub unsafe fn copy(
        self,
        to: *mut u8,
        from: *const u8,
        bytes: usize,
    ) -> Result<(), DriverError> {
        let (to, from) = (to.expose_provenance() as u64, from.expose_provenance() as u64);
        // SAFETY: the caller's promise.
        self.run(|handle| unsafe { sys::cuMemcpyAsync(to, from, bytes, handle).result() })
    }
}
