//! Lowers the IR's functions. Each call is inlined, as every driver would do anyway, so that most
//! references are to a variable that is known.

use std::sync::atomic::Ordering;

use impel_core::kernel::FaultReport;
use impel_core::kernel::ir::pass::Spaces;
use impel_core::kernel::ir::{
    AtomicOp, BinOp, Class, Computation, Fault, Function, FunctionId, Method, Module, Operand,
    Role, ScalarTy, Stmt, Ty,
};
use spirv::Scope;

use super::Lowering;
use super::language::Value;
use super::place::{Place, Root};
use super::scalar::{WORD, is_half};
use super::words::{Data, Word};

/// Where a variable is kept.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Home {
    /// It is assigned once, and used only where that is sure to have happened.
    Words,
    Variable,
    /// A variable that a reference may point to.
    Borrowed,
}

pub struct Survey {
    pub homes: Vec<Home>,
    /// Whether a fault can make it return early.
    pub unwinds: bool,
    /// What the IR's `Cost` leaves out, since it takes one instruction on other backends.
    pub library_weight: usize,
}

/// About how many instructions of `kernels/language` it brings in.
fn library_weight(computation: &Computation, result: &Ty) -> usize {
    let gives_half = matches!(*result, Ty::Scalar(ty) if is_half(ty));
    match *computation {
        _ if computation.scalar().is_some_and(|ty| is_half(ty) || gives_half) => 256,
        Computation::Method(method, ..) if method.signature().class == Class::Float => 64,
        Computation::Binary(BinOp::Div, ty, ..) if ty.is_float() => 48,
        _ if computation.scalar().is_some_and(|ty| ty.size() == 16) => 16,
        _ => 0,
    }
}

impl Survey {
    pub fn of_functions(module: &Module) -> Vec<Self> {
        let mut surveys = Vec::<Self>::new();
        for function in &module.functions {
            let mut survey = Self {
                homes: vec![Home::Words; function.vars.len()],
                unwinds: false,
                library_weight: 0,
            };
            Stmt::walk(&function.body, &mut |stmt| {
                survey.library_weight += match stmt {
                    Stmt::Compute(_, Computation::Call(callee, _)) => {
                        surveys[*callee].library_weight
                    }
                    Stmt::Compute(var, computation) => {
                        library_weight(computation, &function.vars[*var])
                    }
                    _ => 0,
                };
                survey.unwinds |= match stmt {
                    Stmt::Fault(_) => true,
                    Stmt::Loop(_) => module.has_open_loop,
                    Stmt::Compute(_, Computation::Call(callee, _)) => surveys[*callee].unwinds,
                    _ => false,
                }
            });
            let mut in_scope = vec![None; function.vars.len()];
            in_scope[..function.arity].fill(Some(true));
            survey.list(module, function, &function.body, &mut in_scope);
            survey.uses(module, function, &function.result.flatten(), &in_scope);
            surveys.push(survey);
        }
        surveys
    }

    /// `in_scope` says of each variable that has been assigned whether that was in an enclosing list.
    fn list(
        &mut self,
        module: &Module,
        function: &Function,
        list: &[Stmt],
        in_scope: &mut [Option<bool>],
    ) {
        for stmt in list {
            let is_whole = matches!(stmt, Stmt::Assign(Operand::Var(_), _));
            self.uses(module, function, &stmt.operands()[is_whole.into()..], in_scope);
            match stmt.target() {
                Some(Operand::Var(var)) if in_scope[var].is_none() => in_scope[var] = Some(true),
                Some(place) => self.raise(module.root(function, &place), Home::Variable),
                None => {}
            }
            let inner = match stmt {
                Stmt::If(_, then, otherwise) => vec![then, otherwise],
                Stmt::Block(_, body) | Stmt::Loop(body) => vec![body],
                _ => Vec::new(),
            };
            for list in inner {
                self.list(module, function, list, in_scope);
                for target in list.iter().filter_map(Stmt::target) {
                    if let Operand::Var(var) = target {
                        in_scope[var] = Some(false);
                    }
                }
            }
        }
    }

    fn uses(
        &mut self,
        module: &Module,
        function: &Function,
        all: &[&Operand],
        in_scope: &[Option<bool>],
    ) {
        for &operand in all {
            let (place, home) = match operand {
                Operand::Var(var) if in_scope[*var] != Some(true) => (operand, Home::Variable),
                Operand::Item(_, index) if !matches!(**index, Operand::Literal(..)) => {
                    (operand, Home::Variable)
                }
                Operand::Address(place) => (&**place, Home::Borrowed),
                Operand::Subslice(parts)
                    if matches!(module.type_of(function, &parts[0]), Ok(Ty::Array(..))) =>
                {
                    (&parts[0], Home::Borrowed)
                }
                _ => continue,
            };
            self.raise(module.root(function, place), home);
        }
    }

    fn raise(&mut self, root: Option<&Operand>, home: Home) {
        if let Some(&Operand::Var(var)) = root
            && self.homes[var] < home
        {
            self.homes[var] = home;
        }
    }
}

/// One call of a function.
struct Frame {
    id: FunctionId,
    /// Each is a `Data` or a `Place`, once it has been assigned.
    vars: Vec<Option<Value>>,
    /// How many ways out for a fault there have been so far.
    unwindings: usize,
}

impl Lowering<'_> {
    /// Calls an operator, or a view's function. If that faults, it gives zeroes and the kernel goes on,
    /// since other threads may be waiting for this one.
    pub fn call_traced(&mut self, id: FunctionId, arguments: Vec<Data>) -> Data {
        let result = self.inline(id, arguments);
        if self.surveys[id].unwinds {
            self.call("claim_fault", Vec::new());
        }
        result
    }

    fn inline(&mut self, id: FunctionId, arguments: Vec<Data>) -> Data {
        let (function, survey) = (&self.module.functions[id], &self.surveys[id]);
        let home = |(var, ty)| match survey.homes[var] {
            Home::Words => None,
            Home::Variable => Some(Value::Place(self.variable(ty))),
            Home::Borrowed => Some(Value::Place(self.borrowed[&(id, var)].clone())),
        };
        let vars = function.vars.iter().enumerate().map(home).collect();
        let frame = &mut Frame { id, vars, unwindings: 0 };
        for (var, argument) in arguments.into_iter().enumerate() {
            self.set(frame, &Operand::Var(var), argument);
        }
        if !survey.unwinds {
            self.statements(frame, &function.body);
            return self.get(frame, &function.result);
        }
        let result = self.local(&Data::zeroed(&function.result_ty));
        self.block(|this| {
            this.statements(frame, &function.body);
            let value = this.get(frame, &function.result);
            this.store(&result, &value);
        });
        self.load(&result)
    }

    fn unwind(&mut self, frame: &mut Frame) {
        let has_faulted = self.call_on_data("has_faulted", &[]);
        self.break_if(has_faulted.words[0]);
        frame.unwindings += 1;
    }

    fn statements(&mut self, frame: &mut Frame, list: &[Stmt]) {
        list.iter().for_each(|stmt| self.statement(frame, stmt));
    }

    fn statement(&mut self, frame: &mut Frame, stmt: &Stmt) {
        match stmt {
            Stmt::Assign(place, value) => {
                let value = self.get(frame, value);
                self.set(frame, place, value);
            }
            Stmt::Compute(var, computation) => {
                let value = self.computation(
                    frame,
                    computation,
                    &self.module.functions[frame.id].vars[*var],
                );
                self.set(frame, &Operand::Var(*var), value);
            }
            Stmt::If(condition, then, otherwise) => match self.get(frame, condition).words[0] {
                Word::Known(holds) => {
                    self.statements(frame, if holds == 1 { then } else { otherwise })
                }
                condition => {
                    let mut branch = self.begin_if(condition);
                    self.statements(frame, then);
                    self.code.begin_else(&mut branch);
                    self.statements(frame, otherwise);
                    self.code.end_if(branch, &[]);
                }
            },
            Stmt::Block(_, body) => {
                let unwindings = frame.unwindings;
                match &body[..] {
                    [Stmt::Loop(round)] => self.repeat(|this| {
                        this.statements(frame, round);
                        if this.module.has_open_loop {
                            this.call("heed_other_faults", Vec::new());
                            this.unwind(frame);
                        }
                    }),
                    _ => self.block(|this| this.statements(frame, body)),
                }
                if frame.unwindings > unwindings {
                    self.unwind(frame);
                }
            }
            Stmt::Loop(_) => unreachable!("`localise_breaks` makes each loop the whole of a block"),
            Stmt::Break(_) => self.break_if(Word::Known(1)),
            Stmt::Fault(fault) => {
                let (site, details) = match fault {
                    Fault::Site(site) => (
                        FaultReport::FIRST_OPERATOR_SITE + *site as u64,
                        [(); 2].map(|()| Data::zeroed(&Ty::USIZE)),
                    ),
                    Fault::BadIndex(index, len) => {
                        (FaultReport::BAD_INDEX, [index, len].map(|it| self.get(frame, it)))
                    }
                };
                let [index, len] = details.map(Value::Data);
                self.call(
                    "note_fault",
                    vec![Value::Data(Data::known(WORD, site.into())), index, len],
                );
                self.break_if(Word::Known(1));
                frame.unwindings += 1;
            }
            // The survey knows better which calls need one.
            Stmt::Unwind => {}
        }
    }

    fn computation(&mut self, frame: &mut Frame, computation: &Computation, result: &Ty) -> Data {
        if let Computation::Atomic(op, ty, ordering, [place, value, expected]) = computation {
            let operands = [value, expected].map(|it| self.get(frame, it));
            let mut place = self.place_of(frame, place);
            if let Root::Either(address, _) = place.root {
                place.root = Root::Buffer(address);
            }
            return self.ordered_atomic(*op, *ty, *ordering, place, operands);
        }
        let operands =
            Vec::from_iter(computation.operands().into_iter().map(|it| self.get(frame, it)));
        match *computation {
            Computation::Unary(op, ..) => self.unary(op, &operands[0]),
            Computation::Binary(op, ..) => self.binary(op, &operands[0], &operands[1]),
            Computation::Cast(..) => self.cast(&operands[0], result.scalar()),
            Computation::Method(method, ty, _) => self.method(method, ty, operands, result),
            Computation::Select(..) => {
                let words =
                    self.select(operands[0].words[0], &operands[1].words, &operands[2].words);
                Data { ty: result.clone(), words }
            }
            Computation::Call(callee, _) => {
                let value = self.inline(callee, operands);
                if self.surveys[callee].unwinds {
                    self.unwind(frame);
                }
                value
            }
            Computation::Atomic(..) => unreachable!("it was dealt with above"),
        }
    }

    fn ordered_atomic(
        &mut self,
        op: AtomicOp,
        ty: ScalarTy,
        ordering: Ordering,
        place: Place,
        [value, expected]: [Data; 2],
    ) -> Data {
        if !matches!(ordering, Ordering::Relaxed | Ordering::Acquire) {
            self.barrier(Scope::QueueFamily);
        }
        let old = if op == AtomicOp::Nand || op == AtomicOp::Add && ty.is_float() {
            let address = Data::scalar(ScalarTy::USIZE, &self.address(&place));
            self.call_on_data(
                if ty.is_float() { "add_float" } else { "fetch_nand" },
                &[&address, &value],
            )
        } else {
            self.atomic(op, &place, &value, &expected)
        };
        if !matches!(ordering, Ordering::Relaxed | Ordering::Release) {
            self.barrier(Scope::QueueFamily);
        }
        old
    }

    fn method(
        &mut self,
        method: Method,
        ty: ScalarTy,
        mut operands: Vec<Data>,
        result: &Ty,
    ) -> Data {
        if let Some(&(.., id)) = self.elementary.iter().find(|it| (it.0, it.1) == (method, ty)) {
            return self.call_traced(id, operands);
        }
        match method.signature().parameters[0] {
            Role::Bytes | Role::Unsigned => operands[0].ty = Ty::Scalar(ty),
            Role::F32 => return self.cast(&operands[0], ty),
            _ => {}
        }
        match self.call(method.name(), operands.into_iter().map(Value::Data).collect()) {
            Value::List(parts) => {
                let parts = Vec::from_iter(parts.into_iter().map(|part| self.data(part)));
                self.code.assemble(result, &parts)
            }
            // An array of bytes comes as the number that it spells.
            whole => Data { ty: result.clone(), ..self.data(whole) },
        }
    }

    fn get(&mut self, frame: &Frame, operand: &Operand) -> Data {
        let value = self.find(frame, operand);
        self.data(value)
    }

    fn set(&mut self, frame: &mut Frame, place: &Operand, value: Data) {
        match *place {
            Operand::Var(var) if self.surveys[frame.id].homes[var] == Home::Words => {
                frame.vars[var] = Some(Value::Data(value));
            }
            _ => {
                let place = self.place_of(frame, place);
                self.store(&place, &value);
            }
        }
    }

    fn place_of(&mut self, frame: &Frame, operand: &Operand) -> Place {
        let Value::Place(place) = self.find(frame, operand) else {
            unreachable!("the survey gave it a variable")
        };
        place
    }

    fn follow(&self, frame: &Frame, operand: &Operand, reference: &Data, ty: &Ty) -> Place {
        let spaces = self.points_to.through(frame.id, operand);
        self.target(&reference.words, ty, spaces | Spaces::PRIVATE == spaces)
    }

    fn item(&mut self, frame: &Frame, items: &Operand, index: &Operand) -> Value {
        let (whole, index) = (self.find(frame, items), self.get(frame, index));
        let ty = whole.ty().item().clone();
        let first = match (whole, index.bits()) {
            (slice, _) if matches!(slice.ty(), Ty::Slice(_)) => {
                let slice = self.data(slice);
                self.follow(frame, items, &slice, &ty)
            }
            (Value::Place(array), _) => array.part((0, &ty)),
            (array, Some(at)) if at < array.ty().part_count() as u128 => {
                return self.project(array, (at as usize * ty.size(), &ty));
            }
            (array, _) => {
                let array = self.data(array);
                self.local(&array).part((0, &ty))
            }
        };
        Value::Place(self.step(&first, &index, ty.size()))
    }

    pub fn project(&mut self, whole: Value, part: (usize, &Ty)) -> Value {
        match whole {
            Value::Place(place) => Value::Place(place.part(part)),
            whole => {
                let whole = self.data(whole);
                Value::Data(self.code.part(&whole, part))
            }
        }
    }

    fn find(&mut self, frame: &Frame, operand: &Operand) -> Value {
        Value::Data(match operand {
            Operand::Unit => Data::zeroed(&Ty::Unit),
            Operand::Literal(ty, bits) => Data::known(*ty, *bits),
            Operand::Zeroed(ty) => Data::zeroed(ty),
            Operand::Var(var) => {
                return frame.vars[*var].clone().expect("the survey saw it assigned");
            }
            Operand::Param(param) => return Value::Place(self.params[*param].clone()),
            Operand::Table(table) => return Value::Place(self.tables[*table].clone()),
            Operand::Field(whole, field) => {
                let whole = self.find(frame, whole);
                let (offset, ty) = whole.ty().part(*field);
                let ty = ty.clone();
                return self.project(whole, (offset, &ty));
            }
            Operand::Payload(whole, field) => {
                let whole = self.find(frame, whole);
                return self.project(whole, (field.offset, &field.ty));
            }
            Operand::Len(slice) => {
                let slice = self.find(frame, slice);
                return self.project(slice, (8, &Ty::USIZE));
            }
            Operand::Item(items, index) => return self.item(frame, items, index),
            Operand::Deref(operand) => {
                let reference = self.get(frame, operand);
                let Ty::Ref(ty) = &reference.ty else {
                    unreachable!("the module has been checked")
                };
                return Value::Place(self.follow(frame, operand, &reference, ty));
            }
            Operand::Subslice(parts) => {
                let Value::Place(first) = self.item(frame, &parts[0], &parts[1]) else {
                    unreachable!("the survey gave it a variable")
                };
                let words =
                    [self.address(&first).into(), self.get(frame, &parts[2]).words].concat();
                Data { ty: Ty::Slice(first.ty.into()), words }
            }
            Operand::Address(place) => {
                let place = self.place_of(frame, place);
                Data { words: self.address(&place).into(), ty: Ty::Ref(place.ty.into()) }
            }
            Operand::Aggregate(ty, parts) => {
                let parts = Vec::from_iter(parts.iter().map(|part| self.get(frame, part)));
                self.code.assemble(ty, &parts)
            }
        })
    }
}
