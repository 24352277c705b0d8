//! The small files that the examples name. Those that take a program to make are made once, and shared.

use std::io::Cursor;
use std::process::Command;
use std::sync::LazyLock;

use image::{DynamicImage, ImageFormat, Rgb, RgbImage};
use serde_json::json;

use crate::support::{Folder, Run, glsl, repository};

const ISF_FILTER: &str = r#"/*{"INPUTS": [{"NAME": "inputImage", "TYPE": "image"}]}*/
void main() { gl_FragColor = IMG_THIS_PIXEL(inputImage); }
"#;

const TRANSITION: &str = "vec4 transition(vec2 uv) { return mix(getFromColor(uv), getToColor(uv), progress); }\n";

/// A filter with state, which blends its input with its own previous frame.
const TRAILS: &str = r#"#iChannel0 "input"
#iChannel1 "self"
void mainImage(out vec4 O, in vec2 P) {
    O = mix(texture(iChannel0, P / iResolution.xy), texture(iChannel1, P / iResolution.xy), 0.5);
}
"#;

/// A ray march whose line 12, which the manual probes, runs four times in each pixel.
const MARCH: &str = "float scene(vec3 point) {
    return length(point - vec3(0, 0, 9)) - 1.0;
}

void mainImage(out vec4 O, in vec2 P) {
    vec2 uv = P / iResolution.xy - 0.5;
    vec3 direction = normalize(vec3(uv, 1));
    float travelled = 0.0;

    for (int i = 0; i < 4; i++) {
        vec3 point = direction * travelled;
        float distance = scene(point);
        travelled += 0.5 * distance;
    }
    O = vec4(travelled / 9.0);
}
";

/// A video of three frames, with audio, in two formats.
struct Videos {
    mp4: Vec<u8>,
    mov: Vec<u8>,
}

static VIDEOS: LazyLock<Videos> = LazyLock::new(|| {
    let folder = Folder::new();
    let arguments = "-f lavfi -i testsrc=size=32x18:rate=30:duration=0.1 -f lavfi -i sine=duration=0.1 \
                     -map 0 -map 1 -pix_fmt yuv420p video.mp4 -map 0 -map 1 -pix_fmt yuv420p video.mov";
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(arguments.split_whitespace()).current_dir(folder.path(""));
    Run::of(&mut ffmpeg).succeeded();
    Videos {
        mp4: std::fs::read(folder.path("video.mp4")).unwrap(),
        mov: std::fs::read(folder.path("video.mov")).unwrap(),
    }
});

/// A PNG of `fog.glsl` at 2.5 seconds, with the metadata that `--like` reads.
static SCREENSHOT: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let folder = Folder::new();
    folder.write("fog.glsl", animated_shader());
    folder.render("fog.glsl --time 2.5 --size 16x9");
    std::fs::read(folder.path("rendered.png")).unwrap()
});

/// Writes the fixture that the argument `word` names into `folder`. Does nothing if `word` names no fixture, so an
/// example that names a new file fails until that file is added here.
pub fn write_fixture(folder: &Folder, word: &str) {
    match word {
        "*.glsl" => write_fixture(folder, "fog.glsl"),
        "tonight/" => {
            folder.write("tonight/first.glsl", animated_shader());
            folder.write("tonight/second.glsl", animated_shader());
        }
        "shaders/include" => {
            folder.write("shaders/include/common.glsl", "");
        }
        "photos" => {
            folder.write("photos/photo.jpg", encoded_image(ImageFormat::Jpeg));
        }
        "shot/%04d.exr" => {
            folder.write("shot/0001.exr", encoded_image(ImageFormat::OpenExr));
            folder.write("shot/0002.exr", encoded_image(ImageFormat::OpenExr));
        }
        // The fish shell creates this folder when it first starts.
        "~/.config/fish/completions/halfshade.fish" => {
            std::fs::create_dir_all(folder.path(".config/fish/completions")).unwrap();
        }
        _ => {
            if let Some(contents) = file_contents(word) {
                folder.write(word, contents);
            }
        }
    }
}

/// Returns the contents of the fixture that is a single file with this `name`.
fn file_contents(name: &str) -> Option<Vec<u8>> {
    let contents = match name {
        "fog.glsl" | "clouds.glsl" => animated_shader().into(),
        "ball.glsl" | "grid.glsl" => glsl("O = vec4(pow(P.x - 4., 2.2));").into(),
        "march.glsl" => MARCH.into(),
        "pawn.glsl" => std::fs::read(repository("docs/tutorial/8-play.glsl")).unwrap(),
        "crt.glsl" | "grade.glsl" | "grain.glsl" => glsl("O = texture(iChannel0, P / iResolution.xy);").into(),
        "blur.fs" => ISF_FILTER.into(),
        "cube.glsl" => TRANSITION.into(),
        "trails.glsl" => TRAILS.into(),
        "export.json" | "shader.json" => shadertoy_export().into(),
        "photo.jpg" => encoded_image(ImageFormat::Jpeg),
        "fog-2.500s.png" => SCREENSHOT.clone(),
        "a.mp4" | "b.mp4" | "clip.mp4" | "dance.mp4" => VIDEOS.mp4.clone(),
        "clip.mov" => VIDEOS.mov.clone(),
        _ => return None,
    };
    Some(contents)
}

fn animated_shader() -> String {
    glsl("O = vec4(P / iResolution.xy, 0.5 + 0.5 * sin(iTime), 1);")
}

fn shadertoy_export() -> String {
    let pass = json!({"type": "image", "code": animated_shader(), "inputs": [], "outputs": []});
    let info = json!({"id": "abcdef", "name": "Gradient", "username": "the author"});
    json!({"Shader": {"ver": "0.1", "info": info, "renderpass": [pass]}}).to_string()
}

/// Returns a small orange image as a file in `format`.
fn encoded_image(format: ImageFormat) -> Vec<u8> {
    let mut image = DynamicImage::from(RgbImage::from_pixel(32, 18, Rgb([255, 128, 0])));
    if format == ImageFormat::OpenExr {
        image = image.into_rgb32f().into();
    }
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, format).unwrap();
    file.into_inner()
}
