// The run-time half of probe.rs, which fills in ROWS, DRAWN, RUNS and HAS_MARCH.

struct Trace {
    hits: u32,
    picked_run: u32,
    rows: array<vec4f>,
}

var<private> hits: u32;
var<private> picked: vec4f;
// The number of the run that is drawn, from 1.
var<private> picked_run: u32;
var<private> is_pinned: bool;

fn probe_start(pixel: vec2f) {
    is_pinned = all(vec2i(pixel) == frame.probe.xy);
    picked = vec4f(-3.0e38);
}

// frame.probe.z is the index of a run, -1 for the last one, or -2 for the last one inside the march.
fn is_wanted_run() -> bool {
    let hit = frame.probe.z;
    return hit == i32(hits) || hit == -1 || (hit == -2 && (is_in_march || HAS_MARCH == 0u));
}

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

fn probe_result() -> vec4f {
    if is_pinned {
        trace.hits = hits;
        trace.picked_run = picked_run;
    }
    return picked;
}
