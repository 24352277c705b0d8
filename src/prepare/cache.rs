//! Keeps the driver's compiled pipelines between runs, where the back end allows it.
//!
//! Each pipeline has a cache and a file of its own. One shared cache would grow with every reload.

use std::fs;
use std::io::Write;
use std::path::Path;

use crate::diagnostic::Result;
use crate::render::Gpu;

const MOST_FILES: usize = 256;

/// Runs `create` with the cache for this fingerprint. A cache that cannot be read or written is simply not used.
pub fn with_cache<T>(
    gpu: &Gpu,
    folder: Option<&Path>,
    fingerprint: u64,
    create: impl FnOnce(Option<&wgpu::PipelineCache>) -> Result<T>,
) -> Result<T> {
    // The software driver compiles when it first draws, and has nothing to store.
    let is_useful = gpu.has(wgpu::Features::PIPELINE_CACHE) && !gpu.is_software();
    let adapter = wgpu::util::pipeline_cache_key(&gpu.adapter.get_info()).filter(|_| is_useful);
    let Some((adapter, folder)) = adapter.zip(folder) else {
        return create(None);
    };
    let path = folder.join(format!("{adapter}-{fingerprint:016x}"));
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
    if let Some(data) = cache.get_data().filter(|data| Some(data) != stored.as_ref()) {
        let _ = store(folder, &path, &data);
    }
    Ok(created)
}

fn store(folder: &Path, path: &Path, data: &[u8]) -> std::io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(data)?;
    file.persist(path)?;
    let mut entries: Vec<_> = fs::read_dir(folder)?.flatten().collect();
    if entries.len() > MOST_FILES {
        entries.sort_by_cached_key(|entry| entry.metadata().and_then(|metadata| metadata.modified()).ok());
        entries[..MOST_FILES / 2]
            .iter()
            .try_for_each(|oldest| fs::remove_file(oldest.path()))?;
    }
    Ok(())
}
