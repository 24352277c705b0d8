// A painted sky that turns from day to dusk as the sun sinks. Directions are unit vectors; colours are linear.

// The colour of direct sunlight, about 1.5 at noon. A low sun crosses more air, which takes out the blue.
vec3 hsSunlight(vec3 toSun) {
    return 1.6 * exp(-vec3(0.035, 0.09, 0.2) / (max(toSun.y, 0.0) + 0.06));
}

// The colour of the sky in a direction, without the sun's disc: also the right colour for fog.
vec3 hsHaze(vec3 direction, vec3 toSun) {
    float day = smoothstep(0.1, 0.55, toSun.y);
    float sunward = max(0.5 + 0.5 * dot(direction, toSun), 1e-6);
    // The gradient eases in, or the horizon would show as a line.
    float height = max(direction.y, 0.0) * direction.y / (abs(direction.y) + 0.02);
    vec3 zenith = mix(vec3(0.015, 0.055, 0.14), vec3(0.035, 0.12, 0.36), day);
    vec3 dusk = mix(vec3(0.26, 0.17, 0.22), vec3(0.85, 0.27, 0.07), sunward * sunward * sunward);
    vec3 horizon = mix(dusk, vec3(0.36, 0.48, 0.64), day);
    // Red fades first on the way up, which keeps the middle of the gradient from turning grey.
    vec3 gradient = mix(zenith, horizon, exp(-height * mix(vec3(11.0, 7.0, 4.5), vec3(7.5, 5.5, 4.0), day)));
    float glare = 0.06 * pow(sunward, 60.0) + 0.0002 / (0.0002 + 1.0 - min(sunward, 1.0));
    return gradient + hsSunlight(toSun) * mix(vec3(1.0, 0.7, 0.45), vec3(1.0), day) * glare;
}

// The colour of the sky in a direction, with the sun as a disc about 1.5 degrees across.
vec3 hsSky(vec3 direction, vec3 toSun) {
    float disc = 1.0 - smoothstep(0.011, 0.018, length(direction - toSun));
    return hsHaze(direction, toSun) + 12.0 * disc * disc * disc * hsSunlight(toSun);
}

// The ambient colour on a surface under that sky: blue from above, and sunlight thrown back by the ground.
vec3 hsSkyLight(vec3 normal, vec3 toSun) {
    vec3 above = mix(vec3(0.09, 0.13, 0.25), vec3(0.13, 0.21, 0.37), smoothstep(0.15, 0.65, toSun.y));
    vec3 below = hsSunlight(toSun) * (0.04 + 0.14 * max(toSun.y, 0.0));
    return mix(below, above, 0.5 + 0.5 * normal.y);
}
