//! A stream, and how far its work has got.
//!
//! Each piece of work gets the next number of its queue, and leaves it on the memory that it uses.
//! Work on another queue that finds an unfinished number there records an event then, and waits for
//! that. So one stream alone makes no driver call for ordering.

use std::any::Any;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use cudarc::driver::{DriverError, result, sys};
use impel_core::backend::Access;
use impel_core::{Error, Result};
use parking_lot::{Mutex, ReentrantMutex, ReentrantMutexGuard};

use super::report::Mailbox;
use super::{Device, DeviceMemory, During, RawStream, returned};

pub struct Queue {
    pub device: &'static Device,
    pub stream: RawStream,
    pub(super) mailbox: Mailbox,
    /// Keeps the stream alive, if it is the caller's.
    lender: Option<Arc<dyn Any + Send + Sync>>,
    /// The numbers of the last work queued, of the last known to be done, and of the last whose
    /// faults have been reported.
    queued: AtomicU64,
    finished: AtomicU64,
    reported: AtomicU64,
    /// Other queues, each with the last of its numbers that this one already follows.
    followed: Mutex<Vec<(Weak<Queue>, u64)>>,
    turn: ReentrantMutex<()>,
}

/// A thread's sole right to queue work, and to read the mailbox after waiting. It is taken before
/// any other lock.
pub struct Turn<'a> {
    queue: &'a Arc<Queue>,
    _held: ReentrantMutexGuard<'a, ()>,
}

impl Queue {
    pub fn create(device: &'static Device) -> Result<Arc<Self>> {
        let mailbox = Mailbox::new(device)?;
        let stream = RawStream::create(device.context).during("creating a stream")?;
        Ok(Self::new(device, stream, mailbox, None))
    }

    /// `lender` keeps the stream and its context alive.
    pub fn borrow(
        device: &'static Device,
        stream: RawStream,
        lender: Arc<dyn Any + Send + Sync>,
    ) -> Result<Arc<Self>> {
        Ok(Self::new(device, stream, Mailbox::new(device)?, Some(lender)))
    }

    fn new(
        device: &'static Device,
        stream: RawStream,
        mailbox: Mailbox,
        lender: Option<Arc<dyn Any + Send + Sync>>,
    ) -> Arc<Self> {
        Arc::new(Self {
            device,
            stream,
            mailbox,
            lender,
            reported: 0.into(),
            queued: 0.into(),
            finished: 0.into(),
            followed: Mutex::default(),
            turn: ReentrantMutex::default(),
        })
    }

    pub fn take_turn(self: &Arc<Self>) -> Turn<'_> {
        Turn { queue: self, _held: self.turn.lock() }
    }

    pub(super) fn has_finished(&self, number: u64) -> bool {
        number <= self.finished.load(Ordering::Acquire)
    }

    pub(super) fn has_reported(&self, number: u64) -> bool {
        number <= self.reported.load(Ordering::Acquire)
    }

    /// Holds this queue's later work until `other` has done its work of this number.
    pub(super) fn follow(&self, other: &Arc<Self>, number: u64) -> Result<(), DriverError> {
        if std::ptr::eq(self, &**other) || other.has_finished(number) {
            return Ok(());
        }
        let is_other = |queue: &Weak<Self>| queue.as_ptr() == Arc::as_ptr(other);
        let mut followed = self.followed.lock();
        if followed.iter().any(|(queue, up_to)| is_other(queue) && number <= *up_to) {
            return Ok(());
        }
        let up_to = other.queued.load(Ordering::Acquire);
        self.stream.follow(other.stream)?;
        followed.retain(|(queue, _)| !is_other(queue) && queue.strong_count() > 0);
        followed.push((Arc::downgrade(other), up_to));
        Ok(())
    }

    /// Waits for all that is queued, and leaves any fault to be reported later. Gives the number
    /// of the last work waited for.
    pub(super) fn drain(&self) -> Result<u64, DriverError> {
        let followed = std::mem::take(&mut *self.followed.lock());
        let up_to = self.queued.load(Ordering::Acquire);
        self.stream.synchronize()?;
        self.finished.fetch_max(up_to, Ordering::AcqRel);
        for (other, up_to) in followed {
            other.upgrade().inspect(|other| _ = other.finished.fetch_max(up_to, Ordering::AcqRel));
        }
        Ok(up_to)
    }

    /// For a queue that no policy is left on. Vectors let go of it once they see its work done and
    /// free of faults. The driver fails here only as the process ends.
    pub fn retire(self: &Arc<Self>) {
        let _turn = self.take_turn();
        // SAFETY: the queue is idle once drained, and stays so during our turn.
        let is_clean = || unsafe { !self.mailbox.has_fault() };
        if let Ok(up_to) = self.drain()
            && is_clean()
        {
            self.reported.store(up_to, Ordering::Release);
        }
    }

    /// A replayed launch would repeat its epoch, and take an earlier launch's totals for its own.
    fn refuse_capture(&self) -> Result<()> {
        // SAFETY: the stream is live, and the call writes a status.
        let ask = |stream| unsafe { returned(|status| sys::cuStreamIsCapturing(stream, status)) };
        match self.stream.run(ask).during("querying a stream")? {
            sys::CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE => Ok(()),
            _ => Err(Error::Backend("impel's calls cannot be captured into a CUDA graph".into())),
        }
    }
}

impl Turn<'_> {
    /// Queues `work` after every earlier use of `buffers` that it could clash with.
    pub fn submit<T>(
        &self,
        buffers: &[(&DeviceMemory, Access)],
        work: impl FnOnce(RawStream) -> Result<T>,
    ) -> Result<T> {
        self.submit_as(false, buffers, work)
    }

    /// The same for an algorithm's work, whose results a fault on this queue may have spoilt.
    pub fn submit_call(
        &self,
        buffers: &[(&DeviceMemory, Access)],
        work: impl FnOnce(RawStream) -> Result<()>,
    ) -> Result<()> {
        self.submit_as(true, buffers, work)
    }

    fn submit_as<T>(
        &self,
        is_call: bool,
        buffers: &[(&DeviceMemory, Access)],
        work: impl FnOnce(RawStream) -> Result<T>,
    ) -> Result<T> {
        let queue = self.queue;
        if queue.lender.is_some() {
            queue.refuse_capture()?;
        }
        for &(memory, access) in buffers {
            memory.order_before(queue, access).during("ordering two streams")?;
        }
        let result = work(queue.stream);
        // Work that failed halfway may still have queued something.
        let number = queue.queued.fetch_add(1, Ordering::AcqRel) + 1;
        for &(memory, access) in buffers {
            memory.note_use(queue, number, access, is_call);
        }
        result
    }

    /// Waits for all that is queued, and reports the first fault in it.
    pub fn wait(&self) -> Result<()> {
        let up_to = self.queue.drain().during("waiting for the GPU")?;
        self.queue.reported.store(up_to, Ordering::Release);
        // SAFETY: the queue is idle, and stays so during our turn.
        unsafe { self.queue.mailbox.take_fault() }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // Kernels may still write to the mailbox. The calls fail only as the process ends.
        if self.has_finished(self.queued.load(Ordering::Acquire)) || self.drain().is_ok() {
            // SAFETY: the queue is idle.
            if let Err(fault) = unsafe { self.mailbox.take_fault() } {
                tracing::warn!(%fault, "a stream was dropped before its fault was reported");
            }
        }
        if self.lender.is_none() {
            // SAFETY: the stream is ours, and is not used again.
            let _ = self.stream.run(|stream| unsafe { result::stream::destroy(stream) });
        }
    }
}
