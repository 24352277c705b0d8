//! What the traces of one frame say, over all of its steps.

mod work;

use std::collections::BTreeMap;

use self::work::FrameWork;
pub use self::work::{FunctionShare, LineShare};
use super::gauge::{Gauge, Layout, NEVER, ORIGIN_WORDS, Operation, Spot};
use super::{Plan, Step};

#[derive(Clone, Debug, Default)]
pub struct Measurements {
    /// One a line, most pixels first.
    pub origins: Vec<Origin>,
    /// Ranked by their own work.
    pub functions: Vec<FunctionShare>,
    /// The user's lines, ranked by their work with all that they call, and then the library's.
    pub lines: Vec<LineShare>,
    pub probe: Option<Trace>,
    /// What each line left at the pinned pixel, in the run at the surface or else in its last.
    pub values: BTreeMap<Spot, String>,
}

/// Where a NaN or an infinity starts.
#[derive(Clone, Debug)]
pub struct Origin {
    pub spot: Spot,
    pub pixels: u32,
    /// The pass, one of its pixels, and what was worked out there, such as `pow(-0.02, 2.2)`.
    pub pass: String,
    pub pixel: [u32; 2],
    pub operation: String,
    /// The invocation behind that pixel, in a compute pass.
    pub invocation: Option<[u32; 3]>,
    /// Whether the line only reads or writes what was made elsewhere, such as in an earlier frame.
    pub only_carries: bool,
}

/// The values of a probed line at the pinned pixel.
#[derive(Clone, Debug)]
pub struct Trace {
    pub layout: Layout,
    /// The row that the picture shows.
    pub drawn: usize,
    /// How often the line ran.
    pub hits: usize,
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
pub fn short_number(value: f32) -> String {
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
            let Some(gauge) = &step.gauge else { continue };
            let own = &bytes[plan.trace_of(index)];
            let (words, rows): (Vec<u32>, Vec<[f32; 4]>) =
                (bytemuck::pod_collect_to_vec(own), bytemuck::pod_collect_to_vec(own));
            match &**gauge {
                Gauge::Origins(operations) => {
                    let sites = operations
                        .iter()
                        .zip(words.as_chunks().0)
                        .filter(|(_, words)| words[0] > 0);
                    origins.extend(sites.map(|(one, words)| Origin::decode(one, step, *words)));
                }
                Gauge::Work(counters) => work.add(counters, &words),
                Gauge::Probe {
                    layout,
                    drawn,
                    has_march,
                } => {
                    let (hits, mut runs) = (words[0] as usize, rows[1..].chunks(layout.rows()).map(<[_]>::to_vec));
                    let picked = runs.next().unwrap_or_default();
                    let runs = runs.take(hits.min(layout.most_runs())).collect();
                    all.probe = Some(Trace {
                        layout: layout.clone(),
                        drawn: *drawn,
                        hits,
                        picked,
                        picked_index: (words[1] as usize).checked_sub(1),
                        has_march: *has_march,
                        runs,
                    });
                }
                Gauge::Values(_) if words[0] == 0 => {}
                Gauge::Values(watched) => {
                    let (mut rest, mut lines) = (&rows[1..], BTreeMap::<_, Vec<_>>::new());
                    for one in watched {
                        let own = rest.split_off(..one.layout.rows()).unwrap_or_default();
                        if own.first().is_some_and(|row| row[0] != NEVER) {
                            let text = format!("{} {}", one.name, one.layout.spell(own, short_number));
                            lines.entry(one.spot.clone()).or_default().push(text);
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
    fn gather_origins(&mut self, mut origins: Vec<Origin>) {
        if origins.iter().any(|origin| !origin.only_carries) {
            origins.retain(|origin| !origin.only_carries);
        }
        origins.sort_by_key(|origin| std::cmp::Reverse(origin.pixels));
        for origin in origins {
            match self.origins.iter_mut().find(|known| known.spot == origin.spot) {
                Some(known) => known.pixels += origin.pixels,
                None => self.origins.push(origin),
            }
        }
        self.origins.sort_by_key(|origin| std::cmp::Reverse(origin.pixels));
    }
}

impl Origin {
    fn decode(operation: &Operation, step: &Step, words: [u32; ORIGIN_WORDS]) -> Self {
        let [pixels, pixel_x, pixel_y, id_x, id_y, id_z, operands @ ..] = words;
        let spelt = operands.map(|bits| short_number(f32::from_bits(bits)));
        Self {
            spot: operation.spot.clone(),
            pixels,
            pass: step.name.clone(),
            pixel: [pixel_x, pixel_y],
            invocation: step.dispatch.is_some().then_some([id_x, id_y, id_z]),
            only_carries: operation.only_carries,
            operation: spelt.iter().fold(operation.form.to_owned(), |text, operand| {
                text.replacen('_', operand, 1)
            }),
        }
    }
}
