//! What the macros must know of the standard library's methods. Those of numbers are impel-ir's.

use impel_ir::Method;

/// How the built-in method takes its receiver.
pub fn passing_of(name: &str) -> &'static str {
    match name {
        "swap" | "iter_mut" => "Exclusive",
        "len" | "is_empty" | "iter" | "is_some" | "is_none" | "contains" => "Shared",
        _ => "ByValue",
    }
}

/// The trait in core's `trace/builtin.rs` for the types that have the method. It is `Nothing` for a
/// name that only a `#[device] impl` can have.
pub fn class_of(name: &str) -> String {
    let class = match name {
        "from" | "into" => "Primitive",
        "then_some" => "Bool",
        "is_some" | "is_none" | "unwrap" | "expect" | "unwrap_or" | "or" => "Optional",
        "contains" => "Ranged",
        "len" | "is_empty" | "swap" => "Items",
        _ => "Nothing",
    };
    Method::named(name).map_or(class.into(), |method| format!("{:?}", method.signature().class))
}
