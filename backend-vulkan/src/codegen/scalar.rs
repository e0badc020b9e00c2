//! Operators, casts and atomics. What SPIR-V lacks, or leaves inexact, is a call into `kernels/language`.

use impel_core::kernel::ir::{AtomicOp, BinOp, ScalarTy, Ty, UnOp};
use spirv::{Capability, Decoration, MemorySemantics, Op, Scope};

use super::builder::{Id, Type};
use super::place::{Place, Root};
use super::words::{Data, Word, ZERO, low_bytes};
use super::{Header, Lowering};

pub const WORD: ScalarTy = ScalarTy::unsigned(4);

pub fn is_signed(ty: ScalarTy) -> bool {
    matches!(ty, ScalarTy::Int { signed: true, .. })
}

pub fn is_half(ty: ScalarTy) -> bool {
    matches!(ty, ScalarTy::F16 | ScalarTy::Bf16)
}

/// The type that it is computed in.
pub fn native(ty: ScalarTy) -> Type {
    let bits = 8 * ty.size().max(4) as u32;
    if ty.is_float() { Type::Float(bits) } else { Type::Int(bits) }
}

/// An operation on numbers that are known before the kernel runs.
pub fn fold(op: BinOp, a: i128, b: i128) -> Option<i128> {
    Some(match op {
        BinOp::Add => a.wrapping_add(b),
        BinOp::Sub => a.wrapping_sub(b),
        BinOp::Mul => a.wrapping_mul(b),
        BinOp::Div => a.checked_div(b)?,
        BinOp::Rem => a.checked_rem(b)?,
        BinOp::BitAnd => a & b,
        BinOp::BitOr => a | b,
        BinOp::BitXor => a ^ b,
        BinOp::Shl => a << b,
        BinOp::Shr => a >> b,
        BinOp::Eq => (a == b).into(),
        BinOp::Ne => (a != b).into(),
        BinOp::Lt => (a < b).into(),
        BinOp::Le => (a <= b).into(),
        BinOp::Gt => (a > b).into(),
        BinOp::Ge => (a >= b).into(),
    })
}

/// The number in an integer of up to 64 bits, if it is known.
pub fn known_number(data: &Data) -> Option<i128> {
    let ty = data.ty.scalar();
    let bits = data.bits().filter(|_| !ty.is_float() && ty.size() <= 8)? as i128;
    let unused = if is_signed(ty) { 128 - 8 * ty.size() } else { 0 };
    Some(bits << unused >> unused)
}

/// The instruction for unsigned integers, for signed ones and for floats. `Nop` means that there is none.
fn instructions(op: BinOp) -> [Op; 3] {
    use Op::*;
    match op {
        BinOp::Add => [IAdd, IAdd, FAdd],
        BinOp::Sub => [ISub, ISub, FSub],
        BinOp::Mul => [IMul, IMul, FMul],
        BinOp::Div => [UDiv, Nop, Nop],
        BinOp::Rem => [UMod, Nop, Nop],
        BinOp::BitAnd => [BitwiseAnd; 3],
        BinOp::BitOr => [BitwiseOr; 3],
        BinOp::BitXor => [BitwiseXor; 3],
        BinOp::Shl => [ShiftLeftLogical; 3],
        BinOp::Shr => [ShiftRightLogical, ShiftRightArithmetic, Nop],
        BinOp::Eq => [IEqual, IEqual, FOrdEqual],
        BinOp::Ne => [INotEqual, INotEqual, FUnordNotEqual],
        BinOp::Lt => [ULessThan, SLessThan, FOrdLessThan],
        BinOp::Le => [ULessThanEqual, SLessThanEqual, FOrdLessThanEqual],
        BinOp::Gt => [UGreaterThan, SGreaterThan, FOrdGreaterThan],
        BinOp::Ge => [UGreaterThanEqual, SGreaterThanEqual, FOrdGreaterThanEqual],
    }
}

impl Lowering<'_> {
    /// The words of an integer, with its sign carried to the end of the last.
    fn extended(&mut self, data: &Data) -> Vec<Word> {
        let ty = data.ty.scalar();
        if ty.size() >= 4 || !is_signed(ty) {
            return data.words.clone();
        }
        let unused = Word::Known(32 - 8 * ty.size() as u32);
        let raised = self.code.compute(Op::ShiftLeftLogical, data.words[0], unused);
        vec![self.code.compute(Op::ShiftRightArithmetic, raised, unused)]
    }

    pub fn operand(&mut self, data: &Data) -> Id {
        let mut words = self.extended(data);
        if self.target.hides_floats && data.ty.scalar().is_float() {
            let zero = self.header_word(Header::ZERO);
            words[0] = self.code.compute(Op::BitwiseOr, words[0], zero);
        }
        self.code.join(native(data.ty.scalar()), &words)
    }

    /// The result of an instruction, wrapped to its type.
    pub fn instruction(&mut self, op: Op, ty: ScalarTy, operands: &[Id]) -> Data {
        let computed_in = if ty == ScalarTy::Bool { Type::Bool } else { native(ty) };
        let id = self.code.emit(op, computed_in, operands);
        if matches!(op, Op::FAdd | Op::FSub | Op::FMul) {
            self.code.decorate(id, Decoration::NoContraction, &[]);
        }
        let mut words = self.code.split(computed_in, id);
        words[0] = self.code.get_bytes(words[0], ZERO, ty.size());
        Data::scalar(ty, &words)
    }

    pub fn unary(&mut self, op: UnOp, x: &Data) -> Data {
        let ty = x.ty.scalar();
        match op {
            UnOp::Neg if ty.is_float() => self.call_on_data("float_neg", &[x]),
            UnOp::Neg => self.binary(BinOp::Sub, &Data::known(ty, 0), x),
            UnOp::Not if ty == ScalarTy::Bool => self.binary(BinOp::BitXor, x, &Data::known(ty, 1)),
            UnOp::Not => self.binary(BinOp::BitXor, x, &Data::known(ty, u128::MAX)),
        }
    }

    pub fn binary(&mut self, op: BinOp, a: &Data, b: &Data) -> Data {
        let ty = a.ty.scalar();
        let result = if op.compares() { ScalarTy::Bool } else { ty };
        let b = &if let BinOp::Shl | BinOp::Shr = op {
            let mask = Word::Known(8 * ty.size() as u32 - 1);
            Data::scalar(WORD, &[self.code.compute(Op::BitwiseAnd, b.words[0], mask)])
        } else {
            assert_eq!(a.ty, b.ty, "the operands of {op:?} differ, in {:?}", self.calls);
            b.clone()
        };
        if let Some(number) = known_number(a).zip(known_number(b)).and_then(|(a, b)| fold(op, a, b))
        {
            return Data::known(result, number as u128);
        }
        if is_half(ty) {
            let [a, b] = [a, b].map(|it| self.cast(it, ScalarTy::F32));
            let wide = self.binary(op, &a, &b);
            return self.cast(&wide, result);
        }

        let instruction = instructions(op)[if ty.is_float() { 2 } else { is_signed(ty).into() }];
        let logical = match op {
            BinOp::BitAnd => Some(Op::LogicalAnd),
            BinOp::BitOr => Some(Op::LogicalOr),
            BinOp::BitXor => Some(Op::LogicalNotEqual),
            _ => None,
        };
        match logical {
            Some(logical) if ty == ScalarTy::Bool => {
                let operands = [a, b].map(|it| self.code.flag(it.words[0]));
                self.instruction(logical, ty, &operands)
            }
            Some(_) if ty.size() == 16 => {
                let pairs = a.words.iter().zip(&b.words);
                let words = pairs.map(|(&a, &b)| self.code.compute(instruction, a, b)).collect();
                Data { ty: a.ty.clone(), words }
            }
            _ if instruction == Op::Nop || ty.size() == 16 => {
                let kind = match instruction {
                    Op::Nop if ty.is_float() => "float",
                    Op::Nop => "signed",
                    _ => "wide",
                };
                self.call_on_data(&format!("{kind}_{op:?}").to_lowercase(), &[a, b])
            }
            _ => {
                let operands = [a, b].map(|it| self.operand(it));
                self.instruction(instruction, result, &operands)
            }
        }
    }

    pub fn cast(&mut self, x: &Data, to: ScalarTy) -> Data {
        let (from, example) = (x.ty.scalar(), &Data::known(to, 0));
        let conversion = match (from.is_float(), to.is_float()) {
            _ if from == to => return x.clone(),
            (false, false) => return self.resize(x, to),
            _ if is_half(from) => return self.call_on_data("from_half", &[x, example]),
            _ if is_half(to) => return self.call_on_data("to_half", &[x, example]),
            (true, false) => return self.call_on_data("saturate", &[x, example]),
            _ if from.size() == 16 => return self.call_on_data("wide_to_float", &[x, example]),
            (true, true) => Op::FConvert,
            _ if is_signed(from) => Op::ConvertSToF,
            _ => Op::ConvertUToF,
        };
        let operand = self.operand(x);
        self.instruction(conversion, to, &[operand])
    }

    fn resize(&mut self, x: &Data, to: ScalarTy) -> Data {
        if let Some(number) = known_number(x) {
            return Data::known(to, number as u128);
        }
        let (mut words, len) = (self.extended(x), to.size().div_ceil(4));
        let fill = if is_signed(x.ty.scalar()) && len > words.len() {
            self.code.compute(Op::ShiftRightArithmetic, words[words.len() - 1], Word::Known(31))
        } else {
            ZERO
        };
        words.resize(len, fill);
        words[0] = self.code.compute(Op::BitwiseAnd, words[0], Word::Known(low_bytes(to.size())));
        Data::scalar(to, &words)
    }

    /// A relaxed atomic of the hardware's. It gives what the place held.
    pub fn atomic(&mut self, op: AtomicOp, place: &Place, value: &Data, expected: &Data) -> Data {
        let own = place.ty.scalar();
        let ty = if op == AtomicOp::Add { own } else { ScalarTy::unsigned(own.size()) };
        match ty {
            ScalarTy::F32 => self.code.require(Capability::AtomicFloat32AddEXT),
            ScalarTy::F64 => self.code.require(Capability::AtomicFloat64AddEXT),
            _ if ty.size() == 8 => self.code.require(Capability::Int64Atomics),
            _ => {}
        }
        let is_shared = matches!(place.root, Root::Variable(..));
        let scope =
            self.code.number(if is_shared { Scope::Workgroup } else { Scope::QueueFamily } as u32);
        let (pointer, relaxed) =
            (self.pointer(place, 0, native(ty), ty.size()).0, self.code.number(0));
        let [value, expected] = [value, expected].map(|it| self.code.join(native(ty), &it.words));
        let (instruction, rest) = match op {
            AtomicOp::Load => (Op::AtomicLoad, vec![]),
            AtomicOp::Store => {
                self.code.act(Op::AtomicStore, &[pointer, scope, relaxed, value]);
                return Data::zeroed(&place.ty);
            }
            AtomicOp::Add if ty.is_float() => (Op::AtomicFAddEXT, vec![value]),
            AtomicOp::Add => (Op::AtomicIAdd, vec![value]),
            AtomicOp::Swap => (Op::AtomicExchange, vec![value]),
            AtomicOp::And => (Op::AtomicAnd, vec![value]),
            AtomicOp::Or => (Op::AtomicOr, vec![value]),
            AtomicOp::Xor => (Op::AtomicXor, vec![value]),
            AtomicOp::Min if is_signed(own) => (Op::AtomicSMin, vec![value]),
            AtomicOp::Min => (Op::AtomicUMin, vec![value]),
            AtomicOp::Max if is_signed(own) => (Op::AtomicSMax, vec![value]),
            AtomicOp::Max => (Op::AtomicUMax, vec![value]),
            AtomicOp::CompareExchange => {
                (Op::AtomicCompareExchange, vec![relaxed, value, expected])
            }
            AtomicOp::Nand => unreachable!("SPIR-V has none"),
        };
        let old =
            self.instruction(instruction, ty, &[&[pointer, scope, relaxed], &rest[..]].concat());
        Data { ty: Ty::Scalar(own), ..old }
    }

    /// Orders this thread's use of buffers for all the device, or else waits for the threads of a smaller
    /// scope and orders their use of shared memory.
    pub fn barrier(&mut self, scope: Scope) {
        use MemorySemantics as Semantics;
        let order =
            Semantics::ACQUIRE_RELEASE | Semantics::MAKE_AVAILABLE | Semantics::MAKE_VISIBLE;
        let threads = self.code.number(scope as u32);
        if scope == Scope::QueueFamily {
            let semantics = self.code.number((order | Semantics::UNIFORM_MEMORY).bits());
            self.code.act(Op::MemoryBarrier, &[threads, semantics]);
        } else {
            let semantics = self.code.number((order | Semantics::WORKGROUP_MEMORY).bits());
            self.code.act(Op::ControlBarrier, &[threads, threads, semantics]);
        }
    }
}
