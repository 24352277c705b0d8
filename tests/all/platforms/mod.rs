//! Tests for other GPUs, shader compilers and ffmpeg builds, as far as those can be simulated on this machine. Most use
//! `HALFSHADE_PRETEND`, or examine the code that is generated for the other platform.

mod angle;
mod directx;
#[cfg(unix)]
mod ffmpegs;
mod gpus;
mod metal;

use crate::support::{Folder, glsl};

/// Returns a folder with a shader, `a.glsl`, that counts in a buffer, in persistent storage and in cleared storage. Its
/// frame 5 is green only if every pass of every frame ran exactly once.
fn simulation() -> Folder {
    let folder = Folder::new();
    let reading = "#iChannel0::MinFilter \"Nearest\"\n#iChannel0::MagFilter \"Nearest\"\n";
    let count = "texelFetch(iChannel0, ivec2(P), 0).x";
    folder.write(
        "count.glsl",
        format!(
            "#iChannel0 \"self\"\n{reading}{}",
            glsl(&format!("O = vec4({count} + 1.);"))
        ),
    );
    let storage = "#iStorage uint kept[1]\n#iStorage uint fresh[1] cleared\n#iCompute add 20000
        void add() { atomicAdd(kept[0], 1u); atomicAdd(fresh[0], 1u); }";
    let image = glsl(&format!(
        "O = vec4(0, {count} == 6. && kept[0] == 120000u && fresh[0] == 20000u, 0, 1);"
    ));
    folder.write(
        "a.glsl",
        format!("#iChannel0 \"count.glsl\"\n{reading}{storage}\n{image}"),
    );
    folder
}

/// The command that renders frame 5 of [`simulation`].
const FRAME_FIVE: &str = "render a.glsl --size 200x150 --fps 2 --time 2.5 -o a.png";

/// Returns the code that `check` generates for the graphics API `target` from a single-pass GLSL shader. `extension` is
/// that of the generated file.
fn translation(source: &str, target: &str, extension: &str) -> String {
    let folder = Folder::new();
    folder
        .write("a.glsl", source)
        .run(&format!("check a.glsl --target {target} --dump dump"))
        .succeeded();
    folder.read(&format!("dump/0-a.generated.{extension}"))
}
