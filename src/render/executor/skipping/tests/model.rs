//! A model of the GPU, in which every texture has two texels and every storage is one number.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::plan::{Plan, Resource, StorageId, TargetId};
use crate::render::Frame;
use crate::render::executor::commands::{DrawCall, RenderCommand};
use crate::render::resources::storage::Backup;

const TEXELS: usize = 2;
const CUBE_FACES: usize = 6;
/// The name of the only parameter in the tests' plans.
pub const PARAMETER: &str = "gain";

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
struct Texture {
    faces: [[u64; TEXELS]; CUBE_FACES],
    /// A hash of the faces at the time when the mipmaps were generated.
    mipmaps: u64,
}

#[derive(Clone, Debug, PartialEq)]
struct Target {
    sides: Vec<Texture>,
    front: usize,
    marked_front: usize,
}

#[derive(Debug)]
pub struct ModelGpu {
    targets: Vec<Target>,
    storages: Vec<u64>,
    saved_targets: HashMap<TargetId, Texture>,
    saved_storages: HashMap<(usize, Backup), u64>,
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Returns the number of the video frame that is shown in `frame`. The video has one frame a second.
pub fn video_frame(frame: &Frame) -> u64 {
    frame.time as u64
}

impl Texture {
    fn cleared() -> Self {
        let mut texture = Self::default();
        texture.generate_mipmaps();
        texture
    }

    fn generate_mipmaps(&mut self) {
        self.mipmaps = hash(self.faces);
    }
}

impl Target {
    fn back(&self) -> usize {
        (self.front + 1) % self.sides.len()
    }
}

impl ModelGpu {
    pub fn new(plan: &Plan) -> Self {
        let target = |index| Target {
            sides: vec![Texture::cleared(); plan.texture_count(TargetId(index))],
            front: 0,
            marked_front: 0,
        };
        Self {
            targets: (0..plan.targets.len()).map(target).collect(),
            storages: vec![0; plan.storages.len()],
            saved_targets: HashMap::new(),
            saved_storages: HashMap::new(),
        }
    }

    pub fn has_same_contents(&self, other: &Self) -> bool {
        self.targets == other.targets && self.storages == other.storages
    }

    /// Runs the `commands` of `frame`. With `stop_after`, only that many steps run, and then half of the next draw.
    pub fn run(&mut self, plan: &Plan, frame: &Frame, commands: &[RenderCommand], stop_after: Option<usize>) {
        let mut steps_done = 0;
        for &command in commands {
            let is_stopped = stop_after == Some(steps_done);
            match command {
                RenderCommand::Draw(call) if is_stopped => return self.draw(plan, frame, call, TEXELS / 2),
                RenderCommand::Draw(call) => self.draw(plan, frame, call, TEXELS),
                RenderCommand::SwapTarget(_) | RenderCommand::ReuseTarget(_) if is_stopped => return,
                RenderCommand::SwapTarget(_) | RenderCommand::ReuseTarget(_) => {
                    self.transfer(command);
                    steps_done += 1;
                }
                _ => self.transfer(command),
            }
        }
    }

    /// Draws the first `texel_count` texels. Their colours are a hash of everything that the step reads.
    fn draw(&mut self, plan: &Plan, frame: &Frame, call: DrawCall, texel_count: usize) {
        let step = &plan.steps[call.step];
        let usage = step.traits.uniforms;
        let parameter = frame.parameters.0.get(PARAMETER).map_or(0.0, |value| value[0]);
        let mut color = hash((
            call.step,
            call.part,
            usage.time.then_some(frame.time.to_bits()),
            usage.number.then_some(call.frame_number),
            usage.mouse.then_some(frame.mouse.map(f32::to_bits)),
            usage.parameters.contains(0).then_some(parameter.to_bits()),
        ));
        for resource in step.resources_read() {
            let texel = match resource {
                Resource::Target(id) => hash(self.targets[id.0].sides[self.targets[id.0].front]),
                Resource::Keyboard { .. } => hash(frame.keyboard.state_of(0)),
                Resource::Stream(_) => video_frame(frame),
                Resource::StaticImage(_) | Resource::Blank => 0,
            };
            color = hash((color, texel));
        }
        for used in &step.storages {
            color = hash((color, self.storages[used.id.0]));
        }

        for StorageId(index) in step.storages_written() {
            self.storages[index] = color;
        }
        let target = &mut self.targets[step.target.0];
        let back = target.back();
        let face = &mut target.sides[back].faces[call.part as usize];
        for (index, texel) in face.iter_mut().enumerate().take(texel_count) {
            let is_discarded = step.traits.discards && hash((color, index)).is_multiple_of(2);
            if !is_discarded {
                *texel = color;
            }
        }
    }

    fn transfer(&mut self, command: RenderCommand) {
        match command {
            RenderCommand::Draw(_) | RenderCommand::ClearTrace { .. } => {}
            RenderCommand::SwapTarget(id) => {
                let target = &mut self.targets[id.0];
                target.front = target.back();
                target.sides[target.front].generate_mipmaps();
            }
            RenderCommand::ReuseTarget(id) => self.targets[id.0].front = self.targets[id.0].back(),
            RenderCommand::ClearTarget(id) => self.targets[id.0].sides.fill(Texture::cleared()),
            RenderCommand::MarkTargets => {
                for target in &mut self.targets {
                    target.marked_front = target.front;
                }
            }
            RenderCommand::RewindTargets => {
                for target in &mut self.targets {
                    target.front = target.marked_front;
                }
            }
            RenderCommand::SaveTarget(id) => {
                let target = &self.targets[id.0];
                self.saved_targets.insert(id, target.sides[target.front]);
            }
            RenderCommand::RestoreTarget(id) => {
                let target = &mut self.targets[id.0];
                target.sides[target.front] = self.saved_targets[&id];
                target.sides[target.front].generate_mipmaps();
            }
            RenderCommand::ClearStorage(id) => self.storages[id.0] = 0,
            RenderCommand::CopyStorage { from, to } => self.storages[to.0] = self.storages[from.0],
            RenderCommand::SaveStorage(id, backup) => {
                self.saved_storages.insert((id.0, backup), self.storages[id.0]);
            }
            RenderCommand::RestoreStorage(id, backup) => self.storages[id.0] = self.saved_storages[&(id.0, backup)],
            RenderCommand::SelectPixels { .. }
            | RenderCommand::LoadPixelBuffer(_)
            | RenderCommand::StorePixelBuffer(_) => {
                unreachable!("no step of these plans is adaptive")
            }
        }
    }
}
