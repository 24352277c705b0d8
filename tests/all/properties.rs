//! Property tests: no input makes loading or compiling panic, and every error points at a line that exists.
//!
//! The seed is fixed. PROPTEST_CASES and PROPTEST_RNG_SEED turn these into a fuzzing run.

use std::sync::LazyLock;

use halfshade::{Project, Result};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use crate::support::{Folder, repository};

/// Fragments of source text that mean something to halfshade's own parsers, separated by `|`.
const FRAGMENTS: &str = "\n#define A(x,y) |\n#define B |\n#if |\n#ifdef BUFFER_0\n|\n#elif |\n#else\n|\n#endif\n|\n#undef |\
    \n#include |\n#iChannel0 |\n#iChannel1::Type |\n#iPass |\n#iUniform |\n#iKeyboard\n|\n#version |<halfshade/math>|\"self\"|\
    \"keyboard\"|\"stock:|\"|defined|__LINE__|##|#|\\\n|\n|\r|//|/*|*/|// [0, 2]\n|// [color]\n|// 4x4\n|(|)|{|}|[|]|;|,|.|:|=|+=|\
    -|/|<<|?|<|>|->|@|0|1.|2147483648|1e99|0x|A|B|x|in|out|step|const|uniform|varying|override|struct|layout|precision|float|int|\
    vec3|vec4f|color3|sampler2D|array|for|while|do|return|discard|let|var|fn|void|main|mainImage|shader_main|@fragment|@vertex|\
    @location(0)|@builtin(position)|u_time|u_tex0|u_buffer0|backbuffer|gl_FragColor|gl_FragData|iChannel0|雾|\u{a0}|\u{feff}";

/// The file names and texts of valid shaders, which the tests corrupt.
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

/// Returns a strategy that picks one of [`FRAGMENTS`].
fn fragment() -> impl Strategy<Value = &'static str> {
    select(FRAGMENTS.split('|').collect::<Vec<_>>())
}

/// Returns `text` with `edits` applied in turn. Each edit has a position, a number of characters to delete there, and
/// an optional fragment to insert in their place.
fn apply_edits(text: &str, edits: &[(Index, usize, Option<&str>)]) -> String {
    let mut characters: Vec<_> = text.chars().collect();
    for (at, length, fragment) in edits {
        let start = at.index(characters.len() + 1);
        characters.splice(
            start..characters.len().min(start + length),
            fragment.iter().flat_map(|fragment| fragment.chars().chain([' '])),
        );
    }
    characters.into_iter().collect()
}

/// Returns a strategy that generates one to three random edits for [`apply_edits`].
fn edits() -> impl Strategy<Value = Vec<(Index, usize, Option<&'static str>)>> {
    prop::collection::vec((any::<Index>(), 0..12usize, prop::option::of(fragment())), 1..4)
}

/// Compiles the project that was `loaded` from `text`. Errors are allowed, but asserts that none is an internal error
/// or a crash, and that none points past the last line of `text`.
fn assert_errors_are_clean(loaded: Result<Project>, text: &str) {
    let errors = loaded.and_then(|project| project.check()).err();
    for diagnostic in errors.iter().flat_map(|error| error.diagnostics()) {
        let message = diagnostic.to_string();
        assert!(
            !message.contains("internal error") && !message.contains("crashed"),
            "{message}"
        );
        let location = diagnostic
            .location
            .as_ref()
            .filter(|location| !location.file.starts_with('<') && location.pass.is_none());
        assert!(
            location.is_none_or(|location| location.line <= text.split(['\n', '\r']).count()),
            "{message}"
        );
    }
}

/// Returns the proptest configuration, which has a fixed seed unless the environment sets one.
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
    fn random_fragments_cause_no_panic(fragments in prop::collection::vec(fragment(), 0..24), name in select(&["a.glsl", "a.wgsl"])) {
        let entry = if name == "a.glsl" { "void main() {}" } else { "@fragment fn f() -> @location(0) vec4f { return vec4f(); }" };
        let text = format!("{entry} {}", fragments.join(" "));
        assert_errors_are_clean(Project::from_source(name, &text), &text);
    }

    #[test]
    fn a_corrupted_shader_causes_no_panic(sample: Index, edits in edits()) {
        let (name, text) = sample.get(&SAMPLES);
        let text = apply_edits(text, &edits);
        assert_errors_are_clean(Project::from_source(name, &text), &text);
    }

    #[test]
    fn corrupted_json_causes_no_panic(edits in edits()) {
        let input = r#"{"id":257,"channel":0,"ctype":"buffer","src":"/a.png","sampler":{"filter":"linear","vflip":"true"}}"#;
        let pass = |kind| format!(r#"{{"type":"{kind}","inputs":[{input}],"outputs":[{{"id":257}}],"code":"void mainImage(out vec4 O,vec2 P){{}}"}}"#);
        let text = apply_edits(&format!(r#"{{"Shader":{{"info":{{"id":"a"}},"renderpass":[{},{}]}}}}"#, pass("image"), pass("buffer")), &edits);
        let folder = Folder::new();
        assert_errors_are_clean(Project::load(folder.write("a.json", &text).path("a.json"), &Default::default()), &text);
    }
}
