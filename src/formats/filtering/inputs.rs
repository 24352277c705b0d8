//! Supplies a filter's input images: the user's, scaled to the canvas, or generated test images.

use std::collections::{HashMap, HashSet};

use super::stage::ChainStage;
use crate::diagnostic::Diagnostic;
use crate::formats::{Filtering, Fit, LoadContext};
use crate::media::{self, Shape, stock};
use crate::project::{Channel, ImageInput, Input, Media, Pass, Project, Role};

/// The start of the name of each pass that renders a test image.
const TEST_IMAGE_PASS: &str = "test picture";
/// The stock image that replaces a test image when a shader is bundled for Shadertoy.
const STOCK_TEST_IMAGE: &str = "london";

/// Appends the passes of `stage` to `passes`, with each [`Input::FilterInput`] on their channels replaced by an actual
/// source. `given` are the stage's input images. Passes that scale an input or generate a missing one are added first.
pub fn append_stage(
    loading: &mut LoadContext,
    mut stage: ChainStage,
    given: &[Input],
    filtering: &Filtering,
    passes: &mut Vec<Pass>,
) {
    let is_first_stage = passes.is_empty();
    let mut stage_passes = std::mem::take(&mut stage.passes);
    let mut resolver = InputResolver {
        loading,
        stage: &stage,
        given,
        filtering,
        passes,
    };

    // Channels that read the same input in the same way share one source.
    let mut sources = HashMap::new();
    for pass in &mut stage_passes {
        for channel in pass.channels.iter_mut().flatten() {
            if let Input::FilterInput { number, premultiplies } = channel.input {
                let source = sources
                    .entry((number, premultiplies))
                    .or_insert_with(|| resolver.resolve(number, premultiplies));
                channel.input = source.clone();
            }
        }
    }

    if is_first_stage {
        loading.filter_state.original = sources.remove(&(0, false)).or_else(|| sources.remove(&(0, true)));
    }
    passes.append(&mut stage_passes);
}

/// Finds or creates the source of each input image of one stage.
struct InputResolver<'a> {
    loading: &'a mut LoadContext,
    stage: &'a ChainStage,
    /// The images to filter: the `--input` files, or the result of the previous stage.
    given: &'a [Input],
    filtering: &'a Filtering,
    /// The passes of the chain so far, which generated passes are appended to.
    passes: &'a mut Vec<Pass>,
}

impl InputResolver<'_> {
    /// Returns the source of the input image `number`. In order of preference, that is a given image, one of the
    /// window's canvases, a `--texture`, a placeholder image, or a transparent pixel.
    fn resolve(&mut self, number: usize, premultiplies: bool) -> Input {
        if let Some(input) = self.given.get(number) {
            if !premultiplies && self.has_canvas_size(input) {
                return input.clone();
            }
            return self.add_fit_pass(input, premultiplies);
        }
        if self.filtering.mixes_canvases && number < 2 {
            return self.add_canvas_pass(number);
        }
        if let Some(texture) = self.texture_for(number) {
            return texture;
        }
        if number >= self.placeholder_count() {
            return Input::Blank;
        }
        match &self.stage.placeholder {
            Some(pass) => self.add_pass(pass.clone()),
            None => self.add_test_image_pass(number),
        }
    }

    /// Returns whether `input` always has the size of the canvas, and so needs no scaling.
    fn has_canvas_size(&self, input: &Input) -> bool {
        match input {
            Input::Footage(cue) => Some(cue.footage.size()) == self.filtering.canvas,
            Input::Buffer(_) => true,
            _ => false,
        }
    }

    /// Returns how many of the stage's first inputs may show a placeholder image. None do if the user gives an input. A
    /// filter that has `--texture` files gets a placeholder only for its first input.
    fn placeholder_count(&self) -> usize {
        if !self.given.is_empty() {
            0
        } else if self.stage.is_transition || self.stage.textures.is_empty() {
            self.stage.input_count
        } else {
            1
        }
    }

    /// Returns the `--texture` for the input image `number`. Textures fill the inputs after the given images. If there
    /// are none, they start after the placeholders: one for a filter, and two for a transition.
    fn texture_for(&self, number: usize) -> Option<Input> {
        let filtered_count = if self.stage.is_transition { 2 } else { 1 };
        let first_texture = self.given.len().max(self.placeholder_count().min(filtered_count));
        self.stage.textures.get(number.checked_sub(first_texture)?).cloned()
    }

    /// Adds a pass that scales `input` to the canvas without stretching it, and returns that pass's output.
    fn add_fit_pass(&mut self, input: &Input, premultiplies: bool) -> Input {
        let covers = self.filtering.fit == Fit::Cover;
        let shader = include_str!("fit.wgsl");
        let code = format!("const COVERS = {covers}; const PREMULTIPLIES = {premultiplies}; {shader}");
        let mut pass = self.create_buffer_pass("input", &code);
        pass.channels[0] = Some(Channel::clamped(input.clone()));
        self.add_pass(pass)
    }

    /// Adds a pass that copies the window's canvas `number`, 0 or 1, for a playlist's transition, and returns that
    /// pass's output. The copy is flipped, because a texture on a channel is assumed to have its top row first and a
    /// canvas has its bottom row first. It is also made opaque, because the window ignores a canvas's alpha.
    fn add_canvas_pass(&mut self, number: usize) -> Input {
        let channel_index = Filtering::FIRST_CANVAS_CHANNEL + number;
        let channel = format!("iChannel{channel_index}");
        let code = format!(
            "fn mainImage(pixel: vec2f) -> vec4f {{
                let uv = pixel / iResolution.xy;
                return vec4f(textureSampleLevel({channel}, {channel}Sampler, vec2f(uv.x, 1.0 - uv.y), 0.0).rgb, 1.0);
            }}"
        );
        let mut pass = self.create_buffer_pass("canvas", &code);
        // The window binds the canvas to this channel when it renders.
        pass.channels[channel_index] = Some(Channel::clamped(Input::Blank));
        self.add_pass(pass)
    }

    /// Adds a pass that renders the test image for the input `number`, and returns that pass's output. The images
    /// alternate between day and dusk, so that the two inputs of a transition differ.
    fn add_test_image_pass(&mut self, number: usize) -> Input {
        let is_dusk = number % 2 == 1;
        let code = format!("const IS_DUSK = {is_dusk}; {}", include_str!("test_image.wgsl"));
        let pass = self.create_buffer_pass(TEST_IMAGE_PASS, &code);
        self.add_pass(pass)
    }

    /// Creates a buffer pass from `wgsl`. Its name is `label` and its future index in the chain, which makes it unique.
    fn create_buffer_pass(&mut self, label: &str, wgsl: &str) -> Pass {
        let name = format!("{label} {}", self.passes.len());
        Pass::generated(&name, Role::Buffer, wgsl, &[], &mut self.loading.files.sources)
    }

    /// Appends `pass` to the chain, and returns the input that reads its render target.
    fn add_pass(&mut self, pass: Pass) -> Input {
        let output = pass.output();
        self.passes.push(pass);
        output
    }
}

/// Adds a warning for each multi-page TIFF that `passes` read, because only its first page is used.
pub fn warn_of_unread_pages(loading: &mut LoadContext, passes: &[Pass]) {
    let mut checked_paths = HashSet::new();
    for channel in passes.iter().flat_map(|pass| pass.channels.iter().flatten()) {
        let files = match &channel.input {
            Input::Image(image) => &image.media.files[..],
            // A sequence may have thousands of images, so only its first is checked.
            Input::Footage(cue) => &cue.footage.files()[..1],
            _ => continue,
        };
        for (path, _) in files {
            if !checked_paths.insert(path) {
                continue;
            }
            let page_count = 1 + media::extra_page_count(path);
            if page_count > 1 {
                let message = format!("{} has {page_count} pages, and only the first is used", path.display());
                let warning = Diagnostic::warning(message).hint("save each page as a file of its own");
                loading.files.warnings.push(warning.at(channel.location.clone()));
            }
        }
    }
}

/// Returns a copy of `project` that reads one of Shadertoy's stock images instead of each generated test image, so that
/// a filter can be bundled for Shadertoy.
pub fn with_stock_inputs(project: &Project) -> Project {
    let stem = stock::by_name(STOCK_TEST_IMAGE).map(|stock| stock.stem);
    let stock_image = Input::Image(ImageInput {
        shape: Shape::Flat,
        media: Media::from_shadertoy(Vec::new(), stem),
        flip: true,
    });

    let mut project = project.clone();
    project.passes.retain(|pass| !is_test_image(&pass.target));
    for pass in &mut project.passes {
        for channel in pass.channels.iter_mut().flatten() {
            if channel.input.target().is_some_and(is_test_image) {
                channel.input = stock_image.clone();
            }
        }
    }
    project
}

/// Returns whether the render target with this name contains a generated test image.
fn is_test_image(target: &str) -> bool {
    let name = target.strip_prefix(Pass::INTERNAL_PREFIX);
    name.is_some_and(|name| name.starts_with(TEST_IMAGE_PASS))
}
