//! Video that ffmpeg writes in short pieces, each with its sound, so that the file plays wherever it is cut off.

use std::path::Path;

use super::ffmpeg::{Ffmpeg, file_argument};
use super::{Codecs, Container, VideoSettings, matroska};
use crate::diagnostic::Result;
use crate::export::output::Output;
use crate::export::pixels;
use crate::media::audio::{SAMPLE_RATE, Stereo};
use crate::render::Picture;

pub struct LiveVideo {
    ffmpeg: Ffmpeg,
    container: Container,
    settings: VideoSettings,
    frames: u64,
    /// There is always a sound track, since a reload may bring sound. One that never had any is dropped at the end.
    has_sound: bool,
}

impl LiveVideo {
    pub fn start(path: &Path, container: Container, settings: VideoSettings) -> Result<Self> {
        container.check(&settings)?;
        let encoders = Codecs::for_film(container, &settings)?;
        let ffmpeg = Ffmpeg::start_lasting(container.live_options(&settings, &encoders), path)?;
        Ok(Self {
            ffmpeg,
            container,
            settings,
            frames: 0,
            has_sound: false,
        })
    }

    /// `sound` has as many samples as [`VideoSettings::audio_samples_of`] gives for this frame.
    pub fn push(&mut self, picture: &Picture, sound: Option<&[Stereo]>) -> Result<()> {
        if self.frames == 0 {
            self.ffmpeg.write(&matroska::stream_header(
                self.settings.size,
                self.settings.fps,
                crate::export::raw::rgba_layout(crate::export::BitDepth::Eight, true),
                true,
            ))?;
        }
        let rgba = pixels::to_rgba8(picture);
        self.ffmpeg.write(&matroska::frame_header(
            self.frames as f64 / self.settings.fps,
            rgba.len(),
        ))?;
        self.ffmpeg.write(&rgba)?;

        let samples = self.settings.audio_samples_of(self.frames);
        if !samples.is_empty() {
            let silence = vec![[0.0; 2]; samples.len()];
            let seconds = samples.start as f64 / f64::from(SAMPLE_RATE);
            self.ffmpeg
                .write(&matroska::audio_cluster(seconds, sound.unwrap_or(&silence)))?;
        }
        self.has_sound |= sound.is_some();
        self.frames += 1;
        Ok(())
    }

    /// Waits for the last piece.
    pub fn end(&mut self) -> Result<()> {
        self.ffmpeg.finish()
    }

    /// Replaces the pieces at `path` with an ordinary file, which editors take and players can seek in.
    pub fn repack(&self, path: &Path) -> Result<()> {
        let output = Output::create(path)?;
        let options = self
            .container
            .repack_options(self.has_sound)
            .into_iter()
            .map(Into::into);
        Ffmpeg::start(["-i".into(), file_argument(path)].into_iter().chain(options), &output)?.finish()?;
        output.replace()
    }
}
