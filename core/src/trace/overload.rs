//! Tracing of Rust's operators and conversions: for scalars here, and for other types by their `#[device] impl`.

use std::num::Wrapping;
use std::ops;
use std::panic::Location;

use impel_ir::{BinOp, Ty, UnOp};

use super::shadowing::{ByValue, Exclusive, Shared};
use super::{Builder, Callee, Sym};
use crate::element::local::{Place, Primitive};
use crate::element::{DeviceValue, for_each_tuple};
use crate::{Element, Integer, Scalar};

/// Traces an operation on places or values. What is done in place gives `()`, and indexing gives a place.
pub type Trace = fn(&Builder, &[Sym<()>], &'static Location) -> Sym<()>;

/// Device code knows what the standard library's trait `Which` does for this type.
#[diagnostic::on_unimplemented(
    message = "device code has no such operator or conversion for `{Self}`",
    label = "not device code",
    note = "put `#[device]` on the trait's `impl`",
    note = "around an `op!`, bound a type parameter by `Num`, or by a `#[device] trait` with this one as a supertrait"
)]
pub trait Overload<Which, Rhs = ()> {
    /// The trait's own, so that `Self::Output` means the same in a trace.
    type Output: ?Sized;

    const TRACE: Trace;
}

/// A call by path, such as `Add::add`, with a tuple of arguments.
pub trait ByPath<Which, R> {
    /// The type that implements the trait.
    type Owner;

    const TRACE: Trace;

    fn callee() -> Callee;
}

pub trait Binary {
    const OP: BinOp;
    const ASSIGNS: bool;
}

pub trait Unary {
    const OP: UnOp;
}

macro_rules! operators {
    ($($Binary:ident $binary:ident $Assigning:ident)+; $($Unary:ident $unary:ident)+) => {
        /// Stand for the standard library's traits.
        pub mod which {
            pub use crate::element::relation::which::*;

            $(pub struct $Binary; pub struct $Assigning;)+
            $(pub struct $Unary;)+
            pub struct Index;
            pub struct IndexMut;
            pub struct From;
            pub struct Into;
            pub struct Default;
        }

        $(
            impl Binary for which::$Binary {
                const OP: BinOp = BinOp::$Binary;
                const ASSIGNS: bool = false;
            }

            impl Binary for which::$Assigning {
                const OP: BinOp = BinOp::$Binary;
                const ASSIGNS: bool = true;
            }

            by_path!([A: Overload<which::$Binary, B> + ops::$Binary<B, Output = R>, B, R] $Binary (A, B):
                <A as Overload<which::$Binary, B>>::TRACE, A::$binary);
        )+

        $(
            impl Unary for which::$Unary {
                const OP: UnOp = UnOp::$Unary;
            }

            by_path!([A: Overload<which::$Unary> + ops::$Unary<Output = R>, R] $Unary (A,):
                <A as Overload<which::$Unary>>::TRACE, A::$unary);
        )+
    };
}

macro_rules! by_path {
    ([$($generics:tt)+] $Which:ident $Arguments:ty: $trace:expr, $Owner:ident::$function:ident) => {
        impl<$($generics)+> ByPath<which::$Which, R> for $Arguments {
            type Owner = $Owner;

            const TRACE: Trace = $trace;

            fn callee() -> Callee {
                Callee::of(&$Owner::$function)
            }
        }
    };
}

operators! {
    Add add AddAssign Sub sub SubAssign Mul mul MulAssign Div div DivAssign Rem rem RemAssign
    BitAnd bitand BitAndAssign BitOr bitor BitOrAssign BitXor bitxor BitXorAssign Shl shl ShlAssign Shr shr ShrAssign;
    Neg neg Not not
}
by_path!([A, R: Overload<which::From, A> + From<A>] From (A,): R::TRACE, R::from);
by_path!([A: Into<R>, R: Overload<which::From, A>] Into (A,): R::TRACE, A::into);
by_path!([R: Overload<which::Default> + Default] Default (): R::TRACE, R::default);

/// The types that the standard library's operators take on the right of a `Wrapping`.
pub trait WithWrapping {}

impl<T> WithWrapping for Wrapping<T> {}
impl<T: Integer> WithWrapping for T {}

macro_rules! built_in {
    ($([$($generics:tt)+] $Which:ty, $Rhs:ty, for $Type:ty => $Output:ty: $trace:expr;)+) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)+> Overload<$Which, $Rhs> for $Type {
            type Output = $Output;

            const TRACE: Trace = $trace;
        }
    )+};
}

built_in! {
    [W: Binary, A: DeviceValue<Peeled: Scalar>, B: DeviceValue<Peeled: Scalar>] W, B, for A => (): |builder, sides, at| {
        let result = builder.checked_binary(W::OP, sides[0], sides[1], at);
        if W::ASSIGNS { builder.assign(sides[0], result) } else { result }
    };
    [W: Unary, A: DeviceValue<Peeled: Scalar>] W, (), for A => (): |builder, sides, _| builder.unary(W::OP, sides[0]);
    [W: Binary, T: Integer, B: DeviceValue<Peeled: WithWrapping>] W, B, for Wrapping<T> => (): |builder, sides, at| {
        let [left, right] = [0, 1].map(|side| builder.peel(builder.term(sides[side])));
        let right = if let Ty::Record(_) = right.ty { right.part(0) } else { right };
        let result = builder.sym(builder.wrapping(W::OP, &left.part(0), &right, at));
        if W::ASSIGNS { builder.assign(builder.sym(left.part(0)), result) } else { builder.tuple::<Self>(&[result]).erase() }
    };
    [W: Unary, T: Integer] W, (), for Wrapping<T> => (): |builder, sides, _| {
        builder.tuple::<Self>(&[builder.unary(W::OP, builder.argument::<(), ()>(sides[0], 0))]).erase()
    };
    [T: Integer] which::Default, (), for Wrapping<T> => (): default::<Self>;
    [A: Primitive, R: Primitive] which::From, A, for R => (): |builder, sides, _| builder.cast_to(R::ty(), sides[0]);
    [T: Primitive + Default] which::Default, (), for T => (): default::<T>;
    [T: Element + Overload<which::Default>, const N: usize] which::Default, (), for [T; N] => (): |builder, none, at| {
        builder.repeat::<T, N>(T::TRACE(builder, none, at).retype()).erase()
    };
    [T: DeviceValue] which::Default, (), for Option<T> => (): |builder, _, _| builder.constant(None::<T>).erase();
    [T, const N: usize] which::Index, usize, for [T; N] => T: item;
    [T, const N: usize] which::IndexMut, usize, for [T; N] => T: item;
    [T] which::Index, usize, for [T] => T: item;
    [T] which::IndexMut, usize, for [T] => T: item;
}

macro_rules! tuple {
    ($($T:ident $i:tt),+) => {
        built_in!([$($T: DeviceValue + Overload<which::Default>),+] which::Default, (), for ($($T,)+) => ():
            |builder, none, at| builder.tuple::<Self>(&[$($T::TRACE(builder, none, at)),+]).erase(););
    };
}
for_each_tuple!(tuple);

/// The trace of a `default` that is a constant.
pub fn default<T: DeviceValue + Default>(
    builder: &Builder,
    _: &[Sym<()>],
    _: &'static Location,
) -> Sym<()> {
    builder.constant(T::default()).erase()
}

fn item(builder: &Builder, sides: &[Sym<()>], at: &'static Location) -> Sym<()> {
    builder.sym(builder.checked_item(&builder.term(sides[0]), &builder.term(sides[1]), at))
}

/// Indexing for a place that will be used so.
pub trait Indexes<T: ?Sized, I> {
    const TRACE: Trace;
}

impl<T: Overload<which::Index, I> + ?Sized, I> Indexes<T, I> for ByValue {
    const TRACE: Trace = T::TRACE;
}

impl<T: Overload<which::Index, I> + ?Sized, I, const S: bool> Indexes<T, I> for Shared<S> {
    const TRACE: Trace = T::TRACE;
}

impl<T: Overload<which::IndexMut, I> + ?Sized, I, const S: bool> Indexes<T, I> for Exclusive<S> {
    const TRACE: Trace =
        |builder, sides, at| T::TRACE(builder, &[builder.writable(sides[0]), sides[1]], at);
}

/// The two sides of a compound assignment. Rust evaluates the right one first where both are known to be primitive, and
/// an inherent method comes before a trait's in just that case.
pub struct Sides<A, B>(pub Sym<A>, pub Sym<B>);

impl<A: super::builtin::Concrete, B: super::builtin::Concrete> Sides<A, B> {
    pub fn right_is_first(self) -> bool {
        true
    }
}

pub trait AnySides: Sized {
    fn right_is_first(self) -> bool {
        false
    }
}

impl<A, B> AnySides for Sides<A, B> {}

#[impel_macros::tracer]
impl Builder {
    /// An operator. A unary one has `()` on its right.
    #[inline]
    #[track_caller]
    pub fn operate<Which, A, B, R>(&self, _: Which, left: Sym<A>, right: Sym<B>) -> Sym<R>
    where
        A: DeviceValue<Itself: Overload<Which, B::Itself>>,
        B: DeviceValue,
    {
        A::Itself::TRACE(self, &[left.erase(), right.erase()], Location::caller()).retype()
    }

    #[inline]
    #[track_caller]
    pub fn operate_by_path<Which, A: ByPath<Which, R>, R>(
        &self,
        _: Which,
        name: &str,
        callee: Callee,
        arguments: Sym<A>,
    ) -> Sym<R> {
        self.expect_callee(name, A::callee(), callee);
        let operands =
            Vec::from_iter(self.unpack(arguments.erase()).into_iter().map(|term| self.sym(term)));
        A::TRACE(self, &operands, Location::caller()).retype()
    }

    #[inline]
    #[track_caller]
    pub fn index<T, I, Use, Item: Place + ?Sized>(
        &self,
        items: Sym<T>,
        index: Sym<I>,
        _: Sym<Use>,
    ) -> Sym<Item::Held>
    where
        T: DeviceValue<Peeled: Overload<which::Index, I, Output = Item>>,
        Use: Indexes<T::Peeled, I>,
    {
        Use::TRACE(
            self,
            &[self.sym(self.peel(self.term(items.erase()))), index.erase()],
            Location::caller(),
        )
        .retype()
    }

    /// The arguments of a trait's function, with each operand borrowed that it takes by reference.
    pub fn operands<A: DeviceValue>(&self, operands: &[Sym<()>]) -> Sym<A> {
        self.operands_as(&A::ty(), operands).retype()
    }

    fn operands_as(&self, ty: &Ty, operands: &[Sym<()>]) -> Sym<()> {
        let passed =
            ty.parts().zip(operands).map(|((_, wanted), &operand)| match self.term(operand) {
                term if term.ty == *wanted => self.snapshot(term),
                term => self.address(term, false),
            });
        self.pack(passed.collect())
    }
}
