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
            none => none.insert(Wav::start(Output::create(self.output.path())?)?).push(samples),
        }
    }

    pub fn finish(mut self) -> Result<Output> {
        self.ffmpeg.finish()?;
        let Some(sound) = self.sound else { return Ok(self.output) };
        let (sound, joined) = (sound.finish()?, Output::create(self.output.path())?);
        let inputs = [&self.output, &sound].map(|input| ["-i".into(), file_argument(input.temporary_path())]);
        let options = self.container.sound_options(&self.settings).into_iter().map(Into::into);
        Ffmpeg::start(inputs.into_iter().flatten().chain(options), &joined)?.finish()?;
        Ok(joined)
    }
}
