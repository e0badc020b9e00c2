//! Operators: functions that the host calls directly and a device compiles from their trace.

mod body;
mod borrowed;
pub mod capture;
pub mod compose;
#[doc(hidden)]
pub mod evaluated;
mod fieldwise;
pub mod lambda;
pub mod named;
pub mod order;
pub mod placeholders;

pub use body::Body;
pub use borrowed::Borrowed;
use impel_ir::{BinOp, FunctionId};
use order::Radix;

use crate::element::DeviceValue;
use crate::memory::Visitor;
use crate::sealed::Sealed;
use crate::trace::{Builder, Sym};
use crate::{Element, Host, Result};

/// A function of the argument tuple `A`: a named operator, a placeholder expression, an
/// [`op!`](crate::op!), or a plain closure. Sealed.
///
/// An algorithm may call it any number of times, in any order, from any thread. An impure one
/// can spoil results, but never memory.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an operator on `{A}`")]
pub trait Op<A>: Sync {
    #[doc(hidden)]
    const SEALED: Sealed;

    /// Set if it gives the same bits in any order and grouping.
    const EXACT: Option<Exact> = None;

    /// Set if it does this one thing to each pair of its operands' scalars, which can then be taken apart.
    const FIELDWISE: Option<BinOp> = None;

    /// Set for a comparator that agrees with `order_bits`, or with their reverse.
    #[doc(hidden)]
    const RADIX: Option<Radix> = None;

    /// The type of the result.
    type Output: Element;

    /// Calls it on the host.
    ///
    /// # Safety
    /// The host can address all the memory that it captures.
    unsafe fn apply(&self, arguments: A) -> Self::Output;

    /// With `RADIX`, the bits by which the first argument ascends.
    #[doc(hidden)]
    #[inline(always)]
    fn order_bits(_arguments: A) -> u128 {
        0
    }

    /// Shows a backend every value and buffer that it captures, always in the same order.
    #[inline]
    fn visit(&self, _visitor: &mut impl Visitor) {}

    /// Reports a captured slice that was cut with a bad range.
    #[doc(hidden)]
    #[inline]
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Declares parameters in the order of `visit`.
    #[doc(hidden)]
    fn trace(&self, builder: &Builder, arguments: Sym<A>) -> Sym<Self::Output>;
}

/// The methods of an operator or a view that holds others, and perhaps then a value. It must trace
/// them in this order.
macro_rules! holds {
    ($($part:tt),+ $(; |$it:ident| $value:expr)?) => {
        const SEALED: crate::sealed::Sealed = crate::sealed::Sealed;

        fn visit(&self, visitor: &mut impl crate::memory::Visitor) {
            $(self.$part.visit(visitor);)+
            $(let $it = self; visitor.value(&$value);)?
        }

        fn check(&self) -> crate::Result<()> {
            Ok(())$(.and(self.$part.check()))+
        }
    };
}
pub(crate) use holds;

/// Traces an operator into a function of its arguments.
pub fn trace_function<A: DeviceValue>(builder: &Builder, op: &impl Op<A>) -> FunctionId {
    builder.function(A::ty(), &|arguments| op.trace(builder, arguments.retype()).erase())
}

/// A named operator on integers or `bool`s, for which a backend may use any order, and atomics.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the operator of that name")]
pub enum Exact {
    Plus,
    Times,
    Min,
    Max,
    BitAnd,
    BitOr,
    BitXor,
}

/// An operator that can run in the system `S`. Plain closures run on [`Host`] alone; the others
/// run wherever the vectors that they capture lie. Sealed.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// fn scale<S>(k: f32) -> impl OpOn<S, (f32,), Output = f32> {
///     op!(|x| k * x)
/// }
///
/// let mut v = [1.0, 2.0];
/// Seq.transform_in_place(&mut v, scale(3.0))?;
/// assert_eq!(v, [3.0, 6.0]);
/// # Ok::<(), impel::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an operator on `{A}` that can run on `{S}`",
    note = "an operator must take the items' types: `Plus`, `Min`, `Less` and the like take numbers, and tuples and arrays of them",
    note = "for a type of your own, write the operator out, as in `op!(|a, b| a + b)`",
    note = "a vector or slice that it captures must lie in `{S}` memory, where `upload` puts it",
    note = "only the body of `for_each` may capture an `atomic()` or `shared_mut()` handle"
)]
pub trait OpOn<S, A>: Op<A> {
    #[doc(hidden)]
    const SEALED: Sealed;

    /// Lends the operator to one call, so that generic code can use it more than once.
    #[inline]
    fn by_ref(&self) -> Borrowed<'_, Self>
    where
        Self: Sized,
    {
        Borrowed(self)
    }
}

/// An operator from two `T`s to one, as scans and reductions take.
pub trait BinaryOp<T>: Op<(T, T), Output = T> {}
impl<T, F: Op<(T, T), Output = T>> BinaryOp<T> for F {}

#[diagnostic::on_unimplemented(
    message = "a plain closure cannot run on `{Self}`",
    label = "this runs on the host only",
    note = "wrap it in `op!(..)`"
)]
pub trait RunsClosures {}
impl RunsClosures for Host {}

macro_rules! closure {
    ($($T:ident $i:tt),+) => {
        impl<Closure, $($T,)+ R: Element> Op<($($T,)+)> for Closure
        where
            Closure: Fn($($T),+) -> R + Sync,
        {
            const SEALED: Sealed = Sealed;
            type Output = R;

            #[inline(always)]
            unsafe fn apply(&self, arguments: ($($T,)+)) -> R {
                self($(arguments.$i),+)
            }

            fn trace(&self, builder: &Builder, _: Sym<($($T,)+)>) -> Sym<R> {
                builder.refuse("a closure outside `op!`".into(), R::ty()).retype()
            }
        }

        impl<S: RunsClosures, Closure, $($T,)+ R: Element> OpOn<S, ($($T,)+)> for Closure
        where
            Closure: Fn($($T),+) -> R + Sync,
        {
            const SEALED: Sealed = Sealed;
        }
    };
}
closure!(A 0);
closure!(A 0, B 1);
