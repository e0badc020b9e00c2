//! A transform of `f32`, uniform in `0.0..1.0`, by each of the commonest functions of `impel::math`.

use impel::prelude::*;
use impel::{Result, math};

use crate::cliffs::Cliff;
use crate::workloads::Timer;
use crate::workloads::data::{checksum, float_bits, floats};

macro_rules! cases {
    ($($function:ident)+) => {
        pub fn all<P: ExecutionPolicy>() -> Vec<Cliff<P>> {
            vec![$(Cliff {
                name: concat!(stringify!($function), "_f32"),
                workload: |exec, len, time| transform(exec, len, op!(|x| math::$function(x)), time),
                twin: None,
            }),+]
        }

        /// The same transforms by the platform's functions.
        pub fn time_std(len: usize, only: &str) -> Result<()> {
            $(
                let case = concat!(stringify!($function), "_f32");
                if crate::is_chosen(case, only) {
                    crate::CPU.report(case, len, "std", |time| transform(&Par::new(), len, f32::$function, time))?;
                }
            )+
            Ok(())
        }
    };
}
cases!(exp ln sin tanh);

fn transform<P: ExecutionPolicy>(
    exec: &P,
    len: usize,
    function: impl OpOn<P::System, (f32,), Output = f32> + Copy,
    time: Timer,
) -> Result<u64> {
    let (x, mut y) = (floats(exec, len)?, exec.vector(len)?);
    time.run(|| exec.transform(&x, &mut y, function))?;
    checksum(exec, &y, op!(float_bits))
}
