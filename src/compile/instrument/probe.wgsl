// The run-time half of probe.rs, which fills in ROWS, DRAWN and RUNS.

struct Trace {
    hits: u32,
    rows: array<vec4f>,
}

var<private> hits: u32;
var<private> picked: vec4f;
var<private> is_pinned: bool;

fn probe_start(pixel: vec2f) {
    is_pinned = all(vec2i(pixel) == frame.probe.xy);
    picked = vec4f(-3.0e38);
}

fn probe_row(row: u32, value: vec4f) {
    let is_picked = !discarded && (frame.probe.z < 0 || u32(frame.probe.z) == hits);
    if is_picked && row == DRAWN {
        picked = value;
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
    }
    return picked;
}
