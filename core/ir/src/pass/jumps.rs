//! Gives faults and jumps the forms that a language with no `goto` can print.

use std::mem::take;

use super::Cost;
use crate::{BinOp, Computation, Function, Label, Module, Operand, ScalarTy, Stmt, Ty};

/// Puts a [`Stmt::Unwind`] after each call that may fault or loop. The tracer runs this.
pub fn unwind_after_calls(module: &mut Module) {
    fn insert(list: &mut Vec<Stmt>, costs: &[Cost]) {
        for mut stmt in take(list) {
            let mut may_fault = false;
            match &mut stmt {
                Stmt::Compute(_, Computation::Call(id, _)) => may_fault = !costs[*id].always_safe,
                Stmt::If(_, yes, no) => [yes, no].into_iter().for_each(|it| insert(it, costs)),
                Stmt::Block(_, body) | Stmt::Loop(body) => insert(body, costs),
                _ => {}
            }
            list.push(stmt);
            list.extend(may_fault.then_some(Stmt::Unwind));
        }
    }
    let costs = Cost::of_functions(module, 0);
    module.functions.iter_mut().for_each(|function| insert(&mut function.body, &costs));
}

/// Makes each `Break` leave only the innermost block, and each `Loop` the whole of a block, as
/// SPIR-V has them. A longer jump notes its target in a variable, and goes a block at a time.
pub fn localise_breaks(module: &mut Module) {
    for function in &mut module.functions {
        let (body, mut targets, mut last_label) = (take(&mut function.body), Vec::new(), 0);
        Stmt::walk(&body, &mut |stmt| match stmt {
            Stmt::Break(label) => targets.push(*label),
            Stmt::Block(label, _) => last_label = last_label.max(*label),
            _ => {}
        });
        let mut pass = Localiser { function, targets, last_label, pending: None };
        let body = pass.list(body, None, &mut Vec::new());
        let start = pass.pending.map(|pending| Stmt::Assign(pending, literal(NO_JUMP)));
        function.body = start.into_iter().chain(body).collect();
    }
}

const NO_JUMP: Label = Label::MAX;

fn literal(label: Label) -> Operand {
    Operand::Literal(ScalarTy::USIZE, label as u128)
}

struct Localiser<'a> {
    function: &'a mut Function,
    /// The labels that some `Break` names. The other blocks are dissolved.
    targets: Vec<Label>,
    last_label: Label,
    /// Holds the target of the jump that is under way.
    pending: Option<Operand>,
}

impl Localiser<'_> {
    /// Rewrites a list within the block `own`, and notes in `beyond` the targets that lie further out.
    fn list(&mut self, list: Vec<Stmt>, own: Option<Label>, beyond: &mut Vec<Label>) -> Vec<Stmt> {
        let mut done = Vec::new();
        for stmt in list {
            match stmt {
                Stmt::Break(target) if Some(target) != own => {
                    beyond.push(target);
                    let leave = Stmt::Break(own.expect("the module has been checked"));
                    done.extend([Stmt::Assign(self.pending(), literal(target)), leave]);
                }
                Stmt::If(condition, then, otherwise) => {
                    let then = self.list(then, own, beyond);
                    done.push(Stmt::If(condition, then, self.list(otherwise, own, beyond)));
                }
                Stmt::Block(label, body) if !self.targets.contains(&label) => {
                    done.extend(self.list(body, own, beyond));
                }
                Stmt::Block(label, body) => {
                    let mut escaping = Vec::new();
                    done.push(Stmt::Block(label, self.list(body, Some(label), &mut escaping)));
                    self.go_on_leaving(escaping, own, beyond, &mut done);
                }
                Stmt::Loop(body) => {
                    self.last_label += 1;
                    let (label, mut escaping) = (self.last_label, Vec::new());
                    let body = self.list(body, Some(label), &mut escaping);
                    done.push(Stmt::Block(label, vec![Stmt::Loop(body)]));
                    self.go_on_leaving(escaping, own, beyond, &mut done);
                }
                other => done.push(other),
            }
        }
        done
    }

    /// Follows a block that jumps to `escaping` may have left, and takes them out of `own` too.
    fn go_on_leaving(
        &mut self,
        escaping: Vec<Label>,
        own: Option<Label>,
        beyond: &mut Vec<Label>,
        done: &mut Vec<Stmt>,
    ) {
        let Some(own) = own.filter(|_| !escaping.is_empty()) else { return };
        let pending = self.pending();
        let mut when = |op, label, then| {
            let holds = self.function.declare(Ty::BOOL);
            let test = Computation::Binary(op, ScalarTy::USIZE, pending.clone(), literal(label));
            [Stmt::Compute(holds, test), Stmt::If(Operand::Var(holds), then, Vec::new())]
        };
        let arrive = when(BinOp::Eq, own, vec![Stmt::Assign(pending.clone(), literal(NO_JUMP))]);
        done.extend(when(BinOp::Ne, NO_JUMP, [&arrive[..], &[Stmt::Break(own)]].concat()));
        beyond.extend(escaping.into_iter().filter(|&target| target != own));
    }

    fn pending(&mut self) -> Operand {
        self.pending.get_or_insert_with(|| Operand::Var(self.function.declare(Ty::USIZE))).clone()
    }
}
