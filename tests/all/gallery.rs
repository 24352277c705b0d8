//! Every shader of the gallery, the starters and the tutorial renders without NaNs or exhausted ray marches.

use std::path::{Path, PathBuf};

use halfshade::{LoadOptions, Project};

use crate::library::{LANGUAGES, draw, list, read};
use crate::support::{floats, repository, shader_floats};

/// Canvas sizes and times to test: the first frame, a portrait canvas, and a wide one much later.
const SIZES_AND_TIMES: [([u32; 2], f64); 3] = [([96, 54], 0.0), ([37, 65], 2.5), ([120, 40], 47.0)];
/// The latest time, in seconds, at which a stateful pass is tested, because it has to render all earlier frames.
const MAX_TIME_WITH_STATE: f64 = 4.0;
/// The latest time, in seconds, at which a scene with storage is tested. Storage does not shrink with the canvas.
const MAX_TIME_WITH_STORAGE: f64 = 0.1;

fn scene_names() -> Vec<String> {
    read(&repository("shaders/gallery/order.txt"))
        .lines()
        .map(str::to_owned)
        .collect()
}

/// Returns the files of a scene in one language, with the entry file first.
fn files(name: &str, language: &str) -> Vec<PathBuf> {
    let scene = repository("shaders/gallery").join(name);
    let mut files = if scene.is_dir() {
        list(&scene)
    } else {
        vec![scene.with_extension(language)]
    };
    files.retain(|file| file.extension().unwrap() == language);
    files.sort_by_key(|file| file.file_stem().unwrap() != "image");
    files
}

/// Returns the source of a pass, changed to add 1e9 to red where a march ran out of steps, and to green where a clamp
/// hid a NaN.
fn with_errors_marked(source: &str, is_wgsl: bool) -> String {
    let main = if is_wgsl {
        "fn mainImage(pixel: vec2f) -> vec4f {
            let color = drawPass(pixel);
            let errors = vec4f(f32(hsRanOutOfSteps), f32(hsMetNan), 0.0, 0.0);
            return color + 1e9 * errors;
        }"
    } else {
        "void mainImage(out vec4 color, in vec2 pixel) {
            drawPass(color, pixel);
            color += 1e9 * vec4(hsRanOutOfSteps, hsMetNan, 0.0, 0.0);
        }"
    };
    format!(
        "{}\n#include <halfshade/debug>\n{main}\n",
        source.replace("mainImage", "drawPass")
    )
}

/// Asserts that a pass is not blank, and has no NaN and no exhausted march, at each size and time.
fn assert_renders_cleanly(file: &Path, sizes_and_times: &[([u32; 2], f64)]) {
    let source = with_errors_marked(&read(file), file.extension().unwrap() == "wgsl");
    let keeps_state = list(file.parent().unwrap())
        .iter()
        .any(|sibling| sibling.is_file() && read(sibling).contains("\"self\""));
    let siblings = if file.parent().unwrap().ends_with("gallery") {
        vec![file.to_owned()]
    } else {
        list(file.parent().unwrap())
    };
    let has_storage = siblings.iter().any(|sibling| read(sibling).contains("#iStorage"));
    for &(size, time) in sizes_and_times {
        let time = if keeps_state {
            time.min(MAX_TIME_WITH_STATE)
        } else {
            time
        };
        let time = if has_storage {
            time.min(MAX_TIME_WITH_STORAGE)
        } else {
            time
        };
        let pixels = draw(file, &source, size, time);
        let context = format!("{} at {size:?} and {time} s", file.display());
        let count = |predicate: fn(&&[f32; 4]) -> bool| pixels.iter().filter(predicate).count();
        assert_eq!(
            count(|pixel| pixel.iter().any(|value| !value.is_finite()) || pixel[1] > 1e8),
            0,
            "NaN in {context}"
        );
        assert_eq!(count(|pixel| pixel[0] > 1e8), 0, "exhausted marches in {context}");
        assert!(
            pixels.iter().any(|pixel| (pixel[0] - pixels[0][0]).abs() > 0.02),
            "{context} is blank"
        );
    }
}

#[test]
fn every_scene_is_listed_described_and_has_a_slider() {
    let mut listed = scene_names();
    listed.sort();
    let stem = |entry: &PathBuf| entry.file_stem().unwrap().to_string_lossy().into_owned();
    let mut present: Vec<_> = list(&repository("shaders/gallery"))
        .iter()
        .map(stem)
        .filter(|name| name != "order")
        .collect();
    present.sort();
    present.dedup();
    assert_eq!(listed, present);
    for name in &listed {
        let sources: Vec<_> = files(name, "glsl").iter().map(|file| read(file)).collect();
        let description = sources[0].lines().next().unwrap();
        assert!(
            description.starts_with("// ") && description.ends_with('.'),
            "{name} has no description"
        );
        assert!(
            sources.iter().any(|source| source.contains("; // [")),
            "{name} has no slider"
        );
    }
}

#[test]
fn glsl_and_wgsl_versions_have_the_same_files_comments_and_parameters() {
    for name in scene_names() {
        let [glsl, wgsl] = LANGUAGES.map(|language| {
            let comments = |file: &PathBuf| {
                let source = read(file).replace(&format!(".{language}"), "");
                let comments = source
                    .lines()
                    .filter_map(|line| Some(line.split_once("//")?.1.to_owned()));
                (file.with_extension(""), comments.collect::<Vec<_>>())
            };
            let project = Project::load(format!("gallery:{name}.{language}"), &LoadOptions::default()).unwrap();
            assert!(project.warnings().is_empty(), "{name}.{language} has warnings");
            (
                files(&name, language).iter().map(comments).collect::<Vec<_>>(),
                project.parameters(),
            )
        });
        assert_eq!(glsl, wgsl, "in {name}");
    }
}

#[test]
fn glsl_and_wgsl_versions_render_the_same_image() {
    for name in scene_names() {
        let [glsl, wgsl] =
            LANGUAGES.map(|language| shader_floats(format!("gallery:{name}.{language}"), [192, 108], 0.3));
        let is_same = |(a, b): &(&[f32; 4], &[f32; 4])| (0..3).all(|i| (a[i] - b[i]).abs() <= 0.01);
        let differing = glsl.len() - glsl.iter().zip(&wgsl).filter(is_same).count();
        println!("{name} differs in {differing} pixels");
        // Rounding may send a ray to the other side of an edge.
        assert!(differing <= glsl.len() / 1000, "{name} differs in {differing} pixels");
    }
}

#[test]
fn no_pass_of_any_scene_has_a_nan_or_an_exhausted_march() {
    // Both languages render the same image, so the sizes and times are split between them.
    for (language, sizes_and_times) in [("glsl", &SIZES_AND_TIMES[..2]), ("wgsl", &SIZES_AND_TIMES[2..])] {
        let all_files = scene_names().into_iter().flat_map(|name| files(&name, language));
        for file in all_files.filter(|file| read(file).contains("mainImage")) {
            assert_renders_cleanly(&file, sizes_and_times);
        }
    }
}

#[test]
fn the_path_tracer_counts_its_samples_and_its_noise_falls() {
    let file = repository("shaders/gallery/path-tracer/trace.glsl");
    let [first, early, late] = [0.0, 0.25, 4.0].map(|time| draw(&file, &read(&file), [48, 27], time));
    for (pixels, frames) in [(&first, 1.0), (&early, 16.0), (&late, 241.0)] {
        assert!(
            pixels.iter().all(|pixel| pixel[3] == 2.0 * frames),
            "the count after {frames} frames is wrong"
        );
    }
    let error = |pixels: &[[f32; 4]]| {
        pixels
            .iter()
            .zip(&late)
            .map(|(pixel, reference)| (pixel[1].min(1.0) - reference[1].min(1.0)).abs())
            .sum::<f32>()
    };
    // Sixteen times the samples leave a quarter of the noise, or somewhat more where rare paths are bright.
    assert!(
        error(&early) < 0.6 * error(&first),
        "the error went from {} to {}",
        error(&first),
        error(&early)
    );
}

#[test]
fn the_error_markers_detect_a_nan_and_an_exhausted_march() {
    let source = "#define HS_MARCH_STEPS 3\n#include <halfshade/color>\n#include <halfshade/march>
        vec2 hsScene(vec3 p) { return p.yy; }
        void mainImage(out vec4 color, in vec2 pixel) {
            HsHit hit = hsMarch(HsRay(vec3(1.0), vec3(1.0, 0.0, 0.0)), 9.0);
            color = hsDisplay(hsAces(hit.position / iTime), pixel);
        }";
    let [exhausted, nan, ..] = floats("faulty.glsl", &with_errors_marked(source, false), [1, 1], 0.0)[0];
    assert!(exhausted > 1e8 && nan > 1e8);
}

#[test]
fn starters_and_tutorial_steps_draw() {
    for file in list(&repository("shaders/starters"))
        .iter()
        .chain(&list(&repository("docs/tutorial")))
    {
        assert_renders_cleanly(file, &SIZES_AND_TIMES[..1]);
    }
}

#[test]
fn starters_draw_the_same_in_both_languages() {
    for name in [
        "shaders/starters/library",
        "shaders/starters/plain",
        "docs/tutorial/8-play",
    ] {
        let [glsl, wgsl] = ["glsl", "wgsl"].map(|language| {
            let file = repository(name).with_extension(language);
            draw(&file, &read(&file), [64, 36], 1.0)
        });
        let differing = glsl
            .iter()
            .zip(&wgsl)
            .filter(|(a, b)| (0..3).any(|i| (a[i] - b[i]).abs() > 0.02))
            .count();
        assert!(differing < glsl.len() / 100, "{name} differs in {differing} pixels");
    }
}

#[test]
fn the_tutorial_quotes_its_files_exactly_and_its_links_exist() {
    let tutorial = read(&repository("docs/tutorial.md"));
    let mut quoted = String::new();
    // Pieces alternate between prose and code. Code comes from the file that the prose last linked to.
    for (index, piece) in tutorial.split("```").enumerate() {
        if index % 2 == 0 {
            for link in piece.split("](").skip(1).filter_map(|rest| rest.split(')').next()) {
                let file = repository("docs").join(link);
                assert!(file.exists(), "the tutorial links to {link}, which is missing");
                if link.starts_with("tutorial/") {
                    quoted = read(&file);
                }
            }
        } else if let Some(code) = piece.strip_prefix("glsl").or(piece.strip_prefix("wgsl")) {
            let strip_whitespace = |text: &str| text.split_whitespace().collect::<String>();
            assert!(
                strip_whitespace(&quoted).contains(&strip_whitespace(code)),
                "this is not in its step's file:{code}"
            );
        }
    }
}

/// Draws the pass's view of how its shadows compare with ray-traced ones, on surfaces that face the sun.
fn assert_agrees_with_traced_shadows(pass: &str) {
    for (language, time) in [("glsl", 0.0), ("wgsl", 6.0)] {
        let file = repository("shaders/gallery").join(pass).with_extension(language);
        let source = read(&file).replace("VIEW = 0;", "VIEW = 1;");
        // One sample a pixel keeps each pixel in one class.
        let source = source.replace("hsAntialias(fragCoord, SAMPLES)", "hsPixel(fragCoord)");
        let pixels = draw(&file, &source, [480, 270], time);
        let count = |mapped: f32, traced: f32| {
            let matches = |pixel: &&[f32; 4]| {
                pixel
                    .iter()
                    .zip([mapped, traced, traced])
                    .all(|(a, b)| (a - b).abs() < 0.01)
            };
            pixels.iter().filter(matches).count() as f32
        };
        let lit = count(1.0, 1.0);
        let shadowed = count(0.0, 0.0);
        let differing = count(1.0, 0.0) + count(0.0, 1.0);
        let agreement = (lit + shadowed) / (lit + shadowed + differing);
        // Most of an image is lit, so a map with no shadows in it might pass the first measure, but not this one.
        let overlap = shadowed / (shadowed + differing);
        println!("{pass} at {time} s: {agreement} of pixels and {overlap} of shadows agree");
        assert!(
            lit + shadowed > pixels.len() as f32 / 3.0,
            "{pass} compares too few pixels"
        );
        assert!(
            agreement >= 0.97 && overlap >= 0.85,
            "{pass} at {time} s: {agreement} and {overlap}"
        );
    }
}

#[test]
fn the_shadow_map_agrees_with_traced_shadows() {
    assert_agrees_with_traced_shadows("shadow-map/image");
}

#[test]
fn the_shadow_mask_agrees_with_traced_shadows() {
    assert_agrees_with_traced_shadows("screen-space-shadows/shade");
}

#[test]
fn the_cascades_agree_with_traced_shadows() {
    assert_agrees_with_traced_shadows("cascades/image");
}

#[test]
fn depth_and_mask_passes_are_viewable_as_images() {
    let scenes = ["shadow-map", "screen-space-shadows", "cascades"];
    let passes = scenes
        .into_iter()
        .flat_map(|name| LANGUAGES.map(|language| files(name, language).split_off(1)))
        .flatten();
    for file in passes.filter(|file| read(file).contains("mainImage")) {
        let reds: Vec<_> = draw(&file, &read(&file), [96, 54], 0.0)
            .iter()
            .map(|pixel| pixel[0])
            .collect();
        let fraction = |low: f32, high: f32| {
            reds.iter().filter(|red| (low..=high).contains(*red)).count() as f32 / reds.len() as f32
        };
        assert!(fraction(0.0, 1.001) > 0.8, "{} is mostly clipped", file.display());
        assert!(
            fraction(0.0, 0.4) > 0.03 && fraction(0.55, 1.001) > 0.03,
            "{} has no contrast",
            file.display()
        );
    }
}

#[test]
fn the_music_scene_is_in_tune_and_never_clips() {
    // One sample a pixel: the first note in red, and samples from all over the loop in green and blue.
    let glsl_main = "void mainImage(out vec4 color, in vec2 pixel) {
        int index = int(pixel.x) + 105 * int(pixel.y);
        color = vec4(tune(index, 0.0).x, tune(67 * index, 0.0), 1.0);
    }";
    let wgsl_main = "fn mainImage(pixel: vec2f) -> vec4f {
        let index = i32(pixel.x) + 105 * i32(pixel.y);
        return vec4f(tune(index, 0.0).x, tune(67 * index, 0.0), 1.0);
    }";
    let [samples, wgsl_samples] = [("glsl", glsl_main), ("wgsl", wgsl_main)].map(|(language, main)| {
        let file = repository("shaders/gallery/music").with_extension(language);
        let source = read(&file)
            .replace("mainImage", "drawPass")
            .replace("mainSound", "tune")
            + main;
        draw(&file, &source, [105, 105], 0.0)
    });
    assert!(
        samples
            .as_flattened()
            .iter()
            .zip(wgsl_samples.as_flattened())
            .all(|(a, b)| (a - b).abs() < 0.01)
    );
    let loudest = samples
        .iter()
        .flat_map(|sample| &sample[..3])
        .fold(0.0, |most, value| value.abs().max(most));
    assert!((0.3..1.0).contains(&loudest), "the peak is {loudest}");

    let strength = |hertz: f32| {
        let phase = |index: usize| std::f32::consts::TAU * hertz * index as f32 / 44100.0;
        let sum = |wave: fn(f32) -> f32| {
            samples
                .iter()
                .enumerate()
                .map(|(i, s)| s[0] * wave(phase(i)))
                .sum::<f32>()
        };
        sum(f32::sin).hypot(sum(f32::cos))
    };
    // The first note is the A below middle C, and not a semitone above or below.
    assert!(strength(220.0) > 4.0 * strength(207.65).max(strength(233.08)));
}
