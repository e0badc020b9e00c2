//! Finds the captured values whose addresses must be hidden from NVRTC.
//!
//! Versions 12.1 to 13.2 use freed memory, and may crash, where some dozens of branches each choose between an
//! address in a kernel's parameters and another. A hidden address makes loads slower, so the rest stay plain.

use std::mem::replace;

use impel_core::kernel::ir::pass::{PointsTo, Spaces};
use impel_core::kernel::ir::{Computation, Module, Operand, Stmt, Ty};

/// For each parameter, whether a reference into it may be one of several that a place is given.
pub fn hidden_params(module: &Module) -> Vec<bool> {
    let chosen = chosen_references(module);
    let is_hidden = |param: &Ty| match param {
        // A reference to one of its items points into a buffer.
        Ty::Slice(_) => chosen.iter().any(|ty| refers_to(ty, param)),
        _ => !chosen.is_empty(),
    };
    module.params.iter().map(is_hidden).collect()
}

/// The types of the places that are given more than one value, and may lead to a parameter.
fn chosen_references(module: &Module) -> Vec<Ty> {
    let (points_to, mut chosen) = (PointsTo::new(module), Vec::new());
    for (id, function) in module.functions.iter().enumerate() {
        let mut is_set = Vec::from_iter((0..function.vars.len()).map(|var| var < function.arity));
        Stmt::walk(&function.body, &mut |stmt| {
            let Some(place) = stmt.target() else { return };
            let is_choice = match (stmt, &place) {
                (Stmt::Compute(_, Computation::Select(..)), _) => true,
                (_, Operand::Var(var)) => replace(&mut is_set[*var], true),
                _ => true,
            };
            let spaces = points_to.through(id, &place);
            if is_choice && spaces | Spaces::CONSTANT == spaces {
                chosen.extend(module.type_of(function, &place));
            }
        });
    }
    chosen
}

fn refers_to(ty: &Ty, target: &Ty) -> bool {
    match ty {
        Ty::Ref(it) => **it == *target,
        _ => ty.parts().any(|(_, part)| refers_to(part, target)),
    }
}
