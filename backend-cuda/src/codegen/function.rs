//! Prints the module's functions. Variables are declared at the top, so a `goto` crosses nothing.

use std::fmt::Write;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use impel_core::kernel::ir::pass::Cost;
use impel_core::kernel::ir::{Computation, Fault, Function, Module, Operand, Stmt, Ty};

use super::ahead::Ahead;
use super::types::Types;
use super::{Generator, captured, scalar};

impl Generator {
    pub(super) fn computes(&self, is_wanted: fn(&Computation) -> bool) -> bool {
        let mut found = false;
        for function in &self.module.functions {
            Stmt::walk(&function.body, &mut |stmt| {
                found |= matches!(stmt, Stmt::Compute(_, computation) if is_wanted(computation))
            });
        }
        found
    }

    pub(super) fn print_functions(&mut self) -> String {
        let mut text = String::new();
        for (index, (ty, bytes)) in self.module.tables.iter().enumerate() {
            let _ = writeln!(
                text,
                "alignas({}) __device__ const u8 table{index}[] = {{{}}};",
                ty.align(),
                bytes.iter().map(u8::to_string).collect::<Vec<_>>().join(",")
            );
        }
        let Self { module, costs, types, .. } = self;
        let hidden_params = &captured::hidden_params(module);
        for (index, function) in module.functions.iter().enumerate() {
            let text = &mut text;
            Printer { module, costs, types, hidden_params, function, text, depth: 1 }.print(index);
        }
        text
    }
}

pub(super) struct Printer<'a> {
    pub module: &'a Module,
    costs: &'a [Cost],
    types: &'a mut Types,
    hidden_params: &'a [bool],
    pub function: &'a Function,
    text: &'a mut String,
    pub depth: usize,
}

impl Printer<'_> {
    fn print(&mut self, index: usize) {
        let Function { vars, arity, body, result, result_ty } = self.function;
        let (inlining, context) = match self.costs[index].is_inlined {
            true => ("INLINE", "Context&"),
            false => ("__device__ __noinline__", "Context"),
        };
        let mut parameters = String::new();
        for (var, ty) in vars[..*arity].iter().enumerate() {
            // A function that is not inlined takes a small value in registers.
            let passing = if ty.size() <= 32 { "" } else { "&" };
            let _ = write!(parameters, ", const {}{passing} v{var}", self.types.value(ty));
        }
        let _ = writeln!(
            self.text,
            "{inlining} {} function{index}({context} cx{parameters}) {{",
            self.types.value(result_ty)
        );
        for (var, ty) in vars.iter().enumerate().skip(*arity).filter(|(_, ty)| **ty != Ty::Unit) {
            // A loop that runs ahead may branch on a variable whose assignment it has skipped.
            let start =
                if self.costs[index].loops_over_slice && ty.size() <= 64 { "{}" } else { "" };
            let name = self.types.value(ty);
            self.line(&format!("{name} v{var}{start};"));
        }
        self.statements(body);
        let result = self.operand(result);
        let _ = writeln!(self.text, "  return {result};\n}}");
    }

    pub fn line(&mut self, line: &str) {
        let _ = writeln!(self.text, "{:indent$}{line}", "", indent = 2 * self.depth);
    }

    pub fn nested(&mut self, opening: &str, body: &[Stmt]) {
        self.line(opening);
        self.depth += 1;
        self.statements(body);
        self.depth -= 1;
    }

    pub fn statements(&mut self, body: &[Stmt]) {
        for (at, stmt) in body.iter().enumerate() {
            let previous = body[..at].last();
            match stmt {
                Stmt::Assign(Operand::Var(var), _) if self.function.vars[*var] == Ty::Unit => {}
                Stmt::Assign(place, value) => {
                    let line = format!("{} = {};", self.operand(place), self.operand(value));
                    self.line(&line);
                }
                Stmt::Compute(var, computation) => {
                    let (ty, value) =
                        (&self.function.vars[*var], self.computation(*var, computation));
                    self.line(&if *ty == Ty::Unit {
                        format!("{value};")
                    } else {
                        format!("v{var} = {value};")
                    });
                }
                Stmt::If(condition, then, otherwise) => {
                    let condition = self.operand(condition);
                    self.nested(&format!("if ({condition}) {{"), then);
                    if !otherwise.is_empty() {
                        self.nested("} else {", otherwise);
                    }
                    self.line("}");
                }
                Stmt::Block(label, body) => {
                    self.statements(body);
                    self.line(&format!("exit{label}:;"));
                }
                Stmt::Loop(body) if let Some(ahead) = Ahead::plan(self, previous, body) => {
                    ahead.print(self)
                }
                Stmt::Loop(body) => {
                    self.line("for (u32 rounds = 0;;) {");
                    self.nested("  if (cx.must_leave_loop(rounds)) return {};", body);
                    self.line("}");
                }
                Stmt::Break(label) => self.line(&format!("goto exit{label};")),
                Stmt::Fault(Fault::Site(site)) => {
                    self.line(&format!("cx.fault(FIRST_OPERATOR_SITE + {site}); return {{}};"))
                }
                Stmt::Fault(Fault::BadIndex(index, len)) => {
                    let (index, len) = (self.operand(index), self.operand(len));
                    self.line(&format!("cx.fault(BAD_INDEX, {index}, {len}); return {{}};"));
                }
                Stmt::Unwind => self.line("if (MAY_UNWIND && cx.faulted) return {};"),
            }
        }
    }

    fn computation(&mut self, var: usize, computation: &Computation) -> String {
        let result = &self.function.vars[var];
        match computation {
            Computation::Unary(op, ty, x) => scalar::unary(*op, *ty, &self.operand(x)),
            Computation::Binary(op, ty, a, b) => {
                scalar::binary(*op, *ty, &self.operand(a), &self.operand(b))
            }
            Computation::Cast(from, x) => scalar::cast(*from, result.scalar(), &self.operand(x)),
            Computation::Method(method, _, operands) => {
                format!(
                    "method_{}<{}>({})",
                    method.name(),
                    self.types.name(result),
                    self.list(operands)
                )
            }
            Computation::Atomic(op, _, ordering, operands) => {
                let before = !matches!(ordering, Relaxed | Acquire);
                let after = !matches!(ordering, Relaxed | Release);
                format!(
                    "atomic<Atomic::{op:?}, {before}, {after}, {}>({})",
                    self.types.name(result),
                    self.list(operands)
                )
            }
            Computation::Select(condition, yes, no) => {
                format!(
                    "{} ? {} : {}",
                    self.operand(condition),
                    self.operand(yes),
                    self.operand(no)
                )
            }
            Computation::Call(callee, operands) if operands.is_empty() => {
                format!("function{callee}(cx)")
            }
            Computation::Call(callee, operands) => {
                format!("function{callee}(cx, {})", self.list(operands))
            }
        }
    }

    fn list(&mut self, operands: &[Operand]) -> String {
        operands.iter().map(|operand| self.operand(operand)).collect::<Vec<_>>().join(", ")
    }

    /// `address` points into the same memory as `place` lies in.
    fn pointer(&self, address: String, place: &Operand) -> String {
        match self.module.root(self.function, place) {
            Some(&Operand::Param(param)) if self.hidden_params[param] => {
                format!("opaque({address})")
            }
            _ => address,
        }
    }

    pub fn operand(&mut self, operand: &Operand) -> String {
        match operand {
            Operand::Var(var) if self.function.vars[*var] != Ty::Unit => format!("v{var}"),
            Operand::Var(_) | Operand::Unit => "Unit{}".into(),
            Operand::Literal(ty, bits) => scalar::literal(*ty, *bits),
            Operand::Param(param) => format!("cx.args.param{param}"),
            Operand::Table(table) => {
                format!(
                    "(*reinterpret_cast<const {}*>(table{table}))",
                    self.types.name(&self.module.tables[*table].0)
                )
            }
            Operand::Field(whole, field) => format!("{}.field{field}", self.operand(whole)),
            Operand::Payload(whole, field) => {
                let ty = self.types.name(&field.ty);
                format!("payload<{ty}>({}, {})", self.operand(whole), field.offset)
            }
            Operand::Item(items, index) => {
                format!("{}.item[{}]", self.operand(items), self.operand(index))
            }
            Operand::Zeroed(ty) => format!("{}{{}}", self.types.value(ty)),
            Operand::Subslice(parts) => {
                let first = Operand::Item(parts[0].clone().into(), parts[1].clone().into());
                let items = format!("{}.item", self.operand(&parts[0]));
                format!("subslice({}, {})", self.pointer(items, &first), self.list(&parts[1..]))
            }
            Operand::Address(place) => {
                let address = format!("address_of({})", self.operand(place));
                self.pointer(address, place)
            }
            Operand::Deref(reference) => format!("(*{})", self.operand(reference)),
            Operand::Len(slice) => format!("{}.len", self.operand(slice)),
            Operand::Aggregate(ty, fields) => {
                format!("{}::of({})", self.types.value(ty), self.list(fields))
            }
        }
    }
}
