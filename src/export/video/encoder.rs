//! Video through ffmpeg. Pictures go down a pipe. Sound waits in a file and joins them at the end, so the length
//! need not be known, and neither stream can hold up the other.

use super::ffmpeg::{Ffmpeg, file_argument};
use super::{Codecs, Container, VideoSettings, matroska};
use crate::diagnostic::Result;
use crate::export::output::Output;
use crate::export::raw::{RawFrameConverter, rgba_layout};
use crate::export::wav::WavWriter;
use crate::render::{PixelLayout, Readback};

pub struct Video {
    /// First, so that it is ended before its file is removed.
    ffmpeg: Ffmpeg,
    output: Output,
    sound: Option<WavWriter>,
    container: Container,
    encoders: Codecs,
    settings: VideoSettings,
    packing: PixelLayout,
    frames: RawFrameConverter,
    /// How many pictures it has been given.
    count: usize,
}

impl Video {
    pub fn start(output: Output, container: Container, settings: VideoSettings, is_packed: bool) -> Result<Self> {
        container.check(&settings)?;
        let encoders = Codecs::for_film(container, &settings)?;
        let packing = if is_packed {
            container.packing(&settings)
        } else {
            rgba_layout(container.depth(), settings.alpha)
        };
        let ffmpeg = Ffmpeg::start(container.picture_options(&settings, &encoders, packing), &output)?;
        let frames = RawFrameConverter::new(packing, is_packed);
        Ok(Self {
            ffmpeg,
            output,
            sound: None,
            container,
            encoders,
            settings,
            packing,
            frames,
            count: 0,
        })
    }

    pub fn push(&mut self, frame: Readback) -> Result<()> {
        let VideoSettings { size, fps, times, .. } = &self.settings;
        self.frames.convert_readback(frame, |bytes| {
            if let Some(times) = times {
                let header = if self.count == 0 {
                    matroska::stream_header(*size, *fps, self.packing, false)
                } else {
                    Vec::new()
                };
                self.ffmpeg
                    .write(&[header, matroska::frame_header(times[self.count], bytes.len())].concat())?;
            }
            self.count += 1;
            self.ffmpeg.write(bytes)
        })
    }

    pub fn push_sound(&mut self, samples: &[[f32; 2]]) -> Result<()> {
        match &mut self.sound {
            Some(sound) => sound.push(samples),
            none => none
                .insert(WavWriter::start(self.output.create_sibling()?)?)
                .push(samples),
        }
    }

    pub fn finish(mut self) -> Result<Output> {
        self.ffmpeg.finish()?;
        if let Some(sound) = &self.settings.sound {
            let joined = self.join(
                &[&self.output],
                sound.options(self.container, &self.settings, &self.encoders),
            );
            return joined.map_err(|error| self.output.keep_after_error(&error, "the silent film"));
        }
        match self.sound.take() {
            Some(sound) => self
                .with_sound(sound)
                .map_err(|error| self.output.keep_after_error(&error, "the silent film")),
            // Where its index cannot be moved, the film still plays.
            None if self.container.indexes_later(&self.settings) => Ok(self.repacked().unwrap_or(self.output)),
            None => Ok(self.output),
        }
    }

    fn with_sound(&self, sound: WavWriter) -> Result<Output> {
        let sound = sound.finish()?;
        self.join(
            &[&self.output, &sound],
            self.container.sound_options(&self.settings, &self.encoders),
        )
    }

    fn repacked(&self) -> Result<Output> {
        self.join(&[&self.output], self.container.repack_options(false))
    }

    fn join(&self, inputs: &[&Output], options: Vec<impl Into<std::ffi::OsString>>) -> Result<Output> {
        let joined = self.output.create_sibling()?;
        let inputs = inputs
            .iter()
            .flat_map(|input| ["-i".into(), file_argument(input.part_path())]);
        Ffmpeg::start(inputs.chain(options.into_iter().map(Into::into)), &joined)?.finish()?;
        Ok(joined)
    }
}
