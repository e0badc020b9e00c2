//! A user's own traits, and code that is generic over floats.

use std::fmt::Debug;
use std::ops::Add;

use impel_core::Result;
use impel_core::prelude::*;

use super::{check, digits};
use crate::support::{assert_same, check_exact, random, transformed};

cases![monoids, strategies, own_methods_come_first, generic_floats, casts];

#[device]
pub trait Monoid: Copy {
    const EMPTY: Self;

    fn join(self, other: Self) -> Self;

    fn twice(&self) -> Self {
        self.join(*self)
    }

    fn of_all(items: &[Self]) -> Self {
        items.iter().fold(Self::EMPTY, |all, item| all.join(*item))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Affine(u32, u32);

#[device]
impl Monoid for Affine {
    const EMPTY: Self = Self(1, 0);

    fn join(self, other: Self) -> Self {
        Self(self.0.wrapping_mul(other.0), self.1.wrapping_mul(other.0).wrapping_add(other.1))
    }
}

#[device]
impl Monoid for u8 {
    const EMPTY: u8 = 0;

    fn join(self, other: u8) -> u8 {
        self.wrapping_add(other)
    }

    fn twice(&self) -> u8 {
        self ^ 0x55
    }
}

#[device]
impl<A: Monoid, B: Monoid> Monoid for (A, B) {
    const EMPTY: Self = (A::EMPTY, B::EMPTY);

    fn join(self, other: Self) -> Self {
        (self.0.join(other.0), B::join(self.1, other.1))
    }
}

fn monoids<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    fn power<M: Monoid>(base: M, exponent: u8) -> M {
        (0..exponent).fold(M::EMPTY, |all, _| Monoid::join(all, base)).twice()
    }
    #[device]
    fn again(item: impl Monoid) -> usize {
        let _ = item.twice();
        1
    }
    #[device]
    fn run(seed: u64) -> (Affine, u8, (Affine, u8), u8, usize) {
        let (map, bytes) = (Affine(seed as u32 | 1, 3), digits(seed));
        let both = <(Affine, u8) as Monoid>::of_all(&[(map, bytes[0]), (map.twice(), 7)]);
        (power(map, bytes[0]), power(bytes[1], 3), both, u8::of_all(&bytes), again(map))
    }
    fn scans<P: ExecutionPolicy, M: Monoid + Element + PartialEq + Debug>(
        exec: &P,
        items: &[M],
    ) -> Result<()> {
        check_exact(exec, items, M::EMPTY, op!(|a: M, b| a.join(b)), M::join)
    }
    agree!(exec, run)?;
    scans(exec, &random(3000, |bits| Affine(bits as u32 | 1, (bits >> 32) as u32)))
}

fn strategies<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    trait Measure<Input> {
        type Size: Add<Output = Self::Size> + Num;

        fn size(item: Input) -> Self::Size;

        fn of_both(a: Input, b: Input, adjust: impl Fn(Self::Size) -> Self::Size) -> Self::Size {
            adjust(Self::size(a)) + Self::size(b)
        }
    }
    struct Ones;
    #[device]
    impl Measure<u64> for Ones {
        type Size = u32;

        fn size(item: u64) -> u32 {
            item.count_ones()
        }
    }
    #[device]
    fn measure<M: Measure<u64>>(seed: u64) -> M::Size {
        M::of_both(seed, seed >> 3, |size| size * size)
    }
    check(exec, op!(measure::<Ones>), measure::<Ones>)
}

fn own_methods_come_first<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    trait Root: Copy + Add<Output = Self> {
        fn sqrt(self) -> Self;

        fn min(self, other: Self) -> Self {
            self + other
        }
    }
    #[device]
    impl Root for f32 {
        fn sqrt(self) -> f32 {
            f32::sqrt(self) + 1.0
        }
    }
    #[derive(Clone, Copy, Debug, PartialEq, Element)]
    struct Area(f32);
    #[device]
    impl Area {
        fn sqrt(self) -> Self {
            Self(self.0 / 2.0)
        }
    }
    #[device]
    impl Add for Area {
        type Output = Self;

        fn add(self, other: Self) -> Self {
            Self(self.0 - other.0)
        }
    }
    #[device]
    impl Root for Area {
        fn sqrt(self) -> Self {
            Self(self.0 + 100.0)
        }
    }
    #[device]
    fn by_bound<T: Root>(x: T) -> T {
        x.sqrt().min(x)
    }
    #[device]
    fn run(seed: u64) -> ([f32; 4], [Area; 4]) {
        let (x, area) = (f32::from(seed as u8), Area(f32::from(seed as u8)));
        (
            [x.sqrt(), x.min(9.0), by_bound(x), Root::sqrt(x)],
            [area.sqrt(), area.min(Area(2.0)), by_bound(area), Area::sqrt(area)],
        )
    }
    agree!(exec, run)
}

fn generic_floats<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    trait Squares: Float {
        fn squared(self) -> Self {
            self * self
        }
    }
    #[device]
    impl Squares for f32 {}
    #[device]
    impl Squares for f64 {}
    #[device]
    fn exact<T: Squares>(seed: u64) -> ([T; 8], [bool; 3]) {
        let (x, y) = ((seed as i16).cast::<T>() / 7.cast(), T::PI * 0.25.cast());
        let rounded =
            x.floor() + x.ceil() * x.round() - x.round_ties_even() / y + x.trunc() * x.fract();
        let results = [
            (-x).abs().sqrt().mul_add(y, T::EPSILON),
            rounded.squared() + 1.5f32.squared().cast(),
            x.min(y).max(-y).copysign(x.signum()),
            x.clamp(T::ZERO, T::TAU).to_degrees().to_radians(),
            x.rem_euclid(y) + x.div_euclid(y),
            T::powi(y, seed as i32 % 5).recip(),
            [x, y, T::E].iter().sum(),
            [x, y].into_iter().product(),
        ];
        (results, [(T::ZERO / x).is_nan(), (y / x).is_finite(), x.is_sign_negative()])
    }
    check(exec, op!(exact::<f32>), exact::<f32>)?;
    check(exec, op!(exact::<f64>), exact::<f64>)
}

fn casts<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    use half::{bf16, f16};

    #[device]
    fn to_all<T: Num>(x: T) -> (u8, i16, u64, i128, u32, u64, u16, u16) {
        let floats = (
            x.cast::<f32>().to_bits(),
            x.cast::<f64>().to_bits(),
            x.cast::<f16>().to_bits(),
            x.cast::<bf16>().to_bits(),
        );
        (x.cast(), x.cast(), x.cast(), x.cast(), floats.0, floats.1, floats.2, floats.3)
    }
    macro_rules! as_rust_does {
        ($($T:ty: $items:expr, |$x:ident| $wide:expr;)+) => {$(
            let items: Vec<$T> = $items;
            let expected = items.iter().map(|&$x| {
                let (x, single) = ($wide, $wide as f32);
                let halves = (f16::from_f32(single).to_bits(), bf16::from_f32(single).to_bits());
                (x as u8, x as i16, x as u64, x as i128, single.to_bits(), (x as f64).to_bits(), halves.0, halves.1)
            });
            assert_same(&transformed(exec, &items, op!(to_all))?, &Vec::from_iter(expected));
        )+};
    }
    as_rust_does! {
        i64: random(500, |bits| bits as i64 >> (bits % 64)), |x| x;
        u128: random(500, |bits| u128::from(bits) << (bits % 65)), |x| x;
        f64: random(500, |bits| bits as i64 as f64 * 2f64.powi(20 - (bits % 100) as i32)), |x| x;
        f16: random(500, |bits| f16::from_bits(bits as u16 & 0xFBFF)), |x| x.to_f32();
    }
    Ok(())
}
