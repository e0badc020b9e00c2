//! Launches as plain data, which can be kept for later and compared.

use std::ffi::c_void;
use std::ptr::null_mut;

use super::driver::{Handle, cu};
use super::{DriverError, Kernel, RawStream};

/// Mirrors kernels/language/context.cuh.
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub struct Launch {
    pub len: usize,
    pub totals: usize,
    pub counts: usize,
    pub result: usize,
    pub zeroes: usize,
    /// The workspace's table starts with it.
    pub ticket: usize,
    pub faulted_epoch: usize,
    pub report: usize,
    pub is_done: usize,
    /// The exposed address of a `&'static Kernel`.
    pub kernel: usize,
    pub epoch: u32,
    pub seeded: bool,
    pub exclusive: bool,
    pub starts_whole: bool,
}

impl Launch {
    pub fn kernel(&self) -> &'static Kernel {
        // SAFETY: kernels last as long as the process.
        unsafe { &*std::ptr::with_exposed_provenance(self.kernel) }
    }

    /// # Safety
    /// `function` is the kernel's in the current context, and `arguments` are what it was generated for.
    /// They and this point to memory that lasts until the work is done.
    pub unsafe fn start(
        &self,
        function: Handle,
        Grid { blocks, shared_bytes }: Grid,
        arguments: *const u8,
        stream: Handle,
    ) -> Result<(), DriverError> {
        let parameters: [*const c_void; 2] = [arguments.cast(), std::ptr::from_ref(self).cast()];
        let config = LaunchConfig {
            grid: [blocks, 1, 1],
            block: [self.kernel().threads as u32, 1, 1],
            shared_bytes,
            stream,
            attributes: &MAY_START_EARLY,
            attribute_count: self.kernel().starts_early.into(),
        };
        // SAFETY: the caller vouches for the parameters, which the driver copies.
        unsafe {
            cu!(cuLaunchKernelEx(
                std::ptr::from_ref(&config).cast(),
                function,
                parameters.as_ptr(),
                null_mut()
            ))
        }
    }
}

/// A `CUlaunchAttribute` that lets a kernel start once the one before says that it may.
static MAY_START_EARLY: [u64; 9] = [6, 1, 0, 0, 0, 0, 0, 0, 0];

/// `CUlaunchConfig`.
#[repr(C)]
struct LaunchConfig {
    grid: [u32; 3],
    block: [u32; 3],
    shared_bytes: u32,
    stream: Handle,
    attributes: &'static [u64; 9],
    attribute_count: u32,
}

/// The blocks of a launch, and the shared memory of each.
#[derive(Clone, Copy, PartialEq)]
pub struct Grid {
    pub blocks: u32,
    pub shared_bytes: u32,
}

/// Two that are equal do the same, but for their arguments and epochs, which are kept apart.
#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    Zero {
        address: usize,
        bytes: usize,
    },
    /// In the primary context. It uses no more of the table than `table_bytes`.
    Kernel {
        launch: Launch,
        grid: Grid,
        table_bytes: usize,
    },
}

impl Work {
    /// # Safety
    /// Its memory lasts until it is done, and a kernel's arguments are what that was generated for.
    pub unsafe fn start(
        &self,
        stream: RawStream,
        arguments: &[u8],
        epoch: u32,
    ) -> Result<(), DriverError> {
        // SAFETY: the caller vouches for the addresses.
        stream.run(|stream| unsafe {
            match *self {
                Self::Zero { address, bytes } => {
                    cu!(cuMemsetD8Async(
                        std::ptr::with_exposed_provenance_mut(address),
                        0,
                        bytes,
                        stream
                    ))
                }
                Self::Kernel { launch, grid, .. } => {
                    let function = launch.kernel().in_primary_context;
                    Launch { epoch, ..launch }.start(function, grid, arguments.as_ptr(), stream)
                }
            }
        })
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Sequence {
    work: Vec<Work>,
    /// Those of each kernel in turn.
    arguments: Vec<u8>,
}

impl Sequence {
    pub fn push(&mut self, work: Work, arguments: impl IntoIterator<Item = u8>) {
        self.work.push(work);
        self.arguments.extend(arguments);
    }

    pub fn clear(&mut self) {
        self.work.clear();
        self.arguments.clear();
    }

    /// Each piece of work with its arguments.
    pub fn iter(&self) -> impl Iterator<Item = (Work, &[u8])> {
        self.work.iter().scan(&self.arguments[..], |rest, &work| {
            let bytes = match work {
                Work::Zero { .. } => 0,
                Work::Kernel { launch, .. } => launch.kernel().argument_bytes.len(),
            };
            Some((work, rest.split_off(..bytes)?))
        })
    }
}
