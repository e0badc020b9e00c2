//! Branches, loops and jumps. All become blocks that can be left with a value.

use proc_macro2::{Ident, TokenStream as Tokens};
use quote::quote;
use syn::{
    BinOp, Block, Error, Expr, ExprBinary, ExprForLoop, ExprIf, ExprMatch, Label, Lifetime, Result,
};

use super::iteration::Iterator;
use super::{Lowered, Lowering, hygienic, unsupported};

/// An enclosing loop or labelled block.
pub struct Target {
    label: Option<Lifetime>,
    /// Where `break` goes.
    exit: Ident,
    /// Where `continue` goes, in a loop.
    next_round: Option<Ident>,
    is_left: bool,
}

/// Whether a condition is a `let`, or a chain with one.
fn binds(condition: &Expr) -> bool {
    match condition {
        Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
            binds(&both.left) || binds(&both.right)
        }
        _ => matches!(condition, Expr::Let(_)),
    }
}

impl Lowering {
    pub(super) fn flow(&mut self, expr: &Expr) -> Result<Lowered> {
        let builder = self.builder.clone();
        match expr {
            Expr::Block(block) => match &block.label {
                Some(label) => self.labelled_block(label, &block.block),
                None => self.block(&block.block),
            },
            Expr::If(branch) => self.conditional(branch),
            Expr::Match(choice) => self.choose(choice),
            Expr::Loop(repeat) => self.repeat(repeat.label.as_ref(), &repeat.body, None),
            Expr::While(repeat) => {
                self.repeat(repeat.label.as_ref(), &repeat.body, Some(&repeat.cond))
            }
            Expr::ForLoop(repeat) => self.for_each(repeat),
            Expr::Try(attempt) => {
                let (value, exit) = (self.expr(&attempt.expr)?, hygienic("function"));
                let held = self.temporary_at(attempt.question_token.span);
                let traced =
                    self.call_at(attempt.question_token.span, "attempt", quote!(#exit, #held));
                Ok(quote!({ let #held = #value; #traced }).into())
            }
            Expr::Break(jump) => {
                let value = self.expr_or_unit(jump.expr.as_deref())?;
                let target = self.target(jump.label.as_ref(), jump)?;
                target.is_left = true;
                let exit = target.exit.clone();
                Ok(self.never(quote!(#builder.leave(#exit, #value);)))
            }
            Expr::Continue(jump) => {
                let next_round = self.target(jump.label.as_ref(), jump)?.next_round.clone();
                Ok(self.never(quote!(#builder.leave(#next_round, #builder.unit());)))
            }
            Expr::Return(jump) => {
                let (value, exit) =
                    (self.expr_or_unit(jump.expr.as_deref())?, hygienic("function"));
                Ok(self.never(quote!(#builder.leave(#exit, #value);)))
            }
            Expr::Closure(_) => Err(Error::new_spanned(
                expr,
                "device code can only bind a closure by `let`, call it, or pass it to a function",
            )),
            _ => unsupported(expr, "this expression"),
        }
    }

    pub(super) fn short_circuit(&mut self, binary: &ExprBinary) -> Result<Lowered> {
        let (left, right, builder) =
            (self.expr(&binary.left)?, self.expr(&binary.right)?, self.builder.clone());
        Ok(match binary.op {
            BinOp::And(_) => self.branch(&left, &right, &quote!(#builder.constant(false)).into()),
            _ => self.branch(&left, &quote!(#builder.constant(true)).into(), &right),
        })
    }

    fn expr_or_unit(&mut self, expr: Option<&Expr>) -> Result<Lowered> {
        match expr {
            Some(expr) => self.expr(expr),
            None => Ok(self.unit()),
        }
    }

    fn conditional(&mut self, branch: &ExprIf) -> Result<Lowered> {
        let otherwise = branch.else_branch.as_ref().map(|(_, otherwise)| &**otherwise);
        if !binds(&branch.cond) {
            let (condition, then) = (self.expr(&branch.cond)?, self.block(&branch.then_branch)?);
            let otherwise = self.expr_or_unit(otherwise)?;
            return Ok(self.branch(&condition, &then, &otherwise));
        }
        let (exit, mismatch) = (self.temporary(), self.temporary());
        let (tests, then) = self.scoped(|this| {
            Result::Ok((
                this.require_condition(&branch.cond, &mismatch)?,
                this.block(&branch.then_branch)?,
            ))
        })?;
        let (otherwise, builder) = (self.expr_or_unit(otherwise)?, &self.builder);
        let tokens = quote!({
            let #exit = #builder.begin_block();
            let #mismatch = #builder.begin_block();
            { #tests #builder.leave(#exit, #then); }
            #builder.end_block(#mismatch, #builder.unit());
            #builder.end_block(#exit, #otherwise)
        });
        Ok(Lowered { tokens, diverges: then.diverges && otherwise.diverges })
    }

    /// Statements that leave `mismatch` unless the condition holds, and bind the names of its `let`s.
    fn require_condition(&mut self, condition: &Expr, mismatch: &Ident) -> Result<Tokens> {
        match condition {
            Expr::Let(binding) => {
                let (scrutinee, value) = (self.expr(&binding.expr)?, self.temporary());
                let bindings = self.bind(&binding.pat, &value, Some(mismatch))?;
                Ok(quote!(let #value = #scrutinee; #bindings))
            }
            Expr::Binary(both) if binds(condition) => {
                let (left, right) = (
                    self.require_condition(&both.left, mismatch)?,
                    self.require_condition(&both.right, mismatch)?,
                );
                Ok(quote!(#left #right))
            }
            _ => {
                let (condition, builder) = (self.expr(condition)?, &self.builder);
                Ok(quote!(#builder.leave_unless(#condition, #mismatch);))
            }
        }
    }

    pub(super) fn branch(
        &mut self,
        condition: &Lowered,
        then: &Lowered,
        otherwise: &Lowered,
    ) -> Lowered {
        let (test, result, builder) = (self.temporary(), self.temporary(), &self.builder);
        let tokens = quote!({
            let #test = #condition;
            let #result = #builder.begin_if();
            #builder.begin_else(#result, #then);
            #builder.end_if(#test, #result, #otherwise)
        });
        Lowered { tokens, diverges: then.diverges && otherwise.diverges }
    }

    fn choose(&mut self, choice: &ExprMatch) -> Result<Lowered> {
        let (scrutinee, value, exit) =
            (self.expr(&choice.expr)?, self.temporary(), self.temporary());
        let (builder, mut arms, mut diverges) = (self.builder.clone(), Tokens::new(), true);
        for arm in &choice.arms {
            let mismatch = self.temporary();
            arms.extend(self.attempt(&arm.pat, &value, &mismatch, |this| {
                let body = this.expr(&arm.body)?;
                diverges &= body.diverges;
                Ok(quote!(#builder.leave(#exit, #body);))
            })?);
        }
        // The host's copy proves that some arm is taken.
        let tokens = quote!({
            let #value = #scrutinee;
            let #exit = #builder.begin_block();
            #arms
            #builder.end_block(#exit, #builder.unassigned())
        });
        Ok(Lowered { tokens, diverges })
    }

    fn labelled_block(&mut self, label: &Label, block: &Block) -> Result<Lowered> {
        let exit = self.temporary();
        self.targets.push(Target {
            label: Some(label.name.clone()),
            exit: exit.clone(),
            next_round: None,
            is_left: false,
        });
        let body = self.block(block)?;
        let (is_left, builder) =
            (self.targets.pop().is_some_and(|target| target.is_left), &self.builder);
        let tokens =
            quote!({ let #exit = #builder.begin_block(); #builder.end_block(#exit, #body) });
        Ok(Lowered { tokens, diverges: body.diverges && !is_left })
    }

    /// One round of a loop: the statements of `head`, then the body. Says whether the loop is left.
    fn round(
        &mut self,
        label: Option<&Label>,
        exit: &Ident,
        body: &Block,
        head: impl FnOnce(&mut Self) -> Result<Tokens>,
    ) -> Result<(Tokens, bool)> {
        let (label, next_round) = (label.map(|label| label.name.clone()), self.temporary());
        self.targets.push(Target {
            label,
            exit: exit.clone(),
            next_round: Some(next_round.clone()),
            is_left: false,
        });
        let (head, body) = self.scoped(|this| Result::Ok((head(this)?, this.block(body)?)))?;
        let (is_left, builder) =
            (self.targets.pop().is_some_and(|target| target.is_left), &self.builder);
        Ok((
            quote!({ let #next_round = #builder.begin_block::<()>(); #head #builder.end_block(#next_round, #body); }),
            is_left,
        ))
    }

    /// `loop`, or with a condition, `while`.
    fn repeat(
        &mut self,
        label: Option<&Label>,
        body: &Block,
        condition: Option<&Expr>,
    ) -> Result<Lowered> {
        let (exit, builder) = (self.temporary(), self.builder.clone());
        let head = |this: &mut Self| {
            condition
                .map_or(Ok(Tokens::new()), |condition| this.require_condition(condition, &exit))
        };
        let (round, is_left) = self.round(label, &exit, body, head)?;
        let tokens = quote!({
            let #exit = #builder.begin_block();
            #builder.begin_loop();
            #round
            #builder.end_loop();
            #builder.end_block(#exit, #builder.unassigned())
        });
        Ok(Lowered { tokens, diverges: condition.is_none() && !is_left })
    }

    fn for_each(&mut self, repeat: &ExprForLoop) -> Result<Lowered> {
        if let Some(staged) = self.stage(repeat)? {
            return Ok(staged.into());
        }
        let Iterator { statements, witness, traced } = self.iterator(&repeat.expr)?;
        let (exit, rounds, item) = (self.temporary(), self.temporary(), self.temporary());
        let (builder, support) = (self.builder.clone(), self.support.clone());
        let (round, _) = self.round(repeat.label.as_ref(), &exit, &repeat.body, |this| {
            let bindings = this.bind(&repeat.pat, &item, None)?;
            Ok(quote! {
                let #item = if false { loop {} #support::Sym::item_of(#witness) } else { #builder.current(&#rounds) };
                #bindings
            })
        })?;
        Ok(quote!({
            #statements
            let #exit = #builder.begin_block();
            let #rounds = #builder.begin_for(#traced, #exit);
            #round
            #builder.end_for(#rounds, #exit);
            #builder.end_block(#exit, #builder.unit())
        })
        .into())
    }

    fn target(
        &mut self,
        label: Option<&Lifetime>,
        jump: impl quote::ToTokens,
    ) -> Result<&mut Target> {
        let mut enclosing = self.targets.iter_mut().rev();
        enclosing
            .find(|target| {
                label.map_or(target.next_round.is_some(), |label| {
                    target.label.as_ref() == Some(label)
                })
            })
            .ok_or_else(|| Error::new_spanned(jump, "this jump has no loop or label to go to"))
    }
}
