//! Imports shaders from twigl.app, an editor for very short shaders.
//!
//! twigl has four modes, called classic, geek, geeker and geekest, and each lets the author leave out more boilerplate.
//! [`detect_mode`] identifies the mode, and [`load`] supplies what the shader leaves out. `helpers.glsl` has the
//! functions that the geekest mode provides.

use std::collections::{HashMap, HashSet};

use super::prelude::{
    bind_globals, is_from_prelude, passes_with_feedback, preprocess_between, remove_overridden_declarations,
};
use super::token_search::contains_sequence;
use crate::diagnostic::Result;
use crate::formats::compute::entry_points;
use crate::formats::filtering::ChainStage;
use crate::formats::{LoadContext, LoadOptions, dialects};
use crate::plan::TargetFormat;
use crate::syntax::lexer::{Token, tokenize, tokenize_generated};
use crate::syntax::source::{FileId, SourceSpan, Sources};
use crate::syntax::{Code, Language};

/// A uniform that twigl sets.
struct Uniform {
    /// The uniform's name in classic mode.
    long_name: &'static str,
    /// The uniform's name in all the other modes.
    short_name: &'static str,
    ty: &'static str,
    /// The GLSL expression for the uniform's value. It is empty for a sampler.
    value: &'static str,
    /// The description that an editor shows.
    description: &'static str,
}

impl Uniform {
    fn name(&self, mode: Mode) -> &'static str {
        match mode {
            Mode::Classic => self.long_name,
            _ => self.short_name,
        }
    }
}

const UNIFORMS: [Uniform; 6] = [
    Uniform {
        long_name: "resolution",
        short_name: "r",
        ty: "vec2",
        value: "iResolution.xy",
        description: "The canvas's size in pixels.",
    },
    Uniform {
        long_name: "mouse",
        short_name: "m",
        ty: "vec2",
        value: "abs(hs_pointer) / iResolution.xy",
        description: "The pointer's position, from 0 to 1.",
    },
    Uniform {
        long_name: "time",
        short_name: "t",
        ty: "float",
        value: "iTime",
        description: "Seconds since the start.",
    },
    Uniform {
        long_name: "frame",
        short_name: "f",
        ty: "float",
        value: "float(iFrame)",
        description: "The frame's number.",
    },
    Uniform {
        long_name: "sound",
        short_name: "s",
        ty: "float",
        value: "0.0",
        description: "The loudness of twigl's audio. It is 0, because halfshade does not play that audio.",
    },
    Uniform {
        long_name: "backbuffer",
        short_name: "b",
        ty: "uniform sampler2D",
        value: "",
        description: "The previous frame.",
    },
];

/// The names in `helpers.glsl`, which only the geekest mode declares.
const HELPERS: [&str; 11] = [
    "FC",
    "PI",
    "PI2",
    "hsv",
    "rotate2D",
    "rotate3D",
    "fsnoise",
    "fsnoiseDigits",
    "snoise2D",
    "snoise3D",
    "snoise4D",
];

/// The twigl mode that a shader was written in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// A complete shader, whose uniforms have long names such as `resolution`.
    Classic,
    /// twigl's geek and geeker modes. The uniforms have one-letter names, and need not be declared.
    Geek,
    /// The file is only the body of `main`, and can use the [`HELPERS`].
    Geekest,
    /// A geekest shader that defines `main` itself, and so can define other functions too.
    GeekestWithMain,
}

/// Returns the twigl mode that `text` was written in, or None if it does not look like a twigl shader.
///
/// With `is_requested`, the user has said that the shader is for twigl, and any file without a `mainImage` gets a mode.
pub fn detect_mode(text: &str, file: FileId, is_requested: bool) -> Option<Mode> {
    let mut keywords = HELPERS.iter().chain(&["gl_Frag", "outColor"]);
    let may_be_twigl = is_requested || keywords.any(|keyword| text.contains(keyword));
    if !may_be_twigl || text.contains("mainImage") {
        return None;
    }

    let code = Code::new(tokenize(text, Language::Glsl, file), Language::Glsl);
    let has = |words: &[&str]| contains_sequence(&code, words);
    if !has(&["main", "("]) {
        return (is_requested || looks_like_main_body(&code)).then_some(Mode::Geekest);
    }

    let is_free = |name: &str| code.free_names().any(|at| code[at].is(name));
    let is_undeclared = |name: &&str| !has(&["define", name]) && is_free(name);
    // twigl adds the `#version` line itself, and has no includes.
    let has_header = has(&["#", "version"]) || has(&["#", "include"]);
    let has_uniforms = has(&["uniform"]);
    let uses_short_names = ["FC", "o", "r", "t"].iter().any(is_undeclared);
    let looks_geekest = !has_header && !has_uniforms && uses_short_names;
    if (is_requested || looks_geekest) && HELPERS.iter().any(is_undeclared) {
        return Some(Mode::GeekestWithMain);
    }

    if has(&["resolution"]) {
        // GLSL Sandbox has the same long names, but has neither `outColor` nor `frame`.
        let looks_classic = has(&["uniform", "vec2", "resolution"])
            && (has(&["out", "vec4", "outColor"]) || has(&["uniform", "float", "frame"]));
        (is_requested || (!has_header && looks_classic)).then_some(Mode::Classic)
    } else {
        let looks_geek = has(&["uniform", "vec2", "r"]);
        let looks_geeker = !has_uniforms && !has(&["#"]) && has(&["/", "r"]) && is_free("r");
        (is_requested || (!has_header && (looks_geek || looks_geeker))).then_some(Mode::Geek)
    }
}

/// Whether `tokens` look like the bare body of `main` in twigl's geekest mode, which reads the pixel's position and
/// writes a colour.
fn looks_like_main_body(tokens: &[Token]) -> bool {
    let has = |word: &str| tokens.iter().any(|token| token.is(word));
    let reads_position = has("FC") || (has("gl_FragCoord") && has("r") && !has("return"));
    reads_position && (has("o") || has("gl_FragColor"))
}

/// Loads `file` as a twigl shader that was written in `mode`.
pub fn load(loading: &mut LoadContext, file: FileId, options: &LoadOptions, mode: Mode) -> Result<ChainStage> {
    let prelude = build_prelude(mode, &loading.files.sources[file].text);
    let epilogue = if mode == Mode::Geekest { "}" } else { "" };
    let mut pass = preprocess_between(loading, &prelude, file, epilogue, options);

    let sources = &loading.files.sources;
    let code = remove_redeclared_uniforms(&pass.code, mode, sources);
    let code = remove_overridden_declarations(&code, sources);
    pass.code = remove_unused_helpers(&code, sources);

    let mut values = HashMap::new();
    for uniform in &UNIFORMS {
        let value = tokenize_generated(uniform.value, Language::Glsl, SourceSpan::start_of(file));
        values.insert(uniform.name(mode).to_owned(), value);
    }
    // Every sampler reads the previous frame.
    let previous_frame = pass.output();
    bind_globals(loading, &mut pass, &values, |_| Some(previous_frame.clone()))?;
    dialects::adapt_main(loading, &mut pass);
    let passes = passes_with_feedback(loading, pass, TargetFormat::Float);
    Ok(ChainStage::from_passes(passes))
}

/// Returns the GLSL that twigl would put before the shader `source` in the given `mode`. In the geekest mode, it ends
/// with the opening brace of `main`.
fn build_prelude(mode: Mode, source: &str) -> String {
    let mut prelude = String::new();
    for uniform in &UNIFORMS {
        prelude += &format!("// {}\n{} {};\n", uniform.description, uniform.ty, uniform.name(mode));
    }
    if mode != Mode::Classic && !source.contains("gl_FragColor") {
        prelude += "// The pixel's colour.\nout vec4 o;\n";
    }
    if matches!(mode, Mode::Geekest | Mode::GeekestWithMain) {
        prelude += include_str!("helpers.glsl");
    }
    if mode == Mode::Geekest {
        prelude += "void main() {";
    }
    prelude
}

/// Returns `code` without the user's own declarations of twigl's uniforms, since the prelude declares them already.
fn remove_redeclared_uniforms(code: &Code, mode: Mode, sources: &Sources) -> Code {
    let is_redeclared =
        |name: &Token| !is_from_prelude(name, sources) && UNIFORMS.iter().any(|uniform| name.is(uniform.name(mode)));
    code.edited(|edits| {
        for global in &code.tree().globals {
            let mut names = global.variables.iter().map(|variable| &code[variable.name]);
            if global.has_qualifier(code, "uniform") && names.all(is_redeclared) {
                edits.remove(global.qualifiers.start..global.end + 1);
            }
        }
    })
}

/// Returns `code` without those functions of the prelude that `main` never calls, directly or indirectly.
fn remove_unused_helpers(code: &Code, sources: &Sources) -> Code {
    let reachable = entry_points::reachable_functions(code, &["main"]);
    let functions = code.tree().functions.iter();
    let helpers: HashSet<&str> = functions
        .filter(|function| is_from_prelude(&code[function.name], sources))
        .map(|function| code.text(function.name))
        .collect();
    entry_points::without_functions(code, |name| helpers.contains(name) && !reachable.contains(name))
}
