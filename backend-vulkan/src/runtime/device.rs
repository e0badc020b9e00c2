use std::collections::BTreeMap;

use ash::vk;
use impel_core::backend::DeviceId;
use impel_core::kernel::KernelTable;
use impel_core::{Error, Result};

use super::instance::{Instance, NVIDIA};
use super::pool::{Allocator, Pool};
use super::queue::Queue;
use super::{Kernel, Lock, failure};
use crate::codegen::Target;

/// An open device. It lasts as long as the process.
pub struct Device {
    pub id: DeviceId,
    pub model: String,
    /// Its name and version.
    pub driver: String,
    pub is_software: bool,
    pub is_nvidia: bool,
    /// What the driver claims.
    pub target: Target,
    pub kernels: KernelTable<Kernel>,
    pub(super) raw: ash::Device,
    /// Tells this device's machine code from any other's.
    pub(super) compiler: String,
    pub(super) layout: vk::PipelineLayout,
    pub(super) max_groups: usize,
    /// Whether a pipeline must name the size of its subgroups.
    pub(super) has_choice_of_lanes: bool,
    pub(super) allocator: Allocator,
    pub(super) pool: Lock<Pool>,
    pub(super) queue: Lock<Queue>,
}

impl Device {
    pub fn get(ordinal: usize) -> Result<&'static Self> {
        static OPEN: Lock<BTreeMap<usize, &'static Device>> = Lock::new(BTreeMap::new());
        let mut open = OPEN.lock();
        if let Some(device) = open.get(&ordinal) {
            return Ok(device);
        }
        let device = Box::leak(Box::new(Self::open(ordinal)?));
        Ok(open.entry(ordinal).or_insert(device))
    }

    fn open(ordinal: usize) -> Result<Self> {
        let instance = Instance::get()?;
        let it = instance.describe(ordinal)?;
        // SAFETY: the device is this instance's.
        let (families, memory) = unsafe {
            let raw = &instance.raw;
            (
                raw.get_physical_device_queue_family_properties(it.physical),
                raw.get_physical_device_memory_properties(it.physical),
            )
        };
        // On an H100, a scan took half as long again or more on the family that can also draw.
        let computing =
            (0..).zip(families).filter(|it| it.1.queue_flags.contains(vk::QueueFlags::COMPUTE));
        let Some((family, _)) =
            computing.min_by_key(|it| it.1.queue_flags.contains(vk::QueueFlags::GRAPHICS))
        else {
            return Err(Error::NoDevice(format!("{} has no queue for computing", it.model)));
        };

        let (raw, target, id) =
            (it.open(instance, family)?, it.target(), DeviceId::new("vulkan", ordinal));
        let pushed = [vk::PushConstantRange::default()
            .stage_flags(vk::ShaderStageFlags::COMPUTE)
            .size(target.push_bytes as u32)];
        // SAFETY: the range is within the device's limit.
        let layout = unsafe {
            raw.create_pipeline_layout(
                &vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&pushed),
                None,
            )
        };
        let (properties, (v11, v12, v13)) = (it.properties, it.limits);
        let allocator = Allocator {
            raw: raw.clone(),
            device: id,
            memory,
            // NVIDIA's driver gives more than the 4 GiB that it promises. Where it cannot, it fails as for full memory.
            max_bytes: if properties.vendor_id == NVIDIA {
                v13.max_buffer_size
            } else {
                v11.max_memory_allocation_size
            },
        };
        let [name, version] = [v12.driver_name_as_c_str(), v12.driver_info_as_c_str()]
            .map(|it| it.unwrap_or_default().to_string_lossy());
        Ok(Self {
            id,
            driver: format!("{name} {version}"),
            is_software: it.is_software(),
            is_nvidia: properties.vendor_id == NVIDIA,
            target,
            kernels: KernelTable::default(),
            compiler: format!(
                "{:?}",
                (properties.vendor_id, properties.device_id, properties.pipeline_cache_uuid)
            ),
            layout: layout.map_err(failure("make a pipeline layout"))?,
            max_groups: properties.limits.max_compute_work_group_count[0] as usize,
            has_choice_of_lanes: v13.min_subgroup_size != v13.max_subgroup_size,
            queue: Lock::new(Queue::new(&allocator, family, target.push_bytes, it.is_software())?),
            pool: Lock::default(),
            allocator,
            model: it.model,
            raw,
        })
    }
}
