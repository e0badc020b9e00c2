//! Constructors and methods.

use glam::{DVec2, DVec3, DVec4, Vec2, Vec3, Vec4};
use impel_macros::{own_device as device, twins};

use super::simd::build;
use crate::Float;

/// `$own` are the methods that differ with the length. `$zero` is added to what is rounded.
macro_rules! methods {
    ($Trait:ident $V:ident $T:ident $N:literal: $($c:ident)+, $(rounded + $zero:expr,)? { $($own:tt)* }) => {
        #[twins]
        pub trait $Trait {
            // A SIMD `Vec4` has no literal.
            fn new($($c: $T),+) -> $V {
                let mut vector = $V::ZERO;
                $(vector.$c = $c;)+
                vector
            }

            fn splat(value: $T) -> $V { $V::from_array([value; $N]) }
            fn from_array([$($c),+]: [$T; $N]) -> $V { $V::new($($c),+) }
            fn to_array(self: &$V) -> [$T; $N] { [$(self.$c),+] }

            fn min(self: $V, other: $V) -> $V { $V::new($(least(self.$c, other.$c)),+) }
            fn max(self: $V, other: $V) -> $V { $V::new($(greatest(self.$c, other.$c)),+) }
            fn clamp(self: $V, min: $V, max: $V) -> $V { self.max(min).min(max) }
            fn abs(self: $V) -> $V { $V::new($(self.$c.abs()),+) }
            fn signum(self: $V) -> $V { $V::new($(self.$c.signum()),+) }
            fn recip(self: $V) -> $V { 1.0 / self }
            fn mul_add(self: $V, a: $V, b: $V) -> $V { $V::new($(self.$c.mul_add(a.$c, b.$c)),+) }
            fn is_finite(self: $V) -> bool { $(self.$c.is_finite())&&+ }
            fn is_nan(self: $V) -> bool { $(self.$c.is_nan())||+ }

            fn floor(self: $V) -> $V { $V::new($(self.$c.floor()),+) $(+ $zero)? }
            fn ceil(self: $V) -> $V { $V::new($(self.$c.ceil()),+) $(+ $zero)? }
            fn round(self: $V) -> $V { $V::new($(self.$c.round()),+) $(+ $zero)? }
            fn trunc(self: $V) -> $V { $V::new($(self.$c.trunc()),+) $(+ $zero)? }
            fn fract(self: $V) -> $V { self - self.trunc() }

            fn length(self: $V) -> $T { self.dot(self).sqrt() }
            fn length_squared(self: $V) -> $T { self.dot(self) }
            fn length_recip(self: $V) -> $T { 1.0 / self.length() }
            fn distance(self: $V, other: $V) -> $T { (self - other).length() }
            fn distance_squared(self: $V, other: $V) -> $T { (self - other).length_squared() }
            fn lerp(self: $V, other: $V, s: $T) -> $V { self * (1.0 - s) + other * s }
            fn midpoint(self: $V, other: $V) -> $V { (self + other) * 0.5 }
            fn reflect(self: $V, normal: $V) -> $V { self - 2.0 * self.dot(normal) * normal }

            fn try_normalize(self: $V) -> Option<$V> {
                let scale = self.length_recip();
                (scale.is_finite() && scale > 0.0).then_some(self * scale)
            }

            fn normalize_or(self: $V, fallback: $V) -> $V { self.try_normalize().unwrap_or(fallback) }
            fn normalize_or_zero(self: $V) -> $V { self.normalize_or($V::ZERO) }

            $($own)*
        }

        impl $Trait for $V {}
    };
}

/// The same, for a vector that is a plain struct in every build.
macro_rules! plain_methods {
    ($Trait:ident $V:ident $T:ident $N:literal: $x:ident $($c:ident)+, { $($own:tt)* }) => {
        methods!($Trait $V $T $N: $x $($c)+, {
            fn element_sum(self: $V) -> $T { self.$x $(+ self.$c)+ }
            fn dot(self: $V, other: $V) -> $T { (self * other).element_sum() }
            fn normalize(self: $V) -> $V { self * self.length_recip() }
            $($own)*
        });
    };
}

macro_rules! twos_and_threes {
    ($T:ident: $Twos:ident $V2:ident, $Threes:ident $V3:ident, $V4:ident) => {
        plain_methods!($Twos $V2 $T 2: x y, {
            fn min_element(self: $V2) -> $T { least(self.x, self.y) }
            fn max_element(self: $V2) -> $T { greatest(self.x, self.y) }
            fn extend(self: $V2, z: $T) -> $V3 { $V3::new(self.x, self.y, z) }
            fn perp(self: $V2) -> $V2 { $V2::new(-self.y, self.x) }
            fn perp_dot(self: $V2, other: $V2) -> $T { self.x * other.y - self.y * other.x }
        });
        plain_methods!($Threes $V3 $T 3: x y z, {
            fn min_element(self: $V3) -> $T { least(least(self.x, self.y), self.z) }
            fn max_element(self: $V3) -> $T { greatest(greatest(self.x, self.y), self.z) }
            fn extend(self: $V3, w: $T) -> $V4 { $V4::new(self.x, self.y, self.z, w) }
            fn truncate(self: $V3) -> $V2 { $V2::new(self.x, self.y) }

            fn cross(self: $V3, other: $V3) -> $V3 {
                let (a, b) = (self, other);
                $V3::new(a.y * b.z - b.y * a.z, a.z * b.x - b.z * a.x, a.x * b.y - b.x * a.y)
            }
        });
    };
}
twos_and_threes!(f32: Vec2s Vec2, Vec3s Vec3, Vec4);
twos_and_threes!(f64: DVec2s DVec2, DVec3s DVec3, DVec4);

plain_methods!(DVec4s DVec4 f64 4: x y z w, {
    fn min_element(self: DVec4) -> f64 { least(least(self.x, self.y), least(self.z, self.w)) }
    fn max_element(self: DVec4) -> f64 { greatest(greatest(self.x, self.y), greatest(self.z, self.w)) }
    fn truncate(self: DVec4) -> DVec3 { DVec3::new(self.x, self.y, self.z) }
});

methods!(Vec4s Vec4 f32 4: x y z w, rounded + build().rounded_zero, {
    fn min_element(self: Vec4) -> f32 { least(least(self.x, self.y), least(self.z, self.w)) }
    fn max_element(self: Vec4) -> f32 { greatest(greatest(self.x, self.y), greatest(self.z, self.w)) }
    fn truncate(self: Vec4) -> Vec3 { Vec3::new(self.x, self.y, self.z) }
    fn element_sum(self: Vec4) -> f32 { build().element_sum.add_up(self) }
    fn dot(self: Vec4, other: Vec4) -> f32 { build().dot.add_up(self * other) }

    fn normalize(self: Vec4) -> Vec4 {
        if build().divides { self / self.length() } else { self * self.length_recip() }
    }
});

/// Unlike a float's `min`, glam's gives the second of two that have no order.
#[device]
fn least<T: Float>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

#[device]
fn greatest<T: Float>(a: T, b: T) -> T {
    if a > b { a } else { b }
}
