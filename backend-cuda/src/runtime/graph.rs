//! A sequence of work as a CUDA graph.
//!
//! It is built node by node. To capture it would make another thread's wait for the whole GPU fail.

use std::collections::HashMap;
use std::ffi::c_void;
use std::ptr::{from_ref, null};

use super::driver::{self, Handle, cu};
use super::work::{Grid, Launch, Sequence, Work};
use super::workspace::EPOCHS;
use super::{Context, Device, DriverError, RawStream};

/// A `CUgraphEdgeData` that lets a kernel start once the one before says that it may.
const OVERLAPPING_EDGE: [u8; 8] = [1, 0, 1, 0, 0, 0, 0, 0];

/// `CUDA_KERNEL_NODE_PARAMS_v1`.
#[repr(C)]
struct KernelNode {
    function: Handle,
    grid: [u32; 3],
    block: [u32; 3],
    shared_bytes: u32,
    parameters: *const *const c_void,
    extra: *const c_void,
}

/// `CUDA_MEMSET_NODE_PARAMS_v1`.
#[repr(C)]
struct MemsetNode {
    address: usize,
    pitch: usize,
    value: u32,
    element_bytes: u32,
    width: usize,
    height: usize,
}

pub struct Graph {
    handle: Handle,
    context: Context,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Graph {}

impl Graph {
    pub fn new(device: &Device, sequence: &Sequence) -> Result<Self, DriverError> {
        // SAFETY: each call writes a handle, and the draft is not used once it is destroyed.
        device.context.run(|| unsafe {
            let draft = cu!(cuGraphCreate(=> 0))?;
            let handle = Chain { device, draft, last: None }
                .add_all(sequence)
                .and_then(|()| cu!(cuGraphInstantiateWithFlags(=> draft, 0)));
            let graph = handle.map(|handle| Self { handle, context: device.context });
            cu!(cuGraphDestroy(draft)).and(graph)
        })
    }

    /// # Safety
    /// As for [`Work::start`], of its sequence.
    pub unsafe fn launch(&self, stream: RawStream) -> Result<(), DriverError> {
        // SAFETY: the caller vouches for the work.
        stream.run(|stream| unsafe { cu!(cuGraphLaunch(self.handle, stream)) })
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        // SAFETY: the handle is ours, and the driver lets a launch in flight finish. It fails only as the
        // process ends.
        let _ = self.context.run(|| unsafe { cu!(cuGraphExecDestroy(self.handle)) });
    }
}

/// A graph in the making, each of whose nodes follows the one before.
struct Chain<'a> {
    device: &'a Device,
    draft: Handle,
    /// The last node, and whether it is a kernel.
    last: Option<(Handle, bool)>,
}

impl Chain<'_> {
    /// A replay repeats its epochs. So they lie past those of plain launches, and each part of a table is
    /// cleared before its first use, which is also when it is sure to be the table's.
    fn add_all(mut self, sequence: &Sequence) -> Result<(), DriverError> {
        let mut cleared = HashMap::new();
        for ((work, arguments), epoch) in sequence.iter().zip(EPOCHS + 1..) {
            match work {
                Work::Zero { address, bytes } => self.add_zeroing(address, bytes)?,
                Work::Kernel { launch, grid, table_bytes } => {
                    let done = cleared.entry(launch.ticket).or_insert(0);
                    if table_bytes > *done {
                        self.add_zeroing(launch.ticket + *done, table_bytes - *done)?;
                        *done = table_bytes;
                    }
                    self.add_kernel(&Launch { epoch, ..launch }, arguments, grid)?;
                }
            }
        }
        Ok(())
    }

    fn add_zeroing(&mut self, address: usize, bytes: usize) -> Result<(), DriverError> {
        let node =
            MemsetNode { address, pitch: 0, value: 0, element_bytes: 1, width: bytes, height: 1 };
        let (after, context) = (Vec::from_iter(self.last.map(|it| it.0)), self.device.context.0);
        // SAFETY: the driver copies the description, and writes a handle.
        let added = unsafe {
            cu!(cuGraphAddMemsetNode(=> self.draft, after.as_ptr(), after.len(), from_ref(&node).cast(), context))
        }?;
        self.last = Some((added, false));
        Ok(())
    }

    fn add_kernel(
        &mut self,
        launch: &Launch,
        arguments: &[u8],
        Grid { blocks, shared_bytes }: Grid,
    ) -> Result<(), DriverError> {
        let (kernel, parameters) =
            (launch.kernel(), [arguments.as_ptr().cast(), from_ref(launch).cast()]);
        let node = KernelNode {
            function: kernel.in_primary_context,
            grid: [blocks, 1, 1],
            block: [kernel.threads as u32, 1, 1],
            shared_bytes,
            parameters: parameters.as_ptr(),
            extra: null(),
        };
        let (previous, is_kernel) = self.last.expect("a clearing comes first");
        let add_edge = driver::loaded().add_edge().filter(|_| is_kernel && kernel.starts_early);
        let plain_edges = usize::from(add_edge.is_none());
        // SAFETY: the driver copies the description and the parameters, and both nodes are the draft's.
        unsafe {
            let added = cu!(cuGraphAddKernelNode(=> self.draft, &previous, plain_edges, from_ref(&node).cast()))?;
            self.last = Some((added, true));
            match add_edge.map_or(0, |add| add(self.draft, &previous, &added, &OVERLAPPING_EDGE, 1))
            {
                0 => Ok(()),
                code => Err(DriverError(code)),
            }
        }
    }
}
