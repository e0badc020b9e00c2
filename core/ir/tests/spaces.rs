//! The other passes are run by the interpreter, on the whole conformance suite.

use impel_ir::Operand::{Address, Deref, Item, Literal, Param, Var};
use impel_ir::pass::{PointsTo, Spaces};
use impel_ir::*;

#[test]
fn a_reference_is_followed_through_calls_and_assignments() {
    let reference = Ty::Ref(Ty::USIZE.into());
    let function =
        |vars, body| Function { vars, arity: 1, body, result: Operand::Unit, result_ty: Ty::Unit };
    let first_item = Item(Param(0).into(), Literal(ScalarTy::USIZE, 0).into());
    let body = vec![
        Stmt::Assign(Var(1), Address(Var(0).into())),
        Stmt::Assign(Var(2), Address(first_item.into())),
        Stmt::Assign(Var(3), Address(Param(1).into())),
        Stmt::Compute(4, Computation::Call(0, vec![Var(1)])),
        Stmt::Compute(4, Computation::Call(0, vec![Var(2)])),
    ];
    let callers =
        vec![Ty::USIZE, reference.clone(), reference.clone(), reference.clone(), Ty::Unit];
    let module = Module {
        params: vec![Ty::Slice(Ty::USIZE.into()), Ty::USIZE],
        functions: vec![function(vec![reference], vec![]), function(callers, body)],
        ..Module::default()
    };
    module.check().unwrap();

    let points_to = PointsTo::new(&module);
    let behind = |function, var| points_to.place(function, &Deref(Var(var).into()));
    assert_eq!(
        [1, 2, 3].map(|var| behind(1, var)),
        [Spaces::PRIVATE, Spaces::BUFFER, Spaces::CONSTANT]
    );
    assert_eq!(behind(0, 0), Spaces::PRIVATE | Spaces::BUFFER);
}
