//! The options that show a debug view, a single pass or a probed value instead of the shader's normal image.

use clap::{Args, ValueEnum};

use super::values::parse_pair;
use crate::cli::help::heading;
use crate::plan::trace::HitSelection;
use crate::project::inspection::{Inspection, Line, View};
use crate::render::DisplaySettings;

#[derive(Args)]
#[command(next_help_heading = heading::DEBUGGING)]
pub struct DebugArguments {
    /// Show only this pass or buffer, or a pass's channel such as image.iChannel0
    #[arg(long, value_name = "NAME")]
    pass: Option<String>,
    /// Show a debug view instead of the image
    #[arg(long, value_enum, conflicts_with = "probe")]
    view: Option<DebugView>,
    /// Show a heat map of the work done in this function only
    #[arg(long, value_name = "NAME", conflicts_with_all = ["probe"])]
    function: Option<String>,
    /// Show, at every pixel, the value that this source line assigns, returns, tests or passes to a function
    #[arg(long, value_name = "FILE:LINE", value_parser = parse_source_line)]
    probe: Option<Line>,
    /// Which execution of the probed line to show, if it runs more than once per pixel: surface (where the ray hits),
    /// first, last or a number from 1 [default: surface in a ray march, and otherwise last]
    #[arg(long, value_name = "WHICH", value_parser = parse_hit, requires = "probe")]
    hit: Option<HitSelection>,
    /// Which part of a probed struct, matrix or array to show, such as normal or [2] [default: the first]
    #[arg(long, value_name = "NAME", requires = "probe")]
    field: Option<String>,
    /// Brighten the image by this many stops, or darken it with a negative number
    #[arg(long, value_name = "STOPS", value_parser = parse_exposure, allow_negative_numbers = true)]
    exposure: Option<f32>,
    /// Show only one colour channel, in greyscale
    #[arg(long, value_enum, ignore_case = true)]
    channel: Option<ColorChannel>,
    /// Inspect this pixel, counted from the bottom left. `render` prints its colour, or the values of the probed line
    #[arg(long, value_name = "X,Y", value_parser = parse_pixel)]
    pub pixel: Option<[u32; 2]>,
}

#[derive(Clone, Copy, ValueEnum)]
enum DebugView {
    /// Mark the pixels where a NaN or an infinity occurred, and those outside the range 0 to 1
    Nan,
    /// A heat map of loop iterations per pixel
    Cost,
    /// A heat map of the estimated total work per pixel
    Work,
}

#[derive(Clone, Copy, ValueEnum)]
enum ColorChannel {
    R,
    G,
    B,
    A,
}

impl DebugArguments {
    /// Returns the pass and the debug view that the options select, or `None` if they ask for the shader's normal,
    /// unadjusted image.
    pub fn inspection(&self) -> Option<Inspection> {
        let inspection = Inspection {
            subject: self.pass.clone(),
            view: self.selected_view(),
            field: self.field.clone(),
            requires_march: self.hit == Some(HitSelection::Surface),
            ..Inspection::default()
        };
        let adjusts_display = self.exposure.is_some() || self.channel.is_some();
        if inspection == Inspection::default() && !adjusts_display {
            return None;
        }
        Some(inspection)
    }

    /// Returns the view that `--probe` or `--view` selects. `--function` on its own implies `--view work`.
    fn selected_view(&self) -> View {
        if let Some(line) = &self.probe {
            return View::Probe(line.clone());
        }
        match self.view {
            Some(DebugView::Nan) => View::Nan,
            Some(DebugView::Cost) => View::Cost,
            None if self.function.is_none() => View::Plain,
            Some(DebugView::Work) | None => View::Work(self.function.clone()),
        }
    }

    /// Returns how the inspected values are displayed, from `--exposure`, `--channel`, `--hit` and `--pixel`.
    pub fn display_settings(&self) -> DisplaySettings {
        DisplaySettings {
            exposure: self.exposure.unwrap_or(0.0),
            channel: self.channel.map(|channel| channel as u8),
            hit: self.hit.unwrap_or_default(),
            pinned: self.pixel,
            ..DisplaySettings::default()
        }
    }
}

/// Parses `FILE:LINE`. The file's name may itself contain colons.
fn parse_source_line(text: &str) -> Result<Line, &'static str> {
    if let Some((file, number)) = text.rsplit_once(':')
        && let Ok(number) = number.parse()
    {
        return Ok(Line {
            file: file.into(),
            number,
        });
    }
    Err("give a file and a line, such as fog.glsl:12")
}

/// Parses the value of `--hit`, which selects one execution of a probed line. The user counts executions from 1, and
/// [`HitSelection::Nth`] counts from 0.
fn parse_hit(text: &str) -> Result<HitSelection, &'static str> {
    match text {
        "surface" => Ok(HitSelection::Surface),
        "first" => Ok(HitSelection::Nth(0)),
        "last" => Ok(HitSelection::Last),
        _ => match text.parse::<i32>() {
            Ok(number) if number >= 1 => Ok(HitSelection::Nth(number as u32 - 1)),
            _ => Err("give surface, first, last or a number from 1"),
        },
    }
}

/// Parses an exposure in photographic stops, each of which doubles the brightness.
fn parse_exposure(text: &str) -> Result<f32, &'static str> {
    match text.parse() {
        Ok(stops) if (-100.0..=100.0).contains(&stops) => Ok(stops),
        _ => Err("give stops from -100 to 100, such as -2"),
    }
}

/// Parses a pixel's coordinates `X,Y`.
fn parse_pixel(text: &str) -> Result<[u32; 2], &'static str> {
    parse_pair(text, ",").ok_or("give two whole numbers, such as 320,180")
}
