// Rings of colour. This runs once for each pixel; save to see a change.

const RINGS = 5.0; // [1, 20]

fn mainImage(fragCoord: vec2f) -> vec4f {
    // 0 at the centre, with y running from -1 at the bottom to 1 at the top.
    let p = (2.0 * fragCoord - iResolution.xy) / iResolution.y;
    let radius = length(p);
    let color = 0.55 + 0.45 * cos(RINGS * radius - iTime + p.x + vec3f(0.0, 0.8, 1.7));
    return vec4f(color * exp(-0.3 * radius * radius), 1.0);
}
