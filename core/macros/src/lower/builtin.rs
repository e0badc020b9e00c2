//! What the macros must know of the standard library's names. The methods of numbers are impel-ir's.

use impel_ir::Method;
use proc_macro2::{Ident, TokenStream as Tokens};
use quote::{format_ident, quote};

pub const PRIMITIVES: [&str; 18] = [
    "bool", "char", "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128",
    "isize", "f16", "bf16", "f32", "f64",
];

/// For each built-in method of this name, the trait in core's `trace/builtin.rs` for the types that have it,
/// and how it takes its receiver.
pub fn classes_of(name: &str) -> Vec<(Ident, Tokens)> {
    let (by_value, shared) = (quote!(ByValue), quote!(Shared));
    let classes = match name {
        "unwrap" | "expect" => vec![("Wrapper", by_value)],
        "contains" => vec![("Ranged", shared)],
        "len" | "is_empty" => vec![("Counted", quote!(Shared<true>))],
        "swap" => vec![("Items", quote!(Exclusive<true>)), ("AtomicInt", shared)],
        "get" | "set" => vec![("Unguarded", shared)],
        "load" | "store" | "fetch_add" => vec![("Atomic", shared)],
        "fetch_sub"
        | "fetch_and"
        | "fetch_nand"
        | "fetch_or"
        | "fetch_xor"
        | "fetch_min"
        | "fetch_max"
        | "compare_exchange"
        | "compare_exchange_weak" => vec![("AtomicInt", shared)],
        _ => match Method::named(name) {
            // The bound `Float` does not have these two kinds.
            Some(_) if name.ends_with("e_bytes") => vec![("Bytes", by_value)],
            Some(Method::to_bits | Method::from_bits) => vec![("Bits", by_value)],
            Some(method) => {
                return vec![(
                    format_ident!("{}", format!("{:?}", method.signature().class)),
                    by_value,
                )];
            }
            None => Vec::new(),
        },
    };
    classes.into_iter().map(|(class, passing)| (format_ident!("{class}"), passing)).collect()
}

/// The operator or conversion trait that has this function.
pub fn operator_trait(function: &str) -> Option<Ident> {
    let traits = [
        "Add", "Sub", "Mul", "Div", "Rem", "BitAnd", "BitOr", "BitXor", "Shl", "Shr", "Neg", "Not",
        "From", "Into", "Default",
    ];
    traits.iter().find(|name| name.to_lowercase() == function).map(|name| format_ident!("{name}"))
}

/// How many parameters the closure has that the standard library's method of this name takes last.
pub fn closure_arity(name: &str) -> Option<usize> {
    match name {
        "then" | "then_with" | "unwrap_or_else" => Some(0),
        "map" | "map_or" | "map_err" | "and_then" | "filter" | "is_some_and"
        | "partition_point" | "binary_search_by" | "from_fn" => Some(1),
        _ => None,
    }
}
