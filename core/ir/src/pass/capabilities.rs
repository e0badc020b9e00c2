use crate::{Argument, Capabilities, Computation, Module, ScalarTy, Stmt, Ty};

impl Capabilities {
    /// Names something that the module needs and the device lacks.
    pub fn lacking(&self, module: &Module) -> Option<String> {
        let (mut computed_in, mut uses_wide_atomics) = (Vec::new(), false);
        for function in &module.functions {
            Stmt::walk(&function.body, &mut |stmt| {
                let Stmt::Compute(var, computation) = stmt else { return };
                let Some(scalar) = computation.scalar() else { return };
                computed_in.push(scalar);
                uses_wide_atomics |=
                    matches!(computation, Computation::Atomic(..)) && scalar.size() == 8;
                if let Ty::Scalar(result) = function.vars[*var] {
                    computed_in.push(result);
                }
            });
        }
        if !self.has_f64 && computed_in.contains(&ScalarTy::F64) {
            return Some("arithmetic on `f64`, which this device lacks,".into());
        }
        if !self.has_wide_atomics && uses_wide_atomics {
            return Some("an atomic of 64 bits, which this device lacks,".into());
        }
        let may_flush = |ty: &ScalarTy| ty.is_float() && *ty != ScalarTy::F64;
        if !self.keeps_subnormals && computed_in.iter().any(may_flush) {
            return Some("arithmetic on `f32`, whose subnormals this device would lose,".into());
        }

        let locals = module.functions.iter().flat_map(|function| &function.vars).map(Ty::size);
        let items = module.arguments.iter().filter_map(|(_, argument)| match argument {
            Argument::View(node) => module.item_of(node).ok().map(|item| item.size()),
            _ => None,
        });
        let (largest, limit) = (locals.chain(items).max()?, self.max_value_bytes);
        (largest > limit)
            .then(|| format!("a value of {largest} bytes, past this device's limit of {limit},"))
    }
}
