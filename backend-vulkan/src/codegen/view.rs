//! Reads and writes runs of a view's items. It follows maps and zips down to the buffers, so that each of
//! those is moved in wide accesses. Any other node is a function of the index.

use impel_core::kernel::ir::{
    BinOp, FunctionId, Module, Neighbour, Node, ParamId, ScalarTy, Ty, pass,
};

use super::Lowering;
use super::place::Place;
use super::words::Data;

const WIDE_ALIGN: usize = 16;

#[derive(Debug)]
pub struct View {
    pub item: Ty,
    /// Whether writing to it has any effect.
    pub keeps_items: bool,
    pub reader: Option<Route>,
    pub writer: Option<Route>,
}

/// The way to a node's items.
#[derive(Debug)]
pub struct Route {
    /// Reads or writes one.
    pub function: FunctionId,
    step: Step,
    inner: Vec<Route>,
}

#[derive(Debug)]
enum Step {
    Buffer(ParamId),
    Map(FunctionId),
    Zip(Ty),
    WithPrevious(Ty),
    OneByOne,
}

impl View {
    pub fn new(module: &mut Module, node: &Node) -> Self {
        let is_sink = |node: &Node| matches!(node, Node::Discard { .. } | Node::MapOutput { .. });
        let can_read = all_leaves(node, &|leaf| !is_sink(leaf));
        let can_write = all_leaves(node, &|leaf| is_sink(leaf) || matches!(leaf, Node::Buffer(_)));
        Self {
            item: module.item_of(node).expect("the module has been checked"),
            keeps_items: !matches!(node, Node::Discard { .. }),
            reader: can_read.then(|| Route::new(module, node, pass::add_reader)),
            writer: can_write.then(|| Route::new(module, node, pass::add_writer)),
        }
    }
}

/// It looks through the nodes that serve both views and sinks.
fn all_leaves(node: &Node, holds: &dyn Fn(&Node) -> bool) -> bool {
    match node {
        Node::Zip { parts, .. } => parts.iter().all(|part| all_leaves(part, holds)),
        Node::Window { inner, .. } | Node::Rev { inner, .. } | Node::StepBy { inner, .. } => {
            all_leaves(inner, holds)
        }
        _ => holds(node),
    }
}

impl Route {
    fn new(module: &mut Module, node: &Node, add: fn(&mut Module, &Node) -> FunctionId) -> Self {
        let (step, inner) = match node {
            Node::Buffer(param) => (Step::Buffer(*param), Vec::new()),
            Node::Map { inner, op } | Node::MapOutput { inner, op } => {
                (Step::Map(*op), vec![&**inner])
            }
            Node::Zip { item, parts } => (Step::Zip(item.clone()), parts.iter().collect()),
            Node::Pairs { item, inner, with: Neighbour::Previous } => {
                (Step::WithPrevious(item.clone()), vec![&**inner])
            }
            _ => (Step::OneByOne, Vec::new()),
        };
        let inner = inner.into_iter().map(|node| Self::new(module, node, add)).collect();
        Self { function: add(module, node), step, inner }
    }
}

fn number(number: usize) -> Data {
    Data::known(ScalarTy::USIZE, number as u128)
}

impl Lowering<'_> {
    /// Whether each buffer starts where a run's accesses need it to.
    pub fn is_aligned(&mut self, route: &Route) -> Data {
        if let Step::Buffer(param) = route.step {
            let address = self.load(&self.params[param].part((0, &Ty::USIZE)));
            let excess = self.binary(BinOp::BitAnd, &address, &number(WIDE_ALIGN - 1));
            return self.binary(BinOp::Eq, &excess, &number(0));
        }
        route.inner.iter().fold(Data::known(ScalarTy::Bool, 1), |all, inner| {
            let own = self.is_aligned(inner);
            self.binary(BinOp::BitAnd, &all, &own)
        })
    }

    fn run_in_buffer(&mut self, param: ParamId, first: &Data, len: usize) -> Place {
        let slice = self.load(&self.params[param].clone());
        let item = slice.ty.item();
        let start = self.target(&slice.words, &Ty::Array(item.clone().into(), len), false);
        let align = 1 << (WIDE_ALIGN | start.ty.size()).trailing_zeros();
        Place { align, ..self.step(&start, first, item.size()) }
    }

    /// The route is aligned, and `first` is a multiple of `len`.
    pub fn read_run(&mut self, route: &Route, first: &Data, len: usize) -> Vec<Data> {
        let mut inner =
            Vec::from_iter(route.inner.iter().map(|inner| self.read_run(inner, first, len)));
        match &route.step {
            Step::Buffer(param) => {
                let place = self.run_in_buffer(*param, first, len);
                let run = self.load(&place);
                run.ty.parts().map(|part| self.code.part(&run, part)).collect()
            }
            Step::Map(op) => {
                inner.remove(0).into_iter().map(|item| self.call_traced(*op, vec![item])).collect()
            }
            Step::Zip(ty) => {
                let fields = |at: usize| Vec::from_iter(inner.iter().map(|run| run[at].clone()));
                (0..len).map(|at| self.code.assemble(ty, &fields(at))).collect()
            }
            Step::WithPrevious(ty) => {
                let mut is_first = self.binary(BinOp::Eq, first, &number(0));
                let at = self.call_on_data("saturating_sub", &[first, &number(1)]);
                let mut previous = self.call_traced(route.inner[0].function, vec![at]);
                let pair = |item: Data| {
                    let before = std::mem::replace(&mut previous, item.clone());
                    let flag = std::mem::replace(&mut is_first, Data::zeroed(&Ty::BOOL));
                    self.code.assemble(ty, &[before, item, flag])
                };
                inner.remove(0).into_iter().map(pair).collect()
            }
            Step::OneByOne => {
                let read = |at| {
                    let at = self.binary(BinOp::Add, first, &number(at));
                    self.call_traced(route.function, vec![at])
                };
                (0..len).map(read).collect()
            }
        }
    }

    /// As for [`read_run`](Self::read_run).
    pub fn write_run(&mut self, route: &Route, first: &Data, items: Vec<Data>) {
        match &route.step {
            Step::Buffer(param) => {
                let place = self.run_in_buffer(*param, first, items.len());
                let run = self.code.assemble(&place.ty, &items);
                self.store(&place, &run);
            }
            Step::Map(op) => {
                let mapped =
                    items.into_iter().map(|item| self.call_traced(*op, vec![item])).collect();
                self.write_run(&route.inner[0], first, mapped);
            }
            Step::Zip(ty) => {
                for (inner, field) in route.inner.iter().zip(ty.parts()) {
                    let fields = items.iter().map(|item| self.code.part(item, field)).collect();
                    self.write_run(inner, first, fields);
                }
            }
            Step::WithPrevious(_) | Step::OneByOne => {
                for (at, item) in items.into_iter().enumerate() {
                    let at = self.binary(BinOp::Add, first, &number(at));
                    self.call_traced(route.function, vec![at, item]);
                }
            }
        }
    }
}
