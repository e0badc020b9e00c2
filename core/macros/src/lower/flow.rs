//! Branches, loops and jumps. All become blocks that can be left with a value.

use proc_macro2::{Ident, TokenStream as Tokens};
use quote::quote;
use syn::punctuated::Punctuated;
use syn::{
    BinOp, Block, Error, Expr, ExprBinary, ExprForLoop, ExprMatch, Label, Lifetime, Macro,
    RangeLimits, Result, Token,
};

use super::{Lowered, Lowering, hygienic, refuse_attributes, unsupported};

/// An enclosing loop or labelled block.
pub struct Target {
    label: Option<Lifetime>,
    /// Where `break` goes.
    exit: Ident,
    /// Where `continue` goes, in a loop.
    next_round: Option<Ident>,
    is_left: bool,
}

impl Lowering {
    pub(super) fn flow(&mut self, expr: &Expr) -> Result<Lowered> {
        let builder = self.builder.clone();
        match expr {
            Expr::Block(block) => match &block.label {
                Some(label) => self.labelled_block(label, &block.block),
                None => self.block(&block.block),
            },
            Expr::If(branch) => {
                let (condition, then) =
                    (self.expr(&branch.cond)?, self.block(&branch.then_branch)?);
                let otherwise = self
                    .expr_or_unit(branch.else_branch.as_ref().map(|(_, otherwise)| &**otherwise))?;
                Ok(self.branch(&condition, &then, &otherwise))
            }
            Expr::Match(choice) => self.choose(choice),
            Expr::Loop(repeat) => self.repeat(repeat.label.as_ref(), &repeat.body, |_, _| Ok(None)),
            Expr::While(repeat) => {
                self.repeat(repeat.label.as_ref(), &repeat.body, |this, exit| {
                    let condition = this.expr(&repeat.cond)?;
                    Ok(Some(quote!(#builder.leave_unless(#condition, #exit);)))
                })
            }
            Expr::ForLoop(repeat) => self.count(repeat),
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
            Expr::Closure(_) => unsupported(expr, "a nested closure"),
            Expr::Reference(_) => unsupported(expr, "borrowing"),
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

    pub(super) fn macro_call(&mut self, call: &Macro) -> Result<Lowered> {
        let builder = self.builder.clone();
        let name = &call.path.segments.last().expect("a path has a segment").ident;
        let fault = |this: &Self, cause: Tokens| {
            let call = this.may_fault(name.span(), "fault", cause);
            this.never(quote!(#call;))
        };
        match name.to_string().as_str() {
            "panic" => Ok(fault(self, quote!("explicit panic"))),
            "unreachable" => Ok(fault(self, quote!("entered unreachable code"))),
            "assert" => {
                let arguments =
                    call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)?;
                let condition = arguments
                    .first()
                    .ok_or_else(|| Error::new_spanned(call, "`assert!` needs a condition"))?;
                let cause =
                    quote!(::core::concat!("assertion failed: ", ::core::stringify!(#condition)));
                let (holds, fails) = (self.expr(condition)?, fault(self, cause));
                Ok(self.branch(&holds, &quote!(#builder.unit()).into(), &fails))
            }
            _ => unsupported(&call.path, &format!("the macro `{name}!`")),
        }
    }

    fn expr_or_unit(&mut self, expr: Option<&Expr>) -> Result<Lowered> {
        let builder = self.builder.clone();
        expr.map_or_else(|| Ok(quote!(#builder.unit()).into()), |expr| self.expr(expr))
    }

    fn branch(&mut self, condition: &Lowered, then: &Lowered, otherwise: &Lowered) -> Lowered {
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
            refuse_attributes(&arm.attrs)?;
            let mismatch = self.temporary();
            let (bindings, body) = self.scoped(|this| {
                Result::Ok((this.bind(&arm.pat, &value, Some(&mismatch))?, this.expr(&arm.body)?))
            })?;
            diverges &= body.diverges;
            arms.extend(quote!({
                let #mismatch = #builder.begin_block();
                #bindings
                #builder.leave(#exit, #body);
                #builder.end_block(#mismatch, #builder.unit());
            }));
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

    /// A loop. `head` gives the statements that start each round, which may leave by the exit
    /// that it is given.
    fn repeat(
        &mut self,
        label: Option<&Label>,
        body: &Block,
        head: impl FnOnce(&mut Self, &Ident) -> Result<Option<Tokens>>,
    ) -> Result<Lowered> {
        let (exit, next_round) = (self.temporary(), self.temporary());
        let label = label.map(|label| label.name.clone());
        self.targets.push(Target {
            label,
            exit: exit.clone(),
            next_round: Some(next_round.clone()),
            is_left: false,
        });
        let (head, body) =
            self.scoped(|this| Result::Ok((head(this, &exit)?, this.block(body)?)))?;
        let (is_left, builder) =
            (self.targets.pop().is_some_and(|target| target.is_left), &self.builder);
        let tokens = quote!({
            let #exit = #builder.begin_block();
            #builder.begin_loop();
            let #next_round = #builder.begin_block::<()>();
            #head
            #builder.end_block(#next_round, #body);
            #builder.end_loop();
            #builder.end_block(#exit, #builder.unassigned())
        });
        Ok(Lowered { tokens, diverges: head.is_none() && !is_left })
    }

    /// `for` over a range.
    fn count(&mut self, repeat: &ExprForLoop) -> Result<Lowered> {
        let Expr::Range(syn::ExprRange { start: Some(start), limits, end: Some(end), .. }) =
            &*repeat.expr
        else {
            return unsupported(&repeat.expr, "a `for` over anything but `a..b` or `a..=b`");
        };
        let (start, end, inclusive) =
            (self.expr(start)?, self.expr(end)?, matches!(limits, RangeLimits::Closed(_)));
        let (builder, range, item) = (self.builder.clone(), self.temporary(), self.temporary());
        let rounds = self.repeat(repeat.label.as_ref(), &repeat.body, |this, exit| {
            let bindings = this.bind(&repeat.pat, &item, None)?;
            Ok(Some(quote!(let #item = #builder.next(#range, #exit); #bindings)))
        })?;
        Ok(quote!({ let #range = #builder.range(#start, #end, #inclusive); #rounds }).into())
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
