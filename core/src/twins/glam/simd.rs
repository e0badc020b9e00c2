//! Where `Vec4` differs between glam's SSE2, NEON and scalar builds. Features that only glam can see choose among
//! these, so the real methods are asked, while an operator is traced.

use glam::Vec4;
use impel_macros::{CoreElement, own_device as device};

use crate::trace::{Builder, Callee, Sym};

#[derive(Clone, Copy, CoreElement)]
#[repr(u8)]
pub enum Order {
    LeftToRight,
    Neighbors,
    Halves,
}

impl Order {
    fn of(sum: impl Fn(Vec4) -> f32) -> Self {
        // Each order rounds away others of the small terms.
        match sum(Vec4::new(1e9, 1.0, -1e9, 2.0)) {
            2.0 => Self::LeftToRight,
            0.0 => Self::Neighbors,
            _ => Self::Halves,
        }
    }
}

#[device]
impl Order {
    pub fn add_up(self, v: Vec4) -> f32 {
        match self {
            Self::LeftToRight => v.x + v.y + v.z + v.w,
            Self::Neighbors => (v.x + v.y) + (v.z + v.w),
            Self::Halves => (v.x + v.z) + (v.y + v.w),
        }
    }
}

#[derive(Clone, Copy, CoreElement)]
pub struct Build {
    pub dot: Order,
    pub element_sum: Order,
    /// Whether `normalize` divides by the length, or multiplies by its reciprocal.
    pub divides: bool,
    /// What rounding makes of the negative zero. Adding it to a rounded number changes nothing else.
    pub rounded_zero: f32,
}

pub fn build() -> Build {
    Build {
        dot: Order::of(|terms| terms.dot(Vec4::ONE)),
        element_sum: Order::of(Vec4::element_sum),
        // 41 times its reciprocal is not 1.
        divides: (Vec4::X * 41.0).normalize().x == 1.0,
        rounded_zero: Vec4::splat(-0.0).floor().x,
    }
}

#[expect(non_camel_case_types, reason = "a companion has its function's name")]
pub enum build {}

impl build {
    pub fn __trace(builder: &Builder, _: Callee, _: Sym<()>) -> Sym<Build> {
        builder.constant(build())
    }
}
