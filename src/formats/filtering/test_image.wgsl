// The test image that a filter gets when there is no input. It has smooth gradients, edges, fine detail, motion and
// patches of known colours. The Rust code prepends the constant IS_DUSK, which selects one of two variants.

// Returns how much of a pixel a shape covers, from the signed distance to the shape in canvas heights.
fn coverage(distance: f32) -> f32 {
    return saturate(0.5 - distance * iResolution.y);
}

// Returns the colour of the sky, the sun and three ridges at `p`, which is in canvas heights from the bottom centre.
fn landscape(p: vec2f) -> vec3f {
    let sunCenter = select(vec2f(0.45, 0.82), vec2f(-0.35, 0.62), IS_DUSK);
    let horizon = select(vec3f(0.85, 0.92, 0.97), vec3f(1.0, 0.6, 0.25), IS_DUSK);
    let zenith = select(vec3f(0.16, 0.42, 0.85), vec3f(0.14, 0.08, 0.32), IS_DUSK);
    var color = mix(horizon, zenith, smoothstep(0.4, 1.05, p.y));
    let sunDistance = length(p - sunCenter) - 0.055;
    color = mix(color + vec3f(0.5, 0.4, 0.2) * exp(-12.0 * sunDistance), vec3f(1.0, 1.0, 0.94), coverage(sunDistance));
    let ground = select(vec3f(0.2, 0.45, 0.14), vec3f(0.1, 0.06, 0.12), IS_DUSK);
    for (var layer = 0.0; layer < 3.0; layer += 1.0) {
        let x = p.x * (3.0 + layer) + 2.1 * layer + select(0.0, 4.0, IS_DUSK);
        let ridge = 0.58 - 0.1 * layer + 0.05 * sin(x) + 0.02 * sin(2.7 * x) + 0.006 * sin(9.1 * x);
        let furrows = 1.0 + 0.06 * layer * sin(160.0 * (p.y - ridge) + 3.0 * sin(5.0 * p.x));
        color = mix(color, mix(ground * furrows, mix(horizon, zenith, 0.4), 0.6 - 0.3 * layer), coverage(p.y - ridge));
    }
    return color;
}

// Draws a lit, striped, bouncing ball over `background`.
fn drawBall(background: vec3f, p: vec2f) -> vec3f {
    let radius = 0.13;
    let center = vec2f(select(-0.3, 0.35, IS_DUSK) + 0.2 * sin(iTime), 0.42 + 0.12 * abs(sin(1.5 * iTime)));
    let offset = (p - center) / radius;
    let normal = vec3f(offset, sqrt(max(1.0 - dot(offset, offset), 0.0)));
    let light = clamp(dot(normal, normalize(vec3f(select(0.6, -0.6, IS_DUSK), 0.6, 0.7))), 0.001, 1.0);
    let paint = select(vec3f(0.9, 0.15, 0.1), vec3f(0.1, 0.65, 0.7), IS_DUSK);
    let stripe = 1.0 - smoothstep(0.17, 0.2, abs(normal.y - 0.4 * normal.x));
    let lit = mix(paint, vec3f(0.95), stripe) * (0.25 + 0.75 * light) + 0.5 * pow(light, 60.0);
    return mix(background, lit, coverage(length(p - center) - radius));
}

// Returns the colour of the chart along the bottom: eight colour patches above a grey ramp and fine checkerboards.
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
    return vec4f(saturate(drawBall(landscape(p), p)), 1.0);
}
