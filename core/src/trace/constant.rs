//! Tracing of literals and constants.

use impel_ir::{Operand, Ty};

use super::builder::Term;
use super::{Builder, Member, Sym};
use crate::element::DeviceValue;
use crate::element::layout::{Contents, bits_of};

impl Contents {
    /// Writes an element's bytes, or says that it is none.
    fn write(&self, ty: &Ty, bytes: &mut [u8]) -> Option<()> {
        match self {
            Self::Bytes(own) => bytes[..own.len()].copy_from_slice(own),
            Self::Parts(parts) if ty.is_element() => parts
                .iter()
                .zip(ty.parts())
                .try_for_each(|(part, (offset, ty))| part.write(ty, &mut bytes[offset..]))?,
            _ => return None,
        }
        Some(())
    }
}

#[impel_macros::tracer]
impl Builder {
    /// The value of a literal or a `const`.
    #[inline]
    pub fn constant<T: DeviceValue>(&self, value: T) -> Sym<T> {
        self.sym(self.constant_of(&T::ty(), &value.contents()))
    }

    fn constant_of(&self, ty: &Ty, contents: &Contents) -> Term {
        let mut bytes = vec![0; ty.size()];
        if contents.write(ty, &mut bytes).is_some() {
            return Term::fixed(self.decode(ty, &bytes), ty.clone());
        }
        match (contents, ty) {
            (Contents::Parts(target), Ty::Ref(ty)) => {
                self.address(self.constant_of(ty, &target[0]), false)
            }
            (Contents::Parts(items), Ty::Slice(item)) => {
                // No array is empty, and an item past the slice's end is never read.
                let array =
                    self.constant_of(&Ty::Array(item.clone(), items.len().max(1)), contents);
                self.slice(
                    &self.addressable(array, false),
                    Term::usize(0),
                    Term::usize(items.len()),
                )
            }
            (Contents::Parts(parts), _) => {
                let part = |(at, (_, ty)): (usize, (usize, &Ty))| match parts.get(at) {
                    Some(part) => self.constant_of(ty, part).operand,
                    None => Operand::Zeroed(ty.clone()),
                };
                let operand = if *ty == Ty::Unit {
                    Operand::Unit
                } else {
                    Operand::Aggregate(ty.clone(), ty.parts().enumerate().map(part).collect())
                };
                Term::fixed(operand, ty.clone())
            }
            (Contents::Variant(name, parts), _) => {
                let fields = ty
                    .variants()
                    .iter()
                    .filter(|variant| variant.name == *name)
                    .flat_map(|variant| &variant.fields);
                let parts = fields
                    .zip(parts)
                    .map(|(field, part)| self.sym(self.constant_of(&field.ty, part)));
                self.construct_as(
                    ty.clone(),
                    name,
                    &Vec::from_iter((0..).map(Member::Nth).zip(parts)),
                )
            }
            _ => self
                .term(self.refuse("a constant that holds an atomic or `&mut`".into(), ty.clone())),
        }
    }

    fn decode(&self, ty: &Ty, bytes: &[u8]) -> Operand {
        match ty {
            Ty::Scalar(scalar) => Operand::Literal(*scalar, bits_of(ty, bytes)),
            // Arrays may be indexed at run time, which a table serves without a copy per thread.
            Ty::Array(..) => {
                let table = (ty.clone(), bytes[..ty.size()].to_vec());
                let tables = &mut self.0.borrow_mut().module.tables;
                Operand::Table(tables.iter().position(|known| *known == table).unwrap_or_else(
                    || {
                        tables.push(table);
                        tables.len() - 1
                    },
                ))
            }
            _ => {
                let fields = ty.parts().map(|(offset, field)| self.decode(field, &bytes[offset..]));
                Operand::Aggregate(ty.clone(), fields.collect())
            }
        }
    }
}
