use std::alloc::Layout;

/// `bool` or a number. `usize` is `u64`, and a field-less enum is its discriminant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are Rust's")]
pub enum ScalarTy {
    Bool,
    Int { bits: u32, signed: bool },
    F16,
    Bf16,
    F32,
    F64,
}

impl ScalarTy {
    /// The type of every length and index.
    pub const USIZE: Self = Self::unsigned(8);

    /// The unsigned integer of this size.
    pub const fn unsigned(bytes: usize) -> Self {
        Self::Int { bits: 8 * bytes as u32, signed: false }
    }

    /// Its size in bytes, which is also its alignment.
    pub const fn size(self) -> usize {
        match self {
            Self::Bool => 1,
            Self::Int { bits, .. } => bits as usize / 8,
            Self::F16 | Self::Bf16 => 2,
            Self::F32 => 4,
            Self::F64 => 8,
        }
    }

    /// Whether it is one of the four floats.
    pub const fn is_float(self) -> bool {
        !matches!(self, Self::Bool | Self::Int { .. })
    }
}

/// The type of a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    /// `()`.
    Unit,
    /// `bool` or a number.
    Scalar(ScalarTy),
    /// So many items, side by side.
    Array(Box<Ty>, usize),
    /// A tuple, a struct, an enum with fields or a range.
    Record(Record),
    /// The address of some items, and then their number.
    Slice(Box<Ty>),
    /// The address of a value.
    Ref(Box<Ty>),
}

/// Fields at fixed offsets.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Record {
    /// Its size and alignment.
    pub layout: Layout,
    /// In declaration order, which need not be that of their offsets.
    pub fields: Vec<Field>,
    /// Whether the layout is Rust's own, which a backend must keep. Any other record never leaves
    /// a kernel, so its layout is only a proposal.
    pub is_element: bool,
    /// Those of an enum, whose tag is the first of `fields`. An element's variants overlap in the bytes of its
    /// other field. Any other enum has each variant's fields among its own, and those not in use are zero.
    pub variants: Vec<Variant>,
}

/// One form of an enum.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    /// As the user wrote it.
    pub name: &'static str,
    /// The bits of its tag.
    pub tag: u128,
    /// With their offsets from the start of the enum.
    pub fields: Vec<Field>,
}

/// A part of a [`Record`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// As the user wrote it, so it must not reach generated source.
    pub name: &'static str,
    /// In bytes.
    pub offset: usize,
    /// What lies there.
    pub ty: Ty,
}

impl Ty {
    /// `bool`.
    pub const BOOL: Self = Self::Scalar(ScalarTy::Bool);
    /// `usize`.
    pub const USIZE: Self = Self::Scalar(ScalarTy::USIZE);

    /// A record with Rust's layout, if all its fields are elements, and otherwise a local one.
    pub fn record(layout: Layout, fields: Vec<Field>) -> Self {
        if fields.iter().all(|field| field.ty.is_element()) {
            return Self::Record(Record { layout, fields, is_element: true, variants: Vec::new() });
        }
        Self::local(fields.into_iter().map(|field| (field.name, field.ty)).collect())
    }

    /// A record that never leaves a kernel, laid out as C would.
    pub fn local(fields: Vec<(&'static str, Ty)>) -> Self {
        let (layout, offsets) = Self::in_sequence(fields.iter().map(|(_, ty)| ty));
        let place = |((name, ty), offset)| Field { name, offset, ty };
        let fields = fields.into_iter().zip(offsets).map(place).collect();
        Self::Record(Record { layout, fields, is_element: false, variants: Vec::new() })
    }

    /// The layout of a C struct with fields of these types, and their offsets.
    pub fn in_sequence<'a>(types: impl IntoIterator<Item = &'a Ty>) -> (Layout, Vec<usize>) {
        let (mut end, mut align, mut offsets) = (0usize, 1, Vec::new());
        for ty in types {
            end = *offsets.push_mut(end.next_multiple_of(ty.align())) + ty.size();
            align = align.max(ty.align());
        }
        let layout = Layout::from_size_align(end, align).expect("Rust could lay the types out");
        (layout.pad_to_align(), offsets)
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        match self {
            Self::Unit => 0,
            Self::Scalar(scalar) => scalar.size(),
            Self::Array(item, len) => item.size() * len,
            Self::Record(record) => record.layout.size(),
            Self::Slice(_) => 16,
            Self::Ref(_) => 8,
        }
    }

    /// In bytes.
    pub fn align(&self) -> usize {
        match self {
            Self::Unit => 1,
            Self::Scalar(scalar) => scalar.size(),
            Self::Array(item, _) => item.align(),
            Self::Record(record) => record.layout.align(),
            Self::Slice(_) | Self::Ref(_) => 8,
        }
    }

    /// Whether its values can lie in memory that host and device share.
    pub fn is_element(&self) -> bool {
        match self {
            Self::Unit | Self::Slice(_) | Self::Ref(_) => false,
            Self::Scalar(_) => true,
            Self::Array(item, _) => item.is_element(),
            Self::Record(record) => record.is_element,
        }
    }

    /// Whether it, or any part of it, is a reference or a slice.
    pub fn holds_reference(&self) -> bool {
        match self {
            Self::Unit | Self::Scalar(_) => false,
            Self::Slice(_) | Self::Ref(_) => true,
            Self::Array(item, _) => item.holds_reference(),
            Self::Record(record) => record.fields.iter().any(|field| field.ty.holds_reference()),
        }
    }

    /// The type of the items. It panics unless this is an array or a slice.
    pub fn item(&self) -> &Ty {
        match self {
            Self::Array(item, _) | Self::Slice(item) => item,
            _ => panic!("{self:?} has no items"),
        }
    }

    /// It panics unless this is a scalar.
    pub fn scalar(&self) -> ScalarTy {
        match self {
            Self::Scalar(scalar) => *scalar,
            _ => panic!("{self:?} is no scalar"),
        }
    }

    /// Those of an enum with fields. Other types have none.
    pub fn variants(&self) -> &[Variant] {
        match self {
            Self::Record(record) => &record.variants,
            _ => &[],
        }
    }

    /// How many fields or items a record or array has. Other types have none.
    pub fn part_count(&self) -> usize {
        match self {
            Self::Record(record) => record.fields.len(),
            Self::Array(_, len) => *len,
            _ => 0,
        }
    }

    /// The offset and type of one of those.
    pub fn part(&self, index: usize) -> (usize, &Ty) {
        match self {
            Self::Record(record) => (record.fields[index].offset, &record.fields[index].ty),
            _ => (index * self.item().size(), self.item()),
        }
    }

    /// Each of them, in order.
    pub fn parts(&self) -> impl Iterator<Item = (usize, &Ty)> {
        (0..self.part_count()).map(|index| self.part(index))
    }
}
