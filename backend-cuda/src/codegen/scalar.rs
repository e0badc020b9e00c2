//! C++ expressions with the meaning that Rust gives them in a release build.

use impel_core::kernel::ir::{BinOp, ScalarTy, UnOp};

pub fn name(ty: ScalarTy) -> String {
    match ty {
        ScalarTy::Bool => "bool".into(),
        ScalarTy::Int { bits, signed } => format!("{}{bits}", if signed { 'i' } else { 'u' }),
        ScalarTy::F16 => "f16".into(),
        ScalarTy::Bf16 => "bf16".into(),
        ScalarTy::F32 => "f32".into(),
        ScalarTy::F64 => "f64".into(),
    }
}

/// An unsigned type in which arithmetic on `ty` wraps: C++ would promote a narrower one to `int`.
fn wrapping(ty: ScalarTy) -> String {
    format!("u{}", 8 * ty.size().max(4))
}

pub fn literal(ty: ScalarTy, bits: u128) -> String {
    let (name, low) = (name(ty), bits as u64);
    match ty {
        ScalarTy::Bool => (bits != 0).to_string(),
        ScalarTy::Int { bits: 128, .. } => {
            format!("{name}(u128({:#x}ull) << 64 | {low:#x}ull)", bits >> 64)
        }
        ScalarTy::Int { .. } => format!("{name}({low}ull)"),
        _ => format!("bit_cast<{name}>(u{}({low:#x}ull))", 8 * ty.size()),
    }
}

pub fn unary(op: UnOp, ty: ScalarTy, x: &str) -> String {
    match (op, ty) {
        (UnOp::Not, ScalarTy::Bool) => format!("!{x}"),
        (UnOp::Not, _) => format!("{}(~{x})", name(ty)),
        (UnOp::Neg, ScalarTy::Int { .. }) => {
            format!("wrap<{}>(0 - {}({x}))", name(ty), wrapping(ty))
        }
        // A GPU's own negation need not keep a NaN's bits.
        (UnOp::Neg, _) => {
            let (bits, sign) = (8 * ty.size(), 1u64 << (8 * ty.size() - 1));
            format!("bit_cast<{}>(u{bits}(bit_cast<u{bits}>({x}) ^ {sign:#x}ull))", name(ty))
        }
    }
}

pub fn binary(op: BinOp, ty: ScalarTy, a: &str, b: &str) -> String {
    let sign = match op {
        BinOp::Add => "+",
        BinOp::Sub => "-",
        BinOp::Mul => "*",
        BinOp::Div => "/",
        BinOp::Rem => "%",
        BinOp::BitAnd => "&",
        BinOp::BitOr => "|",
        BinOp::BitXor => "^",
        BinOp::Shl => "<<",
        BinOp::Shr => ">>",
        BinOp::Eq => "==",
        BinOp::Ne => "!=",
        BinOp::Lt => "<",
        BinOp::Le => "<=",
        BinOp::Gt => ">",
        BinOp::Ge => ">=",
    };
    let (name, wide, shift_mask) = (name(ty), wrapping(ty), 8 * ty.size() - 1);
    match op {
        BinOp::Rem if ty.is_float() => format!("float_remainder({a}, {b})"),
        _ if ty.is_float() || op.compares() => format!("{a} {sign} {b}"),
        BinOp::Add | BinOp::Sub | BinOp::Mul => {
            format!("wrap<{name}>({wide}({a}) {sign} {wide}({b}))")
        }
        BinOp::Shl => format!("{name}({wide}({a}) << (u32({b}) & {shift_mask}))"),
        BinOp::Shr => format!("{name}({a} >> (u32({b}) & {shift_mask}))"),
        _ => format!("{name}({a} {sign} {b})"),
    }
}

pub fn cast(from: ScalarTy, to: ScalarTy, x: &str) -> String {
    let name = name(to);
    match (from, to) {
        // The tracer takes a 16-bit float to and from `f32` alone.
        (ScalarTy::F16 | ScalarTy::Bf16, _) => format!("{name}({x}.wide())"),
        (_, ScalarTy::F16 | ScalarTy::Bf16) => format!("{name}::round(f32({x}))"),
        _ if from.is_float() && !to.is_float() => format!("saturate<{name}>({x})"),
        _ if !to.is_float() && to.size() < from.size() => format!("wrap<{name}>({x})"),
        _ => format!("{name}({x})"),
    }
}
