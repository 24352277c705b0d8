//! Imports shaders from Bonzomatic, the live-coding tool of demoparties.
//!
//! A Bonzomatic shader is complete desktop GLSL that reads audio spectra, the previous frame and some textures. A
//! popular fork adds integer images with atomic operations. `spectra.glsl` and `images.glsl` emulate the 1D textures
//! and the integer images, and `textures.wgsl` renders placeholders for missing textures. Start reading at [`load`].

use std::collections::HashMap;

use super::prelude::{
    bind_globals, is_from_prelude, passes_with_feedback, preprocess_with_prelude, tokenize_as_user_code,
};
use super::textures;
use super::token_search::contains_sequence;
use crate::diagnostic::Result;
use crate::formats::compute::entry_points;
use crate::formats::filtering::ChainStage;
use crate::formats::{LoadContext, LoadOptions, dialects, site_media};
use crate::media::stock::MediaKind;
use crate::plan::{Extent, Formula, Operation, Storage, TargetFormat};
use crate::project::parameters::Control;
use crate::project::{Filter, Input, Pass, Role, Sampling, Size, Wrap};
use crate::syntax::edits::Edits;
use crate::syntax::lexer::tokenize;
use crate::syntax::source::{FileId, SourceSpan, Sources};
use crate::syntax::{Code, Language};

const PRELUDE: &str = concat!(include_str!("spectra.glsl"), include_str!("images.glsl"));
/// The prefix of all the prelude's names.
const PRELUDE_PREFIX: &str = "bonzomatic_";
/// The types that are emulated. A value of such a type becomes an int, by which the prelude's functions select the
/// spectrum or the image.
const EMULATED_TYPES: [&str; 2] = ["sampler1D", "uimage2D"];
/// The number of integer images that the fork has in each frame.
const IMAGE_COUNT: f64 = 3.0;
const SPECTRA_SAMPLER: &str = "bonzomatic_spectra";
const PREVIOUS_FRAME_SAMPLER: &str = "texPreviousFrame";
const PLACEHOLDER_SIZE: [u32; 2] = [256; 2];

/// Whether `text` is a Bonzomatic shader: it has a `main` function, and declares the uniform `fGlobalTime` or
/// `v2Resolution`.
pub fn is_bonzomatic_shader(text: &str, file: FileId) -> bool {
    const UNIFORMS: [&str; 2] = ["fGlobalTime", "v2Resolution"];
    if !UNIFORMS.iter().any(|name| text.contains(name)) {
        return false;
    }
    let tokens = tokenize(text, Language::Glsl, file);
    let declares_uniform = tokens
        .windows(3)
        .any(|window| window[0].is("uniform") && UNIFORMS.contains(&window[2].text.as_str()));
    declares_uniform && contains_sequence(&tokens, &["void", "main"])
}

/// Loads the Bonzomatic shader in `file`. The shader's own pass comes after any passes that render placeholder
/// textures.
pub fn load(loading: &mut LoadContext, file: FileId, options: &LoadOptions) -> Result<ChainStage> {
    let mut pass = preprocess_with_prelude(loading, PRELUDE, file, options);
    let code = pass.code.edited(|edits| {
        initialize_inputs(&pass.code, edits);
        emulate_spectra_and_images(&pass.code, edits);
    });
    pass.code = remove_unused_prelude_functions(&code);
    if pass.code.iter().any(|token| token.is("bonzomatic_index")) {
        pass.storages = image_storages(&pass, &loading.files.sources);
    }

    let mut passes = Vec::new();
    let inputs = sampler_inputs(loading, &pass, options, &mut passes);
    let first_shader_parameter = loading.parameters.found.len();
    bind_globals(loading, &mut pass, &HashMap::new(), |name| inputs.get(name).cloned())?;
    for channel in pass.channels.iter_mut().flatten() {
        let filter = match channel.input {
            Input::FilterInput { .. } => continue,
            Input::Spectra(_) => Filter::Nearest,
            _ => Filter::Linear,
        };
        channel.sampling = Sampling::without_mipmaps(filter, Wrap::Repeat);
    }
    // In Bonzomatic, any other uniform is a MIDI control, which runs from 0 to 1.
    for parameter in loading.parameters.found.iter_mut().skip(first_shader_parameter) {
        if parameter.control == Control::default() {
            parameter.control = Control::from_range(&parameter.default, &[0.0], &[1.0], None).unwrap_or_default();
        }
    }

    dialects::adapt_main(loading, &mut pass);
    // Bonzomatic's frames have no alpha, so the `mainImage` that was just appended ends by making the pixel opaque.
    let closing_brace = pass.code.len().saturating_sub(1);
    pass.code = pass.code.edited(|edits| {
        edits.insert(closing_brace, "gl_FragColor.a = 1.0;");
    });
    passes.extend(passes_with_feedback(loading, pass, TargetFormat::Byte));
    Ok(ChainStage::from_passes(passes))
}

/// Returns the GLSL declaration that replaces the Bonzomatic uniform or varying `name`, or None if Bonzomatic has no
/// such input. The spectra and the integer images become the numbers by which the prelude's functions identify them.
fn input_declaration(name: &str) -> Option<String> {
    let (ty, value) = match name {
        "fGlobalTime" => ("float", "iTime"),
        "fFrameTime" => ("float", "iTimeDelta"),
        "v2Resolution" => ("vec2", "iResolution.xy"),
        "out_texcoord" => ("vec2", "gl_FragCoord.xy / iResolution.xy"),
        "texFFT" => ("const int", "0"),
        "texFFTSmoothed" => ("const int", "1"),
        "texFFTIntegrated" => ("const int", "2"),
        "computeTex" => ("const int[3]", "int[3](0, 1, 2)"),
        "computeTexBack" => ("const int[3]", "int[3](3, 4, 5)"),
        _ => return None,
    };
    Some(format!("{ty} {name} = {value};"))
}

/// Replaces the declarations of Bonzomatic's uniforms and varyings in `code` with initialised variables. A declaration
/// that also has a name of the user's own is left alone.
fn initialize_inputs(code: &Code, edits: &mut Edits) {
    for global in &code.tree().globals {
        if !global.has_qualifier(code, "uniform") && !global.has_qualifier(code, "in") {
            continue;
        }
        let declarations: Option<Vec<_>> = global
            .variables
            .iter()
            .map(|variable| input_declaration(code.text(variable.name)))
            .collect();
        let Some(declarations) = declarations else { continue };

        edits.remove(global.qualifiers.start..global.end + 1);
        for (variable, declaration) in global.variables.iter().zip(declarations) {
            // An unused variable that reads the time would make a static image count as animated.
            if code.uses_of(variable.name).next().is_some() {
                edits.insert_tokens(
                    global.end,
                    tokenize_as_user_code(&declaration, code[variable.name].span),
                );
            }
        }
    }
}

/// Redirects the uses of `sampler1D` and `uimage2D` values in `code` to the prelude. Function parameters of those types
/// become ints, and a built-in call on such a value, such as `texture` or `imageLoad`, becomes a call of the prelude's
/// version.
fn emulate_spectra_and_images(code: &Code, edits: &mut Edits) {
    let tree = code.tree();
    for parameter in tree.functions.iter().flat_map(|function| &function.parameters) {
        if EMULATED_TYPES.contains(&code.text(parameter.ty.start)) {
            edits.remove(parameter.qualifiers.clone());
            edits.replace(parameter.ty.start, "int");
        }
    }

    for at in code.free_names().filter(|&at| code.text(at + 1) == "(") {
        let function = code.text(at);
        let is_lookup = ["texture", "texel", "image"]
            .iter()
            .any(|prefix| function.starts_with(prefix));
        let first_argument_type = code.symbol_at(at + 2).and_then(|argument| argument.declared_type);
        if is_lookup && first_argument_type.is_some_and(|ty| EMULATED_TYPES.contains(&code.text(tree[ty].tokens.start)))
        {
            edits.remove(at..at + 1);
            edits.insert_tokens(
                at,
                tokenize_as_user_code(&format!("{PRELUDE_PREFIX}{function}"), code[at].span),
            );
        }
    }
}

/// Returns `code` without those functions of the Bonzomatic prelude that none of the user's functions call, directly or
/// indirectly.
fn remove_unused_prelude_functions(code: &Code) -> Code {
    let functions = code.tree().functions.iter();
    let user_functions: Vec<_> = functions
        .map(|function| code.text(function.name))
        .filter(|name| !name.starts_with(PRELUDE_PREFIX))
        .collect();
    let reachable = entry_points::reachable_functions(code, &user_functions);
    entry_points::without_functions(code, |name| {
        name.starts_with(PRELUDE_PREFIX) && !reachable.contains(name)
    })
}

/// Returns the two storage buffers that emulate the integer images of Bonzomatic's fork. The front buffer is cleared
/// for each frame, and the back buffer contains what the front buffer had in the previous frame.
fn image_storages(pass: &Pass, sources: &Sources) -> Vec<Storage> {
    let first_user_token = pass.code.iter().find(|token| !is_from_prelude(token, sources));
    let span = first_user_token.map_or(SourceSpan::start_of(pass.file), |token| token.span);
    let element_count = Formula::Apply(
        Operation::Multiply,
        vec![Formula::Number(IMAGE_COUNT), Formula::canvas_area()],
    );
    let extent = Extent::Elements(element_count);

    let mut front = Storage::new("bonzomatic_front", extent.clone(), Some(sources.locate(span)));
    front.is_cleared = true;
    let mut back = Storage::new("bonzomatic_back", extent, Some(sources.locate(span)));
    back.mirror_source = Some(front.name.clone());
    vec![front, back]
}

/// Returns a map from the name of each sampler that the Bonzomatic `pass` uses to its input.
///
/// The spectra come from the first audio file of `--texture`, or else from the microphone. The texture samplers take,
/// in order, the filter's inputs and then the images of `--texture`. Any others get a file from the media folders, or a
/// placeholder. Passes that render placeholders are added to `placeholder_passes`.
fn sampler_inputs(
    loading: &mut LoadContext,
    pass: &Pass,
    options: &LoadOptions,
    placeholder_passes: &mut Vec<Pass>,
) -> HashMap<String, Input> {
    let audio_files = textures::load_texture_options(loading, options).audio;
    let audio = audio_files.into_iter().next().unwrap_or(Input::Microphone);
    let mut inputs = HashMap::from([
        (SPECTRA_SAMPLER.into(), Input::Spectra(Box::new(audio))),
        (PREVIOUS_FRAME_SAMPLER.into(), pass.output()),
    ]);

    let mut filter_inputs = 0..loading.input_count;
    let texture_paths = options.textures.iter();
    let mut image_paths = texture_paths.filter(|path| site_media::media_kind(path) != MediaKind::Audio);
    let code = &pass.code;
    let globals = code.tree().globals.iter();
    let samplers = globals.filter(|global| code.text(global.ty.start) == "sampler2D");
    for variable in samplers.flat_map(|global| &global.variables) {
        let name = code.text(variable.name);
        let Some(first_use) = code.uses_of(variable.name).next() else {
            continue;
        };
        if inputs.contains_key(name) {
            continue;
        }

        // The file of `texNoise` may also be called `noise`.
        let stem = name.strip_prefix("tex").unwrap_or(name).to_lowercase();
        let input = if let Some(number) = filter_inputs.next() {
            Input::filter_input(number)
        } else if let Some(path) = image_paths.next() {
            textures::linear_texture_from_path(loading, path)
        } else if let Some(texture) = textures::find_linear_texture(loading, options, &[name, &stem]) {
            texture
        } else {
            textures::warn_about_placeholder(loading, &stem, code[first_use].span);
            placeholder_texture(loading, name, placeholder_passes)
        };
        inputs.insert(name.to_owned(), input);
    }
    inputs
}

/// Returns a placeholder for the texture of the Bonzomatic sampler `name`. It is either one of the placeholders for
/// Shadertoy's textures, or a pattern that is rendered by a pass, which is added to `passes` unless it is already
/// there.
fn placeholder_texture(loading: &mut LoadContext, name: &str, passes: &mut Vec<Pass>) -> Input {
    // The name of a function in `textures.wgsl`.
    let pattern = match name {
        "texTex1" => return textures::linear_placeholder("rock-tiles"),
        "texTex2" => return textures::linear_placeholder("organic-2"),
        "texTex3" => return textures::linear_placeholder("wood"),
        "texTex4" => return textures::linear_placeholder("lichen"),
        "texNoise" => "clouds",
        "texChecker" => "checker",
        _ => "logo",
    };
    let main_image = format!("fn mainImage(at: vec2f) -> vec4f {{ return {pattern}(at / iResolution.xy); }}");
    let code = [include_str!("textures.wgsl"), &main_image].concat();
    let mut pass = Pass::generated(pattern, Role::Buffer, &code, &[], &mut loading.files.sources);
    pass.size = Size::Fixed(PLACEHOLDER_SIZE);
    pass.format = Some(TargetFormat::Half);

    let output = pass.output();
    if passes.iter().all(|other| other.target != pass.target) {
        passes.push(pass);
    }
    output
}
