//! Chooses the versions to delete when the store has outgrown its size limit.

use std::cmp::Reverse;
use std::io;
use std::path::PathBuf;

use super::manifest::Manifest;
use super::version::{OVERHEAD_BYTES, VersionFolder};

/// The versions to delete, and what is left without them.
pub struct Eviction {
    pub folders: Vec<PathBuf>,
    pub remaining_bytes: u64,
}

/// Measures all versions in `shader_folders`. If they take more than `limit` bytes, it chooses the oldest until nine
/// tenths of the limit are left, so that the next saves need not measure again. The newest version always stays.
pub fn plan(shader_folders: &[PathBuf], limit: u64) -> io::Result<Eviction> {
    let mut versions = Vec::new();
    for shader_folder in shader_folders {
        // Shared media counts for the newest version that has it, because its space is freed when that one goes.
        let mut newer: Option<Manifest> = None;
        for folder in VersionFolder::list(shader_folder)? {
            let manifest = Manifest::read(&folder.path);
            let bytes = match &manifest {
                Some(manifest) => manifest.bytes_beside(newer.as_ref()),
                None => OVERHEAD_BYTES,
            };
            versions.push((folder, bytes.min(limit)));
            newer = manifest;
        }
    }
    versions.sort_by_key(|(folder, _)| Reverse(folder.saved));

    let mut eviction = Eviction {
        folders: Vec::new(),
        remaining_bytes: versions.iter().map(|(_, bytes)| bytes).sum(),
    };
    if eviction.remaining_bytes <= limit {
        return Ok(eviction);
    }
    for (folder, bytes) in versions.into_iter().skip(1).rev() {
        if eviction.remaining_bytes <= limit / 10 * 9 {
            break;
        }
        eviction.folders.push(folder.path);
        eviction.remaining_bytes -= bytes;
    }
    Ok(eviction)
}
