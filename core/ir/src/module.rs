use std::sync::atomic::Ordering;

use crate::{Field, FunctionId, Method, Node, ParamId, ScalarTy, Ty};

/// A position in [`Function::vars`].
pub type Var = usize;
/// Tells a [`Stmt::Block`] from the others of its function.
pub type Label = usize;

/// Everything traced for one kernel. It depends on Rust types alone, and on no value.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// What the backend asked to have traced, under its own names.
    pub arguments: Vec<(&'static str, Argument)>,
    /// The values that a launch passes, which are laid out as [`Ty::in_sequence`] says.
    pub params: Vec<Ty>,
    /// Constant arrays, with their bytes.
    pub tables: Vec<(Ty, Vec<u8>)>,
    /// A function comes after those that it calls, so there is no recursion.
    pub functions: Vec<Function>,
    /// The places where the host would panic.
    pub faults: Vec<FaultSite>,
    /// Whether some loop's length depends on values, so that what a fault leaves behind could make it endless.
    pub has_open_loop: bool,
}

impl Module {
    /// It panics if none has this name.
    pub fn argument(&self, name: &str) -> &Argument {
        let found = self.arguments.iter().find(|(own, _)| *own == name);
        &found.unwrap_or_else(|| panic!("no argument is named {name}")).1
    }
}

/// One of the things that a kernel is given.
#[derive(Clone, Debug)]
pub enum Argument {
    /// An input or an output.
    View(Node),
    /// An operator.
    Operator(FunctionId),
    /// A plain value.
    Value(ParamId),
}

/// An operator, or a device function that one calls.
#[derive(Clone, Debug)]
pub struct Function {
    /// The type of each variable. Nothing reads one before it is assigned.
    pub vars: Vec<Ty>,
    /// How many of those are arguments, which come first and are never assigned.
    pub arity: usize,
    /// What it does.
    pub body: Vec<Stmt>,
    /// What it gives when the body ends.
    pub result: Operand,
    /// The type of that.
    pub result_ty: Ty,
}

impl Function {
    /// Adds a variable.
    pub fn declare(&mut self, ty: Ty) -> Var {
        self.vars.push(ty);
        self.vars.len() - 1
    }
}

/// A place in the user's source where the host would panic.
#[derive(Clone, Copy, Debug)]
pub struct FaultSite {
    /// What went wrong.
    pub cause: &'static str,
    /// The source file.
    pub file: &'static str,
    /// The line in that file.
    pub line: u32,
}

/// A value that takes no computing, or a place.
#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    /// `()`.
    Unit,
    /// A scalar, by its bits.
    Literal(ScalarTy, u128),
    /// The value whose bytes are all zero.
    Zeroed(Ty),
    /// A variable of the function.
    Var(Var),
    /// A value that the launch passes.
    Param(ParamId),
    /// One of [`Module::tables`].
    Table(usize),
    /// A record's field, numbered in declaration order.
    Field(Box<Operand>, usize),
    /// A field of one [variant](crate::Record::variants) of an enum that is an element.
    Payload(Box<Operand>, Box<Field>),
    /// An item of an array or slice. The index has been checked.
    Item(Box<Operand>, Box<Operand>),
    /// The length of a slice.
    Len(Box<Operand>),
    /// A slice of an array or slice, by its start and length, which have been checked.
    Subslice(Box<[Operand; 3]>),
    /// A reference to a place.
    Address(Box<Operand>),
    /// The place that a reference points to.
    Deref(Box<Operand>),
    /// A record's fields in declaration order, or an array's items.
    Aggregate(Ty, Vec<Operand>),
}

/// The operands within one, borrowed as it is.
macro_rules! inner_operands {
    ($operand:expr, $iter:ident) => {
        match $operand {
            Operand::Field(inner, _)
            | Operand::Payload(inner, _)
            | Operand::Len(inner)
            | Operand::Address(inner)
            | Operand::Deref(inner) => vec![inner],
            Operand::Item(items, index) => vec![items, index],
            Operand::Subslice(parts) => parts.$iter().collect(),
            Operand::Aggregate(_, parts) => parts.$iter().collect(),
            _ => Vec::new(),
        }
    };
}

impl Operand {
    /// It, and then all those within it.
    pub fn flatten(&self) -> Vec<&Self> {
        let inner: Vec<&Self> = inner_operands!(self, iter);
        [self].into_iter().chain(inner.into_iter().flat_map(Self::flatten)).collect()
    }

    #[cfg(feature = "passes")]
    pub(crate) fn replace_index(&mut self, old: &Self, new: &Self) {
        if let Self::Item(_, index) = self
            && **index == *old
        {
            **index = new.clone();
        }
        let inner: Vec<&mut Self> = inner_operands!(self, iter_mut);
        inner.into_iter().for_each(|operand| operand.replace_index(old, new));
    }
}

/// A step of a function.
#[derive(Clone, Debug)]
pub enum Stmt {
    /// Gives a place a value, which may be made of what the place held.
    Assign(Operand, Operand),
    /// Gives a variable a result.
    Compute(Var, Computation),
    /// Runs the first list if the condition holds, and else the second.
    If(Operand, Vec<Stmt>, Vec<Stmt>),
    /// Runs a list, which a `Break` may cut short.
    Block(Label, Vec<Stmt>),
    /// Runs a list again and again.
    Loop(Vec<Stmt>),
    /// Goes to the end of an enclosing block.
    Break(Label),
    /// Reports a fault, marks the thread as faulted, and makes the function give zeroes at once.
    Fault(Fault),
    /// Makes the function give zeroes at once if the thread has faulted. It follows each call that
    /// may fault or loop, so that a fault leaves every function.
    Unwind,
}

impl Stmt {
    /// The place that it gives a value to.
    pub fn target(&self) -> Option<Operand> {
        match self {
            Self::Assign(place, _) => Some(place.clone()),
            Self::Compute(var, _) => Some(Operand::Var(*var)),
            _ => None,
        }
    }

    /// Its operands, [flattened](Operand::flatten), but not those of the statements within it.
    pub fn operands(&self) -> Vec<&Operand> {
        let outermost = match self {
            Self::Assign(a, b) | Self::Fault(Fault::BadIndex(a, b)) => vec![a, b],
            Self::Compute(_, computation) => computation.operands(),
            Self::If(condition, ..) => vec![condition],
            _ => Vec::new(),
        };
        outermost.into_iter().flat_map(Operand::flatten).collect()
    }

    /// Shows `visit` each statement of a list, and after each those within it.
    pub fn walk<'a>(list: &'a [Stmt], visit: &mut dyn FnMut(&'a Stmt)) {
        for stmt in list {
            visit(stmt);
            match stmt {
                Self::If(_, then, otherwise) => {
                    Self::walk(then, visit);
                    Self::walk(otherwise, visit);
                }
                Self::Block(_, body) | Self::Loop(body) => Self::walk(body, visit),
                _ => {}
            }
        }
    }
}

/// What a [`Stmt::Fault`] reports.
#[derive(Clone, Debug)]
pub enum Fault {
    /// One of [`Module::faults`].
    Site(usize),
    /// An index, and the length that it is not below.
    BadIndex(Operand, Operand),
}

/// An operation with Rust's release-mode meaning. What would make it panic has been checked.
#[derive(Clone, Debug)]
pub enum Computation {
    /// Of a scalar of this type.
    Unary(UnOp, ScalarTy, Operand),
    /// Of two scalars of this type. Only a shift takes an integer of any type on its right.
    Binary(BinOp, ScalarTy, Operand, Operand),
    /// `as`, from this type to the variable's.
    Cast(ScalarTy, Operand),
    /// A function of the standard library's, of this number type.
    Method(Method, ScalarTy, Vec<Operand>),
    /// The second operand if the first holds, and else the third.
    Select(Operand, Operand, Operand),
    /// The result of a function.
    Call(FunctionId, Vec<Operand>),
    /// Changes a place in a buffer in one step, and gives what it held. The operands are the place, a
    /// value, and what a `CompareExchange` expects. All have this type, and one that is not needed is zero.
    Atomic(AtomicOp, ScalarTy, Ordering, [Operand; 3]),
}

/// What a [`Computation::Atomic`] does. Floats have the first three, and `Store` may give anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names are those of Rust's methods")]
pub enum AtomicOp {
    Load,
    Store,
    Add,
    Swap,
    And,
    Nand,
    Or,
    Xor,
    Min,
    Max,
    CompareExchange,
}

impl Computation {
    /// Its operands, in order.
    pub fn operands(&self) -> Vec<&Operand> {
        match self {
            Self::Unary(.., x) | Self::Cast(_, x) => vec![x],
            Self::Binary(.., a, b) => vec![a, b],
            Self::Select(condition, yes, no) => vec![condition, yes, no],
            Self::Method(.., operands) | Self::Call(_, operands) => operands.iter().collect(),
            Self::Atomic(.., operands) => operands.iter().collect(),
        }
    }

    /// The type that it computes in, unless it only passes values on.
    pub fn scalar(&self) -> Option<ScalarTy> {
        match self {
            Self::Unary(_, ty, _)
            | Self::Binary(_, ty, ..)
            | Self::Cast(ty, _)
            | Self::Method(_, ty, _)
            | Self::Atomic(_, ty, ..) => Some(*ty),
            Self::Select(..) | Self::Call(..) => None,
        }
    }
}

/// `-` or `!`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names are Rust's")]
pub enum UnOp {
    Neg,
    Not,
}

/// One of Rust's operators on two scalars.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names are Rust's")]
pub enum BinOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl BinOp {
    /// Whether it gives a `bool`, whatever its operands.
    pub fn compares(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }
}
