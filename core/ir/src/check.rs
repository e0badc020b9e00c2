//! The type checker. A fault in the macros or in a pass then gives an error, and not a wrong kernel.

use std::fmt;

use crate::{
    Argument, AtomicOp, BinOp, Class, Computation, Fault, Field, Function, FunctionId, Label,
    Module, Neighbour, Node, Operand, ParamId, ScalarTy, Stmt, Ty, UnOp,
};

/// What is wrong with a module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypeError(String);

impl fmt::Display for TypeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for TypeError {}

type Result<T = ()> = std::result::Result<T, TypeError>;

macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(TypeError(format!($($message)+)));
        }
    };
}

fn same(found: &Ty, wanted: &Ty) -> Result {
    require!(found == wanted, "found {found:?} where {wanted:?} is needed");
    Ok(())
}

fn nth<'a, T>(list: &'a [T], index: usize, what: &str) -> Result<&'a T> {
    list.get(index).ok_or_else(|| TypeError(format!("there is no {what} {index}")))
}

/// The type is a record, with fields of these types.
fn has_fields(ty: &Ty, fields: &[Ty]) -> Result {
    let fits = matches!(ty, Ty::Record(_)) && ty.parts().map(|(_, field)| field).eq(fields);
    require!(fits, "{ty:?} is no tuple of {fields:?}");
    Ok(())
}

/// A record's fields are aligned, and lie apart within it.
fn well_formed(ty: &Ty) -> Result {
    match ty {
        Ty::Scalar(ScalarTy::Int { bits, .. }) => {
            require!([8, 16, 32, 64, 128].contains(bits), "no integer has {bits} bits");
        }
        Ty::Array(inner, _) | Ty::Slice(inner) | Ty::Ref(inner) => well_formed(inner)?,
        Ty::Record(record) => {
            let (mut fields, mut end) = (Vec::from_iter(ty.parts()), 0);
            fields.sort_by_key(|&(offset, field)| (offset, field.size()));
            for (offset, field) in fields {
                well_formed(field)?;
                let is_aligned = offset % field.align() == 0 && field.align() <= ty.align();
                require!(is_aligned && offset >= end, "a field of {ty:?} is misplaced");
                require!(field.is_element() || !record.is_element, "{ty:?} is no element");
                end = offset + field.size();
            }
            require!(end <= ty.size(), "a field of {ty:?} lies past its end");
            for Field { offset, ty: field, .. } in ty.variants().iter().flat_map(|it| &it.fields) {
                well_formed(field)?;
                let is_aligned = offset % field.align() == 0 && field.align() <= ty.align();
                require!(
                    is_aligned && offset + field.size() <= ty.size(),
                    "a variant of {ty:?} is misplaced"
                );
            }
        }
        Ty::Unit | Ty::Scalar(_) => {}
    }
    Ok(())
}

impl Module {
    /// Proves that every type, function and argument is well formed.
    pub fn check(&self) -> Result {
        self.params.iter().try_for_each(well_formed)?;
        for (ty, bytes) in &self.tables {
            well_formed(ty)?;
            require!(ty.is_element() && ty.size() == bytes.len(), "a table is no {ty:?}");
        }
        for (id, function) in self.functions.iter().enumerate() {
            let checked = Checker { module: self, id, function, labels: Vec::new() }.check();
            checked.map_err(|error| TypeError(format!("in function {id}: {error}")))?;
        }
        self.arguments.iter().try_for_each(|(name, argument)| {
            let checked = match argument {
                Argument::View(node) => self.item_of(node).map(drop),
                Argument::Operator(id) => nth(&self.functions, *id, "function").map(drop),
                Argument::Value(param) => nth(&self.params, *param, "parameter").map(drop),
            };
            checked.map_err(|error| TypeError(format!("in {name}: {error}")))
        })
    }

    /// The type of the items that a node gives or takes.
    pub fn item_of(&self, node: &Node) -> Result<Ty> {
        let param = |id: &ParamId| nth(&self.params, *id, "parameter");
        let length = |id| same(param(id)?, &Ty::USIZE);
        let item = match node {
            Node::Buffer(id) => match param(id)? {
                Ty::Slice(item) => Ty::clone(item),
                other => return Err(TypeError(format!("a buffer is no {other:?}"))),
            },
            Node::Counting { start } => {
                let ty = param(start)?;
                require!(matches!(ty, Ty::Scalar(ScalarTy::Int { .. })), "{ty:?} cannot count");
                ty.clone()
            }
            Node::Constant { value } => param(value)?.clone(),
            Node::Discard { item } => item.clone(),
            Node::Map { inner, op } => self.result_of(*op, &[self.item_of(inner)?])?.clone(),
            Node::MapOutput { inner, op } => {
                let item = nth(&nth(&self.functions, *op, "function")?.vars, 0, "variable")?;
                same(self.result_of(*op, std::slice::from_ref(item))?, &self.item_of(inner)?)?;
                item.clone()
            }
            Node::Zip { item, parts } => {
                let fields = parts.iter().map(|part| self.item_of(part));
                has_fields(item, &fields.collect::<Result<Vec<_>>>()?).map(|()| item.clone())?
            }
            Node::Window { inner, offset: by }
            | Node::Rev { inner, len: by }
            | Node::StepBy { inner, step: by } => length(by).and(self.item_of(inner))?,
            Node::Pairs { item, inner, with } => {
                let fields = [self.item_of(inner)?, self.item_of(inner)?, Ty::BOOL];
                let count = if *with == Neighbour::Previous { 3 } else { 2 };
                has_fields(item, &fields[..count]).map(|()| item.clone())?
            }
            Node::Rank { sorted, queries, goes_before, sorted_len } => {
                let pair = self.item_of(queries)?;
                require!(pair.part_count() == 2, "{pair:?} is no query with its bounds");
                has_fields(pair.part(0).1, &[Ty::USIZE, Ty::USIZE])?;
                let operands = [self.item_of(sorted)?, pair.part(1).1.clone()];
                same(self.result_of(*goes_before, &operands)?, &Ty::BOOL)?;
                length(sorted_len).map(|()| Ty::USIZE)?
            }
            Node::Chain { first, second, seam } => {
                let item = self.item_of(first)?;
                same(&self.item_of(second)?, &item).and(length(seam)).map(|()| item)?
            }
            Node::Repeat { inner, stretches } => {
                has_fields(&self.item_of(stretches)?, &[Ty::USIZE; 3])?;
                self.item_of(inner)?
            }
            Node::Gather { source, indices, source_len } => {
                let index = self.item_of(indices)?;
                let is_index = matches!(index, Ty::Scalar(ScalarTy::Int { bits: ..=64, .. }));
                require!(is_index, "{index:?} is no index");
                length(source_len).and(self.item_of(source))?
            }
        };
        require!(item.is_element(), "{item:?} is no element");
        well_formed(&item).map(|()| item)
    }

    /// The type of an operand of one of the module's functions.
    pub fn type_of(&self, function: &Function, operand: &Operand) -> Result<Ty> {
        let type_of = |operand| self.type_of(function, operand);
        let item_of = |items| match type_of(items)? {
            Ty::Array(item, _) | Ty::Slice(item) => Ok(*item),
            other => Err(TypeError(format!("{other:?} has no items"))),
        };
        Ok(match operand {
            Operand::Unit => Ty::Unit,
            Operand::Literal(ty, bits) => {
                let width = if *ty == ScalarTy::Bool { 1 } else { 8 * ty.size() as u32 };
                require!(bits.unbounded_shr(width) == 0, "{bits} is no {ty:?}");
                Ty::Scalar(*ty)
            }
            Operand::Zeroed(ty) => ty.clone(),
            Operand::Var(var) => nth(&function.vars, *var, "variable")?.clone(),
            Operand::Param(param) => nth(&self.params, *param, "parameter")?.clone(),
            Operand::Table(table) => nth(&self.tables, *table, "table")?.0.clone(),
            Operand::Field(whole, field) => match type_of(whole)? {
                Ty::Record(record) => nth(&record.fields, *field, "field")?.ty.clone(),
                other => return Err(TypeError(format!("{other:?} has no fields"))),
            },
            Operand::Payload(whole, field) => {
                let whole = type_of(whole)?;
                let has = whole.variants().iter().any(|variant| variant.fields.contains(field));
                require!(has && whole.is_element(), "{whole:?} has no {field:?}");
                field.ty.clone()
            }
            Operand::Item(items, index) => {
                same(&type_of(index)?, &Ty::USIZE).and(item_of(items))?
            }
            Operand::Len(slice) => {
                require!(matches!(type_of(slice)?, Ty::Slice(_)), "{slice:?} is no slice");
                Ty::USIZE
            }
            Operand::Subslice(parts) => {
                let [items, start, len] = &**parts;
                same(&type_of(start)?, &Ty::USIZE).and(same(&type_of(len)?, &Ty::USIZE))?;
                let is_slice = matches!(type_of(items)?, Ty::Slice(_));
                require!(is_slice || self.root(function, items).is_some(), "{items:?} is no place");
                Ty::Slice(item_of(items)?.into())
            }
            Operand::Address(place) => {
                require!(self.root(function, place).is_some(), "{place:?} is no place");
                Ty::Ref(type_of(place)?.into())
            }
            Operand::Deref(reference) => match type_of(reference)? {
                Ty::Ref(target) => *target,
                other => return Err(TypeError(format!("{other:?} is no reference"))),
            },
            Operand::Aggregate(ty, parts) => {
                let is_whole = matches!(ty, Ty::Unit | Ty::Array(..) | Ty::Record(_));
                require!(is_whole && ty.part_count() == parts.len(), "{ty:?} has other parts");
                let mut pairs = parts.iter().zip(ty.parts());
                pairs.try_for_each(|(part, (_, wanted))| same(&type_of(part)?, wanted))?;
                ty.clone()
            }
        })
    }

    /// The variable, parameter or table that holds a place, or else the `Deref` or slice's `Item`
    /// that does. An operand that is no place has none.
    pub fn root<'a>(&self, function: &Function, place: &'a Operand) -> Option<&'a Operand> {
        match place {
            Operand::Var(_) | Operand::Param(_) | Operand::Table(_) | Operand::Deref(_) => {
                Some(place)
            }
            Operand::Item(items, _)
                if matches!(self.type_of(function, items), Ok(Ty::Slice(_))) =>
            {
                Some(place)
            }
            Operand::Field(whole, _) | Operand::Payload(whole, _) | Operand::Item(whole, _) => {
                self.root(function, whole)
            }
            _ => None,
        }
    }

    fn result_of(&self, id: FunctionId, operands: &[Ty]) -> Result<&Ty> {
        let function = nth(&self.functions, id, "function")?;
        let fits = function.vars.get(..function.arity) == Some(operands);
        require!(fits, "function {id} does not take {operands:?}");
        Ok(&function.result_ty)
    }
}

struct Checker<'a> {
    module: &'a Module,
    id: FunctionId,
    function: &'a Function,
    /// Those of the enclosing blocks.
    labels: Vec<Label>,
}

impl Checker<'_> {
    fn check(mut self) -> Result {
        let Function { vars, arity, body, result, result_ty } = self.function;
        require!(*arity <= vars.len(), "there are more arguments than variables");
        vars.iter().chain([result_ty]).try_for_each(well_formed)?;
        self.list(body).and_then(|()| self.expect(result, result_ty))
    }

    fn type_of(&self, operand: &Operand) -> Result<Ty> {
        self.module.type_of(self.function, operand)
    }

    fn expect(&self, operand: &Operand, wanted: &Ty) -> Result {
        same(&self.type_of(operand)?, wanted)
    }

    fn assignable(&self, place: &Operand) -> Result<Ty> {
        let is_writable = match self.module.root(self.function, place) {
            Some(Operand::Var(var)) => *var >= self.function.arity,
            Some(Operand::Param(_) | Operand::Table(_)) | None => false,
            Some(_) => true,
        };
        require!(is_writable, "{place:?} cannot be assigned");
        self.type_of(place)
    }

    fn list(&mut self, list: &[Stmt]) -> Result {
        list.iter().try_for_each(|stmt| match stmt {
            Stmt::Assign(place, value) => self.expect(value, &self.assignable(place)?),
            Stmt::Compute(var, computation) => {
                self.computation(computation, &self.assignable(&Operand::Var(*var))?)
            }
            Stmt::If(condition, then, otherwise) => {
                self.expect(condition, &Ty::BOOL).and(self.list(then)).and(self.list(otherwise))
            }
            Stmt::Block(label, body) => {
                require!(!self.labels.contains(label), "two nested blocks are labelled {label}");
                self.labels.push(*label);
                self.list(body).map(|()| _ = self.labels.pop())
            }
            Stmt::Loop(body) => self.list(body),
            Stmt::Break(label) => {
                require!(self.labels.contains(label), "no enclosing block is labelled {label}");
                Ok(())
            }
            Stmt::Fault(Fault::Site(site)) => nth(&self.module.faults, *site, "site").map(drop),
            Stmt::Fault(Fault::BadIndex(index, len)) => {
                self.expect(index, &Ty::USIZE).and(self.expect(len, &Ty::USIZE))
            }
            Stmt::Unwind => Ok(()),
        })
    }

    fn computation(&self, computation: &Computation, result: &Ty) -> Result {
        use BinOp::*;
        let operands = computation.operands().into_iter().map(|operand| self.type_of(operand));
        let operands = operands.collect::<Result<Vec<_>>>()?;
        let is = |index: usize, ty: ScalarTy| operands[index] == Ty::Scalar(ty);
        let gives = |ty: ScalarTy| *result == Ty::Scalar(ty);
        let fits = match *computation {
            Computation::Unary(op, ty, _) => {
                let has_op = if op == UnOp::Neg { ty != ScalarTy::Bool } else { !ty.is_float() };
                has_op && is(0, ty) && gives(ty)
            }
            Computation::Binary(Shl | Shr, ty, ..) => {
                let by_integer = matches!(operands[1], Ty::Scalar(ScalarTy::Int { .. }));
                Class::Int.contains(ty) && by_integer && is(0, ty) && gives(ty)
            }
            Computation::Binary(op, ty, ..) => {
                let has_op = match op {
                    Add | Sub | Mul | Div | Rem => ty != ScalarTy::Bool && gives(ty),
                    BitAnd | BitOr | BitXor => !ty.is_float() && gives(ty),
                    _ => gives(ScalarTy::Bool),
                };
                has_op && is(0, ty) && is(1, ty)
            }
            Computation::Cast(from, _) => {
                is(0, from) && matches!(result, Ty::Scalar(to) if *to != ScalarTy::Bool)
            }
            Computation::Method(method, ty, _) => {
                let signature = method.signature();
                let mut pairs = signature.parameters.iter().zip(&operands);
                signature.class.contains(ty)
                    && signature.parameters.len() == operands.len()
                    && pairs.all(|(role, operand)| role.admits(ty, operand))
                    && signature.result.admits(ty, result)
            }
            Computation::Atomic(op, ty, _, [ref place, ..]) => {
                let has_op = match ty {
                    ScalarTy::F32 | ScalarTy::F64 => {
                        matches!(op, AtomicOp::Load | AtomicOp::Store | AtomicOp::Add)
                    }
                    _ => matches!(ty, ScalarTy::Int { bits: 32 | 64, .. }),
                };
                self.assignable(place)?;
                has_op && (0..3).all(|index| is(index, ty)) && gives(ty)
            }
            Computation::Select(..) => {
                is(0, ScalarTy::Bool) && operands[1] == *result && operands[2] == *result
            }
            Computation::Call(callee, _) => {
                require!(callee < self.id, "function {callee} does not come before its caller");
                self.module.result_of(callee, &operands)? == result
            }
        };
        require!(fits, "{computation:?} does not take {operands:?} to {result:?}");
        Ok(())
    }
}
