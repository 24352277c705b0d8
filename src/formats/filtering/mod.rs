//! Runs shaders as filters: binds the `--input` images to a shader's channels, and appends the `--then` shaders.
//!
//! Start at [`load_chain`]. `slots.rs` chooses the channels that receive the inputs, `inputs.rs` adds the passes that
//! scale or generate those images, and `transition.rs` animates a transition.

mod inputs;
mod slots;
mod stage;
mod transition;

use std::path::Path;

pub use self::inputs::with_stock_inputs;
pub(super) use self::slots::warn_of_empty_channels;
pub(super) use self::stage::ChainStage;
use super::{LoadContext, LoadOptions};
use crate::diagnostic::{Diagnostic, Error, ErrorKind, Result, options};
use crate::limits;
use crate::media::{Cue, Footage, SampleType};
use crate::project::{Input, Pass, Role};

/// The largest image side for which a float texture coordinate hits a texel's centre so closely that the error is
/// invisible in 8 bits.
const MAX_SIDE_FOR_ORDINARY_SAMPLING: u32 = 2048;
const MAX_CHAIN_PASSES: usize = 2 * limits::PASSES;

/// Loads `shader` and each `--then` shader with `import`, and connects them: the first shader reads the `--input`
/// images, and each later one reads the result of the one before. Returns all passes in the order in which they run.
pub(super) fn load_chain(
    loading: &mut LoadContext,
    shader: &Path,
    options: &LoadOptions,
    import: impl Fn(&mut LoadContext, &Path, &LoadOptions) -> Result<ChainStage>,
) -> Result<Vec<Pass>> {
    let filtering = &options.filtering;
    let mut passes = Vec::new();

    loading.input_count = if filtering.mixes_canvases {
        2
    } else {
        filtering.inputs.len()
    };
    let mut first_stage = import(loading, shader, options)?;
    assign_input_channels(loading, &mut first_stage);
    if !filtering.drops_unread_inputs {
        check_input_count(loading, &first_stage, shader)?;
    }
    let footage = schedule_inputs(loading, &mut first_stage, options)?;
    inputs::append_stage(loading, first_stage, &footage, filtering, &mut passes);

    let later_options = LoadOptions {
        textures: Vec::new(),
        pick: None,
        ..options.clone()
    };
    for (position, shader) in (2..).zip(&filtering.then) {
        loading.input_count = 1;
        let mut stage = import(loading, shader, &later_options)?;
        assign_input_channels(loading, &mut stage);
        check_input_count(loading, &stage, shader)?;
        stage.make_names_unique(position, &passes);

        let Some(previous_image) = passes.last_mut() else { break };
        previous_image.role = Role::Buffer;
        inputs::append_stage(loading, stage, &[previous_image.output()], filtering, &mut passes);
        if passes.len() > MAX_CHAIN_PASSES {
            let cause = format!("a chain has at most {MAX_CHAIN_PASSES} passes");
            return Err(Error::file("use", shader, cause));
        }
    }

    inputs::warn_of_unread_pages(loading, &passes);
    let samples_exactly = filtering.inputs.iter().any(needs_exact_sampling);
    for pass in &mut passes {
        pass.samples_exactly = samples_exactly;
    }
    Ok(passes)
}

/// Returns whether the GPU's rounding of texture coordinates would be visible in `footage`, because it has more than 8
/// bits or is very large.
fn needs_exact_sampling(footage: &Footage) -> bool {
    footage.sample_type() > SampleType::U8 || footage.size().iter().any(|&side| side > MAX_SIDE_FOR_ORDINARY_SAMPLING)
}

/// Sets the number of input images that the stage takes. If the user gives inputs and the shader declares none, some of
/// its ordinary channels are turned into inputs.
fn assign_input_channels(loading: &mut LoadContext, stage: &mut ChainStage) {
    stage.input_count = stage.input_count.max(slots::named_input_count(&stage.passes));
    if stage.input_count == 0 && loading.input_count > 0 {
        stage.input_count = slots::claim_channels(&mut stage.passes, loading.input_count, &mut loading.files);
    }
}

/// Fails if the shader is given more input images than it reads, or is a transition and is given only one. Nothing is
/// checked if there are no inputs, or if errors have left the shader incomplete.
fn check_input_count(loading: &LoadContext, stage: &ChainStage, shader: &Path) -> Result<()> {
    let given = loading.input_count;
    if given == 0 || !loading.errors.is_empty() {
        return Ok(());
    }
    let name = shader.display();
    let accepted = stage.input_count;
    let error = if accepted == 0 {
        Diagnostic::error(format!("{name} reads no image, so it cannot be used as a filter"))
            .hint("a filter reads iChannel0, as in `texture(iChannel0, fragCoord / iResolution.xy)`")
    } else if accepted < given {
        let noun = if accepted == 1 { "image" } else { "images" };
        Diagnostic::error(format!("{name} reads {accepted} {noun}, but is given {given}"))
    } else if stage.is_transition && given < 2 {
        Diagnostic::error(format!(
            "{name} is a transition, which needs two images, but is given one"
        ))
        .hint(format!("put it first, and give {} twice", options::INPUT))
    } else {
        return Ok(());
    };
    Err(Error::from(error).with_default_kind(ErrorKind::Media))
}

/// Decides when each `--input` that the first shader reads starts and repeats, and animates `progress` if that shader
/// is a transition. Stores the result in `loading.filter_state`, and returns the channel source of each input.
fn schedule_inputs(loading: &mut LoadContext, stage: &mut ChainStage, options: &LoadOptions) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
    for footage in options.filtering.inputs.iter().take(stage.input_count) {
        inputs.push(reopen_if_changed(loading, footage)?);
    }
    let transition = transition::animate_progress(loading, stage, &inputs, &options.filtering)?;

    let state = &mut loading.filter_state;
    state.transition = transition;
    for (index, footage) in inputs.into_iter().enumerate() {
        let (start, period) = match (transition, index) {
            (Some(transition), 0) => (0.0, Some(transition.period)),
            (Some(transition), 1) => (transition.start, Some(transition.period)),
            _ => (0.0, None),
        };
        state.cues.push(Cue {
            footage,
            start,
            period,
            blackens_transparent_pixels: !options.keeps_alpha,
        });
    }
    Ok(state.cues.iter().cloned().map(Input::Footage).collect())
}

/// Watches the file of an input image or video for reloads, and opens it again if it has changed since `footage` was
/// opened. An image sequence is returned unchanged.
fn reopen_if_changed(loading: &mut LoadContext, footage: &Footage) -> Result<Footage> {
    if let [(path, stamp)] = footage.files()
        && path == footage.path()
        && loading.files.depend_on(path) != *stamp
    {
        // The frame rate applies only to image sequences.
        return Footage::open(path, 1.0);
    }
    Ok(footage.clone())
}
