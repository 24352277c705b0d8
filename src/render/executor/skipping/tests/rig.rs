//! Builds plans, and plays them on two model GPUs, of which one skips draws and the other does not.

use std::sync::Arc;

use super::model::{ModelGpu, PARAMETER, video_frame};
use crate::media::Shape;
use crate::plan::{
    Binding, Channel, Dispatch, Extent, Filter, Formula, Parameter, Plan, ProgramTraits, Resource, Sampling, Size,
    Stage, Step, StepKind, Storage, StorageId, StorageUse, Target, TargetFormat, TargetId, TargetKey, Wrap,
};
use crate::render::Frame;
use crate::render::executor::commands::RenderCommand;
use crate::render::executor::sequencer::{Rollback, Sequencer, Undo};
use crate::render::executor::skipping::{ChannelState, DrawInputs, PassSkipper};
use crate::render::executor::uniforms::FrameInputs;

pub const A: TargetId = TargetId(0);
pub const B: TargetId = TargetId(1);
pub const C: TargetId = TargetId(2);
pub const CUBE: TargetId = TargetId(3);
const CANVAS: TargetId = TargetId(4);
const UNUSED: TargetId = TargetId(5);
pub const CANVAS_SIZE: [u32; 2] = [8, 8];
const MAX_REPLAY: usize = 3;

/// Returns a step that draws the buffer `target`, and reads `resources` and no uniform.
pub fn buffer(target: TargetId, resources: &[Resource]) -> Step {
    let channel = |&resource| Channel {
        resource,
        sampling: Sampling::without_mipmaps(Filter::Nearest, Wrap::Clamp),
        reports_size: true,
        is_replaceable: false,
    };
    let binding = |channel| Binding::Texture {
        channel,
        shape: Shape::Flat,
        is_filtered: false,
    };
    Step {
        adaptive_unit: None,
        name: String::new(),
        kind: StepKind::Buffer,
        target,
        stage: Stage::Fragment,
        dispatch: None,
        storages: Vec::new(),
        channels: resources.iter().map(channel).collect(),
        bindings: (0..resources.len()).map(binding).collect(),
        traits: ProgramTraits::default(),
        guarded_loops: Vec::new(),
        trace_layout: None,
        restarts: false,
    }
}

/// Returns a compute pass that writes the plan's storage.
pub fn dispatch(runs_once: bool) -> Step {
    Step {
        dispatch: Some(Dispatch {
            invocations: [1.0; 3].map(Formula::Number),
            workgroup_size: [1; 3],
            repeats: 2,
            runs_once,
            is_top_down: false,
            location: None,
        }),
        storages: storage_use(true),
        ..buffer(UNUSED, &[])
    }
}

pub fn storage_use(is_written: bool) -> Vec<StorageUse> {
    vec![StorageUse {
        slot: 0,
        id: StorageId(0),
        is_written,
    }]
}

/// Returns a plan with `steps`, and then an image pass that reads buffer A. It has one storage and one parameter.
pub fn plan(mut steps: Vec<Step>) -> Plan {
    steps.push(Step {
        kind: StepKind::Image,
        ..buffer(CANVAS, &[Resource::Target(A)])
    });
    let named = ["a", "b", "c", "cube"].map(|name| TargetKey::Named(name.into()));
    let keys = named.into_iter().chain([TargetKey::Canvas, TargetKey::Unused]);
    let target = |key| Target {
        key,
        shape: Shape::Flat,
        size: Size::Canvas,
        format: TargetFormat::Float,
        mipmapped: true,
        is_storage: false,
    };
    let mut targets: Vec<Target> = keys.map(target).collect();
    targets[CUBE.0].shape = Shape::Cube;
    targets[CUBE.0].size = Target::CUBE_SIZE;
    Plan {
        targets,
        steps,
        storages: vec![Storage::new("table", Extent::MaxBytes(4), None)],
        parameters: vec![Parameter {
            name: PARAMETER.into(),
            value: [0.0; 4],
            is_live: true,
        }],
        ..Plan::default()
    }
}

/// Drives a sequencer and a skipper as the executor does.
pub struct Rig {
    pub plan: Plan,
    pub skipper: PassSkipper,
    sequencer: Sequencer,
    skipping_gpu: ModelGpu,
    reference_gpu: ModelGpu,
    /// How many steps have been skipped so far.
    pub skip_count: usize,
}

impl Rig {
    pub fn new(plan: Plan) -> Self {
        let mut sequencer = Sequencer::default();
        sequencer.change_plan(&plan, &[None], false);
        Self {
            skipper: PassSkipper::new(&plan),
            sequencer,
            skipping_gpu: ModelGpu::new(&plan),
            reference_gpu: ModelGpu::new(&plan),
            skip_count: 0,
            plan,
        }
    }

    /// Draws `frame`, and checks that both GPUs then hold the same. Returns the steps that were drawn, apart from the
    /// image pass, which has to be drawn.
    pub fn draw(&mut self, frame: &Frame) -> Vec<usize> {
        let mut drawn = self.lower_and_run(frame, None);
        let is_exact = self.skipping_gpu.has_same_contents(&self.reference_gpu);
        assert!(is_exact, "{frame:?} differs in {:#?}", self.plan.steps);
        assert_eq!(drawn.pop(), Some(self.plan.steps.len() - 1));
        drawn
    }

    /// Draws `step_count` steps of `frame` and half of the next one, and then undoes the frame.
    pub fn cancel(&mut self, frame: &Frame, step_count: usize) {
        self.lower_and_run(frame, Some(step_count));
        self.skipper.forget_last_frame();
        let (undo, _) = self.sequencer.abort().unwrap();
        self.undo(undo);
    }

    pub fn roll_back(&mut self) {
        if let Some((undo, _)) = self.sequencer.roll_back() {
            self.undo(undo);
        }
    }

    fn undo(&mut self, undo: Undo) {
        self.run(&FrameInputs::default(), undo.commands, None);
        for inputs in undo.replay {
            self.draw(&inputs.frame);
        }
        self.sequencer.finish_undo(None);
    }

    fn lower_and_run(&mut self, frame: &Frame, stop_after: Option<usize>) -> Vec<usize> {
        let inputs = Arc::new(FrameInputs {
            frame: frame.clone(),
            ..FrameInputs::default()
        });
        let sequencer = &mut self.sequencer;
        let commands = sequencer.lower_frame(&self.plan, &inputs, Rollback::Possible, MAX_REPLAY);
        self.run(&inputs, commands, stop_after)
    }

    /// Runs `commands` on both GPUs, and returns the steps that were not skipped.
    fn run(&mut self, inputs: &FrameInputs, commands: Vec<RenderCommand>, stop_after: Option<usize>) -> Vec<usize> {
        let plan = &self.plan;
        let frame = &inputs.frame;
        self.reference_gpu.run(plan, frame, &commands, stop_after);
        let kept = self.skipper.filter(plan, commands, |call| {
            let mut channels = ChannelState::default();
            for resource in plan.steps[call.step].resources_read() {
                if let Resource::Stream(_) = resource {
                    channels.stream_versions.push(video_frame(frame));
                }
            }
            Some(DrawInputs::new(plan, call, inputs, CANVAS_SIZE, channels))
        });
        self.skipping_gpu.run(plan, frame, &kept, stop_after);

        let mut drawn = Vec::new();
        for command in kept {
            match command {
                RenderCommand::Draw(call) if call.part == 0 => drawn.push(call.step),
                RenderCommand::ReuseTarget(_) => self.skip_count += 1,
                _ => {}
            }
        }
        drawn
    }
}
