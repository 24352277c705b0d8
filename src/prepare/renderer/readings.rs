//! What the studio, `profile` and exports read off a renderer after a frame.
//!
//! Methods without a comment only pass through to the `Executor`, whose methods of the same names describe them.

use std::time::Duration;

use super::Renderer;
use crate::diagnostic::{Error, Result};
use crate::plan::measurements::Measurements;
use crate::plan::{Resource, TargetKey};
use crate::project::Input;
use crate::render::{GpuPicture, PassTimes, Picture, Readback, ReadbackPool, Region, StorageTable};

impl Renderer {
    /// Reads the unclamped numbers behind a region of an inspected project's picture. The region must lie within the
    /// canvas.
    pub(crate) fn numbers(&mut self, region: Region) -> Result<Picture> {
        let inspected = self.scene.project.inspected.as_ref();
        let key = inspected.map(|inspected| TargetKey::Named(inspected.values_target.clone()));
        let Some(target) = key.and_then(|key| self.executor.loaded().plan.find_target(&key)) else {
            return Err(Error::new("nothing is being inspected"));
        };
        self.executor.read_region(target, region)
    }

    /// Draws a thumbnail of each input. An input that has no texture yet gets None.
    pub(crate) fn thumbnails<'a>(&mut self, inputs: impl Iterator<Item = &'a Input>) -> Result<Vec<Option<Picture>>> {
        let with_shape = |input: &Input| (self.resource_of(input).unwrap_or(Resource::Blank), input.shape());
        let resources: Vec<_> = inputs.map(with_shape).collect();
        self.executor.thumbnails(&resources)
    }

    fn resource_of(&self, input: &Input) -> Option<Resource> {
        match *input {
            Input::Buffer(ref name) | Input::Cube(ref name) => {
                let key = TargetKey::Named(name.clone());
                self.executor.loaded().plan.find_target(&key).map(Resource::Target)
            }
            Input::Keyboard {
                has_release_row: tells_releases,
            } => Some(Resource::Keyboard {
                has_release_row: tells_releases,
            }),
            _ => {
                let channel = self.scene.project.channels().find(|channel| channel.input == *input)?;
                self.scene.media.find(channel)
            }
        }
    }

    pub(crate) fn read(&mut self, texture: &GpuPicture, pool: &ReadbackPool) -> Result<Readback> {
        self.executor.read(texture, pool)
    }

    pub(crate) fn measurements(&mut self) -> Result<Measurements> {
        self.executor.measurements()
    }

    pub(crate) fn storage_tables(&mut self, first: u64, count: u64) -> Result<Vec<StorageTable>> {
        self.executor.storage_tables(first, count)
    }

    pub(crate) fn frame_cost(&self) -> Option<Duration> {
        self.executor.frame_cost()
    }

    pub(crate) fn time_all_passes(&mut self) {
        self.executor.time_all_passes();
    }

    pub(crate) fn take_pass_times(&mut self) -> Option<PassTimes> {
        self.executor.take_pass_times()
    }
}
