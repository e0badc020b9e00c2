//! Records device code as IR while its traced copy runs. Only the macros and the built-in views and
//! operators call this; a backend gets the finished module from [`kernel`](crate::kernel).
//!
//! Every run-time value is a parameter, numbered in the order in which a
//! [`Visitor`](crate::backend::Visitor) meets them.

mod atomic;
mod builder;
#[doc(hidden)]
pub mod builtin;
mod compare;
mod flow;
mod iteration;
mod method;
mod place;
mod reference;
#[doc(hidden)]
pub mod shadowing;
mod sym;
mod value;

pub use builder::{Builder, Callee};
pub use flow::Exit;
pub use method::{Passing, Receiver};
pub use place::Member;
pub use sym::{Probe, Sym};
