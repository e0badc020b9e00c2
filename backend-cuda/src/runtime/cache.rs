//! Keeps compiled kernels on disk. Any trouble with it is a miss.
//!
//! An entry is named by the hash of all that decides its contents, and holds a checksum and then
//! the machine code.

use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::path::PathBuf;

use xxhash_rust::xxh3::{Xxh3, xxh3_128};

pub struct Entry {
    folder: PathBuf,
    key: u128,
}

impl Entry {
    /// `None` if the cache is turned off, or the user has no cache folder.
    pub fn locate(source: &str, options: &[String], compiler_version: (i32, i32)) -> Option<Self> {
        let folder = match std::env::var_os("IMPEL_CACHE_DIR") {
            Some(folder) if folder.is_empty() => return None,
            Some(folder) => folder.into(),
            None => dirs::cache_dir()?.join("impel"),
        };
        let key = xxh3_128(format!("{compiler_version:?}{options:?}{source}").as_bytes());
        Some(Self { folder, key })
    }

    pub fn read(&self) -> Option<Vec<u8>> {
        let file = fs::read(self.path()).ok()?;
        let (checksum, image) = file.split_first_chunk()?;
        (*checksum == self.checksum(image)).then(|| image.to_vec())
    }

    /// Other processes see the whole entry or none of it.
    pub fn write(&self, image: &[u8]) -> io::Result<()> {
        let mut folder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(&self.folder)?;

        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(&self.checksum(image))?;
        file.write_all(image)?;
        file.persist(self.path())?;
        Ok(())
    }

    fn path(&self) -> PathBuf {
        self.folder.join(format!("{:032x}.kernel", self.key))
    }

    /// Covers the key too, so that one entry cannot pass for another.
    fn checksum(&self, image: &[u8]) -> [u8; 16] {
        let mut hasher = Xxh3::new();
        hasher.update(&self.key.to_le_bytes());
        hasher.update(image);
        hasher.digest128().to_le_bytes()
    }
}
