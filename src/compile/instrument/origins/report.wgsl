// The run-time half of the origins instrument. `TraceLayout::Origins` describes the trace.

struct Trace {
    words: array<atomic<u32>>,
}

// The number of the pixel's first failed check, counted from 1, and that check's operands and result.
var<private> origin: u32;
var<private> evidence: vec4f;
// The last site that made a NaN or an infinity in a way that may be deliberate.
var<private> suspect: u32;

// If the output colour is not finite and no check has failed, reports the last deliberate source of such a value, or
// else `site`.
fn check_color(site: u32) {
    let bits = bitcast<vec4u>(hs_color) & vec4u(0x7fffffffu);
    let largest = max(max(bits.x, bits.y), max(bits.z, bits.w));
    if origin == 0u && !discarded && largest >= 0x7f800000u {
        origin = select(site, suspect, suspect != 0u);
        evidence.w = bitcast<f32>(largest);
    }
}

// Counts the pixel against its first failed check in the trace, if `is_counted`. The first pixel to fail a check also
// writes its position and operands as the example. Returns a mask: red is 1 for a NaN, and green is 1 for an infinity.
fn report_origin(at: vec2u, invocation: vec3u, is_counted: bool) -> vec4f {
    if origin != 0u && is_counted {
        let first = 9u * (origin - 1u);
        if atomicAdd(&trace.words[first], 1u) == 0u {
            atomicStore(&trace.words[first + 1u], at.x);
            atomicStore(&trace.words[first + 2u], at.y);
            atomicStore(&trace.words[first + 3u], invocation.x);
            atomicStore(&trace.words[first + 4u], invocation.y);
            atomicStore(&trace.words[first + 5u], invocation.z);
            atomicStore(&trace.words[first + 6u], bitcast<u32>(evidence.x));
            atomicStore(&trace.words[first + 7u], bitcast<u32>(evidence.y));
            atomicStore(&trace.words[first + 8u], bitcast<u32>(evidence.z));
        }
    }
    let is_infinite = (bitcast<u32>(evidence.w) & 0x7fffffffu) == 0x7f800000u;
    return vec4f(f32(origin != 0u && !is_infinite), f32(is_infinite), 0.0, 1.0);
}
