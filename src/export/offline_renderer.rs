//! Renders the pictures of an export: a region of any frame, with all the samples of its exposure.

use std::ops::Range;
use std::time::Duration;

use super::exposure::{Exposure, Sample};
use crate::diagnostic::{Error, Result};
use crate::render::{
    Accumulator, DisplaySettings, DrawOptions, GpuPicture, PackedFormat, Packer, Progress, Readback, ReadbackPool,
    Region, Rollback, Tolerance, Viewport,
};
use crate::{Frame, Renderer, Scene};

/// Returns the time and the input of the frame with a given number.
pub type FrameSource<'a> = &'a (dyn Fn(u32) -> Frame + Sync);

/// Is called with the fraction of some work that is done, from 0 to 1.
pub type Report<'a> = &'a dyn Fn(f64);

pub struct OfflineRenderer {
    pub display: DisplaySettings,
    scene: Scene,
    size: [u32; 2],
    exposure: Exposure,
    samples: Vec<Sample>,
    /// How many times wider and higher than the picture the passes are drawn.
    scale: u32,
    /// The renderer for the size of the last region.
    region_renderer: Option<RegionRenderer>,
    packer: Option<Packer>,
    /// The longest that one submission should take.
    slice: Duration,
    /// Returns false once the rendering is no longer wanted.
    keep_going: Box<dyn Fn() -> bool + Send>,
}

struct RegionRenderer {
    renderer: Renderer,
    /// Averages the samples. It is None where a single draw is the picture, or where the renderer selects the samples.
    accumulator: Option<Accumulator>,
}

/// One frame that has to be drawn for a picture.
#[derive(Clone)]
struct Draw {
    /// The number of the frame in the simulation.
    step: u32,
    /// The sample, with its delay as a fraction of that step.
    sample: Sample,
    /// Whether the frame is part of the picture. Otherwise it is preroll, which only advances the state.
    is_visible: bool,
    /// Whether the frame is rolled back afterwards, so that it leaves no state behind.
    is_rolled_back: bool,
}

/// Lists the draws for the picture of frame `preroll.end`. A scene with state goes on playing while the shutter is
/// open, and each sample is drawn from the state at its moment and then rolled back.
fn draws_for(
    exposure: Exposure,
    samples: &[Sample],
    keeps_state: bool,
    preroll: Range<u32>,
) -> impl Iterator<Item = Draw> + Clone {
    let is_rolled_back = keeps_state && (samples.len() > 1 || exposure.steps_per_frame < 1.0);
    let (first_step, visible_steps) = match exposure.accumulate {
        Some(count) if keeps_state => (0, count - 1..count),
        Some(count) => (0, 0..count),
        None => (preroll.start, preroll.end..preroll.end + 1),
    };
    let visible = visible_steps.flat_map(move |step| samples.iter().map(move |&sample| (step, sample)));
    let with_preroll = visible.scan(first_step, move |next_step, (mut step, mut sample)| {
        sample.delay *= exposure.steps_per_frame;
        let mut preroll = 0..0;
        if keeps_state {
            step += sample.delay as u32;
            sample.delay = sample.delay.fract();
            preroll = *next_step..step;
            *next_step = step;
        }
        let preroll_draw = move |step| Draw {
            step,
            sample: Sample::CENTRE,
            is_visible: false,
            is_rolled_back: false,
        };
        let visible_draw = Draw {
            step,
            sample,
            is_visible: true,
            is_rolled_back,
        };
        Some(preroll.map(preroll_draw).chain([visible_draw]))
    });
    with_preroll.flatten()
}

impl OfflineRenderer {
    /// Creates a renderer for pictures of `size`, which may be more than the GPU can hold at once.
    pub fn new(scene: Scene, size: [u32; 2], exposure: Exposure) -> Result<Self> {
        exposure.check(&scene)?;
        Ok(Self {
            display: DisplaySettings::default(),
            samples: exposure.pattern_for(&scene, size),
            scale: exposure.scale(&scene, size),
            scene,
            size,
            exposure,
            region_renderer: None,
            packer: None,
            slice: Duration::MAX,
            keep_going: Box::new(|| true),
        })
    }

    /// Lets other users of the GPU in after each `slice`, and fails the rendering once `keep_going` returns false. Call
    /// it before the first frame.
    pub fn run_in_background(&mut self, slice: Duration, keep_going: impl Fn() -> bool + Send + 'static) {
        self.slice = slice;
        self.keep_going = Box::new(keep_going);
    }

    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    pub fn exposure(&self) -> Exposure {
        self.exposure
    }

    /// Returns how many times wider and higher than the picture the passes are drawn.
    pub fn scale(&self) -> u32 {
        self.scale
    }

    /// Returns the region that covers the whole picture.
    pub fn whole(&self) -> Region {
        Region {
            corner: [0; 2],
            size: self.size,
        }
    }

    /// Makes [`Self::submit_frame`] return bytes in `format` instead of pictures, if the GPU is the faster way to
    /// convert them. Returns whether it will.
    pub fn convert_on_gpu(&mut self, format: PackedFormat) -> Result<bool> {
        let gpu = self.scene.gpu();
        self.packer = None;
        if self.scene.exact.converts_on_gpu() && format.fits(gpu, self.size) {
            self.packer = Some(Packer::new(gpu, format, self.size)?);
        }
        Ok(self.converts_on_gpu())
    }

    /// Returns whether frames are converted to their output format on the GPU.
    pub fn converts_on_gpu(&self) -> bool {
        self.packer.is_some()
    }

    /// Renders `region` of frame `number`, after the frames before it if the scene keeps state, and waits for it.
    pub fn render_region(
        &mut self,
        play: FrameSource,
        number: u32,
        region: Region,
        pool: &ReadbackPool,
        report: Report,
    ) -> Result<Readback> {
        let (renderer, picture) = self.draw_samples(play, number, region, report)?;
        renderer.read(&picture, pool)
    }

    /// Renders a whole frame of a video without waiting for it. The readback is ready only after the next call, or
    /// after [`Self::finish`].
    pub fn submit_frame(
        &mut self,
        play: FrameSource,
        number: u32,
        pool: &ReadbackPool,
        report: Report,
    ) -> Result<Readback> {
        let gpu = self.scene.gpu().clone();
        let packer = self.packer.clone();
        let (renderer, picture) = self.draw_samples(play, number, self.whole(), report)?;
        let readback = match packer {
            Some(packer) => packer.copy(&gpu, renderer.encoder(), &picture, pool)?,
            None => pool.copy(&gpu, renderer.encoder(), &picture)?,
        };
        renderer.submit_readback(readback)
    }

    /// Waits for the last frame.
    pub fn finish(&mut self) -> Result<()> {
        match &mut self.region_renderer {
            Some(region_renderer) => region_renderer.renderer.finish(),
            None => Ok(()),
        }
    }

    /// Draws all samples of a picture. Returns the renderer, and the texture that will hold the picture.
    fn draw_samples(
        &mut self,
        play: FrameSource,
        number: u32,
        region: Region,
        report: Report,
    ) -> Result<(&mut Renderer, GpuPicture)> {
        let region_renderer = self.take_region_renderer(region.size)?;
        let RegionRenderer { renderer, accumulator } = self.region_renderer.insert(region_renderer);
        let scale = self.scale;
        let viewport_of = |sample: &Sample| Viewport {
            picture_size: self.size.map(|side| side * scale),
            corner: region.corner.map(|position| position * scale),
            sample_offset: sample.offset,
        };
        renderer.set_viewport(viewport_of(&self.samples[0]));
        let goal = Frame { number, ..play(number) };
        let preroll = renderer.first_frame_to_draw(&goal)..number;
        let draws = draws_for(self.exposure, &self.samples, self.scene.keeps_state(), preroll);

        let draw_count = draws.clone().count();
        let mut sample_index = 0;
        for (index, draw) in draws.enumerate() {
            // An accumulated picture is drawn with the clock stopped.
            let is_clock_stopped = self.exposure.accumulate.is_some();
            let mut frame = play(if is_clock_stopped { number } else { draw.step });
            let delay = draw.sample.delay * f64::from(frame.delta);
            frame.number = draw.step;
            frame.time += delay;
            frame.date[3] += delay as f32;
            frame.mouse = frame.mouse.map(|position| position * scale as f32);
            frame.pointer = frame.pointer.map(|position| position * scale as f32);

            renderer.set_viewport(viewport_of(&draw.sample));
            let rollback = if draw.is_rolled_back {
                Rollback::Expected
            } else {
                Rollback::Never
            };
            let keep_going = &*self.keep_going;
            let progress = if !keep_going() {
                Progress::Cancelled
            } else if self.exposure.selects_samples(renderer.scene()) {
                renderer.draw_sample(&frame, index as u64, draw_count as u64, self.exposure.averaging())?;
                Progress::Done
            } else {
                renderer.draw_with(&frame, DrawOptions { rollback, keep_going })?
            };
            if progress == Progress::Cancelled {
                return Err(Error::new("the rendering was cancelled"));
            }
            if draw.is_visible
                && let Some(accumulator) = accumulator
            {
                accumulator.record(renderer.encoder(), sample_index);
                sample_index += 1;
            }
            if draw.is_rolled_back {
                renderer.roll_back()?;
            }
            report((index + 1) as f64 / draw_count as f64);
        }
        let picture = match accumulator {
            Some(accumulator) => accumulator.mean.clone(),
            None => renderer.canvas(),
        };
        Ok((renderer, picture))
    }

    /// Returns the renderer of the last region, resized for a region of `region_size` if necessary.
    fn take_region_renderer(&mut self, region_size: [u32; 2]) -> Result<RegionRenderer> {
        let size = region_size.map(|side| side * self.scale);
        let mut renderer = match self.region_renderer.take() {
            Some(last) if last.renderer.size() == size => return Ok(last),
            Some(last) => last.renderer,
            None => Renderer::new(self.scene.clone(), size)?,
        };
        renderer.change(renderer.scene().clone(), size)?;
        renderer.set_display_settings(self.display);
        renderer.limit_slice(self.slice);
        renderer.set_shading_tolerance(Tolerance {
            includes_alpha: self.exposure.keeps_alpha,
            ..Tolerance::default()
        });

        // A scene that keeps state accumulates its frames by itself.
        let frames = match self.exposure.accumulate {
            Some(count) if !self.scene.keeps_state() => count,
            _ => 1,
        };
        let count = u64::from(frames) * self.samples.len() as u64;
        let mut accumulator = None;
        if (count > 1 || self.scale > 1) && !self.exposure.selects_samples(renderer.scene()) {
            let averaging = self.exposure.averaging();
            let gpu = self.scene.gpu();
            accumulator = Some(Accumulator::new(gpu, &renderer.canvas(), count, self.scale, averaging)?);
        }
        Ok(RegionRenderer { renderer, accumulator })
    }
}
