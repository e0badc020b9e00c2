//! Loads and stores.
//!
//! SPIR-V has no pointer that can reach both a buffer and a variable. So a reference to a variable is a
//! pair of words that no buffer's address can be: an offset, and above it a tag with the variable's id.

use impel_core::kernel::ir::{ScalarTy, Ty};
use spirv::{BuiltIn, MemoryAccess, Op, StorageClass};

use super::builder::{Id, Type, U32, U64};
use super::words::{Data, Word, ZERO, low_bytes};
use super::{Header, Lowering};

const TAG: u32 = 0x7F00_0000;
const WIDEST_ACCESS: usize = 16;

#[derive(Clone, Debug)]
pub enum Root {
    /// An array of words, and a number of bytes into it.
    Variable(Id, StorageClass, Word),
    /// The header, the parameters and the tables.
    Launch,
    Buffer([Word; 2]),
    /// A reference that may be to a buffer, or into any variable that holds a value of its type.
    Either([Word; 2], Ty),
}

#[derive(Clone, Debug)]
pub struct Place {
    pub root: Root,
    /// That of the root.
    pub align: usize,
    pub offset: usize,
    pub ty: Ty,
}

impl Place {
    pub fn new(root: Root, ty: &Ty) -> Self {
        Self { root, align: ty.align(), offset: 0, ty: ty.clone() }
    }

    pub fn of_variable(id: Id, class: StorageClass, ty: &Ty) -> Self {
        Self { align: 4, ..Self::new(Root::Variable(id, class, ZERO), ty) }
    }

    pub fn in_launch(offset: usize, ty: &Ty) -> Self {
        Self { root: Root::Launch, align: WIDEST_ACCESS, offset, ty: ty.clone() }
    }

    pub fn part(&self, (offset, ty): (usize, &Ty)) -> Self {
        Self { offset: self.offset + offset, ty: ty.clone(), ..self.clone() }
    }

    /// The offset within it and the size of each access that it takes.
    fn pieces(&self) -> Vec<(usize, usize)> {
        let widest = if let Root::Buffer(_) = self.root { WIDEST_ACCESS } else { 4 };
        let (mut pieces, mut done) = (Vec::new(), 0);
        while done < self.ty.size() {
            let align = 1 << (self.align | widest | (self.offset + done)).trailing_zeros();
            let size = (1 << (self.ty.size() - done).ilog2()).min(align);
            pieces.push((done, size));
            done += size;
        }
        pieces
    }
}

fn piece_type(size: usize) -> Type {
    if size == 16 { Type::Vector(4) } else { Type::Int(8 * size as u32) }
}

fn holds(whole: &Ty, part: &Ty) -> bool {
    let mut in_variants = whole.variants().iter().flat_map(|variant| &variant.fields);
    whole == part
        || matches!(whole, Ty::Array(item, _) if holds(item, part))
        || matches!(whole, Ty::Record(it) if it.fields.iter().any(|field| holds(&field.ty, part)))
        || in_variants.any(|field| holds(&field.ty, part))
}

impl Lowering<'_> {
    /// Room for so many values, each starting on a word. A reference may point to it.
    pub fn lasting_variable(&mut self, class: StorageClass, ty: &Ty, count: usize) -> Place {
        let words = (ty.size().div_ceil(4) * count).max(1);
        self.shared_bytes += if class == StorageClass::Workgroup { 4 * words } else { 0 };
        Place::of_variable(self.code.variable(class, Type::Array(words as u32)), class, ty)
    }

    /// A thread's own, whose room another may take after its last use.
    pub fn variable(&mut self, ty: &Ty) -> Place {
        if !self.is_large(ty.size()) {
            return self.lasting_variable(StorageClass::Function, ty, 1);
        }
        let id = self.code.reusable_variable(ty.size().div_ceil(4) as u32);
        Place::of_variable(id, StorageClass::Function, ty)
    }

    pub fn local(&mut self, start: &Data) -> Place {
        let place = self.variable(&start.ty);
        self.store(&place, start);
        place
    }

    /// The place that lies `index` strides on.
    pub fn step(&mut self, place: &Place, index: &Data, stride: usize) -> Place {
        if let Some(index) = index.bits().filter(|&index| index < 1 << 16) {
            return place.part((index as usize * stride, &place.ty));
        }
        let mut further = |address: [Word; 2]| {
            let index = [index.words[0], index.words.get(1).copied().unwrap_or(ZERO)];
            let (index, stride) =
                (self.code.join(U64, &index), self.code.constant(U64, stride as u64));
            let operands =
                [self.code.join(U64, &address), self.code.emit(Op::IMul, U64, &[index, stride])];
            let sum = self.code.emit(Op::IAdd, U64, &operands);
            [Word::Low(sum), Word::High(sum)]
        };
        let root = match place.root {
            Root::Buffer(address) => Root::Buffer(further(address)),
            Root::Either(address, ref referent) => Root::Either(further(address), referent.clone()),
            Root::Variable(id, class, start) => {
                let bytes = self.code.compute(Op::IMul, index.words[0], Word::Known(stride as u32));
                Root::Variable(id, class, self.code.compute(Op::IAdd, start, bytes))
            }
            Root::Launch => {
                let copy = self.in_buffer(place);
                return self.step(&copy, index, stride);
            }
        };
        Place { root, align: 1 << (place.align | stride).trailing_zeros(), ..place.clone() }
    }

    /// Push constants are few, and have no address. So a launch can put the same bytes in a buffer too.
    fn in_buffer(&mut self, place: &Place) -> Place {
        self.reads_launch_buffer = true;
        let address = self.load(&Place::in_launch(Header::BUFFER, &Ty::USIZE)).words;
        Place { root: Root::Buffer([address[0], address[1]]), ..place.clone() }
    }

    pub fn address(&mut self, place: &Place) -> [Word; 2] {
        match place.root {
            Root::Variable(id, _, start) => {
                let offset = self.code.compute(Op::IAdd, start, Word::Known(place.offset as u32));
                [offset, Word::Known(TAG | id)]
            }
            Root::Launch => {
                let copy = self.in_buffer(place);
                self.address(&copy)
            }
            Root::Buffer(address) | Root::Either(address, _) if place.offset == 0 => address,
            Root::Buffer(address) | Root::Either(address, _) => {
                let operands =
                    [self.code.join(U64, &address), self.code.constant(U64, place.offset as u64)];
                let sum = self.code.emit(Op::IAdd, U64, &operands);
                [Word::Low(sum), Word::High(sum)]
            }
        }
    }

    /// What a reference or a slice points to.
    pub fn target(&self, reference: &[Word], ty: &Ty, may_be_variable: bool) -> Place {
        let root = match [reference[0], reference[1]] {
            [offset, Word::Known(high)] if high & TAG == TAG => {
                Root::Variable(high ^ TAG, StorageClass::Function, offset)
            }
            address if may_be_variable => Root::Either(address, ty.clone()),
            address => Root::Buffer(address),
        };
        Place::new(root, ty)
    }

    /// Each place that a reference of unknown kind may mean, after whether it does.
    fn candidates(
        &mut self,
        place: &Place,
        [low, high]: [Word; 2],
        referent: &Ty,
    ) -> Vec<(Word, Place)> {
        let at = |root| Place { root, ..place.clone() };
        let tag = self.code.compute(Op::BitwiseAnd, high, Word::Known(0xFF00_0000));
        let operands = [self.code.bits(tag), self.code.number(TAG)];
        let is_buffer = Word::Flag(self.code.emit(Op::INotEqual, Type::Bool, &operands));
        let mut all = vec![(is_buffer, at(Root::Buffer([low, high])))];
        for variable in self.borrowed.values().filter(|variable| holds(&variable.ty, referent)) {
            let Root::Variable(id, class, _) = variable.root else {
                unreachable!("it is a variable")
            };
            let operands = [self.code.bits(high), self.code.number(TAG | id)];
            let is_it = Word::Flag(self.code.emit(Op::IEqual, Type::Bool, &operands));
            all.push((is_it, at(Root::Variable(id, class, low))));
        }
        all
    }

    /// A pointer to a piece of a buffer, or to the word that holds a piece of a variable. Then come the
    /// piece's first bit within that, and the operands that an access takes.
    pub fn pointer(
        &mut self,
        place: &Place,
        offset: usize,
        ty: Type,
        size: usize,
    ) -> (Id, Word, Vec<u32>) {
        let [low, high] = match place.root {
            Root::Launch => [Word::Known((place.offset + offset) as u32), ZERO],
            _ => self.address(&place.part((offset, &Ty::Unit))),
        };
        let (id, class) = match place.root {
            Root::Variable(id, class, _) => (id, class),
            Root::Launch => (self.push_constants, StorageClass::PushConstant),
            _ => {
                let pointer = self.code.pointer(StorageClass::PhysicalStorageBuffer, ty);
                let mut address = self.code.join(U64, &[low, high]);
                if let Some(zero) = self.zero_of_each_thread {
                    address = self.code.emit(Op::IAdd, U64, &[address, zero]);
                }
                let mut access = MemoryAccess::ALIGNED;
                access.set(MemoryAccess::NON_PRIVATE_POINTER, self.orders_memory);
                let pointer = self.code.emit(Op::ConvertUToPtr, pointer, &[address]);
                return (pointer, ZERO, vec![access.bits(), size as u32]);
            }
        };
        let byte = if place.align >= 4 { Word::Known((place.offset + offset) as u32) } else { low };
        let byte = self.code.compute(Op::BitwiseAnd, byte, Word::Known(3));
        let index = self.code.compute(Op::ShiftRightLogical, low, Word::Known(2));
        let (pointer, index) = (self.code.pointer(class, U32), self.code.bits(index));
        let is_shared = class == StorageClass::Workgroup;
        let access = Vec::from_iter(is_shared.then_some(MemoryAccess::NON_PRIVATE_POINTER.bits()));
        let shift = self.code.compute(Op::IMul, byte, Word::Known(8));
        (self.code.emit(Op::AccessChain, pointer, &[id, index]), shift, access)
    }

    pub fn load(&mut self, place: &Place) -> Data {
        let mut data = Data::zeroed(&place.ty);
        match place.root {
            _ if self.is_large(place.ty.size()) => return self.load_large(place),
            Root::Launch if place.offset + place.ty.size() > self.target.push_bytes => {
                let copy = self.in_buffer(place);
                return self.load(&copy);
            }
            Root::Either(address, ref referent) => {
                for (is_it, place) in self.candidates(place, address, referent) {
                    let mut branch = self.begin_if(is_it);
                    let found = self.load(&place);
                    let found = self.end_first_arm(&mut branch, &found.words);
                    data.words = self.end_second_arm(branch, &found, &data.words);
                }
                return data;
            }
            _ => {}
        }
        for (offset, size) in place.pieces() {
            let ty = if let Root::Buffer(_) = place.root { piece_type(size) } else { U32 };
            let (pointer, shift, access) = self.pointer(place, offset, ty, size);
            let piece = self.code.emit(Op::Load, ty, &[&[pointer], &access[..]].concat());
            let mut piece = self.code.split(ty, piece);
            if ty == U32 {
                piece[0] = self.code.get_bytes(piece[0], shift, size);
            }
            self.code.insert(&mut data.words, offset, &piece, size);
        }
        data
    }

    pub fn store(&mut self, place: &Place, data: &Data) {
        if self.is_large(place.ty.size()) {
            return self.store_large(place, data);
        }
        if let Root::Either(address, ref referent) = place.root {
            for (is_it, place) in self.candidates(place, address, referent) {
                self.only_if(is_it, |this| this.store(&place, data));
            }
            return;
        }
        for (offset, size) in place.pieces() {
            let ty = if let Root::Buffer(_) = place.root { piece_type(size) } else { U32 };
            let mut piece = self.code.extract(&data.words, offset, size);
            let (pointer, shift, access) = self.pointer(place, offset, ty, size);
            if ty == U32 && size < 4 {
                let code = &mut self.code;
                let old = Word::Bits(code.emit(Op::Load, U32, &[&[pointer], &access[..]].concat()));
                let mask = code.compute(Op::ShiftLeftLogical, Word::Known(low_bytes(size)), shift);
                let others = code.compute(Op::BitwiseXor, mask, Word::Known(u32::MAX));
                let kept = code.compute(Op::BitwiseAnd, old, others);
                let new = code.compute(Op::ShiftLeftLogical, piece[0], shift);
                piece[0] = code.compute(Op::BitwiseOr, kept, new);
            }
            let piece = self.code.join(ty, &piece);
            self.code.act(Op::Store, &[&[pointer, piece], &access[..]].concat());
        }
    }

    /// A 64-bit zero that a compiler must take to differ between threads.
    pub fn varying_zero(&mut self) -> Id {
        let thread = Word::Bits(self.code.built_in(BuiltIn::LocalInvocationIndex, U32));
        let zero = self.header_word(Header::ZERO);
        let zero = self.code.compute(Op::BitwiseAnd, thread, zero);
        self.code.join(U64, &[zero, ZERO])
    }

    pub fn header_word(&mut self, offset: usize) -> Word {
        self.load(&Place::in_launch(offset, &Ty::Scalar(ScalarTy::unsigned(4)))).words[0]
    }
}
