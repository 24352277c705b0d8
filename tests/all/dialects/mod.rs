//! Tests of shaders that were written for other viewers than Shadertoy.
//!
//! Most shaders here check their own inputs, and render green only if all of them are right.

mod desktop;
mod glsl_canvas;
mod glsl_viewer;
mod kodelife;
mod missing_setup;
mod plain_shadertoy;
mod sandbox;
mod vscode;

use image::RgbImage;

use crate::support::{Folder, GREEN, assert_flat, glsl};

/// The options that render a 16x8 image at 2 s, which is frame 4, with the mouse at 4,6.
const FRAME_OPTIONS: &str = "--size 16x8 --time 2 --fps 2 --mouse 4,6 --date 2025-06-15T00:00:00";

/// Returns a GLSL `main()` that renders green if `condition` is true, and red otherwise.
fn main_green_if(condition: &str) -> String {
    format!("\nvoid main() {{ gl_FragColor = ({condition}) ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1); }}\n")
}

/// Returns a GLSL `mainImage` that renders green if `condition` is true, and red otherwise.
fn main_image_green_if(condition: &str) -> String {
    format!(
        "\n{}",
        glsl(&format!("O = ({condition}) ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);"))
    )
}

/// Creates a folder with the 3x2 images `red.png`, `green.png` and `blue.png`, and with `ramp.png`, which has one black
/// and one white pixel.
fn folder_with_images() -> Folder {
    let folder = Folder::new();
    for (name, color) in [
        ("red.png", [255, 0, 0]),
        ("green.png", GREEN),
        ("blue.png", [0, 0, 255]),
    ] {
        RgbImage::from_pixel(3, 2, image::Rgb(color))
            .save(folder.path(name))
            .unwrap();
    }
    RgbImage::from_fn(2, 1, |x, _| image::Rgb([255 * x as u8; 3]))
        .save(folder.path("ramp.png"))
        .unwrap();
    folder
}

/// Asserts that the shader `text` renders green with [`FRAME_OPTIONS`] and the additional `options`. The shader can
/// read the images of [`folder_with_images`].
#[track_caller]
fn assert_green(text: &str, options: &str) {
    let image = folder_with_images()
        .write("a.frag", text)
        .render(&format!("a.frag {FRAME_OPTIONS} {options}"));
    assert_flat(&image, GREEN, text);
}

/// The file name and the source of a shader in each dialect. Each renders green only if all its inputs are right.
pub const GREEN_FILES: [(&str, &str); 12] = [
    (
        "book.frag",
        "#ifdef GL_ES\nprecision mediump float;\n#endif
        uniform vec2 u_resolution, u_mouse; uniform float u_time, own, u_delta; uniform int u_frame; uniform vec4 u_date;
        varying vec2 v_texcoord;
        void main() {
            bool right = u_resolution == vec2(16, 8) && u_mouse == vec2(4, 6) && u_time == 2. && u_delta == .5 && own == 0.;
            right = right && u_frame == 4 && u_date.z == 15. && v_texcoord * u_resolution == gl_FragCoord.xy;
            gl_FragColor = vec4(0, right, 0, 1);
        }",
    ),
    (
        "sandbox.fs",
        "#extension GL_OES_standard_derivatives : enable
        uniform float time; uniform vec2 resolution; uniform vec2 mouse; uniform vec2 surfaceSize; varying vec2 surfacePosition;
        void main(void) {
            bool right = time == 2. && mouse == vec2(.25, .75) && surfaceSize == vec2(2, 1);
            gl_FragColor = vec4(0, right && (surfacePosition + vec2(1, .5)) * resolution.y == gl_FragCoord.xy, 0, 1);
        }",
    ),
    (
        "desktop.frag",
        "#version 330 core\nlayout(location = 0) out vec4 FragColor; in vec2 TexCoords; uniform float iTime;
        #if __VERSION__ == 330 && !defined(GL_ES)
        void main() { float one = 1; FragColor = vec4(0, fma(one, iTime, -1) * float(TexCoords.y * 8 == gl_FragCoord.y), 0, 1); }
        #endif",
    ),
    ("port.frag", "#version 450\nlayout(location = 1) out vec4 bright; layout(location = 0) out vec4 color;
        uniform vec2 iResolution, iMouse; noperspective in vec2 uv;
        void main() { color.g = float(uv * iResolution == gl_FragCoord.xy && iMouse == vec2(4, 6)); }"),
("keywords.frag", "float smooth(float flat) { return flat; } void main() { gl_FragColor.g = smooth(gl_TexCoord[0].w); }"),
("es.frag", "#version 300 es\nprecision highp float; out vec3 color; void main() { color.g = 1.; return; }"),
    ("old.frag", "#version 120\nvoid main() { gl_FragData[0] = vec4(0, 1, 0, 1); }"),
    (
        "wrapped.glsl",
        "void mainImage(out vec4 O, vec2 P) { O = vec4(1, 0, 0, 1); }
        void main() { mainImage(gl_FragColor, gl_FragCoord.xy); gl_FragColor.rg = gl_FragColor.gr * iMouseButton.x; }",
    ),
    (
        "strict.glsl",
        "#StrictCompatibility\n#iKeyboard\n#iFirstPersonControls\nvoid main() {}
        void mainImage(out vec4 O, vec2 P) { O.g = float(Key_A == 65 && !isKeyDown(Key_LeftArrow)) * iViewMatrix[1].y; }",
    ),
    (
        "wgpu-shadertoy.wgsl",
        "fn shader_main(frag_coord: vec2<f32>) -> vec4<f32> {
            let right = i_time == 2. && i_frame == 4u && i_framerate + i_frame_rate == 4. && i_resolution.x == 16. && i_mouse.y == 6.;
            return vec4f(0, f32(right), i_channel_resolution[0].w, 1) + textureSample(i_channel0, sampler0, frag_coord);
        }",
    ),
    (
        "fragment.wgsl",
        "@fragment fn fs(@builtin(position) at: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
            return vec4f(0, f32(all(uv * vec2f(16, 8) == at.xy) && dpdy(at.y) == 1.0), 0, 1);
        }",
    ),
    (
        "both-stages.wgsl",
        "struct Out { @builtin(position) at: vec4f, @location(1) uv: vec2<f32>, @location(0) @interpolate(flat) id: u32 }
        struct Targets { @location(0) color: vec4f }
        @vertex fn vs(@builtin(vertex_index) index: u32) -> Out {
            let uv = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
            return Out(vec4f(uv * 2.0 - 1.0, 0, 1), uv * 3.0, 7u);
        }
        @fragment fn main(in: Out) -> Targets {
            let expected = 3.0 * vec2f(in.at.x / 16.0, 1.0 - in.at.y / 8.0);
            return Targets(vec4f(0, f32(distance(in.uv, expected) < 1e-4 && in.id == 7u), 0, 1));
        }",
    ),
];

#[test]
fn each_dialect_gets_its_own_inputs() {
    for (file, text) in GREEN_FILES {
        let folder = Folder::new();
        assert_flat(
            &folder.write(file, text).render(&format!("{file} {FRAME_OPTIONS}")),
            GREEN,
            file,
        );
        folder.run(&format!("check {file} --target all")).succeeded();
    }
}

#[test]
fn a_wgsl_fragment_shader_has_its_origin_at_the_top() {
    let folder = Folder::new();
    folder.write(
        "a.wgsl",
        "@fragment fn f(@builtin(position) p: vec4f) -> @location(0) vec4f { return vec4f(step(p.y, 1)); }",
    );
    let image = folder.render("a.wgsl");
    assert_eq!([image[(0, 0)].0, image[(0, 15)].0], [[255; 3], [0; 3]]);
}

#[test]
fn a_wgsl_vertex_shader_limits_drawing_to_its_triangle() {
    let folder = Folder::new();
    let vertex = "@vertex fn v(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(array(vec2f(0, .5), vec2f(-.5), vec2f(.5, -.5))[i], 0, 1); }";
    let image = folder
        .write(
            "a.wgsl",
            format!("{vertex} @fragment fn f() -> @location(0) vec4f {{ return vec4f(1); }}"),
        )
        .render("a.wgsl");
    assert_eq!(
        [(8, 8), (5, 11), (5, 5), (8, 13)].map(|at| image[at][0]),
        [255, 255, 0, 0]
    );
}

#[test]
fn samplers_of_any_name_take_the_textures_in_order() {
    let folder = folder_with_images();
    let body = "color = mix(texture(texture1, uv), texture(texture2, uv), 0.2);";
    folder.write(
        "a.frag",
        format!(
            "#version 330\nin vec2 uv; out vec4 color; uniform sampler2D texture1, texture2; void main() {{ {body} }}"
        ),
    );
    assert_flat(
        &folder.render("a.frag --texture red.png --texture blue.png"),
        [204, 0, 51],
        "mixed",
    );
}

#[test]
fn a_misspelt_uniform_is_a_warning() {
    let folder = Folder::new();
    let run = folder
        .write(
            "a.frag",
            "uniform vec2 u_resolutoin; uniform float u_size; void main() {}",
        )
        .run("check a.frag")
        .succeeded();
    assert!(
        run.stderr.contains("did you mean `u_resolution`?") && run.stderr.matches("warning").count() == 1,
        "{}",
        run.stderr
    );
}

#[test]
fn comments_and_inactive_branches_do_not_affect_the_dialect() {
    let folder = Folder::new();
    let head = "// void main() {}\n#if 0\nvoid main() {}\n#endif\nuniform float time;\n".to_owned();
    folder.write("a.glsl", head + &glsl("O.g = time - 1.;"));
    assert_flat(&folder.render("a.glsl --time 2"), GREEN, "mainImage is the entry point");
}

#[test]
fn glsl_viewer_buffer_branches_become_passes() {
    let folder = Folder::new();
    folder.write(
        "a.frag",
        "uniform sampler2D u_buffer0; // 4x2\nuniform sampler2D u_doubleBuffer0; uniform sampler2D u_scene;
        void main() {
        #if defined(BUFFER_0)
            gl_FragColor = vec4(0.05);
        #elif defined(DOUBLE_BUFFER_0)
            gl_FragColor = texture2D(u_doubleBuffer0, vec2(.5)) + texture2D(u_buffer0, vec2(.5));
        #elif defined(POSTPROCESSING)
            gl_FragColor = texture2D(u_scene, vec2(.5)).grba * 4.;
        #elif defined(GLSLVIEWER)
            gl_FragColor.r = texture2D(u_doubleBuffer0, vec2(.5)).r * float(textureSize(u_buffer0, 0) == ivec2(4, 2));
        #endif
        }",
    );
    assert_flat(&folder.render(&format!("a.frag {FRAME_OPTIONS}")), GREEN, "five frames");
    folder
        .run("bundle a.frag -o a.json")
        .failed(1, "written for another viewer");
}

#[test]
fn the_sandbox_stores_the_previous_frame_in_8_bits() {
    let folder = Folder::new();
    let body = "gl_FragColor = texture2D(backbuffer, vec2(.5)) + vec4(.001, .2, time < 1. ? -9. : .2, 1);";
    folder.write(
        "a.frag",
        format!("uniform sampler2D backbuffer; uniform float time; void main() {{ {body} }}"),
    );
    assert_flat(
        &folder.render(&format!("a.frag {FRAME_OPTIONS}")),
        [0, 255, 153],
        "five frames",
    );
}

#[test]
fn textures_come_from_an_option_a_comment_or_an_old_directive() {
    let folder = Folder::new();
    RgbImage::from_pixel(3, 2, image::Rgb(GREEN))
        .save(folder.path("wall.png"))
        .unwrap();
    let shader = |comment: &str| {
        let body = "gl_FragColor = texture2D(u_tex0, vec2(.5)) * float(u_tex0Resolution == vec2(3, 2));";
        format!("uniform sampler2D u_tex0; {comment}\nuniform vec2 u_tex0Resolution; void main() {{ {body} }}")
    };
    folder
        .write("sub/a.frag", shader("// the wall"))
        .write("b.frag", shader("// wall.png"));
    folder.write(
        "c.glsl",
        "#iChannel0 buf://b.frag\n".to_owned() + &glsl("O = texture(iChannel0, P);"),
    );
    for arguments in ["sub/a.frag --texture wall.png", "b.frag", "c.glsl"] {
        assert_flat(&folder.render(arguments), GREEN, arguments);
    }
    assert!(
        folder.run("check sub/a.frag").succeeded().stderr.contains("a.frag:2:"),
        "an empty channel is reported"
    );
}

#[test]
fn a_library_is_found_in_an_include_folder_and_only_its_active_includes_are_read() {
    let folder = Folder::new();
    let guarded = "/* use: #include \"gone.glsl\" */\n#include \"../math/one.glsl\"
        #ifdef NEVER\n#include \"gone.glsl\"\n#endif\n#ifndef FNC_GREEN\n#define FNC_GREEN
        vec4 green() { return vec4(0, ONE, 0, 1); }\n#endif";
    folder
        .write("libs/kit/color/green.glsl", guarded)
        .write("libs/kit/math/one.glsl", "#define ONE 1.");
    folder.write(
        "a.frag",
        "#include \"kit/color/green.glsl\"\n#include <kit/math/one.glsl>\nvoid main() { gl_FragColor = green(); }",
    );
    assert_flat(&folder.render("a.frag -I libs"), GREEN, "-I");
    folder
        .run("check a.frag")
        .failed(1, "a.frag:1:10: error: cannot read kit/color/green.glsl");
}

#[test]
fn unsupported_features_are_named_in_errors() {
    for (line, cause) in [
        ("#pragma glslify: noise = require(x)", "does not run glslify"),
        ("#iVertex \"a.vert\"", "takes no vertex shader"),
        (
            "layout(std140) uniform Block { float x; };",
            "cannot provide values for this block",
        ),
        (
            "uniform samplerCube sky; vec4 f() { return textureCube(sky, vec3(1)); }",
            "`sky` needs a file",
        ),
        (
            "uniform sampler2D u_tex5; vec4 f() { return texture2D(u_tex5, vec2(1)); }",
            "`u_tex5` needs a file",
        ),
        (
            "uniform sampler2D u_sceneDepth; vec4 f() { return texture2D(u_sceneDepth, vec2(1)); }",
            "has no meshes",
        ),
        (
            "uniform sampler2D u_tex0Prev[2]; vec4 f() { return texture2D(u_tex0Prev[0], vec2(1)); }",
            "fill the array",
        ),
        (
            "uniform sampler2D u_pyramid0;",
            "does not draw glslViewer's `u_pyramid0`",
        ),
    ] {
        Folder::new()
            .write("a.frag", format!("\n{line}\nvoid main() {{}}"))
            .run("check a.frag")
            .failed(1, "a.frag:2:")
            .failed(1, cause);
    }
}
