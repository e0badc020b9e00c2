//! Takes memory from the driver in large buffers, and hands it out in parts.

use std::alloc::Layout;
use std::collections::BTreeMap;
use std::ptr::NonNull;

use ash::vk;
use impel_core::backend::DeviceId;
use impel_core::{Error, MemoryResource, Result, Usage};

use super::{Device, failure};
use crate::Vulkan;

/// A driver may allow no more than 4,096 allocations.
const MIN_BUFFER_BYTES: usize = 32 << 20;
/// Before the pool grows, it frees what is idle if that is more than this, and more than is in use.
const MAX_IDLE_BYTES: usize = 256 << 20;
/// Every part starts and ends at a multiple of this.
const GRAIN: usize = 256;

pub struct Allocator {
    pub raw: ash::Device,
    pub device: DeviceId,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    pub max_bytes: u64,
}

/// A buffer with an allocation to itself.
pub struct Buffer {
    pub raw: vk::Buffer,
    pub memory: vk::DeviceMemory,
    pub address: usize,
    bytes: usize,
}

impl Allocator {
    /// It takes the first kind of memory with the first set of properties that any has.
    pub fn allocate(&self, bytes: usize, choices: &[vk::MemoryPropertyFlags]) -> Result<Buffer> {
        let full = || Error::OutOfMemory { bytes: bytes as u128, device: self.device };
        let explain = |code| match code {
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY
            | vk::Result::ERROR_OUT_OF_HOST_MEMORY
            | vk::Result::ERROR_TOO_MANY_OBJECTS => full(),
            _ => failure("allocate")(code),
        };
        if bytes as u64 > self.max_bytes {
            return Err(full());
        }
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER
            | vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS
            | vk::BufferUsageFlags::TRANSFER_DST;
        // SAFETY: the memory is of a type and size that the buffer asks for, and both are freed on failure.
        unsafe {
            let raw = self
                .raw
                .create_buffer(
                    &vk::BufferCreateInfo::default().size(bytes as u64).usage(usage),
                    None,
                )
                .map_err(explain)?;
            let (mut buffer, needs) = (
                Buffer { raw, memory: vk::DeviceMemory::null(), address: 0, bytes },
                self.raw.get_buffer_memory_requirements(raw),
            );
            let suits = |wanted, (index, kind): &(u32, &vk::MemoryType)| {
                needs.memory_type_bits >> index & 1 == 1
                    && kind.property_flags.contains(wanted)
                    && needs.size <= self.memory.memory_heaps[kind.heap_index as usize].size
            };
            let kind = choices.iter().find_map(|&wanted| {
                (0..).zip(self.memory.memory_types_as_slice()).find(|it| suits(wanted, it))
            });
            let mut flags = vk::MemoryAllocateFlagsInfo::default()
                .flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
            let bound = kind.ok_or_else(full).and_then(|(index, _)| {
                let info = vk::MemoryAllocateInfo::default()
                    .allocation_size(needs.size)
                    .memory_type_index(index);
                buffer.memory =
                    self.raw.allocate_memory(&info.push_next(&mut flags), None).map_err(explain)?;
                self.raw.bind_buffer_memory(raw, buffer.memory, 0).map_err(explain)
            });
            bound.inspect_err(|_| self.free(&buffer))?;
            let address = self
                .raw
                .get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(raw));
            Ok(Buffer { address: address as usize, ..buffer })
        }
    }

    /// # Safety
    /// Nothing uses the buffer again.
    unsafe fn free(&self, buffer: &Buffer) {
        // SAFETY: the caller gives the buffer up, and freeing null memory does nothing.
        unsafe {
            self.raw.destroy_buffer(buffer.raw, None);
            self.raw.free_memory(buffer.memory, None);
        }
    }
}

/// All work is done in the order that it was queued, so a part that comes back can go out again at once.
#[derive(Default)]
pub struct Pool {
    /// By address, each with the start and end of each of its gaps.
    buffers: BTreeMap<usize, (Buffer, BTreeMap<usize, usize>)>,
    in_use: usize,
}

impl Pool {
    /// It cuts from the smallest gap that will do.
    fn take(&mut self, bytes: usize, align: usize) -> Option<usize> {
        // A small part would keep all of a large buffer from being freed.
        let is_near = |buffer: &Buffer| {
            buffer.bytes <= MIN_BUFFER_BYTES.max((bytes + align).saturating_add(bytes / 4))
        };
        let all =
            self.buffers.iter().filter(|it| is_near(&it.1.0)).flat_map(|(&base, (_, gaps))| {
                gaps.iter().map(move |(&start, &end)| (base, start, end))
            });
        let fitting = all.filter(|&(_, start, end)| start.next_multiple_of(align) + bytes <= end);
        let (base, start, end) = fitting.min_by_key(|&(_, start, end)| end - start)?;
        let (gaps, address) = (&mut self.buffers.get_mut(&base)?.1, start.next_multiple_of(align));
        gaps.remove(&start);
        gaps.extend(
            [(start, address), (address + bytes, end)].into_iter().filter(|gap| gap.0 < gap.1),
        );
        self.in_use += bytes;
        Some(address)
    }

    fn give_back(&mut self, address: usize, bytes: usize) {
        let (_, (_, gaps)) =
            self.buffers.range_mut(..=address).next_back().expect("the pool gave it");
        let end = gaps.remove(&(address + bytes)).unwrap_or(address + bytes);
        let touching = gaps.range(..address).next_back().filter(|gap| *gap.1 == address);
        gaps.insert(touching.map_or(address, |gap| *gap.0), end);
        self.in_use -= bytes;
    }
}

// SAFETY: the parts that are out never overlap, and a buffer is freed only when none of it is out or in use.
unsafe impl MemoryResource<Vulkan> for &'static Device {
    fn device(&self) -> DeviceId {
        self.id
    }

    fn allocate(&self, layout: Layout) -> Result<NonNull<u8>> {
        let _span = tracing::trace_span!("allocate", bytes = layout.size()).entered();
        let (bytes, align) = (layout.size().next_multiple_of(GRAIN), layout.align().max(GRAIN));
        let found = self.pool.lock().take(bytes, align);
        let address =
            found.map_or_else(|| self.grow(bytes, align), Ok).map_err(|error| match error {
                Error::OutOfMemory { .. } => Error::out_of_memory(layout, self.id),
                other => other,
            })?;
        Ok(NonNull::new(std::ptr::without_provenance_mut(address)).expect("no buffer lies at null"))
    }

    unsafe fn deallocate(&self, address: NonNull<u8>, layout: Layout) {
        self.pool.lock().give_back(address.addr().get(), layout.size().next_multiple_of(GRAIN));
    }

    fn usage(&self) -> Option<Usage> {
        let pool = self.pool.lock();
        Some(Usage {
            in_use: pool.in_use,
            reserved: pool.buffers.values().map(|it| it.0.bytes).sum(),
        })
    }

    fn trim(&self) -> Result<()> {
        let mut pool = self.pool.lock();
        self.queue.lock().flush()?;
        let is_idle = |(buffer, gaps): &(Buffer, BTreeMap<_, _>)| {
            gaps.get(&buffer.address) == Some(&(buffer.address + buffer.bytes))
        };
        for (_, (buffer, _)) in pool.buffers.extract_if(.., |_, it| is_idle(it)) {
            // SAFETY: none of it is out, and the work that used it has ended.
            unsafe { self.allocator.free(&buffer) };
        }
        Ok(())
    }
}

impl Device {
    fn grow(&'static self, bytes: usize, align: usize) -> Result<usize> {
        let allocate =
            |bytes| self.allocator.allocate(bytes, &[vk::MemoryPropertyFlags::DEVICE_LOCAL]);
        let (needed, Usage { in_use, reserved }) =
            (bytes + align, self.usage().unwrap_or_default());
        if reserved - in_use > in_use.max(MAX_IDLE_BYTES) {
            self.trim()?;
        }
        let buffer = allocate(needed.max(MIN_BUFFER_BYTES))
            .or_else(|_| self.trim().and_then(|()| allocate(needed)))?;
        let (gap, mut pool) = ((buffer.address, buffer.address + buffer.bytes), self.pool.lock());
        pool.buffers.insert(buffer.address, (buffer, [gap].into()));
        Ok(pool.take(bytes, align).expect("the new buffer has room"))
    }
}
