//! The free functions that make vectors. The macros know them by name.

use glam::{DVec2, DVec3, DVec4, Vec2, Vec3, Vec4};
use impel_macros::twins;

macro_rules! functions {
    ($($name:ident $V:ident $T:ident: $($c:ident)+;)+) => {$(
        pub use glam::$name;

        #[twins]
        pub fn $name($($c: $T),+) -> $V {
            $V::new($($c),+)
        }
    )+};
}

functions! {
    vec2 Vec2 f32: x y;
    vec3 Vec3 f32: x y z;
    vec4 Vec4 f32: x y z w;
    dvec2 DVec2 f64: x y;
    dvec3 DVec3 f64: x y z;
    dvec4 DVec4 f64: x y z w;
}
