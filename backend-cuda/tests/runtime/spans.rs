//! What a `tracing` subscriber hears.

use impel_core::Result;
use impel_core::prelude::*;
use tracing_subscriber::fmt::format::FmtSpan;

use crate::child::{command, finish};
use crate::emulator::{self, HOPPER};

pub fn trials() -> Vec<libtest_mimic::Trial> {
    crate::trials![each_step_has_a_span]
}

fn each_step_has_a_span() -> std::io::Result<()> {
    let folder = tempfile::tempdir()?;
    let log = || finish(command("spans").env("IMPEL_CACHE_DIR", folder.path()).spawn());
    let (cold, warm) = (log(), log());
    let always = [
        "allocate{bytes=400 device=cuda device 0}",
        "cache{read=",
        "launch{kernel=\"reduce_rows\" len=100}",
    ];
    for span in always {
        assert!(cold.contains(span) && warm.contains(span), "{span} in {cold}");
    }
    for span in ["compile{kernel=\"reduce_rows\" sm=90}", "cache{write=", "miss"] {
        assert!(cold.contains(span) && !warm.contains(span), "{span} in {cold}");
    }
    Ok(())
}

pub fn print() -> Result<()> {
    tracing_subscriber::fmt()
        .with_max_level(tracing::Level::TRACE)
        .with_span_events(FmtSpan::NEW)
        .init();
    let gpu = emulator::policy(HOPPER)?;
    gpu.reduce(&gpu.vector::<u32>(100)?, 0, Plus).map(drop)
}
