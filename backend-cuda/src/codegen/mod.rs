//! Prints IR as CUDA C++, and joins it to the sources in `kernels/`.
//!
//! Every name in the output is made of a fixed word and a number, so nothing that a user wrote
//! reaches it as text.

mod cost;
mod function;
mod scalar;
mod types;
mod view;

use std::fmt::{Display, Write};

use impel_core::ir::{FaultSite, FunctionId, Module, Node, Ty};
use impel_core::{Error, Result};

pub use cost::Cost;
pub use view::ViewShape;

use crate::runtime::Arguments;
use types::Types;

/// The size of the largest item or local that a kernel may hold.
pub const MOST_VALUE_BYTES: usize = 4096;

/// The text of a file in `kernels/`.
macro_rules! kernel_file {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/kernels/", $name))
    };
}
pub(crate) use kernel_file;

/// A whole kernel, ready to compile.
pub struct Program {
    pub name: &'static str,
    pub source: String,
    pub threads: usize,
    pub tile_len: usize,
    pub shared_bytes: usize,
    pub faults: Vec<FaultSite>,
}

/// Gathers the definitions that a kernel's source needs.
pub struct Generator {
    module: Module,
    costs: Vec<Cost>,
    types: Types,
    /// Whether any view or the kernel itself checks indices.
    checks_indices: bool,
    /// How many blocks a multiprocessor must have the registers for. Zero leaves it to the compiler.
    pub least_blocks: usize,
    /// The shared memory that a launch gives each block, beside what the kernel declares.
    pub shared_bytes: usize,
    constants: String,
    aliases: String,
}

impl Generator {
    pub fn new(module: Module) -> Self {
        let costs = Cost::of_functions(&module);
        Self {
            module,
            costs,
            types: Types::default(),
            checks_indices: false,
            least_blocks: 0,
            shared_bytes: 0,
            constants: String::new(),
            aliases: String::new(),
        }
    }

    pub fn cost(&self, function: FunctionId) -> Cost {
        self.costs[function]
    }

    /// Defines a number or a flag for the kernel's sources.
    pub fn constant(&mut self, name: &str, value: impl Display) {
        let _ = writeln!(self.constants, "constexpr auto {name} = {value};");
    }

    /// Names the type of a view.
    pub fn view(&mut self, name: &str, node: &Node) -> ViewShape {
        let (ty, shape) = self.print_view(node);
        let _ = writeln!(self.aliases, "using {name} = {ty};");
        shape
    }

    /// Names a binary operator `combine`, and its type `T`.
    pub fn operator(&mut self, function: FunctionId) {
        let ty = self.types.name(&self.module.functions[function].result_ty);
        let _ = writeln!(self.aliases, "using T = {ty};");
        let _ = writeln!(
            self.aliases,
            "INLINE T combine(Context& cx, const T& a, const T& b) {{ return function{function}(cx, a, b); }}"
        );
    }

    /// Names the operators of an order `KEY` and `LESS`, and the type of its items `T`.
    pub fn order(&mut self, key: FunctionId, less: FunctionId) {
        let ty = self.types.name(&self.module.functions[key].vars[0]);
        let _ = writeln!(self.aliases, "using T = {ty};");
        self.alias("KEY", &format!("function{key}"));
        self.alias("LESS", &format!("function{less}"));
    }

    /// Defines `each_scalar`, which goes through a function's result in the order in which it is compared.
    pub fn scalars_of_result(&mut self, function: FunctionId) {
        fn calls(path: &str, ty: &Ty) -> String {
            match ty {
                Ty::Array(item, len) => {
                    (0..*len).map(|i| calls(&format!("{path}.item[{i}]"), item)).collect()
                }
                Ty::Record(record) => record
                    .fields
                    .iter()
                    .enumerate()
                    .map(|(i, field)| calls(&format!("{path}.field{i}"), &field.ty))
                    .collect(),
                _ => format!("take({path}); "),
            }
        }
        let calls = calls("whole", &self.module.functions[function].result_ty);
        let _ = writeln!(
            self.aliases,
            "template <class Whole, class Take> INLINE void each_scalar(const Whole& whole, Take take) {{ {calls}}}"
        );
    }

    /// Gives a second name to something that the kernel's sources define.
    pub fn alias(&mut self, name: &str, value: &str) {
        let _ = writeln!(self.aliases, "constexpr auto {name} = {value};");
    }

    pub fn parameter(&mut self, name: &str, param: usize) {
        self.alias(name, &format!("&Args::param{param}"));
    }

    /// Names a parameter that the kernel checks indices against.
    pub fn index_bound(&mut self, name: &str, param: usize) {
        self.checks_indices = true;
        self.parameter(name, param);
    }

    /// Ends with `files`, the last of which holds the kernel.
    pub fn finish(
        mut self,
        name: &'static str,
        threads: usize,
        items_per_thread: usize,
        files: &[&str],
    ) -> Result<Program> {
        self.constant("THREADS", threads);
        self.constant("LEAST_BLOCKS", self.least_blocks);
        self.constant("SHARED_BYTES", self.shared_bytes);
        self.constant("ITEMS", items_per_thread);
        self.constant("MAY_FAULT", self.checks_indices || !self.module.faults.is_empty());
        let (arguments, functions) = (self.print_arguments()?, self.print_functions());
        within_limit(
            "the size in bytes of an item or local on the GPU",
            self.types.largest_value(),
            MOST_VALUE_BYTES,
        )?;

        let mut source = [
            kernel_file!("prelude.cuh"),
            kernel_file!("hardware.cuh"),
            kernel_file!("arithmetic.cuh"),
            kernel_file!("half.cuh"),
        ]
        .join("\n");
        if functions.contains("method_") {
            source.extend([kernel_file!("integer_methods.cuh"), kernel_file!("float_methods.cuh")]);
        }
        let generated = [
            &self.constants,
            self.types.definitions(),
            &arguments,
            kernel_file!("context.cuh"),
            &functions,
        ];
        let views = [
            kernel_file!("runs.cuh"),
            kernel_file!("views.cuh"),
            &self.aliases,
            kernel_file!("stripes.cuh"),
        ];
        for part in generated.iter().chain(&views).chain(files) {
            source.extend(["\n", part]);
        }
        Ok(Program {
            name,
            source,
            threads,
            tile_len: threads * items_per_thread,
            shared_bytes: self.shared_bytes,
            faults: self.module.faults,
        })
    }

    /// The part of a kernel's source that comes from the module's types and functions.
    pub fn finish_functions(mut self) -> Result<String> {
        let (arguments, functions) = (self.print_arguments()?, self.print_functions());
        Ok([self.types.definitions(), &arguments, &functions].join("\n").trim_start().into())
    }

    fn print_arguments(&mut self) -> Result<String> {
        let (mut text, mut size, mut align) = (String::from("struct Args {\n"), 0usize, 1);
        for (index, ty) in self.module.params.iter().enumerate() {
            size = size.next_multiple_of(ty.align()) + ty.size();
            align = align.max(ty.align());
            let _ = writeln!(text, "  {} param{index};", self.types.value(ty));
        }
        within_limit(
            "the size in bytes of the values that a GPU call captures",
            size.next_multiple_of(align),
            Arguments::MOST_BYTES,
        )
        .map(|()| text + "};\n")
    }

    fn item_of_param(&self, param: usize) -> Ty {
        self.module.params[param].item().clone()
    }
}

fn within_limit(what: &'static str, found: usize, limit: usize) -> Result<()> {
    if found <= limit { Ok(()) } else { Err(Error::LimitExceeded { what, found, limit }) }
}
