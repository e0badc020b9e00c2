//! The Vulkan backend of impel, on `ash`. Programs use it through the `impel` crate.
//!
//! It needs no SDK and no shader compiler. The loader is opened when the first policy is made, and each
//! kernel is written as SPIR-V at its first use.

mod codegen;
mod policy;
mod primitives;
mod runtime;
mod start;
mod system;

pub use policy::VulkanPar;
pub use runtime::device_count;
pub use system::Vulkan;
