//! Lays compiled passes out as a plan: names become ids, and each target gets its size and its format.

use super::PassInterface;
use crate::diagnostic::{Diagnostic, Result};
use crate::media::Shape;
use crate::plan::{
    self, Filter, Plan, Resource, Sampling, Size, Stage, StaticImageId, Step, StepKind, StreamId, Target,
};
use crate::plan::{Storage, StorageId, StorageUse, TargetFormat, TargetId, TargetKey, Wrap};
use crate::project::{Channel, ImageInput, Input, Pass, Project, Role};

/// What a channel with nothing on it has, for when the calling program puts a texture there.
pub const EMPTY_SAMPLING: Sampling = Sampling::without_mipmaps(Filter::Linear, Wrap::Repeat);

/// What a plan of the project needs to be supplied with, in the order of the plan's ids.
#[derive(Clone, Default)]
pub struct PlanMedia {
    /// For each still, the first channel that reads it so. One with mipmaps is another than one without.
    pub images: Vec<Channel>,
    pub streams: Vec<Channel>,
}

impl PlanMedia {
    pub fn from_project(project: &Project) -> Self {
        let mut media = Self::default();
        for channel in project.channels() {
            match &channel.input {
                Input::Buffer(_)
                | Input::Cube(_)
                | Input::Keyboard { .. }
                | Input::FilterInput { .. }
                | Input::Blank => {}
                _ if media.find(channel).is_some() => {}
                Input::Image(_) => media.images.push(channel.clone()),
                Input::Footage(cue) if cue.is_single_image() => media.images.push(channel.clone()),
                _ => media.streams.push(channel.clone()),
            }
        }
        media
    }

    pub fn find(&self, wanted: &Channel) -> Option<Resource> {
        let has_mipmaps = |channel: &Channel| channel.sampling.mipmap.is_some();
        let still = self
            .images
            .iter()
            .position(|one| one.input == wanted.input && has_mipmaps(one) == has_mipmaps(wanted));
        let stream = self.streams.iter().position(|one| one.input == wanted.input);
        still
            .map(|index| Resource::StaticImage(StaticImageId(index)))
            .or(stream.map(|index| Resource::Stream(StreamId(index))))
    }
}

/// `interfaces` has one for each pass, and `live` one for each parameter or none at all.
pub fn build_plan(
    project: &Project,
    media: &PlanMedia,
    interfaces: &[&PassInterface],
    live: &[bool],
    loop_budget: u32,
) -> Result<Plan> {
    let mut plan = Plan {
        loop_budget,
        is_timed: project.inspected.is_some(),
        ..Plan::default()
    };
    let passes = project.passes.iter().zip(interfaces);
    // Those that are drawn come first, so that their passes decide their sizes.
    let drawn: Vec<_> = passes
        .clone()
        .map(|(pass, interface)| add_drawn(&mut plan, pass, interface))
        .collect();
    for ((pass, interface), target) in passes.zip(drawn) {
        let channels = pass
            .channels
            .iter()
            .map(|channel| connect(&mut plan, media, pass, channel.as_ref()))
            .collect();
        let locate = |place: &Option<_>| place.map(|place| project.sources.locate(place));
        let storages = add_storages(&mut plan, pass, interface)?;
        plan.steps.push(Step {
            storages,
            dispatch: pass.dispatch.clone(),
            name: pass.name.clone(),
            kind: match pass.role {
                Role::Image => StepKind::Image,
                Role::Buffer | Role::Cube | Role::Compute => StepKind::Buffer,
                Role::Sound => StepKind::Sound,
            },
            target,
            stage: interface.stage,
            channels,
            bindings: interface.bindings.clone(),
            traits: interface.traits,
            guarded_loops: interface.guarded_loops.iter().map(locate).collect(),
            trace_layout: interface.gauge.clone(),
            restarts: pass.restarts,
        });
    }
    for stream in &media.streams {
        let mut readers = project.channels().filter(|channel| channel.input == stream.input);
        plan.streams.push(plan::Stream {
            flip: matches!(
                stream.input,
                Input::Video { flip: true, .. } | Input::Webcam { flip: true } | Input::Footage(_)
            ),
            premultiplies: stream.input.media().is_some_and(|media| media.premultiplies),
            mipmapped: readers.any(|channel| channel.sampling.mipmap.is_some()),
            shows_spectra: matches!(stream.input, Input::Spectra(_)),
            location: stream.location.clone(),
        });
    }
    for (index, parameter) in project.parameters.iter().enumerate() {
        let is_live = live.get(index) == Some(&true);
        plan.parameters.push(plan::Parameter {
            name: parameter.name.clone(),
            value: parameter.value.to_floats(),
            is_live,
        });
    }
    // What is too large for the least canvas is so for any.
    plan.check_sizes([1, 1], u64::MAX).map(|()| plan)
}

/// Passes share the storage of one name, so they must agree on what it is.
fn add_storages(plan: &mut Plan, pass: &Pass, interface: &PassInterface) -> Result<Vec<StorageUse>> {
    let add = |used: &super::storage::Used| {
        let storage = Storage {
            element: used.element.clone(),
            ..pass.storages[used.slot].clone()
        };
        let index = plan
            .storages
            .iter()
            .position(|other| other.has_same_identity(&storage))
            .unwrap_or_else(|| {
                plan.storages.push(storage.clone());
                plan.storages.len() - 1
            });
        let first = &plan.storages[index];
        if *first
            != (Storage {
                location: first.location.clone(),
                ..storage.clone()
            })
        {
            let error = Diagnostic::error(format!(
                "two passes share `{}`, and declare it differently",
                storage.name
            ));
            let error = first
                .location
                .iter()
                .fold(error, |error, at| error.note("the other declares it", at.clone()));
            return Err(error
                .at(storage.location)
                .hint("declare it once, in a file that both include")
                .into());
        }
        Ok(StorageUse {
            slot: used.slot,
            id: StorageId(index),
            is_written: used.is_written,
        })
    };
    interface.storages.iter().map(add).collect()
}

fn add_target(plan: &mut Plan, key: TargetKey, shape: Shape, size: Size, format: TargetFormat) -> TargetId {
    plan.find_target(&key).unwrap_or_else(|| {
        let size = if shape == Shape::Cube { Target::CUBE_SIZE } else { size };
        plan.targets.push(Target {
            key,
            shape,
            size,
            format,
            mipmapped: false,
            is_storage: false,
        });
        TargetId(plan.targets.len() - 1)
    })
}

fn add_drawn(plan: &mut Plan, pass: &Pass, interface: &PassInterface) -> TargetId {
    let (key, size) = match pass.role {
        Role::Sound => (TargetKey::Sound, Size::Fixed([Target::SOUND_SIDE; 2])),
        Role::Compute if !pass.is_instrumented() => (TargetKey::Unused, Size::Fixed([1; 2])),
        _ if pass.draws_canvas() => (TargetKey::Canvas, pass.size.clone()),
        _ => (TargetKey::Named(pass.target.clone()), pass.size.clone()),
    };
    let shape = if pass.role == Role::Cube {
        Shape::Cube
    } else {
        Shape::Flat
    };
    let target = add_target(plan, key, shape, size, interface.format);
    plan.targets[target.0].is_storage |= interface.stage == Stage::Compute;
    target
}

fn connect(plan: &mut Plan, media: &PlanMedia, pass: &Pass, channel: Option<&Channel>) -> plan::Channel {
    let Some(channel @ Channel { input, sampling, .. }) = channel else {
        return plan::Channel {
            resource: Resource::Blank,
            sampling: EMPTY_SAMPLING,
            reports_size: true,
            is_replaceable: true,
        };
    };
    let resource = match *input {
        // A buffer that is read but has no pass holds zeros.
        Input::Buffer(ref name) | Input::Cube(ref name) => {
            let format = if input.shape() == Shape::Cube {
                TargetFormat::Half
            } else {
                TargetFormat::Float
            };
            let target = add_target(
                plan,
                TargetKey::Named(name.clone()),
                input.shape(),
                Size::Canvas,
                format,
            );
            plan.targets[target.0].mipmapped |= sampling.mipmap.is_some();
            Resource::Target(target)
        }
        Input::Blank => {
            let key = TargetKey::Named(format!("{}blank", Pass::INTERNAL_PREFIX));
            Resource::Target(add_target(
                plan,
                key,
                Shape::Flat,
                Size::Fixed([1; 2]),
                TargetFormat::Byte,
            ))
        }
        Input::Keyboard {
            has_release_row: tells_releases,
        } => Resource::Keyboard {
            has_release_row: tells_releases,
        },
        _ => media.find(channel).unwrap_or(Resource::Blank),
    };
    let tells_size = match input {
        Input::Image(still) => still.shape != Shape::Cube,
        Input::Keyboard { .. } => pass.role != Role::Cube,
        _ => true,
    };
    let is_replaceable = matches!(
        input,
        Input::Image(ImageInput { shape: Shape::Flat, .. })
            | Input::Video { .. }
            | Input::Webcam { .. }
            | Input::Footage(_)
            | Input::Blank
    );
    plan::Channel {
        resource,
        sampling: *sampling,
        reports_size: tells_size,
        is_replaceable,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compile::{Options, compile};
    use crate::plan::Binding;

    fn plan_of(text: &str) -> Plan {
        let project = Project::from_source("a.glsl", text).unwrap();
        let compiled: Vec<_> = project
            .passes
            .iter()
            .map(|pass| compile(pass, &project.sources, &Options::for_tests()).unwrap())
            .collect();
        build_plan(
            &project,
            &PlanMedia::from_project(&project),
            &compiled.iter().map(|one| &one.interface).collect::<Vec<_>>(),
            &[],
            9,
        )
        .unwrap()
    }

    #[test]
    fn feedback_is_a_float_buffer_and_a_step_that_shows_it() {
        let plan = plan_of(
            "#iChannel0 \"self\"\n#iChannel2 \"keyboard\"\nvec2 mainSound(float t) { return vec2(t); }
            void mainImage(out vec4 O, vec2 P) { O = texture(iChannel0, P) + iMouse; }",
        );
        let steps: Vec<_> = plan
            .steps
            .iter()
            .map(|step| (step.kind, plan[step.target].format, plan.texture_count(step.target)))
            .collect();
        let expected = [
            (StepKind::Sound, TargetFormat::Float, 1),
            (StepKind::Buffer, TargetFormat::Float, 2),
            (StepKind::Image, TargetFormat::Byte, 1),
        ];
        assert_eq!(steps, expected);
        assert_eq!(
            plan.steps[1]
                .bindings
                .iter()
                .copied()
                .map(Binding::number)
                .collect::<Vec<_>>(),
            [0, 4, 5]
        );
        assert!(
            plan.is_animated()
                && plan.any_step_has(|traits| traits.reads_mouse)
                && !plan.any_step_has(|traits| traits.reads_time)
        );
        assert!(!plan.reads_resource(|resource| matches!(resource, Resource::Keyboard { .. })));
    }
}
