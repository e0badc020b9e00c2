//! Lets short arrays stay in registers, which cannot be indexed at run time.

use crate::{BinOp, Computation, Function, Module, Operand, ScalarTy, Stmt, Ty};

/// Turns each assignment that indexes local arrays into one case for each choice of indices, if there are
/// up to `max_cases`. An index that changes within a loop is left alone, since unrolling the loop does better.
pub fn index_by_cases(module: &mut Module, max_cases: usize) {
    for id in 0..module.functions.len() {
        let mut function = module.functions[id].clone();
        let body = std::mem::take(&mut function.body);
        let mut pass = Splitter { module, function, max_cases };
        let body = pass.list(body, &[]);
        module.functions[id] = Function { body, ..pass.function };
    }
}

struct Splitter<'a> {
    module: &'a Module,
    function: Function,
    max_cases: usize,
}

impl Splitter<'_> {
    /// `varying` are the places that the enclosing loops assign.
    fn list(&mut self, list: Vec<Stmt>, varying: &[Operand]) -> Vec<Stmt> {
        let rewrite = |stmt| match stmt {
            Stmt::If(condition, yes, no) => {
                vec![Stmt::If(condition, self.list(yes, varying), self.list(no, varying))]
            }
            Stmt::Block(label, body) => vec![Stmt::Block(label, self.list(body, varying))],
            Stmt::Loop(body) => {
                let mut varying = varying.to_vec();
                Stmt::walk(&body, &mut |stmt| varying.extend(stmt.target()));
                vec![Stmt::Loop(self.list(body, &varying))]
            }
            Stmt::Assign(place, value) => self.split([place, value], varying),
            other => vec![other],
        };
        list.into_iter().flat_map(rewrite).collect()
    }

    fn split(&mut self, sides: [Operand; 2], varying: &[Operand]) -> Vec<Stmt> {
        let operands = sides.iter().flat_map(Operand::flatten);
        let indices = Vec::from_iter(operands.filter_map(|it| self.index_to_split(it, varying)));
        let cases = indices.iter().fold(1, |cases: usize, (_, len)| cases.saturating_mul(*len));
        let Some((index, len)) = indices.into_iter().next().filter(|_| cases <= self.max_cases)
        else {
            let [place, value] = sides;
            return vec![Stmt::Assign(place, value)];
        };
        // All the tests come first, since the assignment may change the index.
        let (mut tests, mut cases) = (Vec::new(), Vec::new());
        for at in (0..len).map(|at| Operand::Literal(ScalarTy::USIZE, at as u128)) {
            let (holds, mut sides) = (self.function.declare(Ty::BOOL), sides.clone());
            sides.iter_mut().for_each(|side| side.replace_index(&index, &at));
            cases.push(Stmt::If(Operand::Var(holds), self.split(sides, varying), Vec::new()));
            let test = Computation::Binary(BinOp::Eq, ScalarTy::USIZE, index.clone(), at);
            tests.push(Stmt::Compute(holds, test));
        }
        [tests, cases].concat()
    }

    /// The index of an item of a local array, and the array's length.
    fn index_to_split(&self, item: &Operand, varying: &[Operand]) -> Option<(Operand, usize)> {
        let Operand::Item(array, index) = item else { return None };
        let Ok(Ty::Array(_, len)) = self.module.type_of(&self.function, array) else { return None };
        let is_local = matches!(self.module.root(&self.function, array), Some(Operand::Var(_)));
        let is_steady = matches!(**index, Operand::Var(_) | Operand::Field(..))
            && !index.flatten().into_iter().any(|part| varying.contains(part));
        (is_local && is_steady).then(|| (Operand::clone(index), len))
    }
}
