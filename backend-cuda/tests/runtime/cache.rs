//! The disk cache is never stale, and any trouble with it is a miss.

use std::fs;
use std::io::Result;
use std::path::{Path, PathBuf};

use crate::child::{command, finish};

pub fn trials() -> Vec<libtest_mimic::Trial> {
    crate::trials![
        a_later_process_compiles_nothing,
        a_changed_helper_is_compiled_again,
        processes_may_race_over_damaged_entries,
        an_unusable_folder_is_a_miss,
    ]
}

fn run(role: &str, folder: &Path) -> String {
    finish(command(role).env("IMPEL_CACHE_DIR", folder).spawn())
}

fn run_without_compiling(role: &str, folder: &Path) -> String {
    finish(
        command(role)
            .env("IMPEL_CACHE_DIR", folder)
            .env("EMULATOR_REFUSES_TO_COMPILE", "1")
            .spawn(),
    )
}

fn only_entry(folder: &Path) -> Result<PathBuf> {
    let entries = fs::read_dir(folder)?.collect::<Result<Vec<_>>>()?;
    assert_eq!(entries.len(), 1);
    Ok(entries[0].path())
}

fn a_later_process_compiles_nothing() -> Result<()> {
    let folder = tempfile::tempdir()?;
    assert_eq!(run("scale 3", folder.path()), "6");
    assert_eq!(run_without_compiling("scale 50", folder.path()), "100");
    Ok(())
}

fn a_changed_helper_is_compiled_again() -> Result<()> {
    let folder = tempfile::tempdir()?;
    assert_eq!(run("add_one", folder.path()), "[2, 3, 4]");
    assert_eq!(run("times_ten", folder.path()), "[10, 20, 30]");
    Ok(())
}

fn processes_may_race_over_damaged_entries() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let race = || {
        let racers = [(); 8].map(|()| command("sum").env("IMPEL_CACHE_DIR", folder.path()).spawn());
        assert_eq!(racers.map(finish), ["5050"; 8]);
        assert_eq!(run_without_compiling("sum", folder.path()), "5050");
    };
    race();
    let entry = only_entry(folder.path())?;
    let whole = fs::read(&entry)?;
    let mut flipped = whole.clone();
    flipped[whole.len() / 4] ^= 1;
    for damaged in [&[], &whole[..whole.len() / 2], &flipped] {
        fs::write(&entry, damaged)?;
        race();
        assert_ne!(fs::read(&entry)?, damaged);
    }
    Ok(())
}

fn an_unusable_folder_is_a_miss() -> Result<()> {
    // Nobody can write to these, not even root.
    let file = tempfile::NamedTempFile::new()?;
    for folder in [&file.path().join("cache"), Path::new("/proc/self"), Path::new("")] {
        assert_eq!(run("scale 3", folder), "6");
    }
    Ok(())
}
