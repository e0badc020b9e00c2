//! The multi-core backend of impel, on rayon. Programs use it through the `impel` crate.

mod crew;
mod policy;
mod primitives;
mod team;

pub use policy::Par;
