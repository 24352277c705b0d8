//! Ghostty's shaders, on a terminal of our own in which a cursor types and jumps.

use std::collections::HashMap;

use super::{Viewer, read, settle};
use crate::diagnostic::Result;
use crate::formats::filtering::ChainStage;
use crate::formats::parameters::ParameterCollector;
use crate::formats::{LoadContext, LoadOptions};
use crate::project::{Channel, Input, Pass, Role};
use crate::syntax::Language;
use crate::syntax::preprocess::{PreprocessOptions, preprocess};
use crate::syntax::source::{FileId, Origin};

const UNIFORMS: &str = include_str!("uniforms.glsl");
/// Each `~` and the hex digit after it choose a colour of the palette.
const SCREEN: &str = include_str!("screen.txt");
const COLUMNS: usize = 64;
const FIRST_COLORS: [u32; 16] = [
    0x1d1f21, 0xcc6666, 0xb5bd68, 0xf0c674, 0x81a2be, 0xb294bb, 0x8abeb7, 0xc5c8c6, 0x7f848c, 0xd54e53, 0xb9ca4a,
    0xe7c547, 0x7aa6da, 0xc397d8, 0x70c0b1, 0xeaeaea,
];
const FLIP: &str = "fn mainImage(pixel: vec2f) -> vec4f {
    return textureSampleLevel(iChannel0, iChannel0Sampler, vec2f(pixel.x, iResolution.y - pixel.y) / iResolution.xy, 0.0);
}";

fn is_its_name(name: &str) -> bool {
    UNIFORMS
        .lines()
        .filter_map(|line| line.split(' ').nth(1))
        .any(|own| own == name && own.starts_with('i'))
        || name == "iPalette"
}

/// Whether the file reads a uniform that only Ghostty has, and does not declare it.
pub fn reads_its_names(loading: &mut LoadContext, file: FileId, options: &LoadOptions) -> bool {
    let words = loading.files.sources[file]
        .text
        .split(|letter: char| !letter.is_alphanumeric());
    if !words
        .filter(|word| word.len() > 5 && word.starts_with('i') && word.as_bytes()[1].is_ascii_uppercase())
        .any(is_its_name)
    {
        return false;
    }
    let setup = PreprocessOptions {
        include_folders: &options.include_folders,
        ..PreprocessOptions::default()
    };
    let read = preprocess(
        &mut loading.files,
        &mut ParameterCollector::default(),
        &[file],
        Language::Glsl,
        &setup,
    );
    read.directives.is_empty() && read.code.free_names().any(|at| is_its_name(read.code.text(at)))
}

pub fn load(loading: &mut LoadContext, file: FileId, options: &LoadOptions, viewer: Viewer) -> Result<ChainStage> {
    let runs_down = viewer == Viewer::GhosttyMetal;
    let prelude = format!(
        "const bool ghostty_runsDown = {runs_down};\n{}\n{UNIFORMS}",
        cursor_code()
    );
    let mut image = read(loading, &prelude, file, options);
    if loading.errors.is_empty() {
        image.require_entry_point(Role::Image, &loading.files.sources)?;
    }
    settle(loading, &mut image, &HashMap::new(), |_| Some(Input::filter_input(0)))?;
    image.channels[0] = Some(Channel::clamped(Input::filter_input(0)));
    let mut passes = vec![image];
    if runs_down {
        // The shader sees a picture that is upside down, and what it draws is turned back.
        let sources = &mut loading.files.sources;
        let before = Pass::generated("top down", Role::Buffer, FLIP, &[Input::filter_input(0)], sources);
        let after = Pass::generated("upright", Role::Image, FLIP, &[passes[0].output()], sources);
        (passes[0].role, passes[0].channels[0]) = (Role::Buffer, Some(Channel::clamped(before.output())));
        passes.insert(0, before);
        passes.push(after);
    }
    Ok(ChainStage {
        passes,
        input_count: 1,
        placeholder: Some(terminal(loading)),
        ..ChainStage::default()
    })
}

/// What the terminal and the uniforms both follow.
fn cursor_code() -> String {
    let cube = |level: usize| if level == 0 { 0 } else { 55 + 40 * level as u32 };
    let colors = (0..256).map(|index: usize| match index {
        0..16 => [16, 8, 0].map(|shift| FIRST_COLORS[index] >> shift & 0xff),
        16..232 => [36, 6, 1].map(|step| cube((index - 16) / step % 6)),
        _ => [8 + 10 * (index as u32 - 232); 3],
    });
    let colors = colors.map(|color| color.map(|byte| format!("{:.5}", byte as f32 / 255.0)).join(", "));
    let colors: Vec<_> = colors.map(|color| format!("vec3({color})")).collect();
    let rows = cells();
    format!(
        "const vec3 iPalette[256] = vec3[]({});\nconst int ghostty_lastRow = {};\nconst int ghostty_typed = {};\n{}",
        colors.join(", "),
        rows.len() - 1,
        rows[rows.len() - 1].len() - 2,
        include_str!("cursor.glsl")
    )
}

/// By rows. Each is a character's code, and 256 times its colour.
fn cells() -> Vec<Vec<u32>> {
    let row = |line: &str| {
        let colored = format!("7{line}");
        let runs = colored.split('~').map(|run| {
            (
                run.chars().next().and_then(|digit| digit.to_digit(16)).unwrap_or(7),
                &run[1..],
            )
        });
        runs.flat_map(|(color, text)| text.bytes().map(move |code| u32::from(code) + 256 * color))
            .collect()
    };
    SCREEN.lines().map(row).collect()
}

fn terminal(loading: &mut LoadContext) -> Pass {
    let padded = cells()
        .into_iter()
        .flat_map(|row| row.into_iter().chain(std::iter::repeat(32)).take(COLUMNS));
    let cells: Vec<_> = padded.map(|cell| cell.to_string()).collect();
    let table = format!(
        "const int COLUMNS = {COLUMNS};\nconst int CELLS[{}] = int[]({});",
        cells.len(),
        cells.join(", ")
    );
    let text = [&cursor_code(), &table, include_str!("terminal.glsl")].join("\n");
    let file = loading.files.sources.add(Origin::Generated, text);
    let code = preprocess(
        &mut loading.files,
        &mut (),
        &[file],
        Language::Glsl,
        &PreprocessOptions::default(),
    )
    .code;
    // With no written code, none of its numbers is offered as the user's.
    let written = crate::syntax::Code::new(Vec::new(), Language::Glsl);
    Pass {
        original_code: written,
        ..Pass::new(
            format!("{}terminal", Pass::INTERNAL_PREFIX),
            Role::Buffer,
            code,
            vec![file],
        )
    }
}
