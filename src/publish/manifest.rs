//! The manifest of a web page: the render plan, media and parameters as the JSON that the player reads.
//!
//! `player/src/manifest.d.ts` declares the same types for the player, and must be kept in sync.

use std::mem::offset_of;

use serde::Serialize;
use serde_json::{Value, json};

use super::images::{EmbeddedImage, shape_name};
use super::media::EmbeddedMedia;
use super::streams::EmbeddedStream;
use crate::compile::portable::WebProgram;
use crate::plan::uniforms::Uniforms;
use crate::plan::{self, Filter, Formula, Plan, Resource, Size, StepKind, TargetFormat, TargetId, Wrap};
use crate::prepare::web::WebScene;
use crate::project::Project;
use crate::project::parameters::{self, Control, Scalar, Widget};

/// The rows of Shadertoy's keyboard texture: held, just pressed and toggled.
const KEYBOARD_ROWS: usize = 3;

/// Everything that the player needs to know about a shader.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifest<'a> {
    targets: Vec<Target>,
    steps: Vec<Step<'a>>,
    /// The static images, indexed by id. An image that the shader does not use is null.
    stills: Vec<Option<EmbeddedImage>>,
    streams: Vec<Option<EmbeddedStream>>,
    parameters: Vec<Parameter<'a>>,
    /// The names of the parameters that are compiled in.
    fixed_parameters: Vec<&'a str>,
    /// The codes of the keys that the shader can read.
    keys: Vec<u8>,
    /// The byte offset of each uniform in the uniform block.
    layout: Value,
    /// Whether a frame depends on earlier frames.
    holds_state: bool,
    is_animated: bool,
}

/// A render target.
#[derive(Serialize)]
struct Target {
    shape: &'static str,
    size: [Value; 2],
    format: &'static str,
    mipmapped: bool,
    /// The number of textures that the target alternates between.
    sides: usize,
}

/// One pass: a fragment shader that renders into a target.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Step<'a> {
    name: &'a str,
    kind: &'static str,
    target: usize,
    code: &'a str,
    /// The channels in order of their numbers, without unused ones at the end.
    channels: Vec<Channel>,
    restarts: bool,
    follows_mouse: bool,
    follows_pointer: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Channel {
    kind: &'static str,
    /// The index of the target, image or stream. For a keyboard, the number of rows in its texture.
    id: usize,
    tells_size: bool,
    /// The sampler settings, or `None` if the code does not read the channel's texture.
    sampling: Option<Sampling>,
}

/// Sampler settings, as the names of WebGL's constants.
#[derive(Serialize)]
struct Sampling {
    magnify: &'static str,
    minify: String,
    wrap: &'static str,
}

#[derive(Serialize)]
struct Parameter<'a> {
    name: &'a str,
    /// The parameter's index in the uniform block's array of parameters.
    slot: usize,
    value: &'a [f64],
    scalar: &'static str,
    /// A description of the valid values, for an error message.
    takes: String,
    widget: &'static str,
    /// The minimum and maximum of each component. `None` is for a point, whose range is the canvas.
    range: Option<Vec<[f64; 2]>>,
    step: Option<f64>,
    menu: &'a [(f64, String)],
}

impl<'a> Manifest<'a> {
    /// Builds the manifest from a project, the scene that was compiled from it, and the scene's encoded media.
    pub fn new(project: &'a Project, scene: &'a WebScene, media: EmbeddedMedia) -> Self {
        let plan = &scene.plan;
        let readable_keys = plan.readable_keys();
        let constants = plan.parameters.iter().filter(|parameter| !parameter.is_live);
        let live = project
            .parameters
            .iter()
            .enumerate()
            .filter(|(slot, _)| plan.parameters[*slot].is_live);
        Self {
            targets: (0..plan.targets.len())
                .map(|id| Target::new(plan, TargetId(id)))
                .collect(),
            steps: plan
                .steps
                .iter()
                .zip(&scene.programs)
                .map(|(step, program)| Step::new(step, program))
                .collect(),
            stills: media.images,
            streams: media.streams,
            parameters: live.map(|(slot, parameter)| Parameter::new(slot, parameter)).collect(),
            fixed_parameters: constants.map(|parameter| parameter.name.as_str()).collect(),
            keys: (0..=u8::MAX).filter(|&code| readable_keys.contains(code)).collect(),
            layout: uniform_layout(),
            holds_state: plan.first_stateful_step().is_some(),
            is_animated: plan.is_animated(),
        }
    }
}

/// Returns a JSON object with the byte offset of each uniform that the player sets, and the block's size as `bytes`.
fn uniform_layout() -> Value {
    macro_rules! offsets {
        ($($field:ident),*) => {
            json!({ "bytes": size_of::<Uniforms>(), $(stringify!($field): offset_of!(Uniforms, $field)),* })
        };
    }
    offsets![
        resolution, time, mouse, date, time_delta, rate, number, part, size, two, pointer, channels, view, parameters
    ]
}

impl Target {
    /// Describes the render target `id`. Its width and height become formulas of the canvas size for the player to
    /// evaluate.
    fn new(plan: &Plan, id: TargetId) -> Self {
        let target = &plan[id];
        let size = match &target.size {
            Size::Canvas => [json!("Width"), json!("Height")],
            Size::Scaled(scale) => ["Width", "Height"].map(|side| json!(["Scale", side, f64::from(*scale)])),
            Size::Fixed(sides) => sides.map(Value::from),
            Size::Formulas(sides) => sides.each_ref().map(formula_to_json),
        };
        let format = match target.format {
            TargetFormat::Byte => "byte",
            TargetFormat::Half => "half",
            TargetFormat::Float => "float",
        };
        Self {
            shape: shape_name(target.shape),
            size,
            format,
            mipmapped: target.mipmapped,
            sides: plan.texture_count(id),
        }
    }
}

/// Converts a size formula to JSON: a number, "Width", "Height", or a list of an operation's name and its operands. The
/// player's `targets.js` looks operations up by the names of their variants.
fn formula_to_json(formula: &Formula) -> Value {
    match formula {
        Formula::Number(number) => json!(number),
        Formula::Width => json!("Width"),
        Formula::Height => json!("Height"),
        Formula::Apply(operation, operands) => {
            let mut list = vec![json!(format!("{operation:?}"))];
            list.extend(operands.iter().map(formula_to_json));
            list.into()
        }
    }
}

impl<'a> Step<'a> {
    /// Describes one pass of the plan, with the GLSL that it was compiled to.
    fn new(step: &'a plan::Step, program: &'a WebProgram) -> Self {
        let mut channels: Vec<_> = (0..step.channels.len())
            .map(|index| Channel::new(step, program, index))
            .collect();
        while channels.last().is_some_and(Channel::is_unused) {
            channels.pop();
        }

        let kind = match step.kind {
            StepKind::Image => "image",
            StepKind::Buffer => "buffer",
            StepKind::Sound => "sound",
        };
        Self {
            name: &step.name,
            kind,
            target: step.target.0,
            code: &program.text,
            channels,
            restarts: step.restarts,
            follows_mouse: step.traits.reads_mouse,
            follows_pointer: step.traits.reads_pointer,
        }
    }
}

impl Channel {
    /// Describes channel number `index` of `step`: what is bound to it, and how the compiled `program` samples it.
    fn new(step: &plan::Step, program: &WebProgram, index: usize) -> Self {
        let channel = &step.channels[index];
        let (kind, id) = match channel.resource {
            Resource::Target(id) => ("target", id.0),
            Resource::StaticImage(id) => ("still", id.0),
            Resource::Stream(id) => ("stream", id.0),
            Resource::Keyboard { has_release_row } => ("keyboard", KEYBOARD_ROWS + usize::from(has_release_row)),
            Resource::Blank => ("nothing", 0),
        };
        let texture = program.textures.iter().find(|texture| texture.channel == index);
        let sampling = texture.map(|texture| match texture.sampled_as {
            Some(sampled_as) => Sampling::new(step.channels[sampled_as].sampling),
            // The code only fetches texels. A linear filter would still require a GPU that can filter this format.
            None => Sampling::new(plan::Sampling {
                magnify: Filter::Nearest,
                minify: Filter::Nearest,
                ..channel.sampling
            }),
        });
        Self {
            kind,
            id,
            tells_size: channel.reports_size,
            sampling,
        }
    }

    /// Returns whether nothing is bound to the channel and the code does not read it.
    fn is_unused(&self) -> bool {
        self.kind == "nothing" && self.sampling.is_none()
    }
}

impl Sampling {
    /// Converts sampler settings to the names of WebGL's constants.
    fn new(sampling: plan::Sampling) -> Self {
        let name = |filter| if filter == Filter::Linear { "LINEAR" } else { "NEAREST" };
        let mipmap_suffix = sampling
            .mipmap
            .map(|filter| format!("_MIPMAP_{}", name(filter)))
            .unwrap_or_default();
        let wrap = match sampling.wrap {
            Wrap::Repeat => "REPEAT",
            Wrap::Clamp => "CLAMP_TO_EDGE",
            Wrap::Mirror => "MIRRORED_REPEAT",
        };
        Self {
            magnify: name(sampling.magnify),
            minify: name(sampling.minify).to_owned() + &mipmap_suffix,
            wrap,
        }
    }
}

impl<'a> Parameter<'a> {
    /// Describes an adjustable parameter, and chooses its widget. `slot` is its index in the uniform block's array of
    /// parameters. A parameter without a declared range gets a guessed one, unless it is a point on the canvas.
    fn new(slot: usize, parameter: &'a parameters::Parameter) -> Self {
        let parameters::Parameter {
            name, value, control, ..
        } = parameter;
        let first_range = control.range.as_ref().and_then(|range| range.first());
        let is_zero_or_one = value.scalar != Scalar::Float && first_range == Some(&[0.0, 1.0]);
        let (widget, menu) = match &control.widget {
            Some(Widget::Menu(entries)) => ("menu", &entries[..]),
            Some(Widget::Event) => ("event", &[][..]),
            _ if value.scalar == Scalar::Bool || is_zero_or_one => ("switch", &[][..]),
            _ if control.is_color && value.numbers.len() >= 3 => ("color", &[][..]),
            _ => ("sliders", &[][..]),
        };
        let range = match &control.range {
            Some(range) => Some(range.clone()),
            None if control.widget == Some(Widget::Point) => None,
            None => Control::guess("", value, "").range,
        };
        let scalar = match value.scalar {
            Scalar::Float => "float",
            Scalar::Int => "int",
            Scalar::Uint => "uint",
            Scalar::Bool => "bool",
        };
        Self {
            name,
            slot,
            value: &value.numbers,
            scalar,
            takes: value.describe_type(),
            widget,
            range,
            step: control.step,
            menu,
        }
    }
}
