//! `halfshade render` exports images, video and audio, and prints measurements of a frame.
//!
//! This folder parses and validates the command's arguments, and prints the results. The rendering is done by
//! [`crate::export::job`]. Start at [`Render::run`]. `arguments.rs` declares the options and turns them into a request,
//! `pixel.rs` and `origins.rs` print measurements of one frame, and `console.rs` shows warnings and the progress bar.

mod arguments;
mod console;
mod origins;
mod pixel;

use std::collections::HashSet;
use std::path::Path;

pub use self::arguments::Render;
use self::console::Console;
use super::error::{CommandError, CommandResult};
use crate::diagnostic::Result;
use crate::export::job::{self, JobError, JobPlan, Request};
use crate::{Renderer, interrupt, terminal};

impl From<JobError> for CommandError {
    fn from(error: JobError) -> Self {
        match error {
            JobError::Usage(message) => Self::Usage(message),
            JobError::Failed(error) => Self::Failed(error),
        }
    }
}

impl Render {
    /// Prints the measurements that the options ask for, and then writes the output, if there is one.
    pub(super) fn run(self) -> CommandResult {
        if let Some(pixel) = self.debugging.pixel {
            self.print_pixel(pixel)?;
        } else if self.json || self.output.is_none() {
            self.print_nan_origins()?;
        }
        match &self.output {
            Some(output) => self.export(output),
            None => Ok(()),
        }
    }

    /// Renders to `output`, which is a folder if an `--input` is one. Ctrl+C removes any unfinished files.
    fn export(&self, output: &Path) -> CommandResult {
        let console = Console::new();
        let console_on_signal = console.clone();
        interrupt::exit_on_signal(move || console_on_signal.clear_progress());
        let request = self.export_request();
        match request.input_folder_index() {
            Some(folder_index) => self.export_folder(&request, folder_index, output, &console),
            None => self.export_file(&request, output, &console),
        }
    }

    /// Exports one file or image sequence, and prints its notes. Also prints its path, unless stdout has other data.
    fn export_file(&self, request: &Request, output: &Path, console: &Console) -> CommandResult {
        if !self.format.is_empty() {
            let message = "--format is for a folder as --input; otherwise -o names the format";
            return Err(CommandError::Usage(message.into()));
        }
        let result = job::export_file(request, output, console);
        console.clear_progress();
        for note in result? {
            terminal::print_notice(note);
        }
        let stdout_has_data = output == "-" || self.debugging.pixel.is_some() || self.json;
        if !stdout_has_data {
            terminal::print_written_path(output);
        }
        Ok(())
    }

    /// Filters every file of an input folder into the folder `output`, and prints each file's path or its error.
    /// `folder_index` is the position of the input folder among the `--input` options.
    fn export_folder(&self, request: &Request, folder_index: usize, output: &Path, console: &Console) -> CommandResult {
        // Most notes are the same for every file, so each is printed only once.
        let mut printed_notes = HashSet::new();
        let print_result = |path: &Path, result: Result<Vec<String>>| {
            console.suspend_progress(|| match result {
                Ok(notes) => {
                    for note in notes {
                        if printed_notes.insert(note.clone()) {
                            terminal::print_notice(note);
                        }
                    }
                    terminal::print_written_path(path);
                }
                Err(error) => terminal::print_notice(error),
            });
        };
        let result = job::export_folder(request, folder_index, output, &self.format, console, print_result);
        console.clear_progress();
        Ok(result?)
    }

    /// Renders the one frame that the options select, and returns the renderer so that the frame's values can be read.
    ///
    /// For a shader that keeps state, `on_earlier_frame` is called with the number of each frame that is rendered on
    /// the way. `option` is the option that asked for the measurement, which usage errors name.
    fn render_for_measurement(
        &self,
        option: &str,
        on_earlier_frame: impl FnMut(&mut Renderer, u32) -> Result<()>,
    ) -> Result<Renderer, CommandError> {
        let request = self.request();
        let plan = JobPlan::for_measurement(&request)?;
        self.check_measurement(&request, &plan, option)
            .map_err(CommandError::Usage)?;
        Ok(job::render_for_measurement(
            &request,
            plan,
            &Console::new(),
            on_earlier_frame,
        )?)
    }

    /// Returns a usage error if the options do not allow a measurement, which needs a single frame with one sample per
    /// pixel, a `--pixel` inside the canvas, and stdout to itself. `option` is the option that the error names.
    fn check_measurement(&self, request: &Request, plan: &JobPlan, option: &str) -> Result<(), String> {
        let [width, height] = plan.range.size;
        if let Some([x, y]) = self.debugging.pixel
            && (x >= width || y >= height)
        {
            return Err(format!("the pixel {x},{y} is outside the canvas of {width}x{height}"));
        }
        if plan.range.frames.len() > 1 {
            return Err(format!("{option} reads one frame; pick it with --time"));
        }
        if !request.sampling.is_single_sample() {
            return Err(format!("{option} reads one sample; leave out the sampling options"));
        }
        if self.output.as_deref().is_some_and(|output| output == "-") {
            return Err(format!("{option} and -o - would share stdout"));
        }
        Ok(())
    }
}
