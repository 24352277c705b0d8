//! The worker process that renders thumbnails.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use image::ExtendedColorType;
use image::codecs::jpeg::JpegEncoder;

use super::request::{Dependency, Reply, Request, Subject, THUMBNAIL_SIZE};
use crate::diagnostic::{Error, Result};
use crate::formats::gallery_name;
use crate::workers::{self, Server};
use crate::{DrawPath, Gpu, Pixels, Project, Renderer, Scene, SceneOptions, Timeline};

/// The first argument of a thumbnail worker. A second one names the adapter.
pub const THUMBNAIL_WORKER_ARGUMENT: &str = "--halfshade-thumbnail-process";

/// The time that a thumbnail shows, in seconds. Many shaders start from black.
const SHOWN_TIME: f64 = 2.5;
/// How long a shader that keeps state is played on its way to [`SHOWN_TIME`]. A slower one shows an earlier frame.
const MAX_PLAY_TIME: Duration = Duration::from_secs(3);
const JPEG_QUALITY: u8 = 90;

/// Returns the command that starts a worker on the adapter with this name.
pub fn command(adapter: Option<&str>) -> Command {
    let mut command = workers::this_program();
    command.arg(THUMBNAIL_WORKER_ARGUMENT).args(adapter);
    command.stderr(Stdio::null());
    command
}

/// Renders the thumbnails that the parent process asks for, until it closes standard input.
pub fn run_thumbnail_worker(adapter: Option<&str>) -> ! {
    workers::move_to_background();
    let open_gpu = || Gpu::new(adapter);
    Server::<Request, Reply>::run(open_gpu, |gpu, request, server| {
        let (project, dependencies) = load(&request, server);
        let jpeg = project.and_then(|project| {
            if gpu.is_lost() {
                *gpu = open_gpu()?;
            }
            encode(&render(gpu, project)?)
        });
        let outcome = match jpeg {
            Ok(jpeg) => Ok(BASE64_STANDARD.encode(jpeg)),
            Err(error) => Err(summarize(&error)),
        };
        Reply {
            dependencies,
            outcome: Some(outcome),
        }
    })
}

/// Loads the shader of `request`, and returns it with its dependencies. The parent is told of each dependency as early
/// as possible, so that it can remember a hang or a crash for only as long as those files stay the same.
fn load(request: &Request, server: &Server<Request, Reply>) -> (Result<Project>, Vec<Dependency>) {
    let path = match &request.subject {
        Subject::Path(path) => path.as_path(),
        Subject::Source { file_name, text } => return (Project::from_source(file_name, text), Vec::new()),
    };
    let report = |dependencies: Vec<Dependency>| {
        server.send_partial_reply(Reply {
            dependencies,
            outcome: None,
        });
    };
    if gallery_name(path).is_none() {
        report(vec![Dependency::current(path)]);
    }
    let (project, files) = Project::load_watched(path, &request.folders.load_options());
    let dependencies: Vec<_> = files.iter().map(|(file, stamp)| Dependency::new(file, stamp)).collect();
    report(dependencies.clone());
    (project, dependencies)
}

/// Renders `project`, and returns its pixels as RGB with the top row first.
fn render(gpu: &Gpu, project: Project) -> Result<Vec<u8>> {
    let options = SceneOptions {
        // Measuring which path is faster would take longer than a thumbnail does.
        path: DrawPath::Fragment,
        // A shader that the user has only seen in a list never gets the microphone or a camera.
        allowed: Vec::new(),
        ..SceneOptions::default()
    };
    let mut renderer = Renderer::new(Scene::build(gpu, project, &options)?, THUMBNAIL_SIZE)?;
    let timeline = Timeline::default();
    let last_frame = timeline.number_at(SHOWN_TIME);
    let mut first_frame_end = None;
    for number in renderer.first_frame_to_draw(&timeline.frame(last_frame))..=last_frame {
        renderer.draw(&timeline.frame(number))?;
        renderer.finish()?;
        // The first frame does not count, because a driver may compile the shader during it.
        if first_frame_end.get_or_insert_with(Instant::now).elapsed() > MAX_PLAY_TIME {
            break;
        }
    }
    let Pixels::Bytes(rgba) = renderer.picture()?.pixels else {
        return Err(Error::new("the image does not have 8 bits per component"));
    };
    Ok(rgba.chunks_exact(4).flat_map(|pixel| &pixel[..3]).copied().collect())
}

/// Encodes the RGB pixels of a thumbnail as a JPEG file.
pub fn encode(rgb: &[u8]) -> Result<Vec<u8>> {
    let [width, height] = THUMBNAIL_SIZE;
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY)
        .encode(rgb, width, height, ExtendedColorType::Rgb8)
        .map_err(|cause| Error::new(format!("cannot encode the thumbnail: {cause}")))?;
    Ok(jpeg)
}

/// Returns the first message of `error`, followed by the name of its file and its line.
fn summarize(error: &Error) -> String {
    let Some(first) = error.diagnostics().first() else {
        return error.to_string();
    };
    let Some(location) = &first.location else {
        return first.message.clone();
    };
    let file_name = Path::new(&location.file).file_name().unwrap_or_default();
    format!("{} ({}:{})", first.message, file_name.display(), location.line)
}
