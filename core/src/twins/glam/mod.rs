//! glam's vectors of floats, with its order of operations. `docs/operators.md` lists what is here.

pub mod functions;
pub mod methods;
mod operators;
mod simd;

use glam::{DVec2, DVec3, DVec4, Vec2, Vec3, Vec4};
use impel_ir::Ty;

use crate::Element;
use crate::element::layout::record;
use crate::element::relation::{Compare, which};
use crate::element::{DeviceValue, Spread};

/// Calls a macro with each vector, its scalar, its length, and the names and numbers of its fields.
macro_rules! for_each_vector {
    ($action:ident) => {
        $action!(Vec2 f32 2: x 0, y 1);
        $action!(Vec3 f32 3: x 0, y 1, z 2);
        $action!(Vec4 f32 4: x 0, y 1, z 2, w 3);
        $action!(DVec2 f64 2: x 0, y 1);
        $action!(DVec3 f64 3: x 0, y 1, z 2);
        $action!(DVec4 f64 4: x 0, y 1, z 2, w 3);
    };
}
use for_each_vector;

macro_rules! element {
    ($V:ident $T:ident $N:literal: $($c:ident $i:literal),+) => {
        // SAFETY: it is a `repr(C)` struct of these fields, or a SIMD register that derefs to one. Only its alignment
        // depends on glam's features, and the compiler supplies that.
        unsafe impl DeviceValue for $V {
            type Peeled = Self;
            type Itself = Self;

            fn ty() -> Ty {
                record::<Self>(&[$((stringify!($c), $i * size_of::<$T>(), $T::ty)),+])
            }
        }

        // SAFETY: it holds only floats.
        unsafe impl Element for $V {}

        impl Compare<which::PartialEq> for $V {}

        impl Spread for $V {
            type Arguments = (Self,);

            #[inline]
            fn spread(self) -> (Self,) {
                (self,)
            }
        }
    };
}
for_each_vector!(element);
