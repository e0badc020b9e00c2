//! Atomic floats, which [`atomic`](crate::view::SinkExt::atomic) gives where the standard library has none.

use std::sync::atomic::{
    AtomicI32, AtomicI64, AtomicIsize, AtomicU32, AtomicU64, AtomicUsize, Ordering,
};

use impel_ir::Ty;

use crate::Scalar;
use crate::element::DeviceValue;
use crate::element::layout::Contents;

/// A number that has an atomic type: a 32 or 64-bit integer or float. Sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no atomic type",
    note = "32 and 64-bit integers and floats have one; `shared_mut` takes any element"
)]
pub trait HasAtomic: Scalar {
    /// That type, which has the number's size and alignment.
    type Atomic: DeviceValue + Sync + 'static;
}

macro_rules! atomics {
    ($($T:ident $Atomic:ident),+) => {$(
        impl HasAtomic for $T {
            type Atomic = $Atomic;
        }

        // SAFETY: an atomic is laid out as its number is.
        unsafe impl DeviceValue for $Atomic {
            type Peeled = Self;
            type Itself = Self;

            fn ty() -> Ty {
                $T::ty()
            }

            fn contents(&self) -> Contents {
                Contents::Shared
            }
        }
    )+};
}
atomics!(u32 AtomicU32, u64 AtomicU64, usize AtomicUsize, i32 AtomicI32, i64 AtomicI64, isize AtomicIsize);
atomics!(f32 AtomicF32, f64 AtomicF64);

macro_rules! float {
    ($Atomic:ident, $T:ident, $Bits:ty) => {
        #[doc = concat!("An `", stringify!($T), "` that many items may use at once.")]
        #[derive(Debug)]
        #[repr(transparent)]
        pub struct $Atomic($Bits);

        impl $Atomic {
            /// Reads the number.
            #[inline]
            pub fn load(&self, order: Ordering) -> $T {
                $T::from_bits(self.0.load(order))
            }

            /// Writes the number.
            #[inline]
            pub fn store(&self, value: $T, order: Ordering) {
                self.0.store(value.to_bits(), order);
            }

            /// Adds to the number, and gives what it was. The rounding of several additions depends on
            /// their order, which may differ from run to run.
            #[inline]
            pub fn fetch_add(&self, value: $T, order: Ordering) -> $T {
                let add = |old| ($T::from_bits(old) + value).to_bits();
                $T::from_bits(self.0.update(order, Ordering::Relaxed, add))
            }
        }
    };
}
float!(AtomicF32, f32, AtomicU32);
float!(AtomicF64, f64, AtomicU64);
