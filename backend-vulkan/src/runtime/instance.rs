//! Finds the devices, and what each can do.

use std::sync::LazyLock;

use ash::vk;
use impel_core::kernel::ir::Capabilities;
use impel_core::{Error, Result};

use super::failure;
use crate::codegen::Target;

pub const NVIDIA: u32 = 0x10DE;
/// Smith, Levien and Owens ("Decoupled Fallback", 2025) saw these keep a started workgroup going while another spins.
const VENDORS_THAT_ALLOW_WAITING: [u32; 3] = [NVIDIA, 0x1002, 0x8086];
const MAX_PUSH_BYTES: u32 = 256;

pub struct Instance {
    pub raw: ash::Instance,
    /// The likeliest to be fast come first.
    devices: Vec<vk::PhysicalDevice>,
    _loader: ash::Entry,
}

static INSTANCE: LazyLock<Result<Instance>> = LazyLock::new(Instance::open);

/// How many Vulkan devices there are. Discrete GPUs have the lowest numbers, and software devices the highest.
///
/// # Errors
/// [`NoDriver`](Error::NoDriver), if there is no loader or no driver.
pub fn device_count() -> Result<usize> {
    Ok(Instance::get()?.devices.len())
}

/// How many of those are not in software.
pub fn gpu_count() -> Result<usize> {
    let Instance { raw, devices, .. } = Instance::get()?;
    // SAFETY: the device is this instance's.
    let kind = |&device| unsafe { raw.get_physical_device_properties(device) }.device_type;
    Ok(devices.iter().map(kind).filter(|&kind| kind != vk::PhysicalDeviceType::CPU).count())
}

impl Instance {
    pub fn get() -> Result<&'static Self> {
        INSTANCE.as_ref().map_err(Error::clone)
    }

    fn open() -> Result<Self> {
        // SAFETY: the loader stays open for as long as the instance, and each structure outlives its call.
        unsafe {
            let loader = ash::Entry::load().map_err(|error| {
                Error::NoDriver(format!(
                    "cannot open Vulkan's loader ({error}); install it, as in Debian's libvulkan1"
                ))
            })?;
            let extensions =
                loader.enumerate_instance_extension_properties(None).unwrap_or_default();
            let portable = ash::khr::portability_enumeration::NAME;
            let names = Vec::from_iter(lists(&extensions, portable).then_some(portable.as_ptr()));
            let application = vk::ApplicationInfo::default()
                .engine_name(c"impel")
                .api_version(vk::API_VERSION_1_3);
            let mut info = vk::InstanceCreateInfo::default()
                .application_info(&application)
                .enabled_extension_names(&names);
            if !names.is_empty() {
                info.flags = vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
            }
            let no_driver = |code| {
                Error::NoDriver(format!(
                    "Vulkan's loader found no driver that works ({code:?}); \
                     install your GPU's, as in Debian's mesa-vulkan-drivers"
                ))
            };
            let raw = loader.create_instance(&info, None).map_err(no_driver)?;
            let mut devices = raw.enumerate_physical_devices().map_err(no_driver)?;
            devices.sort_by_key(|&device| {
                match raw.get_physical_device_properties(device).device_type {
                    vk::PhysicalDeviceType::DISCRETE_GPU => 0,
                    vk::PhysicalDeviceType::INTEGRATED_GPU => 1,
                    vk::PhysicalDeviceType::CPU => 3,
                    _ => 2,
                }
            });
            Ok(Self { raw, devices, _loader: loader })
        }
    }

    pub fn describe(&self, ordinal: usize) -> Result<Description> {
        let Some(&physical) = self.devices.get(ordinal) else {
            let count = self.devices.len();
            return Err(Error::NoDevice(format!(
                "there is no Vulkan device {ordinal} among the {count} that the drivers offer"
            )));
        };
        // SAFETY: the device is this instance's, and has the version that each structure needs.
        unsafe {
            let properties = self.raw.get_physical_device_properties(physical);
            let model = properties
                .device_name_as_c_str()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            if properties.api_version < vk::API_VERSION_1_3 {
                return Err(Error::VersionMismatch(format!(
                    "the driver of {model} is older than Vulkan 1.3; update it"
                )));
            }
            let extensions = self
                .raw
                .enumerate_device_extension_properties(physical)
                .map_err(failure("list its extensions"))?;
            let mut it =
                Description { physical, model, properties, extensions, ..Description::default() };

            let (v11, v12, v13) = &mut it.limits;
            let mut all = vk::PhysicalDeviceProperties2::default()
                .push_next(v11)
                .push_next(v12)
                .push_next(v13);
            self.raw.get_physical_device_properties2(physical, &mut all);
            let (v11, v12, v13) = &mut it.features;
            let mut all =
                vk::PhysicalDeviceFeatures2::default().push_next(v11).push_next(v12).push_next(v13);
            if lists(&it.extensions, ash::ext::shader_atomic_float::NAME) {
                all = all.push_next(&mut it.float_atomics);
            }
            self.raw.get_physical_device_features2(physical, &mut all);
            it.basic_features = all.features;
            Ok(it)
        }
    }
}

pub fn lists(extensions: &[vk::ExtensionProperties], name: &std::ffi::CStr) -> bool {
    extensions.iter().any(|it| it.extension_name_as_c_str() == Ok(name))
}

/// What a driver says of a device. Nothing follows the structures' pointers to each other.
#[derive(Default)]
pub struct Description {
    pub physical: vk::PhysicalDevice,
    pub model: String,
    pub extensions: Vec<vk::ExtensionProperties>,
    pub properties: vk::PhysicalDeviceProperties,
    pub limits: (
        vk::PhysicalDeviceVulkan11Properties<'static>,
        vk::PhysicalDeviceVulkan12Properties<'static>,
        vk::PhysicalDeviceVulkan13Properties<'static>,
    ),
    basic_features: vk::PhysicalDeviceFeatures,
    features: (
        vk::PhysicalDeviceVulkan11Features<'static>,
        vk::PhysicalDeviceVulkan12Features<'static>,
        vk::PhysicalDeviceVulkan13Features<'static>,
    ),
    float_atomics: vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT<'static>,
}

impl Description {
    pub fn is_software(&self) -> bool {
        self.properties.device_type == vk::PhysicalDeviceType::CPU
    }

    /// Opens it with one queue, and with the features that its [`target`](Self::target) claims.
    pub fn open(&self, instance: &Instance, family: u32) -> Result<ash::Device> {
        let (basic, (has11, has12, _), target) =
            (self.basic_features, &self.features, self.target());
        let needed = [
            ("shaderInt64", basic.shader_int64),
            ("storageBuffer16BitAccess", has11.storage_buffer16_bit_access),
            ("storageBuffer8BitAccess", has12.storage_buffer8_bit_access),
            ("bufferDeviceAddress", has12.buffer_device_address),
            ("vulkanMemoryModel", has12.vulkan_memory_model),
        ];
        if let Some((name, _)) = needed.into_iter().find(|it| it.1 == vk::FALSE) {
            return Err(Error::NoDevice(format!("{} lacks the Vulkan feature {name}", self.model)));
        }
        let basic = vk::PhysicalDeviceFeatures::default()
            .shader_int64(true)
            .shader_float64(target.capabilities.has_f64);
        let mut v11 =
            vk::PhysicalDeviceVulkan11Features::default().storage_buffer16_bit_access(true);
        let mut v12 = vk::PhysicalDeviceVulkan12Features::default()
            .storage_buffer8_bit_access(true)
            .buffer_device_address(true)
            .vulkan_memory_model(true)
            .shader_buffer_int64_atomics(target.capabilities.has_wide_atomics);
        let mut v13 = vk::PhysicalDeviceVulkan13Features::default()
            .subgroup_size_control(target.lanes > 0)
            .compute_full_subgroups(target.lanes > 0);
        let mut float_atomics = vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT::default()
            .shader_buffer_float32_atomic_add(target.adds_floats_atomically[0])
            .shader_buffer_float64_atomic_add(target.adds_floats_atomically[1]);

        let wanted = [ash::ext::shader_atomic_float::NAME, ash::khr::portability_subset::NAME];
        let names = Vec::from_iter(
            wanted.into_iter().filter(|it| lists(&self.extensions, it)).map(|it| it.as_ptr()),
        );
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(family)
            .queue_priorities(&[1.0])];
        let mut info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&names);
        info = info
            .enabled_features(&basic)
            .push_next(&mut v11)
            .push_next(&mut v12)
            .push_next(&mut v13);
        if lists(&self.extensions, wanted[0]) {
            info = info.push_next(&mut float_atomics);
        }
        // SAFETY: the device has all that is asked for.
        unsafe { instance.raw.create_device(self.physical, &info, None) }
            .map_err(failure("open the device"))
    }

    /// What it claims. A probe then corrects what it says of floats.
    pub fn target(&self) -> Target {
        let (limits, (v11, v12, v13)) = (self.properties.limits, &self.limits);
        let has = |flag| flag == vk::TRUE;
        let (has_f64, has_wide_atomics) = (
            has(self.basic_features.shader_float64),
            has(self.features.1.shader_buffer_int64_atomics),
        );
        let both = |single, double| [has(single), has(double) && has_f64];
        let used = vk::SubgroupFeatureFlags::BALLOT | vk::SubgroupFeatureFlags::ARITHMETIC;
        let lanes = 32u32.min(v13.max_subgroup_size).max(v13.min_subgroup_size);
        let max_group =
            limits.max_compute_work_group_invocations.min(limits.max_compute_work_group_size[0]);
        let has_subgroups = 2 * lanes <= max_group
            && v11.subgroup_supported_operations.contains(used)
            && has(self.features.2.subgroup_size_control)
            && has(self.features.2.compute_full_subgroups)
            && (v13.min_subgroup_size == v13.max_subgroup_size
                || v13.required_subgroup_size_stages.contains(vk::ShaderStageFlags::COMPUTE));
        let atomics = &self.float_atomics;
        Target {
            capabilities: Capabilities { has_f64, has_wide_atomics, ..Capabilities::ALL },
            has_long_tiles: !self.is_software() && max_group >= 256,
            may_wait: has_wide_atomics
                && VENDORS_THAT_ALLOW_WAITING.contains(&self.properties.vendor_id),
            lanes: if has_subgroups { lanes as usize } else { 0 },
            max_group: max_group as usize,
            shared_bytes: limits.max_compute_shared_memory_size as usize,
            push_bytes: limits.max_push_constants_size.min(MAX_PUSH_BYTES) as usize,
            adds_floats_atomically: both(
                atomics.shader_buffer_float32_atomic_add,
                atomics.shader_buffer_float64_atomic_add,
            ),
            asks_for_subnormals: both(
                v12.shader_denorm_preserve_float32,
                v12.shader_denorm_preserve_float64,
            ),
            asks_for_special_values: both(
                v12.shader_signed_zero_inf_nan_preserve_float32,
                v12.shader_signed_zero_inf_nan_preserve_float64,
            ),
            asks_for_nearest_even: both(
                v12.shader_rounding_mode_rte_float32,
                v12.shader_rounding_mode_rte_float64,
            ),
            hides_floats: false,
            is_mesa: v12
                .driver_info_as_c_str()
                .is_ok_and(|it| it.to_string_lossy().contains("Mesa")),
            is_lavapipe: v12.driver_id == vk::DriverId::MESA_LLVMPIPE,
        }
    }
}
