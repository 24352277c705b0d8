//! Filters and transitions on single images: what the output takes from the input, chains, and wrong inputs.

use image::{DynamicImage, ImageBuffer, ImageDecoder, ImageEncoder, Rgb, RgbImage, Rgba, RgbaImage};

use super::{BLUE, RED, filter, folder};
use crate::support::{GREEN, assert_flat, glsl, wgsl};

#[test]
fn an_identity_filter_reproduces_the_input_exactly() {
    let folder = folder();
    folder.write("same.fs", r#"/*{ "INPUTS": [{ "NAME": "inputImage", "TYPE": "image" }] }*/ void main() { gl_FragColor = IMG_THIS_PIXEL(inputImage); }"#);
    folder.write(
        "same.wgsl",
        wgsl("return textureSample(iChannel0, iChannel0Sampler, P / iResolution.xy);"),
    );
    let noise = |x: u32, y: u32| {
        Rgba([1, 2, 3, 4].map(|seed| ((x * 7919 + y * 104_729 + seed).wrapping_mul(2_654_435_761) >> 13) as u16))
    };
    let deep = DynamicImage::from(ImageBuffer::from_fn(2531, 7, noise));
    let narrow = deep.crop_imm(0, 0, 1999, 7);
    for picture in [
        deep.to_rgb16().into(),
        deep.to_rgba8().into(),
        narrow.to_rgb8().into(),
        deep,
    ] {
        let picture: DynamicImage = picture;
        picture.save(folder.path("in.png")).unwrap();
        for shaders in [
            "same.glsl",
            "same.glsl --path compute",
            "same.wgsl --then same.fs --then same.wgsl",
        ] {
            folder
                .run(&format!("render {shaders} --input in.png -o out.png"))
                .succeeded();
            assert!(
                image::open(folder.path("out.png")).unwrap() == picture,
                "{shaders} on {:?}",
                picture.color()
            );
        }
    }
}

#[test]
fn the_input_is_bound_to_the_first_image_channel_in_any_dialect_and_is_clamped() {
    let folder = folder();
    RgbImage::from_fn(8, 4, |x, _| Rgb(if x < 4 { GREEN } else { RED }))
        .save(folder.path("in.png"))
        .unwrap();
    let left = "vec2(-0.2, 0.5)";
    for text in [
        glsl(&format!("O = texture(iChannel2, {left});")),
        format!(
            "#iChannel0 \"stock:bayer\"\n#iChannel1 \"stock:london\"\n{}",
            glsl(&format!("O = texture(iChannel1, {left}) + 0. * texture(iChannel0, P);"))
        ),
        format!(
            "#iChannel0 \"blue.png\"\n#iChannel3 \"input\"\n{}",
            glsl(&format!("O = texture(iChannel3, {left}) * texture(iChannel0, P).b;"))
        ),
        format!(
            "uniform sampler2D photo;\n{}",
            glsl(&format!("O = texture(photo, {left});"))
        ),
        format!(
            "uniform sampler2D u_tex0; uniform vec2 u_tex0Resolution; void main() {{ gl_FragColor = texture2D(u_tex0, {left}) * u_tex0Resolution.x / 8.; }}"
        ),
        format!(
            "uniform sampler2D photo; uniform float time; void main() {{ gl_FragColor = texture2D(photo, {left} + time); }}"
        ),
    ] {
        let run = folder
            .write("a.glsl", &text)
            .run("render a.glsl --input in.png -o out.png")
            .succeeded();
        assert!(!run.stderr.contains("nothing"), "{}", run.stderr);
        assert_flat(&folder.image("out.png"), GREEN, &text);
    }
    folder.write(
        "a.glsl",
        glsl("O = texture(iChannel0, P) + .2 * texture(iChannel1, P);"),
    );
    assert_flat(
        &filter(&folder, "a.glsl --texture blue.png --input red.png"),
        [255, 0, 51],
        "a texture comes after it",
    );
}

#[test]
fn an_input_keeps_its_aspect_ratio_at_another_size() {
    let folder = folder();
    let boxed = filter(&folder, "same.glsl --input red.png --size 16x16");
    assert_eq!([3, 4, 11, 12].map(|y| boxed[(0, y)].0), [[0; 3], RED, RED, [0; 3]]);
    assert_flat(
        &filter(&folder, "same.glsl --input red.png --size 16x16 --fit cover"),
        RED,
        "covered",
    );
    RgbImage::from_fn(60, 60, |x, _| Rgb([if x % 3 == 0 { 255 } else { 0 }; 3]))
        .save(folder.path("lines.png"))
        .unwrap();
    assert_flat(
        &filter(&folder, "same.glsl --input lines.png --size 10x10"),
        [85; 3],
        "the mean of fine lines",
    );
}

#[test]
fn a_photo_is_turned_upright_and_keeps_its_exif() {
    let folder = folder();
    // A little-endian EXIF block with two fields: the camera's make and the orientation.
    let exif = |orientation: u8| {
        [
            b"II*\0\x08\0\0\0\x02\0\x0f\x01\x02\0\x04\0\0\0Cam\0\x12\x01\x03\0\x01\0\0\0",
            &[orientation][..],
            &[0; 7],
        ]
        .concat()
    };
    let mut encoder = image::codecs::jpeg::JpegEncoder::new(std::fs::File::create(folder.path("in.jpg")).unwrap());
    encoder.set_exif_metadata(exif(6)).unwrap();
    encoder.encode_image(&folder.image("red.png")).unwrap();
    for name in ["out.jpg", "out.png"] {
        folder
            .run(&format!("render same.glsl --input in.jpg --metadata all -o {name}"))
            .succeeded();
        let mut decoder = image::ImageReader::open(folder.path(name))
            .unwrap()
            .into_decoder()
            .unwrap();
        assert_eq!(
            (decoder.dimensions(), decoder.exif_metadata().unwrap()),
            ((4, 8), Some(exif(1))),
            "{name}"
        );
    }
}

#[test]
fn a_chain_passes_floats_and_gives_each_shader_its_own_buffers() {
    let folder = folder();
    folder.write("up.glsl", glsl("O = 1000. * texture(iChannel0, P) - 7.;"));
    folder.write(
        "down.wgsl",
        wgsl("return (textureLoad(iChannel0, vec2i(P), 0) + 7.0) / 5000.0;"),
    );
    assert_flat(
        &filter(&folder, "up.glsl --input red.png --then down.wgsl"),
        [51, 0, 0],
        "floats",
    );
    folder.write(
        "sum.glsl",
        format!(
            "#iChannel1 \"self\"\n{}",
            glsl("O = .2 * texture(iChannel0, P) + texture(iChannel1, P);")
        ),
    );
    assert_flat(
        &filter(&folder, "sum.glsl --input blue.png --then sum.glsl --fps 1 --time 1"),
        [0, 0, 31],
        "0.04 and 0.08",
    );
}

#[test]
fn premultiplied_filtering_leaves_no_dark_rim() {
    let folder = folder();
    RgbaImage::from_fn(2, 1, |x, _| Rgba([[255, 255, 255, 255], [255, 0, 0, 0]][x as usize]))
        .save(folder.path("logo.png"))
        .unwrap();
    for (source, input) in [("logo.png", ""), ("input", "--input logo.png --size 2x1 --alpha=false")] {
        let over_white = glsl("vec4 t = texture(iChannel0, vec2(.5)); O = t + 1. - t.a;");
        folder.write(
            "a.glsl",
            format!("#iChannel0 \"{source}\"\n#iChannel0::Alpha \"Premultiplied\"\n{over_white}"),
        );
        assert_flat(&folder.render(&format!("a.glsl {input}")), [255; 3], source);
    }
}

#[test]
fn a_transition_runs_from_the_first_photo_to_the_second() {
    let folder = folder();
    let both = "fade.glsl --input red.png --input blue.png";
    folder
        .run(&format!("render {both} --duration 1 --fps 6 -o t/%d.png"))
        .succeeded();
    assert_eq!(folder.list("t").len(), 6);
    for (number, color) in [(0, RED), (1, [204, 0, 51]), (5, BLUE)] {
        assert_flat(&folder.image(&format!("t/{number}.png")), color, "a frame");
    }
    assert_flat(
        &filter(&folder, &format!("{both} --like t/1.png")),
        [204, 0, 51],
        "drawn again",
    );
    assert_flat(
        &filter(&folder, &format!("{both} --set progress=0.8 --time 9")),
        [51, 0, 204],
        "set",
    );

    let own = "#iChannel0 \"input\"\n#iChannel1 \"input2\"\nconst progress = 0.0; // [0, 1]\n";
    folder.write(
        "own.wgsl",
        own.to_owned()
            + &wgsl("return mix(textureLoad(iChannel0, vec2i(P), 0), textureLoad(iChannel1, vec2i(P), 0), progress);"),
    );
    assert_flat(
        &filter(&folder, "own.wgsl --input red.png --input blue.png --time 2"),
        BLUE,
        "our own",
    );
}

#[test]
fn a_transitions_uniforms_take_their_defaults_from_comments() {
    let folder = folder();
    folder.write(
        "a.glsl",
        "uniform float a, b; // = 0.2; // both\nuniform vec3 c /* = vec3(0, 1, 0) */;\nuniform bool on;//=true
        uniform sampler2D mask;\nfloat sum = a + b;
        vec4 transition(vec2 uv) { return vec4(sum, c.g * float(on), texture2D(mask, uv).b * ratio / 10.0, 1); }",
    );
    assert_flat(
        &filter(&folder, "a.glsl --input red.png --input red.png --texture blue.png"),
        [102, 255, 51],
        "defaults",
    );
    assert_flat(
        &filter(
            &folder,
            "a.glsl --input red.png --input red.png --input red.png --set a=0",
        ),
        [51, 255, 0],
        "set",
    );
}

#[test]
fn a_folder_job_continues_past_a_bad_file_and_compiles_once() {
    let folder = folder();
    folder
        .write("in/notes.txt", "")
        .write("in/.hidden.png", "")
        .write("in/bad.jpg", "no picture");
    for (name, width) in [("a.png", 3), ("a.bmp", 5), ("c %d.JPG", 8)] {
        RgbImage::from_pixel(width, 2, Rgb(RED))
            .save(folder.path("in").join(name))
            .unwrap();
    }
    let mut command = folder.command();
    let run = crate::support::Run::of(
        command
            .env("RUST_LOG", "halfshade=info")
            .args("render same.glsl --input in -o out".split(' ')),
    );
    let run = run.failed(1, "bad.jpg").failed(1, "1 of 4 files");
    assert_eq!(run.stderr.matches("built \"same\"").count(), 1, "{}", run.stderr);
    assert_eq!(folder.list("out"), ["a.bmp.png", "a.png", "c %d.JPG"]);
    assert_eq!(
        ["out/a.png", "out/a.bmp.png"].map(|name| folder.image(name).width()),
        [3, 5]
    );
    folder
        .run("render same.glsl --input in -o in/../in")
        .failed(1, "it is the folder given as --input");
}

#[test]
fn wrong_inputs_are_named_and_none_is_overwritten() {
    let folder = folder();
    folder
        .write("plain.glsl", glsl("O = vec4(1);"))
        .write("bad.png", "text");
    for (arguments, cause) in [
        ("plain.glsl --input red.png -o a.png", "plain.glsl reads no image"),
        (
            "same.glsl --input red.png --then plain.glsl -o a.png",
            "plain.glsl reads no image",
        ),
        (
            "same.glsl --input red.png --input blue.png -o a.png",
            "reads 1 image, but is given 2",
        ),
        ("fade.glsl --input red.png -o a.png", "needs two images"),
        ("same.glsl --input bad.png -o a.png", "cannot decode bad.png"),
        ("same.glsl --input gone.mp4 -o a.png", "no such file"),
        (
            "same.glsl --input %04d.png -o a.png",
            "no file has a name of that pattern",
        ),
        ("same.glsl --input red.png -o ./red.png", "it is given as --input"),
    ] {
        folder.run(&format!("render {arguments}")).failed(1, cause);
    }
}
