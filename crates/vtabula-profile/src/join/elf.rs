//! What identifies an ELF file, and where its bytes are loaded.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::Path;

use object::{Object, ObjectSegment, ReadCache};
use vtabula_scan::model::FileAddress;

pub struct ElfHeaders {
    pub build_id: Option<Vec<u8>>,
    /// The offsets of each segment in the file, and its address.
    segments: Vec<(Range<u64>, u64)>,
}

impl ElfHeaders {
    pub fn read(path: &Path) -> io::Result<Self> {
        // Opening a named pipe would block.
        if !path.metadata()?.is_file() {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        let cache = ReadCache::new(File::open(path)?);
        let file = object::File::parse(&cache).map_err(io::Error::other)?;
        let segments = file.segments().map(|segment| {
            let (start, size) = segment.file_range();
            (start..start.saturating_add(size), segment.address())
        });
        let build_id = file.build_id().map_err(io::Error::other)?.map(<[u8]>::to_vec);
        Ok(Self { build_id, segments: segments.collect() })
    }

    pub fn address_of(&self, offset: u64) -> Option<FileAddress> {
        let (range, address) = self.segments.iter().find(|(range, _)| range.contains(&offset))?;
        Some(FileAddress(address.wrapping_add(offset - range.start)))
    }

    /// Whether a profile's ID is this file's. Perf keeps 20 bytes, and may pad a shorter ID with
    /// zeros.
    pub fn has_build_id(&self, recorded: &[u8]) -> bool {
        let padded =
            |id: &[u8]| -> [u8; 20] { std::array::from_fn(|at| *id.get(at).unwrap_or(&0)) };
        self.build_id.as_deref().is_some_and(|own| padded(own) == padded(recorded))
    }
}
