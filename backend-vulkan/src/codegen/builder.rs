//! Writes a SPIR-V module that has one function.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use spirv::{BuiltIn, Capability, Decoration, ExecutionMode, LoopControl, Op, StorageClass};

use super::reuse;

pub type Id = u32;

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Bool,
    /// The 8 and 16-bit ones only pass to and from memory.
    Int(u32),
    Float(u32),
    /// Of so many 32-bit words.
    Vector(u32),
    Array(u32),
    Declared(Id),
}

pub const U32: Type = Type::Int(32);
pub const U64: Type = Type::Int(64);

const GLSL: Id = 1;
const MAIN: Id = 2;
const ENTRY_BLOCK: Id = 3;

/// An `if` that has been begun.
pub struct Branch {
    otherwise: Id,
    end: Id,
    /// The block in which the first arm ended.
    first_arm: Id,
}

#[derive(Default)]
pub struct Builder {
    ids: Id,
    capabilities: BTreeSet<u32>,
    decorations: Vec<u32>,
    globals: Vec<u32>,
    locals: Vec<u32>,
    code: Vec<u32>,
    declared: HashMap<Vec<u32>, Id>,
    interface: Vec<Id>,
    block: Id,
    /// The header, the continue target and the end of each open loop, and its position.
    open_loops: Vec<([Id; 3], usize)>,
    pub loops: Vec<Range<usize>>,
    reusable: Vec<reuse::Variable>,
    nesting: usize,
    pub deepest_nesting: usize,
}

fn push(section: &mut Vec<u32>, op: Op, parts: &[&[u32]]) {
    let len = 1 + parts.iter().map(|part| part.len() as u32).sum::<u32>();
    section.push(len << 16 | op as u32);
    parts.iter().for_each(|part| section.extend_from_slice(part));
}

fn text(text: &str) -> Vec<u32> {
    let bytes = [text.as_bytes(), &[0; 4]].concat();
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

impl Builder {
    pub fn new() -> Self {
        use Capability::*;
        let always = [Shader, Int64, PhysicalStorageBufferAddresses, VulkanMemoryModel];
        let capabilities = always.map(|it| it as u32).into();
        Self { ids: ENTRY_BLOCK, block: ENTRY_BLOCK, capabilities, ..Self::default() }
    }

    fn new_id(&mut self) -> Id {
        self.ids += 1;
        self.ids
    }

    /// It grows with each instruction.
    pub fn position(&self) -> usize {
        self.code.len()
    }

    pub fn require(&mut self, capability: Capability) {
        self.capabilities.insert(capability as u32);
    }

    pub fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        push(&mut self.decorations, Op::Decorate, &[&[id, decoration as u32], operands]);
    }

    /// Gives the one id of a type, or with `ty` of a constant.
    fn declare(&mut self, op: Op, ty: &[Id], operands: &[u32]) -> Id {
        let key = [&[op as u32], ty, operands].concat();
        self.declared.get(&key).copied().unwrap_or_else(|| {
            let id = self.new_id();
            push(&mut self.globals, op, &[ty, &[id], operands]);
            *self.declared.entry(key).or_insert(id)
        })
    }

    fn ty(&mut self, ty: Type) -> Id {
        match ty {
            Type::Int(8) => self.require(Capability::StorageBuffer8BitAccess),
            Type::Int(16) => self.require(Capability::StorageBuffer16BitAccess),
            Type::Float(64) => self.require(Capability::Float64),
            _ => {}
        }
        let (op, operands) = match ty {
            Type::Bool => (Op::TypeBool, vec![]),
            Type::Int(bits) => (Op::TypeInt, vec![bits, 0]),
            Type::Float(bits) => (Op::TypeFloat, vec![bits]),
            Type::Vector(len) => (Op::TypeVector, vec![self.ty(U32), len]),
            Type::Array(len) => (Op::TypeArray, vec![self.ty(U32), self.number(len)]),
            Type::Declared(id) => return id,
        };
        self.declare(op, &[], &operands)
    }

    pub fn pointer(&mut self, class: StorageClass, target: Type) -> Type {
        let target = self.ty(target);
        Type::Declared(self.declare(Op::TypePointer, &[], &[class as u32, target]))
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Id {
        let (id, words) = ([self.ty(ty)], [bits as u32, (bits >> 32) as u32]);
        match ty {
            Type::Bool if bits == 0 => self.declare(Op::ConstantFalse, &id, &[]),
            Type::Bool => self.declare(Op::ConstantTrue, &id, &[]),
            Type::Int(64) | Type::Float(64) => self.declare(Op::Constant, &id, &words),
            _ => self.declare(Op::Constant, &id, &words[..1]),
        }
    }

    pub fn number(&mut self, number: u32) -> Id {
        self.constant(U32, number.into())
    }

    /// A thread's own starts as zeroes, if it is as small as a number.
    pub fn variable(&mut self, class: StorageClass, ty: Type) -> Id {
        let (pointer, id) = (self.pointer(class, ty), self.new_id());
        let head = [self.ty(pointer), id, class as u32];
        if class == StorageClass::Function {
            let (is_small, ty) = (matches!(ty, Type::Array(..=4)), self.ty(ty));
            let zeroes = is_small.then(|| self.declare(Op::ConstantNull, &[ty], &[]));
            push(&mut self.locals, Op::Variable, &[&head, zeroes.as_slice()]);
        } else {
            push(&mut self.globals, Op::Variable, &[&head]);
            self.interface.push(id);
        }
        id
    }

    /// An array of words that is declared only at the end, unless it can share another's room.
    pub fn reusable_variable(&mut self, words: u32) -> Id {
        let (id, life) = (self.new_id(), self.position()..self.position());
        self.reusable.push_mut(reuse::Variable { id, words, life }).id
    }

    pub fn push_constants(&mut self, words: u32) -> Id {
        let word = self.ty(U32);
        let block = self.declare(Op::TypeStruct, &[], &vec![word; words as usize]);
        self.decorate(block, Decoration::Block, &[]);
        for member in 0..words {
            let offset = [block, member, Decoration::Offset as u32, 4 * member];
            push(&mut self.decorations, Op::MemberDecorate, &[&offset]);
        }
        self.variable(StorageClass::PushConstant, Type::Declared(block))
    }

    pub fn built_in(&mut self, which: BuiltIn, ty: Type) -> Id {
        let key = vec![Op::Variable as u32, which as u32];
        let variable = self.declared.get(&key).copied().unwrap_or_else(|| {
            let variable = self.variable(StorageClass::Input, ty);
            self.decorate(variable, Decoration::BuiltIn, &[which as u32]);
            *self.declared.entry(key).or_insert(variable)
        });
        self.emit(Op::Load, ty, &[variable])
    }

    pub fn emit(&mut self, op: Op, ty: Type, operands: &[u32]) -> Id {
        let head = [self.ty(ty), self.new_id()];
        push(&mut self.code, op, &[&head, operands]);
        head[1]
    }

    pub fn extended(&mut self, op: spirv::GlslStd450Op, ty: Type, operand: Id) -> Id {
        self.emit(Op::ExtInst, ty, &[GLSL, op as u32, operand])
    }

    /// An instruction with no result.
    pub fn act(&mut self, op: Op, operands: &[u32]) {
        push(&mut self.code, op, &[operands]);
    }

    fn leave(&mut self, op: Op, operands: &[u32], next_block: Id) {
        self.act(op, operands);
        self.act(Op::Label, &[next_block]);
        self.block = next_block;
    }

    fn nest(&mut self) {
        self.nesting += 1;
        self.deepest_nesting = self.deepest_nesting.max(self.nesting);
    }

    pub fn begin_if(&mut self, condition: Id) -> Branch {
        let [then, otherwise, end] = [(); 3].map(|()| self.new_id());
        self.nest();
        self.act(Op::SelectionMerge, &[end, 0]);
        self.leave(Op::BranchConditional, &[condition, then, otherwise], then);
        Branch { otherwise, end, first_arm: then }
    }

    pub fn begin_else(&mut self, branch: &mut Branch) {
        branch.first_arm = self.block;
        self.leave(Op::Branch, &[branch.end], branch.otherwise);
    }

    /// Gives, for each pair of words, that of the arm which ran.
    pub fn end_if(&mut self, branch: Branch, pairs: &[[Id; 2]]) -> Vec<Id> {
        let second_arm = self.block;
        self.nesting -= 1;
        self.leave(Op::Branch, &[branch.end], branch.end);
        let join =
            |&[a, b]: &[Id; 2]| self.emit(Op::Phi, U32, &[a, branch.first_arm, b, second_arm]);
        pairs.iter().map(join).collect()
    }

    pub fn begin_loop(&mut self, control: LoopControl) {
        let [header, again, end, body] = [(); 4].map(|()| self.new_id());
        self.nest();
        self.open_loops.push(([header, again, end], self.position()));
        self.leave(Op::Branch, &[header], header);
        self.act(Op::LoopMerge, &[end, again, control.bits()]);
        self.leave(Op::Branch, &[body], body);
    }

    /// Even a plain `break` takes this form, so that no block is ever unreachable.
    pub fn break_if(&mut self, condition: Id) {
        let ([.., end], next) = (self.open_loops.last().expect("a loop is open").0, self.new_id());
        self.leave(Op::BranchConditional, &[condition, end, next], next);
    }

    pub fn end_loop(&mut self) {
        let ([header, again, end], start) = self.open_loops.pop().expect("a loop is open");
        self.loops.push(start..self.position());
        self.nesting -= 1;
        self.leave(Op::Branch, &[again], again);
        self.leave(Op::Branch, &[header], end);
    }

    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&(capability as u32))
    }

    /// Declares the reusable variables, once all the code is written. It gives the bytes that they take.
    pub fn settle_variables(&mut self) -> usize {
        let kept = reuse::share(&mut self.code, &self.loops, std::mem::take(&mut self.reusable));
        for it in &kept {
            let pointer = self.pointer(StorageClass::Function, Type::Array(it.words));
            let operands = [self.ty(pointer), it.id, StorageClass::Function as u32];
            push(&mut self.locals, Op::Variable, &[&operands]);
        }
        kept.iter().map(|it| 4 * it.words as usize).sum()
    }

    pub fn finish(mut self, modes: &[(ExecutionMode, Vec<u32>)]) -> Vec<u32> {
        let void = self.declare(Op::TypeVoid, &[], &[]);
        let signature = self.declare(Op::TypeFunction, &[], &[void]);
        let mut module = vec![spirv::MAGIC_NUMBER, 0x0001_0500, 0, self.ids + 1, 0];
        let out = &mut module;
        self.capabilities.iter().for_each(|&it| push(out, Op::Capability, &[&[it]]));
        if self.has(Capability::AtomicFloat32AddEXT) || self.has(Capability::AtomicFloat64AddEXT) {
            push(out, Op::Extension, &[&text("SPV_EXT_shader_atomic_float_add")]);
        }
        push(out, Op::ExtInstImport, &[&[GLSL], &text("GLSL.std.450")]);
        let addressing = spirv::AddressingModel::PhysicalStorageBuffer64 as u32;
        push(out, Op::MemoryModel, &[&[addressing, spirv::MemoryModel::Vulkan as u32]]);
        let compute = spirv::ExecutionModel::GLCompute as u32;
        push(out, Op::EntryPoint, &[&[compute, MAIN], &text("main"), &self.interface]);
        for (mode, operands) in modes {
            push(out, Op::ExecutionMode, &[&[MAIN, *mode as u32], operands]);
        }
        out.extend([self.decorations, self.globals].concat());
        push(out, Op::Function, &[&[void, MAIN, 0, signature]]);
        push(out, Op::Label, &[&[ENTRY_BLOCK]]);
        out.extend([self.locals, self.code].concat());
        push(out, Op::Return, &[]);
        push(out, Op::FunctionEnd, &[]);
        module
    }
}
