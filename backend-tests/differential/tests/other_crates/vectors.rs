//! glam's vectors.

use glam::{
    DVec2, DVec3, DVec4, Vec2, Vec2Swizzles, Vec3, Vec4, dvec2, dvec3, dvec4, vec2, vec3, vec4,
};
use impel_core::Error;
use impel_core::backend::Backend;
use impel_core::prelude::*;
use libtest_mimic::Failed;

use crate::backends::Case;
use crate::{check, numbers};

pub fn cases<P: ExecutionPolicy>() -> Vec<Case<P>> {
    vec![
        ("vec2", of_vec2),
        ("vec3", of_vec3),
        ("vec4", of_vec4),
        ("dvec2", of_dvec2),
        ("dvec3", of_dvec3),
        ("dvec4", of_dvec4),
        ("vectors_as_elements", as_elements),
        ("hidden_functions", hidden_functions),
    ]
}

/// `$own` are the results of the methods that only some vectors have.
macro_rules! case {
    ($name:ident: $vec:ident $V:ident $T:ident $N:literal ($($c:ident)+) $Tuple:ty, |$a:ident, $b:ident| -> $Own:ty { $own:expr }) => {
        fn $name<P: ExecutionPolicy>(exec: &P) -> Result<(), Failed> {
            #[device]
            fn operators(a: $V, b: $V, s: $T) -> ([$V; 21], [$V; 9]) {
                let mut changed = [a; 9];
                changed[0] += b;
                changed[1] -= &b;
                changed[2] *= changed[0];
                changed[3] /= b;
                changed[4] += s;
                changed[5] -= s;
                changed[6] *= &s;
                changed[7] /= changed[7].y;
                changed[8][usize::from(s > 1.0) * ($N - 1)] += b[usize::from(s < 0.0)] - b[$N - 1];
                let results = [
                    a + b, a - b, a * b, a / b, a + s, a - s, a * s, a / s, s + a, s - a, s * a, s / a, -a,
                    &a - b, a - &b, &a - &b, &a / s, a / &s, &a / &s, s - &a, &s / a - (&s - &b),
                ];
                (results, changed)
            }
            #[device]
            fn conversions(a: $V) -> ([$V; 8], [[$T; $N]; 2], $Tuple) {
                $(let $c = a.$c;)+
                let built = [
                    $V::new($($c),+), $V::splat(a.y), $V::from_array([$($c),+]), $V::from([$($c),+]), ($($c),+).into(),
                    $V::default(), $V::NEG_Y, $vec($($c),+),
                ];
                (built, [a.to_array(), a.into()], a.into())
            }
            #[device]
            fn methods(a: $V, b: $V, c: $V) -> ([$V; 19], [$T; 9], [bool; 5]) {
                let vectors = [
                    a.min(b), a.max(b), a.clamp(b, c), a.abs(), a.signum(), a.recip(), a.mul_add(b, c), a.floor(), a.ceil(),
                    a.round(), a.trunc(), a.fract(), a.lerp(b, c.x), a.midpoint(b), a.reflect(b), a.normalize(),
                    a.normalize_or(b), a.normalize_or_zero(), a.try_normalize().unwrap_or(c),
                ];
                let scalars = [
                    a.dot(b), a.length(), a.length_squared(), a.length_recip(), a.distance(b), a.distance_squared(b),
                    a.min_element(), a.max_element(), a.element_sum(),
                ];
                (vectors, scalars, [a.is_finite(), a.is_nan(), a == a.abs(), a != a.floor(), a == b])
            }
            #[device]
            fn own($a: $V, $b: $V) -> $Own {
                $own
            }
            let inputs = numbers::<$T, 12>().map(|it| [0, 4, 8].map(|at| $V::from_slice(&it[at..])));
            check(
                exec,
                &Vec::from_iter(inputs),
                op!(|[a, b, c]: [$V; 3]| (operators(a, b, c.x), conversions(a), methods(a, b, c), own(a, b))),
                |[a, b, c]| (operators(a, b, c.x), conversions(a), methods(a, b, c), own(a, b)),
            )
        }
    };
}

case!(of_vec2: vec2 Vec2 f32 2 (x y) (f32, f32), |a, b| -> (Vec3, Vec2, f32) { (a.extend(b.x), a.perp(), a.perp_dot(b)) });
case!(of_dvec2: dvec2 DVec2 f64 2 (x y) (f64, f64), |a, b| -> (DVec3, DVec2, f64) { (a.extend(b.x), a.perp(), a.perp_dot(b)) });
case!(of_vec3: vec3 Vec3 f32 3 (x y z) (f32, f32, f32), |a, b| -> (Vec4, Vec2, Vec3) { (a.extend(b.x), a.truncate(), a.cross(b)) });
case!(of_dvec3: dvec3 DVec3 f64 3 (x y z) (f64, f64, f64), |a, b| -> (DVec4, DVec2, DVec3) { (a.extend(b.x), a.truncate(), a.cross(b)) });
case!(of_vec4: vec4 Vec4 f32 4 (x y z w) (f32, f32, f32, f32), |a, _b| -> Vec3 { a.truncate() });
case!(of_dvec4: dvec4 DVec4 f64 4 (x y z w) (f64, f64, f64, f64), |a, _b| -> DVec3 { a.truncate() });

/// The name of one of glam's functions means a device function that has it, and is refused for a plain one.
fn hidden_functions<P: ExecutionPolicy>(exec: &P) -> Result<(), Failed> {
    mod own {
        use impel_core::prelude::*;

        #[device]
        pub fn vec2(x: f32) -> glam::Vec2 {
            glam::vec2(x, 7.0)
        }

        pub fn dvec2(x: f64, y: f64) -> glam::DVec2 {
            glam::dvec2(y, x)
        }
    }
    check(exec, &[1.0], op!(|x| own::vec2(x)), own::vec2)?;
    let plain = exec.collect(exec.upload(&[1.0])?.map(op!(|x| own::dvec2(x, 7.0))));
    assert_eq!(matches!(plain, Err(Error::Unsupported(_))), P::NAME != Seq::NAME);
    Ok(())
}

fn as_elements<P: ExecutionPolicy>(exec: &P) -> Result<(), Failed> {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Element)]
    #[repr(C)]
    struct Particle {
        kind: u8,
        color: Vec4,
        place: Vec3,
        size: Vec2,
    }
    #[device]
    fn step(mut it: Particle, wind: Vec3, palette: &[Vec4]) -> Particle {
        let Vec2 { x, y } = it.size;
        it.place += wind * x + Vec3 { x: 1.0, y, ..Default::default() };
        it.color = palette.iter().fold(it.color, |color, other| color.lerp(*other, 0.25));
        it.color.w = 1.0;
        it
    }
    let particles = Vec::from_iter((0..=255).map(|kind| {
        let size = Vec2::new(kind.into(), 2.0);
        Particle { kind, color: size.xyyx(), place: size.yxx(), size }
    }));
    let (wind, colors) = (Vec3::new(0.1, 0.2, 0.3), [Vec4::X, Vec4::ONE, Vec4::NEG_Z]);
    let palette = exec.upload(&colors)?;
    check(exec, &particles, op!(|it| step(it, wind, palette)), |it| step(it, wind, &colors))?;

    let on_device = exec.upload(&particles)?;
    let total =
        exec.reduce(on_device.map(op!(|it: Particle| it.color)), Vec4::ZERO, op!(|a, b| a + b))?;
    assert_eq!(total, particles.iter().map(|it| it.color).sum());

    let past_the_end = || exec.collect(exec.upload(&[3])?.map(op!(|at: usize| wind[at])))?.to_vec();
    if P::NAME != Seq::NAME {
        assert!(matches!(past_the_end(), Err(Error::Fault { .. })));
    }
    Ok(())
}
