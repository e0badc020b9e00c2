//! Makes SPIR-V of a file in `kernels/` and the views and operators that it is given.

mod builder;
mod elementary;
mod flow;
mod function;
mod language;
mod large;
mod place;
mod reuse;
mod scalar;
mod view;
mod words;

use std::collections::{BTreeMap, HashMap};
use std::mem::offset_of;

use builder::{Builder, Id};
use function::{Home, Survey};
use impel_core::kernel::ir::pass::{self, Cost, PointsTo};
use impel_core::kernel::ir::{
    Argument, Capabilities, Computation, FaultSite, FunctionId, Method, Module, ScalarTy, Stmt, Ty,
    Var,
};
use impel_core::kernel::{FaultReport, Named, trace};
use impel_core::{Error, Result};
use language::{Items, Name, Value};

use place::Place;
use spirv::{Capability, ExecutionMode, StorageClass};
use view::View;

const MAX_VALUE_BYTES: usize = 4096;
/// NVIDIA's driver 580 compiles a kernel with this much. With 16,128 it fails, and gives no reason.
const MAX_THREAD_BYTES: usize = 15_680;
/// Of the header, the parameters and the tables together.
pub const MAX_LAUNCH_BYTES: usize = 1 << 20;
/// The site of a report that the driver has cut a loop short.
pub const LOOP_CUT: u64 = u32::MAX as u64;

/// All about a device that its kernels depend on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target {
    pub capabilities: Capabilities,
    /// Whether long tiles pay. They only slow the compiler of a software device.
    pub has_long_tiles: bool,
    /// Whether a workgroup may wait for one that started before it.
    pub may_wait: bool,
    /// The size of a subgroup, or zero if a kernel cannot rely on one.
    pub lanes: usize,
    /// The most threads in a workgroup.
    pub max_group: usize,
    pub shared_bytes: usize,
    pub push_bytes: usize,
    /// Each of these is for `f32` and then `f64`.
    pub adds_floats_atomically: [bool; 2],
    pub asks_for_subnormals: [bool; 2],
    pub asks_for_special_values: [bool; 2],
    pub asks_for_nearest_even: [bool; 2],
    /// Whether operands are hidden from a compiler that would take `x + 0.0` for `x`, or `x * 0.0` for zero.
    pub hides_floats: bool,
    /// Mesa 22.3 was seen to lose a round of a loop that it unrolled.
    pub is_mesa: bool,
    /// lavapipe silently ends a thread's loops after 65,535 rounds in all, and loses track of deep branches.
    pub is_lavapipe: bool,
}

const LAVAPIPE_MAX_NESTING: usize = 72;

/// What a launch passes before the parameters.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Header {
    /// The address of a copy of all that the launch passes, if the kernel reads that. The word
    /// 16 bytes before it is set to `epoch` by the first thread to fault.
    pub buffer: u64,
    /// The address of a `FaultReport`, which `kernel` follows.
    pub report: u64,
    pub epoch: u32,
    pub kernel: u32,
    pub first_group: u32,
    /// No compiler can know that.
    pub zero: u32,
}

impl Header {
    const BUFFER: usize = offset_of!(Self, buffer);
    const ZERO: usize = offset_of!(Self, zero);
    pub const FIRST_GROUP: usize = offset_of!(Self, first_group);
}

/// A file of `kernels/`, and the constants that a planner sets for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub file: Name,
    pub flags: Vec<(Name, bool)>,
    pub target: Target,
}

pub struct Program {
    pub spirv: Vec<u32>,
    /// The size of the subgroups that it relies on, if it does.
    pub lanes: Option<usize>,
    pub interface: Interface,
}

/// What the host must know to launch a kernel.
pub struct Interface {
    /// How many items a workgroup takes.
    pub tile: usize,
    /// For a kernel that uses `block/look_back.rs`: its `FAN`, and its `ENTRY_BYTES`.
    pub look_back: Option<(usize, usize)>,
    pub sites: Vec<FaultSite>,
    /// Whether a fault elsewhere can change what one of its operators gives.
    pub heeds_faults: bool,
    /// Where they start in what a launch passes, and their bytes.
    pub tables: (usize, Vec<u8>),
    pub reads_launch_buffer: bool,
}

/// A kernel that is being written.
struct Lowering<'a> {
    code: Builder,
    target: &'a Target,
    module: &'a Module,
    surveys: &'a [Survey],
    costs: Vec<Cost>,
    points_to: PointsTo<'a>,
    /// The functions that stand in for methods.
    elementary: Vec<(Method, ScalarTy, FunctionId)>,
    /// Whether plain accesses must heed the order that atomics set.
    orders_memory: bool,
    /// Added to every address on lavapipe. Version 26.2 loads from one that all lanes share even in a branch that none takes.
    zero_of_each_thread: Option<Id>,
    push_constants: Id,
    params: Vec<Place>,
    tables: Vec<Place>,
    borrowed: BTreeMap<(FunctionId, Var), Place>,

    items: Items,
    globals: HashMap<Name, Value>,
    /// The functions of `kernels/` that are being expanded, for the message of a panic.
    calls: Vec<Name>,
    shared_bytes: usize,
    reads_launch_buffer: bool,
}

fn within(what: &'static str, found: usize, limit: usize) -> Result<()> {
    if found <= limit { Ok(()) } else { Err(Error::LimitExceeded { what, found, limit }) }
}

pub fn generate(plan: &Plan, arguments: &[Named]) -> Result<Program> {
    let target = &plan.target;
    let mut module = trace(arguments, &target.capabilities)?;
    let stand_ins = elementary::needed_by(&module);
    if !stand_ins.is_empty() {
        let more = Vec::from_iter(stand_ins.iter().map(|&(method, _, op)| (method.name(), op)));
        let extended = trace(&[arguments, &more].concat(), &target.capabilities)?;
        // Their own loops end on any input.
        module = Module { has_open_loop: module.has_open_loop, ..extended };
    }
    let added = module.arguments.split_off(arguments.len()).into_iter().zip(stand_ins);
    let elementary = added.map(|((_, traced), (method, ty, _))| match traced {
        Argument::Operator(id) => (method, ty, id),
        _ => unreachable!("each is an operator"),
    });

    let mut views = HashMap::new();
    for (name, argument) in module.arguments.clone() {
        if let Argument::View(node) = argument {
            views.insert(name, Value::View(View::new(&mut module, &node).into()));
        }
    }
    let values = module.functions.iter().flat_map(|it| it.vars.iter().chain([&it.result_ty]));
    within(
        "the size of an item or a local",
        values.map(Ty::size).max().unwrap_or(0),
        MAX_VALUE_BYTES,
    )?;
    pass::localise_breaks(&mut module);
    let surveys = Survey::of_functions(&module);

    let mut lowering = Lowering::new(plan, &module, &surveys, elementary.collect());
    lowering.globals.extend(views);
    let tables = lowering.lay_out_launch();
    within("the size of all that a call captures", tables.0 + tables.1.len(), MAX_LAUNCH_BYTES)?;
    lowering.define_globals(plan);
    lowering.finish(tables)
}

impl<'a> Lowering<'a> {
    fn new(
        plan: &'a Plan,
        module: &'a Module,
        surveys: &'a [Survey],
        elementary: Vec<(Method, ScalarTy, FunctionId)>,
    ) -> Self {
        let (mut code, mut orders_memory) = (Builder::new(), false);
        for function in &module.functions {
            Stmt::walk(&function.body, &mut |stmt| {
                orders_memory |= matches!(stmt, Stmt::Compute(_, Computation::Atomic(..)));
            });
        }
        let mut lowering = Self {
            push_constants: code.push_constants(plan.target.push_bytes as u32 / 4),
            code,
            target: &plan.target,
            module,
            surveys,
            costs: Cost::of_functions(module, usize::MAX),
            points_to: PointsTo::new(module),
            elementary,
            orders_memory,
            zero_of_each_thread: None,
            params: Vec::new(),
            tables: Vec::new(),
            borrowed: BTreeMap::new(),

            items: language::items_of(plan.file),
            globals: HashMap::new(),
            calls: vec![plan.file],
            shared_bytes: 0,
            reads_launch_buffer: false,
        };
        lowering.zero_of_each_thread = plan.target.is_lavapipe.then(|| lowering.varying_zero());
        for (id, (function, survey)) in module.functions.iter().zip(surveys).enumerate() {
            for var in (0..function.vars.len()).filter(|&var| survey.homes[var] == Home::Borrowed) {
                let variable =
                    lowering.lasting_variable(StorageClass::Function, &function.vars[var], 1);
                lowering.borrowed.insert((id, var), variable);
            }
        }
        lowering
    }

    /// Places the parameters and the tables, and gives [`Interface::tables`].
    fn lay_out_launch(&mut self) -> (usize, Vec<u8>) {
        let (layout, offsets) = Ty::in_sequence(&self.module.params);
        let param = |(offset, ty)| Place::in_launch(size_of::<Header>() + offset, ty);
        self.params = offsets.into_iter().zip(&self.module.params).map(param).collect();
        let (start, mut bytes) =
            ((size_of::<Header>() + layout.size()).next_multiple_of(16), Vec::new());
        for (ty, own) in &self.module.tables {
            self.tables.push(Place::in_launch(start + bytes.len(), ty));
            bytes.extend(own);
            bytes.resize(bytes.len().next_multiple_of(16), 0);
        }
        (start, bytes)
    }

    fn define_globals(&mut self, plan: &Plan) {
        let target = self.target;
        let flags = [
            ("true", true),
            ("false", false),
            ("LONG_TILES", target.has_long_tiles),
            ("ADDS_F32", target.adds_floats_atomically[0]),
            ("ADDS_F64", target.adds_floats_atomically[1]),
        ];
        self.globals.extend(
            flags.iter().chain(&plan.flags).map(|&(name, holds)| (name, Value::truth(holds))),
        );
        let numbers = [
            ("LANES", target.lanes as u64),
            ("MAX_GROUP", target.max_group as u64),
            ("SHARED_BYTES", target.shared_bytes as u64),
            ("BAD_INDEX", FaultReport::BAD_INDEX),
            ("LOOP_CUT", LOOP_CUT),
        ];
        self.globals.extend(numbers.map(|(name, number)| (name, Value::Integer(number.into()))));
        let header = [
            ("LAUNCH_BUFFER", Header::BUFFER, 8),
            ("REPORT", offset_of!(Header, report), 8),
            ("EPOCH", offset_of!(Header, epoch), 4),
            ("KERNEL", offset_of!(Header, kernel), 4),
        ];
        for (name, offset, size) in header {
            self.globals.insert(
                name,
                Value::Place(Place::in_launch(offset, &Ty::Scalar(ScalarTy::unsigned(size)))),
            );
        }
        for (name, argument) in &self.module.arguments {
            let value = match *argument {
                Argument::View(_) => continue,
                Argument::Operator(id) => Value::Operator(id),
                Argument::Value(param) => Value::Place(self.params[param].clone()),
            };
            self.globals.insert(name, value);
        }
    }

    fn constant(&mut self, name: Name) -> usize {
        let value = self.global(name);
        self.number(&value)
    }

    fn finish(mut self, tables: (usize, Vec<u8>)) -> Result<Program> {
        let target = self.target;
        self.call("main", Vec::new());
        if target.is_lavapipe && !self.code.loops.is_empty() {
            self.call("check_that_loops_still_run", Vec::new());
        }
        if self.globals.contains_key("CLAIMED") {
            self.call("report_fault", Vec::new());
        }
        within("the shared memory that a kernel takes", self.shared_bytes, target.shared_bytes)?;
        let borrowed = self
            .borrowed
            .values()
            .map(|it| it.ty.size())
            .filter(|&it| self.is_large(it))
            .sum::<usize>();
        let thread_bytes = borrowed + self.code.settle_variables();

        within(
            "the size of all the large values that one thread holds",
            thread_bytes,
            MAX_THREAD_BYTES,
        )?;
        if target.is_lavapipe {
            within(
                "the depth of an operator's branches",
                self.code.deepest_nesting,
                LAVAPIPE_MAX_NESTING,
            )?;
        }

        let mut modes =
            vec![(ExecutionMode::LocalSize, vec![self.constant("THREADS") as u32, 1, 1])];
        let float_modes = [
            (target.asks_for_subnormals, ExecutionMode::DenormPreserve, Capability::DenormPreserve),
            (
                target.asks_for_special_values,
                ExecutionMode::SignedZeroInfNanPreserve,
                Capability::SignedZeroInfNanPreserve,
            ),
            (
                target.asks_for_nearest_even,
                ExecutionMode::RoundingModeRTE,
                Capability::RoundingModeRTE,
            ),
        ];
        for (asks, mode, capability) in float_modes {
            for (_, bits) in asks.into_iter().zip([32, 64]).filter(|it| it.0) {
                self.code.require(capability);
                modes.push((mode, vec![bits]));
            }
        }
        let interface = Interface {
            tile: self.constant("TILE"),
            look_back: self
                .items
                .contains_key("FAN")
                .then(|| (self.constant("FAN"), self.constant("ENTRY_BYTES"))),
            sites: self.module.faults.clone(),
            heeds_faults: self.module.has_open_loop,
            tables,
            reads_launch_buffer: self.reads_launch_buffer,
        };
        let lanes = self.code.has(Capability::GroupNonUniform).then_some(target.lanes);
        Ok(Program { spirv: self.code.finish(&modes), lanes, interface })
    }
}
