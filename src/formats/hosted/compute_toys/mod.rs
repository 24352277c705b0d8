//! Imports WGSL shaders from the website compute.toys.
//!
//! Every `@compute` function of such a shader becomes a compute pass, and a generated pass displays what those passes
//! write to the texture `screen`. Start reading at [`load`], which calls the other files in order. `prelude.wgsl`
//! declares the names that compute.toys provides.

mod buffers;
mod calculation;
mod channels;
mod dispatches;
mod rewrites;
mod settings;
mod source;
mod uniforms;

use self::settings::Settings;
use self::source::PreprocessedShader;
use self::uniforms::UniformValues;
use super::prelude::remove_overridden_declarations;
use super::token_search::contains_sequence;
use crate::diagnostic::Result;
use crate::formats::filtering::ChainStage;
use crate::formats::{LoadContext, LoadOptions, parameters};
use crate::plan::{Binding, Storage};
use crate::project::{Pass, Role};
use crate::syntax::Language;
use crate::syntax::lexer::tokenize;
use crate::syntax::source::{FileId, SourceSpan, Sources};

/// Flips the texture `screen`, whose top row comes first, and encodes its linear colours as sRGB.
const DISPLAY_SCREEN: &str = "var screen: texture_2d<f32>;
fn mainImage(at: vec2f) -> vec4f {
    let light = textureLoad(screen, vec2i(vec2f(at.x, iResolution.y - at.y)), 0).rgb;
    return vec4f(select(1.055 * pow(light, vec3f(1.0 / 2.4)) - 0.055, 12.92 * light, light <= vec3f(0.0031308)), 1.0);
}";

/// Whether the WGSL `text` looks like a compute.toys shader: it has a compute entry point, and relies on the `screen`
/// texture or the bindings that compute.toys declares.
pub fn is_compute_toys_shader(text: &str, file: FileId) -> bool {
    if !text.contains("compute") {
        return false;
    }
    let tokens = tokenize(text, Language::Wgsl, file);
    let has = |words: &[&str]| contains_sequence(&tokens, words);
    let has_compute_entry_point = has(&["@", "compute"]) || has(&["stage", "(", "compute"]);
    let is_another_format =
        has(&["#", "iCompute"]) || has(&["#", "iStorage"]) || has(&["@", "fragment"]) || has(&["var", "screen"]);
    let uses_screen = has(&["(", "screen"]);
    let has_own_interface = has(&["fn", "mainImage"]) || has(&["@", "binding"]);
    has_compute_entry_point && !is_another_format && (uses_screen || !has_own_interface)
}

/// Loads the compute.toys shader in `file`, with the sliders and textures from the JSON file beside it.
pub fn load(loading: &mut LoadContext, file: FileId, options: &LoadOptions) -> Result<ChainStage> {
    let mut settings = Settings::load_beside(loading, file)?;
    let raw_tokens = tokenize(&loading.files.sources[file].text, Language::Wgsl, file);
    settings.uniforms = uniforms::collect_sliders(settings.uniforms, &raw_tokens, file);

    // `shader` has the code of all the entry points, and is the template for each compute pass.
    let PreprocessedShader {
        pass: mut shader,
        directives,
    } = source::preprocess_shader(loading, file, options, &settings)?;
    buffers::declare_storage_buffers(loading, &mut shader, &directives)?;
    shader.original_code = shader.code.clone();
    let sources = &loading.files.sources;
    let code = rewrites::clamp_texture_loads(&shader.code, sources);
    let code = remove_overridden_declarations(&code, sources);
    let code = rewrites::translate_names(&code, sources);
    shader.code = parameters::declare_in_code(&mut loading.files, &mut loading.parameters, &code, &[])?;

    let mut passes = Vec::new();
    channels::connect_channels(loading, &mut shader, &settings, options, &mut passes);
    let uses_zoom = contains_sequence(&raw_tokens, &["mouse", ".", "zoom"]);
    let values = UniformValues::declare(loading, &settings.uniforms, uses_zoom, SourceSpan::start_of(file));
    if contains_sequence(&raw_tokens, &["mouse", ".", "delta"]) {
        passes.push(channels::connect_mouse_tracker(loading, &mut shader));
    }
    passes.extend(dispatches::compute_passes(loading, &shader, &directives, &values)?);
    passes.push(display_pass(shader.storages[0].clone(), &mut loading.files.sources));
    Ok(ChainStage::from_passes(passes))
}

/// Returns the image pass that displays the storage texture `screen`, which the compute passes have written.
fn display_pass(screen: Storage, sources: &mut Sources) -> Pass {
    let code = format!("@group(0) @binding({}) {DISPLAY_SCREEN}", Binding::storage_number(0));
    let mut pass = Pass::generated("screen", Role::Image, &code, &[], sources);
    pass.name = "screen".into();
    pass.storages = vec![screen];
    pass
}
