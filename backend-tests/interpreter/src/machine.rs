//! Turns a module's functions into closures. With no recursion, each variable has one fixed cell.

use std::{cell::Cell, rc::Rc};

use impel_core::kernel::FaultReport;
use impel_ir::{Computation, Fault, Module, Operand, Stmt, Ty};

/// Set in every address of the device, so that the host would crash on it.
pub const TAG: usize = 1 << 55;
const FIRST: u64 = FaultReport::FIRST_OPERATOR_SITE;

/// The address of memory that starts so, and lasts as long as the process, as kernels do.
pub fn cell(bytes: Vec<u8>) -> usize {
    bytes.leak().as_mut_ptr().expose_provenance()
}

/// A value at `offset` past what `base` gives. The type checker has proved that one lies there.
#[derive(Clone)]
struct Place {
    base: Option<Rc<dyn Fn() -> usize>>,
    offset: usize,
    size: usize,
}

impl Place {
    fn address(&self) -> usize {
        self.base.as_ref().map_or(0, |base| base()) + self.offset
    }
    fn bits(&self) -> u128 {
        // A copy whose size is known is a plain load.
        match self.size {
            1 => self.padded(1),
            4 => self.padded(4),
            8 => self.padded(8),
            size => self.padded(size),
        }
    }
    #[inline(always)]
    fn padded(&self, size: usize) -> u128 {
        let mut bits = 0u128;
        // SAFETY: it is a scalar of this size.
        unsafe { (&raw mut bits).cast::<u8>().copy_from((self.address() & !TAG) as _, size) };
        bits
    }
    fn word(&self) -> usize {
        self.bits() as usize
    }
    fn set(&self, from: usize) {
        match self.size {
            1 => copy(from, self.address(), 1),
            4 => copy(from, self.address(), 4),
            8 => copy(from, self.address(), 8),
            size => copy(from, self.address(), size),
        }
    }
    fn part(&self, (offset, ty): (usize, &Ty)) -> Self {
        Self { offset: self.offset + offset, size: ty.size(), ..self.clone() }
    }
}

pub fn copy(from: usize, to: usize, bytes: usize) {
    // SAFETY: both addresses are of places, cells or locals of at least this size.
    unsafe { ((to & !TAG) as *mut u8).copy_from((from & !TAG) as *const u8, bytes) }
}

/// Gives `Some` if it leaves its list: `true` to return, and `false` to break from the innermost block.
type Step = Box<dyn Fn() -> Option<bool>>;

fn run(steps: &[Step]) -> Option<bool> {
    steps.iter().find_map(|step| step())
}

fn plain(step: impl Fn() + 'static) -> Step {
    Box::new(move || Some(step()).and(None))
}

/// Takes the addresses of the arguments, and gives that of the result.
pub type Function = Rc<dyn Fn(&[usize]) -> usize>;

pub struct Compiler<'a> {
    pub module: &'a Module,
    pub params: Vec<usize>,
    pub report: &'static Cell<FaultReport>,
    /// Those compiled so far. `vars` belong to the next.
    pub functions: Vec<Function>,
    pub vars: Vec<usize>,
}

impl Compiler<'_> {
    /// The function does nothing, and gives zeroes, once there has been a fault.
    pub fn add_function(&mut self, function: &impel_ir::Function) {
        self.vars = function.vars.iter().map(|ty| cell(vec![0; ty.size()])).collect();
        let vars = Vec::from_iter((0..function.arity).map(|var| self.find(&Operand::Var(var))));
        let (body, result) = (self.list(&function.body), self.find(&function.result));
        let (zeroes, report) = (cell(vec![0; result.size]), self.report);
        self.functions.push(Rc::new(move |arguments| {
            vars.iter().zip(arguments).for_each(|(var, &argument)| var.set(argument));
            if report.get().site == 0 && run(&body).is_none() { result.address() } else { zeroes }
        }));
    }

    fn ty(&self, operand: &Operand) -> Ty {
        self.module.type_of(&self.module.functions[self.functions.len()], operand).unwrap()
    }

    fn item(&self, items: &Operand, index: &Operand) -> impl Fn() -> usize + use<> {
        let (ty, items, index) = (self.ty(items), self.find(items), self.find(index));
        let (is_slice, size) = (matches!(ty, Ty::Slice(_)), ty.item().size());
        let start = move || if is_slice { items.word() } else { items.address() };
        move || start() + index.word() * size
    }

    fn find(&self, operand: &Operand) -> Place {
        let ty = self.ty(operand);
        let at = |offset| Place { base: None, offset, size: ty.size() };
        let found = |base| Place { base: Some(base), ..at(0) };
        let own = || at(cell(vec![0; ty.size()]));
        // A value that is put together in a cell of its own whenever it is needed.
        let built = |own: Place, steps: Vec<Step>| {
            found(Rc::new(move || run(&steps).map_or(own.offset, |_| unreachable!())))
        };
        // A plain reference is the first half of a slice.
        let slice = |address: Box<dyn Fn() -> usize>, len: Place| {
            let (own, both) = (own(), move || [address(), len.word()]);
            built(own.clone(), vec![plain(move || own.set(both().as_ptr() as usize))])
        };
        match operand {
            Operand::Unit | Operand::Zeroed(_) => own(),
            Operand::Literal(_, bits) => at(cell(bits.to_le_bytes().into())),
            Operand::Table(table) => at(cell(self.module.tables[*table].1.clone())),
            Operand::Var(var) => at(self.vars[*var]),
            Operand::Param(param) => at(self.params[*param]),
            Operand::Field(whole, field) => self.find(whole).part(self.ty(whole).part(*field)),
            Operand::Payload(whole, field) => self.find(whole).part((field.offset, &field.ty)),
            Operand::Len(slice) => self.find(slice).part((8, &ty)),
            Operand::Item(items, index) => found(Rc::new(self.item(items, index))),
            Operand::Subslice(of) => slice(Box::new(self.item(&of[0], &of[1])), self.find(&of[2])),
            Operand::Address(place) => {
                let place = self.find(place);
                slice(Box::new(move || place.address()), own())
            }
            Operand::Deref(reference) => {
                let reference = self.find(reference);
                found(Rc::new(move || reference.word()))
            }
            Operand::Aggregate(_, parts) => {
                let own = own();
                let steps = ty.parts().zip(parts).map(|(at, part)| self.assign(own.part(at), part));
                built(own.clone(), steps.collect())
            }
        }
    }

    fn assign(&self, place: Place, value: &Operand) -> Step {
        let value = self.find(value);
        plain(move || place.set(value.address()))
    }

    fn list(&self, list: &[Stmt]) -> Vec<Step> {
        let report = self.report;
        let step = |stmt: &Stmt| match stmt {
            Stmt::Assign(place, value) => self.assign(self.find(place), value),
            Stmt::Compute(var, computation) => self.compute(&Operand::Var(*var), computation),
            Stmt::If(condition, yes, no) => {
                let (condition, yes, no) = (self.find(condition), self.list(yes), self.list(no));
                Box::new(move || run(if condition.bits() == 1 { &yes } else { &no }))
            }
            Stmt::Block(_, body) => {
                let body = self.list(body);
                Box::new(move || run(&body).filter(|&returns| returns))
            }
            Stmt::Loop(body) => {
                let body = self.list(body);
                Box::new(move || std::iter::repeat(&body).find_map(|body| run(body)))
            }
            Stmt::Break(_) => Box::new(|| Some(false)),
            Stmt::Unwind => Box::new(|| (report.get().site != 0).then_some(true)),
            Stmt::Fault(fault) => {
                let (site, index, len) = match fault {
                    Fault::Site(site) => (FIRST + *site as u64, &Operand::Unit, &Operand::Unit),
                    Fault::BadIndex(index, len) => (FaultReport::BAD_INDEX, index, len),
                };
                let (index, len) = (self.find(index), self.find(len));
                let fault = move || FaultReport { site, index: index.word(), len: len.word() };
                Box::new(move || Some(report.set(fault())).and(Some(true)))
            }
        };
        list.iter().map(step).collect()
    }

    fn compute(&self, var: &Operand, computation: &Computation) -> Step {
        let (ty, result) = (self.ty(var), self.find(var));
        let operands = Vec::from_iter(computation.operands().into_iter().map(|it| self.find(it)));
        if let Computation::Call(callee, _) = *computation {
            let callee = Rc::clone(&self.functions[callee]);
            let call = move || callee(&Vec::from_iter(operands.iter().map(Place::address)));
            return plain(move || result.set(call()));
        }
        let Some(evaluate) = computation.evaluator(&ty) else {
            return plain(move || result.set(operands[2 - operands[0].word()].address()));
        };
        let fields = ty.parts().map(|field| result.part(field)).collect();
        let mut results: Vec<_> = if let Ty::Record(_) = ty { fields } else { vec![result] };
        results.extend(matches!(computation, Computation::Atomic(..)).then(|| operands[0].clone()));
        plain(move || {
            let operand = |at: usize| operands.get(at).map_or(0, Place::bits);
            let bits = evaluate(&[operand(0), operand(1), operand(2)]);
            results.iter().zip(&bits).for_each(|(to, bits)| to.set(&raw const *bits as usize));
        })
    }
}
