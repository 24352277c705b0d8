//! Follows a clock through a video file: decodes on, seeks and loops, in bounded memory.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::VideoFile;
use super::file::Frames;
use crate::diagnostic::Result;
use crate::media::ffmpeg::{NO_ANSWER, OUTPUT_TIMEOUT};
use crate::media::{StreamFormat, Texture};

/// The bytes of frames that are kept, and that one run of ffmpeg decodes ahead.
const KEPT_BYTES: u64 = 64 << 20;
const AHEAD_BYTES: u64 = 32 << 20;
/// A frame that is more seconds ahead than this is reached sooner by a seek.
const LONGEST_SKIP: f64 = 2.0;
/// How many seconds before the end the next loop's ffmpeg is started, so that the seam does not show.
const WARM_UP: f64 = 1.0;

pub struct Reader {
    file: Arc<VideoFile>,
    form: StreamFormat,
    run: Option<Run>,
    next_loop: Option<Frames>,
    /// The last frames by their index, newest last. A short loop fits whole, and is decoded only once.
    kept: VecDeque<(u64, Arc<Texture>)>,
}

/// Frame numbers count on through the loops.
struct Run {
    frames: Frames,
    first: u64,
    next: u64,
}

impl Reader {
    pub fn new(file: Arc<VideoFile>, form: StreamFormat) -> Self {
        Self {
            file,
            form,
            run: None,
            next_loop: None,
            kept: VecDeque::new(),
        }
    }

    /// The frame at `time`. If that takes longer than `max_wait`, the newest one that there is.
    pub fn frame(&mut self, time: f64, max_wait: Option<Duration>) -> Result<Arc<Texture>> {
        // With no frame to show instead, the first one has to be waited for.
        let max_wait = if self.kept.is_empty() { None } else { max_wait };
        let found = self.find(self.file.times.number_at(time), max_wait);
        found.map_err(|cause| {
            (self.run, self.next_loop) = (None, None);
            self.file.error(cause)
        })
    }

    fn find(&mut self, number: u64, max_wait: Option<Duration>) -> Result<Arc<Texture>, String> {
        let timing = self.file.times.timing;
        if let Some(frame) = self.kept(number % timing.frames) {
            return Ok(frame);
        }
        let mut run = match self.run.take() {
            Some(run) if self.leads_to(&run, number, max_wait.is_some()) => run,
            _ => Run {
                frames: self.start_at(number % timing.frames)?,
                first: number,
                next: number,
            },
        };
        let is_kept_whole = timing.frames <= self.frames_in(KEPT_BYTES) as u64;
        let deadline = max_wait.map(|max_wait| Instant::now() + max_wait);
        while run.next <= number {
            let patience = deadline.map_or(OUTPUT_TIMEOUT, |deadline| {
                deadline.saturating_duration_since(Instant::now())
            });
            match run.frames.next(patience)? {
                Some(frame) => self.keep(run.next % timing.frames, frame),
                None if max_wait.is_some() => break,
                None => return Err(NO_ANSWER.into()),
            }
            run.next += 1;
            if self.kept.len() as u64 == timing.frames {
                self.next_loop = None;
                return self.kept(number % timing.frames).ok_or(NO_ANSWER.into());
            }
            let left = run.next.next_multiple_of(timing.frames) - run.next;
            if left == 0 {
                run.frames = self.start_at(0)?;
            } else if left as f64 <= WARM_UP * timing.rate && self.next_loop.is_none() && !is_kept_whole {
                self.next_loop = Some(self.start_at(0)?);
            }
        }
        self.run = Some(run);
        self.kept
            .back()
            .map(|(_, frame)| Arc::clone(frame))
            .ok_or(NO_ANSWER.into())
    }

    fn leads_to(&self, run: &Run, number: u64, may_show_older: bool) -> bool {
        // The clock runs on during a seek. Seeking again before it has brought a frame might never bring one.
        let is_seeking = may_show_older && run.next == run.first;
        let is_near = |skip: u64| skip as f64 <= LONGEST_SKIP * self.file.times.timing.rate;
        number
            .checked_sub(run.next)
            .is_some_and(|skip| is_seeking || is_near(skip))
    }

    fn start_at(&mut self, index: u64) -> Result<Frames, String> {
        let ready = self.next_loop.take().filter(|_| index == 0);
        ready.map_or_else(
            || {
                self.file
                    .frames_from(index, self.form, self.frames_in(AHEAD_BYTES).min(16))
            },
            Ok,
        )
    }

    fn kept(&self, index: u64) -> Option<Arc<Texture>> {
        self.kept
            .iter()
            .rev()
            .find(|(kept, _)| *kept == index)
            .map(|(_, frame)| Arc::clone(frame))
    }

    fn keep(&mut self, index: u64, frame: Texture) {
        self.kept.retain(|(kept, _)| *kept != index);
        if self.kept.len() >= self.frames_in(KEPT_BYTES) {
            self.kept.pop_front();
        }
        self.kept.push_back((index, Arc::new(frame)));
    }

    fn frames_in(&self, bytes: u64) -> usize {
        (bytes / self.file.frame_bytes()).clamp(2, 512) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::media::ffmpeg;

    /// Too many frames to keep, each with its own pixels.
    fn reader(folder: &tempfile::TempDir) -> Reader {
        let path = folder.path().join("count.mkv");
        let source = "color=s=2x2:r=100:d=6,format=gbrp,geq=r='mod(N,256)':g='N/256':b=0";
        assert!(
            ffmpeg::command()
                .args(["-f", "lavfi", "-i", source, "-c:v", "ffv1"])
                .arg(&path)
                .status()
                .unwrap()
                .success()
        );
        Reader::new(Arc::new(VideoFile::open(&path).unwrap()), StreamFormat::Standard)
    }

    fn index(reader: &mut Reader, number: u32, max_wait: Option<Duration>) -> u32 {
        let frame = reader.frame(f64::from(number) / 100.0, max_wait).unwrap();
        u32::from(frame.texels.bytes()[0]) + 256 * u32::from(frame.texels.bytes()[1])
    }

    #[test]
    fn playing_looping_and_jumping_find_the_same_frames() {
        let folder = tempfile::tempdir().unwrap();
        let mut reader = reader(&folder);
        for number in (0..1300).step_by(7).chain([599, 150, 149, 6_000_420]) {
            assert_eq!(index(&mut reader, number, None), number % 600);
        }
        assert_eq!(reader.kept.len(), 512);
    }

    #[test]
    fn with_a_limited_wait_an_older_frame_shows_until_the_seek_is_done() {
        let folder = tempfile::tempdir().unwrap();
        let mut reader = reader(&folder);
        assert_eq!(index(&mut reader, 3, Some(Duration::ZERO)), 3);
        assert!([3, 500].contains(&index(&mut reader, 500, Some(Duration::ZERO))));
        assert!((0..6000).any(|_| index(&mut reader, 500, Some(Duration::from_millis(10))) == 500));
    }
}
