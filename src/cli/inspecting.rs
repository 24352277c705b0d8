//! The options that show a shader's insides in place of its picture.

use clap::{Args, ValueEnum};

use super::options::pair;
use crate::plan::trace::HitSelection;
use crate::project::inspection::{Inspection, Line, View};
use crate::render::DisplaySettings;

#[derive(Args)]
#[command(next_help_heading = "Inspecting")]
pub struct Inspecting {
    /// Shows one pass alone, or a channel as PASS.iChannel0
    #[arg(long, value_name = "NAME")]
    pass: Option<String>,
    /// Shows a debug view
    #[arg(long, value_enum, conflicts_with = "probe")]
    view: Option<DebugView>,
    /// Maps the work of this function alone
    #[arg(long, value_name = "NAME", conflicts_with_all = ["probe"])]
    function: Option<String>,
    /// Draws the value that this line assigns, returns, tests or passes
    #[arg(long, value_name = "FILE:LINE", value_parser = line)]
    probe: Option<Line>,
    /// Which run of the probed line to draw: surface, first, last or a number from 1 [default: surface in a ray
    /// march, and otherwise last]
    #[arg(long, value_name = "WHICH", value_parser = hit, requires = "probe")]
    hit: Option<HitSelection>,
    /// Which part of a probed struct, matrix or array to draw, such as normal or [2] [default: the first]
    #[arg(long, value_name = "NAME", requires = "probe")]
    field: Option<String>,
    /// Brightens what is shown by this many stops
    #[arg(long, value_name = "STOPS", value_parser = stops, allow_negative_numbers = true)]
    exposure: Option<f32>,
    /// Shows one channel alone, as grey
    #[arg(long, value_enum, ignore_case = true)]
    channel: Option<ColorChannel>,
    /// Pins the pixel that far from the bottom left; `render` prints its numbers, and all of a probe's
    #[arg(long, value_name = "X,Y", value_parser = pixel)]
    pub pixel: Option<[u32; 2]>,
}

#[derive(Clone, Copy, ValueEnum)]
enum DebugView {
    /// Marks the pixels in which a NaN or an infinity arose, and those out of range
    Nan,
    /// A heat map of loop rounds a pixel
    Cost,
    /// A heat map of all the work a pixel
    Work,
}

#[derive(Clone, Copy, ValueEnum)]
enum ColorChannel {
    R,
    G,
    B,
    A,
}

impl Inspecting {
    /// None if nothing but the picture was asked for.
    pub fn inspection(&self) -> Option<Inspection> {
        let view = match (&self.probe, self.view) {
            (Some(line), _) => View::Probe(line.clone()),
            (None, Some(DebugView::Nan)) => View::Nan,
            (None, Some(DebugView::Cost)) => View::Cost,
            (None, None) if self.function.is_none() => View::Plain,
            (None, Some(DebugView::Work) | None) => View::Work(self.function.clone()),
        };
        let inspection = Inspection {
            subject: self.pass.clone(),
            view,
            field: self.field.clone(),
            requires_march: self.hit == Some(HitSelection::Surface),
            ..Inspection::default()
        };
        Some(inspection).filter(|inspection| {
            *inspection != Inspection::default() || self.exposure.is_some() || self.channel.is_some()
        })
    }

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

fn line(text: &str) -> Result<Line, &'static str> {
    let line = text.rsplit_once(':').and_then(|(file, number)| {
        Some(Line {
            file: file.into(),
            number: number.parse().ok()?,
        })
    });
    line.ok_or("give a file and a line, such as fog.glsl:12")
}

fn hit(text: &str) -> Result<HitSelection, &'static str> {
    match text {
        "surface" => Ok(HitSelection::Surface),
        "first" => Ok(HitSelection::Nth(0)),
        "last" => Ok(HitSelection::Last),
        number => {
            let nth = number
                .parse::<i32>()
                .ok()
                .and_then(|number| u32::try_from(number).ok()?.checked_sub(1));
            nth.map(HitSelection::Nth)
                .ok_or("give surface, first, last or a number from 1")
        }
    }
}

fn stops(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|stops| (-100.0..=100.0).contains(stops))
        .ok_or("give stops from -100 to 100, such as -2")
}

fn pixel(text: &str) -> Result<[u32; 2], &'static str> {
    pair(text, ",").ok_or("give two whole numbers, such as 320,180")
}
