//! Keeps the driver's compiled pipelines on disk between runs, where the back end supports pipeline caches.
//!
//! Each pipeline has its own cache file. One shared cache would grow with every reload.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::diagnostic::Result;
use crate::render::Gpu;

/// When the cache folder has more files than this, the oldest half of them is deleted.
const MAX_FILES: usize = 256;

/// Calls `create` with the pipeline cache of the pass that has this `fingerprint`, and saves the cache afterwards.
///
/// `create` gets `None` if there is no `folder` or the GPU has no use for a cache. A cache file that cannot be read or
/// written is not an error.
pub fn with_cache<T>(
    gpu: &Gpu,
    folder: Option<&Path>,
    fingerprint: u64,
    create: impl FnOnce(Option<&wgpu::PipelineCache>) -> Result<T>,
) -> Result<T> {
    let Some(folder) = folder else {
        return create(None);
    };
    let Some(path) = cache_path(gpu, folder, fingerprint) else {
        return create(None);
    };
    let stored = fs::read(&path).ok();
    let descriptor = wgpu::PipelineCacheDescriptor {
        label: None,
        data: stored.as_deref(),
        fallback: true,
    };
    // SAFETY: the data is what `get_data` gave on an adapter with the same key, and it was written whole or not at all.
    // wgpu checks its header, and starts an empty cache if the driver has changed since.
    let cache = unsafe { gpu.device.create_pipeline_cache(&descriptor) };
    let created = create(Some(&cache))?;
    if let Some(data) = cache.get_data()
        && stored.as_ref() != Some(&data)
    {
        let _ = write_atomically(folder, &path, &data).and_then(|()| evict_oldest(folder));
    }
    Ok(created)
}

/// Returns the cache file for one pass on this adapter, or `None` if the adapter has nothing to cache.
fn cache_path(gpu: &Gpu, folder: &Path, fingerprint: u64) -> Option<PathBuf> {
    // The software driver compiles at the first draw, so its cache would be empty.
    if !gpu.has(wgpu::Features::PIPELINE_CACHE) || gpu.is_software() {
        return None;
    }
    let adapter_key = wgpu::util::pipeline_cache_key(&gpu.adapter.get_info())?;
    Some(folder.join(format!("{adapter_key}-{fingerprint:016x}")))
}

/// Writes `data` to `path`, which is in `folder`, through a temporary file, so that no reader sees a part of it.
pub fn write_atomically(folder: &Path, path: &Path, data: &[u8]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(data)?;
    file.persist(path)?;
    Ok(())
}

/// Deletes the oldest files in `folder` if it has more than [`MAX_FILES`].
fn evict_oldest(folder: &Path) -> io::Result<()> {
    let mut entries: Vec<_> = fs::read_dir(folder)?.flatten().collect();
    if entries.len() <= MAX_FILES {
        return Ok(());
    }
    entries.sort_by_cached_key(|entry| entry.metadata().and_then(|metadata| metadata.modified()).ok());
    for entry in &entries[..MAX_FILES / 2] {
        fs::remove_file(entry.path())?;
    }
    Ok(())
}
