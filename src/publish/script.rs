//! The plan as the player reads it. player/src/script.d.ts is the twin of these types.

use std::mem::offset_of;

use serde::Serialize;
use serde_json::{Value, json};

use super::media::EmbeddedMedia;
use super::pictures::Picture;
use super::streams::Recording;
use crate::compile::portable::WebProgram;
use crate::media::Shape;
use crate::plan::uniforms::Uniforms;
use crate::plan::{self, Filter, Formula, Plan, Resource, Size, StepKind, TargetFormat, TargetId, Wrap};
use crate::prepare::web::WebScene;
use crate::project::Project;
use crate::project::parameters::{self, Control, Scalar, Widget};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Script<'a> {
    targets: Vec<Target>,
    steps: Vec<Step<'a>>,
    /// By their ids. One that is never read is left out.
    stills: Vec<Option<Picture>>,
    streams: Vec<Option<Recording>>,
    parameters: Vec<Parameter<'a>>,
    /// The names of the parameters that are compiled in.
    fixed_parameters: Vec<&'a str>,
    /// The codes of the keys that the shader can read.
    keys: Vec<u8>,
    /// Where each uniform is in the block, in bytes.
    layout: Value,
    holds_state: bool,
    is_animated: bool,
}

#[derive(Serialize)]
struct Target {
    shape: &'static str,
    size: [Value; 2],
    format: &'static str,
    mipmapped: bool,
    sides: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Step<'a> {
    name: &'a str,
    kind: &'static str,
    target: usize,
    code: &'a str,
    /// By their numbers, up to the last that has anything on it or is read.
    channels: Vec<Channel>,
    restarts: bool,
    follows_mouse: bool,
    follows_pointer: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Channel {
    kind: &'static str,
    /// A keyboard's is its number of rows.
    id: usize,
    tells_size: bool,
    /// None if the code does not read its texture.
    sampling: Option<Sampling>,
}

/// In WebGL's names.
#[derive(Serialize)]
struct Sampling {
    magnify: &'static str,
    minify: String,
    wrap: &'static str,
}

#[derive(Serialize)]
struct Parameter<'a> {
    name: &'a str,
    /// Its place among the uniforms' parameters.
    slot: usize,
    value: &'a [f64],
    scalar: &'static str,
    /// What a value must be, in words for an error message.
    takes: String,
    widget: &'static str,
    /// None is the canvas, for a point.
    range: Option<Vec<[f64; 2]>>,
    step: Option<f64>,
    menu: &'a [(f64, String)],
}

impl<'a> Script<'a> {
    pub fn of(project: &'a Project, scene: &'a WebScene, media: EmbeddedMedia) -> Self {
        let plan = &scene.plan;
        let readable_keys = plan.readable_keys();
        let fixed = plan.parameters.iter().filter(|parameter| !parameter.is_live);
        let live = project
            .parameters
            .iter()
            .enumerate()
            .filter(|(slot, _)| plan.parameters[*slot].is_live);
        Self {
            targets: (0..plan.targets.len())
                .map(|id| Target::of(plan, TargetId(id)))
                .collect(),
            steps: plan
                .steps
                .iter()
                .zip(&scene.programs)
                .map(|(step, program)| Step::of(step, program))
                .collect(),
            stills: media.stills,
            streams: media.streams,
            parameters: live.map(|(slot, parameter)| Parameter::of(slot, parameter)).collect(),
            fixed_parameters: fixed.map(|parameter| parameter.name.as_str()).collect(),
            keys: (0..=u8::MAX).filter(|&code| readable_keys.contains(code)).collect(),
            layout: layout(),
            holds_state: plan.first_stateful_step().is_some(),
            is_animated: plan.is_animated(),
        }
    }
}

fn layout() -> Value {
    macro_rules! offsets {
        ($($field:ident),*) => {
            json!({ "bytes": size_of::<Uniforms>(), $(stringify!($field): offset_of!(Uniforms, $field)),* })
        };
    }
    offsets![
        resolution, time, mouse, date, time_delta, rate, number, part, size, two, pointer, channels, view, parameters
    ]
}

pub fn shape_name(shape: Shape) -> &'static str {
    match shape {
        Shape::Flat => "flat",
        Shape::Cube => "cube",
        Shape::Volume => "volume",
    }
}

impl Target {
    fn of(plan: &Plan, id: TargetId) -> Self {
        let target = &plan[id];
        let size = match &target.size {
            Size::Canvas => [json!("Width"), json!("Height")],
            Size::Scaled(scale) => ["Width", "Height"].map(|side| json!(["Scale", side, f64::from(*scale)])),
            Size::Fixed(sides) => sides.map(Value::from),
            Size::Formulas(sides) => sides.each_ref().map(formula),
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

/// A number, a side's name, or a list of an operation's name and its operands.
fn formula(part: &Formula) -> Value {
    match part {
        Formula::Number(number) => json!(number),
        Formula::Width => json!("Width"),
        Formula::Height => json!("Height"),
        Formula::Apply(operation, operands) => [json!(format!("{operation:?}"))]
            .into_iter()
            .chain(operands.iter().map(formula))
            .collect(),
    }
}

impl<'a> Step<'a> {
    fn of(step: &'a plan::Step, program: &'a WebProgram) -> Self {
        let channel = |(number, channel): (usize, &plan::Channel)| {
            let (kind, id) = match channel.resource {
                Resource::Target(id) => ("target", id.0),
                Resource::StaticImage(id) => ("still", id.0),
                Resource::Stream(id) => ("stream", id.0),
                Resource::Keyboard {
                    has_release_row: tells_releases,
                } => ("keyboard", 3 + usize::from(tells_releases)),
                Resource::Blank => ("nothing", 0),
            };
            let texture = program.textures.iter().find(|texture| texture.channel == number);
            let sampling = texture.map(|texture| match texture.sampled_as {
                Some(sampled_as) => Sampling::of(step.channels[sampled_as].sampling),
                // A filter that is never used would still need a GPU that can filter this format.
                None => Sampling::of(plan::Sampling {
                    magnify: Filter::Nearest,
                    minify: Filter::Nearest,
                    ..channel.sampling
                }),
            });
            Channel {
                kind,
                id,
                tells_size: channel.reports_size,
                sampling,
            }
        };
        let mut channels: Vec<_> = step.channels.iter().enumerate().map(channel).collect();
        while channels
            .pop_if(|last| last.kind == "nothing" && last.sampling.is_none())
            .is_some()
        {}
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

impl Sampling {
    fn of(sampling: plan::Sampling) -> Self {
        let name = |filter| if filter == Filter::Linear { "LINEAR" } else { "NEAREST" };
        let levels = sampling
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
            minify: name(sampling.minify).to_owned() + &levels,
            wrap,
        }
    }
}

impl<'a> Parameter<'a> {
    fn of(
        slot: usize,
        parameters::Parameter {
            name, value, control, ..
        }: &'a parameters::Parameter,
    ) -> Self {
        let first_range = control.range.as_ref().and_then(|range| range.first());
        let is_zero_or_one = value.scalar != Scalar::Float && first_range == Some(&[0.0, 1.0]);
        let (widget, menu) = match &control.widget {
            Some(Widget::Menu(entries)) => ("menu", &entries[..]),
            Some(Widget::Event) => ("event", &[][..]),
            _ if value.scalar == Scalar::Bool || is_zero_or_one => ("switch", &[][..]),
            _ if control.is_color && value.numbers.len() >= 3 => ("color", &[][..]),
            _ => ("sliders", &[][..]),
        };
        let guessed = || {
            Control::guess("", value, "")
                .range
                .filter(|_| control.widget != Some(Widget::Point))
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
            range: control.range.clone().or_else(guessed),
            step: control.step,
            menu,
        }
    }
}
