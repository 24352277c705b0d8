//! Applies a shader to every image and video in a folder, with one job per file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::error::{JobError, JobResult, usage_error};
use super::format::OutputFormat;
use super::listing::FolderListing;
use super::mark::has_mark;
use super::runner::JobRunner;
use super::{JobPlan, Observer, Request};
use crate::diagnostic::{Diagnostic, Error, ErrorKind, Result, printable};
use crate::disk::extension;
use crate::export::inputs::Inputs;
use crate::export::offline_renderer::Report;
use crate::export::output::{create_folders, unwritable_error};
use crate::export::video::{Container, VideoFormat};
use crate::media::{self, stock::MediaKind};

/// The extensions that a folder job can write. The first of each list is the default for its kind of input.
pub const OUTPUT_EXTENSIONS: OutputExtensions = OutputExtensions {
    image: &["png", "jpg", "jpeg", "exr"],
    video: &["mp4", "webm", "mov", "gif"],
};

pub struct OutputExtensions {
    pub image: &'static [&'static str],
    pub video: &'static [&'static str],
}

/// Filters each file in the folder `request.inputs[folder_index]`, and writes the results into `output_folder`.
///
/// `extensions` are the formats that the user wants for images and for videos. After each file, `file_done` receives
/// the output's path, with either notes for the user or the reason why the file failed. The other files are still
/// processed after such a failure, unless the shader itself is the cause. It is also a failure if the output's name is
/// taken by a file that halfshade did not write, unless the request allows overwriting.
pub fn export_folder(
    request: &Request,
    folder_index: usize,
    output_folder: &Path,
    extensions: &[String],
    observer: &dyn Observer,
    mut file_done: impl FnMut(&Path, Result<Vec<String>>),
) -> JobResult<()> {
    if request.inputs.iter().filter(|input| input.is_dir()).count() > 1 {
        return usage_error("only one --input can be a folder");
    }
    if names_a_file(output_folder) {
        return usage_error("with a folder as --input, -o names a folder too");
    }
    let input_folder = &request.inputs[folder_index];
    let listing = FolderListing::read(input_folder)?;
    let files = &listing.files;
    create_output_folder(output_folder, input_folder)?;
    if let Some(warning) = listing.skipped_warning(input_folder) {
        observer.warning(&warning);
    }

    let mut originals = Inputs::default();
    originals.add(files, "in the folder given as --input");
    let mut runner = JobRunner::new(request, observer);
    let mut input_paths = request.inputs.clone();
    let mut failure_count = 0;
    let wants_prores = extensions.iter().any(|wanted| wanted == "mov");

    for (files_done, name) in output_names(files, extensions).into_iter().enumerate() {
        let file = &files[files_done];
        input_paths[folder_index] = file.clone();
        let output = output_folder.join(name);
        let report = |share| observer.progress((files_done as f64 + share) / files.len() as f64);

        let result = match export_one_file(&mut runner, &input_paths, &output, &originals, wants_prores, &report) {
            Ok(notes) => Ok(notes),
            Err(JobError::Failed(error)) if is_caused_by_shader(&error) => return Err(error.into()),
            Err(JobError::Failed(error)) => Err(mention_file(error, file)),
            // Options can suit one file and not another, such as `--duration` for a video and a photo.
            Err(JobError::Usage(message)) => Err(mention_file(Error::new(message), file)),
        };
        if result.is_err() {
            failure_count += 1;
        }
        file_done(&output, result);
    }

    if failure_count > 0 {
        let message = format!("{failure_count} of {} files could not be done", files.len());
        return Err(Error::new(message).into());
    }
    Ok(())
}

/// Runs the job for one file of the folder. `originals` are all the folder's files, none of which may be overwritten.
/// Unless `wants_prores` is set, a MOV is written in a codec like that of its input.
fn export_one_file(
    runner: &mut JobRunner,
    input_paths: &[PathBuf],
    output: &Path,
    originals: &Inputs,
    wants_prores: bool,
    report: Report,
) -> JobResult<Vec<String>> {
    originals.protect_from(output)?;
    let mut format = match OutputFormat::from_path(output)? {
        // The name comes from the input, so a `%d` in it does not stand for a frame number.
        OutputFormat::Sequence { format, .. } => OutputFormat::Image(format),
        other => other,
    };
    if !runner.request.overwrite {
        protect_foreign_file(output, &format)?;
    }
    let plan = JobPlan::for_export(runner.request, input_paths, &format)?;
    if matches!(format, OutputFormat::Video(VideoFormat::Ffmpeg(Container::Mov)))
        && !wants_prores
        && suits_compact_mov(&plan)
    {
        format = OutputFormat::Video(VideoFormat::Ffmpeg(Container::CompactMov));
    }
    runner.run(plan, output, &format, report)
}

/// Returns whether the input videos of `plan` are compressed as a phone's are, and H.264 can hold the result. In
/// ProRes it would be many times their size.
fn suits_compact_mov(plan: &JobPlan) -> bool {
    const COMPACT_CODECS: [&str; 5] = ["hevc", "h264", "av1", "vp9", "mpeg4"];
    let cues = &plan.project.filter_state.cues;
    let mut videos = cues.iter().filter_map(|cue| cue.footage.video_file());
    let has_even_sides = plan.range.size.iter().all(|side| side.is_multiple_of(2));
    videos.all(|video| COMPACT_CODECS.contains(&video.format.codec.as_str())) && has_even_sides && !plan.encoding.alpha
}

/// Fails if there is something at `output` other than a file that halfshade wrote.
fn protect_foreign_file(output: &Path, format: &OutputFormat) -> Result<()> {
    let is_taken = output.symlink_metadata().is_ok();
    if !is_taken || has_mark(output, format) {
        return Ok(());
    }
    let message = format!("left {} alone: halfshade did not write it", output.display());
    let hint = "choose another folder, or add --overwrite to replace it";
    Err(Diagnostic::error(message).hint(hint).into())
}

/// Returns whether `output` is an existing file, or has a name that asks for one file or for stdout.
fn names_a_file(output: &Path) -> bool {
    if output.is_dir() {
        return false;
    }
    output.is_file() || output == "-" || OutputFormat::from_path(output).is_ok()
}

fn create_output_folder(output_folder: &Path, input_folder: &Path) -> Result<()> {
    create_folders(output_folder).map_err(|cause| unwritable_error(output_folder, &cause))?;
    if same_file::is_same_file(input_folder, output_folder).unwrap_or(false) {
        let cause = "it is the folder given as --input; choose another";
        return Err(Error::file("write into", output_folder, cause));
    }
    Ok(())
}

/// Returns whether `error` comes from the shader, so that every other file would fail in the same way.
fn is_caused_by_shader(error: &Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::Shader | ErrorKind::Parameter | ErrorKind::EndlessLoop
    )
}

/// Returns `error` with a first line that names `file`, unless the error already names it.
fn mention_file(error: Error, file: &Path) -> Error {
    let name = file.display().to_string();
    if error.to_string().contains(&printable(&name)) {
        return error;
    }
    let mut diagnostics = vec![Diagnostic::error(format!("cannot work on {name}"))];
    diagnostics.extend_from_slice(error.diagnostics());
    diagnostics.into_iter().collect()
}

/// Returns a distinct output name for each of `files`.
///
/// A file keeps its name if its format does not change. Otherwise its extension is replaced, unless that name is taken.
/// Then the new extension is appended: beside `a.png`, `a.tif` becomes `a.tif.png`.
fn output_names(files: &[PathBuf], wanted_extensions: &[String]) -> Vec<PathBuf> {
    let own_name = |file: &Path| PathBuf::from(file.file_name().unwrap_or_default());
    // Many file systems ignore case, so names are compared in lower case.
    let lower_case = |name: &Path| name.to_string_lossy().to_lowercase();

    let mut taken_names = HashSet::new();
    for file in files {
        if new_extension(file, wanted_extensions).is_none() {
            taken_names.insert(lower_case(&own_name(file)));
        }
    }

    let mut names = Vec::new();
    for file in files {
        let mut name = own_name(file);
        if let Some(new_extension) = new_extension(file, wanted_extensions) {
            let mut lengthened_name = name.clone();
            name.set_extension(new_extension);
            while !taken_names.insert(lower_case(&name)) {
                lengthened_name.as_mut_os_string().push(format!(".{new_extension}"));
                name = lengthened_name.clone();
            }
        }
        names.push(name);
    }
    names
}

/// Returns the extension for the output of `file`, or `None` if the file keeps its own.
///
/// The last of `wanted_extensions` that suits the kind of file is used. With none, the file keeps its format if
/// halfshade can write it. An animated image becomes a GIF, which also has alpha and any size, and needs no ffmpeg.
fn new_extension<'a>(file: &Path, wanted_extensions: &'a [String]) -> Option<&'a str> {
    let is_animation = media::is_animation(file);
    let writable = if is_animation || media::kind_from_extension(file) == MediaKind::Video {
        OUTPUT_EXTENSIONS.video
    } else {
        OUTPUT_EXTENSIONS.image
    };
    let own = extension(file);
    let wanted = wanted_extensions
        .iter()
        .rfind(|wanted| writable.contains(&wanted.as_str()));
    match wanted {
        Some(wanted) if *wanted == own => None,
        Some(wanted) => Some(wanted),
        None if writable.contains(&own.as_str()) => None,
        None if is_animation => Some("gif"),
        None => Some(writable[0]),
    }
}
