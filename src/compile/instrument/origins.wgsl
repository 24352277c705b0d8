// The run-time half of origins.rs.

struct Trace {
    words: array<atomic<u32>>,
}

// The pixel's first faulty operation, counted from 1, and its operands and result.
var<private> origin: u32;
var<private> evidence: vec4f;

fn report_origin(pixel: vec2f) -> vec4f {
    let at = vec2u(pixel);
    if origin != 0u && all(at < frame.size) {
        let first = 5u * (origin - 1u);
        if atomicAdd(&trace.words[first], 1u) == 0u {
            atomicStore(&trace.words[first + 1u], at.x | (at.y << 16u));
            atomicStore(&trace.words[first + 2u], bitcast<u32>(evidence.x));
            atomicStore(&trace.words[first + 3u], bitcast<u32>(evidence.y));
            atomicStore(&trace.words[first + 4u], bitcast<u32>(evidence.z));
        }
    }
    let is_infinite = (bitcast<u32>(evidence.w) & 0x7fffffffu) == 0x7f800000u;
    return vec4f(f32(origin != 0u && !is_infinite), f32(is_infinite), 0.0, 1.0);
}
