//! The IR's types for structs and enums, and the bytes of their values.

use std::alloc::Layout;
use std::any::TypeId;

use impel_ir::{Field, Record, ScalarTy, Ty, Variant};

use super::DeviceValue;

/// The name, offset and type of a field.
type FieldOf = (&'static str, usize, fn() -> Ty);

/// The name and tag of a variant, and the name and type of each of its fields.
pub type VariantOf<'a> = (&'static str, u128, &'a [(&'static str, fn() -> Ty)]);

/// The type of a tuple or struct.
#[inline]
pub fn record<T>(fields: &[FieldOf]) -> Ty {
    fn with_layout(layout: Layout, fields: &[FieldOf]) -> Ty {
        let fields = fields.iter().map(|&(name, offset, ty)| Field { name, offset, ty: ty() });
        Ty::record(layout, fields.collect())
    }
    with_layout(Layout::new::<T>(), fields)
}

/// The type of an enum that never leaves a kernel.
#[inline]
pub fn local_enum(tag: Ty, variants: &[VariantOf]) -> Ty {
    let fields = variants.iter().flat_map(|(_, _, fields)| *fields).map(|&(name, ty)| (name, ty()));
    let flat = Ty::local([("tag", tag.clone())].into_iter().chain(fields).collect());
    let Ty::Record(record) = flat else { unreachable!("it was made one") };
    let mut fields = record.fields.iter().skip(1).cloned();
    let variants = variants.iter().map(|&(name, bits, own)| {
        variant(name, &tag, bits, fields.by_ref().take(own.len()).collect())
    });
    Ty::Record(Record { variants: variants.collect(), ..record })
}

/// The type of an enum with an integer `repr`. With `repr(C)` too, all variants start at one offset.
#[inline]
pub fn element_enum(layout: Layout, tag: Ty, is_c: bool, variants: &[VariantOf]) -> Ty {
    let all_fields = variants.iter().flat_map(|(_, _, fields)| *fields);
    let shared_align = all_fields.filter(|_| is_c).map(|(_, ty)| ty().align()).max().unwrap_or(1);
    let bytes = |len| Ty::Array(Ty::Scalar(ScalarTy::unsigned(1)).into(), len);
    let variants = variants.iter().map(|&(name, bits, fields)| {
        let head = bytes(tag.size().next_multiple_of(shared_align));
        let types = Vec::from_iter([head].into_iter().chain(fields.iter().map(|(_, ty)| ty())));
        let placed = Ty::in_sequence(&types).1.into_iter().zip(types).skip(1);
        let fields =
            fields.iter().zip(placed).map(|(&(name, _), (offset, ty))| Field { name, offset, ty });
        variant(name, &tag, bits, fields.collect())
    });
    let variants = variants.collect();
    let payload =
        Field { name: "payload", offset: tag.size(), ty: bytes(layout.size() - tag.size()) };
    let fields = vec![Field { name: "tag", offset: 0, ty: tag }, payload];
    Ty::Record(Record { layout, fields, is_element: true, variants })
}

/// That of a constructor, whatever lifetimes it has.
pub fn type_of<T>(_: T) -> TypeId {
    typeid::of::<T>()
}

fn variant(name: &'static str, tag: &Ty, bits: u128, fields: Vec<Field>) -> Variant {
    Variant { name, tag: bits & u128::MAX >> (128 - 8 * tag.size()), fields }
}

/// A constant, apart from its type.
pub enum Contents {
    /// Of an element.
    Bytes(Vec<u8>),
    /// Its fields or items, or the target of a reference.
    Parts(Vec<Contents>),
    /// A variant's name and fields.
    Variant(&'static str, Vec<Contents>),
    /// It can change, as an atomic can.
    Shared,
}

impl Contents {
    pub(super) fn of_element<T: DeviceValue + ?Sized>(value: &T) -> Self {
        let ty = T::ty();
        if !ty.is_element() {
            return Self::Shared;
        }
        // SAFETY: `ty` describes the value.
        Self::Bytes(unsafe { bytes_of(&ty, std::ptr::from_ref(value).cast()) })
    }

    pub(super) fn of_items<T: DeviceValue>(items: &[T]) -> Self {
        Self::Parts(items.iter().map(T::contents).collect())
    }
}

/// The bits of the scalar that these bytes start with.
pub(crate) fn bits_of(scalar: &Ty, bytes: &[u8]) -> u128 {
    bytes[..scalar.size()].iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte))
}

/// A value's bytes, with zeroes for its padding, which may not be read.
///
/// # Safety
/// `value` points to a valid `ty`, which is an element.
#[inline]
pub(crate) unsafe fn bytes_of(ty: &Ty, value: *const u8) -> Vec<u8> {
    let mut bytes = vec![0; ty.size()];
    let mut copy = |offset: usize, part: &Ty| {
        // SAFETY: each call names a part of the value that is in use.
        let own = unsafe { bytes_of(part, value.add(offset)) };
        bytes[offset..][..own.len()].copy_from_slice(&own);
        own
    };
    match ty {
        // SAFETY: a scalar has no padding.
        Ty::Scalar(_) => return unsafe { std::slice::from_raw_parts(value, ty.size()) }.into(),
        _ if ty.variants().is_empty() => {
            ty.parts().for_each(|(offset, part)| drop(copy(offset, part)))
        }
        _ => {
            let tag = bits_of(ty.part(0).1, &copy(0, ty.part(0).1));
            let in_use = ty.variants().iter().filter(|variant| variant.tag == tag);
            in_use.flat_map(|it| &it.fields).for_each(|field| drop(copy(field.offset, &field.ty)));
        }
    }
    bytes
}
