//! From a plan to a pipeline.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use ash::vk;
use impel_core::kernel::{CacheEntry, Named};
use impel_core::{Error, Result};

use super::{Device, failure};
use crate::codegen::{Interface, Plan, Program, generate};

pub struct Kernel {
    pub(super) pipeline: vk::Pipeline,
    pub interface: Interface,
}

impl Device {
    /// Makes it, if this is its first use.
    pub fn kernel(&self, plan: &Plan, arguments: &[Named]) -> Result<&'static Kernel> {
        self.kernels.get(plan, arguments, || {
            let _span = tracing::debug_span!("compile", kernel = plan.file).entered();
            let program = generate(plan, arguments)?;
            let bytes = Vec::from_iter(program.spirv.iter().flat_map(|word| word.to_le_bytes()));
            if let Some(folder) = std::env::var_os("IMPEL_SPIRV_DIR") {
                dump(folder.as_ref(), plan.file, &bytes)?;
            }
            let entry = CacheEntry::locate([self.compiler.as_bytes(), &bytes].concat());
            Ok(Kernel { pipeline: self.compile(&program, entry)?, interface: program.interface })
        })
    }

    fn compile(&self, program: &Program, entry: Option<CacheEntry>) -> Result<vk::Pipeline> {
        let (raw, kept) = (&self.raw, entry.as_ref().and_then(CacheEntry::read));
        let mut lanes = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default();
        let mut stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::COMPUTE)
            .name(c"main");
        if let Some(count) = program.lanes {
            stage.flags = vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS;
            lanes.required_subgroup_size = count as u32;
            stage = if self.has_choice_of_lanes { stage.push_next(&mut lanes) } else { stage };
        }
        // SAFETY: the module asks only for what the device was opened with, and the cache's bytes are
        // this driver's own, whole. Neither object is used after it is destroyed.
        unsafe {
            let module = raw.create_shader_module(
                &vk::ShaderModuleCreateInfo::default().code(&program.spirv),
                None,
            );
            stage.module = module.map_err(failure("read a kernel"))?;
            let info = vk::PipelineCacheCreateInfo::default()
                .initial_data(kept.as_deref().unwrap_or_default());
            let cache = raw.create_pipeline_cache(&info, None).unwrap_or_default();
            let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(self.layout);
            let made = raw.create_compute_pipelines(cache, &[info], None);
            if let Some(entry) = entry
                .filter(|_| made.is_ok() && kept.is_none() && cache != vk::PipelineCache::null())
                && let Ok(image) = raw.get_pipeline_cache_data(cache)
            {
                entry.write(&image);
            }
            raw.destroy_pipeline_cache(cache, None);
            raw.destroy_shader_module(stage.module, None);
            made.map(|all| all[0]).map_err(|(_, code)| failure("compile a kernel")(code))
        }
    }
}

fn dump(folder: &Path, file: &str, bytes: &[u8]) -> Result<()> {
    let mut hasher = DefaultHasher::new();
    bytes.hash(&mut hasher);
    let stem = Path::new(file).file_stem().unwrap_or_default().display();
    let path = folder.join(format!("{stem}-{:016x}.spv", hasher.finish()));
    std::fs::write(&path, bytes).map_err(|error| {
        Error::Backend(format!("cannot write {} for IMPEL_SPIRV_DIR: {error}", path.display()))
    })
}
