// The run-time half of work.rs.

struct Trace {
    words: array<atomic<u32>>,
}

// The work that the current call has done so far.
var<private> call_work: f32;

// For how many pixels or invocations a sample stands. Some sixteen thousand samples are enough, and more would queue
// for the counters.
fn stride(extent: vec3u) -> u32 {
    return max(u32(f32(extent.x) * f32(extent.y) * f32(extent.z) / 16384.0), 1u);
}

// Samples are scattered, since a grid could fall in with the picture's own.
fn is_sample(at: vec3u, extent: vec3u) -> bool {
    var hash = (at.x + (at.y << 16u) + at.z * 0x632be5abu) * 0x9e3779b9u;
    hash = (hash ^ (hash >> 15u)) * 0x85ebca6bu;
    return all(at < extent) && (hash >> 8u) % stride(extent) == 0u;
}

fn add_count(counter: u32, count: u32) {
    if count > 0u && atomicAdd(&trace.words[1u + 2u * counter], count) > ~count {
        atomicAdd(&trace.words[2u + 2u * counter], 1u);
    }
}

// Only the ratios of these sums matter. They are counted in sixteenths, so that a cheap call is not rounded away.
fn add_work(counter: u32, work: f32) {
    add_count(counter, u32(min(ceil(16.0 * work), 4.0e9)));
}
