// The run-time half of probe.rs, which replaces these placeholders: ROWS is the number of rows in the probed value,
// DRAWN is the row that is drawn, RUNS is the most runs that are recorded, and HAS_MARCH is 1 if the line runs in a ray
// march.

struct Trace {
    hits: u32,
    picked_run: u32,
    rows: array<vec4f>,
}

// How many times the probed line has run in this pixel.
var<private> hits: u32;
// The value that is drawn.
var<private> picked: vec4f;
// The number of the run that is drawn, from 1.
var<private> picked_run: u32;
var<private> is_pinned: bool;

// Runs before the shader. The drawn value starts as the marker for a line that did not run.
fn probe_start(pixel: vec2f) {
    is_pinned = all(vec2i(pixel) == frame.probe.xy);
    picked = vec4f(-3.0e38);
}

// Returns whether the current run of the probed line may be the one to draw.
// frame.probe.z is the index of a run, -1 for the last one, or -2 for the last one inside the march.
fn is_wanted_run() -> bool {
    let hit = frame.probe.z;
    return hit == i32(hits) || hit == -1 || (hit == -2 && (is_in_march || HAS_MARCH == 0u));
}

// Handles one row of the probed value in the current run. It is kept for drawing if this is the wanted run and row. In
// the pinned pixel it is also written to the trace.
fn probe_row(row: u32, value: vec4f) {
    let is_picked = !discarded && is_wanted_run();
    if is_picked && row == DRAWN {
        picked = value;
        picked_run = hits + 1u;
    }
    if is_pinned && is_picked {
        trace.rows[row] = value;
    }
    if is_pinned && !discarded && hits < RUNS {
        trace.rows[(hits + 1u) * ROWS + row] = value;
    }
}

// Runs after the shader. Writes the pinned pixel's run counts to the trace, and returns the value to draw.
fn probe_result() -> vec4f {
    if is_pinned {
        trace.hits = hits;
        trace.picked_run = picked_run;
    }
    return picked;
}
