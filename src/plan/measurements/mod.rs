//! What the traces of one frame say, over all of its steps.

mod work;

use std::collections::BTreeMap;

use self::work::FrameWork;
pub use self::work::{FunctionShare, LineShare};
use super::trace::{CheckSite, LineLocation, NOT_REACHED, ORIGIN_WORDS, TraceLayout, ValueLayout};
use super::{Plan, Step};

#[derive(Clone, Debug, Default)]
pub struct Measurements {
    /// One a line, most pixels first.
    pub origins: Vec<NanOrigin>,
    /// Ranked by their own work.
    pub functions: Vec<FunctionShare>,
    /// The user's lines, ranked by their work with all that they call, and then the library's.
    pub lines: Vec<LineShare>,
    pub probe: Option<ProbeTrace>,
    /// What each line left at the pinned pixel, in the run at the surface or else in its last.
    pub values: BTreeMap<LineLocation, String>,
}

/// Where a NaN or an infinity starts.
#[derive(Clone, Debug)]
pub struct NanOrigin {
    pub location: LineLocation,
    pub pixel_count: u32,
    /// The pass, one of its pixels, and what was worked out there, such as `pow(-0.02, 2.2)`.
    pub pass: String,
    pub pixel: [u32; 2],
    pub operation: String,
    /// The invocation behind that pixel, in a compute pass.
    pub invocation: Option<[u32; 3]>,
    /// Whether the line only reads or writes what was made elsewhere, such as in an earlier frame.
    pub only_propagates: bool,
}

/// The values of a probed line at the pinned pixel.
#[derive(Clone, Debug)]
pub struct ProbeTrace {
    pub layout: ValueLayout,
    /// The row that the picture shows.
    pub drawn_row: usize,
    /// How often the line ran.
    pub hit_count: usize,
    /// The run that the picture shows.
    pub picked: Vec<[f32; 4]>,
    /// The index of that run. None if there was no such run.
    pub picked_index: Option<usize>,
    /// Whether the line runs inside a ray march.
    pub has_march: bool,
    /// The first ones.
    pub runs: Vec<Vec<[f32; 4]>>,
}

/// With four digits at most.
pub fn format_short_number(value: f32) -> String {
    let rounded: f32 = format!("{value:.3e}").parse().unwrap_or(value);
    let is_plain = rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs());
    match value {
        _ if is_plain && value.fract() == 0.0 => value.to_string(),
        _ if is_plain => rounded.to_string(),
        _ => format!("{rounded:e}"),
    }
}

impl Measurements {
    pub fn decode(plan: &Plan, bytes: &[u8]) -> Self {
        let mut all = Self::default();
        let mut origins = Vec::new();
        let mut work = FrameWork::default();
        for (index, step) in plan.steps.iter().enumerate() {
            let Some(gauge) = &step.trace_layout else { continue };
            let own = &bytes[plan.trace_range(index)];
            let (words, rows): (Vec<u32>, Vec<[f32; 4]>) =
                (bytemuck::pod_collect_to_vec(own), bytemuck::pod_collect_to_vec(own));
            match &**gauge {
                TraceLayout::Origins(operations) => {
                    let sites = operations
                        .iter()
                        .zip(words.as_chunks().0)
                        .filter(|(_, words)| words[0] > 0);
                    origins.extend(sites.map(|(one, words)| NanOrigin::decode(one, step, *words)));
                }
                TraceLayout::Work(counters) => work.add(counters, &words),
                TraceLayout::Probe {
                    layout,
                    drawn_row: drawn,
                    has_march,
                } => {
                    let (hits, mut runs) = (
                        words[0] as usize,
                        rows[1..].chunks(layout.row_count()).map(<[_]>::to_vec),
                    );
                    let picked = runs.next().unwrap_or_default();
                    let runs = runs.take(hits.min(layout.max_runs())).collect();
                    all.probe = Some(ProbeTrace {
                        layout: layout.clone(),
                        drawn_row: *drawn,
                        hit_count: hits,
                        picked,
                        picked_index: (words[1] as usize).checked_sub(1),
                        has_march: *has_march,
                        runs,
                    });
                }
                TraceLayout::Values(_) if words[0] == 0 => {}
                TraceLayout::Values(watched) => {
                    let (mut rest, mut lines) = (&rows[1..], BTreeMap::<_, Vec<_>>::new());
                    for one in watched {
                        let own = rest.split_off(..one.layout.row_count()).unwrap_or_default();
                        if own.first().is_some_and(|row| row[0] != NOT_REACHED) {
                            let text = format!("{} {}", one.name, one.layout.format_value(own, format_short_number));
                            lines.entry(one.location.clone()).or_default().push(text);
                        }
                    }
                    all.values
                        .extend(lines.into_iter().map(|(spot, texts)| (spot, texts.join("; "))));
                }
            }
        }
        all.gather_origins(origins);
        all.functions = work.functions();
        all.lines = work.lines();
        all
    }

    /// Keeps one origin a line. A line that only carries is named only if nothing in this frame made what it carries.
    fn gather_origins(&mut self, mut origins: Vec<NanOrigin>) {
        if origins.iter().any(|origin| !origin.only_propagates) {
            origins.retain(|origin| !origin.only_propagates);
        }
        origins.sort_by_key(|origin| std::cmp::Reverse(origin.pixel_count));
        for origin in origins {
            match self.origins.iter_mut().find(|known| known.location == origin.location) {
                Some(known) => known.pixel_count += origin.pixel_count,
                None => self.origins.push(origin),
            }
        }
        self.origins.sort_by_key(|origin| std::cmp::Reverse(origin.pixel_count));
    }
}

impl NanOrigin {
    fn decode(operation: &CheckSite, step: &Step, words: [u32; ORIGIN_WORDS]) -> Self {
        let [pixels, pixel_x, pixel_y, id_x, id_y, id_z, operands @ ..] = words;
        let spelt = operands.map(|bits| format_short_number(f32::from_bits(bits)));
        Self {
            location: operation.location.clone(),
            pixel_count: pixels,
            pass: step.name.clone(),
            pixel: [pixel_x, pixel_y],
            invocation: step.dispatch.is_some().then_some([id_x, id_y, id_z]),
            only_propagates: operation.only_propagates,
            operation: spelt.iter().fold(operation.template.to_owned(), |text, operand| {
                text.replacen('_', operand, 1)
            }),
        }
    }
}
