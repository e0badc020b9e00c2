//! Constants and functions that differ between `f32` and `f64`, for code that is generic over both.

use std::mem::transmute_copy;

use crate::Float;

pub const fn is_single<T: Float>() -> bool {
    size_of::<T>() == size_of::<f32>()
}

pub const fn pick<T: Float>(single: f32, double: f64) -> T {
    // SAFETY: `Float` is sealed, so the size tells which of the two `T` is.
    unsafe { if is_single::<T>() { transmute_copy(&single) } else { transmute_copy(&double) } }
}

/// A trait that gives every `Float` these constants. Each is an `[f32, f64]`, or a tuple of those.
macro_rules! constants {
    ($Trait:ident: $($(#[$docs:meta])* $NAME:ident = $([$single:expr, $double:expr]),+;)+) => {
        #[allow(unused_parens, clippy::double_parens)]
        pub trait $Trait: crate::Float {$(
            $(#[$docs])*
            const $NAME: ($(constants!(@Self $single)),+) = ($(super::width::pick($single, $double)),+);
        )+}

        impl<T: crate::Float> $Trait for T {}
    };
    (@Self $_:expr) => { Self };
}

/// Generic device functions that call their namesakes in the modules `single` and `double`. Only
/// the one that is called is traced, so `f32` asks no `f64` of a device.
macro_rules! by_width {
    ($($(#[$docs:meta])* fn $name:ident($($parameter:ident: $Type:ty),+) -> $Result:ty;)+) => {$(
        $(#[$docs])*
        #[inline(always)]
        pub fn $name<T: crate::Float>($($parameter: $Type),+) -> $Result {
            use std::mem::transmute_copy;
            // SAFETY: `Float` is sealed, so the branch that is taken copies each type to itself.
            unsafe {
                if const { super::width::is_single::<T>() } {
                    transmute_copy(&single::$name($(transmute_copy(&$parameter)),+))
                } else {
                    transmute_copy(&double::$name($(transmute_copy(&$parameter)),+))
                }
            }
        }

        #[allow(non_camel_case_types)]
        pub enum $name {}

        impl $name {
            pub fn __trace<T: crate::Float>(
                builder: &crate::trace::Builder,
                _: crate::trace::Callee,
                arguments: crate::trace::Sym<($($Type,)+)>,
            ) -> crate::trace::Sym<$Result> {
                use crate::trace::Callee;
                if const { super::width::is_single::<T>() } {
                    single::$name::__trace(builder, Callee::of(&single::$name), arguments.retype()).retype()
                } else {
                    double::$name::__trace(builder, Callee::of(&double::$name), arguments.retype()).retype()
                }
            }
        }
    )+};
}

pub(super) use {by_width, constants};
