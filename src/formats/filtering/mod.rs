//! Puts the user's pictures on a shader's channels, and chains further shaders after it.

mod pictures;
mod slots;

use std::path::{Path, PathBuf};

pub use self::pictures::with_stock_inputs;
pub(super) use self::slots::warn_of_empty_channels;
use super::{LoadContext, LoadOptions};
use crate::diagnostic::{Diagnostic, Error, ErrorKind, Result, options};
use crate::limits;
use crate::media::{Cue, Footage, SampleType};
use crate::project::parameters::Scalar;
use crate::project::{Input, Pass, Role, Transition};
use crate::syntax::Code;
use crate::syntax::lexer::tokenize_generated;

/// Up to this side, a float names a texel's centre so well that 8 bits do not show the difference.
const EXACT_SIDE: u32 = 2048;

/// What a shader works on.
#[derive(Clone, Debug)]
pub struct Filtering {
    /// One for a filter, and two for a transition. With none, those get test pictures.
    pub inputs: Vec<Footage>,
    /// Further shaders, each of which works on the result so far.
    pub then: Vec<PathBuf>,
    /// How an input of another shape lies on the canvas.
    pub fit: Fit,
    /// The canvas's size, if it never changes. An input of that size needs no pass to fit it.
    pub canvas: Option<[u32; 2]>,
    /// The seconds that a transition takes.
    pub transition: f64,
    /// The rate that it is drawn at, so that its last frame is whole.
    pub fps: f64,
    /// Whether inputs that the shader has no use for are left out, where they would be an error.
    pub drops_unread_inputs: bool,
    /// For the window's fades: in place of `inputs`, it works on two canvases that are put on the last two channels.
    #[doc(hidden)]
    pub mixes_canvases: bool,
}

impl Filtering {
    pub(crate) const FIRST_CANVAS_CHANNEL: usize = limits::CHANNELS - 2;
}

/// How a picture lies on a canvas of another shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "app", derive(clap::ValueEnum))]
pub enum Fit {
    /// All of it shows, between bars
    #[default]
    Contain,
    /// It fills the canvas, and is cropped
    Cover,
}

impl Default for Filtering {
    fn default() -> Self {
        Self {
            inputs: Vec::new(),
            then: Vec::new(),
            fit: Fit::Contain,
            canvas: None,
            transition: 2.0,
            fps: 60.0,
            drops_unread_inputs: false,
            mixes_canvases: false,
        }
    }
}

/// One shader of a chain.
#[derive(Default)]
pub(super) struct ChainStage {
    /// The last is the image.
    pub passes: Vec<Pass>,
    /// How many pictures it declares, whether or not it reads them.
    pub input_count: usize,
    pub is_transition: bool,
    /// What draws its picture when it is given none, if not the test picture.
    pub placeholder: Option<Pass>,
    /// For the pictures that it takes after those that it works on.
    pub textures: Vec<Input>,
}

impl ChainStage {
    pub fn from_passes(passes: Vec<Pass>) -> Self {
        Self {
            passes,
            ..Self::default()
        }
    }
}

/// All passes in drawing order. `read` gives those of one shader.
pub(super) fn load(
    loading: &mut LoadContext,
    shader: &Path,
    options: &LoadOptions,
    read: impl Fn(&mut LoadContext, &Path, &LoadOptions) -> Result<ChainStage>,
) -> Result<Vec<Pass>> {
    let filtering = &options.filtering;
    loading.input_count = if filtering.mixes_canvases {
        2
    } else {
        filtering.inputs.len()
    };
    let mut stage = read(loading, shader, options)?;
    find_slots(loading, &mut stage, shader, filtering.drops_unread_inputs)?;
    let inputs = filtering
        .inputs
        .iter()
        .take(stage.input_count)
        .map(|footage| as_it_is_now(loading, footage));
    let inputs = inputs.collect::<Result<Vec<_>>>()?;
    let transition = time_transition(loading, &mut stage, &inputs, filtering)?;
    for (number, footage) in inputs.into_iter().enumerate() {
        let timed = transition.filter(|_| number < 2);
        let start = timed.filter(|_| number == 1).map_or(0.0, |transition| transition.start);
        loading.filter_state.cues.push(Cue {
            footage,
            start,
            period: timed.map(|transition| transition.period),
            blackens_transparent_pixels: !options.keeps_alpha,
        });
    }
    loading.filter_state.transition = transition;

    let mut passes = Vec::new();
    let given: Vec<_> = loading.filter_state.cues.iter().cloned().map(Input::Footage).collect();
    pictures::connect(loading, stage, &given, filtering, &mut passes);
    let further = LoadOptions {
        textures: Vec::new(),
        pick: None,
        ..options.clone()
    };
    for (number, shader) in (2..).zip(&filtering.then) {
        loading.input_count = 1;
        let mut stage = read(loading, shader, &further)?;
        find_slots(loading, &mut stage, shader, false)?;
        tell_apart(&mut stage, number, &passes);
        let Some(image) = passes.last_mut() else { break };
        image.role = Role::Buffer;
        pictures::connect(loading, stage, &[image.output()], filtering, &mut passes);
        if passes.len() > 2 * limits::PASSES {
            return Err(Error::file(
                "use",
                shader,
                format!("a chain has at most {} passes", 2 * limits::PASSES),
            ));
        }
    }
    pictures::warn_of_unread_pages(loading, &passes);
    let is_delicate = |footage: &Footage| {
        footage.sample_type() > SampleType::U8 || footage.size().iter().any(|&side| side > EXACT_SIDE)
    };
    passes
        .iter_mut()
        .for_each(|pass| pass.samples_exactly = filtering.inputs.iter().any(is_delicate));
    Ok(passes)
}

/// Also refuses a number of pictures that the shader cannot take.
fn find_slots(loading: &mut LoadContext, stage: &mut ChainStage, shader: &Path, is_lenient: bool) -> Result<()> {
    let count = loading.input_count;
    stage.input_count = stage.input_count.max(slots::named_count(&stage.passes));
    if stage.input_count == 0 && count > 0 {
        stage.input_count = slots::take(&mut stage.passes, count, &mut loading.files);
    }
    let (name, input) = (shader.display(), options::INPUT);
    let fault = match stage.input_count {
        _ if count == 0 || is_lenient || !loading.errors.is_empty() => return Ok(()),
        0 => Diagnostic::error(format!("{name} reads no picture, so it cannot work on one"))
            .hint("a filter reads iChannel0, as in `texture(iChannel0, fragCoord / iResolution.xy)`"),
        slots if slots < count => Diagnostic::error(format!(
            "{name} reads {slots} picture{}, and is given {count}",
            if slots == 1 { "" } else { "s" }
        )),
        _ if stage.is_transition && count < 2 => Diagnostic::error(format!(
            "{name} is a transition, which needs two pictures, and is given one"
        ))
        .hint(format!("put it first, and give {input} twice")),
        _ => return Ok(()),
    };
    Err(Error::from(fault).with_default_kind(ErrorKind::Media))
}

/// A photo or a film that has changed since it was opened is opened again.
fn as_it_is_now(loading: &mut LoadContext, footage: &Footage) -> Result<Footage> {
    match footage.files() {
        [(path, stamp)] if path == footage.path() && loading.files.depend_on(path) != *stamp => {
            Footage::open(path, 1.0)
        }
        _ => Ok(footage.clone()),
    }
}

/// Lets `progress` follow the clock, unless the user has set it.
fn time_transition(
    loading: &mut LoadContext,
    stage: &mut ChainStage,
    inputs: &[Footage],
    filtering: &Filtering,
) -> Result<Option<Transition>> {
    let parameters = &mut loading.parameters;
    let found = parameters.found.iter().position(|one| {
        one.name == Transition::PARAMETER && one.value.scalar == Scalar::Float && one.value.numbers.len() == 1
    });
    let is_free = parameters.setting(Transition::PARAMETER).is_none();
    let Some(index) = found.filter(|_| is_free && (stage.is_transition || stage.input_count >= 2 && inputs.len() != 1))
    else {
        return Ok(None);
    };

    let overlap = (filtering.transition * filtering.fps).round().max(1.0) / filtering.fps;
    for footage in inputs.iter().take(2) {
        if let Some(duration) = footage.duration().filter(|duration| duration + 1e-6 < overlap) {
            let cause = format!("it lasts {duration:.2} s, and the transition {overlap:.2} s; give a shorter duration");
            return Err(Error::file("use", footage.path(), cause));
        }
    }
    let durations = [0, 1].map(|number| inputs.get(number).and_then(Footage::duration));
    let transition = Transition::between(durations, overlap, filtering.fps);
    parameters.found[index].requires_reload = true;
    for pass in &mut stage.passes {
        let runs = pass.code.chunk_by(|one, next| one.parameter == next.parameter);
        let tokens = runs.flat_map(|run| match run[0].parameter {
            Some(own) if usize::from(own) == index => {
                tokenize_generated(&transition.progress_expression(), pass.language(), run[0].span)
            }
            _ => run.to_vec(),
        });
        pass.code = Code::new(tokens.collect(), pass.language());
    }
    Ok(Some(transition))
}

/// One shader may stand in a chain twice, and two may have the same names for their buffers.
fn tell_apart(stage: &mut ChainStage, number: usize, earlier: &[Pass]) {
    for pass in &mut stage.passes {
        if earlier.iter().any(|other| other.name == pass.name) {
            pass.name = format!("{} {number}", pass.name);
        }
        pass.storages.iter_mut().for_each(|storage| storage.shader = number);
        let read = pass
            .channels
            .iter_mut()
            .flatten()
            .filter_map(|channel| match &mut channel.input {
                Input::Buffer(target) | Input::Cube(target) => Some(target),
                _ => None,
            });
        for target in read.chain([&mut pass.target]) {
            *target = format!("{target} of shader {number}");
        }
    }
}
