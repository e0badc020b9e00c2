//! Keeps clusters to the threads that MPI's level of threading allows.

use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use mpi::{Threading, ffi};

/// The permits of all threads, and of this one.
static ALL: AtomicUsize = AtomicUsize::new(0);
thread_local!(static OWN: Cell<usize> = const { Cell::new(0) });

/// Shows that this thread may call MPI. It cannot leave the thread, as a communicator can where
/// that is an integer.
pub struct ThreadPermit(PhantomData<*const ()>);

impl ThreadPermit {
    pub fn new() -> Self {
        let is_alone = ALL.fetch_add(1, SeqCst) == OWN.replace(OWN.get() + 1);
        let (permit, level, mut is_main) =
            (Self(PhantomData), mpi::environment::threading_support(), 0);
        // SAFETY: any thread may ask, and the call writes a flag.
        unsafe { ffi::MPI_Is_thread_main(&mut is_main) };
        let (is_allowed, who) = match level {
            Threading::Single | Threading::Funneled => (is_main != 0, "only the main thread"),
            Threading::Serialized => (is_alone, "only one thread at a time"),
            Threading::Multiple => return permit,
        };
        assert!(is_allowed, "under `Threading::{level:?}` {who} may have a `Cluster`");
        permit
    }
}

impl Drop for ThreadPermit {
    fn drop(&mut self) {
        OWN.set(OWN.get() - 1);
        ALL.fetch_sub(1, SeqCst);
    }
}
