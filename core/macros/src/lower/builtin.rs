//! What the macros must know of the standard library's methods. Those of numbers are impel-ir's.

use impel_ir::Method;

/// How the built-in method takes its receiver.
pub fn passing_of(name: &str) -> &'static str {
    match name {
        "swap" | "iter_mut" => "Exclusive",
        "len" | "is_empty" | "iter" | "is_some" | "is_none" | "contains" | "is_ok" | "is_err" => {
            "Shared"
        }
        _ if is_of_a_handle(name) => "Shared",
        _ => "ByValue",
    }
}

/// Whether the method is one of an atomic or of a `SharedMut`.
pub fn is_of_a_handle(name: &str) -> bool {
    ["Unguarded", "Atomic", "AtomicInt"].contains(&&*class_of(name))
}

/// The trait in core's `trace/builtin.rs` for the types that have the method. It is `Nothing` for a
/// name that only a `#[device] impl` can have.
pub fn class_of(name: &str) -> String {
    let class = match name {
        "from" | "into" => "Primitive",
        "then_some" => "Bool",
        "is_some" | "is_none" | "or" => "Optional",
        "is_ok" | "is_err" => "Fallible",
        "unwrap" | "expect" | "unwrap_or" => "Wrapper",
        "contains" => "Ranged",
        "len" | "is_empty" => "Counted",
        "swap" => "Items",
        "get" | "set" => "Unguarded",
        "load" | "store" | "fetch_add" => "Atomic",
        "fetch_sub"
        | "fetch_and"
        | "fetch_nand"
        | "fetch_or"
        | "fetch_xor"
        | "fetch_min"
        | "fetch_max"
        | "compare_exchange"
        | "compare_exchange_weak" => "AtomicInt",
        _ => "Nothing",
    };
    Method::named(name).map_or(class.into(), |method| format!("{:?}", method.signature().class))
}
