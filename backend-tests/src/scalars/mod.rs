//! Every operator, cast and method of every scalar type, against the host's.

mod floats;
mod integers;
mod table;

use impel_core::ExecutionPolicy;

use crate::Case;

pub fn cases<P: ExecutionPolicy>() -> Vec<Case<P>> {
    let cases = integers::cases().into_iter().chain(floats::cases());
    cases.map(|(name, case)| (format!("scalars::{name}"), case)).collect()
}

/// Whether the host's side of a case would panic where a device wraps.
pub fn would_overflow(case: &str) -> bool {
    let wraps = ["scalars::u", "scalars::i"].iter().any(|start| case.starts_with(start));
    wraps && !case.ends_with("casts") && crate::faults::overflow_is_checked()
}
