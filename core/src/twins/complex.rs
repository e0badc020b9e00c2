//! num-complex's `Complex`, with its order of operations. `docs/operators.md` lists what is here.

use std::mem::offset_of;

use impel_ir::{BinOp, Ty};
use impel_macros::twins;
use num_complex::Complex;

use crate::element::layout::record;
use crate::element::relation::{Compare, Relation};
use crate::element::{DeviceValue, Spread};
use crate::trace::overload::{Binary, Overload, Trace, which};
use crate::{Element, Float};

// SAFETY: the compiler supplies the offsets.
unsafe impl<T: Element> DeviceValue for Complex<T> {
    type Peeled = Self;
    type Itself = Self;
    const HOLDS_VARIANTS: bool = T::HOLDS_VARIANTS;

    fn ty() -> Ty {
        record::<Self>(&[("re", offset_of!(Self, re), T::ty), ("im", offset_of!(Self, im), T::ty)])
    }
}

// SAFETY: it has the properties of its two fields.
unsafe impl<T: Element> Element for Complex<T> {}

impl<T: Element> Spread for Complex<T> {
    type Arguments = (Self,);

    #[inline]
    fn spread(self) -> (Self,) {
        (self,)
    }
}

impl<T: Compare<which::PartialEq>> Compare<which::PartialEq> for Complex<T> {
    fn relation(_: Option<BinOp>) -> Relation {
        Relation::of_parts([T::relation(None), T::relation(None)])
    }
}

#[twins]
pub trait Complexes<T: Float> {
    fn new(re: T, im: T) -> Complex<T> {
        Complex { re, im }
    }

    fn i() -> Complex<T> {
        Complex { re: T::ZERO, im: T::ONE }
    }

    fn cis(phase: T) -> Complex<T> {
        Complex { re: phase.cos(), im: phase.sin() }
    }

    fn from_polar(r: T, theta: T) -> Complex<T> {
        Complex { re: r * theta.cos(), im: r * theta.sin() }
    }

    fn conj(self: &Complex<T>) -> Complex<T> {
        Complex { re: self.re, im: -self.im }
    }

    fn norm_sqr(self: &Complex<T>) -> T {
        self.re * self.re + self.im * self.im
    }

    fn l1_norm(self: &Complex<T>) -> T {
        self.re.abs() + self.im.abs()
    }

    fn scale(self: &Complex<T>, by: T) -> Complex<T> {
        Complex { re: self.re * by, im: self.im * by }
    }

    fn unscale(self: &Complex<T>, by: T) -> Complex<T> {
        Complex { re: self.re / by, im: self.im / by }
    }

    fn inv(self: &Complex<T>) -> Complex<T> {
        let square = self.re * self.re + self.im * self.im;
        Complex { re: self.re / square, im: -self.im / square }
    }

    fn is_nan(self: Complex<T>) -> bool {
        self.re.is_nan() || self.im.is_nan()
    }

    fn is_finite(self: Complex<T>) -> bool {
        self.re.is_finite() && self.im.is_finite()
    }

    fn norm(self: Complex<T>) -> T {
        self.re.hypot(self.im)
    }

    fn arg(self: Complex<T>) -> T {
        self.im.atan2(self.re)
    }

    fn to_polar(self: Complex<T>) -> (T, T) {
        (self.re.hypot(self.im), self.im.atan2(self.re))
    }

    fn exp(self: Complex<T>) -> Complex<T> {
        let Complex { re, im } = self;
        if re == T::NEG_INFINITY && !im.is_finite() {
            Complex { re: T::ZERO, im: T::ZERO }
        } else if re == T::INFINITY && !im.is_finite() {
            Complex { re, im: T::NAN }
        } else if (re == T::INFINITY || re.is_nan()) && im == T::ZERO {
            self
        } else {
            let radius = re.exp();
            Complex { re: radius * im.cos(), im: radius * im.sin() }
        }
    }
}

impl<T: Float> Complexes<T> for Complex<T> {}

#[twins]
impl<T: Float> Neg for Complex<T> {
    type Output = Self;

    fn neg(self) -> Self {
        Complex { re: -self.re, im: -self.im }
    }
}

#[twins]
impl<T: Float> From<T> for Complex<T> {
    fn from(re: T) -> Self {
        Complex { re, im: T::ZERO }
    }
}

#[twins]
impl<T: Float> Default for Complex<T> {
    fn default() -> Self {
        Complex { re: T::ZERO, im: T::ZERO }
    }
}

/// The operators of one pair of types, each as the two parts of its result, and the same through references.
macro_rules! operators {
    ($generics:tt $T:ty, |$a:ident: $A:ty, $b:ident: $B:ty| $($Op:ident $op:ident $(/ $Assign:ident $assign:ident)?: $parts:expr;)+) => {
        $(
            twin!($generics $Op<$B> for $A {
                type Output = Complex<$T>;

                fn $op(self, $b: $B) -> Complex<$T> {
                    let $a = self;
                    let (re, im) = $parts;
                    Complex { re, im }
                }
            });
            $(twin!($generics $Assign<$B> for $A {
                fn $assign(&mut self, $b: $B) {
                    let $a = *self;
                    (self.re, self.im) = $parts;
                }
            });)?
        )+
        by_reference!($generics &$A, $B => $A, $B, |builder, a, b| [builder.deref::<&$A>(a.retype()).erase(), b]);
        by_reference!($generics $A, &$B => $A, $B, |builder, a, b| [a, builder.deref::<&$B>(b.retype()).erase()]);
        by_reference!($generics &$A, &$B => $A, $B, |builder, a, b| [builder.deref::<&$A>(a.retype()).erase(), builder.deref::<&$B>(b.retype()).erase()]);
    };
}

macro_rules! twin {
    ([$($generics:tt)*] $($rest:tt)+) => {
        #[twins]
        impl<$($generics)*> $($rest)+
    };
}

macro_rules! by_reference {
    ([$($generics:tt)*] $Left:ty, $Right:ty => $A:ty, $B:ty, |$builder:ident, $a:ident, $b:ident| $sides:expr) => {
        #[diagnostic::do_not_recommend]
        impl<W: Binary, $($generics)*> Overload<W, $Right> for $Left
        where
            $A: Overload<W, $B>,
        {
            type Output = <$A as Overload<W, $B>>::Output;

            const TRACE: Trace = |$builder, sides, at| {
                let ($a, $b) = (sides[0], sides[1]);
                <$A as Overload<W, $B>>::TRACE($builder, &$sides, at)
            };
        }
    };
}

operators! { [T: Float] T, |a: Complex<T>, b: Complex<T>|
    Add add / AddAssign add_assign: (a.re + b.re, a.im + b.im);
    Sub sub / SubAssign sub_assign: (a.re - b.re, a.im - b.im);
    Mul mul / MulAssign mul_assign: (a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
    Div div / DivAssign div_assign: {
        let square = b.re * b.re + b.im * b.im;
        ((a.re * b.re + a.im * b.im) / square, (a.im * b.re - a.re * b.im) / square)
    };
}

operators! { [T: Float] T, |a: Complex<T>, b: T|
    Add add / AddAssign add_assign: (a.re + b, a.im);
    Sub sub / SubAssign sub_assign: (a.re - b, a.im);
    Mul mul / MulAssign mul_assign: (a.re * b, a.im * b);
    Div div / DivAssign div_assign: (a.re / b, a.im / b);
}

macro_rules! real_on_the_left {
    ($($T:ty),+) => {$(
        // Subtracting from zero is not negation: it gives the other zero.
        operators! { [] $T, |a: $T, b: Complex<$T>|
            Add add: (a + b.re, b.im);
            Sub sub: (a - b.re, 0.0 - b.im);
            Mul mul: (a * b.re, a * b.im);
            Div div: (a * b.re / b.norm_sqr(), 0.0 - a * b.im / b.norm_sqr());
        }
    )+};
}
real_on_the_left!(f32, f64);
