//! Takes the pictures of an export: a region of any frame of a play, with all the samples of its exposure.

use super::exposure::{Exposure, Sample};
use crate::diagnostic::Result;
use crate::render::{Accumulator, Averaging, Readback, ReadbackPool, Region, View, Viewing};
use crate::{Frame, Renderer, Scene};

/// The frame of each number.
pub type Play<'a> = &'a (dyn Fn(u32) -> Frame + Sync);

/// Is told how much of some work is done, from 0 to 1.
pub type Report<'a> = &'a dyn Fn(f64);

pub struct Camera {
    pub viewing: Viewing,
    scene: Scene,
    size: [u32; 2],
    exposure: Exposure,
    pattern: Vec<Sample>,
    /// How many times wider and higher than the picture the passes are drawn.
    scale: u32,
    /// Made for the size of the last region.
    rig: Option<Rig>,
}

struct Rig {
    renderer: Renderer,
    /// None where the last drawing is the picture.
    accumulator: Option<Accumulator>,
}

impl Camera {
    /// For pictures of `size`, which may be more than the GPU can hold at once.
    pub fn new(scene: Scene, size: [u32; 2], exposure: Exposure) -> Result<Self> {
        exposure.check(&scene)?;
        let pattern = exposure.pattern_for(&scene);
        let scale = exposure.scale(&scene, size);
        Ok(Self { viewing: Viewing::default(), scene, size, exposure, pattern, scale, rig: None })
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
        Region { corner: [0; 2], size: self.size }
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
        let rig = self.rig_for(region.size)?;
        let Rig { renderer, accumulator } = self.rig.insert(rig);
        let view = |sample: &Sample| View {
            whole: self.size.map(|side| side * self.scale),
            offset: [0, 1].map(|axis| (region.corner[axis] * self.scale) as f32 + sample.offset[axis]),
        };
        renderer.executor.set_view(view(&self.pattern[0]));
        let numbers =
            self.exposure.accumulate.map_or(renderer.executor.first_needed_for(number)..number + 1, |count| 0..count);
        let total = numbers.len() as u64 * self.pattern.len() as u64;
        let drawings = numbers.flat_map(|step| self.pattern.iter().map(move |sample| (step, sample)));
        for (index, (step, sample)) in (0u64..).zip(drawings) {
            let frame = play(if self.exposure.accumulate.is_some() { number } else { step });
            let delay = sample.delay * f64::from(frame.delta);
            let [year, month, day, seconds] = frame.date;
            let date = [year, month, day, seconds + delay as f32];
            let mouse = frame.mouse.map(|at| at * self.scale as f32);
            let pointer = frame.pointer.map(|at| at * self.scale as f32);
            renderer.executor.set_view(view(sample));
            renderer.draw(&Frame { number: step, time: frame.time + delay, date, mouse, pointer, ..frame })?;
            // The drawings that only lead up to a state are no part of the picture.
            if let Some(accumulator) = accumulator
                && let Some(place) = index.checked_sub(total - accumulator.count)
            {
                accumulator.record(renderer.executor.encoder(), place);
            }
            report((index + 1) as f64 / total as f64);
        }
        let picture = accumulator.as_ref().map_or(renderer.executor.canvas(), |accumulator| &accumulator.mean).clone();
        renderer.executor.read(&picture, pool)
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
        let averaging = Averaging { clamps: self.exposure.clamps, weighs_alpha: self.exposure.weighs_alpha };
        // A scene that keeps state gathers its frames by itself.
        let frames = self.exposure.accumulate.filter(|_| !self.scene.keeps_state()).unwrap_or(1);
        let count = u64::from(frames) * self.pattern.len() as u64;
        let accumulator = (count > 1 || self.scale > 1)
            .then(|| Accumulator::new(self.scene.gpu(), renderer.executor.canvas(), count, self.scale, averaging));
        Ok(Rig { accumulator: accumulator.transpose()?, renderer })
    }
}
