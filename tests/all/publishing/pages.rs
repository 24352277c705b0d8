//! A bundled page shows the same image as `render`, and makes no network requests.

use std::io::Write;
use std::process::Command;

use image::{ImageBuffer, Rgb, RgbImage, Rgba, RgbaImage};

use super::assert_alike;
use super::browser::{Browser, Engine};
use crate::support::{Folder, GREEN, Run, assert_flat, glsl, repository, wgsl};

/// The `render` options for the frame that the tests compare.
const FRAME_OPTIONS: &str = "--size 128x72 --fps 2 --time 2.5 --date 2025-06-15T12:30:00";
/// The URL fragment that makes a page show the same frame as [`FRAME_OPTIONS`].
const HASH: &str = "size=128x72&fps=2&time=2.5&date=2025-06-15T12:30:00";
const SHOW_CHANNEL_0: &str = "O = texture(iChannel0, P / iResolution.xy);";

#[track_caller]
fn render_in_browser(browser: &mut Browser, folder: &Folder, shader: &str) -> RgbImage {
    folder.run(&format!("bundle {shader} -o page.html")).succeeded();
    browser.open(&folder.path("page.html"), HASH);
    assert_eq!(browser.paused_frame(), 5, "{shader}");
    browser.picture()
}

#[track_caller]
fn assert_page_matches_render(browser: &mut Browser, folder: &Folder, shader: &str) {
    assert_alike(
        &render_in_browser(browser, folder, shader),
        &folder.render(&format!("{shader} {FRAME_OPTIONS}")),
        shader,
    );
}

fn ffmpeg(folder: &Folder, arguments: &str) {
    let mut command = Command::new("ffmpeg");
    Run::of(
        command
            .current_dir(folder.path(""))
            .args(["-v", "error"])
            .args(arguments.split_whitespace()),
    )
    .succeeded();
}

fn assert_gallery_pages_match_render(extension: &str) {
    let mut browser = Browser::start(Engine::Chromium);
    let folder = Folder::new();
    for name in halfshade::gallery().into_iter().map(|scene| scene.name) {
        let shader = format!("gallery:{name}.{extension}");
        if ["particles", "slime"].contains(&&*name) {
            folder
                .run(&format!("bundle {shader} -o page.html"))
                .failed(1, "is a compute pass, and WebGL2 has none");
        } else if name == "hard-shadows" {
            // The left half of this scene shows shadow acne, which depends on the driver's rounding errors.
            let images = [
                render_in_browser(&mut browser, &folder, &shader),
                folder.render(&format!("{shader} {FRAME_OPTIONS}")),
            ];
            let [found, expected] = images.map(|whole| image::imageops::crop_imm(&whole, 64, 0, 64, 72).to_image());
            assert_alike(&found, &expected, &shader);
        } else {
            assert_page_matches_render(&mut browser, &folder, &shader);
        }
    }
}

#[test]
fn the_gallery_plays_in_glsl() {
    assert_gallery_pages_match_render("glsl");
}

#[test]
fn the_gallery_plays_in_wgsl() {
    assert_gallery_pages_match_render("wgsl");
}

#[test]
fn every_case_is_green() {
    let mut browser = Browser::start(Engine::Chromium);
    let folder = Folder::new();
    for case in std::fs::read_dir(repository("tests/cases"))
        .unwrap()
        .map(Result::unwrap)
    {
        let name = case.file_name().into_string().unwrap();
        folder.write(&name, std::fs::read(case.path()).unwrap());
        assert_flat(&render_in_browser(&mut browser, &folder, &name), GREEN, &name);
    }
}

#[test]
fn images_of_every_kind_are_embedded_in_the_page() {
    let mut browser = Browser::start(Engine::Chromium);
    let folder = Folder::new();
    let transparent = RgbaImage::from_fn(31, 17, |x, y| Rgba([8 * x as u8, 15 * y as u8, 200, x as u8 % 2]));
    transparent.save(folder.path("clear.png")).unwrap();
    let sixteen_bit = ImageBuffer::from_fn(9, 9, |x, y| Rgb([7000 * x as u16, 7000 * y as u16, 0]));
    sixteen_bit.save(folder.path("deep.png")).unwrap();
    ImageBuffer::from_fn(9, 9, |x, y| Rgb([x as f32, y as f32, 0.5]))
        .save(folder.path("bright.exr"))
        .unwrap();
    let sample_cubemap = "O = texture(iChannel0, vec3(P / iResolution.xy * 6. - 3., 1).xzy);";
    for (source, setting, body) in [
        (
            "clear.png",
            "WrapMode \"Mirror\"",
            "O = texture(iChannel0, P / 40.); O.b = iChannelResolution[0].x / 62.;",
        ),
        (
            "clear.png",
            "MinFilter \"LinearMipMapLinear\"",
            "O = textureLod(iChannel0, P / 99., 2.);",
        ),
        ("deep.png", "MagFilter \"Nearest\"", SHOW_CHANNEL_0),
        (
            "bright.exr",
            "Flip \"false\"",
            "O = texture(iChannel0, P / iResolution.xy) / 8.;",
        ),
        ("stock:bayer", "MagFilter \"Nearest\"", SHOW_CHANNEL_0),
        ("stock:forest-blurred", "Flip \"true\"", sample_cubemap),
        (
            "stock:rgba-noise-3d",
            "WrapMode \"Repeat\"",
            "O = texture(iChannel0, vec3(P / 300., .3));",
        ),
    ] {
        folder.write(
            "a.glsl",
            format!("#iChannel0 \"{source}\"\n#iChannel0::{setting}\n{}", glsl(body)),
        );
        assert_alike(
            &render_in_browser(&mut browser, &folder, "a.glsl"),
            &folder.render(&format!("a.glsl {FRAME_OPTIONS}")),
            source,
        );
    }
}

#[test]
fn a_photo_stays_a_jpeg_and_loses_its_metadata() {
    let mut browser = Browser::start(Engine::Chromium);
    let folder = Folder::new();
    RgbImage::from_fn(200, 120, |x, y| Rgb([x as u8, 2 * y as u8, 90]))
        .save(folder.path("plain.jpg"))
        .unwrap();
    let plain = std::fs::read(folder.path("plain.jpg")).unwrap();
    let with_segment =
        |marker: u8, body: &[u8]| [&plain[..2], &[0xff, marker, 0, body.len() as u8 + 2], body, &plain[2..]].concat();
    folder.write("noted.jpg", with_segment(0xfe, b"taken at home"));
    // The only Exif tag rotates the image by 180 degrees.
    folder.write(
        "turned.jpg",
        with_segment(
            0xe1,
            b"Exif\0\0II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x03\0\0\0\0\0\0\0",
        ),
    );
    let mut page_of = |photo: &str| {
        folder.write("a.glsl", format!("#iChannel0 \"{photo}\"\n{}", glsl(SHOW_CHANNEL_0)));
        assert_page_matches_render(&mut browser, &folder, "a.glsl");
        folder.read("page.html")
    };
    let page = page_of("plain.jpg");
    assert!(page.contains(r#""encoding":"jpeg""#) && page == page_of("noted.jpg"));
    assert!(page_of("turned.jpg").contains(r#""encoding":"png""#));
}

#[test]
fn an_animated_image_plays() {
    let mut browser = Browser::start(Engine::Chromium);
    let folder = Folder::new();
    let frames = "-f lavfi -i color=s=64x36:r=2:d=3,format=gbrp,geq=r=40*N:g=6*Y:b=3*X";
    ffmpeg(&folder, &format!("{frames} -f apng ramp.png"));
    folder.write("a.glsl", glsl(SHOW_CHANNEL_0));
    for option in ["--texture", "--input"] {
        let image = render_in_browser(&mut browser, &folder, &format!("a.glsl {option} ramp.png"));
        assert!(image[(64, 36)][0].abs_diff(200) < 8, "{option}");
    }
}

#[test]
fn audio_and_video_seek_to_the_time_in_the_url() {
    let mut browser = Browser::start(Engine::Chromium);
    let folder = Folder::new();
    ffmpeg(
        &folder,
        "-f lavfi -i aevalsrc=0.1*sin(900*t*t*t)+0.01*random(0):d=2:s=44100 sweep.wav",
    );
    ffmpeg(
        &folder,
        "-f lavfi -i color=s=65x37:r=10:d=2,format=gbrp,geq=r=12*N:g=6*Y:b=3*X -c:v ffv1 ramp.mkv",
    );
    for source in ["sweep.wav", "ramp.mkv"] {
        let body =
            format!("{SHOW_CHANNEL_0} if (P.y < 9.) O = vec4(iChannelTime[0], iChannelResolution[0].xy / 600., 1);");
        folder.write("a.glsl", format!("#iChannel0 \"{source}\"\n{}", glsl(&body)));
        assert_page_matches_render(&mut browser, &folder, "a.glsl");
    }
    assert_page_matches_render(
        &mut browser,
        &folder,
        "gallery:film-look --input ramp.mkv --set GRAIN=0",
    );
    let spectra = "#version 410 core
        uniform float fGlobalTime; uniform vec2 v2Resolution;
        uniform sampler1D texFFT, texFFTSmoothed, texFFTIntegrated;
        layout(location = 0) out vec4 out_color;
        void main() { float at = gl_FragCoord.x / v2Resolution.x;
            out_color.rg = 30 * vec2(texture(texFFT, at).r, texture(texFFTSmoothed, at).r);
            out_color.ba = vec2(texture(texFFTIntegrated, at).r, 1); }";
    assert_page_matches_render(
        &mut browser,
        folder.write("b.glsl", spectra),
        "b.glsl --texture sweep.wav",
    );
}

#[test]
fn shaders_in_other_dialects_play() {
    let mut browser = Browser::start(Engine::Chromium);
    let folder = Folder::new();
    let sandbox = "precision mediump float; uniform float time; uniform vec2 resolution; uniform sampler2D backbuffer;
        void main() { vec2 p = gl_FragCoord.xy / resolution;
            gl_FragColor = vec4(p * time / 3., texture2D(backbuffer, p).b + .1, 1); }";
    let isf = r#"/*{ "INPUTS": [{ "NAME": "gain", "TYPE": "float", "DEFAULT": 0.5 }],
        "PASSES": [{ "TARGET": "small", "WIDTH": "floor($WIDTH / 9.0)", "HEIGHT": "$HEIGHT / 9" }, {}] }*/
        void main() { gl_FragColor = PASSINDEX == 0 ? vec4(gl_FragCoord.xy / 14., gain, 1) : IMG_THIS_PIXEL(small); }"#;
    let transition =
        "vec4 transition(vec2 p) { return mix(getFromColor(p), getToColor(p), step(p.x, progress / 2.)); }";
    let desktop = "#version 330\nuniform vec2 u_resolution; out vec4 color;
        void main() { color = vec4(gl_FragCoord.xy / u_resolution * 2, 0, 1); }";
    let bonzomatic = "#version 410 core\nuniform float fGlobalTime; uniform vec2 v2Resolution;
        layout(location = 0) out vec4 out_color;
        void main() { out_color = vec4(gl_FragCoord.xy / v2Resolution, fGlobalTime / 5, 1); }";
    for (name, text) in [
        ("a.frag", sandbox),
        ("b.fs", isf),
        ("c.glsl", transition),
        ("d.frag", desktop),
        ("e.glsl", bonzomatic),
    ] {
        assert_page_matches_render(&mut browser, folder.write(name, text), name);
    }
    assert_page_matches_render(&mut browser, &folder, "a.frag --then gallery:halftone");
}

#[test]
fn functions_that_webgl2_lacks_are_polyfilled() {
    let checks = [
        "countOneBits(n) == 8u && all(countOneBits(vec2i(-one, one)) == vec2i(32, 1))",
        "reverseBits(n) == 0x0f0f0000u",
        "firstLeadingBit(n) == 15u && firstLeadingBit(-one) == -1 && firstLeadingBit(-5 * one) == 2",
        "firstTrailingBit(n) == 4u && countLeadingZeros(n) == 16u && countTrailingZeros(n - n) == 32u",
        "extractBits(n, 6u, 8u) == 0xc3u && extractBits(i32(n), 4u, 4u) == -1",
        "insertBits(n, 5u, 4u, 4u) == 0xf050u && ldexp(f32(one), 3) == 8.0",
        "all(select(vec2i(1, 2), vec2i(3, 4), vec2(one > 0, one < 0)) == vec2i(3, 2))",
        "-7 * one % 3 == -1 && -7 * one / 2 == -3",
        "pack4x8unorm(vec4f(f32(one), 0, 0.2, 9)) == 0xff3300ffu && pack4x8snorm(vec4f(-f32(one), 1, 0, 0)) == 0x7f81u",
        "all(abs(unpack4x8unorm(n) - vec4f(240, 240, 0, 0) / 255.0) < vec4f(1e-6))",
    ];
    let mut browser = Browser::start(Engine::Chromium);
    let folder = Folder::new();
    for check in checks {
        let body = format!("let one = iFrame - 4; let n = 0xf0f0u * u32(one); return vec4f(0, f32({check}), 0, 1);");
        assert_flat(
            &render_in_browser(&mut browser, folder.write("a.wgsl", wgsl(&body)), "a.wgsl"),
            GREEN,
            check,
        );
    }
}

#[test]
fn an_array_becomes_a_table_only_if_it_is_never_modified() {
    let body = "int i = iFrame - 4; int fixed_[2] = int[](3, 4), changed[2] = int[](5, 6), late[2];
        changed[i] = 7; if (i > 1) late = int[](8, 9);
        O.g = float(fixed_[i] == 4 && changed[i] == 7 && late[i] == 0);";
    let mut browser = Browser::start(Engine::Chromium);
    let folder = Folder::new();
    assert_flat(
        &render_in_browser(&mut browser, folder.write("a.glsl", glsl(body)), "a.glsl"),
        GREEN,
        "arrays",
    );
    assert!(folder.read("page.html").contains("int table[2] = int[2](3, 4);"));
}

#[test]
fn markup_in_names_comments_and_labels_is_escaped() {
    let markup = "</script></title><!--<script>window.ran=1</script><img src=x onerror='window.ran=1'> $player$ &lt;\"";
    let info = serde_json::json!({ "id": "abc", "name": markup, "username": "Ada" });
    let pass = serde_json::json!({ "type": "image", "code": format!("// {markup}\n{}", glsl("O.g = 1.;")) });
    let input = serde_json::json!({ "NAME": "way", "TYPE": "long", "VALUES": [1], "LABELS": [markup], "DEFAULT": 1 });
    let mut browser = Browser::start(Engine::Chromium);
    let folder = Folder::new();
    folder.write(
        "a.json",
        serde_json::json!({ "info": info, "renderpass": [pass] }).to_string(),
    );
    let header = serde_json::json!({ "CREDIT": "by Grace", "INPUTS": [input] });
    folder.write(
        "<b>.fs",
        format!("/*{header}*/ void main() {{ gl_FragColor = vec4(0, way, 0, 1); }}"),
    );

    assert_flat(&render_in_browser(&mut browser, &folder, "a.json"), GREEN, "JSON");
    assert_eq!(browser.eval("document.title"), markup);
    let credit = browser.eval("document.querySelector('#credit').textContent");
    let credit = credit.as_str().unwrap();
    assert!(
        credit.starts_with(&format!("\"{markup}\" by Ada\nhttps://www.shadertoy.com/view/abc\n")),
        "{credit}"
    );
    assert!(
        credit.ends_with(markup) && browser.eval("window.ran").is_null(),
        "{credit}"
    );

    assert_flat(&render_in_browser(&mut browser, &folder, "<b>.fs"), GREEN, "ISF");
    let texts = "['title', '#credit', 'option'].map(name => document.querySelector(name).textContent)";
    assert_eq!(browser.eval(texts), serde_json::json!(["<b>", "by Grace", markup]));
    assert!(
        browser.eval("window.ran").is_null() && !folder.read("page.html").contains(folder.path("").to_str().unwrap())
    );
}

#[test]
fn a_whole_page_of_a_small_shader_is_under_20_kb_gzipped() {
    let folder = Folder::new();
    folder
        .write("a.glsl", glsl("O = vec4(1);"))
        .run("bundle a.glsl -o page.html")
        .succeeded();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    gzip.write_all(folder.read("page.html").as_bytes()).unwrap();
    let bytes = gzip.finish().unwrap().len();
    assert!(bytes < 20_000, "{bytes}");
}

#[test]
fn a_page_evaluates_a_buffers_size_as_render_does() {
    let width = "(int(iResolution.x) * 0x7fffffff >> 4 & 63 ^ 5) | 2";
    let height = "uint(iResolution.y) == 72u && iResolution.x > 9. ? roundEven(log2(iResolution.x) + 1.5) : 3.";
    let folder = Folder::new();
    folder.write("b.glsl", format!("#iSize {width}, {height}\n{}", glsl("O = vec4(1);")));
    let image = glsl("O = vec4(0, textureSize(iChannel0, 0) == ivec2(63, 8), 0, 1);");
    folder.write("a.glsl", format!("#iChannel0 \"b.glsl\"\n{image}"));
    assert_flat(&folder.render(&format!("a.glsl {FRAME_OPTIONS}")), GREEN, "render");
    assert_flat(
        &render_in_browser(&mut Browser::start(Engine::Chromium), &folder, "a.glsl"),
        GREEN,
        "the page",
    );
}
