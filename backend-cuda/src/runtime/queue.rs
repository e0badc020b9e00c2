//! A stream, and how far its work has got.
//!
//! Each piece of work gets the next number of its queue, and leaves it on the memory that it uses.
//! Work on another queue that finds an unfinished number there records an event then, and waits for
//! that. So one stream alone makes no driver call for ordering.

use std::any::Any;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use impel_core::Result;
use impel_core::backend::Access;
use parking_lot::{Mutex, ReentrantMutex, ReentrantMutexGuard};

use super::gather::Gatherer;
use super::report::Mailbox;
use super::work::Work;
use super::{Device, DeviceMemory, DriverError, During, RawStream};

/// How long the host watches for the end of a kernel, before it asks the driver.
const MAX_WATCH: Duration = Duration::from_micros(50);

pub struct Queue {
    pub device: &'static Device,
    pub stream: RawStream,
    pub(super) mailbox: Mailbox,
    /// The caller's per-thread stream. Any thread may use a queue, so it has a stream of its own,
    /// whose work takes its place in the calling thread's by events.
    per_thread: Option<RawStream>,
    /// Keeps the caller's stream and its context alive.
    _lender: Option<Arc<dyn Any + Send + Sync>>,
    /// The numbers of the last work queued, of the last known to be done, and of the last whose
    /// faults have been reported.
    queued: AtomicU64,
    finished: AtomicU64,
    reported: AtomicU64,
    /// The number of the last work of an algorithm, which alone can fault.
    computed: AtomicU64,
    followed: Mutex<Vec<Followed>>,
    /// A batch's queue holds work back. That counts as queued, and is sent before the stream is used in any
    /// other way. No lock is taken under this one.
    gatherer: Option<Mutex<Gatherer>>,
    turn: ReentrantMutex<()>,
}

/// A queue's work from `since` on comes after that of `other` until `up_to`.
struct Followed {
    other: Weak<Queue>,
    up_to: u64,
    since: u64,
}

/// A thread's sole right to queue work, and to read the mailbox after waiting. It is taken before
/// any other lock.
pub struct Turn<'a> {
    queue: &'a Arc<Queue>,
    _held: ReentrantMutexGuard<'a, ()>,
}

impl Queue {
    pub fn create(device: &'static Device) -> Result<Arc<Self>> {
        Self::new(device, None, None).map(Arc::new)
    }

    pub fn gathering(device: &'static Device) -> Result<Arc<Self>> {
        let mut queue = Self::new(device, None, None)?;
        queue.gatherer = Some(Mutex::default());
        Ok(Arc::new(queue))
    }

    /// `lender` keeps the stream and its context alive.
    pub fn borrow(
        device: &'static Device,
        stream: RawStream,
        lender: Arc<dyn Any + Send + Sync>,
    ) -> Result<Arc<Self>> {
        device.admit(stream.context)?;
        Self::new(device, Some(stream), Some(lender)).map(Arc::new)
    }

    fn new(
        device: &'static Device,
        lent: Option<RawStream>,
        lender: Option<Arc<dyn Any + Send + Sync>>,
    ) -> Result<Self> {
        let (mailbox, context) =
            (Mailbox::new(device)?, lent.map_or(device.context, |it| it.context));
        let create = || device.pool.making_room(|| RawStream::create(context));
        let stream = lent.filter(|it| !it.is_per_thread()).map_or_else(create, Ok);
        Ok(Self {
            device,
            stream: stream.during("creating a stream")?,
            mailbox,
            per_thread: lent.filter(|it| it.is_per_thread()),
            _lender: lender,
            reported: 0.into(),
            queued: 0.into(),
            finished: 0.into(),
            computed: 0.into(),
            followed: Mutex::default(),
            gatherer: None,
            turn: ReentrantMutex::default(),
        })
    }

    pub fn gathers(&self) -> bool {
        self.gatherer.is_some()
    }

    pub fn is_lent(&self) -> bool {
        self.callers_stream().is_lent
    }

    /// Hands the driver all that has been held back. It fails if any such work has been lost.
    pub(super) fn send_gathered(&self) -> Result<(), DriverError> {
        let Some(mut gatherer) = self.gatherer.as_ref().map(Mutex::lock) else { return Ok(()) };
        // SAFETY: the work is noted on its memory, which is not released until this queue has drained.
        unsafe { gatherer.send(self.device, self.stream) };
        gatherer.failure.map_or(Ok(()), Err)
    }

    /// The stream on which the caller's own work is queued, as well as ours.
    pub fn callers_stream(&self) -> RawStream {
        self.per_thread.unwrap_or(self.stream)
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

    /// Whether this queue's work numbered `own` is known to come after `other`'s of this number.
    pub(super) fn has_followed(&self, other: &Arc<Self>, number: u64, own: u64) -> bool {
        let covers = |it: &Followed| number <= it.up_to && it.since <= own;
        self.followed.lock().iter().any(|it| it.other.as_ptr() == Arc::as_ptr(other) && covers(it))
    }

    /// Holds this queue's later work until `other` has done its work of this number.
    pub(super) fn follow(&self, other: &Arc<Self>, number: u64) -> Result<(), DriverError> {
        if std::ptr::eq(self, &**other) || self.has_followed(other, number, u64::MAX) {
            return Ok(());
        }
        let mut followed = self.followed.lock();
        let (up_to, since) =
            (other.queued.load(Ordering::Acquire), self.queued.load(Ordering::Acquire) + 1);
        other.send_gathered()?;
        self.stream.follow(other.stream)?;
        followed
            .retain(|it| it.other.as_ptr() != Arc::as_ptr(other) && it.other.strong_count() > 0);
        followed.push(Followed { other: Arc::downgrade(other), up_to, since });
        Ok(())
    }

    /// Waits for all that is queued, and leaves any fault to be reported later. Gives the number
    /// of the last work waited for.
    pub(super) fn drain(&self) -> Result<u64, DriverError> {
        self.drain_unless(|| false)
    }

    fn drain_unless(&self, is_done: impl FnOnce() -> bool) -> Result<u64, DriverError> {
        let followed = std::mem::take(&mut *self.followed.lock());
        let up_to = self.queued.load(Ordering::Acquire);
        let sent = self.send_gathered();
        if !is_done() {
            self.stream.synchronize()?;
        }
        sent?;
        self.finished.fetch_max(up_to, Ordering::AcqRel);
        for Followed { other, up_to, .. } in followed {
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
        self.device.pool.forget_finished_work();
    }
}

impl Turn<'_> {
    /// Queues `work` after every earlier use of `buffers` that it could clash with.
    pub fn submit<T>(
        &self,
        buffers: &[(&DeviceMemory, Access)],
        work: impl FnOnce(RawStream) -> Result<T>,
    ) -> Result<T> {
        self.submit_as(false, buffers, |stream| self.send_gathered().and_then(|()| work(stream)))
    }

    /// The same for an algorithm's work, whose results a fault on this queue may have spoilt.
    pub fn submit_call(
        &self,
        buffers: &[(&DeviceMemory, Access)],
        work: impl FnOnce(RawStream) -> Result<()>,
    ) -> Result<()> {
        self.submit_as(true, buffers, |stream| self.send_gathered().and_then(|()| work(stream)))
    }

    /// The same on a queue that gathers, which starts the work later.
    pub(super) fn gather(
        &self,
        buffers: &[(&DeviceMemory, Access)],
        work: Work,
        arguments: impl IntoIterator<Item = u8>,
        epoch: u32,
    ) -> Result<()> {
        let gatherer = self.queue.gatherer.as_ref().expect("the queue gathers");
        self.submit_as(matches!(work, Work::Kernel { .. }), buffers, |_| {
            let is_full = gatherer.lock().add(work, arguments, epoch);
            if is_full { self.send_gathered() } else { Ok(()) }
        })
    }

    fn send_gathered(&self) -> Result<()> {
        self.queue.send_gathered().during("starting a batch's kernels")
    }

    fn submit_as<T>(
        &self,
        is_call: bool,
        buffers: &[(&DeviceMemory, Access)],
        work: impl FnOnce(RawStream) -> Result<T>,
    ) -> Result<T> {
        let queue = self.queue;
        let order = || {
            queue.stream.follow(queue.callers_stream())?;
            buffers.iter().try_for_each(|&(memory, access)| memory.order_before(queue, access))
        };
        order().during("ordering two streams")?;
        let result = work(queue.stream);
        // Work that failed halfway may still have queued something.
        let number = queue.queued.fetch_add(1, Ordering::AcqRel) + 1;
        if is_call {
            queue.computed.store(number, Ordering::Release);
        }
        for &(memory, access) in buffers {
            memory.note_use(queue, number, access, is_call);
        }
        queue.callers_stream().follow(queue.stream).during("ordering two streams").and(result)
    }

    /// Reports any fault in the work queued so far. A step that is about to write, and then wait,
    /// asks this first: to hear of an earlier call's fault afterwards would stop its own call halfway.
    pub fn hear_earlier_faults(&self) -> Result<()> {
        let queue = self.queue;
        if queue.has_reported(queue.computed.load(Ordering::Acquire)) {
            Ok(())
        } else {
            self.wait()
        }
    }

    /// Waits for all that is queued, and reports the first fault in it.
    pub fn wait(&self) -> Result<()> {
        self.wait_unless(|| false)
    }

    /// Gives the address of a word for the next kernel to set at its end.
    pub(super) fn watch(&self) -> usize {
        let is_done = self.queue.mailbox.is_done();
        is_done.store(0, Ordering::Relaxed);
        is_done.as_ptr().expose_provenance()
    }

    /// [`wait`](Self::wait), if the last work queued is the kernel that was given that word.
    pub(super) fn wait_watching(&self) -> Result<()> {
        let (is_done, start) = (self.queue.mailbox.is_done(), Instant::now());
        self.wait_unless(|| {
            while is_done.load(Ordering::Acquire) == 0 && start.elapsed() < MAX_WATCH {
                std::hint::spin_loop();
            }
            is_done.load(Ordering::Acquire) != 0
        })
    }

    fn wait_unless(&self, is_done: impl FnOnce() -> bool) -> Result<()> {
        let drain = |()| self.queue.drain_unless(is_done);
        let ordered = self.queue.stream.follow(self.queue.callers_stream());
        let drained = ordered.and_then(drain);
        if let Some(gatherer) = &self.queue.gatherer {
            gatherer.lock().failure = None;
        }
        let up_to = drained.during("waiting for the GPU")?;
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
        if !self.stream.is_lent {
            // SAFETY: the stream is ours, and is not used again.
            unsafe { self.stream.destroy() };
        }
    }
}
