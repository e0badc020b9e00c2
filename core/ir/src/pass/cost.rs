use crate::{BinOp, Computation, Function, Method, Module, Operand, Stmt, Ty};

const CALL_WEIGHT: usize = 16;

/// A rough measure of a function, by which a backend decides how much to unroll.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    /// About how many instructions its code takes.
    pub weight: usize,
    /// Whether it is light enough to be copied to each use. Calling the others keeps compiling quick.
    pub is_inlined: bool,
    /// It has no loop or atomic and cannot fault, so it does no harm on any bits whatever.
    pub always_safe: bool,
    /// It may compute a NaN, whose bits may differ between two copies of its code.
    pub may_give_nan: bool,
    /// It has a loop that reads a slice, and so may wait for memory many times.
    pub loops_over_slice: bool,
}

impl Cost {
    /// That of each function, where those up to a weight are inlined.
    pub fn of_functions(module: &Module, max_inlined_weight: usize) -> Vec<Self> {
        let mut costs = Vec::new();
        for function in &module.functions {
            let passed = function.vars[..function.arity].iter().chain([&function.result_ty]);
            let weight = passed.map(Ty::size).max().unwrap_or(0) / 4;
            let mut loops_over_slice = false;
            Stmt::walk(&function.body, &mut |stmt| {
                loops_over_slice |=
                    matches!(stmt, Stmt::Loop(body) if indexes_slice(module, function, body));
            });
            let mut cost = Self {
                weight,
                is_inlined: false,
                always_safe: true,
                may_give_nan: false,
                loops_over_slice,
            };
            cost.add(&function.body, &costs);
            costs.push(Self { is_inlined: cost.weight <= max_inlined_weight, ..cost });
        }
        costs
    }

    fn add(&mut self, body: &[Stmt], callees: &[Self]) {
        for stmt in body {
            match stmt {
                Stmt::Assign(..) | Stmt::Break(_) | Stmt::Unwind => {}
                Stmt::Compute(_, Computation::Call(callee, _)) => {
                    let callee = callees[*callee];
                    self.weight += if callee.is_inlined { callee.weight } else { CALL_WEIGHT };
                    self.always_safe &= callee.always_safe;
                    self.may_give_nan |= callee.may_give_nan;
                    self.loops_over_slice |= callee.loops_over_slice;
                }
                Stmt::Compute(_, computation) => {
                    self.weight += weight(computation);
                    self.always_safe &= !matches!(computation, Computation::Atomic(..));
                    self.may_give_nan |= computation.scalar().is_some_and(|ty| ty.is_float());
                }
                Stmt::If(_, then, otherwise) => {
                    self.weight += 1;
                    self.add(then, callees);
                    self.add(otherwise, callees);
                }
                Stmt::Block(_, body) => self.add(body, callees),
                Stmt::Loop(body) => {
                    // Compilers unroll most short loops.
                    let before = self.weight;
                    self.add(body, callees);
                    self.weight += 3 * (self.weight - before);
                    self.always_safe = false;
                }
                Stmt::Fault(_) => {
                    self.weight += 4;
                    self.always_safe = false;
                }
            }
        }
    }
}

/// Whether some statements of a function use an item of a slice.
pub fn indexes_slice(module: &Module, function: &Function, list: &[Stmt]) -> bool {
    let is_slice = |items| matches!(module.type_of(function, items), Ok(Ty::Slice(_)));
    let mut found = false;
    Stmt::walk(list, &mut |stmt| {
        found |= stmt
            .operands()
            .into_iter()
            .any(|it| matches!(it, Operand::Item(items, _) if is_slice(items)));
    });
    found
}

fn weight(computation: &Computation) -> usize {
    match computation {
        Computation::Binary(BinOp::Rem, ty, ..) if ty.is_float() => 64,
        Computation::Binary(BinOp::Div | BinOp::Rem, ty, ..) => 6 * ty.size().max(4),
        Computation::Binary(_, ty, ..) => ty.size().div_ceil(4),
        Computation::Cast(from, _) if from.is_float() => 6,
        Computation::Cast(from, _) if from.size() == 1 => 0,
        Computation::Method(method, ..) if is_long(*method) => 48,
        Computation::Method(..) => 2,
        _ => 1,
    }
}

/// Whether it takes dozens of instructions.
#[rustfmt::skip]
fn is_long(method: Method) -> bool {
    use Method::*;
    matches!(method,
        pow | wrapping_pow | saturating_pow | checked_pow | powi | powf | isqrt | sqrt | cbrt | hypot
        | wrapping_div | checked_div | div_euclid | div_ceil | wrapping_rem | checked_rem | rem_euclid | is_multiple_of
        | exp | exp2 | exp_m1 | ln | ln_1p | log | log2 | log10
        | sin | cos | tan | sin_cos | asin | acos | atan | atan2 | sinh | cosh | tanh | asinh | acosh | atanh)
}
