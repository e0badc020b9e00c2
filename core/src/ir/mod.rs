//! A typed description of operators and views, from which a backend prints kernel source.
//!
//! It depends on Rust types alone. Every run-time value is a parameter, numbered in the order in
//! which a [`Visitor`](crate::backend::Visitor) meets them. It is outside the compatibility promise.

mod builder;
mod compare;
mod flow;
mod iteration;
mod method;
mod place;
mod reference;
mod sym;
mod ty;
mod value;

pub use builder::{Builder, Callee};
pub use flow::Exit;
pub use method::{Passing, Receiver};
pub use place::Member;
pub use sym::{Probe, Sym};
pub use ty::{Field, Record, ScalarTy, Ty};

/// Everything traced for one kernel.
#[derive(Debug, Default)]
pub struct Module {
    pub params: Vec<Ty>,
    /// Constant arrays with their bytes.
    pub tables: Vec<(Ty, Vec<u8>)>,
    /// A function comes after those it calls.
    pub functions: Vec<Function>,
    pub faults: Vec<FaultSite>,
}

pub type FunctionId = usize;
pub type ParamId = usize;
pub type Var = usize;
pub type Label = usize;

#[derive(Debug)]
pub struct Function {
    /// The first `arity` of them are the arguments, which are never assigned.
    pub vars: Vec<Ty>,
    pub arity: usize,
    pub body: Vec<Stmt>,
    pub result: Operand,
    pub result_ty: Ty,
}

/// A place where the host would panic.
#[derive(Clone, Copy, Debug)]
pub struct FaultSite {
    pub cause: &'static str,
    pub file: &'static str,
    pub line: u32,
}

/// A value that takes no computing, or a place.
#[derive(Clone, Debug)]
pub enum Operand {
    Unit,
    Literal(ScalarTy, u128),
    Zeroed(Ty),
    Var(Var),
    Param(ParamId),
    Table(usize),
    /// A record's field, numbered in declaration order.
    Field(Box<Operand>, usize),
    /// An item of an array or slice. The index has been checked.
    Item(Box<Operand>, Box<Operand>),
    Len(Box<Operand>),
    /// A slice of an array or slice, by its start and length, which have been checked.
    Subslice(Box<[Operand; 3]>),
    Address(Box<Operand>),
    Deref(Box<Operand>),
    /// A record's fields in declaration order, or an array's items.
    Aggregate(Ty, Vec<Operand>),
}

#[derive(Debug)]
pub enum Stmt {
    Assign(Operand, Operand),
    Compute(Var, Computation),
    If(Operand, Vec<Stmt>, Vec<Stmt>),
    Block(Label, Vec<Stmt>),
    Loop(Vec<Stmt>),
    /// Goes to the end of an enclosing block.
    Break(Label),
    /// Reports one of the module's faults and leaves every function.
    Fault(usize),
}

/// An operation with Rust's release-mode meaning. Division has been checked.
#[derive(Debug)]
pub enum Computation {
    Unary(UnOp, ScalarTy, Operand),
    /// The type is the left operand's.
    Binary(BinOp, ScalarTy, Operand, Operand),
    /// `as`, to the variable's type.
    Cast(ScalarTy, Operand),
    /// The standard library's function of this name, for a number. What would make it panic has
    /// been checked.
    Method(&'static str, Vec<Operand>),
    Select(Operand, Operand, Operand),
    Call(FunctionId, Vec<Operand>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnOp {
    Neg,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    pub fn compares(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }
}

/// The structure of a view or sink, kept whole so that a backend can move its buffers in wide runs.
#[derive(Debug)]
pub enum Node {
    /// A slice parameter.
    Buffer(ParamId),
    Counting {
        start: ParamId,
    },
    Constant {
        value: ParamId,
    },
    Discard {
        item: Ty,
    },
    Map {
        inner: Box<Node>,
        op: FunctionId,
    },
    MapOutput {
        inner: Box<Node>,
        op: FunctionId,
    },
    Zip {
        item: Ty,
        parts: Vec<Node>,
    },
    Window {
        inner: Box<Node>,
        offset: ParamId,
    },
    Rev {
        inner: Box<Node>,
        len: ParamId,
    },
    StepBy {
        inner: Box<Node>,
        step: ParamId,
    },
    Pairs {
        item: Ty,
        inner: Box<Node>,
    },
    WithPrevious {
        item: Ty,
        inner: Box<Node>,
    },
    Rank {
        sorted: Box<Node>,
        queries: Box<Node>,
        goes_before: FunctionId,
        sorted_len: ParamId,
    },
    Chain {
        first: Box<Node>,
        second: Box<Node>,
        seam: ParamId,
    },
    Gather {
        source: Box<Node>,
        indices: Box<Node>,
        source_len: ParamId,
    },
}
