//! Supplies the pictures that a shader works on: the user's, fitted to the canvas, or test pictures.

use std::collections::{HashMap, HashSet};

use super::{ChainStage, Filtering, Fit};
use crate::diagnostic::Diagnostic;
use crate::formats::LoadContext;
use crate::media::{self, Shape, stock};
use crate::project::{Channel, ImageInput, Input, Media, Pass, Project, Role};

const TEST_PICTURE: &str = "test picture";
/// What stands for a test picture on the site.
const STOCK_PICTURE: &str = "london";

/// Adds the stage's passes to `passes`, after those that make its pictures from `given`.
pub fn connect(
    loading: &mut LoadContext,
    mut stage: ChainStage,
    given: &[Input],
    filtering: &Filtering,
    passes: &mut Vec<Pass>,
) {
    let is_first = passes.is_empty();
    let stand_ins = if !given.is_empty() {
        0
    } else if stage.is_transition || stage.textures.is_empty() {
        stage.input_count
    } else {
        1
    };
    let first_texture = given.len().max(stand_ins.min(1 + usize::from(stage.is_transition)));
    let mut made = HashMap::new();
    for channel in stage
        .passes
        .iter_mut()
        .flat_map(|pass| pass.channels.iter_mut().flatten())
    {
        let Input::FilterInput { number, premultiplies } = channel.input else {
            continue;
        };
        let make = || {
            let texture = number
                .checked_sub(first_texture)
                .and_then(|index| stage.textures.get(index));
            let pass = match (given.get(number), texture) {
                (Some(Input::Footage(cue)), _) if !premultiplies && Some(cue.footage.size()) == filtering.canvas => {
                    return given[number].clone();
                }
                (Some(drawn @ Input::Buffer(_)), _) if !premultiplies => return drawn.clone(),
                (Some(input), _) => fitting(loading, input, passes.len(), filtering.fit, premultiplies),
                (None, _) if filtering.mixes_canvases && number < 2 => canvas(loading, number, passes.len()),
                (None, Some(texture)) => return texture.clone(),
                (None, None) if number < stand_ins => stage
                    .placeholder
                    .clone()
                    .unwrap_or_else(|| test_picture(loading, number, passes.len())),
                (None, None) => return Input::Blank,
            };
            passes.push(pass);
            passes[passes.len() - 1].output()
        };
        channel.input = made.entry((number, premultiplies)).or_insert_with(make).clone();
    }
    if is_first {
        loading.filter_state.original = made.remove(&(0, false)).or_else(|| made.remove(&(0, true)));
    }
    passes.append(&mut stage.passes);
}

/// Adds a warning for each TIFF with several pages that `passes` read, since only its first page is used.
pub fn warn_of_unread_pages(loading: &mut LoadContext, passes: &[Pass]) {
    let mut seen = HashSet::new();
    for channel in passes.iter().flat_map(|pass| pass.channels.iter().flatten()) {
        let files = match &channel.input {
            Input::Image(still) => &still.media.files[..],
            // The first image of a sequence stands for all, which may be thousands.
            Input::Footage(cue) => &cue.footage.files()[..1],
            _ => continue,
        };
        for (path, _) in files.iter().filter(|(path, _)| seen.insert(path)) {
            let page_count = 1 + media::extra_page_count(path);
            if page_count > 1 {
                let message = format!("{} has {page_count} pages, and only the first is used", path.display());
                let warning = Diagnostic::warning(message).hint("save each page as a file of its own");
                loading.files.warnings.push(warning.at(channel.location.clone()));
            }
        }
    }
}

/// `position` is the pass's among all.
fn fitting(loading: &mut LoadContext, input: &Input, position: usize, fit: Fit, premultiplies: bool) -> Pass {
    let code = format!(
        "const COVERS = {}; const PREMULTIPLIES = {premultiplies}; {}",
        fit == Fit::Cover,
        include_str!("fit.wgsl")
    );
    let mut pass = Pass::generated(
        &format!("input {position}"),
        Role::Buffer,
        &code,
        &[],
        &mut loading.files.sources,
    );
    pass.channels[0] = Some(Channel::clamped(input.clone()));
    pass
}

/// A texture on a channel is taken to have its top row first, and a canvas has not. The window ignores its alpha.
fn canvas(loading: &mut LoadContext, number: usize, position: usize) -> Pass {
    let channel = format!("iChannel{}", Filtering::FIRST_CANVAS_CHANNEL + number);
    let code = format!(
        "fn mainImage(pixel: vec2f) -> vec4f {{
            let at = pixel / iResolution.xy;
            return vec4f(textureSampleLevel({channel}, {channel}Sampler, vec2f(at.x, 1.0 - at.y), 0.0).rgb, 1.0);
        }}"
    );
    let mut pass = Pass::generated(
        &format!("canvas {position}"),
        Role::Buffer,
        &code,
        &[],
        &mut loading.files.sources,
    );
    pass.channels[Filtering::FIRST_CANVAS_CHANNEL + number] = Some(Channel::clamped(Input::Blank));
    pass
}

fn test_picture(loading: &mut LoadContext, number: usize, position: usize) -> Pass {
    let code = format!(
        "const IS_DUSK = {}; {}",
        number % 2 == 1,
        include_str!("test_picture.wgsl")
    );
    Pass::generated(
        &format!("{TEST_PICTURE} {position}"),
        Role::Buffer,
        &code,
        &[],
        &mut loading.files.sources,
    )
}

/// With a photo of the site's in the place of each test picture.
pub fn with_stock_inputs(project: &Project) -> Project {
    let is_test = |target: &str| {
        target
            .strip_prefix(Pass::INTERNAL_PREFIX)
            .is_some_and(|name| name.starts_with(TEST_PICTURE))
    };
    let media = Media::from_site(Vec::new(), stock::by_name(STOCK_PICTURE).map(|stock| stock.stem));
    let mut project = project.clone();
    project.passes.retain(|pass| !is_test(&pass.target));
    for channel in project
        .passes
        .iter_mut()
        .flat_map(|pass| pass.channels.iter_mut().flatten())
    {
        if channel.input.target().is_some_and(is_test) {
            channel.input = Input::Image(ImageInput {
                shape: Shape::Flat,
                media: media.clone(),
                flip: true,
            });
        }
    }
    project
}
