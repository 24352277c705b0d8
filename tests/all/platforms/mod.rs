//! Other people's GPUs, compilers and builds of ffmpeg, as far as they can be acted here.

mod angle;
mod directx;
#[cfg(unix)]
mod ffmpegs;
mod gpus;
mod metal;

use crate::support::{Folder, glsl};

/// It counts in a buffer, in kept storage and in cleared storage, and is green in frame 5 if each ran exactly once.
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

const FRAME_FIVE: &str = "render a.glsl --size 200x150 --fps 2 --time 2.5 -o a.png";

/// What `check` gives a graphics API for the one pass of `source`.
fn translation(source: &str, target: &str, extension: &str) -> String {
    let folder = Folder::new();
    folder
        .write("a.glsl", source)
        .run(&format!("check a.glsl --target {target} --dump dump"))
        .succeeded();
    folder.read(&format!("dump/0-a.generated.{extension}"))
}
