//! A rough measure of operators, by which kernels decide how much to unroll.

use impel_core::ir::{BinOp, Computation, Module, Stmt};

/// Past this weight a function is called, not copied to each use, which keeps compiling quick.
const MOST_INLINED_WEIGHT: usize = 64;

const CALL_WEIGHT: usize = 16;

/// Parts of the names of the methods that take dozens of instructions.
const LONG_METHODS: [&str; 13] = [
    "pow", "div", "rem", "multiple", "exp", "ln", "log", "cbrt", "hypot", "sin", "cos", "tan",
    "sqrt",
];

#[derive(Clone, Copy, Debug)]
pub struct Cost {
    /// About how many instructions its code takes.
    pub weight: usize,
    /// It has no loop and cannot fault, so it returns on any bits whatever.
    pub always_safe: bool,
    /// It may compute a NaN, whose bits may differ between two copies of its code.
    pub may_waver: bool,
}

impl Cost {
    pub fn is_inlined(self) -> bool {
        self.weight <= MOST_INLINED_WEIGHT
    }

    pub(super) fn of_functions(module: &Module) -> Vec<Self> {
        let mut costs = Vec::new();
        for function in &module.functions {
            let moved_bytes = function.vars[..function.arity]
                .iter()
                .map(|ty| ty.size())
                .max()
                .unwrap_or(0)
                .max(function.result_ty.size());
            let mut cost = Self { weight: moved_bytes / 4, always_safe: true, may_waver: false };
            cost.add(&function.body, &costs);
            costs.push(cost);
        }
        costs
    }

    fn add(&mut self, body: &[Stmt], callees: &[Self]) {
        for stmt in body {
            match stmt {
                Stmt::Assign(..) | Stmt::Break(_) => {}
                Stmt::Compute(_, Computation::Call(callee, _)) => {
                    let is_inlined = callees[*callee].is_inlined();
                    self.weight += if is_inlined { callees[*callee].weight } else { CALL_WEIGHT };
                    self.always_safe &= callees[*callee].always_safe;
                    self.may_waver |= callees[*callee].may_waver;
                }
                Stmt::Compute(_, computation) => {
                    self.weight += weight(computation);
                    self.may_waver |= may_take_floats(computation);
                }
                Stmt::If(_, then, otherwise) => {
                    self.weight += 1;
                    self.add(then, callees);
                    self.add(otherwise, callees);
                }
                Stmt::Block(_, body) => self.add(body, callees),
                Stmt::Loop(body) => {
                    // The compiler unrolls most short loops.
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

fn may_take_floats(computation: &Computation) -> bool {
    match computation {
        Computation::Unary(_, ty, _)
        | Computation::Binary(_, ty, ..)
        | Computation::Cast(ty, _) => ty.is_float(),
        Computation::Method(..) => true,
        Computation::Select(..) | Computation::Call(..) => false,
    }
}

fn weight(computation: &Computation) -> usize {
    match computation {
        Computation::Binary(BinOp::Rem, ty, ..) if ty.is_float() => 64,
        Computation::Binary(BinOp::Div | BinOp::Rem, ty, ..) => 6 * ty.size().max(4),
        Computation::Binary(_, ty, ..) => ty.size().div_ceil(4),
        Computation::Cast(from, _) if from.is_float() => 6,
        Computation::Method(name, _) if LONG_METHODS.iter().any(|part| name.contains(part)) => 48,
        Computation::Method(..) => 2,
        _ => 1,
    }
}
