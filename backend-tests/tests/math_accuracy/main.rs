//! The errors of `impel::math`. The ignored cases are long, and print the figures of docs/operators.md.

#[path = "../../src/math/every_f32.rs"]
mod every_f32;
#[path = "../../src/math/inputs.rs"]
mod inputs;
mod mpfr;

use impel_backend_tests::{mix, trial};
use impel_core::math;
use impel_core::prelude::*;
use inputs::Real;
use libtest_mimic::{Arguments, Failed, Trial};
use mpfr::Mpfr;

const CHUNK: u64 = 1 << 12;

/// A true result: the nearest `f64`, and a fraction of its last place.
#[derive(Clone, Copy)]
struct Exact {
    nearest: f64,
    steps_more: f64,
}

impl Exact {
    fn step(nearest: f64) -> f64 {
        last_place::<f64>(nearest)
    }

    /// In last places of the true result. A wrong sign, NaN or infinity is infinitely wrong.
    fn error_of<T: Real>(self, found: T) -> f64 {
        let Self { nearest, steps_more } = self;
        let right_if = |is_right| if is_right { 0.0 } else { f64::INFINITY };
        if nearest.is_nan() {
            return right_if(found.word() == T::INFINITY.word() | 1 << (T::PRECISION - 2));
        }
        if found.is_sign_negative() != nearest.is_sign_negative() {
            return f64::INFINITY;
        }
        if !found.is_finite() || nearest.is_infinite() {
            return right_if(found == nearest.cast());
        }
        // Just under a power of two, places are half as wide.
        let is_under = steps_more * nearest.signum() < 0.0;
        let place = last_place::<T>(if is_under { nearest.abs().next_down() } else { nearest });
        ((found.cast::<f64>() - nearest) / place - steps_more * (Self::step(nearest) / place)).abs()
    }
}

fn last_place<T: Real>(x: f64) -> f64 {
    let power_of_two = f64::from_bits(x.to_bits() & f64::INFINITY.to_bits());
    power_of_two.clamp(T::MIN_POSITIVE.cast(), T::MAX.cast()) * T::EPSILON.cast::<f64>()
}

#[derive(Default)]
struct Worst<T> {
    error: f64,
    arguments: (T, T),
    count: u64,
}

impl<T: Real> Worst<T> {
    fn note(&mut self, arguments: (T, T), error: f64) {
        assert!(!error.is_nan());
        self.count += 1;
        if error > self.error {
            (self.error, self.arguments) = (error, arguments);
        }
    }

    fn verdict(&self) -> Result<String, Failed> {
        let text =
            format!("{:.4} ulp at {:?}, of {} inputs", self.error, self.arguments, self.count);
        if self.error < 1.0 { Ok(text) } else { Err(text.into()) }
    }
}

#[derive(Clone, Copy)]
struct Function<T> {
    name: &'static str,
    in_mpfr: &'static str,
    takes_two: bool,
    /// In the loop of a transform, which may be vectorised.
    ours: fn(&[(T, T)]) -> Vec<T>,
    platforms: fn(f64, f64) -> f64,
}

unsafe extern "C" {
    safe fn erf(x: f64) -> f64;
}

fn functions<T: Real>() -> [Function<T>; 18] {
    macro_rules! functions {
        ($($name:ident($x:ident $(, $y:ident)?) $in_mpfr:literal $platforms:expr;)+) => {[$(Function {
            name: stringify!($name),
            in_mpfr: $in_mpfr,
            takes_two: !stringify!($($y)?).is_empty(),
            ours: |arguments| {
                let mut results = vec![T::ZERO; arguments.len()];
                Seq.transform(arguments, &mut results, op!(|($x, $($y,)? ..)| math::$name($x $(, $y)?))).unwrap();
                results
            },
            platforms: |$x, _second| { $(let $y = _second;)? $platforms($x $(, $y)?) },
        }),+]};
    }
    functions! {
        exp(x) "exp" f64::exp;
        exp2(x) "exp2" f64::exp2;
        exp_m1(x) "expm1" f64::exp_m1;
        ln(x) "log" f64::ln;
        log2(x) "log2" f64::log2;
        log10(x) "log10" f64::log10;
        ln_1p(x) "log1p" f64::ln_1p;
        powf(x, y) "pow" f64::powf;
        sin(x) "sin" f64::sin;
        cos(x) "cos" f64::cos;
        tan(x) "tan" f64::tan;
        atan(x) "atan" f64::atan;
        atan2(y, x) "atan2" f64::atan2;
        asin(x) "asin" f64::asin;
        acos(x) "acos" f64::acos;
        tanh(x) "tanh" f64::tanh;
        cbrt(x) "cbrt" f64::cbrt;
        erf(x) "erf" erf;
    }
}

impl<T: Real> Function<T> {
    fn against_mpfr(self, mpfr: &Mpfr, samples: u64, reach: i64) -> Result<String, Failed> {
        let starts = (0..samples).step_by(CHUNK as usize);
        let random =
            starts.map(|start| (start..samples.min(start + CHUNK)).map(inputs::random).collect());
        let mut worst = Worst::default();
        for arguments in [inputs::special(), inputs::hard(reach)].into_iter().chain(random) {
            let wide =
                Vec::from_iter(arguments.iter().map(|&(x, y): &(T, T)| (x.cast(), y.cast())));
            let exact = mpfr.evaluate(self.in_mpfr, self.takes_two, &wide);
            for (at, found) in (self.ours)(&arguments).into_iter().enumerate() {
                worst.note(arguments[at], exact[at].error_of(found));
            }
        }
        worst.verdict()
    }

    /// Where std gives a zero, a one, an infinity or a NaN, so do we.
    fn special_values_are_stds(self) -> Result<(), Failed> {
        let arguments = inputs::special::<T>();
        for (&(x, y), found) in arguments.iter().zip((self.ours)(&arguments)) {
            let expected = (self.platforms)(x.cast(), y.cast());
            if [0.0, 1.0, f64::INFINITY].contains(&expected.abs()) {
                assert_eq!(
                    found.word(),
                    expected.cast::<T>().word(),
                    "{found:?} of {x:?} and {y:?}"
                );
            }
            assert_eq!(found.is_nan(), expected.is_nan(), "{found:?} of {x:?} and {y:?}");
        }
        Ok(())
    }
}

/// The platform's `f64` function has 29 digits to spare.
fn on_every_f32(name: &str, recorded: u64) -> Result<(), Failed> {
    let function = functions::<f32>().into_iter().find(|it| it.name == name).unwrap();
    let (mut worst, mut checksum) = (Worst::default(), 0u64);
    for start in (0..1u64 << 32).step_by(CHUNK as usize) {
        let arguments =
            Vec::from_iter((start..start + CHUNK).map(|word| (f32::from_word(word), 0.0)));
        for (&(x, y), found) in arguments.iter().zip((function.ours)(&arguments)) {
            let exact = Exact { nearest: (function.platforms)(x.into(), 0.0), steps_more: 0.0 };
            worst.note((x, y), exact.error_of(found));
            checksum = checksum.wrapping_add(every_f32::digest(x.to_bits(), found));
        }
    }
    println!("{name}: {}", worst.verdict()?);
    if checksum == recorded {
        Ok(())
    } else {
        Err(format!("the checksum is {checksum:#018x}").into())
    }
}

/// Those that the functions' docs promise.
fn exact_results<T: Real>() -> Result<(), Failed> {
    let mut power = T::ZERO.stepped(1);
    for n in 3 - T::MAX_EXP - T::PRECISION..T::MAX_EXP {
        assert_eq!((math::exp2(n.cast::<T>()), math::log2(power)), (power, n.cast()));
        power += power;
    }
    for n in (0..).take_while(|&n| 5u64.pow(n) < 1 << T::PRECISION) {
        assert_eq!(math::log10(10u128.pow(n).cast::<T>()), n.cast());
    }
    for root in (0u64..).take_while(|root| root.pow(3) < 1 << T::PRECISION) {
        assert_eq!(math::cbrt(root.pow(3).cast::<T>()), root.cast());
    }
    Ok(())
}

fn trials<T: Real>() -> Vec<Trial> {
    let width = std::any::type_name::<T>();
    let mut trials = vec![Trial::test(format!("exact::{width}"), exact_results::<T>)];
    for it in functions::<T>() {
        let name = |group| format!("{group}::{width}::{}", it.name);
        let quick = move |mpfr: &Mpfr| it.against_mpfr(mpfr, 10_000, 8).map(drop);
        let long = move |mpfr: &Mpfr| {
            it.against_mpfr(mpfr, 10_000_000, 1000)
                .map(|text| println!("{width} {}: {text}", it.name))
        };
        trials.push(Trial::test(name("special"), move || it.special_values_are_stds()));
        trials.push(trial(name("few_samples"), "mpfr", Mpfr::load, quick));
        if it.takes_two || width == "f64" {
            trials.push(
                trial(name("many_samples"), "mpfr", Mpfr::load, long).with_ignored_flag(true),
            );
        }
    }
    trials
}

fn main() {
    macro_rules! exhaustive {
        ($($name:ident $checksum:literal,)+) => { [$((stringify!($name), $checksum)),+] };
    }
    let exhaustive = every_f32::with_checksums!(exhaustive).map(|(name, checksum)| {
        Trial::test(format!("every_f32::{name}"), move || on_every_f32(name, checksum))
            .with_ignored_flag(true)
    });
    let trials = trials::<f32>().into_iter().chain(trials::<f64>()).chain(exhaustive).collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
