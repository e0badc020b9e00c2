//! The small memory that one stream's kernels use from one launch to the next.

use std::alloc::Layout;
use std::sync::Arc;

use impel_core::backend::Contents;
use impel_core::{Error, Result, SharedResource};

use super::{DeviceMemory, Queue};
use crate::Cuda;

/// The launches between two clearings of the table. A word has room for far more, but a wrap that
/// came once in days would never be tested.
const EPOCHS: u32 = 4096;

#[derive(Default)]
pub struct Workspace {
    /// The counters, and then the table of totals. Every word in it is zero or bears the epoch of
    /// an earlier launch.
    table: Area,
    epoch: u32,
    /// Zeroed before each launch that asks for it.
    zeroes: Area,
}

/// What one launch may use.
pub struct Prepared<'a> {
    pub table: &'a DeviceMemory,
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
        zeroed_bytes: usize,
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
            zeroes
                .insert(self.zeroes.at_least(queue, resource, zeroed_bytes)?)
                .zero(queue, zeroed_bytes)?;
        }
        Ok(Prepared { table, epoch: self.epoch, zeroes })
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
