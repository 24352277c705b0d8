//! A hash of all that decides a job's pixels. It takes in no path and no file's date, so a project that was moved, or
//! copied to another machine, is the same job.

use std::fmt::Debug;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use xxhash_rust::xxh3::Xxh3;

use crate::Project;
use crate::diagnostic::{Error, Result};
use crate::plan::{Dispatch, Storage};
use crate::project::{Input, Role, Still};

pub struct Fingerprint(Xxh3);

impl Fingerprint {
    /// Of the code as the compiler gets it, so a comment may change, and of the parameters, channels and media.
    pub fn of(project: &Project) -> Result<Self> {
        let mut fingerprint = Self(Xxh3::new());
        fingerprint.add(env!("CARGO_PKG_VERSION"));
        for parameter in &project.parameters {
            fingerprint.add((&parameter.name, parameter.value.to_string()));
        }
        for pass in project.passes.iter().filter(|pass| pass.role != Role::Sound) {
            fingerprint.add((
                pass.role,
                &pass.size,
                pass.format,
                pass.language(),
                pass.version,
                &pass.instrument,
            ));
            fingerprint.add((first_to_draw(project, &pass.target), pass.code.len()));
            // Where a line stands changes no picture.
            for storage in &pass.storages {
                fingerprint.add(Storage {
                    location: None,
                    ..storage.clone()
                });
            }
            if let Some(dispatch) = &pass.dispatch {
                fingerprint.add((
                    Dispatch {
                        location: None,
                        ..dispatch.clone()
                    },
                    &pass.canvas_constants,
                ));
            }
            for token in pass.code.iter() {
                fingerprint.add_text(&token.text);
            }
            for channel in &pass.channels {
                fingerprint.add(channel.as_ref().map(|channel| channel.sampling));
                if let Some(channel) = channel {
                    fingerprint.add_input(project, channel.input.source().clone())?;
                }
            }
        }
        Ok(fingerprint)
    }

    /// Goes by the value's `Debug` form, which has every field, also those that are added later.
    pub fn add(&mut self, value: impl Debug) {
        self.add_text(&format!("{value:?}"));
    }

    pub fn finish(&self) -> u128 {
        self.0.digest128()
    }

    fn add_text(&mut self, text: &str) {
        self.0.update(text.as_bytes());
        // No UTF-8 has this byte, so two texts cannot run together.
        self.0.update(&[0xff]);
    }

    fn add_input(&mut self, project: &Project, mut input: Input) -> Result<()> {
        match &mut input {
            Input::Buffer(target) | Input::Cube(target) => self.add(first_to_draw(project, &std::mem::take(target))),
            Input::Still(Still { media, .. }) | Input::Audio(media) | Input::Video { media, .. } => {
                for (path, _) in std::mem::take(&mut media.files) {
                    self.add(hash_of_file(&path).map_err(|cause| Error::file("read", &path, cause))?);
                }
            }
            Input::Footage(cue) => {
                self.add((cue.start, cue.period, cue.footage.timing()));
                for (path, _) in cue.footage.files() {
                    self.add(hash_of_file(path).map_err(|cause| Error::file("read", path, cause))?);
                }
                return Ok(());
            }
            _ => {}
        }
        self.add(input);
        Ok(())
    }
}

/// Stands for a target, whose name comes from a file's.
fn first_to_draw(project: &Project, target: &str) -> Option<usize> {
    project
        .passes
        .iter()
        .filter(|pass| pass.role != Role::Sound)
        .position(|pass| pass.target == target)
}

fn hash_of_file(path: &Path) -> io::Result<u128> {
    let mut reader = BufReader::with_capacity(1 << 18, File::open(path)?);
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
