use impel_core::backend::SelectSystem;
use impel_core::{Cross, Host, System};

/// The memory of Vulkan devices.
#[derive(Clone, Copy, Debug)]
pub enum Vulkan {}

impl System for Vulkan {}

// SAFETY: nothing is overridden.
unsafe impl SelectSystem<Vulkan> for Host {
    type Selected = Cross<Host, Vulkan>;
}

// SAFETY: nothing is overridden.
unsafe impl SelectSystem<Host> for Vulkan {
    type Selected = Cross<Vulkan, Host>;
}
