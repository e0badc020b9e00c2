//! The operators and views of one kernel, as plain data. impel-core traces them into a [`Module`],
//! which a backend prints as source or interprets.
//!
//! [`Module::check`] proves that a module is well typed, and every other function here assumes so.
//! The functions in [`pass`] do what each backend would otherwise repeat. Both need the feature `passes`.
//!
//! This crate is for backend authors. It has a version of its own, and stands outside impel's
//! compatibility promise until 1.0.

mod capabilities;
#[cfg(feature = "passes")]
mod check;
#[cfg(feature = "evaluate")]
mod evaluate;
mod method;
mod module;
#[cfg(feature = "passes")]
pub mod pass;
mod ty;
mod view;

pub use capabilities::Capabilities;
#[cfg(feature = "passes")]
pub use check::TypeError;
#[cfg(feature = "evaluate")]
pub use evaluate::Evaluator;
pub use method::{Class, Method, Role, Signature};
pub use module::{
    Argument, AtomicOp, BinOp, Computation, Fault, FaultSite, Function, Label, Module, Operand,
    Stmt, UnOp, Var,
};
pub use ty::{Field, Record, ScalarTy, Ty, Variant};
pub use view::{Neighbour, Node};

/// A position in [`Module::functions`].
pub type FunctionId = usize;
/// A position in [`Module::params`].
pub type ParamId = usize;
