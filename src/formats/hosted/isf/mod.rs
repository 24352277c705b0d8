//! Imports shaders in the Interactive Shader Format (ISF), versions 1 and 2.
//!
//! An ISF file starts with a JSON header that lists its inputs and its passes, and has one `main()` that runs once for
//! each pass. `header` parses the header, `effect` builds the passes from it, and `vertex` merges an optional vertex
//! shader into the fragment shader. Start reading at [`load`].

mod effect;
mod header;
mod input_type;
mod json;
mod names;
mod vertex;

use std::path::Path;

use self::effect::EffectBuilder;
use self::header::Header;
pub use self::header::find_json_header;
use self::input_type::InputType;
use super::textures::load_texture_options;
use crate::diagnostic::Result;
use crate::disk;
use crate::formats::filtering::ChainStage;
use crate::formats::{LoadContext, LoadOptions};
use crate::project::Transition;
use crate::syntax::source::{FileId, Source};

/// The names of the two images that a transition blends.
const TRANSITION_IMAGES: [&str; 2] = ["startImage", "endImage"];
/// The names of the images that a transition or a filter works on. They come before a shader's other images, in this
/// order.
const STANDARD_IMAGES: [&str; 3] = ["startImage", "endImage", "inputImage"];

/// Whether `source` is an ISF shader. It must start with a JSON comment. Other viewers use such comments too, so it
/// must also have ISF's file extension, or one of ISF's keys in the JSON.
pub fn is_isf_shader(source: &Source) -> bool {
    let Some(header) = find_json_header(&source.text) else {
        return false;
    };
    let json = &source.text[header];
    let extension = disk::extension(Path::new(&source.origin.label()));
    extension == "fs" || extension == "isf" || json.contains("\"ISFVSN\"") || json.contains("\"INPUTS\"")
}

/// Loads the ISF shader in `file`, together with the vertex shader beside it if there is one.
pub fn load(loading: &mut LoadContext, file: FileId, options: &LoadOptions) -> Result<ChainStage> {
    let header = Header::parse(&loading.files.sources, file)?;
    let textures = load_texture_options(loading, options);
    let image_names = ordered_image_names(&header);
    let has_progress = header.inputs.iter().any(|input| input.name == Transition::PARAMETER);
    let is_transition = image_names.starts_with(&TRANSITION_IMAGES) && has_progress;

    // Hosts recognise filters and transitions by the standard names, so an editor must not rename those.
    let is_standard = |name: &str| STANDARD_IMAGES.contains(&name) || (is_transition && name == Transition::PARAMETER);
    let mut renamable_names = header.name_spans.clone();
    renamable_names.retain(|&span| !is_standard(loading.files.sources.text(span)));

    let mut builder = EffectBuilder::new(loading, options, file, &header, renamable_names)?;
    for input in &header.inputs {
        builder.add_input(input, &image_names, textures.audio.first())?;
    }
    Ok(ChainStage {
        passes: builder.build_passes()?,
        input_count: image_names.len(),
        is_transition,
        textures: textures.images,
        placeholder: None,
    })
}

/// Returns the names of the header's `image` inputs, in the order in which they take the user's images. The standard
/// names, such as `inputImage`, come first, and the others keep the header's order.
fn ordered_image_names(header: &Header) -> Vec<&str> {
    let mut names: Vec<_> = header
        .inputs
        .iter()
        .filter(|input| matches!(input.ty, InputType::Image))
        .map(|input| input.name.as_str())
        .collect();
    names.sort_by_key(|name| {
        let position = STANDARD_IMAGES.iter().position(|standard| standard == name);
        position.unwrap_or(STANDARD_IMAGES.len())
    });
    names
}
