//! Each primitive fetches its items with a kernel, arranges them as `Seq` would, and stores them.

use std::cell::Cell;

use impel_core::kernel::{Argument as Arg, FaultReport, KernelTable, Packed, trace};
use impel_core::{backend::*, view::IntoView, *};
use impel_ir::{self as ir, Ty, pass};

use crate::Interpreter as On;
use crate::machine::{self, Compiler, Function, TAG, cell};

struct Kernel {
    /// The input's reader, the output's writer, and then the operators.
    functions: Vec<Function>,
    params: usize,
    report: &'static Cell<FaultReport>,
    sites: Vec<ir::FaultSite>,
}

// SAFETY: only `Seq` is given closures that hold one, and it stays on the thread.
unsafe impl Sync for Kernel {}

impl Kernel {
    fn new(mut module: ir::Module) -> Self {
        let arguments = module.arguments.clone();
        let entry = |argument| match argument {
            ("Input", ir::Argument::View(node)) => pass::add_reader(&mut module, &node),
            (_, ir::Argument::View(node)) => pass::add_writer(&mut module, &node),
            (_, ir::Argument::Operator(id) | ir::Argument::Value(id)) => id,
        };
        let entries = Vec::from_iter(arguments.into_iter().map(entry));
        pass::localise_breaks(&mut module);
        module.check().expect("the passes keep a module well typed");

        let (layout, offsets) = Ty::in_sequence(&module.params);
        let (start, report) = (cell(vec![0; layout.size()]), &*Box::leak(Box::default()));
        let params = offsets.iter().map(|offset| start + offset).collect();
        let (functions, vars) = Default::default();
        let mut compiler = Compiler { module: &module, params, report, functions, vars };
        module.functions.iter().for_each(|function| compiler.add_function(function));
        let functions = entries.iter().map(|&id| compiler.functions[id].clone()).collect();
        Self { functions, params: start, report, sites: module.faults }
    }

    /// `A`, `B` and `R` are the types that it was traced with, or `()` for none.
    fn call<A, B, R>(&self, function: usize, a: A, b: B) -> R {
        let result = self.functions[function](&[&raw const a as usize, &raw const b as usize]);
        // SAFETY: a function gives the address of its result.
        unsafe { ((result & !TAG) as *const R).read_unaligned() }
    }
    fn fetch<T>(&self, len: usize) -> Vec<T> {
        (0..len).map(|at| self.call(0, at, ())).collect()
    }
    fn store<T>(&self, items: Vec<T>) {
        items.into_iter().zip(0usize..).for_each(|(item, at)| self.call(1, at, item))
    }
}

fn launch(On(_, on): &On, list: &[Arg], body: &dyn Fn(&Kernel) -> Result<()>) -> Result<()> {
    thread_local!(static KERNELS: KernelTable<Kernel> = KernelTable::default());
    let list = Vec::from_iter(["Input", "Output", "Op", "Less"].into_iter().zip(list.to_vec()));
    let kernel = KERNELS.with(|all| all.get(on, &list, || trace(&list, on).map(Kernel::new)))?;
    let packed = Packed::new(&list).bytes;
    machine::copy(packed.as_ptr() as usize, kernel.params, packed.len());
    let result = body(kernel);
    kernel.report.take().into_result(&kernel.sites).and(result)
}

pub fn copy<V: View>(on: &On, input: &V, output: &impl Sink) -> Result<()> {
    let list = [Arg::view(input), Arg::view(output)];
    launch(on, &list, &|kernel| Ok(kernel.store(kernel.fetch::<V::Item>(input.len()))))
}

pub fn scan<T: Element>(
    on: &On,
    input: &impl View,
    output: &impl Sink,
    kind: ScanKind<T>,
    op: &impl BinaryOp<T>,
) -> Result<()> {
    launch(on, &[Arg::view(input), Arg::view(output), Arg::operator(op)], &|kernel| {
        let op: &(dyn Fn(T, T) -> T + Sync) = &|a, b| kernel.call(2, a, b);
        let mut items = kernel.fetch::<T>(input.len());
        let view = (&mut items).into_view();
        // SAFETY: the items are a local vector, and a scan may be in place.
        unsafe { sequential_scan(&SharedResource::GLOBAL, &view, &view, kind, &op)? };
        Ok(kernel.store(items))
    })
}

pub fn scatter<O: Sink>(on: &On, moves: &impl View, output: &O) -> Result<()> {
    launch(on, &[Arg::view(moves), Arg::view(output)], &|kernel| {
        let moves: Vec<(bool, usize, O::Item)> = kernel.fetch(moves.len());
        let put =
            |(_, at, item)| BadIndex::check(at, output.len()).map(|_| kernel.call(1, at, item));
        Ok(moves.into_iter().filter(|it| it.0).try_for_each(put)?)
    })
}

/// Not required, but the derived sort would interpret far more.
pub fn sort<D: View, O: Order<D::Item>>(on: &On, data: &D, order: &O) -> Result<()> {
    let [key, less] = [Arg::operator(order.key()), Arg::operator(order.less())];
    launch(on, &[Arg::view(data), Arg::view(data), key, less], &|kernel| {
        let items = kernel.fetch::<D::Item>(data.len());
        let keys = Vec::<O::Key>::from_iter(items.iter().map(|&item| kernel.call(2, item, ())));
        let mut order = Vec::from_iter(0..items.len());
        let less = |a: usize, b: usize| kernel.call(3, keys[a], keys[b]);
        Seq.sort_by(&mut order, &less as &(dyn Fn(_, _) -> bool + Sync))?;
        Ok(kernel.store(order.into_iter().map(|at| items[at]).collect()))
    })
}
