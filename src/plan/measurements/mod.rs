//! Decodes the traces that the instrumented steps of one frame wrote, and combines them into [`Measurements`].
//!
//! `plan::trace` describes the raw format. Start with [`Measurements::decode`]. `work.rs` has the profiler's
//! arithmetic.

mod work;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use self::work::FrameWork;
pub use self::work::{FunctionShare, LineShare};
use super::trace::{CheckSite, LineLocation, NOT_REACHED, ORIGIN_WORDS, TraceLayout, ValueLayout, WatchedValue};
use super::{Plan, Step};

/// Everything that the instruments measured in one frame.
#[derive(Clone, Debug, Default)]
pub struct Measurements {
    /// One entry for each line on which a NaN starts, with the most affected pixels first.
    pub origins: Vec<NanOrigin>,
    /// The functions, ranked by their own work.
    pub functions: Vec<FunctionShare>,
    /// The user's lines, ranked by their work including calls, and then the library's lines.
    pub lines: Vec<LineShare>,
    pub probe: Option<ProbeTrace>,
    /// The formatted values of each line at the pinned pixel, from the run at the surface or else from the last run.
    pub values: BTreeMap<LineLocation, String>,
}

/// A line on which a NaN or an infinity starts, with one example.
#[derive(Clone, Debug)]
pub struct NanOrigin {
    pub location: LineLocation,
    pub pixel_count: u32,
    /// The pass of the example.
    pub pass: String,
    /// The pixel of the example.
    pub pixel: [u32; 2],
    /// The operation with the example's operands, such as `pow(-0.02, 2.2)`.
    pub operation: String,
    /// The invocation id of the example, in a compute pass.
    pub invocation: Option<[u32; 3]>,
    /// Whether the line only reads or writes a NaN that was produced elsewhere, such as in an earlier frame.
    pub only_propagates: bool,
}

/// The values of a probed line at the pinned pixel.
#[derive(Clone, Debug)]
pub struct ProbeTrace {
    pub layout: ValueLayout,
    /// The row of the value that the image shows.
    pub drawn_row: usize,
    /// How many times the line ran.
    pub hit_count: usize,
    /// The value of the run that the image shows.
    pub picked: Vec<[f32; 4]>,
    /// The index of the run that the image shows, or None if the requested run did not happen.
    pub picked_index: Option<usize>,
    /// Whether the line runs inside a ray march.
    pub has_march: bool,
    /// The value of each run, up to [`ValueLayout::max_runs`].
    pub runs: Vec<Vec<[f32; 4]>>,
}

/// Formats a number with at most four significant digits, but writes whole numbers in full. Very large and very small
/// magnitudes use scientific notation.
pub fn format_short_number(value: f32) -> String {
    let rounded: f32 = format!("{value:.3e}").parse().unwrap_or(value);
    let is_moderate = rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs());
    if !is_moderate {
        format!("{rounded:e}")
    } else if value.fract() == 0.0 {
        value.to_string()
    } else {
        rounded.to_string()
    }
}

impl Measurements {
    /// Decodes `bytes`, the buffer that holds the traces of all steps of `plan` for one frame.
    pub fn decode(plan: &Plan, bytes: &[u8]) -> Self {
        let mut measurements = Self::default();
        let mut origins = Vec::new();
        let mut work = FrameWork::default();
        for (index, step) in plan.steps.iter().enumerate() {
            let Some(trace_layout) = &step.trace_layout else {
                continue;
            };
            let trace = &bytes[plan.trace_range(index)];
            let words: Vec<u32> = bytemuck::pod_collect_to_vec(trace);
            match **trace_layout {
                TraceLayout::Origins(ref sites) => {
                    for (site, site_words) in sites.iter().zip(words.as_chunks().0) {
                        origins.extend(NanOrigin::decode(site, step, *site_words));
                    }
                }
                TraceLayout::Work(ref counters) => work.add(counters, &words),
                TraceLayout::Probe {
                    ref layout,
                    drawn_row,
                    has_march,
                } => {
                    measurements.probe = Some(ProbeTrace::decode(layout, drawn_row, has_march, &words));
                }
                TraceLayout::Values(ref watched) => measurements.values.extend(decode_values(watched, &words)),
            }
        }

        measurements.origins = merge_origins_by_line(origins);
        measurements.functions = work.functions();
        measurements.lines = work.lines();
        measurements
    }
}

/// Formats the watched values in a trace as one string for each line that ran. The result is empty if the step did not
/// draw the pinned pixel.
fn decode_values(watched: &[WatchedValue], words: &[u32]) -> BTreeMap<LineLocation, String> {
    let mut lines = BTreeMap::new();
    let is_pixel_drawn = words[0] != 0;
    if !is_pixel_drawn {
        return lines;
    }

    let rows: &[[f32; 4]] = bytemuck::cast_slice(words);
    let mut remaining_rows = &rows[1..];
    for value in watched {
        let value_rows = remaining_rows.split_off(..value.layout.row_count()).unwrap_or_default();
        if value_rows.first().is_some_and(|row| row[0] != NOT_REACHED) {
            let text: &mut String = lines.entry(value.location.clone()).or_default();
            if !text.is_empty() {
                text.push_str("; ");
            }
            *text += &format!(
                "{} {}",
                value.name,
                value.layout.format_value(value_rows, format_short_number)
            );
        }
    }
    lines
}

/// Merges NaN origins into one per line, with the most affected pixels first. Lines that only propagate a NaN are
/// dropped, unless no line produced one in this frame.
fn merge_origins_by_line(mut origins: Vec<NanOrigin>) -> Vec<NanOrigin> {
    if origins.iter().any(|origin| !origin.only_propagates) {
        origins.retain(|origin| !origin.only_propagates);
    }

    // Each line keeps the example of its most frequent operation.
    origins.sort_by_key(|origin| Reverse(origin.pixel_count));
    let mut merged: Vec<NanOrigin> = Vec::new();
    for origin in origins {
        match merged.iter_mut().find(|known| known.location == origin.location) {
            Some(known) => known.pixel_count += origin.pixel_count,
            None => merged.push(origin),
        }
    }
    merged.sort_by_key(|origin| Reverse(origin.pixel_count));
    merged
}

impl NanOrigin {
    /// Decodes the trace words of one NaN check site. Returns None if no pixel failed the check.
    fn decode(site: &CheckSite, step: &Step, words: [u32; ORIGIN_WORDS]) -> Option<Self> {
        let [pixel_count, pixel_x, pixel_y, id_x, id_y, id_z, operands @ ..] = words;
        if pixel_count == 0 {
            return None;
        }

        let mut operation = site.template.to_owned();
        for bits in operands {
            operation = operation.replacen('_', &format_short_number(f32::from_bits(bits)), 1);
        }
        Some(Self {
            location: site.location.clone(),
            pixel_count,
            pass: step.name.clone(),
            pixel: [pixel_x, pixel_y],
            invocation: step.dispatch.is_some().then_some([id_x, id_y, id_z]),
            only_propagates: site.only_propagates,
            operation,
        })
    }
}

impl ProbeTrace {
    /// Decodes a probe's trace, which has a header row, then the value of the drawn run, then the value of every run.
    fn decode(layout: &ValueLayout, drawn_row: usize, has_march: bool, words: &[u32]) -> Self {
        let hit_count = words[0] as usize;
        // The trace counts runs from 1, and has 0 if no run was picked.
        let picked_index = (words[1] as usize).checked_sub(1);

        let rows: &[[f32; 4]] = bytemuck::cast_slice(words);
        let mut values = rows[1..].chunks(layout.row_count()).map(<[_]>::to_vec);
        let picked = values.next().unwrap_or_default();
        let runs = values.take(hit_count.min(layout.max_runs())).collect();
        Self {
            layout: layout.clone(),
            drawn_row,
            hit_count,
            picked,
            picked_index,
            has_march,
            runs,
        }
    }
}
