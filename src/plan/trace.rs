//! The layout of a trace: the storage buffer into which an instrumented step writes what it measured.
//!
//! `compile::instrument` generates the code that writes a trace, and `measurements` reads it. A word is 32 bits, and a
//! row is four floats. A run is one execution of a line in one pixel.

use std::fmt;

/// The value of a probed or watched line in a pixel where the line did not run. The WGSL has the same constant.
pub const NOT_REACHED: f32 = -3.0e38;
/// The number of words per check site in a [`TraceLayout::Origins`] trace.
pub const ORIGIN_WORDS: usize = 9;
const WORDS_PER_ROW: usize = 4;
/// The most rows that the recorded runs of a probed line may fill.
const MAX_PROBE_ROWS: usize = 1 << 15;
/// The most runs of a probed line that are recorded.
const MAX_RUNS: usize = 4096;

/// What a step's trace contains. There is one variant for each instrument that writes a trace.
#[derive(Clone, Debug, PartialEq)]
pub enum TraceLayout {
    /// Where NaNs start. Each site has [`ORIGIN_WORDS`] words: the number of pixels in which it was the first check to
    /// fail, and then for one such pixel its position, its invocation id in a compute pass, and the three operands.
    Origins(Vec<CheckSite>),
    /// The profiler's counters. The first word is the number of pixels that each sampled pixel represents. Then each
    /// block and each call site has a 64-bit counter, with the low word first.
    Work(WorkCounters),
    /// A probed line at the pinned pixel. The first row has the number of runs and the number of the run that is drawn.
    /// The rows of the drawn run's value follow, and then those of every run.
    Probe {
        layout: ValueLayout,
        /// The row of the value that the image shows.
        drawn_row: usize,
        /// Whether the line runs inside a ray march.
        has_march: bool,
    },
    /// The value of every line at the pinned pixel. The first row says whether that pixel was drawn, and the rows of
    /// each value follow.
    Values(Vec<WatchedValue>),
}

/// Which run of a probed line is shown, when the line runs several times in one pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum HitSelection {
    /// The last run inside the pixel's first ray march, or the last of all for a line that is in no march.
    #[default]
    Surface,
    Last,
    /// The run with this index, counted from 0.
    Nth(u32),
}

/// A line in the user's shader or in the shader library.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LineLocation {
    pub file: String,
    /// The name of the tab, if the file is Shadertoy JSON.
    pub tab: Option<String>,
    /// The line number, counted from 1.
    pub line: usize,
    pub is_library: bool,
}

/// An operation on a line whose result is checked for NaN and infinity.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CheckSite {
    pub location: LineLocation,
    /// How the operation is shown to the user, with `_` for each operand, as in `pow(_, _)`.
    pub template: &'static str,
    /// Whether the operation cannot produce a NaN itself, and only reads or writes one that was produced elsewhere.
    pub only_propagates: bool,
}

/// What each counter in a profiled step's trace measures.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WorkCounters {
    /// The shader's functions, with callees before their callers.
    pub functions: Vec<ProfiledFunction>,
    /// The costs of each block of straight-line code. A block's counter holds how often the block ran.
    pub blocks: Vec<Vec<LineCost>>,
    /// The call sites. The calls that a function makes come before the calls to that function. A call site's counter
    /// holds the work that was done inside the call.
    pub calls: Vec<CallSite>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ProfiledFunction {
    pub name: String,
    pub location: LineLocation,
}

/// All calls to one function from one line. Functions are indices into [`WorkCounters::functions`].
#[derive(Clone, Debug, PartialEq)]
pub struct CallSite {
    /// The calling function, or None if halfshade generated it.
    pub caller: Option<usize>,
    pub callee: usize,
    /// The line of the call, or None if the call is in generated code.
    pub location: Option<LineLocation>,
}

/// The part of a block's cost that belongs to one line.
#[derive(Clone, Debug, PartialEq)]
pub struct LineCost {
    /// The index in [`WorkCounters::functions`] of the function that contains the block.
    pub function: usize,
    pub location: LineLocation,
    /// The cost of running the block once, in multiply-adds.
    pub cost: f32,
}

/// A value that a line stores, tests or returns, which is recorded at the pinned pixel.
#[derive(Clone, Debug, PartialEq)]
pub struct WatchedValue {
    pub location: LineLocation,
    /// The label that is shown before the value, such as `fog =`, `if` or `return`.
    pub name: String,
    pub layout: ValueLayout,
}

/// How a value of any type is split into rows, each of which holds one scalar or vector.
#[derive(Clone, Debug, PartialEq)]
pub enum ValueLayout {
    /// A scalar or a vector with `width` components.
    Row { width: usize, is_bool: bool },
    /// The elements of an array, or the columns of a matrix.
    List(Vec<ValueLayout>),
    /// The members of a struct, or several probed values, with their names.
    Record(Vec<(String, ValueLayout)>),
}

impl TraceLayout {
    /// Returns the size of the trace in 32-bit words.
    pub fn word_count(&self) -> usize {
        match self {
            Self::Origins(sites) => ORIGIN_WORDS * sites.len() + 1,
            Self::Work(counters) => 1 + 2 * (counters.blocks.len() + counters.calls.len()),
            Self::Probe { layout, .. } => WORDS_PER_ROW * (1 + layout.row_count() * (1 + layout.max_runs())),
            Self::Values(values) => {
                let value_rows: usize = values.iter().map(|value| value.layout.row_count()).sum();
                WORDS_PER_ROW * (2 + value_rows)
            }
        }
    }
}

impl LineLocation {
    /// Returns the name that identifies the line's source text within the project: its Shadertoy tab, or else its file.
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

    /// Returns the number of scalars and vectors in the value, each of which takes one row of a trace.
    pub fn row_count(&self) -> usize {
        match self {
            Self::Row { .. } => 1,
            Self::List(items) => items.iter().map(Self::row_count).sum(),
            Self::Record(fields) => fields.iter().map(|(_, field)| field.row_count()).sum(),
        }
    }

    /// Returns how many runs of a probed line with a value of this layout are recorded. Larger values get fewer.
    pub fn max_runs(&self) -> usize {
        MAX_RUNS.min(MAX_PROBE_ROWS / self.row_count().max(1))
    }

    /// Flattens the layout into its rows, each with a path such as `normal` or `lights[2].color`. The path of a lone
    /// scalar or vector is empty.
    pub fn fields(&self) -> Vec<(String, &Self)> {
        let children: Vec<(String, &Self)> = match self {
            Self::Row { .. } => return vec![(String::new(), self)],
            Self::List(items) => items
                .iter()
                .enumerate()
                .map(|(index, item)| (format!("[{index}]"), item))
                .collect(),
            Self::Record(fields) => fields.iter().map(|(name, field)| (name.clone(), field)).collect(),
        };

        let mut fields = Vec::new();
        for (child_name, child) in children {
            for (path, row) in child.fields() {
                let dot = if path.is_empty() || path.starts_with('[') {
                    ""
                } else {
                    "."
                };
                fields.push((format!("{child_name}{dot}{path}"), row));
            }
        }
        fields
    }

    /// Formats the value that is stored in `rows` as one line, such as `{steps: 3, at: (1, 2)}`.
    pub fn format_value(&self, rows: &[[f32; 4]], format_number: fn(f32) -> String) -> String {
        self.format_next(&mut rows.iter(), format_number)
    }

    /// Takes the rows of one value with this layout from `rows`, and formats that value. Vectors are written in
    /// parentheses, lists in square brackets and records in braces.
    fn format_next(&self, rows: &mut std::slice::Iter<[f32; 4]>, format_number: fn(f32) -> String) -> String {
        let mut parts = Vec::new();
        match self {
            &Self::Row { width, is_bool } => {
                if let Some(row) = rows.next() {
                    for &component in &row[..width] {
                        parts.push(if is_bool {
                            (component != 0.0).to_string()
                        } else {
                            format_number(component)
                        });
                    }
                }
                let text = parts.join(", ");
                if width == 1 { text } else { format!("({text})") }
            }
            Self::List(items) => {
                for item in items {
                    parts.push(item.format_next(rows, format_number));
                }
                format!("[{}]", parts.join(", "))
            }
            Self::Record(fields) => {
                for (name, field) in fields {
                    parts.push(format!("{name}: {}", field.format_next(rows, format_number)));
                }
                format!("{{{}}}", parts.join(", "))
            }
        }
    }
}
