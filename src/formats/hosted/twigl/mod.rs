//! twigl's four modes, each of which leaves more of a shader unwritten.

use std::collections::{HashMap, HashSet};

use super::{read_between, settle, with_last_frame, yield_to_user};
use crate::diagnostic::Result;
use crate::formats::compute::entry_points;
use crate::formats::filtering::ChainStage;
use crate::formats::{LoadContext, LoadOptions, dialects};
use crate::plan::TargetFormat;
use crate::syntax::lexer::{Token, tokenize, tokenize_generated};
use crate::syntax::source::{FileId, Origin, SourceSpan};
use crate::syntax::{Code, Language};

/// Each with its long name, its short one, its type, its value and what it is.
const UNIFORMS: [[&str; 5]; 6] = [
    [
        "resolution",
        "r",
        "vec2",
        "iResolution.xy",
        "The canvas's size in pixels.",
    ],
    [
        "mouse",
        "m",
        "vec2",
        "abs(hs_pointer) / iResolution.xy",
        "The pointer, from 0 to 1.",
    ],
    ["time", "t", "float", "iTime", "Seconds since the start."],
    ["frame", "f", "float", "float(iFrame)", "The frame's number."],
    [
        "sound",
        "s",
        "float",
        "0.0",
        "The loudness of twigl's sound, which is not played here.",
    ],
    ["backbuffer", "b", "uniform sampler2D", "", "The last frame."],
];

/// The names that only the geekest mode declares.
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Classic,
    /// With short names, which it may leave undeclared.
    Geek,
    /// Only the body of `main`, with [`HELPERS`].
    Geekest,
    /// A geekest shader that defines `main` itself, and so may define other functions.
    GeekestWithMain,
}

impl Mode {
    /// None if the file does not show that it is for twigl, unless that `is_known`.
    pub fn of(text: &str, file: FileId, is_known: bool) -> Option<Self> {
        let mut signs = HELPERS.iter().chain(&["gl_Frag", "outColor"]);
        if text.contains("mainImage") || !(is_known || signs.any(|name| text.contains(name))) {
            return None;
        }
        let code = Code::new(tokenize(text, Language::Glsl, file), Language::Glsl);
        let has = |words: &[&str]| {
            code.windows(words.len())
                .any(|run| run.iter().zip(words).all(|(one, word)| one.is(word)))
        };
        let is_free = |name: &str| code.free_names().any(|at| code[at].is(name));
        if !has(&["main", "("]) {
            let is_body = has(&["FC"]) || has(&["gl_FragCoord"]) && has(&["r"]) && !has(&["return"]);
            return (is_known || is_body && (has(&["o"]) || has(&["gl_FragColor"]))).then_some(Self::Geekest);
        }
        let has_no_header = !has(&["#", "version"]) && !has(&["#", "include"]);
        let is_undeclared = |name: &&str| !has(&["define", name]) && is_free(name);
        let has_short_names = ["FC", "o", "r", "t"].iter().any(is_undeclared);
        let declares_nothing = has_no_header && !has(&["uniform"]);
        if (is_known || declares_nothing && has_short_names) && HELPERS.iter().any(is_undeclared) {
            return Some(Self::GeekestWithMain);
        }
        let declares_short = has(&["uniform", "vec2", "r"]);
        let is_geeker = !has(&["uniform"]) && !has(&["#"]) && has(&["/", "r"]) && is_free("r");
        // The Sandbox has the same long names, and neither of these.
        let is_classic = has(&["uniform", "vec2", "resolution"])
            && (has(&["out", "vec4", "outColor"]) || has(&["uniform", "float", "frame"]));
        match has(&["resolution"]) {
            true => (is_known || has_no_header && is_classic).then_some(Self::Classic),
            false => (is_known || has_no_header && (declares_short || is_geeker)).then_some(Self::Geek),
        }
    }
}

pub fn load(loading: &mut LoadContext, file: FileId, options: &LoadOptions, mode: Mode) -> Result<ChainStage> {
    let uniforms = UNIFORMS
        .map(|[long, short, ty, value, what]| (if mode == Mode::Classic { long } else { short }, ty, value, what));
    let mut prelude: String = uniforms
        .iter()
        .map(|(name, ty, _, what)| format!("// {what}\n{ty} {name};\n"))
        .collect();
    if mode != Mode::Classic && !loading.files.sources[file].text.contains("gl_FragColor") {
        prelude += "// The pixel's colour.\nout vec4 o;\n";
    }
    let has_helpers = matches!(mode, Mode::Geekest | Mode::GeekestWithMain);
    if has_helpers {
        prelude += include_str!("helpers.glsl");
    }
    let mut epilogue = "";
    if mode == Mode::Geekest {
        prelude += "void main() {";
        epilogue = "}";
    }
    let mut pass = read_between(loading, [&prelude, epilogue], file, options);

    let (code, sources) = (pass.code.clone(), &loading.files.sources);
    let is_ours = |name: &Token| sources[name.span.file].origin == Origin::Generated;
    let code = code.edited(|edits| {
        for uniform in code
            .tree()
            .globals
            .iter()
            .filter(|global| global.has_qualifier(&code, "uniform"))
        {
            let is_supplied =
                |name: usize| !is_ours(&code[name]) && uniforms.iter().any(|(known, ..)| code[name].is(known));
            if uniform.variables.iter().all(|variable| is_supplied(variable.name)) {
                edits.remove(uniform.qualifiers.start..uniform.end + 1);
            }
        }
    });
    let code = yield_to_user(&code, sources);
    let needed = entry_points::reachable_functions(&code, &["main"]);
    let functions = code.tree().functions.iter();
    let ours: HashSet<&str> = functions
        .filter(|function| is_ours(&code[function.name]))
        .map(|function| code.text(function.name))
        .collect();
    let is_unused_helper = |name: &str| ours.contains(name) && !needed.contains(name);
    pass.code = entry_points::without_functions(&code, is_unused_helper);

    let value = |(name, _, value, _): (&str, _, &str, _)| {
        (
            name.to_owned(),
            tokenize_generated(value, Language::Glsl, SourceSpan::start_of(file)),
        )
    };
    let (values, last_frame) = (HashMap::from(uniforms.map(value)), pass.output());
    settle(loading, &mut pass, &values, |_| Some(last_frame.clone()))?;
    dialects::adapt_main(loading, &mut pass);
    Ok(ChainStage::from_passes(with_last_frame(
        loading,
        pass,
        TargetFormat::Float,
    )))
}
