//! `cast`, and characters.

use impel_macros::twins;

use crate::Num;
use crate::element::local::{Castable, Primitive};

#[twins]
pub trait Numbers: Num {
    fn cast<U: Num>(self) -> U {
        self as U
    }
}

impl<T: Num> Numbers for T {}

/// What `u8` and `char` share.
#[twins]
pub trait Ascii: Primitive + Castable {
    fn is_ascii(&self) -> bool {
        (*self as u32) < 128
    }

    fn is_ascii_digit(&self) -> bool {
        matches!(*self as u32, 0x30..=0x39)
    }

    fn is_ascii_uppercase(&self) -> bool {
        matches!(*self as u32, 0x41..=0x5A)
    }

    fn is_ascii_lowercase(&self) -> bool {
        matches!(*self as u32, 0x61..=0x7A)
    }

    fn is_ascii_alphabetic(&self) -> bool {
        matches!(*self as u32 | 0x20, 0x61..=0x7A)
    }

    fn is_ascii_alphanumeric(&self) -> bool {
        matches!(*self as u32, 0x30..=0x39 | 0x41..=0x5A | 0x61..=0x7A)
    }

    fn is_ascii_whitespace(&self) -> bool {
        matches!(*self as u32, 0x09 | 0x0A | 0x0C | 0x0D | 0x20)
    }

    fn is_ascii_punctuation(&self) -> bool {
        matches!(*self as u32, 0x21..=0x2F | 0x3A..=0x40 | 0x5B..=0x60 | 0x7B..=0x7E)
    }

    fn to_ascii_uppercase(&self) -> Self {
        if let code @ 0x61..=0x7A = *self as u32 { (code - 0x20) as Self } else { *self }
    }

    fn to_ascii_lowercase(&self) -> Self {
        if let code @ 0x41..=0x5A = *self as u32 { (code + 0x20) as Self } else { *self }
    }
}

impl Ascii for u8 {}
impl Ascii for char {}

#[twins]
pub trait Chars {
    fn from_u32(code: u32) -> Option<char> {
        matches!(code, ..0xD800 | 0xE000..=0x10_FFFF).then_some(code as char)
    }

    fn len_utf8(self: char) -> usize {
        let code = self as u32;
        1 + (code >= 0x80) as usize + (code >= 0x800) as usize + (code >= 0x1_0000) as usize
    }
}

impl Chars for char {}
