//! Adaptive shading: which pixels it shades, and how close its picture is to the exact one.

use image::RgbImage;

use crate::support::{Folder, Run, glsl, wgsl};

/// Neither side is a multiple of a block of pixels, so the borders are tested too.
const SIZE: &str = "--size 251x187";
const PIXEL_COUNT: f64 = 251.0 * 187.0;
const PATHS: [&str; 2] = ["fragment", "compute"];

/// The statements of a GLSL shader that set `O` to a smooth background behind a disc with a hard edge.
const DISC: &str = "vec2 p = P / iResolution.y;
    O = vec4(.5 + .4 * sin(6. * p.xyx + vec3(0, 1, 2) + iTime), 1);
    if (length(p - .5) < .3) O.rgb = 1. - O.gbr;";

/// Returns a GLSL shader with this body and a loop of unknown length, so that it does not count as cheap.
fn slow_glsl(body: &str) -> String {
    glsl(&format!("{body} for (float i = 0.; i < iMouse.x; i++) O = sin(O);"))
}

fn folder_with(shader: &str) -> Folder {
    let folder = Folder::new();
    folder.write("a.glsl", shader);
    folder
}

/// One frame, rendered once with full shading and once with adaptive shading.
struct Comparison {
    full: RgbImage,
    adaptive: RgbImage,
    /// The pixels that were listed for shading, as a multiple of [`PIXEL_COUNT`].
    listed_share: f64,
}

impl Comparison {
    /// Renders with `arguments`. Only a frame that is drawn in tiles logs its work lists, as the first two always are.
    fn of(folder: &Folder, arguments: &str) -> Self {
        let mut command = folder.command();
        command.env("RUST_LOG", "halfshade::render::adaptive=debug");
        command.args(format!("render {arguments} --shading adaptive -o adaptive.png").split_whitespace());
        let log = Run::of(&mut command).succeeded().stderr;
        let pixels_in = |line: &str| {
            line.split_once("the work list has ")?
                .1
                .split(' ')
                .next()?
                .parse::<f64>()
                .ok()
        };
        Self {
            full: folder.render(arguments),
            adaptive: folder.image("adaptive.png"),
            listed_share: log.lines().filter_map(pixels_in).sum::<f64>() / PIXEL_COUNT,
        }
    }

    #[track_caller]
    fn assert_close(&self, min_psnr: f64, context: &str) {
        let psnr = psnr(&self.full, &self.adaptive);
        assert!(psnr >= min_psnr, "{context}: {psnr:.1} dB");
    }

    #[track_caller]
    fn assert_saves_work(&self, max_share: f64, context: &str) {
        let share = self.listed_share;
        assert!(share > 0.06 && share < max_share, "{context}: {share:.2} of the pixels");
    }
}

/// Returns the peak signal-to-noise ratio in decibels, which is infinite for equal images.
fn psnr(a: &RgbImage, b: &RgbImage) -> f64 {
    let squared_error = |(a, b): (&u8, &u8)| f64::from(a.abs_diff(*b)).powi(2);
    let total: f64 = a.iter().zip(b.iter()).map(squared_error).sum();
    10.0 * (255.0 * 255.0 * a.len() as f64 / total).log10()
}

#[test]
fn smooth_areas_are_interpolated_and_edges_stay_sharp() {
    let folder = folder_with(&slow_glsl(DISC));
    folder.write(
        "a.wgsl",
        wgsl(
            "let p = P / iResolution.y;
            var color = 0.5 + 0.4 * sin(6.0 * p.xyx + vec3f(0, 1, 2));
            if length(p - 0.5) < 0.3 { color = 1.0 - color.gbr; }
            for (var i = 0.0; i < iMouse.x; i += 1.0) { color = sin(color); }
            return vec4f(color, 1);",
        ),
    );
    for (shader, path) in [("a.glsl", "fragment"), ("a.glsl", "compute"), ("a.wgsl", "fragment")] {
        let comparison = Comparison::of(&folder, &format!("{shader} {SIZE} --path {path}"));
        comparison.assert_close(46.0, path);
        comparison.assert_saves_work(0.2, path);
    }
}

#[test]
fn derivatives_and_mip_levels_are_those_of_full_shading() {
    // A derivative across the wrong pair of pixels would be several times too large.
    let shader = "#iChannel0 \"stock:rgba-noise-medium\"\n#iChannel0::MinFilter \"LinearMipMapLinear\"\n".to_owned()
        + &slow_glsl(
            "O = vec4(dFdx(P.x * P.x) / 600., fwidth(P.y) / 2., 0, 1);
            O.b = texture(iChannel0, P / 8.).r + texture(iChannel0, P / 9000.).g / 4.;",
        );
    let folder = folder_with(&shader);
    for path in PATHS {
        let comparison = Comparison::of(&folder, &format!("a.glsl {SIZE} --path {path}"));
        comparison.assert_close(40.0, path);
        comparison.assert_saves_work(0.9, path);
    }
}

#[test]
fn a_discarded_pixel_keeps_its_last_colour() {
    let folder = folder_with(&slow_glsl(&format!("if (iFrame > 0 && P.x < 100.) discard; {DISC}")));
    for path in PATHS {
        Comparison::of(&folder, &format!("a.glsl {SIZE} --path {path} --time 1 --fps 2")).assert_close(44.0, path);
    }
}

#[test]
fn a_feedback_buffer_stays_exact() {
    // The buffer's checkerboard is too faint to be noticed, so interpolation would erase it before the image amplifies
    // it.
    let buffer = "O = texelFetch(iChannel0, ivec2(P), 0) + mod(P.x + P.y, 2.) * 1e-4;";
    let image = "O = vec4(texelFetch(iChannel0, ivec2(5, 5), 0).x * 1e3 * P.x / iResolution.x);";
    let folder = folder_with(&format!("#iChannel0 \"b.glsl\"\n{}", slow_glsl(image)));
    folder.write("b.glsl", format!("#iChannel0 \"self\"\n{}", slow_glsl(buffer)));
    let comparison = Comparison::of(&folder, &format!("a.glsl {SIZE} --time 1 --fps 8"));
    assert!(comparison.full.get_pixel(250, 0)[0] > 200);
    comparison.assert_close(50.0, "feedback");
    comparison.assert_saves_work(2.0, "feedback");
}

#[test]
fn an_image_that_reads_its_last_frame_stays_exact() {
    let body = "O = texelFetch(iChannel0, ivec2(P), 0) + mod(P.x + P.y, 2.) * .004;";
    let folder = folder_with(&format!("#iChannel0 \"self\"\n{}", slow_glsl(body)));
    let comparison = Comparison::of(&folder, &format!("a.glsl {SIZE} --time 1 --fps 8"));
    assert!(comparison.adaptive == comparison.full);
}

#[test]
fn patterns_that_look_smooth_on_the_coarse_grid_are_found() {
    for pattern in ["mod(P.y, 2.)", "mod(P.x, 2.)", "mod(P.y, 4.) / 2."] {
        let folder = folder_with(&slow_glsl(&format!("O = vec4(.2 + .1 * {pattern});")));
        Comparison::of(&folder, &format!("a.glsl {SIZE}")).assert_close(55.0, pattern);
    }
}

#[test]
fn a_hairline_on_a_plain_background_is_found_between_the_grid_points() {
    let folder = folder_with(&slow_glsl("O = vec4(abs(P.x - .17 * P.y - 35.) < .5);"));
    let comparison = Comparison::of(&folder, &format!("a.glsl {SIZE}"));
    let lit_count = |image: &RgbImage| image.pixels().filter(|pixel| pixel[0] > 200).count();
    let [full, adaptive] = [&comparison.full, &comparison.adaptive].map(lit_count);
    assert!(adaptive * 100 >= full * 90, "{adaptive} of {full} pixels");
    comparison.assert_saves_work(0.5, "a hairline");
}

#[test]
fn noise_and_cheap_shaders_have_every_pixel_shaded() {
    let noise =
        "uvec2 h = uvec2(P) * uvec2(2654435761u, 2246822519u); h.x ^= h.y; h.x = (h.x ^ h.x >> 15) * 3266489917u;
        O = vec4(h.x >> 24, h.x >> 16 & 255u, h.x >> 8 & 255u, 255) / 255.;";
    let comparison = Comparison::of(&folder_with(&slow_glsl(noise)), &format!("a.glsl {SIZE}"));
    assert!(comparison.adaptive == comparison.full);

    let comparison = Comparison::of(&folder_with(&glsl(DISC)), &format!("a.glsl {SIZE}"));
    assert!(comparison.adaptive == comparison.full);
    assert_eq!(comparison.listed_share, 0.0);
}

#[test]
fn tiny_and_thin_canvases_are_covered_completely() {
    for body in ["O = vec4(.2, .4, .6, 1);", "O = vec4(.2, .4, .6 * dFdx(P.x), 1);"] {
        let folder = folder_with(&slow_glsl(body));
        for size in ["1x1", "3x70", "70x2", "33x33"] {
            let comparison = Comparison::of(&folder, &format!("a.glsl --size {size}"));
            assert!(comparison.adaptive == comparison.full, "{size}: {body}");
        }
    }
}

#[test]
fn a_range_of_frames_equals_those_frames_of_a_whole_run() {
    let folder = folder_with(&slow_glsl(DISC));
    for (frames, name) in [("0..12", "whole"), ("10..12", "range")] {
        let render = format!("render a.glsl {SIZE} --shading adaptive --frames {frames} -o {name}%d.png");
        folder.run(&render).succeeded();
    }
    for number in [10, 11] {
        assert!(folder.image(&format!("whole{number}.png")) == folder.image(&format!("range{number}.png")));
    }
}

#[test]
fn the_loop_guard_reports_an_endless_loop() {
    let folder = folder_with(&glsl("O = vec4(1); while (iTime >= 0.) O = sin(O + P.x);"));
    for path in PATHS {
        let render = format!("render a.glsl --size 32x32 --shading adaptive --path {path} -o a.png");
        folder.run(&render).failed(1, "a.glsl:1:");
    }
}

#[test]
fn other_gpus_give_the_same_picture() {
    let folder = folder_with(&slow_glsl(&format!("{DISC} O.b = fwidth(p.x * p.x) * 50.;")));
    let expected = folder.render(&format!("a.glsl {SIZE} --shading adaptive"));
    for faults in ["no-features,default-limits,dirty-memory", "fxc", "kills=3"] {
        let render = format!("render a.glsl {SIZE} --shading adaptive -o other.png");
        folder.run_with_faults(faults, &render).succeeded();
        assert!(psnr(&expected, &folder.image("other.png")) > 55.0, "{faults}");
    }
}

#[test]
fn a_nan_does_not_spread_and_bright_colours_keep_their_precision() {
    let body = "O = vec4(50. + 40. * sin(P.xyx / 30.), 1); if (ivec2(P) == ivec2(64)) O.r = intBitsToFloat(-1);";
    let folder = folder_with(&slow_glsl(body));
    let [full, adaptive] = ["full", "adaptive"].map(|shading| {
        let render = format!("render a.glsl {SIZE} --shading {shading} -o {shading}.exr");
        folder.run(&render).succeeded();
        image::open(folder.path(&format!("{shading}.exr")))
            .unwrap()
            .into_rgb32f()
    });
    for (exact, interpolated) in full.iter().zip(adaptive.iter()) {
        let is_close = (exact - interpolated).abs() <= 0.02 * exact.abs();
        assert!(is_close || exact.is_nan(), "{interpolated} instead of {exact}");
    }
}

#[test]
fn an_edge_in_alpha_is_shaded_only_if_the_output_keeps_alpha() {
    let folder = folder_with(&slow_glsl("O = vec4(1, 1, 1, length(P - 90.) < 70.);"));
    let opaque = Comparison::of(&folder, &format!("a.glsl {SIZE}"));
    let transparent = Comparison::of(&folder, &format!("a.glsl {SIZE} --alpha"));
    assert!(opaque.listed_share < transparent.listed_share);
    let [full, adaptive] = ["rendered.png", "adaptive.png"].map(|name| image::open(folder.path(name)).unwrap());
    let pixels = std::iter::zip(full.as_bytes(), adaptive.as_bytes());
    assert!(pixels.filter(|(exact, interpolated)| exact != interpolated).count() < 8);
}

#[test]
fn later_samples_go_only_to_the_edges() {
    let folder = folder_with(&slow_glsl(DISC));
    for path in PATHS {
        let comparison = Comparison::of(&folder, &format!("a.glsl {SIZE} --path {path} --samples 64"));
        comparison.assert_close(50.0, path);
        let single_sample = folder.render(&format!("a.glsl {SIZE} --path {path}"));
        assert!(psnr(&comparison.full, &single_sample) < 42.0);
    }
}

#[test]
fn tiles_and_motion_blur_work_with_adaptive_shading() {
    let folder = folder_with(&slow_glsl(DISC));
    for options in [
        "--tile 100",
        "--tile 100 --samples 16",
        "--shutter 1 --samples 4 --fps 4",
    ] {
        Comparison::of(&folder, &format!("a.glsl {SIZE} {options}")).assert_close(45.0, options);
    }
}
