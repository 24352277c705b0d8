//! No text makes loading or compiling panic, and every error points into the text.
//!
//! The seed is fixed. PROPTEST_CASES and PROPTEST_RNG_SEED turn these into a fuzzing run.

use std::sync::LazyLock;

use halfshade::{Project, Result};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use crate::support::{Folder, repository};

/// Pieces that our own parsers act on.
const PIECES: &str = "\n#define A(x,y) |\n#define B |\n#if |\n#ifdef BUFFER_0\n|\n#elif |\n#else\n|\n#endif\n|\n#undef |\
    \n#include |\n#iChannel0 |\n#iChannel1::Type |\n#iPass |\n#iUniform |\n#iKeyboard\n|\n#version |<halfshade/math>|\"self\"|\
    \"keyboard\"|\"stock:|\"|defined|__LINE__|##|#|\\\n|\n|\r|//|/*|*/|// [0, 2]\n|// [color]\n|// 4x4\n|(|)|{|}|[|]|;|,|.|:|=|+=|\
    -|/|<<|?|<|>|->|@|0|1.|2147483648|1e99|0x|A|B|x|in|out|step|const|uniform|varying|override|struct|layout|precision|float|int|\
    vec3|vec4f|color3|sampler2D|array|for|while|do|return|discard|let|var|fn|void|main|mainImage|shader_main|@fragment|@vertex|\
    @location(0)|@builtin(position)|u_time|u_tex0|u_buffer0|backbuffer|gl_FragColor|gl_FragData|iChannel0|雾|\u{a0}|\u{feff}";

/// Names and texts of sound shaders to damage.
static SAMPLES: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
    let mut paths: Vec<_> = std::fs::read_dir(repository("tests/cases"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "glsl"));
    paths.sort();
    let cases = paths
        .into_iter()
        .map(|path| ("a.glsl".into(), std::fs::read_to_string(path).unwrap()));
    let others = crate::dialects::GREEN_FILES
        .into_iter()
        .chain(crate::inspecting::MARCHERS);
    let others = others
        .map(|(name, text)| (name, text.to_owned()))
        .chain(crate::parameters::declarations());
    cases.chain(others.map(|(name, text)| (name.into(), text))).collect()
});

fn piece() -> impl Strategy<Value = &'static str> {
    select(PIECES.split('|').collect::<Vec<_>>())
}

/// Each edit replaces up to a few characters by a piece, or by nothing.
fn damaged(text: &str, edits: &[(Index, usize, Option<&str>)]) -> String {
    let mut characters: Vec<_> = text.chars().collect();
    for (at, length, piece) in edits {
        let start = at.index(characters.len() + 1);
        characters.splice(
            start..characters.len().min(start + length),
            piece.iter().flat_map(|piece| piece.chars().chain([' '])),
        );
    }
    characters.into_iter().collect()
}

fn edits() -> impl Strategy<Value = Vec<(Index, usize, Option<&'static str>)>> {
    prop::collection::vec((any::<Index>(), 0..12usize, prop::option::of(piece())), 1..4)
}

fn assert_sound(outcome: Result<Project>, text: &str) {
    let errors = outcome.and_then(|project| project.check()).err();
    for diagnostic in errors.iter().flat_map(|error| error.diagnostics()) {
        let shown = diagnostic.to_string();
        assert!(
            !shown.contains("internal error") && !shown.contains("crashed"),
            "{shown}"
        );
        let place = diagnostic
            .location
            .as_ref()
            .filter(|place| !place.file.starts_with('<') && place.pass.is_none());
        assert!(
            place.is_none_or(|place| place.line <= text.split(['\n', '\r']).count()),
            "{shown}"
        );
    }
}

fn config() -> Config {
    let seed = Config::default().rng_seed;
    Config {
        rng_seed: if seed == RngSeed::Random {
            RngSeed::Fixed(1)
        } else {
            seed
        },
        failure_persistence: None,
        ..Config::default()
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_run_of_pieces(pieces in prop::collection::vec(piece(), 0..24), name in select(&["a.glsl", "a.wgsl"])) {
        let entry = if name == "a.glsl" { "void main() {}" } else { "@fragment fn f() -> @location(0) vec4f { return vec4f(); }" };
        let text = format!("{entry} {}", pieces.join(" "));
        assert_sound(Project::from_source(name, &text), &text);
    }

    #[test]
    fn any_damage_to_a_shader(sample: Index, edits in edits()) {
        let (name, text) = sample.get(&SAMPLES);
        let text = damaged(text, &edits);
        assert_sound(Project::from_source(name, &text), &text);
    }

    #[test]
    fn any_damage_to_json(edits in edits()) {
        let input = r#"{"id":257,"channel":0,"ctype":"buffer","src":"/a.png","sampler":{"filter":"linear","vflip":"true"}}"#;
        let pass = |kind| format!(r#"{{"type":"{kind}","inputs":[{input}],"outputs":[{{"id":257}}],"code":"void mainImage(out vec4 O,vec2 P){{}}"}}"#);
        let text = damaged(&format!(r#"{{"Shader":{{"info":{{"id":"a"}},"renderpass":[{},{}]}}}}"#, pass("image"), pass("buffer")), &edits);
        let folder = Folder::new();
        assert_sound(Project::load(folder.write("a.json", &text).path("a.json"), &Default::default()), &text);
    }
}
