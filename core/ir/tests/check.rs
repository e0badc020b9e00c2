//! Each fault is planted in a module that passes without it.

use impel_ir::Operand::{Literal, Param, Var};
use impel_ir::*;

const U32: ScalarTy = ScalarTy::unsigned(4);

/// A buffer of words, mapped by `|x| if x < 7 { x.count_ones() + param } else { x }`.
fn sound() -> Module {
    let word = Ty::Scalar(U32);
    let then = vec![
        Stmt::Compute(
            2,
            Computation::Method(Method::named("count_ones").unwrap(), U32, vec![Var(0)]),
        ),
        Stmt::Compute(2, Computation::Binary(BinOp::Add, U32, Var(2), Param(1))),
        Stmt::Break(0),
    ];
    let body = vec![
        Stmt::Compute(1, Computation::Binary(BinOp::Lt, U32, Var(0), Literal(U32, 7))),
        Stmt::Block(0, vec![Stmt::If(Var(1), then, vec![]), Stmt::Assign(Var(2), Var(0))]),
    ];
    let vars = vec![word.clone(), Ty::BOOL, word.clone()];
    Module {
        arguments: vec![(
            "Input",
            Argument::View(Node::Map { inner: Node::Buffer(0).into(), op: 0 }),
        )],
        params: vec![Ty::Slice(word.clone().into()), word.clone()],
        functions: vec![Function { vars, arity: 1, body, result: Var(2), result_ty: word }],
        ..Module::default()
    }
}

#[track_caller]
fn assert_refused(cause: &str, plant: impl FnOnce(&mut Module)) {
    let mut module = sound();
    module.check().unwrap();
    plant(&mut module);
    let message = module.check().expect_err("the fault went unseen").to_string();
    assert!(message.contains(cause), "{message}");
}

#[track_caller]
fn assert_step_refused(cause: &str, step: Stmt) {
    assert_refused(cause, |module| module.functions[0].body.push(step));
}

#[test]
fn ill_typed_operands() {
    let assign = |value| Stmt::Assign(Var(2), value);
    assert_step_refused("is needed", assign(Var(1)));
    assert_step_refused("there is no", assign(Var(3)));
    assert_step_refused("there is no", assign(Param(2)));
    assert_step_refused("there is no", assign(Operand::Table(0)));
    assert_step_refused("4294967296 is no", assign(Literal(U32, 1 << 32)));
    assert_step_refused("has no fields", assign(Operand::Field(Var(0).into(), 0)));
    assert_step_refused(
        "has no items",
        assign(Operand::Item(Var(0).into(), Literal(ScalarTy::USIZE, 0).into())),
    );
    assert_step_refused("is needed", assign(Operand::Item(Param(0).into(), Var(0).into())));
    assert_step_refused("is no slice", assign(Operand::Len(Var(0).into())));
    assert_step_refused("is no reference", assign(Operand::Deref(Var(0).into())));
    assert_step_refused("is no place", assign(Operand::Address(Literal(U32, 1).into())));
    assert_step_refused("other parts", assign(Operand::Aggregate(Ty::Scalar(U32), vec![Var(0)])));
}

#[test]
fn ill_typed_computations() {
    let method = |name, operands| Computation::Method(Method::named(name).unwrap(), U32, operands);
    for computation in [
        Computation::Binary(BinOp::Add, U32, Var(0), Var(1)),
        Computation::Binary(BinOp::Lt, U32, Var(0), Var(0)),
        Computation::Unary(UnOp::Not, ScalarTy::Bool, Var(1)),
        Computation::Cast(ScalarTy::F32, Var(0)),
        Computation::Select(Var(0), Var(0), Var(0)),
        method("sqrt", vec![Var(0)]),
        method("wrapping_add", vec![Var(0)]),
        method("rotate_left", vec![Var(0), Var(1)]),
    ] {
        assert_step_refused("in function 0", Stmt::Compute(2, computation));
    }
    assert_step_refused("before its caller", Stmt::Compute(2, Computation::Call(0, vec![Var(0)])));
}

#[test]
fn ill_typed_atomics() {
    let item = Operand::Item(Param(0).into(), Literal(ScalarTy::USIZE, 0).into());
    let add = |ty, place, value| {
        let ordering = std::sync::atomic::Ordering::Relaxed;
        Stmt::Compute(2, Computation::Atomic(AtomicOp::Add, ty, ordering, [place, value, Var(0)]))
    };
    let mut module = sound();
    module.functions[0].body.push(add(U32, item.clone(), Var(0)));
    module.check().unwrap();
    assert_step_refused("in function 0", add(U32, item.clone(), Var(1)));
    assert_step_refused("in function 0", add(ScalarTy::F32, item, Var(0)));
    assert_step_refused("cannot be assigned", add(U32, Param(1), Var(0)));
}

#[test]
fn ill_formed_statements() {
    assert_step_refused("is needed", Stmt::If(Var(0), vec![], vec![]));
    assert_step_refused("cannot be assigned", Stmt::Assign(Var(0), Var(2)));
    assert_step_refused("cannot be assigned", Stmt::Assign(Param(1), Var(2)));
    assert_step_refused("no enclosing block", Stmt::Break(0));
    assert_step_refused("nested blocks", Stmt::Block(1, vec![Stmt::Block(1, vec![])]));
    assert_step_refused("there is no", Stmt::Fault(Fault::Site(0)));
    assert_refused("is needed", |module| module.functions[0].result_ty = Ty::BOOL);
    assert_refused("more arguments", |module| module.functions[0].arity = 4);
}

#[test]
fn ill_typed_views() {
    let words = || Box::new(Node::Buffer(0));
    for (cause, node) in [
        ("a buffer is no", Node::Buffer(1)),
        ("cannot count", Node::Counting { start: 0 }),
        ("is needed", Node::Window { inner: words(), offset: 1 }),
        ("is no tuple", Node::Zip { item: Ty::BOOL, parts: vec![Node::Buffer(0)] }),
        ("there is no", Node::Map { inner: words(), op: 1 }),
        ("does not take", Node::Map { inner: Node::Discard { item: Ty::BOOL }.into(), op: 0 }),
    ] {
        assert_refused(cause, |module| module.arguments.push(("Other", Argument::View(node))));
    }
}

#[test]
fn ill_formed_types() {
    let field = |offset| Field { name: "x", offset, ty: Ty::Scalar(U32) };
    let record = |fields| Ty::record(std::alloc::Layout::new::<[u32; 2]>(), fields);
    assert_refused("misplaced", |module| module.params.push(record(vec![field(0), field(2)])));
    assert_refused("past its end", |module| module.params.push(record(vec![field(8)])));
    assert_refused("24 bits", |module| module.params.push(Ty::Scalar(ScalarTy::unsigned(3))));
    assert_refused("a table is no", |module| module.tables.push((Ty::Scalar(U32), vec![0; 3])));
}
