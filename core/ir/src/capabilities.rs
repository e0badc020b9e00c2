/// What a device can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    /// Whether it computes with `f64`. Any device can move them.
    pub has_f64: bool,
    /// Whether its `f32` arithmetic keeps subnormal numbers. That of the 16-bit floats goes through it.
    pub keeps_subnormals: bool,
    /// Whether it has atomics of 64 bits.
    pub has_wide_atomics: bool,
    /// The size of the largest item or local that a thread can hold.
    pub max_value_bytes: usize,
}

impl Capabilities {
    /// Those of the host.
    pub const ALL: Self = Self {
        has_f64: true,
        keeps_subnormals: true,
        has_wide_atomics: true,
        max_value_bytes: usize::MAX,
    };
}
