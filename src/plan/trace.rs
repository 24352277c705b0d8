//! What a measuring step writes into its trace. `compile::instrument` has the code that writes it.

use std::fmt;

/// What a probed or a watched value holds where its line did not run. It is the twin of that in the WGSL.
pub const NOT_REACHED: f32 = -3.0e38;
/// Rows of four floats in a probe's trace.
const PROBE_ROWS: usize = 1 << 15;
const MOST_RUNS: usize = 4096;
pub const ORIGIN_WORDS: usize = 9;

#[derive(Clone, Debug, PartialEq)]
pub enum TraceLayout {
    /// [`ORIGIN_WORDS`] words a site: at how many pixels it was the first error, and then one such pixel, its
    /// invocation in a compute pass, and the three operands there.
    Origins(Vec<CheckSite>),
    /// For how many pixels a sample stands, and then a low and a high word for each stretch and for each call site.
    Work(WorkCounters),
    /// A row with the count of runs and the number of the one that is drawn, the rows of that run, and those of each.
    Probe {
        layout: ValueLayout,
        drawn_row: usize,
        /// Whether the line runs inside a ray march.
        has_march: bool,
    },
    /// A row that tells whether the pinned pixel was drawn, and then the rows of each.
    Values(Vec<WatchedValue>),
}

/// Which run of a line is shown, where it runs several times in a pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum HitSelection {
    /// The last run inside the pixel's first ray march, or the last of all for a line that no march runs.
    #[default]
    Surface,
    Last,
    /// The run with this index, from 0.
    Nth(u32),
}

/// A line of the shader, or of the library.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LineLocation {
    pub file: String,
    /// For Shadertoy JSON.
    pub tab: Option<String>,
    pub line: usize,
    pub is_library: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CheckSite {
    pub location: LineLocation,
    /// With `_` for each operand, as in `pow(_, _)`.
    pub template: &'static str,
    /// Whether the operation only reads or writes what was made elsewhere.
    pub only_propagates: bool,
}

/// What the counters of a profiled step stand for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WorkCounters {
    /// Callees come before their callers.
    pub functions: Vec<ProfiledFunction>,
    /// The charges of each stretch of straight code. Its counter has its runs.
    pub blocks: Vec<Vec<LineCost>>,
    /// The calls that a function makes come before the calls of it. Each counter has the work inside the call.
    pub calls: Vec<CallSite>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ProfiledFunction {
    pub name: String,
    pub location: LineLocation,
}

/// The calls of one function on one line. Functions are given by their indices.
#[derive(Clone, Debug, PartialEq)]
pub struct CallSite {
    /// None for code of ours.
    pub caller: Option<usize>,
    pub callee: usize,
    pub location: Option<LineLocation>,
}

/// What one run of some straight code costs on one line.
#[derive(Clone, Debug, PartialEq)]
pub struct LineCost {
    pub function: usize,
    pub location: LineLocation,
    pub cost: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct WatchedValue {
    pub location: LineLocation,
    pub name: String,
    pub layout: ValueLayout,
}

/// How a value of any type is cut into rows.
#[derive(Clone, Debug, PartialEq)]
pub enum ValueLayout {
    /// A number or a vector.
    Row {
        width: usize,
        is_bool: bool,
    },
    /// An array, or a matrix by its columns.
    List(Vec<ValueLayout>),
    Record(Vec<(String, ValueLayout)>),
}

impl TraceLayout {
    pub fn word_count(&self) -> usize {
        match self {
            Self::Origins(operations) => ORIGIN_WORDS * operations.len() + 1,
            Self::Work(counters) => 1 + 2 * (counters.blocks.len() + counters.calls.len()),
            Self::Probe { layout, .. } => 4 * (1 + layout.row_count() * (1 + layout.max_runs())),
            Self::Values(watched) => 4 * (2 + watched.iter().map(|one| one.layout.row_count()).sum::<usize>()),
        }
    }
}

impl LineLocation {
    /// What tells its text from the others of the project.
    pub fn source_name(&self) -> &str {
        self.tab.as_ref().unwrap_or(&self.file)
    }
}

impl fmt::Display for LineLocation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.source_name(), self.line)
    }
}

impl ValueLayout {
    pub const SCALAR: Self = Self::Row {
        width: 1,
        is_bool: false,
    };

    pub fn row_count(&self) -> usize {
        match self {
            Self::Row { .. } => 1,
            Self::List(items) => items.iter().map(Self::row_count).sum(),
            Self::Record(fields) => fields.iter().map(|(_, field)| field.row_count()).sum(),
        }
    }

    /// How many runs of a probed line are kept.
    pub fn max_runs(&self) -> usize {
        MOST_RUNS.min(PROBE_ROWS / self.row_count().max(1))
    }

    /// Each row's layout, with a name such as `normal` or `lights[2].color`.
    pub fn fields(&self) -> Vec<(String, &Self)> {
        let parts: Vec<(String, &Self)> = match self {
            Self::Row { .. } => return vec![(String::new(), self)],
            Self::List(items) => items
                .iter()
                .enumerate()
                .map(|(index, item)| (format!("[{index}]"), item))
                .collect(),
            Self::Record(fields) => fields.iter().map(|(name, field)| (name.clone(), field)).collect(),
        };
        let mut fields = Vec::new();
        for (outer, part) in parts {
            for (inner, row) in part.fields() {
                let dot = if inner.is_empty() || inner.starts_with('[') {
                    ""
                } else {
                    "."
                };
                fields.push((format!("{outer}{dot}{inner}"), row));
            }
        }
        fields
    }

    /// The value in `rows`, on one line.
    pub fn format_value(&self, rows: &[[f32; 4]], number: fn(f32) -> String) -> String {
        self.spell_next(&mut rows.iter(), number)
    }

    fn spell_next(&self, rows: &mut std::slice::Iter<[f32; 4]>, number: fn(f32) -> String) -> String {
        let joined = |parts: Vec<String>| parts.join(", ");
        match self {
            &Self::Row { width, is_bool } => {
                let part = |&value: &f32| {
                    if is_bool {
                        (value != 0.0).to_string()
                    } else {
                        number(value)
                    }
                };
                let text = joined(
                    rows.next()
                        .into_iter()
                        .flat_map(|row| &row[..width])
                        .map(part)
                        .collect(),
                );
                if width == 1 { text } else { format!("({text})") }
            }
            Self::List(items) => {
                format!(
                    "[{}]",
                    joined(items.iter().map(|one| one.spell_next(rows, number)).collect())
                )
            }
            Self::Record(fields) => {
                let field = |(name, layout): &(String, Self)| format!("{name}: {}", layout.spell_next(rows, number));
                format!("{{{}}}", joined(fields.iter().map(field).collect()))
            }
        }
    }
}
