//! Hashes everything that affects a job's pixels.
//!
//! Paths and modification times are left out, so a project that was moved or copied to another machine is still the
//! same job.

use std::fmt::Debug;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::mem;
use std::path::Path;

use xxhash_rust::xxh3::Xxh3;

use crate::Project;
use crate::diagnostic::{Error, Result};
use crate::project::{ImageInput, Input, Pass, Role};

const READ_BUFFER_BYTES: usize = 1 << 18;

/// A 128-bit hash that values are added to one by one.
pub struct Fingerprint {
    hasher: Xxh3,
}

impl Fingerprint {
    /// Starts a fingerprint with halfshade's version and a project's parameters, code, channels and media.
    pub fn of_project(project: &Project) -> Result<Self> {
        let mut fingerprint = Self { hasher: Xxh3::new() };
        fingerprint.add(env!("CARGO_PKG_VERSION"));
        for parameter in &project.parameters {
            fingerprint.add((&parameter.name, parameter.value.to_string()));
        }
        for pass in visual_passes(project) {
            fingerprint.add_pass(project, pass)?;
        }
        Ok(fingerprint)
    }

    /// Adds the `Debug` form of `value`. That form covers every field, so a field that is added to a type later cannot
    /// be forgotten here.
    pub fn add(&mut self, value: impl Debug) {
        self.add_text(&format!("{value:?}"));
    }

    pub fn finish(&self) -> u128 {
        self.hasher.digest128()
    }

    fn add_text(&mut self, text: &str) {
        self.hasher.update(text.as_bytes());
        // This byte never occurs in UTF-8, so it separates one text from the next.
        self.hasher.update(&[0xff]);
    }

    /// Adds a pass. Its code is hashed as preprocessed tokens, and source locations are removed from its declarations,
    /// so that editing comments or white space does not start a new job.
    fn add_pass(&mut self, project: &Project, pass: &Pass) -> Result<()> {
        self.add((
            pass.role,
            &pass.size,
            pass.format,
            pass.language(),
            pass.version,
            &pass.instrument,
        ));
        self.add((target_id(project, &pass.target), pass.code.len()));
        for mut storage in pass.storages.iter().cloned() {
            storage.location = None;
            self.add(storage);
        }
        if let Some(mut dispatch) = pass.dispatch.clone() {
            dispatch.location = None;
            self.add((dispatch, &pass.canvas_constants));
        }
        for token in pass.code.iter() {
            self.add_text(&token.text);
        }
        for channel in &pass.channels {
            self.add(channel.as_ref().map(|channel| channel.sampling));
            if let Some(channel) = channel {
                self.add_input(project, channel.input.source().clone())?;
            }
        }
        Ok(())
    }

    /// Adds what a channel reads. Names and paths are taken out of `input` and replaced by what they refer to.
    fn add_input(&mut self, project: &Project, mut input: Input) -> Result<()> {
        match &mut input {
            Input::Buffer(target) | Input::Cube(target) => {
                let target = mem::take(target);
                self.add(target_id(project, &target));
            }
            Input::Image(ImageInput { media, .. }) | Input::Audio(media) | Input::Video { media, .. } => {
                for (path, _) in mem::take(&mut media.files) {
                    self.add_file_contents(&path)?;
                }
            }
            Input::Footage(cue) => {
                self.add((cue.start, cue.period, cue.footage.timing()));
                for (path, _) in cue.footage.files() {
                    self.add_file_contents(path)?;
                }
                // The paths cannot be taken out of footage, so the input itself is not added.
                return Ok(());
            }
            _ => {}
        }
        self.add(input);
        Ok(())
    }

    fn add_file_contents(&mut self, path: &Path) -> Result<()> {
        let hash = hash_file(path).map_err(|cause| Error::file("read", path, cause))?;
        self.add(hash);
        Ok(())
    }
}

/// Returns the passes that can affect pixels, which are all but the sound pass.
fn visual_passes(project: &Project) -> impl Iterator<Item = &Pass> {
    project.passes.iter().filter(|pass| pass.role != Role::Sound)
}

/// Identifies a render target by the index of the first pass that writes it. The target's name would not do, because it
/// comes from a file name.
fn target_id(project: &Project, target: &str) -> Option<usize> {
    visual_passes(project).position(|pass| pass.target == target)
}

fn hash_file(path: &Path) -> io::Result<u128> {
    let mut reader = BufReader::with_capacity(READ_BUFFER_BYTES, File::open(path)?);
    let mut hasher = Xxh3::new();
    loop {
        let block = reader.fill_buf()?;
        if block.is_empty() {
            return Ok(hasher.digest128());
        }
        hasher.update(block);
        let length = block.len();
        reader.consume(length);
    }
}
