// What a filter shows with no input: smooth ramps, edges, fine detail, motion, and patches of known colours.
// IS_DUSK is declared before this.

fn inside(distance: f32) -> f32 {
    return saturate(0.5 - distance * iResolution.y);
}

fn landscape(p: vec2f) -> vec3f {
    let sunAt = select(vec2f(0.45, 0.82), vec2f(-0.35, 0.62), IS_DUSK);
    let horizon = select(vec3f(0.85, 0.92, 0.97), vec3f(1.0, 0.6, 0.25), IS_DUSK);
    let zenith = select(vec3f(0.16, 0.42, 0.85), vec3f(0.14, 0.08, 0.32), IS_DUSK);
    var color = mix(horizon, zenith, smoothstep(0.4, 1.05, p.y));
    let fromSun = length(p - sunAt) - 0.055;
    color = mix(color + vec3f(0.5, 0.4, 0.2) * exp(-12.0 * fromSun), vec3f(1.0, 1.0, 0.94), inside(fromSun));
    let ground = select(vec3f(0.2, 0.45, 0.14), vec3f(0.1, 0.06, 0.12), IS_DUSK);
    for (var layer = 0.0; layer < 3.0; layer += 1.0) {
        let x = p.x * (3.0 + layer) + 2.1 * layer + select(0.0, 4.0, IS_DUSK);
        let ridge = 0.58 - 0.1 * layer + 0.05 * sin(x) + 0.02 * sin(2.7 * x) + 0.006 * sin(9.1 * x);
        let furrows = 1.0 + 0.06 * layer * sin(160.0 * (p.y - ridge) + 3.0 * sin(5.0 * p.x));
        color = mix(color, mix(ground * furrows, mix(horizon, zenith, 0.4), 0.6 - 0.3 * layer), inside(p.y - ridge));
    }
    return color;
}

fn with_ball(background: vec3f, p: vec2f) -> vec3f {
    let radius = 0.13;
    let center = vec2f(select(-0.3, 0.35, IS_DUSK) + 0.2 * sin(iTime), 0.42 + 0.12 * abs(sin(1.5 * iTime)));
    let across = (p - center) / radius;
    let normal = vec3f(across, sqrt(max(1.0 - dot(across, across), 0.0)));
    let light = clamp(dot(normal, normalize(vec3f(select(0.6, -0.6, IS_DUSK), 0.6, 0.7))), 0.001, 1.0);
    let paint = select(vec3f(0.9, 0.15, 0.1), vec3f(0.1, 0.65, 0.7), IS_DUSK);
    let stripe = 1.0 - smoothstep(0.17, 0.2, abs(normal.y - 0.4 * normal.x));
    let lit = mix(paint, vec3f(0.95), stripe) * (0.25 + 0.75 * light) + 0.5 * pow(light, 60.0);
    return mix(background, lit, inside(length(p - center) - radius));
}

fn chart(uv: vec2f, pixel: vec2f) -> vec3f {
    if uv.y > 0.07 {
        var patches = array(
            vec3f(0.45, 0.32, 0.26), vec3f(0.88, 0.68, 0.57), vec3f(1.0, 0.0, 0.0), vec3f(1.0, 1.0, 0.0),
            vec3f(0.0, 1.0, 0.0), vec3f(0.0, 1.0, 1.0), vec3f(0.0, 0.0, 1.0), vec3f(1.0, 0.0, 1.0),
        );
        return patches[min(i32(8.0 * uv.x), 7)];
    }
    if uv.x < 0.75 { return vec3f(uv.x / 0.75); }
    let squares = vec2u(pixel) >> vec2u(u32(16.0 * (uv.x - 0.75)));
    return vec3f(f32((squares.x + squares.y) & 1u));
}

fn mainImage(pixel: vec2f) -> vec4f {
    let uv = pixel / iResolution.xy;
    if uv.y < 0.16 { return vec4f(chart(uv, pixel), 1.0); }
    let p = vec2f(pixel.x - 0.5 * iResolution.x, pixel.y) / iResolution.y;
    return vec4f(saturate(with_ball(landscape(p), p)), 1.0);
}
