//! The disk cache is never stale, and any trouble with it is a miss.

use std::fs::{self, File, Permissions};
use std::io::Result;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::child::{command, finish};

pub fn trials() -> Vec<libtest_mimic::Trial> {
    crate::trials![
        a_later_process_compiles_nothing,
        a_changed_helper_is_compiled_again,
        processes_may_race_over_damaged_entries,
        an_unusable_folder_is_a_miss,
        the_users_cache_folder_is_the_default_and_is_private,
        an_entry_that_others_could_write_is_a_miss,
        the_least_recently_used_entries_make_room,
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

fn mode(path: &Path) -> Result<u32> {
    Ok(fs::metadata(path)?.permissions().mode() & 0o777)
}

fn the_users_cache_folder_is_the_default_and_is_private() -> Result<()> {
    let home = tempfile::tempdir()?;
    let mut sum = command("sum");
    sum.env("XDG_CACHE_HOME", home.path()).current_dir(home.path());
    assert_eq!(finish(sum.env("IMPEL_CACHE_DIR", "").spawn()), "5050");
    assert_eq!(fs::read_dir(home.path())?.count(), 0);

    assert_eq!(finish(sum.env_remove("IMPEL_CACHE_DIR").spawn()), "5050");
    let folder = home.path().join("impel");
    assert_eq!((mode(&folder)?, mode(&only_entry(&folder)?)?), (0o700, 0o600));
    Ok(())
}

fn an_entry_that_others_could_write_is_a_miss() -> Result<()> {
    let folder = tempfile::tempdir()?;
    run("sum", folder.path());
    let entry = only_entry(folder.path())?;
    let is_replaced = || {
        assert_eq!(run("sum", folder.path()), "5050");
        Result::Ok(fs::symlink_metadata(&entry)?.is_file() && mode(&entry)? == 0o600)
    };
    fs::set_permissions(&entry, Permissions::from_mode(0o666))?;
    assert!(is_replaced()?);

    let elsewhere = tempfile::tempdir()?;
    fs::rename(&entry, elsewhere.path().join("entry"))?;
    std::os::unix::fs::symlink(elsewhere.path().join("entry"), &entry)?;
    assert!(is_replaced()?);

    fs::remove_file(&entry)?;
    assert!(std::process::Command::new("mkfifo").arg(&entry).status()?.success());
    assert!(is_replaced()?);
    Ok(())
}

fn the_least_recently_used_entries_make_room() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let days_ago = |days: u64| SystemTime::now() - Duration::from_secs(days * 86_400);
    run("sum", folder.path());
    let used = only_entry(folder.path())?;
    File::open(&used)?.set_modified(days_ago(9))?;
    // The files are sparse, and take no room.
    let names = ["a.impel-kernel", "b.impel-kernel", "c.impel-kernel", "notes.txt"];
    for (age, name) in (1..).zip(names) {
        let file = File::create(folder.path().join(name))?;
        file.set_len(100 << 20)?;
        file.set_modified(days_ago(age))?;
    }
    run_without_compiling("sum", folder.path());
    run("scale 3", folder.path());
    assert_eq!(names.map(|name| folder.path().join(name).exists()), [true, true, false, true]);
    assert!(used.exists());
    Ok(())
}
