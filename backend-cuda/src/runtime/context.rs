//! The driver's contexts and streams, as bare handles. Whoever holds one keeps it alive.

use super::DriverError;
use super::driver::{Handle, cu};

const NON_BLOCKING_STREAM: u32 = 1;
const EVENT_WITHOUT_TIMING: u32 = 2;
const PER_THREAD_STREAM: usize = 2;

#[derive(Clone, Copy, PartialEq)]
pub struct Context(pub Handle);

#[derive(Clone, Copy, PartialEq)]
pub struct RawStream {
    pub context: Context,
    pub handle: Handle,
    /// Whether it is the caller's, who may start to capture it into a graph at any time.
    pub is_lent: bool,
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
    /// Every driver call is made under this, since any thread may be making it. It leaves the
    /// thread with the context that it had, or with none, as the caller's own CUDA code expects.
    pub fn run<T>(self, calls: impl FnOnce() -> Result<T, DriverError>) -> Result<T, DriverError> {
        // SAFETY: our holder keeps this context alive, and the other was current a moment ago.
        unsafe {
            let before = cu!(cuCtxGetCurrent(=>))?;
            if before == self.0 {
                return calls();
            }
            cu!(cuCtxSetCurrent(self.0))?;
            let result = calls();
            cu!(cuCtxSetCurrent(before)).and(result)
        }
    }
}

impl RawStream {
    pub fn create(context: Context) -> Result<Self, DriverError> {
        // SAFETY: it writes a handle.
        let handle = context.run(|| unsafe { cu!(cuStreamCreate(=> NON_BLOCKING_STREAM)) })?;
        Ok(Self { context, handle, is_lent: false })
    }

    /// This fails only as the process ends, so errors are dropped.
    ///
    /// # Safety
    /// `create` gave it, and it is not used again.
    pub unsafe fn destroy(self) {
        // SAFETY: the caller made the stream, and gives it up.
        let _ = self.run(|handle| unsafe { cu!(cuStreamDestroy_v2(handle)) });
    }

    /// Whether the handle means another stream on each thread.
    pub fn is_per_thread(self) -> bool {
        self.handle.addr() == PER_THREAD_STREAM
    }

    /// Makes calls on the stream, unless it is being captured. Captured work does not run, though
    /// we would count it as done, and an event of that stream would draw others into the capture.
    pub fn run<T>(
        self,
        calls: impl FnOnce(Handle) -> Result<T, DriverError>,
    ) -> Result<T, DriverError> {
        self.context.run(|| {
            let mut status = 0;
            if self.is_lent {
                // SAFETY: the stream is live, and the call writes a status.
                unsafe { cu!(cuStreamIsCapturing(self.handle, &mut status))? };
            }
            if status == 0 { calls(self.handle) } else { Err(DriverError::CAPTURE_UNSUPPORTED) }
        })
    }

    pub fn synchronize(self) -> Result<(), DriverError> {
        // SAFETY: the stream is live.
        self.run(|handle| unsafe { cu!(cuStreamSynchronize(handle)) })
    }

    /// Holds this stream's later work until all that is now queued on `earlier` is done.
    pub fn follow(self, earlier: Self) -> Result<(), DriverError> {
        if self == earlier {
            return Ok(());
        }
        // SAFETY: the streams are live, and an event may be destroyed while it is waited for.
        earlier.run(|earlier| unsafe {
            let done = cu!(cuEventCreate(=> EVENT_WITHOUT_TIMING))?;
            let wait = |later| cu!(cuStreamWaitEvent(later, done, 0));
            let ordered = cu!(cuEventRecord(done, earlier)).and_then(|()| self.run(wait));
            cu!(cuEventDestroy_v2(done)).and(ordered)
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
        // SAFETY: the caller keeps both ranges allocated until the stream has done the copy.
        self.run(|handle| unsafe { cu!(cuMemcpyAsync(to, from, bytes, handle)) })
    }
}
