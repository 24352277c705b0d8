//! The sound of the films that a shader works on, on its way into the one that it makes.

use std::ffi::OsString;
use std::ops::Range;

use super::ffmpeg::file_argument;
use super::{Codecs, Container, VideoSettings};
use crate::media::Cue;
use crate::media::ffmpeg::CONTAINERS;
use crate::media::video::VideoFile;
use crate::project::{Filtered, Transition};

#[derive(Clone, Debug)]
pub struct SourceAudio {
    /// Each film that has sound, and whether it is the one that comes in.
    films: Vec<(Cue, bool)>,
    transition: Option<Transition>,
    /// What is wanted of it.
    seconds: Range<f64>,
}

impl SourceAudio {
    /// That of the first film with any, or of both in a transition.
    pub fn of(filtered: &Filtered, seconds: Range<f64>) -> Option<Self> {
        let (transition, cues) = (filtered.transition, filtered.cues.iter().cloned());
        let sounding = cues
            .zip([false, true])
            .filter(|(cue, _)| cue.footage.film().is_some_and(|film| !film.format.sounds.is_empty()));
        let films: Vec<_> = sounding.take(if transition.is_some() { 2 } else { 1 }).collect();
        (!films.is_empty()).then_some(Self {
            films,
            transition,
            seconds,
        })
    }

    /// ffmpeg's options from the second input on, where the first is the silent film.
    pub(super) fn options(&self, container: Container, settings: &VideoSettings, encoders: &Codecs) -> Vec<OsString> {
        let is_copied = self.is_whole()
            && self
                .film(0)
                .format
                .sounds
                .iter()
                .all(|codec| container.takes_sound(codec, settings));
        let mut options: Vec<OsString> = Vec::new();
        for (index, (cue, _)) in self.films.iter().enumerate() {
            let own = match cue.footage.duration() {
                _ if is_copied => format!(" -itsoffset {:.6}", -lead_of(self.film(index))),
                Some(duration) if self.transition.is_none() && self.seconds.end > duration + 0.001 => {
                    " -stream_loop -1".into()
                }
                _ => String::new(),
            };
            options.extend(
                format!("-protocol_whitelist file -format_whitelist {CONTAINERS}{own} -i")
                    .split(' ')
                    .map(Into::into),
            );
            options.push(file_argument(cue.footage.path()));
        }
        let tracks = match self.transition {
            _ if is_copied => "-map 1:a".into(),
            None => format!("-map 1:a -af {},{}", from_first_frame(self.film(0)), self.cut()),
            Some(transition) => format!("-filter_complex {}", self.faded_across(transition)),
        };
        options.extend(format!("-map 0:v {tracks}").split(' ').map(Into::into));
        options.extend(container.sound_options(settings, encoders).into_iter().map(Into::into));
        options.extend(["-c:a", "copy"].into_iter().filter(|_| is_copied).map(Into::into));
        options
    }

    fn film(&self, index: usize) -> &VideoFile {
        self.films[index].0.footage.film().expect("only films are listed")
    }

    fn is_whole(&self) -> bool {
        let timing = self.film(0).timing;
        let is_to_the_end = (self.seconds.end * timing.rate - timing.frames as f64).abs() < 1.0 - 1e-3;
        self.transition.is_none() && self.seconds.start == 0.0 && is_to_the_end
    }

    fn cut(&self) -> String {
        format!(
            "apad,atrim=start={:.6}:end={:.6},asetpts=PTS-STARTPTS",
            self.seconds.start, self.seconds.end
        )
    }

    fn faded_across(&self, Transition { start, overlap, .. }: Transition) -> String {
        let (mut graph, mut parts) = (String::new(), String::new());
        for (index, (_, comes_in)) in self.films.iter().enumerate() {
            let fade = match comes_in {
                true => format!("afade=t=in:d={overlap:.6},adelay={:.3}:all=1", 1000.0 * start),
                false => format!("afade=t=out:st={start:.6}:d={overlap:.6}"),
            };
            graph += &format!(
                "[{}:a:0]{},{fade}[part{index}];",
                index + 1,
                from_first_frame(self.film(index))
            );
            parts += &format!("[part{index}]");
        }
        format!(
            "{graph}{parts}amix=inputs={}:normalize=0,asetpts=N/SR/TB,{}",
            self.films.len(),
            self.cut()
        )
    }
}

/// The seconds of a file that come before its first frame.
fn lead_of(film: &VideoFile) -> f64 {
    film.start - film.format.file_start
}

/// Filters that make a film's sound begin with its first frame, and fill its gaps.
fn from_first_frame(film: &VideoFile) -> String {
    format!(
        "aresample=async=1:first_pts=0,atrim=start={:.6},asetpts=PTS-STARTPTS",
        lead_of(film).max(0.0)
    )
}
