//! The meaning of each operation on scalars, as the host's own code.

use half::{bf16, f16};

use crate::method::with_methods;
use crate::{AtomicOp, BinOp, Computation, Method, ScalarTy, Ty, UnOp};

/// From the bits of up to three operands to those of a result, or of its two fields. An array of
/// bytes counts as a little-endian number. An atomic gives its place's old bits, then the new. Bits beyond the size of a type mean nothing.
pub type Evaluator = fn(&[u128; 3]) -> [u128; 2];

trait Bits {
    fn of(bits: u128) -> Self;
    fn bits(self) -> u128;
}

macro_rules! bits {
    ($($T:ty)+: |$bits:ident| $of:expr, |$it:ident| $to:expr) => {$(
        impl Bits for $T {
            fn of($bits: u128) -> Self {
                $of
            }
            fn bits(self) -> u128 {
                let $it = self;
                $to
            }
        }
    )+};
}
bits!(bool: |bits| bits & 1 == 1, |it| it.into());
bits!(u8 u16 u32 u64 u128 i8 i16 i32 i64 i128: |bits| bits as Self, |it| it as u128);
bits!(f16 bf16 f32 f64: |bits| Self::from_bits(bits as _), |it| it.to_bits().into());
bits!([u8; 1] [u8; 2] [u8; 4] [u8; 8] [u8; 16]:
    |bits| std::array::from_fn(|at| (bits >> (8 * at)) as u8),
    |it| it.into_iter().rfold(0, |bits, byte| bits << 8 | u128::from(byte)));

trait Fields {
    fn fields(self) -> [u128; 2];
}

impl<T: Bits> Fields for T {
    fn fields(self) -> [u128; 2] {
        [self.bits(), 0]
    }
}

impl<T: Bits> Fields for Option<T> {
    fn fields(self) -> [u128; 2] {
        self.map_or([0, 0], |value| [1, value.bits()])
    }
}

impl<A: Bits, B: Bits> Fields for (A, B) {
    fn fields(self) -> [u128; 2] {
        [self.0.bits(), self.1.bits()]
    }
}

/// Gives `Some` of an expression, in which `$T` is `$ty`, if that is in the class.
macro_rules! typed {
    (Bool $($rest:tt)+) => { typed!([bool ScalarTy::Bool] $($rest)+) };
    (Signed $($rest:tt)+) => { typed!([i8 int(8), i16 int(16), i32 int(32), i64 int(64), i128 int(128)] $($rest)+) };
    (Unsigned $($rest:tt)+) => { typed!([u8 uint(8), u16 uint(16), u32 uint(32), u64 uint(64), u128 uint(128)] $($rest)+) };
    (Float $($rest:tt)+) => { typed!([f32 ScalarTy::F32, f64 ScalarTy::F64] $($rest)+) };
    (Half $($rest:tt)+) => { typed!([f16 ScalarTy::F16, bf16 ScalarTy::Bf16] $($rest)+) };
    (Int $($rest:tt)+) => { typed!(Signed $($rest)+).or(typed!(Unsigned $($rest)+)) };
    (AnyFloat $($rest:tt)+) => { typed!(Float $($rest)+).or(typed!(Half $($rest)+)) };
    (SignedOrFloat $($rest:tt)+) => { typed!(Signed $($rest)+).or(typed!(Float $($rest)+)) };
    (IntOrFloat $($rest:tt)+) => { typed!(Int $($rest)+).or(typed!(Float $($rest)+)) };
    (Number $($rest:tt)+) => { typed!(Int $($rest)+).or(typed!(AnyFloat $($rest)+)) };
    (Logical $($rest:tt)+) => { typed!(Int $($rest)+).or(typed!(Bool $($rest)+)) };
    (Any $($rest:tt)+) => { typed!(Number $($rest)+).or(typed!(Bool $($rest)+)) };
    ([$($Type:ident $scalar:expr),+] $T:ident = $ty:expr => $body:expr) => {
        $(if $ty == $scalar { type $T = $Type; Some($body) } else)+ { None }
    };
}

const fn int(bits: u32) -> ScalarTy {
    ScalarTy::Int { bits, signed: true }
}

const fn uint(bits: u32) -> ScalarTy {
    ScalarTy::Int { bits, signed: false }
}

/// The evaluator of a function with one parameter for each word in the brackets.
macro_rules! lift {
    ($function:expr, [$($word:ident)+]) => {
        (|operands: &[u128; 3]| {
            let mut rest = operands.iter();
            let mut next = |_word| *rest.next().expect("nothing takes more than three operands");
            $function($(Bits::of(next(stringify!($word)))),+).fields()
        }) as Evaluator
    };
}

impl Computation {
    /// What gives its result, of this type. It has none if it only passes values on.
    pub fn evaluator(&self, result: &Ty) -> Option<Evaluator> {
        match *self {
            Self::Unary(UnOp::Neg, ty, _) => method(Method::wrapping_neg, ty)
                .or(typed!(AnyFloat T = ty => lift!(|x: T| -x, [x]))),
            Self::Unary(UnOp::Not, ty, _) => typed!(Logical T = ty => lift!(|x: T| !x, [x])),
            Self::Binary(op, ty, ..) => binary(op, ty),
            Self::Cast(from, _) => cast(from, result.scalar()),
            // These three would check for overflow in a debug build.
            Self::Method(Method::pow, ty, _) => method(Method::wrapping_pow, ty),
            Self::Method(Method::abs, ty, _) if !ty.is_float() => method(Method::wrapping_abs, ty),
            Self::Method(Method::next_power_of_two, ty, _) => typed!(Unsigned T = ty =>
                lift!(|x: T| x.checked_next_power_of_two().unwrap_or(0), [x])),
            Self::Method(name, ty, _) => method(name, ty),
            Self::Atomic(op, ty, ..) => atomic(op, ty),
            Self::Select(..) | Self::Call(..) => None,
        }
    }
}

fn binary(op: BinOp, ty: ScalarTy) -> Option<Evaluator> {
    macro_rules! by_sign {
        ($class:ident $sign:tt) => { typed!($class T = ty => lift!(|a: T, b: T| a $sign b, [a b])) };
    }
    match op {
        BinOp::Add => method(Method::wrapping_add, ty).or(by_sign!(AnyFloat+)),
        BinOp::Sub => method(Method::wrapping_sub, ty).or(by_sign!(AnyFloat-)),
        BinOp::Mul => method(Method::wrapping_mul, ty).or(by_sign!(AnyFloat*)),
        BinOp::Div => by_sign!(Number/),
        BinOp::Rem => by_sign!(Number%),
        BinOp::BitAnd => by_sign!(Logical&),
        BinOp::BitOr => by_sign!(Logical|),
        BinOp::BitXor => by_sign!(Logical^),
        BinOp::Shl => method(Method::wrapping_shl, ty),
        BinOp::Shr => method(Method::wrapping_shr, ty),
        BinOp::Eq => by_sign!(Any==),
        BinOp::Ne => by_sign!(Any!=),
        BinOp::Lt => by_sign!(Any<),
        BinOp::Le => by_sign!(Any<=),
        BinOp::Gt => by_sign!(Any>),
        BinOp::Ge => by_sign!(Any>=),
    }
}

fn atomic(op: AtomicOp, ty: ScalarTy) -> Option<Evaluator> {
    macro_rules! leaves {
        ($class:ident |$old:ident, $value:tt, $expected:tt| $new:expr) => {
            typed!($class T = ty => lift!(|$old: T, $value: T, $expected: T| ($old, $new), [a b c]))
        };
    }
    match op {
        AtomicOp::Load => leaves!(IntOrFloat | old, _, _ | old),
        AtomicOp::Store | AtomicOp::Swap => leaves!(IntOrFloat | old, value, _ | value),
        AtomicOp::Add => leaves!(Int | old, value, _ | old.wrapping_add(value)).or(leaves!(
            Float | old,
            value,
            _ | old + value
        )),
        AtomicOp::And => leaves!(Int | old, value, _ | old & value),
        AtomicOp::Nand => leaves!(Int | old, value, _ | !(old & value)),
        AtomicOp::Or => leaves!(Int | old, value, _ | old | value),
        AtomicOp::Xor => leaves!(Int | old, value, _ | old ^ value),
        AtomicOp::Min => leaves!(Int | old, value, _ | old.min(value)),
        AtomicOp::Max => leaves!(Int | old, value, _ | old.max(value)),
        AtomicOp::CompareExchange => {
            leaves!(Int | old, value, expected | if old == expected { value } else { old })
        }
    }
}

/// A 16-bit float is reached only by conversions that lose nothing, and leaves through `f32`.
#[expect(clippy::unnecessary_cast, reason = "one of the types is `f32` itself")]
fn cast(from: ScalarTy, to: ScalarTy) -> Option<Evaluator> {
    let from = if from == ScalarTy::Bool { uint(8) } else { from };
    let from_half = typed!(Half T = from =>
        typed!(IntOrFloat U = to => lift!(|x: T| x.to_f32() as U, [x])));
    let from_other = typed!(IntOrFloat T = from =>
        typed!(IntOrFloat U = to => lift!(|x: T| x as U, [x]))
            .or(typed!(Half U = to => lift!(|x: T| U::from_f32(x as f32), [x]))));
    from_half.or(from_other).flatten()
}

macro_rules! define {
    ($($class:ident $parameters:tt -> $result:ident: $($name:ident)+;)+) => {
        fn method(method: Method, ty: ScalarTy) -> Option<Evaluator> {
            match method {
                $($(Method::$name => define!(@one ty, $class $name $parameters),)+)+
            }
        }
    };
    (@one $ty:ident, $class:ident $name:ident ($($parameter:ident),+)) => {
        typed!($class T = $ty => lift!(T::$name, [$($parameter)+]))
    };
}
with_methods!(define);
