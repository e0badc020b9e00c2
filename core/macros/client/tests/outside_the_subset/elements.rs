use impel::prelude::*;

#[derive(Clone, Copy, Element)]
struct Named {
    name: &'static str,
}

#[derive(Clone, Copy, Element)]
#[repr(C, packed)]
struct Packed(u8, u32);

#[derive(Clone, Copy, Element)]
#[repr(C, r#packed(2))]
struct PackedByAnotherSpelling<T>(u8, T);

#[derive(Clone, Copy, Element)]
enum NoRepr {
    A,
}

#[derive(Clone, Copy, Element)]
#[repr(u8)]
enum NoZero {
    A = 1,
}

#[derive(Clone, Copy, Element)]
#[repr(u8)]
enum WithFields {
    A(u8) = 1,
}

fn main() {}
