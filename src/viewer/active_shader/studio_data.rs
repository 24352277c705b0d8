//! What the studio shows about a shader: readings of its last frame, its frames' times, and its screenshots.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::event::ShaderEvent;
use crate::Scene;
use crate::viewer::capture::{Look, find_looks};
use crate::viewer::event_sender::EventSender;
use crate::viewer::jobs::{JobId, NewestJob};
use crate::viewer::render_thread::{DrawnFrame, FrameStats, Query, Readings};
use crate::viewer::timers::{Timer, Timers};

/// Thumbnails cost a draw and a copy each, and neither they nor lists of figures need to move at the picture's rate.
const SLOW_READING_INTERVAL: Duration = Duration::from_millis(150);

/// What the studio's open tool needs of builds and frames.
#[derive(Clone, Debug, Default)]
pub struct StudioNeeds {
    pub is_shown: bool,
    /// Whether the editor has the focus, so that a playlist must not move on by itself.
    pub is_editing: bool,
    /// Whether each line's share of the work has to be counted.
    pub profiles: bool,
    /// Whether each line's value at the pinned pixel has to be kept.
    pub watches: bool,
    pub query: Option<Query>,
    /// Whether the frames' times are shown.
    pub shows_times: bool,
}

impl StudioNeeds {
    /// Returns whether the tool shows numbers that are measured on the frames, which then have to be exact.
    pub fn measures_frames(&self) -> bool {
        self.query.is_some() || self.shows_times
    }
}

pub struct StudioData {
    readings: Arc<Readings>,
    /// The query that the last frame has been read for.
    last_query: Option<Query>,
    is_reading: bool,
    next_slow_reading: Option<Instant>,
    recent_frames: VecDeque<FrameStats>,
    looks: Arc<[Look]>,
    /// Whether the folder has been searched for looks since the last capture.
    has_current_looks: bool,
    look_search: NewestJob,
    events: EventSender<ShaderEvent>,
}

impl StudioData {
    /// How many frames' times are kept.
    pub const RECENT_FRAMES: usize = 120;

    pub(super) fn new(events: EventSender<ShaderEvent>) -> Self {
        Self {
            readings: Arc::default(),
            last_query: None,
            is_reading: false,
            next_slow_reading: None,
            recent_frames: VecDeque::new(),
            looks: Arc::default(),
            has_current_looks: false,
            look_search: NewestJob::new("thumbnails"),
            events,
        }
    }

    /// Returns the newest readings. Each new answer has a new `Arc`. They are empty after a change of inspection.
    pub fn readings(&self) -> &Arc<Readings> {
        &self.readings
    }

    /// Returns the times of the last exact frames, the oldest first.
    pub fn recent_frames(&self) -> &VecDeque<FrameStats> {
        &self.recent_frames
    }

    /// Returns the median time of the last `count` exact frames, without the driver's compile.
    pub fn median_frame_time(&self, count: usize) -> Option<Duration> {
        let newest = self.recent_frames.iter().rev().take(count);
        let mut times: Vec<_> = newest.filter_map(FrameStats::drawing_cost).collect();
        times.sort();
        times.get(times.len() / 2).copied()
    }

    /// Returns the shader's screenshots, the newest first. Each new search has a new `Arc`.
    pub fn looks(&self) -> &Arc<[Look]> {
        &self.looks
    }

    /// Returns the query to send to the render thread now, if the last frame has not been read for it yet.
    pub(super) fn next_query(&mut self, needs: &StudioNeeds, timers: &mut Timers, now: Instant) -> Option<Query> {
        let query = needs.query.as_ref()?;
        if self.is_reading || self.last_query.as_ref() == Some(query) {
            return None;
        }
        let is_slow = query.wants_thumbnails || query.pixel.is_none();
        if let Some(due) = self.next_slow_reading
            && is_slow
            && due > now
        {
            timers.set(Timer::Readings, due);
            return None;
        }
        self.is_reading = true;
        self.last_query = Some(query.clone());
        self.next_slow_reading = Some(now + SLOW_READING_INTERVAL);
        Some(query.clone())
    }

    /// Takes the render thread's answer. Readings of an older scene would appear under the name of this one's probe, so
    /// they are dropped.
    pub fn on_read(&mut self, readings: Option<Box<Readings>>, scene: Option<&Scene>) {
        self.is_reading = false;
        if let (Some(readings), Some(scene)) = (readings, scene)
            && is_of_scene(&readings, scene)
        {
            self.readings = readings.into();
        }
    }

    pub fn on_scene_changed(&mut self, scene: &Scene) {
        if !is_of_scene(&self.readings, scene) {
            self.readings = Arc::default();
        }
    }

    /// Stops waiting for an answer from a render thread that is gone.
    pub(super) fn forget_query(&mut self) {
        self.is_reading = false;
        self.last_query = None;
    }

    pub(super) fn frame_was_drawn(&mut self, drawn: &DrawnFrame) {
        if !drawn.stats.quality.is_exact() {
            return;
        }
        if drawn.image.is_some() {
            self.last_query = None;
        }
        if self.recent_frames.len() == Self::RECENT_FRAMES {
            self.recent_frames.pop_front();
        }
        self.recent_frames.push_back(drawn.stats.clone());
    }

    /// Searches a folder for the screenshots of the shader with this name, unless the last search is still current.
    pub fn update_looks(&mut self, folder: impl FnOnce() -> PathBuf, shader_name: &str) {
        if self.has_current_looks {
            return;
        }
        self.has_current_looks = true;
        let folder = folder();
        let shader_name = shader_name.to_owned();
        let events = self.events.clone();
        self.look_search.start(move |job| {
            events.send(ShaderEvent::LooksFound(job.id, find_looks(&folder, &shader_name)));
        });
    }

    pub fn on_looks_found(&mut self, search: JobId, looks: Vec<Look>) {
        if self.look_search.is_newest(search) {
            self.looks = looks.into();
        }
    }

    pub fn capture_was_saved(&mut self) {
        self.has_current_looks = false;
    }
}

fn is_of_scene(readings: &Readings, scene: &Scene) -> bool {
    let inspected = scene.project.inspected.as_ref();
    inspected.is_some_and(|inspected| inspected.inspection == readings.inspection)
}
