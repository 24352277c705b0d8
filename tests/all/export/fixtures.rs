//! Temporary folders with the shaders that the export tests share.

use crate::support::{Folder, glsl};

/// A Sound pass that outputs silence.
pub const SILENT_SOUND_PASS: &str = "vec2 mainSound(int samp, float time) { return vec2(0); }";

/// Returns a folder with `a.glsl`, whose `mainImage` has this `body`.
pub fn shader(body: &str) -> Folder {
    let folder = Folder::new();
    folder.write("a.glsl", glsl(body));
    folder
}

/// Returns a folder with `counter.glsl`, a shader with state. Its buffer `tally.glsl` adds one in each frame. The image
/// shows that count in red, and the time in tenths of a second in green.
pub fn counter() -> Folder {
    let image = "#iChannel0 \"file://tally.glsl\"
        void mainImage(out vec4 O, in vec2 P) { O = vec4(texelFetch(iChannel0, ivec2(P), 0).x, iTime * 10., 0, 255) / 255.; }";
    let buffer = "#iChannel0 \"self\"
        void mainImage(out vec4 O, in vec2 P) { O = texelFetch(iChannel0, ivec2(P), 0) + 1.; }";
    let folder = Folder::new();
    folder.write("counter.glsl", image);
    folder.write("tally.glsl", buffer);
    folder
}

/// Returns the largest width or height of a canvas on this GPU, as `halfshade doctor` prints it.
pub fn largest_side(folder: &Folder) -> u32 {
    let stdout = folder.run("doctor").succeeded().stdout;
    let (_, after_label) = stdout.split_once("largest canvas:").unwrap();
    let number = after_label.split_whitespace().next().unwrap();
    number.parse().unwrap()
}
