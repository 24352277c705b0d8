//! Reads results off an executor after a frame, without drawing it again.

use std::time::Duration;

use super::Executor;
use crate::diagnostic::Result;
use crate::media::Shape;
use crate::plan::measurements::Measurements;
use crate::plan::{Resource, Storage, StorageId, TargetId};
use crate::render::builtin::thumbnail::Thumbnailer;
use crate::render::resources::storage::StorageMemory;
use crate::render::transfer::download::Download;
use crate::render::{Picture, ReadbackPool, Region};

/// Some consecutive elements of a storage buffer.
#[derive(Clone, Debug)]
pub struct StorageTable {
    pub name: String,
    /// How many elements the whole buffer has.
    pub length: u64,
    /// The index of the element in the first row.
    pub first: u64,
    /// The names of the element's fields.
    pub columns: Vec<String>,
    /// The components of each field of each element.
    pub rows: Vec<Vec<Vec<f64>>>,
}

/// The GPU time of a frame, from timestamp queries.
#[derive(Clone, Debug)]
pub struct PassTimes {
    /// The time of each step of the plan.
    pub steps: Vec<Duration>,
    /// The time of [`Executor::copy_unless_failed`].
    pub copy: Duration,
}

impl Executor {
    /// Reads up to `count` elements of each storage buffer, from element `first` on or else its last ones.
    pub fn storage_tables(&mut self, first: u64, count: u64) -> Result<Vec<StorageTable>> {
        let loaded = self.loaded().clone();
        let mut tables = Vec::new();
        for (index, storage) in loaded.plan.storages.iter().enumerate() {
            if let StorageMemory::Buffer(buffer) = self.runner.storage[StorageId(index)].clone() {
                tables.extend(self.storage_table(storage, &buffer, first, count)?);
            }
        }
        Ok(tables)
    }

    /// Returns None for a buffer whose elements have no numbers to show.
    fn storage_table(
        &mut self,
        storage: &Storage,
        buffer: &wgpu::Buffer,
        first: u64,
        count: u64,
    ) -> Result<Option<StorageTable>> {
        let fields = &storage.element.fields;
        let Some(last_field) = fields.last() else {
            return Ok(None);
        };
        let row_bytes = u64::from(last_field.offset + 4 * last_field.width);
        let stride = u64::from(storage.element.stride);
        let length = (buffer.size() / stride).max(1);
        let first = first.min(length.saturating_sub(count));
        let count = count.min(length);

        let table_bytes = (count * row_bytes) as usize;
        let mut download = Download::new(&self.loaded().gpu, "table", table_bytes, wgpu::BufferUsages::empty());
        let encoder = self.encoder();
        for row in 0..count {
            let source_offset = (first + row) * stride;
            encoder.copy_buffer_to_buffer(buffer, source_offset, &download.buffer, row * row_bytes, row_bytes);
        }
        download.request(encoder);
        self.finish()?;

        let decode_row = |bytes: &[u8]| fields.iter().map(|field| field.read(bytes)).collect();
        Ok(Some(StorageTable {
            name: storage.name.clone(),
            length,
            first,
            columns: fields.iter().map(|field| field.path.clone()).collect(),
            rows: download.read(|bytes| bytes.chunks(row_bytes as usize).map(decode_row).collect())?,
        }))
    }

    /// Reads a region of a target. The region must lie within it.
    pub fn read_region(&mut self, target: TargetId, region: Region) -> Result<Picture> {
        let runner = &mut self.runner;
        let texture = &runner.targets[target].front().texture.texture;
        let readback = ReadbackPool::new(1).copy_part(&runner.loaded.gpu, runner.batch.encoder(), texture, region)?;
        self.finish()?;
        readback.into_picture()
    }

    /// Reads what the instrumented steps measured in the last frame.
    pub fn measurements(&mut self) -> Result<Measurements> {
        self.runner.batch.request_trace();
        self.finish()?;
        let plan = &self.runner.loaded.plan;
        self.runner.batch.trace.read(|bytes| Measurements::decode(plan, bytes))
    }

    /// Draws a thumbnail of each resource. A resource that has no texture yet gets None.
    pub fn thumbnails(&mut self, resources: &[(Resource, Shape)]) -> Result<Vec<Option<Picture>>> {
        let runner = &mut self.runner;
        let gpu = &runner.loaded.gpu;
        let thumbnailer = match &mut self.thumbnailer {
            Some(thumbnailer) => thumbnailer,
            empty => empty.insert(Thumbnailer::new(gpu)?),
        };
        let pool = ReadbackPool::new(resources.len());
        let mut readbacks = Vec::new();
        for &(resource, shape) in resources {
            let Some(source) = runner.bindings.texture(&runner.loaded, &runner.targets, resource) else {
                readbacks.push(None);
                continue;
            };
            let thumbnail = thumbnailer.record(gpu, runner.batch.encoder(), &source.view, shape);
            readbacks.push(Some(pool.copy(gpu, runner.batch.encoder(), thumbnail)?));
        }
        self.finish()?;
        let read = |readback: Option<crate::render::Readback>| readback.map(|some| some.into_picture()).transpose();
        readbacks.into_iter().map(read).collect()
    }

    /// Returns the GPU time of the frames completed since the last call, or None if passes are not timed.
    pub fn take_pass_times(&mut self) -> Option<PassTimes> {
        let mut steps = self.runner.batch.take_times()?;
        let copy = steps.pop()?;
        Some(PassTimes { steps, copy })
    }
}
