//! Records device code as IR while its traced copy runs. Only the macros and the built-in views and
//! operators call this; a backend gets the finished module from `kernel`.
//!
//! Every run-time value is a parameter, numbered in the order in which a
//! [`Visitor`](crate::backend::Visitor) meets them.

mod atomic;
mod builder;
#[doc(hidden)]
pub mod builtin;
mod call;
mod closure;
mod compare;
mod constant;
mod flow;
mod iteration;
mod method;
#[doc(hidden)]
pub mod overload;
mod place;
mod reference;
#[doc(hidden)]
pub mod shadowing;
mod sym;
mod value;
mod variant;

pub use builder::Builder;
pub use call::Callee;
pub use closure::{Closure, MayMove};
pub use flow::Exit;
pub use method::{Builtin, Hook, Tracer};
pub use place::Member;
pub use sym::{Probe, Probed, Sym};
