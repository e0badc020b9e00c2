use std::alloc::Layout;

use crate::element::DeviceValue;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScalarTy {
    Bool,
    Int { bits: u32, signed: bool },
    F16,
    Bf16,
    F32,
    F64,
}

impl ScalarTy {
    pub const USIZE: Self = Self::Int { bits: 64, signed: false };

    pub fn size(self) -> usize {
        match self {
            Self::Bool => 1,
            Self::Int { bits, .. } => bits as usize / 8,
            Self::F16 | Self::Bf16 => 2,
            Self::F32 => 4,
            Self::F64 => 8,
        }
    }

    pub const fn is_float(self) -> bool {
        !matches!(self, Self::Bool | Self::Int { .. })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    Unit,
    Scalar(ScalarTy),
    Array(Box<Ty>, usize),
    Record(Record),
    /// An address and a length.
    Slice(Box<Ty>),
    Ref(Box<Ty>),
}

/// A tuple, a struct, an `Option` or a range.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Record {
    pub layout: Layout,
    /// In declaration order.
    pub fields: Vec<Field>,
    /// Whether the offsets are Rust's own.
    has_layout: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// For tracing only: users' names never reach generated source.
    pub(super) name: &'static str,
    pub offset: usize,
    pub ty: Ty,
}

impl Field {
    pub fn of<T: DeviceValue>(name: &'static str, offset: usize) -> Self {
        Self { name, offset, ty: T::ty() }
    }
}

impl Ty {
    pub const BOOL: Self = Self::Scalar(ScalarTy::Bool);
    pub const USIZE: Self = Self::Scalar(ScalarTy::USIZE);

    pub fn of<T: DeviceValue>() -> Self {
        T::ty()
    }

    pub fn record<T>(fields: &[Field]) -> Self {
        Self::Record(Record {
            layout: Layout::new::<T>(),
            fields: fields.to_vec(),
            has_layout: true,
        })
    }

    /// A record that a backend may lay out as it likes.
    pub(crate) fn local<T>(fields: &[Field]) -> Self {
        Self::Record(Record {
            layout: Layout::new::<T>(),
            fields: fields.to_vec(),
            has_layout: false,
        })
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Unit => 0,
            Self::Scalar(scalar) => scalar.size(),
            Self::Array(item, len) => item.size() * len,
            Self::Record(record) => record.layout.size(),
            Self::Slice(_) => size_of::<&[u8]>(),
            Self::Ref(_) => size_of::<&u8>(),
        }
    }

    pub fn align(&self) -> usize {
        match self {
            Self::Unit => 1,
            Self::Scalar(scalar) => scalar.size(),
            Self::Array(item, _) => item.align(),
            Self::Record(record) => record.layout.align(),
            Self::Slice(_) | Self::Ref(_) => align_of::<&[u8]>(),
        }
    }

    /// Whether values of this type can lie in memory that host and device share.
    pub fn is_element(&self) -> bool {
        match self {
            Self::Unit | Self::Slice(_) | Self::Ref(_) => false,
            Self::Scalar(_) => true,
            Self::Array(item, _) => item.is_element(),
            Self::Record(record) => {
                record.has_layout && record.fields.iter().all(|field| field.ty.is_element())
            }
        }
    }

    pub(super) fn holds_reference(&self) -> bool {
        match self {
            Self::Slice(_) | Self::Ref(_) => true,
            Self::Array(item, _) => item.holds_reference(),
            _ => (0..self.part_count()).any(|index| self.part(index).1.holds_reference()),
        }
    }

    /// Whether a reference could be stored through a value of this type.
    pub(super) fn can_receive_reference(&self) -> bool {
        match self {
            Self::Slice(target) | Self::Ref(target) => target.holds_reference(),
            Self::Array(item, _) => item.can_receive_reference(),
            _ => (0..self.part_count()).any(|index| self.part(index).1.can_receive_reference()),
        }
    }

    /// The type of an array's or a slice's items.
    pub fn item(&self) -> &Ty {
        match self {
            Self::Array(item, _) | Self::Slice(item) => item,
            _ => unreachable!("{self:?} has no items"),
        }
    }

    pub fn scalar(&self) -> ScalarTy {
        match self {
            Self::Scalar(scalar) => *scalar,
            _ => unreachable!("{self:?} is no scalar"),
        }
    }

    /// How many fields or items a record or array has.
    pub(super) fn part_count(&self) -> usize {
        match self {
            Self::Record(record) => record.fields.len(),
            Self::Array(_, len) => *len,
            _ => 0,
        }
    }

    /// The offset and type of a field or item.
    pub(super) fn part(&self, index: usize) -> (usize, &Ty) {
        match self {
            Self::Record(record) => (record.fields[index].offset, &record.fields[index].ty),
            _ => (index * self.item().size(), self.item()),
        }
    }
}
