// A painted sky that turns from day to dusk as the sun sinks. Directions are unit vectors; colours are linear.

// The colour of direct sunlight, about 1.5 at noon. A low sun crosses more air, which takes out the blue.
fn hsSunlight(toSun: vec3f) -> vec3f {
    return 1.6 * exp(-vec3f(0.035, 0.09, 0.2) / (max(toSun.y, 0.0) + 0.06));
}

// The colour of the sky in a direction, without the sun's disc: also the right colour for fog.
fn hsHaze(direction: vec3f, toSun: vec3f) -> vec3f {
    let day = smoothstep(0.1, 0.55, toSun.y);
    let sunward = max(0.5 + 0.5 * dot(direction, toSun), 1e-6);
    // The gradient eases in, or the horizon would show as a line.
    let height = max(direction.y, 0.0) * direction.y / (abs(direction.y) + 0.02);
    let zenith = mix(vec3f(0.015, 0.055, 0.14), vec3f(0.035, 0.12, 0.36), day);
    let dusk = mix(vec3f(0.26, 0.17, 0.22), vec3f(0.85, 0.27, 0.07), sunward * sunward * sunward);
    let horizon = mix(dusk, vec3f(0.36, 0.48, 0.64), day);
    // Red fades first on the way up, which keeps the middle of the gradient from turning grey.
    let gradient = mix(zenith, horizon, exp(-height * mix(vec3f(11.0, 7.0, 4.5), vec3f(7.5, 5.5, 4.0), day)));
    let glare = 0.06 * pow(sunward, 60.0) + 0.0002 / (0.0002 + 1.0 - min(sunward, 1.0));
    return gradient + hsSunlight(toSun) * mix(vec3f(1.0, 0.7, 0.45), vec3f(1.0), day) * glare;
}

// The colour of the sky in a direction, with the sun as a disc about 1.5 degrees across.
fn hsSky(direction: vec3f, toSun: vec3f) -> vec3f {
    let disc = 1.0 - smoothstep(0.011, 0.018, length(direction - toSun));
    return hsHaze(direction, toSun) + 12.0 * disc * disc * disc * hsSunlight(toSun);
}

// The ambient colour on a surface under that sky: blue from above, and sunlight thrown back by the ground.
fn hsSkyLight(normal: vec3f, toSun: vec3f) -> vec3f {
    let above = mix(vec3f(0.09, 0.13, 0.25), vec3f(0.13, 0.21, 0.37), smoothstep(0.15, 0.65, toSun.y));
    let below = hsSunlight(toSun) * (0.04 + 0.14 * max(toSun.y, 0.0));
    return mix(below, above, 0.5 + 0.5 * normal.y);
}
