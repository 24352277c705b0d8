//! Takes the pictures of an export: a region of any frame of a play, with all the samples of its exposure.

use std::ops::Range;

use super::exposure::{Exposure, Sample};
use crate::diagnostic::Result;
use crate::render::{
    Accumulator, Averaging, DisplaySettings, Executor, GpuPicture, PackedFormat, Packer, Readback, ReadbackPool,
    Region, Viewport,
};
use crate::{Frame, Renderer, Scene};

/// The frame of each number.
pub type Play<'a> = &'a (dyn Fn(u32) -> Frame + Sync);

/// Is told how much of some work is done, from 0 to 1.
pub type Report<'a> = &'a dyn Fn(f64);

pub struct OfflineRenderer {
    pub viewing: DisplaySettings,
    scene: Scene,
    size: [u32; 2],
    exposure: Exposure,
    pattern: Vec<Sample>,
    /// How many times wider and higher than the picture the passes are drawn.
    scale: u32,
    /// Made for the size of the last region.
    rig: Option<Rig>,
    packer: Option<Packer>,
}

struct Rig {
    renderer: Renderer,
    /// None where the last drawing is the picture.
    accumulator: Option<Accumulator>,
}

#[derive(Clone)]
struct Drawing {
    step: u32,
    /// With its delay as a share of that step.
    sample: Sample,
    /// Whether it is part of the picture, and does not only lead up to it.
    counts: bool,
    /// Whether the buffers are to forget it.
    is_taken_back: bool,
}

/// Those of the picture of frame `preroll.end`. A scene with state goes on playing while the shutter is open, and each
/// sample is a look aside from that play.
fn drawings(
    exposure: Exposure,
    pattern: &[Sample],
    keeps_state: bool,
    preroll: Range<u32>,
) -> impl Iterator<Item = Drawing> + Clone {
    let is_taken_back = keeps_state && (exposure.shutter > 0.0 || exposure.steps_per_frame < 1.0);
    let (preroll, shown) = match exposure.accumulate {
        Some(count) if keeps_state => (0..count - 1, count - 1..count),
        Some(count) => (0..0, 0..count),
        None => (preroll.clone(), preroll.end..preroll.end + 1),
    };
    let samples = shown.flat_map(move |step| pattern.iter().map(move |sample| (step, *sample)));
    let timed = samples.scan(preroll.start, move |next, (step, sample)| {
        let delay = sample.delay * exposure.steps_per_frame;
        let whole_steps = if keeps_state { delay as u32 } else { 0 };
        let (step, sample) = (
            step + whole_steps,
            Sample {
                delay: delay - f64::from(whole_steps),
                ..sample
            },
        );
        let before = if keeps_state {
            std::mem::replace(next, step)..step
        } else {
            0..0
        };
        let leading = move |step| Drawing {
            step,
            sample: Sample { delay: 0.0, ..sample },
            counts: false,
            is_taken_back: false,
        };
        Some(before.map(leading).chain([Drawing {
            step,
            sample,
            counts: true,
            is_taken_back,
        }]))
    });
    timed.flatten()
}

impl OfflineRenderer {
    /// For pictures of `size`, which may be more than the GPU can hold at once.
    pub fn new(scene: Scene, size: [u32; 2], exposure: Exposure) -> Result<Self> {
        exposure.check(&scene)?;
        let pattern = exposure.pattern_for(&scene);
        let scale = exposure.scale(&scene, size);
        Ok(Self {
            viewing: DisplaySettings::default(),
            scene,
            size,
            exposure,
            pattern,
            scale,
            rig: None,
            packer: None,
        })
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

    pub fn scale(&self) -> u32 {
        self.scale
    }

    pub fn whole(&self) -> Region {
        Region {
            corner: [0; 2],
            size: self.size,
        }
    }

    /// Makes `roll` give such bytes and no pictures, if the GPU is the quicker way to them. Returns whether it does.
    pub fn pack(&mut self, packing: PackedFormat) -> Result<bool> {
        let gpu = self.scene.gpu();
        let is_quicker = self.scene.exact.converts_on_gpu() && packing.fits(gpu, self.size);
        self.packer = is_quicker.then(|| Packer::new(gpu, packing, self.size)).transpose()?;
        Ok(is_quicker)
    }

    pub fn packs(&self) -> bool {
        self.packer.is_some()
    }

    /// Draws `region` of frame `number`, after the frames before it if the scene keeps state.
    pub fn shoot(
        &mut self,
        play: Play,
        number: u32,
        region: Region,
        pool: &ReadbackPool,
        report: Report,
    ) -> Result<Readback> {
        let (executor, picture) = self.expose(play, number, region, report)?;
        executor.read(&picture, pool)
    }

    /// Like `shoot`, for a whole frame of a film. It is ready only after the next, or after `stop`.
    pub fn roll(&mut self, play: Play, number: u32, pool: &ReadbackPool, report: Report) -> Result<Readback> {
        let (gpu, packer) = (self.scene.gpu().clone(), self.packer.clone());
        let (executor, picture) = self.expose(play, number, self.whole(), report)?;
        let readback = match packer {
            Some(packer) => packer.copy(&gpu, executor.encoder(), &picture, pool),
            None => pool.copy(&gpu, executor.encoder(), &picture),
        };
        executor.submit(readback?)
    }

    /// Waits for the last frame.
    pub fn stop(&mut self) -> Result<()> {
        self.rig.as_mut().map_or(Ok(()), |rig| rig.renderer.finish())
    }

    /// Gives the texture that will hold the picture.
    fn expose(
        &mut self,
        play: Play,
        number: u32,
        region: Region,
        report: Report,
    ) -> Result<(&mut Executor, GpuPicture)> {
        let rig = self.rig_for(region.size)?;
        let Rig { renderer, accumulator } = self.rig.insert(rig);
        let view = |sample: &Sample| Viewport {
            whole: self.size.map(|side| side * self.scale),
            offset: [0, 1].map(|axis| (region.corner[axis] * self.scale) as f32 + sample.offset[axis]),
        };
        renderer.executor.set_view(view(&self.pattern[0]));
        let (exposure, keeps_state) = (self.exposure, self.scene.keeps_state());
        let drawings = drawings(
            exposure,
            &self.pattern,
            keeps_state,
            renderer.executor.first_frame_to_draw(number)..number,
        );
        let (total, mut place) = (drawings.clone().count(), 0);
        for (
            index,
            Drawing {
                step,
                sample,
                counts,
                is_taken_back,
            },
        ) in drawings.enumerate()
        {
            let frame = play(if exposure.accumulate.is_some() { number } else { step });
            let delay = sample.delay * f64::from(frame.delta);
            let [year, month, day, seconds] = frame.date;
            let date = [year, month, day, seconds + delay as f32];
            let mouse = frame.mouse.map(|at| at * self.scale as f32);
            let pointer = frame.pointer.map(|at| at * self.scale as f32);
            renderer.executor.set_view(view(&sample));
            if is_taken_back {
                renderer.finish()?;
            }
            renderer.draw(&Frame {
                number: step,
                time: frame.time + delay,
                date,
                mouse,
                pointer,
                ..frame
            })?;
            if let Some(accumulator) = accumulator.as_mut().filter(|_| counts) {
                accumulator.record(renderer.executor.encoder(), place);
                place += 1;
            }
            if is_taken_back {
                renderer.finish()?;
                renderer.executor.roll_back();
            }
            report((index + 1) as f64 / total as f64);
        }
        let picture = accumulator
            .as_ref()
            .map_or(renderer.executor.canvas(), |accumulator| &accumulator.mean)
            .clone();
        Ok((&mut renderer.executor, picture))
    }

    fn rig_for(&mut self, region: [u32; 2]) -> Result<Rig> {
        let size = region.map(|side| side * self.scale);
        let mut renderer = match self.rig.take() {
            Some(rig) if rig.renderer.size() == size => return Ok(rig),
            Some(rig) => rig.renderer,
            None => Renderer::new(self.scene.clone(), size)?,
        };
        renderer.change(self.scene.clone(), size)?;
        renderer.executor.viewing = self.viewing;
        let averaging = Averaging {
            clamps: self.exposure.clamps,
            weighs_alpha: self.exposure.weighs_alpha,
        };
        // A scene that keeps state gathers its frames by itself.
        let frames = self
            .exposure
            .accumulate
            .filter(|_| !self.scene.keeps_state())
            .unwrap_or(1);
        let count = u64::from(frames) * self.pattern.len() as u64;
        let accumulator = (count > 1 || self.scale > 1).then(|| {
            Accumulator::new(
                self.scene.gpu(),
                renderer.executor.canvas(),
                count,
                self.scale,
                averaging,
            )
        });
        Ok(Rig {
            accumulator: accumulator.transpose()?,
            renderer,
        })
    }
}
