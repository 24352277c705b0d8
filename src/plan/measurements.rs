//! What the traces of one frame say, over all of its steps.

use std::collections::BTreeMap;

use super::Plan;
use super::gauge::{Charge, Gauge, Layout, NEVER, Operation, Spot};

#[derive(Clone, Debug, Default)]
pub struct Measurements {
    /// One a line, most pixels first.
    pub origins: Vec<Origin>,
    /// Dearest first.
    pub functions: Vec<FunctionShare>,
    /// Dearest first.
    pub lines: Vec<(Spot, f64)>,
    pub probe: Option<Trace>,
    /// What each line left at the pinned pixel, the last time that it ran.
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
}

#[derive(Clone, Debug)]
pub struct FunctionShare {
    pub name: String,
    pub spot: Spot,
    /// Of its own work, without its callees', from 0 to 1.
    pub share: f64,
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
        let (mut all, mut origins, mut work) = (Self::default(), Vec::new(), Vec::new());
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
                    origins.extend(sites.map(|(one, words)| (one.is_lookup, Origin::decode(one, &step.name, *words))));
                }
                Gauge::Work { functions, counters } => {
                    for (charges, &[low, high]) in counters.iter().zip(words[1..].as_chunks().0) {
                        let runs = f64::from(words[0]) * (u64::from(high) << 32 | u64::from(low)) as f64;
                        let done = |Charge { function, spot, cost }| {
                            (functions[function].clone(), spot, runs * f64::from(cost))
                        };
                        work.extend(charges.iter().cloned().map(done));
                    }
                }
                Gauge::Probe { layout, drawn } => {
                    let (hits, mut runs) = (words[0] as usize, rows[1..].chunks(layout.rows()).map(<[_]>::to_vec));
                    let picked = runs.next().unwrap_or_default();
                    let runs = runs.take(hits.min(layout.most_runs())).collect();
                    all.probe = Some(Trace {
                        layout: layout.clone(),
                        drawn: *drawn,
                        hits,
                        picked,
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
        all.share_out(work);
        all
    }

    /// Each comes with whether it is a lookup, which is named only if nothing in this frame made what it read.
    fn gather_origins(&mut self, mut origins: Vec<(bool, Origin)>) {
        let has_maker = origins.iter().any(|(is_lookup, _)| !is_lookup);
        origins.sort_by_key(|(_, origin)| std::cmp::Reverse(origin.pixels));
        for (_, origin) in origins.into_iter().filter(|(is_lookup, _)| !(*is_lookup && has_maker)) {
            match self.origins.iter_mut().find(|known| known.spot == origin.spot) {
                Some(known) => known.pixels += origin.pixels,
                None => self.origins.push(origin),
            }
        }
        self.origins.sort_by_key(|origin| std::cmp::Reverse(origin.pixels));
    }

    /// Takes amounts of work, each with its function and its line.
    fn share_out(&mut self, work: Vec<((String, Spot), Spot, f64)>) {
        let total: f64 = work.iter().map(|(.., amount)| amount).sum();
        let (mut functions, mut lines) = (BTreeMap::new(), BTreeMap::new());
        for (function, line, amount) in work.into_iter().filter(|(.., amount)| *amount > 0.0) {
            *functions.entry(function).or_insert(0.0) += amount / total;
            *lines.entry(line).or_insert(0.0) += amount / total;
        }
        self.functions = functions
            .into_iter()
            .map(|((name, spot), share)| FunctionShare { name, spot, share })
            .collect();
        self.functions.sort_by(|one, other| other.share.total_cmp(&one.share));
        self.lines = lines.into_iter().collect();
        self.lines.sort_by(|one, other| other.1.total_cmp(&one.1));
    }
}

impl Origin {
    fn decode(operation: &Operation, pass: &str, [pixels, pixel, operands @ ..]: [u32; 5]) -> Self {
        let spelt = operands.map(|bits| short_number(f32::from_bits(bits)));
        Self {
            spot: operation.spot.clone(),
            pixels,
            pass: pass.to_owned(),
            pixel: [pixel & 0xffff, pixel >> 16],
            operation: spelt.iter().fold(operation.form.to_owned(), |text, operand| {
                text.replacen('_', operand, 1)
            }),
        }
    }
}
