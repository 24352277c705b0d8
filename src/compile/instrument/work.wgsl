// The run-time half of work.rs.

struct Trace {
    words: array<atomic<u32>>,
}

// For how many pixels a sample stands. Some sixteen thousand are enough, and more would queue for the counters.
fn stride() -> u32 {
    return max(frame.size.x * frame.size.y / 16384u, 1u);
}

// Scattered, since a grid could fall in with the picture's own.
fn is_sample(pixel: vec2f) -> bool {
    let at = vec2u(pixel);
    var hash = (at.x + (at.y << 16u)) * 0x9e3779b9u;
    hash = (hash ^ (hash >> 15u)) * 0x85ebca6bu;
    return all(at < frame.size) && (hash >> 8u) % stride() == 0u;
}

fn add_runs(counter: u32, runs: u32) {
    if runs > 0u && atomicAdd(&trace.words[1u + 2u * counter], runs) > ~runs {
        atomicAdd(&trace.words[2u + 2u * counter], 1u);
    }
}
