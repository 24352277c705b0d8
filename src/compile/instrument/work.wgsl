// The run-time half of work.rs.

struct Trace {
    words: array<atomic<u32>>,
}

// The work that the current call has done so far.
var<private> call_work: f32;

// Returns how many pixels or invocations each sampled one represents. About 16,000 samples are enough, and more would
// contend for the atomic counters.
fn stride(extent: vec3u) -> u32 {
    return max(u32(f32(extent.x) * f32(extent.y) * f32(extent.z) / 16384.0), 1u);
}

// Returns whether the pixel or invocation at this position is sampled by the profiler. Samples are chosen by a hash,
// because a regular grid could line up with a pattern in the image.
fn is_sample(at: vec3u, extent: vec3u) -> bool {
    var hash = (at.x + (at.y << 16u) + at.z * 0x632be5abu) * 0x9e3779b9u;
    hash = (hash ^ (hash >> 15u)) * 0x85ebca6bu;
    return all(at < extent) && (hash >> 8u) % stride(extent) == 0u;
}

// Adds to a 64-bit counter in the trace. If the low word overflows, the high word gets the carry.
fn add_count(counter: u32, count: u32) {
    if count > 0u && atomicAdd(&trace.words[1u + 2u * counter], count) > ~count {
        atomicAdd(&trace.words[2u + 2u * counter], 1u);
    }
}

// Adds the work inside a call site to its counter. Only the ratios of these sums matter, so they are counted in
// sixteenths of a multiply-add, which keeps a cheap call from being rounded away.
fn add_work(counter: u32, work: f32) {
    add_count(counter, u32(min(ceil(16.0 * work), 4.0e9)));
}
