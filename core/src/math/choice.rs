//! Choices that leave no branch on the host.
//!
//! LLVM cannot lift a call with branches out of a loop in which its argument is fixed, and its
//! vectoriser (in version 22) then takes time exponential in the length of the code.

use super::device;
use crate::Element;
use crate::trace::{Builder, Callee, Member, Sym};

#[inline(always)]
pub fn select<T: Element>(condition: bool, yes: T, no: T) -> T {
    std::hint::select_unpredictable(condition, yes, no)
}

/// Whether to compute a long side of a `select`. The host always does, and a GPU only if it is chosen.
#[inline(always)]
pub fn computes(_is_chosen: bool) -> bool {
    true
}

#[allow(non_camel_case_types)]
pub enum select {}

impl select {
    pub fn __trace<T: Element>(builder: &Builder, _: Callee, all: Sym<(bool, T, T)>) -> Sym<T> {
        branch::__trace(builder, Callee::of(&branch::<T>), all)
    }
}

#[device]
fn branch<T: Element>(condition: bool, yes: T, no: T) -> T {
    if condition { yes } else { no }
}

#[allow(non_camel_case_types)]
pub enum computes {}

impl computes {
    pub fn __trace(builder: &Builder, _: Callee, only: Sym<(bool,)>) -> Sym<bool> {
        builder.member(only, Member::Nth(0))
    }
}
