//! Device code that means what other crates' methods do. The host calls the real ones.
//!
//! `#[twins]` is `#[device]` with the host's copy left out. A trait only gathers the twins of the types that
//! implement it, and each `self` may have a type written out.

#[cfg(feature = "num-complex")]
mod complex;
#[cfg(feature = "glam-0_34")]
mod glam;
pub mod intrinsic;
mod number;
mod option;
mod order;
mod slice;

pub mod traits {
    #[cfg(feature = "num-complex")]
    pub use super::complex::Complexes as _;
    #[cfg(feature = "glam-0_34")]
    pub use super::glam::methods::{
        DVec2s as _, DVec3s as _, DVec4s as _, Vec2s as _, Vec3s as _, Vec4s as _,
    };
    pub use super::intrinsic::Conversion as _;
    pub use super::number::{Ascii as _, Chars as _, Numbers as _};
    pub use super::option::{Bools as _, Options as _, OptionsOfReferences as _, Results as _};
    pub use super::order::{
        Comparisons as _, Doubles as _, Extremes as _, Orderings as _, Singles as _,
    };
    pub use super::slice::{Arrays as _, Slices as _};
}
