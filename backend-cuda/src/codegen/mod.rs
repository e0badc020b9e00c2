//! Prints IR as CUDA C++, and joins it to the sources in `kernels/`.
//!
//! Those include four files that are made here for each kernel:
//!
//! | `generated/` | Defines |
//! |---|---|
//! | `constants.cuh` | `THREADS`, `ITEMS` for each of them, the fault sites, and what the kernel's plan adds |
//! | `types.cuh` | The records, and `Args` |
//! | `functions.cuh` | The operators and device functions |
//! | `arguments.cuh` | Under each argument's name: a view's type, an operator, or a member of `Args` |
//!
//! Every other name in the output is made of a fixed word and a number, so nothing that a user wrote
//! reaches it as text.

mod ahead;
mod captured;
mod function;
mod scalar;
mod sources;
mod types;
mod view;

use std::fmt::{Display, Write};

use impel_core::kernel::FaultReport;
use impel_core::kernel::ir::pass::{self, Cost};
use impel_core::kernel::ir::{
    Argument, BinOp, Computation, FaultSite, FunctionId, Module, ScalarTy, Ty,
};
use impel_core::{Error, Result};
use types::Types;
pub use view::ViewShape;

/// The size of the largest item or local that a kernel may hold.
pub const MAX_VALUE_BYTES: usize = 4096;
/// A kernel's parameters may take 4,096 bytes in all, of which `Launch` needs some.
const MAX_ARGS_BYTES: usize = 4000;
const MAX_INLINED_WEIGHT: usize = 64;
/// The size of the largest value that most kernels keep in registers, and that any does.
const REGISTER_BYTES: usize = 64;
pub const MAX_REGISTER_BYTES: usize = 512;
/// The size of the largest item that moves whole, from memory to registers and back.
pub const MAX_MOVED_BYTES: usize = 256;
const MAX_CASES: usize = 64;

/// The threads of a block, and the items of each.
#[derive(Clone, Copy)]
pub struct Shape {
    pub threads: usize,
    pub items: usize,
}

/// A whole kernel, ready to compile.
pub struct Program {
    pub name: &'static str,
    pub source: String,
    pub threads: usize,
    pub tile_len: usize,
    /// The items of a line that a thread takes at once, in a kernel along an axis.
    pub step: usize,
    pub shared_bytes: usize,
    pub tells_host: bool,
    pub faults: Vec<FaultSite>,
    /// For each byte of `Args`, whether it is a value's and not padding.
    pub argument_bytes: Vec<bool>,
    /// Where in `Args` there is an address that it takes to be aligned, and to how many bytes.
    pub aligned_addresses: Vec<(usize, usize)>,
}

/// Gathers the definitions that a kernel's source needs.
pub struct Generator {
    /// Whether any view or the kernel itself checks indices.
    pub checks_indices: bool,
    /// How many blocks a multiprocessor must have the registers for. Zero leaves it to the compiler.
    pub min_blocks: usize,
    /// The shared memory that a launch gives each block, beside what the kernel declares.
    pub shared_bytes: usize,
    /// Whether the kernel has a last step of its own, after which it tells the host that it is done.
    pub tells_host: bool,
    register_bytes: usize,
    trusts_alignment: bool,
    aligned_params: Vec<(usize, usize)>,
    module: Module,
    costs: Vec<Cost>,
    types: Types,
    views: Vec<(&'static str, ViewShape)>,
    constants: String,
    parts: String,
    arguments: String,
}

impl Generator {
    /// If it `trusts_alignment`, items such as arrays of bytes move in the widest words that their size allows.
    pub fn new(module: Module, trusts_alignment: bool) -> Self {
        let mut generator = Self {
            checks_indices: false,
            min_blocks: 0,
            shared_bytes: 0,
            tells_host: false,
            register_bytes: REGISTER_BYTES,
            trusts_alignment,
            aligned_params: Vec::new(),

            costs: Cost::of_functions(&module, MAX_INLINED_WEIGHT),
            module,
            types: Types::default(),
            views: Vec::new(),
            constants: String::new(),
            parts: String::new(),
            arguments: includes(&["generated/functions.cuh", "views/views.cuh"]),
        };
        for (name, argument) in generator.module.arguments.clone() {
            generator.name(name, &argument);
        }
        generator
    }

    fn name(&mut self, name: &'static str, argument: &Argument) {
        let definition = match *argument {
            Argument::View(ref node) => {
                let (ty, shape) = self.print_view(node);
                self.views.push((name, shape));
                format!("using {name} = {ty};")
            }
            Argument::Operator(id) => {
                let operand = self.types.name(&self.module.functions[id].vars[0]);
                format!("constexpr auto {name} = function{id};\nusing {name}_OPERAND = {operand};")
            }
            Argument::Value(param) => format!("constexpr auto {name} = &Args::param{param};"),
        };
        let _ = writeln!(self.arguments, "{definition}");
    }

    pub fn view(&self, name: &str) -> ViewShape {
        self.views.iter().find(|view| view.0 == name).expect("the kernel has that view").1.clone()
    }

    pub fn cost(&self, operator: &str) -> Cost {
        self.costs[self.function(operator)]
    }

    /// Whether no operator has a loop, a fault or a call.
    pub fn is_straight(&self) -> bool {
        self.costs.iter().all(|cost| cost.always_safe && cost.is_inlined)
    }

    pub fn operand(&self, operator: &str) -> &Ty {
        &self.module.functions[self.function(operator)].vars[0]
    }

    fn function(&self, operator: &str) -> FunctionId {
        let Argument::Operator(id) = self.module.argument(operator) else {
            panic!("{operator} is no operator")
        };
        *id
    }

    /// For a kernel that has few copies of each function, and so can afford to inline heavier ones. That
    /// helps only if no call is left, and NVRTC 13.0 can crash on copies of a loop that holds one.
    pub fn inline_up_to(&mut self, weight: usize) {
        let costs = Cost::of_functions(&self.module, weight);
        if costs.iter().all(|cost| cost.is_inlined) {
            self.costs = costs;
        }
    }

    /// For a kernel that holds only two or three values of this size at once.
    pub fn keep_in_registers(&mut self, bytes: usize) {
        if (16..=MAX_REGISTER_BYTES).contains(&bytes) {
            self.register_bytes = bytes.max(REGISTER_BYTES);
            pass::index_by_cases(&mut self.module, MAX_CASES);
            self.inline_up_to(MAX_INLINED_WEIGHT + 2 * bytes);
        }
    }

    /// For a kernel that only moves items of this size.
    pub fn move_through_registers(&mut self, bytes: usize) {
        if (REGISTER_BYTES + 1..=MAX_MOVED_BYTES).contains(&bytes) {
            self.keep_in_registers(bytes);
        }
    }

    /// The size of the widest item that an argument reads or writes, among those that can move whole.
    pub fn widest_stored(&self) -> usize {
        let slices = self.module.params.iter().filter(|ty| matches!(ty, Ty::Slice(_)));
        slices
            .map(|slice| slice.item().size())
            .filter(|&size| size <= MAX_MOVED_BYTES)
            .max()
            .unwrap_or(0)
    }

    /// Defines a number or a flag for the kernel's sources.
    pub fn constant(&mut self, name: &str, value: impl Display) {
        let _ = writeln!(self.constants, "constexpr auto {name} = {value};");
    }

    /// Gives a type a name for the kernel's sources.
    pub fn alias(&mut self, name: &str, ty: &Ty) {
        let _ = writeln!(self.arguments, "using {name} = {};", self.types.value(ty));
    }

    /// Defines `Field`, and `combine_fields`, which does `op` to two of them.
    pub fn field_operator(&mut self, op: BinOp, field: ScalarTy) {
        let (name, result) = (scalar::name(field), scalar::binary(op, field, "a", "b"));
        let _ = writeln!(self.arguments, "using Field = {name};");
        let _ = writeln!(
            self.arguments,
            "INLINE Field combine_fields(Field a, Field b) {{ return {result}; }}"
        );
    }

    /// Picks the file that a kernel gets as `generated/parts.cuh`.
    pub fn part(&mut self, file: &str) {
        self.parts += &includes(&[file]);
    }

    /// Defines `each_scalar`, which goes through an operator's result in the order in which it is compared.
    pub fn scalars_of_result(&mut self, operator: &str) {
        fn calls(path: &str, ty: &Ty) -> String {
            let parts = ty.parts().map(|(_, part)| part).enumerate();
            match ty {
                Ty::Array(..) => {
                    parts.map(|(i, it)| calls(&format!("{path}.item[{i}]"), it)).collect()
                }
                Ty::Record(_) => {
                    parts.map(|(i, it)| calls(&format!("{path}.field{i}"), it)).collect()
                }
                _ => format!("take({path}); "),
            }
        }
        let calls = calls("whole", &self.module.functions[self.function(operator)].result_ty);
        let _ = writeln!(
            self.arguments,
            "template <class Whole, class Take> INLINE void each_scalar(const Whole& whole, Take take) {{ {calls}}}"
        );
    }

    /// `file`, of `kernels/`, holds the kernel and gives it its name.
    pub fn finish(
        mut self,
        file: &'static str,
        Shape { threads, items }: Shape,
    ) -> Result<Program> {
        self.constant("THREADS", threads);
        self.constant("ITEMS", items);
        self.constant("MIN_BLOCKS", self.min_blocks);
        self.constant("MAX_REGISTER_BYTES", self.register_bytes);
        self.constant("SHARED_BYTES", self.shared_bytes);
        self.constant("TELLS_HOST", self.tells_host);
        let may_fault = self.checks_indices || !self.module.faults.is_empty();
        self.constant("MAY_UNWIND", may_fault || self.module.has_open_loop);
        self.constant("BAD_INDEX", FaultReport::BAD_INDEX);
        self.constant("UNSORTED_OFFSET", FaultReport::UNSORTED_OFFSET);
        self.constant("FIRST_OPERATOR_SITE", FaultReport::FIRST_OPERATOR_SITE);
        let (args, functions) = (self.print_args()?, self.print_functions());
        let what = "the size in bytes of an item or local on the GPU";
        within_limit(what, self.types.largest_value(), MAX_VALUE_BYTES)?;

        let types = includes(&["language/half.cuh"]) + self.types.definitions() + &args;
        // Parsing the methods takes a good part of a small kernel's time.
        let mut language = vec!["language/arithmetic.cuh", "language/context.cuh"];
        if self.computes(|it| matches!(it, Computation::Method(..))) {
            language.push("language/float_methods.cuh");
        }
        if self.computes(|it| matches!(it, Computation::Atomic(..))) {
            language.push("language/atomics.cuh");
        }
        let functions = includes(&language) + &functions;
        let generated = [
            ("generated/constants.cuh", &*self.constants),
            ("generated/types.cuh", &types),
            ("generated/parts.cuh", &self.parts),
            ("generated/functions.cuh", &functions),
            ("generated/arguments.cuh", &self.arguments),
        ];
        let (_, offsets) = Ty::in_sequence(&self.module.params);
        Ok(Program {
            aligned_addresses: self
                .aligned_params
                .iter()
                .map(|&(param, word)| (offsets[param], word))
                .collect(),
            name: file.rsplit(['/', '.']).nth(1).expect("the file has an extension"),
            source: sources::expand(file, &generated),
            threads,
            tile_len: threads * items,
            step: 1,
            shared_bytes: self.shared_bytes,
            tells_host: self.tells_host,
            argument_bytes: types::value_bytes(&self.module.params),
            faults: self.module.faults,
        })
    }

    /// The part of a kernel's source that comes from the module's types and functions.
    pub fn finish_functions(mut self) -> Result<String> {
        let (args, functions) = (self.print_args()?, self.print_functions());
        Ok([self.types.definitions(), &args, &functions].join("\n").trim_start().into())
    }

    fn print_args(&mut self) -> Result<String> {
        let what = "the size in bytes of the values that a GPU call captures";
        within_limit(what, Ty::in_sequence(&self.module.params).0.size(), MAX_ARGS_BYTES)?;
        let mut text = String::from("struct Args {\n");
        for (index, ty) in self.module.params.iter().enumerate() {
            let _ = writeln!(text, "  {} param{index};", self.types.value(ty));
        }
        Ok(text + "};\n")
    }
}

fn includes(files: &[&str]) -> String {
    files.iter().map(|file| format!("#include \"{file}\"\n")).collect()
}

fn within_limit(what: &'static str, found: usize, limit: usize) -> Result<()> {
    if found <= limit { Ok(()) } else { Err(Error::LimitExceeded { what, found, limit }) }
}
