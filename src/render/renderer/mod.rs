//! Draws the frames of a scene, offscreen. The window and every export use this one renderer.

mod readings;

use std::sync::Arc;
use std::time::Duration;

use super::bindings::Bindings;
use super::pace::{FramePace, TilePace, Tiles, tile_count, tile_uniform};
use super::stopwatch::Stopwatch;
use super::submission::{MOST_DRAWS, Submission};
use super::targets::{IMAGE, Targets, target_of};
use super::thumbnail::Thumbnailer;
use super::{Dials, Frame, Picture, Readback, ReadbackPool, Scene, Timeline};
use crate::compile::interface::Uniforms;
use crate::diagnostic::Result;
use crate::project::Role;
use crate::project::inspect::Instrument;

/// How long one submission should take when nobody is watching. Watchdogs bite after two seconds.
const SLICE: Duration = Duration::from_millis(200);

/// Whether a frame was drawn to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Progress {
    Done,
    Abandoned,
}

/// Where the image pass's target lies in a picture that may be larger than it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct View {
    /// The whole picture's size, which is what `iResolution` tells.
    pub whole: [u32; 2],
    /// Added to each pixel's position.
    pub offset: [f32; 2],
}

/// A scene with its canvas and the state in its buffers.
pub struct Renderer {
    scene: Arc<Scene>,
    size: [u32; 2],
    view: Option<View>,
    targets: Targets,
    bindings: Bindings,
    submission: Submission,
    slice: Duration,
    frame_pace: FramePace,
    tile_paces: Vec<TilePace>,
    /// Frames that are recorded and have not run yet.
    queued: u32,
    thumbnailer: Option<Thumbnailer>,
    /// The frame that the buffers' contents lead up to.
    next_number: u32,
}

impl Renderer {
    /// A renderer for a canvas of `size` pixels.
    pub fn new(scene: Scene, size: [u32; 2]) -> Result<Self> {
        let mut renderer = Self {
            size,
            view: None,
            targets: Targets::default(),
            bindings: Bindings::new(&scene.gpu)?,
            submission: Submission::new(&scene.gpu),
            slice: SLICE,
            frame_pace: FramePace::default(),
            tile_paces: Vec::new(),
            queued: 0,
            thumbnailer: None,
            next_number: 0,
            scene: Arc::new(scene.clone()),
        };
        renderer.change(scene, size)?;
        Ok(renderer)
    }

    /// What it draws.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The canvas's width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Takes another scene or size. Buffers that keep their names keep their contents. On failure nothing changes.
    pub fn change(&mut self, scene: Scene, size: [u32; 2]) -> Result<()> {
        self.finish()?;
        self.targets.fit(&scene, size)?;
        self.bindings.forget();
        self.frame_pace = FramePace::default();
        self.tile_paces = vec![TilePace::default(); scene.pipelines.len()];
        let is_inspected = scene.project.inspected.is_some();
        self.submission.stopwatch = is_inspected.then(|| Stopwatch::new(&scene.gpu, scene.pipelines.len())).flatten();
        (self.scene, self.size) = (Arc::new(scene), size);
        Ok(())
    }

    /// Draws one frame. It may still be waiting to run on return; a fault in it is then reported by a later call.
    pub fn draw(&mut self, frame: &Frame) -> Result<()> {
        self.draw_while(frame, &|| true).map(drop)
    }

    /// Draws frame `number` of `timeline`, after the frames before it if the scene keeps state.
    pub fn play_to(&mut self, timeline: &Timeline, number: u32) -> Result<()> {
        (self.first_needed_for(number)..=number).try_for_each(|number| self.draw(&timeline.frame(number)))
    }

    /// The frame to draw next, on the way to frame `number`.
    pub(super) fn first_needed_for(&self, number: u32) -> u32 {
        let resume = if self.next_number <= number { self.next_number } else { 0 };
        if self.scene.keeps_state() { resume } else { number }
    }

    /// What was drawn through another view leads up to no frame of this one.
    pub(super) fn set_view(&mut self, view: View) {
        if self.view.replace(view) != Some(view) {
            self.next_number = 0;
        }
    }

    /// Takes commands that run after the frames drawn so far.
    pub(super) fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.submission.encoder()
    }

    /// Waits until all frames are drawn.
    pub fn finish(&mut self) -> Result<()> {
        let frames = std::mem::take(&mut self.queued);
        let took = self.run()?;
        if frames > 0 {
            self.frame_pace.learn(frames, took, self.slice);
        }
        Ok(())
    }

    /// The last frame's picture.
    pub fn picture(&mut self) -> Result<Picture> {
        self.read(&self.canvas().clone(), &ReadbackPool::new(1))?.into_picture()
    }

    /// Reads `texture` once all frames are drawn, and leaves the copying out to another thread.
    pub(crate) fn read(&mut self, texture: &wgpu::Texture, pool: &ReadbackPool) -> Result<Readback> {
        let readback = pool.copy(&self.scene.gpu, self.submission.encoder(), texture)?;
        self.finish().map(|()| readback)
    }

    /// The image pass's target, with its bottom row first.
    pub(crate) fn canvas(&self) -> &wgpu::Texture {
        &self.targets[IMAGE].drawn_last().texture.texture
    }

    pub(crate) fn set_dials(&mut self, dials: Dials) {
        if self.scene.dials != dials {
            Arc::make_mut(&mut self.scene).dials = dials;
        }
    }

    /// Makes the buffers what they were before the last frame, if that was run by itself, so that it can be drawn again.
    pub(crate) fn take_back_frame(&mut self) {
        self.targets.rewind();
    }

    /// Shorter submissions let another user of the GPU, such as the window, in between them.
    pub(crate) fn set_slice(&mut self, slice: Duration) {
        self.slice = slice;
    }

    /// The GPU's time for a recent frame.
    pub(crate) fn frame_cost(&self) -> Option<Duration> {
        self.frame_pace.cost
    }

    /// Like `draw`, but asks `go_on` between the parts of a slow frame. An abandoned frame leaves the buffers as they were.
    pub(crate) fn draw_while(&mut self, frame: &Frame, go_on: &dyn Fn() -> bool) -> Result<Progress> {
        let scene = Arc::clone(&self.scene);
        let is_full = self.submission.draws() + 6 * scene.pipelines.len() > MOST_DRAWS;
        // An upload would overtake the frames that are queued.
        let uploads = self.bindings.is_stale(&scene, frame);
        if self.queued > 0 && (is_full || uploads || self.queued >= self.frame_pace.frames) {
            self.finish()?;
        }
        if uploads {
            self.bindings.update(&scene, frame)?;
        }
        if self.queued == 0 {
            self.targets.mark();
        }
        if frame.number == 0 {
            self.targets.clear(self.submission.encoder());
        }
        let mut time_in_tiles = (self.frame_pace.frames == 0).then_some(Duration::ZERO);
        for (index, pass, _) in scene.picture_passes() {
            let target = target_of(pass);
            if matches!(pass.instrument, Some(Instrument::Probe(_))) {
                let (trace, encoder) = self.submission.trace_and_encoder();
                encoder.clear_buffer(&trace.buffer, 0, Some(16));
            }
            for face in 0..self.targets[target].layout.size[2] {
                let part = Part { frame, pass: index, target, face };
                let Some(total) = &mut time_in_tiles else {
                    self.record(part, None);
                    continue;
                };
                let Some(took) = self.draw_in_tiles(part, go_on)? else {
                    self.targets.rewind();
                    return Ok(Progress::Abandoned);
                };
                *total += took;
            }
            self.targets.swap(target);
            self.targets[target].drawn_last().texture.mipmaps.record(self.submission.encoder());
        }
        self.next_number = frame.number.saturating_add(1);
        match time_in_tiles {
            Some(took) => self.frame_pace.learn(1, took, self.slice),
            None => self.queued += 1,
        }
        Ok(Progress::Done)
    }

    /// Returns the time taken, or None if it was abandoned.
    fn draw_in_tiles(&mut self, part: Part, go_on: &dyn Fn() -> bool) -> Result<Option<Duration>> {
        let [width, height, _] = self.targets[part.target].layout.size;
        let (all, mut first, mut total) = (tile_count([width, height]), 0, Duration::ZERO);
        while first < all {
            if !go_on() {
                return Ok(None);
            }
            let count = self.tile_paces[part.pass].tiles.min(all - first);
            self.record(part, (count < all).then_some(Tiles { first, count }));
            let took = self.run()?;
            self.tile_paces[part.pass].learn(count, took, self.slice);
            (first, total) = (first + count, total + took);
        }
        Ok(Some(total))
    }

    fn record(&mut self, Part { frame, pass, target, face }: Part, tiles: Option<Tiles>) {
        let [width, height, _] = self.targets[target].layout.size;
        let View { whole, offset } = self
            .view
            .filter(|_| self.scene.project.passes[pass].role == Role::Image)
            .unwrap_or(View { whole: [width, height], offset: [0.0; 2] });
        let uniforms_at = self.submission.add_uniforms(&Uniforms {
            resolution: [whole[0] as f32, whole[1] as f32, 1.0],
            time: frame.time as f32,
            mouse: frame.mouse,
            date: frame.date,
            time_delta: frame.delta,
            frame_rate: frame.rate,
            frame: frame.number.cast_signed(),
            part: face,
            offset,
            size: [width, height],
            tiles: tile_uniform([width, height], tiles),
            pass: pass as u32,
            pointer: frame.pointer,
            channels: self.bindings.channel_uniforms(&self.scene, &self.targets, pass),
            ..self.dials_for(pass, [width, height])
        });
        let output = &self.targets[target].drawn_next().faces[face as usize];
        let group = self.bindings.group(&self.scene, &self.targets, pass, output, &self.submission);
        let timestamps = self.submission.stopwatch.as_mut().map(|stopwatch| stopwatch.time(pass));
        self.scene.pipelines[pass].1.record(self.submission.encoder(), output, &group, uniforms_at, tiles, timestamps);
    }

    /// The pinned pixel is the canvas's, in which a target of another size is shown as large as fits.
    fn dials_for(&self, pass: usize, target: [u32; 2]) -> Uniforms {
        let mut uniforms = self.scene.dials.uniforms();
        if self.scene.project.passes[pass].role == Role::Cube {
            uniforms.probe[0] = -1;
        } else if target != self.size && uniforms.probe[0] >= 0 {
            let [canvas, target] = [self.size, target].map(|size| size.map(f64::from));
            let scale = (canvas[0] / target[0]).min(canvas[1] / target[1]);
            for (axis, at) in uniforms.probe[..2].iter_mut().enumerate() {
                *at = ((f64::from(*at) + 0.5 - canvas[axis] / 2.0) / scale + target[axis] / 2.0).floor() as i32;
            }
        }
        uniforms
    }

    /// A frame that fails has only written the sides that were not current, so undoing its swaps undoes it.
    fn run(&mut self) -> Result<Duration> {
        let outcome = self
            .submission
            .run()
            .and_then(|(took, report)| report.map_or(Ok(took), |report| Err(self.scene.explain(report))));
        if outcome.is_err() {
            self.targets.rewind();
            self.next_number = 0;
        }
        outcome
    }
}

/// One face of one pass of one frame.
#[derive(Clone, Copy)]
struct Part<'a> {
    frame: &'a Frame,
    pass: usize,
    target: &'a str,
    face: u32,
}
