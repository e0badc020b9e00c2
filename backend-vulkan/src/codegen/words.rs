//! Every value is the 32-bit words that it would fill in memory. So any type can be moved, an enum's
//! variants overlap as they do on the host, and no arithmetic needs a narrow integer.

use impel_core::kernel::ir::{ScalarTy, Ty};
use spirv::{Op, StorageClass};

use super::builder::{Builder, Id, Type, U32, U64};

/// A word stays in the form that it was computed in, until another is needed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Word {
    Known(u32),
    Bits(Id),
    /// A boolean, as 0 or 1.
    Flag(Id),
    Float(Id),
    /// The halves of a 64-bit integer.
    Low(Id),
    High(Id),
    /// A word of a variable that does not change while this is in use.
    Stored(Id, u32),
}

pub const ZERO: Word = Word::Known(0);

/// The bytes of the last word that lie past the type's size are zero.
#[derive(Clone, Debug)]
pub struct Data {
    pub ty: Ty,
    pub words: Vec<Word>,
}

impl Data {
    pub fn zeroed(ty: &Ty) -> Self {
        Self { ty: ty.clone(), words: vec![ZERO; ty.size().div_ceil(4)] }
    }

    pub fn scalar(ty: ScalarTy, words: &[Word]) -> Self {
        Self { ty: Ty::Scalar(ty), words: words.into() }
    }

    /// It keeps as many of the bits as fit.
    pub fn known(ty: ScalarTy, bits: u128) -> Self {
        let word = |at| Word::Known((bits >> (32 * at)) as u32 & low_bytes(ty.size()));
        Self { ty: Ty::Scalar(ty), words: (0..ty.size().div_ceil(4)).map(word).collect() }
    }

    /// Those of a scalar, if they are known before the kernel runs.
    pub fn bits(&self) -> Option<u128> {
        self.words.iter().try_rfold(0, |bits, word| match word {
            Word::Known(word) => Some(bits << 32 | u128::from(*word)),
            _ => None,
        })
    }
}

pub fn low_bytes(count: usize) -> u32 {
    u32::MAX >> (32 - 8 * count.min(4))
}

impl Builder {
    pub fn bits(&mut self, word: Word) -> Id {
        match word {
            Word::Known(bits) => self.number(bits),
            Word::Bits(id) => id,
            Word::Flag(id) => {
                let operands = [id, self.number(1), self.number(0)];
                self.emit(Op::Select, U32, &operands)
            }
            Word::Float(id) => self.emit(Op::Bitcast, U32, &[id]),
            Word::Stored(variable, at) => {
                let (pointer, at) = (self.pointer(StorageClass::Function, U32), self.number(at));
                let pointer = self.emit(Op::AccessChain, pointer, &[variable, at]);
                self.emit(Op::Load, U32, &[pointer])
            }
            Word::Low(id) => self.emit(Op::UConvert, U32, &[id]),
            Word::High(id) => {
                let halves = self.emit(Op::Bitcast, Type::Vector(2), &[id]);
                self.emit(Op::CompositeExtract, U32, &[halves, 1])
            }
        }
    }

    pub fn flag(&mut self, word: Word) -> Id {
        match word {
            Word::Known(bits) => self.constant(Type::Bool, bits.into()),
            Word::Flag(id) => id,
            _ => {
                let operands = [self.bits(word), self.number(0)];
                self.emit(Op::INotEqual, Type::Bool, &operands)
            }
        }
    }

    /// The words as one value of a type of their size.
    pub fn join(&mut self, ty: Type, words: &[Word]) -> Id {
        let id = match (ty, words) {
            (Type::Bool, &[word]) => return self.flag(word),
            (Type::Float(_), &[Word::Float(id)]) => return id,
            (Type::Float(_), &[Word::Known(bits)]) => return self.constant(ty, bits.into()),
            (_, &[Word::Known(low), Word::Known(high)]) => {
                return self.constant(ty, u64::from(high) << 32 | u64::from(low));
            }
            (_, &[word]) => self.bits(word),
            (_, &[Word::Low(id), Word::High(other)]) if id == other => id,
            (_, &[low, ZERO]) => {
                let low = self.bits(low);
                self.emit(Op::UConvert, U64, &[low])
            }
            _ => {
                let ids = Vec::from_iter(words.iter().map(|&word| self.bits(word)));
                let all = self.emit(Op::CompositeConstruct, Type::Vector(ids.len() as u32), &ids);
                return if ids.len() == 2 { self.emit(Op::Bitcast, ty, &[all]) } else { all };
            }
        };
        match ty {
            Type::Float(_) => self.emit(Op::Bitcast, ty, &[id]),
            Type::Int(..32) => self.emit(Op::UConvert, ty, &[id]),
            _ => id,
        }
    }

    /// The inverse of [`join`](Self::join).
    pub fn split(&mut self, ty: Type, id: Id) -> Vec<Word> {
        match ty {
            Type::Bool => vec![Word::Flag(id)],
            Type::Float(32) => vec![Word::Float(id)],
            Type::Float(_) => {
                let bits = self.emit(Op::Bitcast, U64, &[id]);
                self.split(U64, bits)
            }
            Type::Int(64) => vec![Word::Low(id), Word::High(id)],
            Type::Int(..32) => vec![Word::Bits(self.emit(Op::UConvert, U32, &[id]))],
            Type::Vector(len) => (0..len)
                .map(|at| Word::Bits(self.emit(Op::CompositeExtract, U32, &[id, at])))
                .collect(),
            _ => vec![Word::Bits(id)],
        }
    }

    /// An operation on two words. It takes no instruction where the result is plain.
    pub fn compute(&mut self, op: Op, a: Word, b: Word) -> Word {
        use Word::{Flag, Known};
        match (op, a, b) {
            (Op::IAdd, Known(a), Known(b)) => Known(a.wrapping_add(b)),
            (Op::IMul, Known(a), Known(b)) => Known(a.wrapping_mul(b)),
            (Op::BitwiseAnd, Known(a), Known(b)) => Known(a & b),
            (Op::BitwiseOr, Known(a), Known(b)) => Known(a | b),
            (Op::ShiftLeftLogical, Known(a), Known(b)) => Known(a << b),
            (Op::ShiftRightLogical, Known(a), Known(b)) => Known(a >> b),
            (Op::BitwiseAnd, _, ZERO) | (Op::BitwiseAnd, ZERO, _) => ZERO,
            (Op::BitwiseAnd, Flag(_), Known(mask)) if mask & 1 == 1 => a,
            (Op::IAdd | Op::BitwiseOr, ZERO, _) => b,
            (Op::IAdd | Op::BitwiseOr | Op::ShiftLeftLogical | Op::ShiftRightLogical, _, ZERO)
            | (Op::BitwiseAnd, _, Known(u32::MAX))
            | (Op::IMul, _, Known(1)) => a,
            _ => {
                let operands = [self.bits(a), self.bits(b)];
                Word::Bits(self.emit(op, U32, &operands))
            }
        }
    }

    /// The `count` bytes of a word that start at bit `shift`.
    pub fn get_bytes(&mut self, word: Word, shift: Word, count: usize) -> Word {
        let lowered = self.compute(Op::ShiftRightLogical, word, shift);
        self.compute(Op::BitwiseAnd, lowered, Word::Known(low_bytes(count)))
    }

    /// The words of the `size` bytes at an offset.
    pub fn extract(&mut self, words: &[Word], offset: usize, size: usize) -> Vec<Word> {
        let skipped = offset % 4;
        let word = |done: usize| {
            let (at, count) = ((offset + done) / 4, (size - done).min(4));
            let low = self.get_bytes(words[at], Word::Known(8 * skipped as u32), count);
            if skipped + count <= 4 {
                return low;
            }
            let rest = self.get_bytes(words[at + 1], ZERO, skipped + count - 4);
            let high =
                self.compute(Op::ShiftLeftLogical, rest, Word::Known(32 - 8 * skipped as u32));
            self.compute(Op::BitwiseOr, low, high)
        };
        (0..size).step_by(4).map(word).collect()
    }

    /// Puts a part at an offset where the bytes are still zero.
    pub fn insert(&mut self, words: &mut [Word], offset: usize, part: &[Word], size: usize) {
        let shift = 8 * (offset % 4) as u32;
        for (at, &word) in (offset / 4..).zip(part) {
            let low = self.compute(Op::ShiftLeftLogical, word, Word::Known(shift));
            words[at] = self.compute(Op::BitwiseOr, words[at], low);
            if shift > 0 && 4 * (at + 1) < offset + size {
                let high = self.compute(Op::ShiftRightLogical, word, Word::Known(32 - shift));
                words[at + 1] = self.compute(Op::BitwiseOr, words[at + 1], high);
            }
        }
    }

    pub fn part(&mut self, whole: &Data, (offset, ty): (usize, &Ty)) -> Data {
        Data { ty: ty.clone(), words: self.extract(&whole.words, offset, ty.size()) }
    }

    /// A record or an array, from its parts.
    pub fn assemble(&mut self, ty: &Ty, parts: &[Data]) -> Data {
        let mut whole = Data::zeroed(ty);
        for ((offset, ty), part) in ty.parts().zip(parts) {
            self.insert(&mut whole.words, offset, &part.words, ty.size());
        }
        whole
    }
}
