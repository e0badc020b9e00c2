//! Tracing of enums with fields, `Option` and `Result` among them. A macro cannot tell a variant's name from
//! a struct's, so these take both.

use impel_ir::{BinOp, Field, Operand, Stmt, Ty, Variant};

use super::builder::Term;
use super::{Builder, Exit, Member, Sym};
use crate::element::{DeviceValue, for_each_tuple};

impl Member {
    fn position_in(self, Variant { fields, .. }: &Variant) -> Option<usize> {
        match self {
            Self::Named(name) => fields.iter().position(|field| field.name == name),
            Self::Nth(index) => Some(index).filter(|&index| index < fields.len()),
            Self::NthBack(index) => fields.len().checked_sub(index + 1),
        }
    }
}

impl Term {
    /// A field of one of its variants.
    pub fn payload(&self, field: &Field) -> Self {
        if self.ty.is_element() {
            let operand = Operand::Payload(self.operand.clone().into(), field.clone().into());
            return Self { operand, ty: field.ty.clone(), mutable: self.mutable };
        }
        let index = self.ty.parts().position(|part| part == (field.offset, &field.ty));
        self.part(index.expect("a local enum has its variants' fields"))
    }
}

/// The constructor of a struct or variant with these fields. It ties the constructor's type parameters to the value's.
pub trait Constructs<Fields> {
    type Value;
}

macro_rules! constructs {
    ($($T:ident $i:tt),*) => {
        impl<Constructor: Fn($($T),*) -> Value, Value, $($T),*> Constructs<($($T,)*)> for Constructor {
            type Value = Value;
        }
    };
}
constructs!();
for_each_tuple!(constructs);

/// What `?` takes, in a function that gives `Output`.
#[diagnostic::on_unimplemented(
    message = "device code cannot use `?` on a `{Self}` in a function that gives `{Output}`",
    note = "it does not convert errors: use `map_err`"
)]
pub trait Fallible<Output> {}

impl<T, U> Fallible<Option<U>> for Option<T> {}
impl<T, U, E> Fallible<Result<U, E>> for Result<T, E> {}

pub trait Succeeds {
    type Value;
}

impl<T> Succeeds for Option<T> {
    type Value = T;
}

impl<T, E> Succeeds for Result<T, E> {
    type Value = T;
}

#[impel_macros::tracer]
impl Builder {
    /// The struct, or the variant, that is called `name`.
    pub fn construct<T: DeviceValue>(&self, name: &str, parts: &[(Member, Sym<()>)]) -> Sym<T> {
        self.sym(self.construct_as(T::ty(), name, parts))
    }

    /// Leaves `mismatch` if the value is a variant other than `name`.
    #[inline]
    pub fn require_variant<T>(&self, value: Sym<T>, name: &str, mismatch: Exit<()>) {
        self.require_variant_erased(value.erase(), name, mismatch);
    }

    /// Refuses a constructor that is called `name` and is not the variant of that name.
    pub fn confirm_constructor<T, F, Fields>(&self, _: Sym<T>, name: &str, _: Sym<F>)
    where
        T: DeviceValue<Peeled: DeviceValue + Sized>,
        F: Constructs<Fields, Value = T::Peeled>,
    {
        if T::Peeled::constructor(name).is_some_and(|real| real != typeid::of::<F>()) {
            self.refuse_renamed(name);
        }
    }

    /// Refuses a variant that is called `name`, unless no other has these fields.
    pub fn confirm_fields<T: DeviceValue<Peeled: DeviceValue>>(
        &self,
        _: Sym<T>,
        name: &str,
        fields: &[&'static str],
    ) {
        self.confirm_fields_of(&T::Peeled::ty(), name, fields);
    }

    fn confirm_fields_of(&self, ty: &Ty, name: &str, fields: &[&'static str]) {
        let fits = |variant: &Variant| {
            fields.iter().all(|&field| Member::Named(field).position_in(variant).is_some())
        };
        if ty.variants().iter().any(|variant| variant.name != name && fits(variant)) {
            self.refuse(format!("the variant `{name}` without its enum's name, where its fields do not tell it from another,"), Ty::Unit);
        }
    }

    fn refuse_renamed(&self, name: &str) {
        self.refuse(format!("a variant that an import renames to `{name}`"), Ty::Unit);
    }

    /// `value?`, in the function that ends at `exit`.
    pub fn attempt<T, Output>(&self, exit: Exit<Output>, value: Sym<T>) -> Sym<T::Value>
    where
        T: Succeeds + Fallible<Output>,
        Output: DeviceValue,
    {
        let (value, result) = (self.term(value.erase()), self.begin_if::<()>());
        self.begin_else(result, self.unit());
        let failure = match value.ty.part_count() {
            2 => self.construct("None", &[]),
            _ => self.construct("Err", &[(Member::Nth(0), self.sym(value.part(2)))]),
        };
        self.leave(exit, failure);
        self.end_if(self.sym(value.part(0)), result, self.unit());
        self.sym(value.part(1))
    }

    pub(super) fn is_variant(&self, value: &Term, variant: &Variant) -> Term {
        let tag = value.part(0);
        self.binary_term(BinOp::Eq, &tag, &Term::literal(tag.ty.scalar(), variant.tag))
    }

    /// The field of an enum that a pattern for its variant `name` means.
    pub(super) fn variant_field(&self, whole: &Term, name: &str, member: Member) -> Option<Term> {
        let variant = self.variant_named(&whole.ty, name)?;
        Some(whole.payload(&variant.fields[member.position_in(variant)?]))
    }

    fn require_variant_erased(&self, value: Sym<()>, name: &str, mismatch: Exit<()>) {
        let value = self.peel(self.term(value));
        if !value.ty.variants().is_empty()
            && let Some(variant) = self.variant_named(&value.ty, name)
        {
            self.leave_unless(self.sym(self.is_variant(&value, variant)), mismatch);
        }
    }

    fn variant_named<'t>(&self, ty: &'t Ty, name: &str) -> Option<&'t Variant> {
        let variant = ty.variants().iter().find(|variant| variant.name == name);
        if variant.is_none() {
            self.refuse_renamed(name);
        }
        variant
    }

    pub(super) fn construct_as(&self, ty: Ty, name: &str, parts: &[(Member, Sym<()>)]) -> Term {
        if ty.variants().is_empty() {
            return self.aggregate_of(ty, parts, None);
        }
        let Some(variant) = self.variant_named(&ty, name) else { return self.local(ty) };
        let tag = Operand::Literal(ty.part(0).1.scalar(), variant.tag);
        let values = parts.iter().filter_map(|&(member, value)| {
            let field = &variant.fields[member.position_in(variant)?];
            Some((field, self.coerce(self.term(value), &field.ty).operand))
        });
        let values = Vec::from_iter(values);
        let own = |part: (usize, &Ty)| {
            let value = values
                .iter()
                .find(|(field, _)| !ty.is_element() && part == (field.offset, &field.ty));
            value.map_or_else(|| Operand::Zeroed(part.1.clone()), |(_, value)| value.clone())
        };
        let fields = [tag].into_iter().chain(ty.parts().skip(1).map(own)).collect();
        let whole = Term::fixed(Operand::Aggregate(ty.clone(), fields), ty.clone());
        if !ty.is_element() {
            return whole;
        }
        let whole = self.copy_of(whole, false);
        for (field, value) in values {
            self.emit(Stmt::Assign(whole.payload(field).operand, value));
        }
        whole
    }
}
