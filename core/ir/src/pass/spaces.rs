//! Finds which memory each reference points into, for languages whose pointers have a type for each.

use std::ops::BitOr;

use crate::{Computation, FunctionId, Module, Operand, Stmt};

/// A set of kinds of memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spaces(u8);

impl Spaces {
    /// A thread's own variables.
    pub const PRIVATE: Self = Self(1);
    /// The parameters and tables.
    pub const CONSTANT: Self = Self(2);
    /// The buffers that slice parameters point to.
    pub const BUFFER: Self = Self(4);
}

impl BitOr for Spaces {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The result of an analysis that takes no heed of order, and joins all the calls of a function.
/// It may name too many spaces, but never too few.
#[derive(Clone, Debug)]
pub struct PointsTo<'a> {
    module: &'a Module,
    /// For each variable of each function, all that can be reached through it.
    reached: Vec<Vec<Spaces>>,
    /// What is stored through some reference, and so may be in any variable.
    stored: Spaces,
}

impl<'a> PointsTo<'a> {
    /// Analyses a module whose outermost functions take no references, as operators do not.
    pub fn new(module: &'a Module) -> Self {
        let reached = module.functions.iter().map(|it| vec![Spaces::default(); it.vars.len()]);
        let mut analysis = Self { module, reached: reached.collect(), stored: Spaces::default() };
        loop {
            let before = (analysis.reached.clone(), analysis.stored);
            for (id, function) in module.functions.iter().enumerate() {
                Stmt::walk(&function.body, &mut |stmt| analysis.follow(id, stmt));
            }
            if (&before.0, before.1) == (&analysis.reached, analysis.stored) {
                return analysis;
            }
        }
    }

    /// Where a place of a function may lie. An operand that is no place counts as private.
    pub fn place(&self, id: FunctionId, place: &Operand) -> Spaces {
        match self.module.root(&self.module.functions[id], place) {
            Some(Operand::Param(_) | Operand::Table(_)) => Spaces::CONSTANT,
            Some(Operand::Deref(pointer) | Operand::Item(pointer, _)) => self.through(id, pointer),
            _ => Spaces::PRIVATE,
        }
    }

    /// All that can be reached through the references in a value.
    pub fn through(&self, id: FunctionId, value: &Operand) -> Spaces {
        let ty = self.module.type_of(&self.module.functions[id], value);
        match value {
            _ if !ty.is_ok_and(|ty| ty.holds_reference()) => Spaces::default(),
            Operand::Var(var) => self.reached[id][*var] | self.stored,
            Operand::Param(_) => Spaces::BUFFER,
            Operand::Field(whole, _) | Operand::Item(whole, _) | Operand::Deref(whole) => {
                self.through(id, whole)
            }
            Operand::Address(place) => self.place(id, place) | self.through(id, place),
            Operand::Subslice(parts) => {
                let first = Operand::Item(parts[0].clone().into(), parts[1].clone().into());
                self.place(id, &first) | self.through(id, &first)
            }
            Operand::Aggregate(_, parts) => {
                parts.iter().fold(Spaces::default(), |all, part| all | self.through(id, part))
            }
            _ => Spaces::default(),
        }
    }

    fn follow(&mut self, id: FunctionId, stmt: &Stmt) {
        match stmt {
            Stmt::Assign(place, value) => {
                let spaces = self.through(id, value);
                match self.module.root(&self.module.functions[id], place) {
                    Some(Operand::Var(var)) => self.add(id, *var, spaces),
                    _ => self.stored = self.stored | spaces,
                }
            }
            Stmt::Compute(var, Computation::Select(_, yes, no)) => {
                self.add(id, *var, self.through(id, yes) | self.through(id, no));
            }
            Stmt::Compute(var, Computation::Call(callee, operands)) => {
                for (argument, operand) in operands.iter().enumerate() {
                    self.add(*callee, argument, self.through(id, operand));
                }
                self.add(id, *var, self.through(*callee, &self.module.functions[*callee].result));
            }
            _ => {}
        }
    }

    fn add(&mut self, id: FunctionId, var: usize, spaces: Spaces) {
        self.reached[id][var] = self.reached[id][var] | spaces;
    }
}
