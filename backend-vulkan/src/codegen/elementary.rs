//! Stands in for methods such as `x.exp()`. Vulkan's own are far less exact, and take no `f64`.

use impel_core::kernel::Argument;
use impel_core::kernel::ir::{Computation, Method, Module, ScalarTy, Stmt};
use impel_core::{Element, Float, Num, Op, device, math, op};

/// Each such method that a module calls, with an operator that does its work.
pub fn needed_by(module: &Module) -> Vec<(Method, ScalarTy, Argument<'static>)> {
    let mut needed = Vec::<(_, _, _)>::new();
    for function in &module.functions {
        Stmt::walk(&function.body, &mut |stmt| {
            if let Stmt::Compute(_, Computation::Method(method, ty, _)) = *stmt
                && !needed.iter().any(|it| (it.0, it.1) == (method, ty))
            {
                let operator = match ty {
                    ScalarTy::F32 => stand_in::<f32>(method),
                    ScalarTy::F64 => stand_in::<f64>(method),
                    _ => None,
                };
                needed.extend(operator.map(|operator| (method, ty, operator)));
            }
        });
    }
    needed
}

fn stand_in<T: Float>(method: Method) -> Option<Argument<'static>> {
    /// These operators capture nothing, so their boxes take no memory.
    fn erased<A: Element>(operator: impl Op<A> + 'static) -> Option<Argument<'static>> {
        Some(Argument::operator(Box::leak(Box::new(operator))))
    }
    match method {
        Method::exp => erased(op!(|x: T| math::exp(x))),
        Method::exp2 => erased(op!(|x: T| math::exp2(x))),
        Method::exp_m1 => erased(op!(|x: T| math::exp_m1(x))),
        Method::ln => erased(op!(|x: T| math::ln(x))),
        Method::ln_1p => erased(op!(|x: T| math::ln_1p(x))),
        Method::log2 => erased(op!(|x: T| math::log2(x))),
        Method::log10 => erased(op!(|x: T| math::log10(x))),
        Method::log => erased(op!(|x: T, base: T| math::ln(x) / math::ln(base))),
        Method::powf => erased(op!(|x: T, y: T| math::powf(x, y))),
        Method::cbrt => erased(op!(|x: T| math::cbrt(x))),
        Method::hypot => erased(op!(|x: T, y: T| hypot(x, y))),
        Method::sin => erased(op!(|x: T| math::sin(x))),
        Method::cos => erased(op!(|x: T| math::cos(x))),
        Method::sin_cos => erased(op!(|x: T| math::sin_cos(x))),
        Method::tan => erased(op!(|x: T| math::tan(x))),
        Method::asin => erased(op!(|x: T| math::asin(x))),
        Method::acos => erased(op!(|x: T| math::acos(x))),
        Method::atan => erased(op!(|x: T| math::atan(x))),
        Method::atan2 => erased(op!(|y: T, x: T| math::atan2(y, x))),
        Method::sinh => erased(op!(|x: T| sinh_cosh(x).0)),
        Method::cosh => erased(op!(|x: T| sinh_cosh(x).1)),
        Method::tanh => erased(op!(|x: T| math::tanh(x))),
        Method::asinh => erased(op!(|x: T| asinh(x))),
        Method::acosh => erased(op!(|x: T| acosh(x))),
        // Rust's own formula. A better one would disagree with it near -1.
        Method::atanh => erased(op!(|x: T| half(math::ln_1p((x + x) / (T::ONE - x))))),
        _ => None,
    }
}

#[device]
fn half<T: Float>(x: T) -> T {
    x * 0.5f32.cast::<T>()
}

/// Past this, adding 1 to a number's square changes nothing.
#[device]
fn is_huge<T: Float>(x: T) -> bool {
    x > 1e9f32.cast::<T>()
}

#[device]
fn hypot<T: Float>(x: T, y: T) -> T {
    let (long, short) = if x.abs() < y.abs() { (y.abs(), x.abs()) } else { (x.abs(), y.abs()) };
    if long == T::INFINITY || short == T::INFINITY {
        return T::INFINITY;
    }
    let ratio = if short == T::ZERO { short } else { short / long };
    long + short * (ratio / (T::ONE + (T::ONE + ratio * ratio).sqrt()))
}

#[device]
fn sinh_cosh<T: Float>(x: T) -> (T, T) {
    // The results are finite a little further than `e^x` is, so a large one is a square.
    let is_large = x.abs() > 80f32.cast::<T>();
    let grown = math::exp_m1(if is_large { half(x.abs()) } else { x.abs() });
    if is_large {
        return ((half(grown) * grown).copysign(x), half(grown) * grown);
    }
    let shrunk = grown / (grown + T::ONE);
    (half(grown + shrunk).copysign(x), T::ONE + half(grown * shrunk))
}

/// `ln(1 + excess)`, or for a huge `x`, `ln 2x`.
#[device]
fn area<T: Float>(x: T, excess: T) -> T {
    let doubling = if is_huge(x) { math::ln(T::ONE + T::ONE) } else { T::ZERO };
    math::ln_1p(if is_huge(x) { x - T::ONE } else { excess }) + doubling
}

#[device]
fn asinh<T: Float>(x: T) -> T {
    area(x.abs(), x.abs() + x * x / (T::ONE + (T::ONE + x * x).sqrt())).copysign(x)
}

#[device]
fn acosh<T: Float>(x: T) -> T {
    let above = x - T::ONE;
    if x < T::ONE { T::NAN } else { area(x, above + (above * above + (above + above)).sqrt()) }
}
