//! What can be read off an executor after a frame, without drawing it again.

use std::time::Duration;

use super::pass_runner::PassRunner;
use crate::diagnostic::Result;
use crate::media::Shape;
use crate::plan::measurements::Measurements;
use crate::plan::{Resource, StorageId, TargetId};
use crate::render::builtin::thumbnail::Thumbnailer;
use crate::render::resources::storage::Memory;
use crate::render::transfer::download::Download;
use crate::render::{Executor, Picture, ReadbackPool, Region};

/// A run of a storage buffer's elements.
#[derive(Clone, Debug)]
pub struct Table {
    pub name: String,
    /// How many elements the buffer has, and the index of the first row.
    pub length: u64,
    pub first: u64,
    pub columns: Vec<String>,
    /// For each element and each column, the components.
    pub rows: Vec<Vec<Vec<f64>>>,
}

impl Executor {
    /// Up to `count` elements of each storage buffer, from `first` on or else its last ones.
    pub fn tables(&mut self, first: u64, count: u64) -> Result<Vec<Table>> {
        let (loaded, mut tables) = (self.loaded().clone(), Vec::new());
        for (index, storage) in loaded.plan.storages.iter().enumerate() {
            let Memory::Buffer(buffer) = self.runner.stores[StorageId(index)].clone() else {
                continue;
            };
            let (stride, fields) = (u64::from(storage.element.stride), &storage.element.fields);
            let Some(row_bytes) = fields.last().map(|last| u64::from(last.offset + 4 * last.width)) else {
                continue;
            };
            let length = (buffer.size() / stride).max(1);
            let (first, count) = (first.min(length.saturating_sub(count)), count.min(length));
            let mut download = Download::new(
                &loaded.gpu,
                "table",
                (count * row_bytes) as usize,
                wgpu::BufferUsages::empty(),
            );
            let encoder = self.encoder();
            for row in 0..count {
                let (from, to) = ((first + row) * stride, row * row_bytes);
                encoder.copy_buffer_to_buffer(&buffer, from, &download.buffer, to, row_bytes);
            }
            download.request(encoder);
            self.finish()?;
            let row = |bytes: &[u8]| fields.iter().map(|field| field.read(bytes)).collect();
            let rows = download.read(|bytes| bytes.chunks(row_bytes as usize).map(row).collect())?;
            let columns = fields.iter().map(|field| field.path.clone()).collect();
            tables.push(Table {
                name: storage.name.clone(),
                length,
                first,
                columns,
                rows,
            });
        }
        Ok(tables)
    }
    /// The part must lie within the target.
    pub fn part_of(&mut self, target: TargetId, region: Region) -> Result<Picture> {
        let PassRunner {
            loaded,
            targets,
            submission,
            ..
        } = &mut self.runner;
        let texture = &targets[target].drawn_last().texture.texture;
        let readback = ReadbackPool::new(1).copy_part(&loaded.gpu, submission.encoder(), texture, region)?;
        self.finish()?;
        readback.into_picture()
    }

    /// What the measuring steps found in the last frame.
    pub fn measurements(&mut self) -> Result<Measurements> {
        let (trace, encoder) = self.runner.submission.trace_and_encoder();
        trace.request(encoder);
        self.finish()?;
        let PassRunner { loaded, submission, .. } = &mut self.runner;
        submission.trace.read(|bytes| Measurements::decode(&loaded.plan, bytes))
    }

    /// None for a resource that has no texture yet.
    pub fn thumbnails(&mut self, resources: &[(Resource, Shape)]) -> Result<Vec<Option<Picture>>> {
        let PassRunner {
            loaded,
            targets,
            bindings,
            submission,
            ..
        } = &mut self.runner;
        let (gpu, pool) = (&loaded.gpu, ReadbackPool::new(resources.len()));
        let thumbnailer = match &mut self.thumbnailer {
            Some(thumbnailer) => thumbnailer,
            none => none.insert(Thumbnailer::new(gpu)?),
        };
        let readbacks = resources.iter().map(|&(resource, shape)| {
            let source = bindings.texture(loaded, targets, resource)?;
            let small = thumbnailer.record(gpu, submission.encoder(), &source.view, shape);
            Some(pool.copy(gpu, submission.encoder(), small))
        });
        let readbacks = readbacks.map(Option::transpose).collect::<Result<Vec<_>>>()?;
        self.finish()?;
        readbacks
            .into_iter()
            .map(|readback| readback.map(|readback| readback.into_picture()).transpose())
            .collect()
    }

    /// The GPU's time for each step since the last call. None unless the plan is timed and the GPU tells.
    pub fn take_step_times(&mut self) -> Option<Vec<Duration>> {
        Some(self.runner.submission.timer.as_mut()?.take_times())
    }
}
