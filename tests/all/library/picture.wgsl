// A buffer for the functions that read one: two depths in red, and a shallow staircase in green.
fn mainImage(fragCoord: vec2f) -> vec4f {
    return vec4f(select(1.0, 0.25, fragCoord.x < 16.0), step(fragCoord.y, 8.0 + fragCoord.x / 8.0), 0.0, 1.0);
}
