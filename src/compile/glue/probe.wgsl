// The probe's run-time half. The probed line leaves its value in hs_probed and calls probe_hit.

// The twin of `Trace` in plan/uniforms.rs.
struct Trace {
    hits: u32,
    components: i32,
    values: array<vec4f, 4096>,
}


var<private> hs_probed: vec4f;
var<private> hs_probed_size: i32;
var<private> hits: u32;
var<private> picked: vec4f;
var<private> is_pinned: bool;

fn probe_start(pixel: vec2f) {
    is_pinned = all(vec2i(pixel) == frame.probe.xy);
    picked = vec4f(-3.0e38);
}

fn probe_hit() {
    if discarded {
        return;
    }
    if frame.probe.z < 0 || u32(frame.probe.z) == hits {
        picked = hs_probed;
    }
    if is_pinned && hits < 4096u {
        trace.values[hits] = hs_probed;
    }
    hits++;
}

fn probe_result() -> vec4f {
    if is_pinned {
        trace.hits = hits;
    }
    if hits > 0u {
        trace.components = hs_probed_size;
    }
    return picked;
}
