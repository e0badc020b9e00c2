//! `Auto`, and the macros as a client of the `impel` crate sees them.

use impel::prelude::*;
use impel::{Error, Result};

#[derive(Clone, Copy, Element)]
struct Affine {
    a: f32,
    b: f32,
}

#[device]
fn compose(p: Affine, q: Affine) -> Affine {
    Affine { a: p.a * q.a, b: p.b * q.a + q.b }
}

fn smooth<P: ExecutionPolicy>(exec: &P, samples: &[f32], k: f32) -> Result<Vec<f32>> {
    let x = exec.upload(samples)?;
    let mut y = exec.vector::<f32>(x.len())?;
    let steps = x.map(op!(|v| Affine { a: 1.0 - k, b: k * v }));
    exec.inclusive_scan(steps, y.map_output(op!(|s: Affine| s.b)), op!(compose))?;
    y.to_vec()
}

fn use_every_primitive(exec: &Auto) -> Result<()> {
    assert_eq!(smooth(exec, &[8.0, 4.0, 0.0], 0.5)?, [4.0, 4.0, 2.0]);
    let mut v = exec.collect(counting(0..4u32))?;
    exec.scatter(constant(9, 1), constant(2u8, 1), &mut v)?;
    exec.transform_in_place(&mut v, op!(|x| x + 1))?;
    let (mut first, rest) = v.split_at_mut(1);
    exec.reduce_into(&rest, &mut first, 100, Plus)?;
    assert_eq!(exec.reduce(&v, 0, Max)?, 116);

    let starved = exec.with_resource(impel::LimitedResource::bytes(exec.resource(), 0));
    assert!(matches!(starved.reduce(&v, 0, Max), Err(Error::OutOfMemory { .. })));

    let mut host = Vector::from(vec![0; 4]);
    copy(&v, &mut host)?;
    assert_eq!(Vec::from(host), [116, 2, 10, 4]);
    Ok(())
}

fn choice_without_cuda(reason: Error) -> (&'static str, Option<Error>) {
    #[cfg(feature = "vulkan")]
    let reason = match VulkanPar::first_gpu() {
        Ok(gpu) => {
            assert!(!format!("{gpu:?}").contains("in software"));
            return ("vulkan", None);
        }
        Err(_) if cfg!(feature = "cuda-unversioned") => reason,
        Err(own) => own,
    };
    (if cfg!(feature = "cpu") { "cpu" } else { "seq" }, Some(reason))
}

/// The only test in this program, since it changes the environment.
#[test]
fn the_environment_picks_the_backend() -> Result<()> {
    let auto = |name: &str| {
        // SAFETY: no other thread reads the environment.
        unsafe { std::env::set_var("IMPEL_BACKEND", name) };
        Auto::new()
    };
    assert!(matches!(auto("gpu"), Err(Error::UnknownBackend(words)) if words.contains("`gpu`")));

    let best = auto("")?;
    use_every_primitive(&best)?;
    match auto("cuda") {
        Ok(gpu) => {
            assert_eq!((gpu.name(), best.name(), best.why_not_gpu()), ("cuda", "cuda", None))
        }
        Err(reason) => {
            assert_eq!((best.name(), best.why_not_gpu().cloned()), choice_without_cuda(reason))
        }
    }
    match auto("vulkan") {
        Ok(gpu) => use_every_primitive(&gpu).map(|()| assert_eq!(gpu.name(), "vulkan"))?,
        Err(reason) => {
            assert_eq!(matches!(reason, Error::UnknownBackend(_)), !cfg!(feature = "vulkan"))
        }
    }

    let seq = auto("seq")?;
    assert_eq!(seq.name(), "seq");
    use_every_primitive(&seq)?;
    // Two policies of one type may be on different devices.
    let mixed = seq.reduce(&best.upload(&[1, 2])?, 0, Plus);
    assert!(if best.why_not_gpu().is_none() {
        matches!(mixed, Err(Error::WrongDevice { .. }))
    } else {
        mixed == Ok(3)
    });
    Ok(())
}
