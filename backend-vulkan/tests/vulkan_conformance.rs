//! The conformance suite on the first Vulkan device. Without one, it is skipped. A software device has short
//! tiles and little speed, so it takes the longest inputs only with `--include-ignored`.

use impel_vulkan::VulkanPar;

impel_backend_tests::conformance!(
    || VulkanPar::new(0),
    max_len = if VulkanPar::first_gpu().is_ok() { usize::MAX } else { 4_099 }
);
