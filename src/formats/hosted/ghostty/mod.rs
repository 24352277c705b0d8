//! Imports the custom shaders of the Ghostty terminal.
//!
//! A Ghostty shader is a Shadertoy shader that reads the terminal's screen from `iChannel0`, and has extra uniforms for
//! the cursor and the colours. halfshade simulates a terminal in which a cursor types and jumps around: `cursor.glsl`
//! animates the cursor, `uniforms.glsl` derives Ghostty's uniforms from it, and `terminal.glsl` renders the text in
//! `screen.txt`. Start reading at [`load`].

use std::collections::HashMap;

use super::prelude::{bind_globals, preprocess_with_prelude};
use crate::diagnostic::Result;
use crate::formats::filtering::ChainStage;
use crate::formats::parameters::ParameterCollector;
use crate::formats::{LoadContext, LoadOptions};
use crate::project::{Channel, Input, Pass, Role};
use crate::syntax::preprocess::{PreprocessOptions, preprocess};
use crate::syntax::source::{FileId, Origin, Sources};
use crate::syntax::{Code, Language};

const UNIFORMS: &str = include_str!("uniforms.glsl");
/// The text of the simulated terminal. A `~` and the hex digit after it select a colour of the palette.
const SCREEN: &str = include_str!("screen.txt");
const COLUMNS: usize = 64;
/// The length of the prompt, `$ `, on the last line of [`SCREEN`]. The cursor types the rest of that line.
const PROMPT_LENGTH: usize = 2;
/// The palette index of the default text colour.
const DEFAULT_COLOR: u32 = 7;
/// The first 16 colours of the palette, as `0xRRGGBB`.
const ANSI_COLORS: [u32; 16] = [
    0x1d1f21, 0xcc6666, 0xb5bd68, 0xf0c674, 0x81a2be, 0xb294bb, 0x8abeb7, 0xc5c8c6, 0x7f848c, 0xd54e53, 0xb9ca4a,
    0xe7c547, 0x7aa6da, 0xc397d8, 0x70c0b1, 0xeaeaea,
];
const FLIP_VERTICALLY: &str = "fn mainImage(pixel: vec2f) -> vec4f {
    return textureSampleLevel(iChannel0, iChannel0Sampler, vec2f(pixel.x, iResolution.y - pixel.y) / iResolution.xy, 0.0);
}";

/// The direction in which a shader's y coordinate grows. In Ghostty it is up with OpenGL, and down with Metal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum YAxis {
    Up,
    Down,
}

/// Whether `name` is one of the uniforms that Ghostty adds to Shadertoy's, such as `iCurrentCursor`.
fn is_ghostty_uniform(name: &str) -> bool {
    // Each declaration in `uniforms.glsl` has the form `TYPE NAME = VALUE;`.
    let mut declared_names = UNIFORMS.lines().filter_map(|line| line.split(' ').nth(1));
    name == "iPalette" || (name.starts_with('i') && declared_names.any(|declared| declared == name))
}

/// Whether `file` uses one of Ghostty's own uniforms without declaring it, and has none of halfshade's directives.
pub fn uses_ghostty_uniforms(loading: &mut LoadContext, file: FileId, options: &LoadOptions) -> bool {
    // A quick search of the raw text saves preprocessing nearly all files twice.
    let text = &loading.files.sources[file].text;
    let mentions_uniform = text
        .split(|character: char| !character.is_alphanumeric())
        .filter(|word| word.len() > 5 && word.starts_with('i') && word.as_bytes()[1].is_ascii_uppercase())
        .any(is_ghostty_uniform);
    if !mentions_uniform {
        return false;
    }

    let preprocess_options = PreprocessOptions {
        include_folders: &options.include_folders,
        ..PreprocessOptions::default()
    };
    let preprocessed = preprocess(
        &mut loading.files,
        &mut ParameterCollector::default(),
        &[file],
        Language::Glsl,
        &preprocess_options,
    );
    let code = &preprocessed.code;
    preprocessed.directives.is_empty() && code.free_names().any(|at| is_ghostty_uniform(code.text(at)))
}

/// Loads the Ghostty shader in `file` as a filter with one input. If the user gives no input, the filter is applied to
/// the simulated terminal.
pub fn load(loading: &mut LoadContext, file: FileId, options: &LoadOptions, y_axis: YAxis) -> Result<ChainStage> {
    let runs_down = y_axis == YAxis::Down;
    let prelude = format!(
        "const bool ghostty_runsDown = {runs_down};\n{}\n{UNIFORMS}",
        palette_and_cursor_code()
    );
    let mut image = preprocess_with_prelude(loading, &prelude, file, options);
    if loading.errors.is_empty() {
        image.require_entry_point(Role::Image, &loading.files.sources)?;
    }
    bind_globals(loading, &mut image, &HashMap::new(), |_| Some(Input::filter_input(0)))?;
    image.channels[0] = Some(Channel::clamped(Input::filter_input(0)));

    let passes = match y_axis {
        YAxis::Up => vec![image],
        YAxis::Down => run_upside_down(image, &mut loading.files.sources),
    };
    Ok(ChainStage {
        passes,
        input_count: 1,
        placeholder: Some(terminal_pass(loading)),
        ..ChainStage::default()
    })
}

/// Returns passes that run the filter `shader` with y pointing down: the first flips the filter's input vertically, the
/// second is `shader`, and the third flips its result back.
fn run_upside_down(mut shader: Pass, sources: &mut Sources) -> Vec<Pass> {
    let flip_input = Pass::generated(
        "top down",
        Role::Buffer,
        FLIP_VERTICALLY,
        &[Input::filter_input(0)],
        sources,
    );
    let flip_output = Pass::generated("upright", Role::Image, FLIP_VERTICALLY, &[shader.output()], sources);
    shader.role = Role::Buffer;
    shader.channels[0] = Some(Channel::clamped(flip_input.output()));
    vec![flip_input, shader, flip_output]
}

/// Returns the GLSL that defines `iPalette` and the cursor's animation. The simulated terminal and the user's shader
/// both include it, so they agree on where the cursor is.
fn palette_and_cursor_code() -> String {
    let mut palette = Vec::new();
    for index in 0..256 {
        let components = palette_color(index).map(|byte| format!("{:.5}", byte as f32 / 255.0));
        palette.push(format!("vec3({})", components.join(", ")));
    }
    let rows = screen_cells();
    let last_row = rows.len() - 1;
    format!(
        "const vec3 iPalette[256] = vec3[]({});\nconst int ghostty_lastRow = {last_row};\nconst int ghostty_typed = {};\n{}",
        palette.join(", "),
        rows[last_row].len() - PROMPT_LENGTH,
        include_str!("cursor.glsl")
    )
}

/// Returns the red, green and blue bytes of colour `index` in xterm's 256-colour palette, which has 16 ANSI colours, a
/// 6x6x6 colour cube and 24 greys.
fn palette_color(index: u32) -> [u32; 3] {
    match index {
        0..16 => [16, 8, 0].map(|shift| (ANSI_COLORS[index as usize] >> shift) & 0xff),
        16..232 => [36, 6, 1].map(|stride| match (index - 16) / stride % 6 {
            0 => 0,
            level => 55 + 40 * level,
        }),
        _ => [8 + 10 * (index - 232); 3],
    }
}

/// Returns the cells of the simulated terminal, row by row. Each cell is an ASCII code plus 256 times a palette index.
fn screen_cells() -> Vec<Vec<u32>> {
    let mut rows = Vec::new();
    for line in SCREEN.lines() {
        let mut cells = Vec::new();
        // With the default colour in front, every piece starts with the digit of its colour.
        for piece in format!("{DEFAULT_COLOR}{line}").split('~') {
            let (digit, text) = piece.split_at(1);
            let color = u32::from_str_radix(digit, 16).unwrap_or(DEFAULT_COLOR);
            cells.extend(text.bytes().map(|ascii| u32::from(ascii) + 256 * color));
        }
        rows.push(cells);
    }
    rows
}

/// Returns the buffer pass that renders the simulated terminal, with its text and its cursor.
fn terminal_pass(loading: &mut LoadContext) -> Pass {
    let mut cells = Vec::new();
    for mut row in screen_cells() {
        row.resize(COLUMNS, u32::from(b' '));
        cells.extend(row.iter().map(u32::to_string));
    }
    let cell_table = format!(
        "const int COLUMNS = {COLUMNS};\nconst int CELLS[{}] = int[]({});",
        cells.len(),
        cells.join(", ")
    );
    let text = [&palette_and_cursor_code(), &cell_table, include_str!("terminal.glsl")].join("\n");
    let file = loading.files.sources.add(Origin::Generated, text);
    let code = preprocess(
        &mut loading.files,
        &mut (),
        &[file],
        Language::Glsl,
        &PreprocessOptions::default(),
    )
    .code;

    let mut pass = Pass::new(
        format!("{}terminal", Pass::INTERNAL_PREFIX),
        Role::Buffer,
        code,
        vec![file],
    );
    // With no original code, the studio does not offer this pass's numbers for editing.
    pass.original_code = Code::new(Vec::new(), Language::Glsl);
    pass
}
