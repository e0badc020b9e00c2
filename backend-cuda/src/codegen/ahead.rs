//! Prints a loop over a slice so that several rounds' loads are in flight at once.
//!
//! No load can move above a branch that may leave the loop, and each bounds check is one. So here the
//! loop runs a fixed number of rounds with no such branch. Leaving only clears `live`, which every
//! load and lasting effect asks, and the jump or the fault follows after the last round.

use std::slice;

use impel_core::kernel::ir::pass::indexes_slice;
use impel_core::kernel::ir::{
    BinOp, Computation, Fault, Function, Label, Module, Operand, Stmt, Ty, Var,
};

use super::function::Printer;

/// The most computations of all the rounds together.
const BUDGET: usize = 160;

pub struct Ahead<'a> {
    body: &'a [Stmt],
    rounds: usize,
    /// The variables that only this loop names. They hold nothing from one round to the next.
    temporaries: Vec<Var>,
    /// A variable that is set just before the loop and unused after it, so it may run past the loop's end.
    /// Each round's addresses then need not wait for the checks of the round before.
    counter: Option<Var>,
    own_labels: Vec<Label>,
    /// The statements that leave the loop, as far as they have been met.
    exits: Vec<&'a Stmt>,
}

fn count_mentions(list: &[Stmt], vars: usize) -> Vec<usize> {
    let mut counts = vec![0; vars];
    Stmt::walk(list, &mut |stmt| {
        for operand in stmt.operands().into_iter().chain(&stmt.target()) {
            if let Operand::Var(var) = operand {
                counts[*var] += 1;
            }
        }
    });
    counts
}

/// The variables that some statements take references into.
fn borrowed(module: &Module, function: &Function, list: &[Stmt]) -> Vec<Var> {
    let mut vars = Vec::new();
    Stmt::walk(list, &mut |stmt| {
        for operand in stmt.operands() {
            let place = match operand {
                Operand::Address(place) => place,
                Operand::Subslice(parts) => &parts[0],
                _ => continue,
            };
            if let Some(&Operand::Var(var)) = module.root(function, place) {
                vars.push(var);
            }
        }
    });
    vars
}

/// Whether it can run on leftovers, where no check has passed.
fn is_harmless(stmt: &Stmt) -> bool {
    let may_trap = match stmt {
        Stmt::Compute(_, Computation::Binary(op, ..)) => matches!(op, BinOp::Div | BinOp::Rem),
        Stmt::Compute(_, it) => matches!(it, Computation::Method(..) | Computation::Call(..)),
        _ => false,
    };
    let reaches =
        |it: &Operand| matches!(it, Operand::Item(..) | Operand::Deref(_) | Operand::Subslice(_));
    !may_trap && !stmt.operands().into_iter().any(reaches)
}

impl<'a> Ahead<'a> {
    /// `None` for a loop that would gain nothing.
    pub fn plan(
        Printer { module, function, .. }: &Printer,
        previous: Option<&Stmt>,
        body: &'a [Stmt],
    ) -> Option<Self> {
        let (mut computations, mut is_simple, mut own_labels) = (0, true, Vec::new());
        Stmt::walk(body, &mut |stmt| match stmt {
            Stmt::Loop(_) | Stmt::Unwind | Stmt::Fault(Fault::BadIndex(..)) => is_simple = false,
            Stmt::Compute(_, Computation::Atomic(..)) => is_simple = false,
            Stmt::Compute(..) => computations += 1,
            Stmt::Block(label, _) => own_labels.push(*label),
            _ => {}
        });
        let rounds = [8, 4].into_iter().find(|rounds| rounds * computations <= BUDGET)?;
        if !is_simple || !indexes_slice(module, function, body) {
            return None;
        }
        let [within, all] =
            [body, &function.body].map(|it| count_mentions(it, function.vars.len()));
        // A reference to a variable may outlast the loop.
        let (given, borrowed) = (function.result.flatten(), borrowed(module, function, body));
        let is_own = |var: Var, before: usize| {
            within[var] > 0
                && before + within[var] == all[var]
                && !given.contains(&&Operand::Var(var))
                && !borrowed.contains(&var)
        };
        let temporaries =
            (function.arity..function.vars.len()).filter(|&var| is_own(var, 0)).collect();
        let counter = previous.and_then(|stmt| match stmt.target()? {
            Operand::Var(var) => {
                is_own(var, count_mentions(slice::from_ref(stmt), all.len())[var]).then_some(var)
            }
            _ => None,
        });
        Some(Self { body, rounds, temporaries, counter, own_labels, exits: Vec::new() })
    }

    pub fn print(mut self, printer: &mut Printer) {
        printer.line("for (u32 rounds = 0;;) {");
        printer.depth += 1;
        printer.line("if (cx.must_leave_loop(rounds)) return {};");
        printer.line("bool live = true;");
        printer.line("u32 way_out = 0;");
        printer.line("#pragma unroll");
        printer.line(&format!("for (int ahead = 0; ahead < {}; ahead++) {{", self.rounds));
        printer.depth += 1;
        // A skipped load must leave something that may be branched on.
        for &var in self.temporaries.iter().filter(|&&var| printer.function.vars[var] != Ty::Unit) {
            printer.line(&format!("v{var} = {{}};"));
        }
        self.list(printer, self.body);
        printer.depth -= 1;
        printer.line("}");
        printer.line("if (live) continue;");
        for (number, exit) in self.exits.iter().enumerate() {
            printer.nested(&format!("if (way_out == {number}) {{"), slice::from_ref(exit));
            printer.line("}");
        }
        printer.depth -= 1;
        printer.line("}");
    }

    fn list(&mut self, printer: &mut Printer, list: &'a [Stmt]) {
        for stmt in list {
            match stmt {
                _ if self.leaves(stmt) => self.leave_if(printer, "true", stmt),
                Stmt::If(condition, then, otherwise) => {
                    let guard = if is_harmless(stmt) { "" } else { "live && " };
                    let condition = format!("({guard}{})", printer.operand(condition));
                    self.branch(printer, &condition, then, otherwise);
                }
                Stmt::Block(label, body) => {
                    self.list(printer, body);
                    printer.line(&format!("exit{label}:;"));
                }
                _ if is_harmless(stmt) && self.is_fleeting(stmt) => {
                    printer.statements(slice::from_ref(stmt))
                }
                _ => {
                    printer.nested("if (live) {", slice::from_ref(stmt));
                    printer.line("}");
                }
            }
        }
    }

    fn branch(
        &mut self,
        printer: &mut Printer,
        condition: &str,
        then: &'a [Stmt],
        otherwise: &'a [Stmt],
    ) {
        match (then, otherwise) {
            ([exit], []) if self.leaves(exit) => self.leave_if(printer, condition, exit),
            ([], [exit]) if self.leaves(exit) => {
                self.leave_if(printer, &format!("!{condition}"), exit)
            }
            _ => {
                for (opening, list) in
                    [(&*format!("if {condition} {{"), then), ("} else {", otherwise)]
                {
                    printer.line(opening);
                    printer.depth += 1;
                    self.list(printer, list);
                    printer.depth -= 1;
                }
                printer.line("}");
            }
        }
    }

    fn leave_if(&mut self, printer: &mut Printer, condition: &str, exit: &'a Stmt) {
        printer.line(&format!("leave_if({condition}, {}, live, way_out);", self.exits.len()));
        self.exits.push(exit);
    }

    fn leaves(&self, stmt: &Stmt) -> bool {
        match stmt {
            Stmt::Break(label) => !self.own_labels.contains(label),
            other => matches!(other, Stmt::Fault(_)),
        }
    }

    /// Whether all that it does ends with the loop.
    fn is_fleeting(&self, stmt: &Stmt) -> bool {
        let is_own = |var| self.temporaries.contains(&var) || self.counter == Some(var);
        stmt.target().is_none_or(|place| matches!(place, Operand::Var(var) if is_own(var)))
    }
}
