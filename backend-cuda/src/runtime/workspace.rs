//! The small memory that one stream's kernels use from one launch to the next.

use std::alloc::Layout;
use std::sync::{Arc, Weak};

use impel_core::backend::Contents;
use impel_core::{Error, Result, SharedResource};
use parking_lot::Mutex;

use super::{Call, DeviceMemory, Queue};
use crate::Cuda;

/// The launches between two clearings of the table. A word has room for far more, but a wrap that
/// came once in days would never be tested.
pub(super) const EPOCHS: u32 = 4096;

/// A larger area of zeroes is not kept: its size follows the output's, and so may be any.
const MAX_KEPT_ZEROES: usize = 1 << 20;

pub type SharedWorkspace = Arc<Mutex<Workspace>>;

/// All the workspaces on one GPU.
#[derive(Default)]
pub struct Workspaces(Mutex<Vec<Weak<Mutex<Workspace>>>>);

impl Workspaces {
    pub fn add(&self) -> SharedWorkspace {
        let (mut all, workspace) = (self.0.lock(), Arc::default());
        if all.len() == all.capacity() {
            all.retain(|it| it.strong_count() > 0);
        }
        all.push(Arc::downgrade(&workspace));
        workspace
    }

    /// Passes over one that is launching, since its own resource may be what is asking.
    pub(super) fn empty_all(&self) {
        let all = Vec::from_iter(self.0.lock().iter().filter_map(Weak::upgrade));
        for mut workspace in all.iter().filter_map(|it| it.try_lock()) {
            *workspace = Workspace::default();
        }
    }
}

#[derive(Default)]
pub struct Workspace {
    /// The counters, and then the table of totals. Every word in it is zero or bears the epoch of
    /// an earlier launch.
    table: Area,
    epoch: u32,
    /// Zeroed for each launch that asks for it, unless the last one left so many bytes that way.
    zeroes: Area,
    clean_bytes: usize,
}

/// What one launch may use.
pub struct Prepared<'a> {
    pub table: &'a DeviceMemory,
    pub table_bytes: usize,
    pub epoch: u32,
    pub zeroes: Option<&'a DeviceMemory>,
}

/// Memory that grows to the largest size asked of it.
#[derive(Default)]
struct Area {
    memory: Option<DeviceMemory>,
    bytes: usize,
}

impl Workspace {
    pub(super) fn prepare(
        &mut self,
        queue: &Arc<Queue>,
        resource: Option<&SharedResource<Cuda>>,
        table_bytes: usize,
        &Call { zeroed_bytes, leaves_zeroes, .. }: &Call,
    ) -> Result<Prepared<'_>> {
        if table_bytes > self.table.bytes {
            self.epoch = EPOCHS;
        }
        let table_bytes = table_bytes.max(self.table.bytes);
        let table = self.table.at_least(queue, resource, table_bytes)?;
        if self.epoch == EPOCHS {
            table.zero(queue, table_bytes)?;
            self.epoch = 0;
        }
        self.epoch += 1;

        let mut zeroes = None;
        if zeroed_bytes > 0 {
            let clean_bytes = std::mem::take(&mut self.clean_bytes);
            let area = zeroes.insert(self.zeroes.at_least(queue, resource, zeroed_bytes)?);
            if clean_bytes < zeroed_bytes {
                area.zero(queue, zeroed_bytes)?;
            }
            self.clean_bytes = if leaves_zeroes { clean_bytes.max(zeroed_bytes) } else { 0 };
        }
        Ok(Prepared { table, table_bytes, epoch: self.epoch, zeroes })
    }

    /// Called once the launch is queued.
    pub(super) fn shed(&mut self) {
        if self.zeroes.bytes > MAX_KEPT_ZEROES {
            (self.zeroes, self.clean_bytes) = (Area::default(), 0);
        }
    }
}

impl Area {
    fn at_least(
        &mut self,
        queue: &Arc<Queue>,
        resource: Option<&SharedResource<Cuda>>,
        bytes: usize,
    ) -> Result<&DeviceMemory> {
        if bytes > self.bytes {
            // The old memory goes first, to leave room for the new.
            *self = Self::default();
            let too_large = Error::OutOfMemory { bytes: bytes as u128, device: queue.device.id };
            let layout = Layout::array::<u8>(bytes).map_err(|_| too_large)?;
            *self = Self {
                memory: Some(DeviceMemory::new(queue, resource, layout, Contents::Any)?),
                bytes,
            };
        }
        Ok(self.memory.as_ref().expect("no launch asks for nothing"))
    }
}
