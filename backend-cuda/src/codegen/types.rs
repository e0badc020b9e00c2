//! C++ types with Rust's layouts.

use std::collections::HashMap;
use std::fmt::Write;

use impel_core::kernel::ir::{Record, Ty};

use super::scalar;

/// A larger record is copied field by field: NVRTC can take minutes over copies of long padding.
const MAX_BYTES_COPIED_WHOLE: usize = 64;

#[derive(Default)]
pub struct Types {
    records: HashMap<Record, usize>,
    definitions: String,
    largest_value: usize,
}

impl Types {
    /// The type's name, which is defined at its first use.
    pub fn name(&mut self, ty: &Ty) -> String {
        match ty {
            Ty::Unit => "Unit".into(),
            Ty::Scalar(scalar) => scalar::name(*scalar),
            Ty::Array(item, len) => format!("Array<{}, {len}>", self.name(item)),
            Ty::Slice(item) => format!("Slice<{}>", self.name(item)),
            Ty::Ref(target) => format!("Pointer<{}>", self.name(target)),
            Ty::Record(record) => {
                let known = self.records.get(record).copied();
                format!("Record{}", known.unwrap_or_else(|| self.define(record)))
            }
        }
    }

    /// The name of a type that a thread holds a value of.
    pub fn value(&mut self, ty: &Ty) -> String {
        self.largest_value = self.largest_value.max(ty.size());
        self.name(ty)
    }

    pub fn largest_value(&self) -> usize {
        self.largest_value
    }

    pub fn definitions(&self) -> &str {
        &self.definitions
    }

    /// Fields are numbered in Rust's declaration order. An element's lie at Rust's offsets, which
    /// are in an order of rustc's choosing; any other record never leaves the GPU.
    fn define(&mut self, record: &Record) -> usize {
        let is_element = record.is_element;
        let names: Vec<String> = record.fields.iter().map(|field| self.name(&field.ty)).collect();
        let number = self.records.len();
        self.records.insert(record.clone(), number);
        let (text, name) = (&mut self.definitions, format!("Record{number}"));

        let mut by_offset: Vec<_> = record.fields.iter().enumerate().collect();
        by_offset.sort_by_key(|(_, field)| field.offset);
        let _ = writeln!(text, "struct alignas({}) {name} {{", record.layout.align());
        let mut end = 0usize;
        for (index, field) in by_offset {
            if is_element && end.next_multiple_of(field.ty.align()) < field.offset {
                let _ = writeln!(text, "  u8 gap{index}[{}];", field.offset - end);
            }
            let _ = writeln!(text, "  {} field{index};", names[index]);
            end = field.offset + field.ty.size();
        }

        let assign = |to: &str, from: &str| -> String {
            (0..names.len()).map(|i| format!("{to}field{i} = {from}field{i}; ")).collect()
        };
        if record.layout.size() > MAX_BYTES_COPIED_WHOLE {
            let _ = writeln!(text, "  {name}() = default;");
            let _ = writeln!(text, "  INLINE {name}(const {name}& other) {{ *this = other; }}");
            let _ = writeln!(
                text,
                "  INLINE void operator=(const {name}& other) {{ {}}}",
                assign("", "other.")
            );
        }
        let parameters: Vec<_> =
            names.iter().enumerate().map(|(i, ty)| format!("const {ty}& field{i}")).collect();
        let (parameters, body) = (parameters.join(", "), assign("it.", ""));
        let _ = writeln!(
            text,
            "  static INLINE {name} of({parameters}) {{ {name} it; {body}return it; }}\n}};"
        );
        if is_element {
            let _ = writeln!(text, "static_assert(sizeof({name}) == {});", record.layout.size());
        }
        number
    }
}

/// For each byte of a struct of these types, whether it is a value's and not padding.
pub fn value_bytes(types: &[Ty]) -> Vec<bool> {
    fn mark(ty: &Ty, bytes: &mut [bool]) {
        match ty {
            Ty::Array(..) | Ty::Record(_) => {
                ty.parts().for_each(|(at, part)| mark(part, &mut bytes[at..]))
            }
            _ => bytes[..ty.size()].fill(true),
        }
    }
    let (layout, offsets) = Ty::in_sequence(types);
    let mut bytes = vec![false; layout.size()];
    types.iter().zip(offsets).for_each(|(ty, at)| mark(ty, &mut bytes[at..]));
    bytes
}
