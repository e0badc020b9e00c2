//! Turns views into functions of the index.

use std::mem::take;

use crate::{
    BinOp, Computation, Fault, Function, FunctionId, Module, Neighbour, Node, Operand, ScalarTy,
    Stmt, Ty,
};

/// Adds a function from a position to the item there. It panics if the node can only be written.
pub fn add_reader(module: &mut Module, node: &Node) -> FunctionId {
    let mut emitter = Emitter::new(module, vec![Ty::USIZE]);
    let item = emitter.read(node, Operand::Var(0));
    emitter.finish(item)
}

/// Adds a function that takes a position and an item, and writes it there. It panics if the node
/// can only be read.
pub fn add_writer(module: &mut Module, node: &Node) -> FunctionId {
    let item = module.item_of(node).expect("the module has been checked");
    let mut emitter = Emitter::new(module, vec![Ty::USIZE, item]);
    emitter.write(node, Operand::Var(0), Operand::Var(1));
    emitter.finish(Operand::Unit)
}

struct Emitter<'a> {
    module: &'a mut Module,
    /// Its body is the innermost list that is open.
    function: Function,
    labels: usize,
}

fn number(value: u128) -> Operand {
    Operand::Literal(ScalarTy::USIZE, value)
}

fn field(whole: &Operand, index: usize) -> Operand {
    Operand::Field(whole.clone().into(), index)
}

impl<'a> Emitter<'a> {
    fn new(module: &'a mut Module, vars: Vec<Ty>) -> Self {
        let (arity, body, result) = (vars.len(), Vec::new(), Operand::Unit);
        let function = Function { vars, arity, body, result, result_ty: Ty::Unit };
        Self { module, function, labels: 0 }
    }

    fn finish(self, result: Operand) -> FunctionId {
        let result_ty = self.type_of(&result);
        self.module.functions.push(Function { result, result_ty, ..self.function });
        self.module.functions.len() - 1
    }

    fn read(&mut self, node: &Node, at: Operand) -> Operand {
        match node {
            Node::Buffer(items) => Operand::Item(Operand::Param(*items).into(), at.into()),
            Node::Counting { start } => {
                let steps = self.cast(at, self.module.params[*start].scalar());
                self.binary(BinOp::Add, &Operand::Param(*start), &steps)
            }
            Node::Constant { value } => Operand::Param(*value),
            Node::Map { inner, op } => {
                let item = self.read(inner, at);
                self.call(*op, vec![item])
            }
            Node::Zip { item, parts } => {
                let fields = parts.iter().map(|part| self.read(part, at.clone()));
                Operand::Aggregate(item.clone(), fields.collect())
            }
            Node::Window { inner, .. } | Node::Rev { inner, .. } | Node::StepBy { inner, .. } => {
                let at = self.position(node, &at);
                self.read(inner, at)
            }
            Node::Pairs { item, inner, with } => self.read_pair(item, inner, *with, at),
            Node::Rank { sorted, queries, goes_before, sorted_len } => {
                let query = self.read(queries, at);
                self.search(sorted, &query, *goes_before, Operand::Param(*sorted_len))
            }
            Node::Chain { first, second, seam } => {
                let item = self.module.item_of(node).expect("the module has been checked");
                let (item, seam) =
                    (Operand::Var(self.function.declare(item)), Operand::Param(*seam));
                let is_first = self.binary(BinOp::Lt, &at, &seam);
                let later = self.binary(BinOp::Sub, &at, &seam);
                let [then, otherwise] = [(first, at), (second, later)].map(|(part, at)| {
                    self.nested(|this| {
                        let value = this.read(part, at);
                        this.emit(Stmt::Assign(item.clone(), value));
                    })
                });
                self.emit(Stmt::If(is_first, then, otherwise));
                item
            }
            Node::Repeat { inner, stretches } => {
                let stretch = self.read(stretches, at);
                self.read(inner, field(&stretch, 0))
            }
            Node::Gather { source, indices, source_len } => {
                let (index, len) = (self.read(indices, at), Operand::Param(*source_len));
                let index = self.cast(index, ScalarTy::USIZE);
                let is_bad = self.binary(BinOp::Ge, &index, &len);
                let fault = Stmt::Fault(Fault::BadIndex(index.clone(), len));
                self.emit(Stmt::If(is_bad, vec![fault], Vec::new()));
                self.read(source, index)
            }
            Node::Discard { .. } | Node::MapOutput { .. } => panic!("{node:?} cannot be read"),
        }
    }

    fn read_pair(&mut self, item: &Ty, inner: &Node, with: Neighbour, at: Operand) -> Operand {
        let own = self.read(inner, at.clone());
        let fields = if with == Neighbour::Next {
            let next = self.binary(BinOp::Add, &at, &number(1));
            vec![own, self.read(inner, next)]
        } else {
            let is_first = self.binary(BinOp::Eq, &at, &number(0));
            let before = self.binary(BinOp::Sub, &at, &number(1));
            let before = self.compute(Ty::USIZE, Computation::Select(is_first.clone(), at, before));
            vec![self.read(inner, before), own, is_first]
        };
        Operand::Aggregate(item.clone(), fields)
    }

    fn search(
        &mut self,
        sorted: &Node,
        query: &Operand,
        less: FunctionId,
        len: Operand,
    ) -> Operand {
        let query = self.copy(query.clone());
        let (bounds, query) = (field(&query, 0), field(&query, 1));
        let is_within = self.binary(BinOp::Lt, &field(&bounds, 1), &len);
        let end = self.compute(Ty::USIZE, Computation::Select(is_within, field(&bounds, 1), len));
        let begin = self.copy(field(&bounds, 0));
        self.labels += 1;
        let done = self.labels;
        let step = self.nested(|this| {
            let is_open = this.binary(BinOp::Lt, &begin, &end);
            this.emit(Stmt::If(is_open, Vec::new(), vec![Stmt::Break(done)]));
            let width = this.binary(BinOp::Sub, &end, &begin);
            let half = this.binary(BinOp::Shr, &width, &number(1));
            let middle = this.binary(BinOp::Add, &begin, &half);
            let item = this.read(sorted, middle.clone());
            let goes_before = this.call(less, vec![item, query]);
            let raise = Stmt::Assign(begin.clone(), this.binary(BinOp::Add, &middle, &number(1)));
            this.emit(Stmt::If(goes_before, vec![raise], vec![Stmt::Assign(end, middle)]));
        });
        self.emit(Stmt::Block(done, vec![Stmt::Loop(step)]));
        begin
    }

    fn write(&mut self, node: &Node, at: Operand, item: Operand) {
        match node {
            Node::Buffer(_) => {
                let place = self.read(node, at);
                self.emit(Stmt::Assign(place, item));
            }
            Node::Discard { .. } => {}
            Node::MapOutput { inner, op } => {
                let mapped = self.call(*op, vec![item]);
                self.write(inner, at, mapped);
            }
            Node::Zip { parts, .. } => {
                (0..)
                    .zip(parts)
                    .for_each(|(i, part)| self.write(part, at.clone(), field(&item, i)));
            }
            Node::Window { inner, .. } | Node::Rev { inner, .. } | Node::StepBy { inner, .. } => {
                let at = self.position(node, &at);
                self.write(inner, at, item);
            }
            _ => panic!("{node:?} cannot be written"),
        }
    }

    /// Where a node that picks the items of another finds one.
    fn position(&mut self, node: &Node, at: &Operand) -> Operand {
        match *node {
            Node::Window { offset, .. } => self.binary(BinOp::Add, &Operand::Param(offset), at),
            Node::StepBy { step, .. } => self.binary(BinOp::Mul, &Operand::Param(step), at),
            Node::Rev { len, .. } => {
                let after = self.binary(BinOp::Sub, &Operand::Param(len), at);
                self.binary(BinOp::Sub, &after, &number(1))
            }
            _ => unreachable!("{node:?} keeps its positions"),
        }
    }

    fn type_of(&self, operand: &Operand) -> Ty {
        self.module.type_of(&self.function, operand).expect("the module has been checked")
    }

    fn emit(&mut self, stmt: Stmt) {
        self.function.body.push(stmt);
    }

    fn nested(&mut self, emit: impl FnOnce(&mut Self)) -> Vec<Stmt> {
        let outer = take(&mut self.function.body);
        emit(self);
        std::mem::replace(&mut self.function.body, outer)
    }

    fn copy(&mut self, value: Operand) -> Operand {
        let copy = Operand::Var(self.function.declare(self.type_of(&value)));
        self.emit(Stmt::Assign(copy.clone(), value));
        copy
    }

    fn compute(&mut self, ty: Ty, computation: Computation) -> Operand {
        let var = self.function.declare(ty);
        self.emit(Stmt::Compute(var, computation));
        Operand::Var(var)
    }

    fn binary(&mut self, op: BinOp, a: &Operand, b: &Operand) -> Operand {
        let ty = self.type_of(a);
        let computation = Computation::Binary(op, ty.scalar(), a.clone(), b.clone());
        self.compute(if op.compares() { Ty::BOOL } else { ty }, computation)
    }

    fn cast(&mut self, value: Operand, to: ScalarTy) -> Operand {
        match self.type_of(&value).scalar() {
            from if from == to => value,
            from => self.compute(Ty::Scalar(to), Computation::Cast(from, value)),
        }
    }

    fn call(&mut self, callee: FunctionId, operands: Vec<Operand>) -> Operand {
        let ty = self.module.functions[callee].result_ty.clone();
        let result = self.compute(ty, Computation::Call(callee, operands));
        self.emit(Stmt::Unwind);
        result
    }
}
