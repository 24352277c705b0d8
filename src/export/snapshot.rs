//! What it takes to draw a picture again, and its form as the text chunks of a PNG.

use std::fmt::Display;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::str::FromStr;

use super::input_log::{self, InputLog};
use crate::Setting;
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::render::Frame;

const SHADER: &str = "Title";
const TIME: &str = "halfshade:time";
const NUMBER: &str = "halfshade:frame";
const PACE: &str = "halfshade:delta,rate";
const DATE: &str = "halfshade:date";
const MOUSE: &str = "halfshade:mouse";
const POINTER: &str = "halfshade:pointer";
const SIZE: &str = "halfshade:size";
const PARAMETER: &str = "halfshade:set";
/// These are left out where they have nothing to tell, and the first release wrote none of them.
const KEYS: &str = "halfshade:keys";
const VIEWPOINT: &str = "halfshade:viewpoint";
const BEAT_LEAD: &str = "halfshade:beat-lead";
const LOST: &str = "halfshade:lost";
/// The one chunk that is compressed.
pub(super) const PAST: &str = "halfshade:past";
/// More than the longest past takes.
const PAST_BYTES: usize = 256 << 20;

#[derive(Clone, Debug, PartialEq)]
pub struct FrameSnapshot {
    /// The shader's name, and never its path: pictures get published.
    pub shader: String,
    pub frame: Frame,
    /// The canvas that the mouse refers to.
    pub size: [u32; 2],
    /// Names and values.
    pub parameters: Vec<(String, String)>,
    pub past: InputLog,
}

impl FrameSnapshot {
    /// The same on a canvas of another size, with the mouse in the same place of the picture.
    pub fn resized(mut self, size: [u32; 2]) -> Self {
        self.frame = self.frame.resized(self.size, size);
        if let InputLog::Frames(frames) = &mut self.past {
            *frames = frames
                .iter()
                .map(|frame| frame.clone().resized(self.size, size))
                .collect();
        }
        Self { size, ..self }
    }

    /// Those that a shader no longer has are dropped.
    pub fn settings(&self) -> Vec<Setting> {
        self.parameters
            .iter()
            .map(|(name, value)| Setting::if_it_fits(name, value))
            .collect()
    }

    /// Fails if a shader with state cannot be played to it.
    pub fn check_past(&self) -> Result<()> {
        let InputLog::Lost(cause) = &self.past else {
            return Ok(());
        };
        let error = Diagnostic::error(format!(
            "cannot play to that moment again: the shader keeps state, and {cause}"
        ));
        Err(error
            .hint("a screenshot that is taken after a restart, or after scrubbing back, can be played again")
            .into())
    }

    /// Frame `number` of the play that arrives at this moment.
    pub fn preroll(&self, number: u32) -> Frame {
        if let InputLog::Frames(frames) = &self.past {
            return frames.get(number as usize).unwrap_or(&self.frame).clone();
        }
        let mut frame = self.frame.clone();
        if number < frame.number {
            frame.time *= f64::from(number) / f64::from(frame.number);
            frame.date[3] -= (self.frame.time - frame.time) as f32;
            frame.number = number;
            // A button that is held was pressed in the first frame.
            let is_press = number == 0 && frame.mouse[2] > 0.0;
            frame.mouse[3] = if is_press {
                frame.mouse[3].abs()
            } else {
                -frame.mouse[3].abs()
            };
        }
        frame
    }

    /// Keywords and texts.
    pub(super) fn chunks(&self) -> Vec<(&'static str, String)> {
        let Frame {
            number,
            time,
            delta,
            rate,
            date,
            mouse,
            pointer,
            ..
        } = self.frame;
        let mut chunks = vec![
            (SHADER, self.shader.clone()),
            (TIME, time.to_string()),
            (NUMBER, number.to_string()),
            (PACE, joined([delta, rate])),
            (DATE, joined(date)),
            (MOUSE, joined(mouse)),
            (POINTER, joined(pointer)),
            (SIZE, joined(self.size)),
        ];
        chunks.extend(
            self.parameters
                .iter()
                .map(|(name, value)| (PARAMETER, format!("{name}={value}"))),
        );
        let Frame {
            keyboard,
            viewpoint,
            beat_lead,
            ..
        } = &self.frame;
        chunks.extend((*beat_lead != 0.0).then(|| (BEAT_LEAD, beat_lead.to_string())));
        chunks.extend(
            (*keyboard != Default::default())
                .then(|| (KEYS, serde_json::json!(input_log::keys_of(keyboard)).to_string())),
        );
        chunks
            .extend((*viewpoint != Default::default()).then(|| (VIEWPOINT, serde_json::json!(viewpoint).to_string())));
        match &self.past {
            InputLog::Even => {}
            InputLog::Frames(frames) => chunks.push((PAST, input_log::write(frames))),
            InputLog::Lost(cause) => chunks.push((LOST, cause.clone())),
        }
        chunks
    }

    /// The moment that a PNG of ours shows.
    pub fn read(path: &Path) -> Result<Self> {
        let fail = |cause: &dyn Display| Error::file("read", path, cause);
        let file = File::open(path).map_err(|cause| fail(&cause))?;
        let reader = png::Decoder::new(BufReader::new(file)).read_info();
        let reader = reader.map_err(|cause| fail(&format!("it is not a PNG, or is damaged ({cause})")))?;
        let plain = reader
            .info()
            .uncompressed_latin1_text
            .iter()
            .map(|one| (one.keyword.as_str(), one.text.clone()));
        let unicode = reader.info().utf8_text.iter().filter(|one| !one.compressed);
        let unicode = unicode.filter_map(|one| Some((one.keyword.as_str(), one.get_text().ok()?)));
        let past = reader
            .info()
            .compressed_latin1_text
            .iter()
            .find(|one| one.keyword == PAST)
            .cloned()
            .map(|mut past| {
                (
                    PAST,
                    past.decompress_text_with_limit(PAST_BYTES)
                        .and_then(|()| past.get_text())
                        .unwrap_or_default(),
                )
            });
        let chunks: Vec<_> = plain.chain(unicode).chain(past).collect();
        if !chunks.iter().any(|(keyword, _)| *keyword == TIME) {
            return Err(fail(
                &"it does not tell its moment; only a PNG as halfshade wrote it does",
            ));
        }
        Self::parse(&chunks).ok_or_else(|| fail(&"the moment in its text chunks is damaged"))
    }

    fn parse(chunks: &[(&str, String)]) -> Option<Self> {
        let texts = |wanted| {
            chunks
                .iter()
                .filter(move |(keyword, _)| *keyword == wanted)
                .map(|(_, text)| text.as_str())
        };
        let text = |wanted| texts(wanted).next();
        let ([time], [number]) = (numbers(text(TIME)?)?, numbers::<i32, 1>(text(NUMBER)?)?);
        let [delta, rate] = numbers(text(PACE)?)?;
        let (date, mouse) = (numbers(text(DATE)?)?, numbers(text(MOUSE)?)?);
        let pointer = numbers(text(POINTER)?)?;
        let keyboard = input_log::keyboard_of(
            &text(KEYS)
                .map(serde_json::from_str)
                .transpose()
                .ok()?
                .unwrap_or_default(),
        );
        let viewpoint = text(VIEWPOINT)
            .map(serde_json::from_str)
            .transpose()
            .ok()?
            .unwrap_or_default();
        let [beat_lead] = numbers(text(BEAT_LEAD).unwrap_or("0"))?;
        let frame = Frame {
            number: number.try_into().ok()?,
            beat_lead,
            time,
            delta,
            rate,
            date,
            mouse,
            pointer,
            keyboard,
            viewpoint,
            ..Frame::default()
        };
        let past = match (text(PAST), text(LOST)) {
            (Some(text), _) => InputLog::Frames(
                input_log::read(text)
                    .filter(|frames| frames.len() == frame.number as usize + 1)?
                    .into(),
            ),
            (None, Some(cause)) => InputLog::Lost(cause.to_owned()),
            (None, None) => InputLog::Even,
        };
        let parameter = |text: &str| {
            text.split_once('=')
                .map(|(name, value)| (name.to_owned(), value.to_owned()))
        };
        Some(Self {
            shader: text(SHADER)?.to_owned(),
            frame,
            past,
            size: numbers(text(SIZE)?).filter(|size| !size.contains(&0))?,
            parameters: texts(PARAMETER).map(parameter).collect::<Option<_>>()?,
        })
    }
}

fn joined<const N: usize>(numbers: [impl Display; N]) -> String {
    numbers.map(|number| number.to_string()).join(",")
}

fn numbers<T: FromStr + Copy + Into<f64>, const N: usize>(text: &str) -> Option<[T; N]> {
    let number = |text: &str| text.parse().ok().filter(|&number: &T| number.into().is_finite());
    text.split(',').map(number).collect::<Option<Vec<_>>>()?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Picture, Pixels, Timeline};

    fn moment() -> FrameSnapshot {
        let mut frame = Timeline {
            mouse: Some([1.5, 2.0]),
            ..Timeline::default()
        }
        .frame(7);
        frame.keyboard.set(32, true);
        frame.viewpoint.position[1] = 0.1;
        frame.beat_lead = 2.5;
        let parameters = vec![("TINT".into(), "1,0.5,0".into()), ("GAIN".into(), "2".into())];
        let mut frames: Vec<_> = (0..7)
            .map(|number| Timeline::default().frame(number))
            .chain([frame.clone()])
            .collect();
        frames[2].keyboard.set(65, true);
        frames[3].set_parameter("影.glsl:1:2", &[0.1]);
        frames[4].viewpoint.yaw = 0.3;
        FrameSnapshot {
            shader: "影".into(),
            frame,
            size: [1, 1],
            parameters,
            past: InputLog::Frames(frames.into()),
        }
    }

    #[test]
    fn a_moment_survives_a_png() {
        let (moment, file) = (moment(), tempfile::NamedTempFile::new().unwrap());
        let picture = Picture {
            size: [1, 1],
            pixels: Pixels::Bytes(vec![0; 4]),
        };
        crate::export::write_png(&picture, Some(&moment), file.as_file()).unwrap();
        assert_eq!(FrameSnapshot::read(file.path()), Ok(moment));
    }

    #[test]
    fn damaged_values_are_refused() {
        for (keyword, text) in [
            (TIME, "NaN"),
            (NUMBER, "-1"),
            (SIZE, "0,1"),
            (MOUSE, "1,2"),
            (PARAMETER, "GAIN"),
            (PAST, "{}"),
            (KEYS, "["),
        ] {
            let chunks = [vec![(keyword, text.to_owned())], moment().chunks()].concat();
            assert_eq!(FrameSnapshot::parse(&chunks), None, "{keyword}");
        }
    }
}
