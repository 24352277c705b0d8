//! Storage buffers, compute passes and `#iSize`, and the dialects that are built on them: compute.toys, Bonzomatic and
//! twigl.

mod bonzomatic;
mod counts;
mod directives;
mod errors;
mod redrawn_frames;
mod sampling;
mod toys;
mod twigl;
mod wgsl;

use crate::support::{Folder, GREEN, assert_flat, glsl};

/// The options that render frame 5, at 2.5 seconds, on a canvas of 40 by 24 pixels.
const MOMENT: &str = "--size 40x24 --fps 2 --time 2.5";

/// Returns a temporary folder that contains one file.
fn with_file(name: &str, source: &str) -> Folder {
    let folder = Folder::new();
    folder.write(name, source);
    folder
}

/// Returns a GLSL shader that is green where `condition` holds.
fn glsl_holds(declarations: &str, condition: &str) -> String {
    format!("{declarations}\n{}", glsl(&format!("O = vec4(0, {condition}, 0, 1);")))
}

/// Returns a WGSL shader that is green where `condition` holds.
fn wgsl_holds(declarations: &str, condition: &str) -> String {
    let image = crate::support::wgsl(&format!("return vec4f(0, f32({condition}), 0, 1);"));
    format!("{declarations}\n{image}")
}

/// Asserts that the shader which `arguments` name renders pure green both as a fragment and as a compute shader, and
/// that it translates for every graphics API.
fn assert_green(folder: &Folder, arguments: &str) {
    for path in ["fragment", "compute"] {
        assert_flat(
            &folder.render(&format!("{arguments} {MOMENT} --path {path}")),
            GREEN,
            &format!("{arguments}, {path}"),
        );
    }
    folder.run(&format!("check {arguments} --target all")).succeeded();
}
