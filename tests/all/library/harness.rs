//! Wraps library calls in a shader, and renders that shader to floats.

use std::path::Path;

use super::files::{list, read};
use crate::support::{Folder, repository, shader_floats};

/// The file extensions of the two shader languages.
pub const LANGUAGES: [&str; 2] = ["glsl", "wgsl"];
/// The width and height of the canvas that [`run`] renders. The cases that read picture.glsl rely on this size.
pub const SIDE: usize = 32;

/// Renders `source` as if it were the contents of `file`, so that it can include the other files of that folder.
pub fn draw(file: &Path, source: &str, size: [u32; 2], time: f64) -> Vec<[f32; 4]> {
    let copy = Folder::new();
    for sibling in list(file.parent().unwrap()) {
        if sibling.is_file() {
            copy.write(&file_name(&sibling), read(&sibling));
        }
    }
    let name = file_name(file);
    copy.write(&name, source);
    shader_floats(copy.path(&name), size, time)
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap().to_string_lossy().into_owned()
}

/// Runs the statements in `body` at every pixel, in a shader that starts with `directives` and includes the library's
/// `module`. The statements set `result`, and may read the pixel's `index` and its centre `pixel`.
pub fn run(language: &str, module: &str, directives: &str, body: &str) -> Vec<[f32; 4]> {
    let main = match language {
        "glsl" => format!(
            "void mainImage(out vec4 result, in vec2 pixel) {{
                int index = int(pixel.x) + {SIDE} * int(pixel.y);\n{body}\n}}"
        ),
        _ => format!(
            "fn mainImage(pixel: vec2f) -> vec4f {{
                let index = i32(pixel.x) + {SIDE} * i32(pixel.y);
                var result = vec4f(0.0);\n{body}\nreturn result;\n}}"
        ),
    };
    let source = format!("{directives}\n#include <halfshade/{module}>\n#include \"world.{language}\"\n{main}\n");
    draw(
        &repository(&format!("tests/all/library/{module}.{language}")),
        &source,
        [SIDE as u32; 2],
        0.0,
    )
}

/// Evaluates `expression`, which has four components, at every pixel. Returns one image for each language.
pub fn plot(module: &str, expression: &str) -> [Vec<[f32; 4]>; 2] {
    LANGUAGES.map(|language| run(language, module, "", &format!("result = vec4({expression});")))
}
