//! A program whose use of MPI would make a cluster unsound.

use std::ffi::{c_int, c_void};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use impel::Result;
use impel::mpi_0_8::ffi::{self, MPI_Comm, MPI_Datatype};
use impel::mpi_0_8::topology::SimpleCommunicator;
use impel::prelude::*;

use crate::Case;
use crate::world::World;

pub const CASES: &[Case] = &[("other_threads_are_refused", other_threads_are_refused)];

/// MPI must end the job in this one.
pub const FATAL_CASES: &[Case] = &[("a_failed_message_gives_no_result", failed_messages)];

fn other_threads_are_refused(_: &World) -> Result<()> {
    let loud = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let outcome =
        std::thread::spawn(|| drop(Cluster::new(&SimpleCommunicator::world(), Seq))).join();
    std::panic::set_hook(loud);
    assert!(outcome.unwrap_err().downcast::<String>().unwrap().contains("only the main thread"));
    Ok(())
}

static GATHERS_FAIL: AtomicBool = AtomicBool::new(false);

/// Takes the library's place by MPI's profiling interface, to give it a count that it refuses.
#[unsafe(no_mangle)]
unsafe extern "C" fn MPI_Allgatherv(
    own: *const c_void,
    count: c_int,
    sent: MPI_Datatype,
    all: *mut c_void,
    counts: *const c_int,
    starts: *const c_int,
    received: MPI_Datatype,
    ranks: MPI_Comm,
) -> c_int {
    // SAFETY: the caller's promise.
    let gather = |count| unsafe {
        ffi::PMPI_Allgatherv(own, count, sent, all, counts, starts, received, ranks)
    };
    if !GATHERS_FAIL.load(Relaxed) {
        return gather(count);
    }
    println!("a gather is made to fail");
    let code = gather(-1);
    println!("the job went on, with the code {code}");
    code
}

fn failed_messages(_: &World) -> Result<()> {
    // SAFETY: both handles are MPI's own.
    unsafe { ffi::MPI_Comm_set_errhandler(ffi::RSMPI_COMM_WORLD, ffi::RSMPI_ERRORS_RETURN) };
    let cluster = Cluster::new(&SimpleCommunicator::world(), Seq);
    GATHERS_FAIL.store(true, Relaxed);
    println!("the sum is {}", cluster.reduce(&[1, 2, 3], 0, Plus)?);
    Ok(())
}
