//! Keeps compiled kernels on disk. Any trouble with it is a miss.
//!
//! An entry is named by the hash of all that decides its contents, and holds a checksum and then
//! the machine code. Its modification time is that of its last use.

use std::cmp::Reverse;
use std::fs::{self, DirBuilder, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use xxhash_rust::xxh3::{Xxh3, xxh3_128};

const MAX_BYTES: u64 = 256 << 20;
/// Ends the name of every entry and draft. No other file in the folder is ever removed.
const SUFFIX: &str = ".impel-kernel";

/// The place of one compiled kernel in the folder that `IMPEL_CACHE_DIR` names, or else in the user's cache.
pub struct CacheEntry {
    folder: PathBuf,
    key: u128,
}

impl CacheEntry {
    /// `recipe` is all that decides the machine code: the source, the compiler and its options. It gives
    /// `None` if the cache is turned off, or there is no folder that can be trusted.
    pub fn locate(recipe: impl AsRef<[u8]>) -> Option<Self> {
        let folder: PathBuf = match std::env::var_os("IMPEL_CACHE_DIR") {
            Some(folder) if folder.is_empty() => return None,
            Some(folder) => folder.into(),
            None => users_cache()?.join("impel"),
        };
        if !is_guarded(&folder) {
            return None;
        }
        let key = xxh3_128(recipe.as_ref());
        Some(Self { folder, key })
    }

    /// The machine code, unless it is missing, damaged or not to be trusted.
    pub fn read(&self) -> Option<Vec<u8>> {
        let _span = tracing::debug_span!("cache", read = %self.path().display()).entered();
        self.try_read().inspect_err(|error| tracing::debug!(%error, "miss")).ok()
    }

    /// Keeps the machine code if it can, and makes room by dropping what was used longest ago.
    pub fn write(&self, image: &[u8]) {
        let _span = tracing::debug_span!("cache", write = %self.path().display()).entered();
        if let Err(error) = self.try_write(image).and_then(|()| self.evict()) {
            tracing::debug!(%error, "not kept");
        }
    }

    fn try_read(&self) -> io::Result<Vec<u8>> {
        let mut options = File::options();
        // A link could lead anywhere, and opening a pipe would wait for ever.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::custom_flags(
            &mut options,
            (rustix::fs::OFlags::NOFOLLOW | rustix::fs::OFlags::NONBLOCK).bits() as i32,
        );
        // Marking the entry as used takes a right of its own there: `FILE_WRITE_ATTRIBUTES`.
        #[cfg(windows)]
        std::os::windows::fs::OpenOptionsExt::access_mode(&mut options, 0x8000_0000 | 0x100);
        let mut file = options.read(true).open(self.path())?;
        let metadata = file.metadata()?;
        if !(metadata.is_file() && is_private(&metadata) && metadata.len() <= MAX_BYTES) {
            return Err(io::Error::other("the entry is not this user's own"));
        }
        let (mut checksum, mut image) = ([0; 16], Vec::new());
        file.read_exact(&mut checksum)?;
        file.read_to_end(&mut image)?;
        if checksum != self.checksum(&image) {
            return Err(io::Error::other("the entry is damaged"));
        }
        // A cache that cannot be written still serves.
        let _ = file.set_modified(SystemTime::now());
        Ok(image)
    }

    /// Other processes see the whole entry or none of it. Only this user can read it.
    fn try_write(&self, image: &[u8]) -> io::Result<()> {
        let mut folder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(&self.folder)?;

        let name = RandomState::new().hash_one(self.key);
        let (draft, mut options) =
            (self.folder.join(format!("{name:016x}{SUFFIX}")), File::options());
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.write(true).create_new(true).open(&draft)?;
        let written = file.write_all(&self.checksum(image)).and_then(|()| file.write_all(image));
        drop(file);
        written
            .and_then(|()| fs::rename(&draft, self.path()))
            .inspect_err(|_| drop(fs::remove_file(&draft)))
    }

    /// Keeps the most recently used entries that fit.
    fn evict(&self) -> io::Result<()> {
        let files = fs::read_dir(&self.folder)?.flatten();
        let ours = files.filter(|file| file.file_name().to_string_lossy().ends_with(SUFFIX));
        let mut entries =
            Vec::from_iter(ours.filter_map(|it| Some((it.metadata().ok()?, it.path()))));
        entries.sort_by_key(|(metadata, _)| Reverse(metadata.modified().ok()));
        let mut bytes = 0u64;
        for (metadata, path) in entries {
            bytes = bytes.saturating_add(metadata.len());
            if bytes > MAX_BYTES {
                // Another process may have removed it first.
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }

    fn path(&self) -> PathBuf {
        self.folder.join(format!("{:032x}{SUFFIX}", self.key))
    }

    /// Covers the key too, so that one entry cannot pass for another.
    fn checksum(&self, image: &[u8]) -> [u8; 16] {
        let mut hasher = Xxh3::new();
        hasher.update(&self.key.to_le_bytes());
        hasher.update(image);
        hasher.digest128().to_le_bytes()
    }
}

/// Where the platform has a user's programs keep their caches.
fn users_cache() -> Option<PathBuf> {
    let named =
        |variable| std::env::var_os(variable).map(PathBuf::from).filter(|it| it.is_absolute());
    if cfg!(windows) {
        named("LOCALAPPDATA")
    } else if cfg!(target_vendor = "apple") {
        Some(std::env::home_dir()?.join("Library/Caches"))
    } else {
        named("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")))
    }
}

/// An entry is code that will run, so none that another user could have written is trusted.
#[cfg(unix)]
fn is_private(metadata: &fs::Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    metadata.uid() == rustix::process::geteuid().as_raw() && metadata.mode() & 0o022 == 0
}

/// `is_guarded` answers for the whole folder.
#[cfg(not(unix))]
fn is_private(_: &fs::Metadata) -> bool {
    true
}

/// Windows has no owner to read from a file's metadata, but closes the user's profile to others.
fn is_guarded(folder: &Path) -> bool {
    cfg!(unix) || std::env::home_dir().is_some_and(|profile| lies_within(folder, &profile))
}

/// Links are followed, and the folder need not exist yet.
fn lies_within(folder: &Path, outer: &Path) -> bool {
    let real = |path: &Path| {
        std::path::absolute(path).ok()?.ancestors().find_map(|it| it.canonicalize().ok())
    };
    real(folder)
        .zip(outer.canonicalize().ok())
        .is_some_and(|(folder, outer)| folder.starts_with(outer))
}

#[test]
fn only_folders_within_the_profile_count() -> io::Result<()> {
    let (profile, elsewhere) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let is_within = |folder: PathBuf| lies_within(&folder, profile.path());
    assert!(is_within(profile.path().join("not/yet/made")));
    assert!(!is_within(elsewhere.path().join("cache")));
    assert!(!is_within(profile.path().join("../cache")));
    Ok(())
}
