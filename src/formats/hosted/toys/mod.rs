//! compute.toys: every `@compute` function is a pass, and one of ours shows what they leave in `screen`.

mod buffers;
mod calculation;
mod channels;
mod dispatches;
mod names;
mod settings;
mod source;
mod values;

use self::settings::Settings;
use self::values::Values;
use super::yield_to_user;
use crate::diagnostic::Result;
use crate::formats::filtering::ChainStage;
use crate::formats::{LoadContext, LoadOptions, parameters};
use crate::plan::Binding;
use crate::project::{Pass, Role};
use crate::syntax::Language;
use crate::syntax::lexer::tokenize;
use crate::syntax::source::{FileId, SourceSpan};

const SHOW_SCREEN: &str = "var screen: texture_2d<f32>;
fn mainImage(at: vec2f) -> vec4f {
    let light = textureLoad(screen, vec2i(vec2f(at.x, iResolution.y - at.y)), 0).rgb;
    return vec4f(select(1.055 * pow(light, vec3f(1.0 / 2.4)) - 0.055, 12.92 * light, light <= vec3f(0.0031308)), 1.0);
}";

pub fn is_toy(text: &str, file: FileId) -> bool {
    let tokens = if text.contains("compute") {
        tokenize(text, Language::Wgsl, file)
    } else {
        Vec::new()
    };
    let has = |words: &[&str]| {
        tokens
            .windows(words.len())
            .any(|run| run.iter().zip(words).all(|(one, word)| one.is(word)))
    };
    (has(&["@", "compute"]) || has(&["stage", "(", "compute"]))
        && !(has(&["#", "iCompute"]) || has(&["#", "iStorage"]) || has(&["@", "fragment"]) || has(&["var", "screen"]))
        && (has(&["(", "screen"]) || !has(&["fn", "mainImage"]) && !has(&["@", "binding"]))
}

pub fn load(loading: &mut LoadContext, file: FileId, options: &LoadOptions) -> Result<ChainStage> {
    let (mut settings, start) = (Settings::beside(loading, file)?, SourceSpan::start_of(file));
    let written = tokenize(&loading.files.sources[file].text, Language::Wgsl, file);
    values::complete_sliders(&mut settings.uniforms, &written);
    let (mut whole, directives) = source::read(loading, file, options, &settings)?;
    buffers::declare(loading, &mut whole, &directives)?;
    whole.original_code = whole.code.clone();
    let sources = &loading.files.sources;
    let code = yield_to_user(&names::clamp_loads(&whole.code, sources), sources);
    let code = names::translate(&code, sources);
    whole.code = parameters::declare_in_code(&mut loading.files, &mut loading.parameters, &code, &[])?;

    let mentions = |words: [&str; 3]| {
        written
            .windows(3)
            .any(|run| run.iter().zip(words).all(|(one, word)| one.is(word)))
    };
    let mut passes = Vec::new();
    channels::connect(loading, &mut whole, &settings, options, &mut passes);
    let values = Values::declare(loading, &settings.uniforms, mentions(["mouse", ".", "zoom"]), start);
    if mentions(["mouse", ".", "delta"]) {
        passes.push(channels::connect_last_mouse(loading, &mut whole));
    }
    passes.extend(dispatches::compute_passes(loading, &whole, &directives, &values)?);

    let show = format!("@group(0) @binding({}) {SHOW_SCREEN}", Binding::storage_number(0));
    let display = Pass::generated("screen", Role::Image, &show, &[], &mut loading.files.sources);
    passes.push(Pass {
        name: "screen".into(),
        storages: whole.storages[..1].to_vec(),
        ..display
    });
    Ok(ChainStage::from_passes(passes))
}
