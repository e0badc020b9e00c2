use impel_core::backend::SelectSystem;
use impel_core::{Cross, Host, System};

/// The memory of NVIDIA GPUs.
#[derive(Clone, Copy, Debug)]
pub enum Cuda {}

impl System for Cuda {}

// SAFETY: nothing is overridden.
unsafe impl SelectSystem<Cuda> for Host {
    type Selected = Cross<Host, Cuda>;
}

// SAFETY: nothing is overridden.
unsafe impl SelectSystem<Host> for Cuda {
    type Selected = Cross<Cuda, Host>;
}
