//! The multi-precision library MPFR, loaded as the test runs. GCC brings it, and nothing need be built.

use std::ffi::{c_int, c_long};

use impel_core::{Error, Result};
use libloading::Library;

use crate::Exact;

const TO_NEAREST: c_int = 0;
const PRECISION: c_long = 80;

/// `mpfr_t`.
#[repr(C)]
#[derive(Default)]
struct Number {
    precision: c_long,
    sign: c_int,
    exponent: c_long,
    limbs: usize,
}

type Out = *mut Number;
type In = *const Number;

pub struct Mpfr(Library);

impl Mpfr {
    pub fn load() -> Result<Self> {
        // SAFETY: the library's initialisers have no conditions.
        let library =
            unsafe { Library::new("libmpfr.so.6").or_else(|_| Library::new("libmpfr.6.dylib")) };
        library.map(Self).map_err(|_| Error::Unsupported("a comparison without MPFR 4".into()))
    }

    /// # Safety
    /// `F` is the function's type.
    unsafe fn find<F: Copy>(&self, name: &str) -> F {
        // SAFETY: the caller names the right type.
        *unsafe { self.0.get(format!("mpfr_{name}")) }.expect("MPFR has it")
    }

    /// A function of the first argument or of both, for each pair.
    pub fn evaluate(&self, name: &str, takes_two: bool, arguments: &[(f64, f64)]) -> Vec<Exact> {
        // SAFETY: the types are those of `mpfr.h`, and each number is used between its `init2` and `clear`.
        unsafe {
            let init: unsafe extern "C" fn(Out, c_long) = self.find("init2");
            let clear: unsafe extern "C" fn(Out) = self.find("clear");
            let set: unsafe extern "C" fn(Out, f64, c_int) -> c_int = self.find("set_d");
            let get: unsafe extern "C" fn(In, c_int) -> f64 = self.find("get_d");
            let minus: unsafe extern "C" fn(Out, In, f64, c_int) -> c_int = self.find("sub_d");
            let over: unsafe extern "C" fn(Out, In, f64, c_int) -> c_int = self.find("div_d");
            let of_one: unsafe extern "C" fn(Out, In, c_int) -> c_int = self.find(name);
            let of_two: unsafe extern "C" fn(Out, In, In, c_int) -> c_int = self.find(name);

            let mut numbers: [Number; 3] = Default::default();
            let [x, y, result] = numbers.each_mut().map(|number| &raw mut *number);
            [x, y, result].into_iter().for_each(|number| init(number, PRECISION));
            let results = Vec::from_iter(arguments.iter().map(|&(first, second)| {
                set(x, first, TO_NEAREST);
                set(y, second, TO_NEAREST);
                if takes_two {
                    of_two(result, x, y, TO_NEAREST)
                } else {
                    of_one(result, x, TO_NEAREST)
                };
                let nearest = get(result, TO_NEAREST);
                minus(result, result, nearest, TO_NEAREST);
                over(result, result, Exact::step(nearest), TO_NEAREST);
                Exact { nearest, steps_more: get(result, TO_NEAREST) }
            }));
            [x, y, result].into_iter().for_each(|number| clear(number));
            results
        }
    }
}
