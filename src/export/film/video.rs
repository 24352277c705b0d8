//! Video through ffmpeg. Pictures go down a pipe. Sound waits in a file and joins them at the end, so the length
//! need not be known, and neither stream can hold up the other.

use super::ffmpeg::{Ffmpeg, file_argument};
use super::{Container, FilmSettings};
use crate::diagnostic::Result;
use crate::export::output::Output;
use crate::export::pixels;
use crate::export::wav::Wav;
use crate::render::Picture;

pub struct Video {
    /// First, so that it is ended before its file is removed.
    ffmpeg: Ffmpeg,
    output: Output,
    sound: Option<Wav>,
    container: Container,
    settings: FilmSettings,
}

impl Video {
    pub fn start(output: Output, container: Container, settings: FilmSettings) -> Result<Self> {
        container.check(&settings)?;
        let ffmpeg = Ffmpeg::start(container.picture_options(&settings), &output)?;
        Ok(Self { ffmpeg, output, sound: None, container, settings })
    }

    pub fn push(&mut self, picture: &Picture) -> Result<()> {
        // Our own pixel formats drop alpha at no cost, but one that the user chose may keep it.
        let leaves_alpha = self.settings.alpha || self.settings.encoder.is_empty();
        self.ffmpeg.write(&pixels::raw_rgba(picture, self.container.depth(), leaves_alpha))
    }

    pub fn push_sound(&mut self, samples: &[[f32; 2]]) -> Result<()> {
        match &mut self.sound {
            Some(sound) => sound.push(samples),
            none => none.insert(Wav::start(self.output.another()?)?).push(samples),
        }
    }

    pub fn finish(mut self) -> Result<Output> {
        self.ffmpeg.finish()?;
        match self.sound.take() {
            Some(sound) => self.with_sound(sound).map_err(|error| self.output.keep_aside(&error, "the silent film")),
            // Where its index cannot be moved, the film still plays.
            None if self.container.indexes_later(&self.settings) => Ok(self.repacked().unwrap_or(self.output)),
            None => Ok(self.output),
        }
    }

    fn with_sound(&self, sound: Wav) -> Result<Output> {
        let sound = sound.finish()?;
        self.join(&[&self.output, &sound], self.container.sound_options(&self.settings))
    }

    fn repacked(&self) -> Result<Output> {
        self.join(&[&self.output], self.container.repack_options(false))
    }

    fn join(&self, inputs: &[&Output], options: Vec<String>) -> Result<Output> {
        let joined = self.output.another()?;
        let inputs = inputs.iter().flat_map(|input| ["-i".into(), file_argument(input.temporary_path())]);
        Ffmpeg::start(inputs.chain(options.into_iter().map(Into::into)), &joined)?.finish()?;
        Ok(joined)
    }
}
