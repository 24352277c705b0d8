//! The checks of the self-test: each case in `tests/cases` on both draw paths, and a few gallery scenes to time.

use std::path::PathBuf;
use std::time::Instant;

use include_dir::{Dir, File, include_dir};

use crate::cli::bench::frames::BenchFrames;
use crate::cli::bench::median_frame_time;
use crate::cli::options::DEFAULT_MEASUREMENT_TIME;
use crate::diagnostic::{Error, Result};
use crate::{DrawPath, Gpu, LoadOptions, Picture, Pixels, Project, Renderer, Scene, SceneOptions, Timeline};

/// Each of these shaders checks one rule of how a browser runs a shader, and is pure green if the rule is followed.
static CASES: Dir = include_dir!("$CARGO_MANIFEST_DIR/tests/cases");
const GREEN: [u8; 3] = [0, 255, 0];

// The size, time and date at which the cases expect to be drawn.
const CASE_SIZE: [u32; 2] = [128, 72];
const CASE_TIME: f64 = 2.5;
const CASE_TIMELINE: Timeline = Timeline {
    fps: 2.0,
    date: jiff::civil::datetime(2025, 6, 15, 12, 30, 0, 0),
    mouse: None,
};

/// The timed scenes: a light ray march, a heavy one, a chain of buffers, and compute passes with storage.
const SCENES: [&str; 4] = [
    "gallery:first-light",
    "gallery:showcase",
    "gallery:bloom",
    "gallery:slime",
];
const SCENE_SIZE: [u32; 2] = [1920, 1080];
/// The size of the scenes on a software driver, where a full-size frame takes seconds.
const SOFTWARE_SCENE_SIZE: [u32; 2] = [480, 270];

pub enum Check {
    Case {
        file: &'static File<'static>,
        path: DrawPath,
    },
    Scene(&'static str),
}

impl Check {
    /// Returns all checks, in the order in which they run.
    pub fn all() -> Vec<Self> {
        let mut checks = Vec::new();
        for path in [DrawPath::Fragment, DrawPath::Compute] {
            checks.extend(CASES.files().map(|file| Self::Case { file, path }));
        }
        checks.extend(SCENES.map(Self::Scene));
        checks
    }

    /// Returns the check's name, such as "cases/frag_coord.glsl, compute path" or "gallery:bloom".
    pub fn name(&self) -> String {
        match self {
            Self::Case { file, path } => {
                let path_name = if *path == DrawPath::Compute {
                    "compute"
                } else {
                    "fragment"
                };
                format!("cases/{}, {path_name} path", file.path().display())
            }
            Self::Scene(name) => (*name).to_owned(),
        }
    }

    /// Runs the check on `gpu`. A scene returns a description of its times.
    pub fn run(&self, gpu: &Gpu) -> Result<Option<String>> {
        match self {
            Self::Case { file, path } => {
                require_green(&draw_case(gpu, file, *path)?)?;
                Ok(None)
            }
            Self::Scene(name) => time_scene(gpu, name).map(Some),
        }
    }
}

fn draw_case(gpu: &Gpu, file: &File, path: DrawPath) -> Result<Picture> {
    // The case is loaded like an editor's unsaved file, in a folder that does not exist, so no file affects it.
    let shader = PathBuf::from("halfshade's built-in cases").join(file.path());
    let text = String::from_utf8_lossy(file.contents()).into_owned();
    let load_options = LoadOptions {
        unsaved: [(shader.clone(), text)].into(),
        ..LoadOptions::default()
    };
    let scene_options = SceneOptions {
        path,
        ..SceneOptions::default()
    };
    let scene = Scene::build(gpu, Project::load(&shader, &load_options)?, &scene_options)?;
    let mut renderer = Renderer::new(scene, CASE_SIZE)?;
    renderer.play_to(&CASE_TIMELINE, CASE_TIMELINE.number_at(CASE_TIME))?;
    renderer.picture()
}

/// Fails unless every pixel is green. The error counts the other pixels, and gives the colour of the first.
fn require_green(picture: &Picture) -> Result<()> {
    let Pixels::Bytes(bytes) = &picture.pixels else {
        return Err(Error::new("the picture has floats instead of bytes"));
    };
    let (pixels, _) = bytes.as_chunks::<4>();
    let wrong: Vec<_> = pixels.iter().filter(|pixel| pixel[..3] != GREEN).collect();
    match wrong.first() {
        None => Ok(()),
        Some([red, green, blue, _]) => Err(Error::new(format!(
            "{} of {} pixels are not green; the first is #{red:02x}{green:02x}{blue:02x}",
            wrong.len(),
            pixels.len()
        ))),
    }
}

/// Measures a gallery scene as `bench` does, and describes the result.
fn time_scene(gpu: &Gpu, name: &str) -> Result<String> {
    let start = Instant::now();
    let project = Project::load(name, &LoadOptions::default())?;
    let scene = Scene::build(gpu, project, &SceneOptions::default())?;
    let build_ms = start.elapsed().as_millis();
    let path = scene.plan().draw_path_name().to_owned();

    let size = if gpu.is_software() {
        SOFTWARE_SCENE_SIZE
    } else {
        SCENE_SIZE
    };
    let mut frames = BenchFrames::new(scene.plan(), Timeline::default(), DEFAULT_MEASUREMENT_TIME);
    let mut renderer = Renderer::new(scene, size)?;
    let frame_ms = median_frame_time(&mut renderer, &mut frames)?.as_secs_f64() * 1000.0;
    let [width, height] = size;
    Ok(format!(
        "{frame_ms:.3} ms per frame at {width}x{height}, {path} path, built in {build_ms} ms"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_pixel_that_is_almost_green_fails_a_case() {
        let check = |last_green: u8| {
            require_green(&Picture {
                size: [2, 1],
                pixels: Pixels::Bytes(vec![0, 255, 0, 0, 0, last_green, 0, 255]),
            })
        };
        assert_eq!(check(255), Ok(()));
        let expected = "1 of 2 pixels are not green; the first is #00fe00";
        assert_eq!(check(254), Err(Error::new(expected)));
    }
}
