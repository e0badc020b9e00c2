//! Opens a device, and tries its floats, since drivers both understate and overstate what they do.

use std::collections::BTreeMap;

use impel_core::backend::{Backend, Capabilities};
use impel_core::{Error, ExecutionPolicy, Float, Num, Result, device, op, view::ViewExt};

use crate::VulkanPar;
use crate::codegen::Target;
use crate::runtime::{Device, Lock, gpu_count};

impl VulkanPar {
    /// Opens the device with this number. Discrete GPUs come first, and software devices last.
    ///
    /// # Errors
    /// [`NoDriver`](Error::NoDriver), [`NoDevice`](Error::NoDevice) and
    /// [`VersionMismatch`](Error::VersionMismatch) each say what is missing.
    pub fn new(ordinal: usize) -> Result<Self> {
        static PROBED: Lock<BTreeMap<usize, Target>> = Lock::new(BTreeMap::new());
        let (device, mut probed) = (Device::get(ordinal)?, PROBED.lock());
        let target = probed.get(&ordinal).copied().map_or_else(|| probe(device), Ok)?;
        probed.insert(ordinal, target);
        Ok(Self::on(device, with_overrides(target)?))
    }

    /// Opens the first device that works and is no software device, such as Mesa's lavapipe. Those run
    /// on the CPU, far more slowly than `Par`. It also passes over a GPU that would refuse some calls.
    ///
    /// # Errors
    /// That of the first such device, or [`NoDevice`](Error::NoDevice) if there is none.
    pub fn first_gpu() -> Result<Self> {
        let mut attempts = (0..gpu_count()?).map(|ordinal| {
            let gpu = Self::new(ordinal)?;
            runs_every_operator(gpu.raw_capabilities()).map(|()| gpu)
        });
        let first = attempts.next().unwrap_or_else(|| {
            let words =
                "Vulkan has no GPU here, and a software device is slower than the CPU backend";
            Err(Error::NoDevice(words.into()))
        });
        first.or_else(|error| attempts.find_map(Result::ok).ok_or(error))
    }
}

fn runs_every_operator(device: Capabilities) -> Result<()> {
    let needs = [
        (device.keeps_subnormals, "exact `f32`"),
        (device.has_f64, "exact `f64`"),
        (device.has_wide_atomics, "atomics of 64 bits"),
    ];
    needs.iter().find(|need| !need.0).map_or(Ok(()), |(_, lacking)| {
        Err(Error::NoDevice(format!(
            "Vulkan's GPU has no {lacking}; IMPEL_BACKEND=vulkan takes it all the same"
        )))
    })
}

/// Lets one device test the kernels that others get.
fn with_overrides(mut target: Target) -> Result<Target> {
    for word in std::env::var("IMPEL_VULKAN_KERNELS").unwrap_or_default().split_terminator(',') {
        match word {
            "long" | "short" => target.has_long_tiles = word == "long",
            "waiting" | "stepping" => {
                target.may_wait = word == "waiting" && target.capabilities.has_wide_atomics
            }
            _ => {
                let choices = "`long`, `short`, `waiting` or `stepping`";
                return Err(Error::Backend(format!(
                    "IMPEL_VULKAN_KERNELS has `{word}`, but takes only {choices}"
                )));
            }
        }
    }
    Ok(target)
}

/// Finds the cheapest way to ask for floats that gives the host's bits, or notes that none does.
fn probe(device: &'static Device) -> Result<Target> {
    let mut claimed = device.target;
    // Its driver keeps subnormals when asked, but does not say so.
    claimed.asks_for_subnormals[0] |= device.is_nvidia;
    let tried = |mut target: Target| {
        let single = agrees::<f32>(device, target, true)?;
        let double = target.capabilities.has_f64 && agrees::<f64>(device, target, single)?;
        (target.capabilities.keeps_subnormals, target.capabilities.has_f64) = (single, double);
        Ok(target)
    };
    match tried(claimed)? {
        plain if plain.capabilities == claimed.capabilities => Ok(plain),
        _ => tried(Target { hides_floats: true, ..claimed }),
    }
}

const SAMPLES: usize = 12;

/// Each operation that is left to the device, and what an optimiser might make of some.
#[device]
#[expect(clippy::eq_op, reason = "an optimiser that ignores NaNs would fold these")]
fn samples<T: Float>((a, b, c): (T, T, T), whole: i64) -> [T; SAMPLES] {
    let compared = (a < b) as u8 + 2 * (a >= b) as u8 + 4 * (a == b) as u8 + 8 * (a != a) as u8;
    let (rounded, narrowed) =
        (whole.cast(), if c.abs() < T::ONE { a } else { a.cast::<f32>().cast() });
    let converted = (whole as u32).cast();
    [
        a + b,
        a - b,
        a * a,
        a * b + c,
        a + b - b,
        a + T::ZERO,
        a * T::ZERO,
        a - a,
        compared.cast(),
        rounded,
        converted,
        narrowed,
    ]
}

/// Whether the device gives the host's bits. Only with `narrows` must it round to a subnormal `f32`.
fn agrees<T: Float>(device: &'static Device, target: Target, narrows: bool) -> Result<bool> {
    let (three, tiny) = (3u8.cast::<T>(), T::MIN_POSITIVE);
    let sizes = [
        T::ZERO,
        T::ONE,
        T::ONE / three,
        T::ONE + T::EPSILON,
        T::EPSILON,
        three,
        tiny,
        tiny / three,
        if narrows { 1e-40f64.cast() } else { three },
        T::MAX,
        T::INFINITY,
        T::NAN,
    ];
    let edges = Vec::from_iter(sizes.into_iter().flat_map(|size| [size, -size]));
    let pairs = edges.iter().flat_map(|&a| edges.iter().map(move |&b| (a, b, -(a * b))));
    // Each whole number is near a tie between two floats, where rounding twice would show.
    let wholes = (0..).map(|at: i64| {
        (1 << 62) + (at / 3 % 4) * (1 << 38) + at / 12 * (1 << 9) * (at % 2) + at % 3 - 1
    });
    let inputs = Vec::from_iter(pairs.zip(wholes));

    let gpu = VulkanPar::on(device, Target { has_long_tiles: false, ..target });
    let sample = op!(|(floats, whole): ((T, T, T), i64)| samples(floats, whole));
    let found = gpu.collect(gpu.upload(&inputs)?.map(sample))?.to_vec()?;
    let expected = inputs.iter().flat_map(|&(floats, whole)| samples(floats, whole));
    let same = |(a, b): (T, T)| {
        a.is_nan() && b.is_nan() || a == b && a.is_sign_negative() == b.is_sign_negative()
    };
    let Some(at) = found.iter().flatten().copied().zip(expected).position(|it| !same(it)) else {
        return Ok(true);
    };
    let (sample, ((a, b, _), whole)) = (at % SAMPLES, inputs[at / SAMPLES]);
    let [a, b] = [a, b].map(T::cast::<f64>);
    tracing::debug!(
        "sample {sample} of {} differs from the host's, on {a:e}, {b:e} and {whole}",
        std::any::type_name::<T>()
    );
    Ok(false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gpu_that_would_refuse_calls_is_passed_over() {
        let all = Capabilities { max_value_bytes: 4096, ..Capabilities::ALL };
        assert_eq!(runs_every_operator(all), Ok(()));
        for (device, named) in [
            (Capabilities { keeps_subnormals: false, ..all }, "`f32`"),
            (Capabilities { has_f64: false, ..all }, "`f64`"),
            (Capabilities { has_wide_atomics: false, ..all }, "atomics"),
        ] {
            assert!(runs_every_operator(device).is_err_and(|it| it.to_string().contains(named)));
        }
    }
}
