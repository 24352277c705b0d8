//! Assembles compiled passes into a plan. Names become ids, and each render target gets its size and format.

use super::channels::EMPTY_CHANNEL_SAMPLING;
use super::compiled::PassInterface;
use crate::diagnostic::{Diagnostic, Result};
use crate::media::Shape;
use crate::plan::{
    self, Plan, Resource, Size, Stage, StaticImageId, Step, StepKind, Storage, StorageId, StorageUse, StreamId, Target,
    TargetFormat, TargetId, TargetKey,
};
use crate::project::{Channel, ImageInput, Input, Pass, Project, Role};

/// The images and streams that must be loaded to run a project's plan. The plan's ids are indices into these lists.
#[derive(Clone, Default)]
pub struct PlanMedia {
    /// The first channel that reads each static image. An image that is read both with and without mipmaps is listed
    /// twice.
    pub images: Vec<Channel>,
    /// The first channel that reads each input that changes over time, such as a video or audio.
    pub streams: Vec<Channel>,
}

impl PlanMedia {
    /// Lists the distinct images and streams that the channels of `project` read.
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

    /// Returns the image or stream that `channel` reads, or `None` if its input is not in these lists.
    pub fn find(&self, channel: &Channel) -> Option<Resource> {
        let has_mipmaps = |channel: &Channel| channel.sampling.mipmap.is_some();
        let is_same_image =
            |image: &Channel| image.input == channel.input && has_mipmaps(image) == has_mipmaps(channel);
        if let Some(index) = self.images.iter().position(is_same_image) {
            return Some(Resource::StaticImage(StaticImageId(index)));
        }
        let index = self.streams.iter().position(|stream| stream.input == channel.input)?;
        Some(Resource::Stream(StreamId(index)))
    }
}

/// Builds the plan that renders `project`, with one step for each pass.
///
/// `interfaces` has one entry for each pass. `is_live` says for each parameter whether the passes read it from a
/// uniform, and may be empty if none is. It is an error if passes disagree about a storage buffer, or if a size exceeds
/// a limit.
pub fn build_plan(
    project: &Project,
    media: &PlanMedia,
    interfaces: &[&PassInterface],
    is_live: &[bool],
    loop_budget: u32,
) -> Result<Plan> {
    let mut plan = Plan {
        loop_budget,
        is_timed: project.inspected.is_some(),
        ..Plan::default()
    };

    // Targets that a pass renders to are added first, so that this pass decides their size and format, not a reader.
    let mut targets = Vec::new();
    for (pass, interface) in project.passes.iter().zip(interfaces) {
        targets.push(add_render_target(&mut plan, pass, interface));
    }
    for ((pass, interface), target) in project.passes.iter().zip(interfaces).zip(targets) {
        let mut channels = Vec::new();
        for channel in &pass.channels {
            channels.push(connect_channel(&mut plan, media, pass, channel.as_ref()));
        }
        let storages = add_storages(&mut plan, pass, interface)?;
        let locate = |span: &Option<_>| span.map(|span| project.sources.locate(span));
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
            adaptive_unit: interface.adaptive_unit,
            channels,
            bindings: interface.bindings.clone(),
            traits: interface.traits,
            guarded_loops: interface.guarded_loops.iter().map(locate).collect(),
            trace_layout: interface.trace_layout.clone(),
            restarts: pass.restarts,
        });
    }

    for channel in &media.streams {
        plan.streams.push(describe_stream(project, channel));
    }
    for (index, parameter) in project.parameters.iter().enumerate() {
        plan.parameters.push(plan::Parameter {
            name: parameter.name.clone(),
            value: parameter.value.to_floats(),
            is_live: is_live.get(index) == Some(&true),
        });
    }
    // The canvas size is not known yet, but anything that is too large at 1x1 is too large at every size.
    plan.check_sizes([1, 1], u64::MAX)?;
    Ok(plan)
}

/// Describes the stream that `channel` reads. The stream gets mipmaps if any channel of `project` samples it with them.
fn describe_stream(project: &Project, channel: &Channel) -> plan::Stream {
    let mut readers = project.channels().filter(|reader| reader.input == channel.input);
    plan::Stream {
        flip: matches!(
            channel.input,
            Input::Video { flip: true, .. } | Input::Webcam { flip: true } | Input::Footage(_)
        ),
        premultiplies: channel.input.media().is_some_and(|media| media.premultiplies),
        mipmapped: readers.any(|reader| reader.sampling.mipmap.is_some()),
        shows_spectra: matches!(channel.input, Input::Spectra(_)),
        location: channel.location.clone(),
    }
}

/// Adds the storage buffers that `pass` uses to `plan`, and returns how the pass's slots map to them.
fn add_storages(plan: &mut Plan, pass: &Pass, interface: &PassInterface) -> Result<Vec<StorageUse>> {
    let mut uses = Vec::new();
    for used in &interface.storages {
        let storage = Storage {
            element: used.element.clone(),
            ..pass.storages[used.slot].clone()
        };
        uses.push(StorageUse {
            slot: used.slot,
            id: find_or_add_storage(plan, storage)?,
            is_written: used.is_written,
        });
    }
    Ok(uses)
}

/// Returns the id of `storage` in `plan`, and adds it if it is new. Passes share a storage buffer by declaring the same
/// name, so it is an error if an earlier pass has declared this name differently.
fn find_or_add_storage(plan: &mut Plan, storage: Storage) -> Result<StorageId> {
    let Some(index) = plan.storages.iter().position(|other| other.has_same_identity(&storage)) else {
        plan.storages.push(storage);
        return Ok(StorageId(plan.storages.len() - 1));
    };
    let earlier = &plan.storages[index];
    let ignoring_location = Storage {
        location: earlier.location.clone(),
        ..storage.clone()
    };
    if *earlier == ignoring_location {
        return Ok(StorageId(index));
    }

    let message = format!("two passes share `{}`, and declare it differently", storage.name);
    let mut error = Diagnostic::error(message)
        .at(storage.location)
        .hint("declare it once, in a file that both include");
    if let Some(location) = &earlier.location {
        error = error.note("the other declares it", location.clone());
    }
    Err(error.into())
}

/// Returns the id of the render target `key` in `plan`. If there is none, adds one with the given shape, size and
/// format. A cube map ignores `size`, because all cube maps have the same size.
fn find_or_add_target(plan: &mut Plan, key: TargetKey, shape: Shape, size: Size, format: TargetFormat) -> TargetId {
    if let Some(id) = plan.find_target(&key) {
        return id;
    }
    plan.targets.push(Target {
        key,
        shape,
        size: if shape == Shape::Cube { Target::CUBE_SIZE } else { size },
        format,
        mipmapped: false,
        is_storage: false,
    });
    TargetId(plan.targets.len() - 1)
}

/// Adds the texture that `pass` renders to, and returns its id. A compute pass, which has no image, gets a 1x1 dummy.
fn add_render_target(plan: &mut Plan, pass: &Pass, interface: &PassInterface) -> TargetId {
    let (key, size) = match pass.role {
        Role::Sound => (TargetKey::Sound, Size::Fixed([Target::SOUND_SIDE; 2])),
        Role::Compute if !pass.is_instrumented() => (TargetKey::Unused, Size::Fixed([1; 2])),
        _ if pass.draws_canvas() => (TargetKey::Canvas, pass.size.clone()),
        _ => (TargetKey::Named(pass.target.clone()), pass.size.clone()),
    };
    let shape = match pass.role {
        Role::Cube => Shape::Cube,
        _ => Shape::Flat,
    };
    let target = find_or_add_target(plan, key, shape, size, interface.format);
    plan.targets[target.0].is_storage |= interface.stage == Stage::Compute;
    target
}

/// Converts one channel of `pass` to its form in the plan. `channel` is `None` if nothing is connected to it.
fn connect_channel(plan: &mut Plan, media: &PlanMedia, pass: &Pass, channel: Option<&Channel>) -> plan::Channel {
    let Some(channel) = channel else {
        return plan::Channel {
            resource: Resource::Blank,
            sampling: EMPTY_CHANNEL_SAMPLING,
            reports_size: true,
            is_replaceable: true,
        };
    };
    // This decides whether `iChannelResolution` has the input's size.
    let reports_size = match &channel.input {
        Input::Image(image) => image.shape != Shape::Cube,
        Input::Keyboard { .. } => pass.role != Role::Cube,
        _ => true,
    };
    let is_replaceable = matches!(
        channel.input,
        Input::Image(ImageInput { shape: Shape::Flat, .. })
            | Input::Video { .. }
            | Input::Webcam { .. }
            | Input::Footage(_)
            | Input::Blank
    );
    plan::Channel {
        resource: channel_resource(plan, media, channel),
        sampling: channel.sampling,
        reports_size,
        is_replaceable,
    }
}

/// Returns the resource that `channel` reads. If that is a buffer which no pass renders to, this adds a target for it
/// to `plan`, which will contain zeros.
fn channel_resource(plan: &mut Plan, media: &PlanMedia, channel: &Channel) -> Resource {
    match channel.input {
        Input::Buffer(ref name) | Input::Cube(ref name) => {
            let shape = channel.input.shape();
            let format = match shape {
                Shape::Cube => TargetFormat::Half,
                _ => TargetFormat::Float,
            };
            let target = find_or_add_target(plan, TargetKey::Named(name.clone()), shape, Size::Canvas, format);
            plan.targets[target.0].mipmapped |= channel.sampling.mipmap.is_some();
            Resource::Target(target)
        }
        Input::Blank => {
            let key = TargetKey::Named(format!("{}blank", Pass::INTERNAL_PREFIX));
            let target = find_or_add_target(plan, key, Shape::Flat, Size::Fixed([1; 2]), TargetFormat::Byte);
            Resource::Target(target)
        }
        Input::Keyboard { has_release_row } => Resource::Keyboard { has_release_row },
        _ => media.find(channel).unwrap_or(Resource::Blank),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compile::{Options, compile};
    use crate::plan::Binding;

    fn plan_for_source(text: &str) -> Plan {
        let project = Project::from_source("a.glsl", text).unwrap();
        let compiled: Vec<_> = project
            .passes
            .iter()
            .map(|pass| compile(pass, &project.sources, &Options::for_tests()).unwrap())
            .collect();
        let interfaces: Vec<_> = compiled.iter().map(|pass| &pass.interface).collect();
        build_plan(&project, &PlanMedia::from_project(&project), &interfaces, &[], 9).unwrap()
    }

    #[test]
    fn feedback_is_a_float_buffer_and_a_step_that_shows_it() {
        let plan = plan_for_source(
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
