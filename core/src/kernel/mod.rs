//! For a backend whose memory the host cannot address, and which therefore makes kernels. It needs the feature `kernel`.
//!
//! It lists a kernel's arguments once, each under a name. [`trace`] turns the list into a module
//! of [`ir`], and [`Packed`] turns the same list into the bytes of that module's parameters, so the
//! two cannot disagree. The crate `impel-interpreter`, in impel's repository, is a whole such backend.
//!
//! This module follows the version of `impel-ir`, and stands outside the compatibility promise until
//! that reaches 1.0.

mod argument;
#[cfg(feature = "kernel-cache")]
mod cache;
mod packed;
mod report;
mod table;

pub use argument::{Argument, Named, trace};
#[cfg(feature = "kernel-cache")]
pub use cache::CacheEntry;
#[doc(no_inline)]
pub use impel_ir as ir;
pub use packed::Packed;
pub use report::FaultReport;
pub use table::KernelTable;
