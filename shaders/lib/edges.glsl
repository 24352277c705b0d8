// Post-process antialiasing of an image in a buffer, for when a second sample per pixel would be too expensive.

// The colour of the pixel that contains a position, or of the nearest pixel if it is outside the image.
vec3 hsTexel(sampler2D picture, vec2 fragCoord) {
    return texelFetch(picture, clamp(ivec2(fragCoord), ivec2(0), textureSize(picture, 0) - 1), 0).rgb;
}

// The colour at a position in pixels, blended from the four pixels around it.
vec3 hsBilinear(sampler2D picture, vec2 fragCoord) {
    vec2 low = floor(fragCoord - 0.5) + 0.5;
    vec2 f = fragCoord - low;
    vec3 bottom = mix(hsTexel(picture, low), hsTexel(picture, low + vec2(1.0, 0.0)), f.x);
    vec3 top = mix(hsTexel(picture, low + vec2(0.0, 1.0)), hsTexel(picture, low + 1.0), f.x);
    return mix(bottom, top, f.y);
}

// The brightness of the pixel that contains a position, on a scale from 0 to 1 with about even steps to the eye.
float hsBrightness(sampler2D picture, vec2 fragCoord) {
    return sqrt(max(dot(hsTexel(picture, fragCoord), vec3(0.3, 0.6, 0.1)), 0.0));
}

// The pixel's colour with the stair steps of any edge through it turned into ramps. Colours should be 0 to 1.
vec3 hsSmoothEdges(sampler2D picture, vec2 fragCoord) {
    // An edge runs across whichever axis the brightness bends more on.
    vec2 bend = vec2(0.0);
    for (int i = 0; i < 9; i++) {
        vec2 offset = vec2(float(i % 3 - 1), float(i / 3 - 1));
        bend += hsBrightness(picture, fragCoord + offset) * (2.0 - 3.0 * abs(offset)) * (2.0 - abs(offset.yx));
    }
    if (max(abs(bend.x), abs(bend.y)) < 0.06) return hsTexel(picture, fragCoord);
    vec2 across = abs(bend.x) > abs(bend.y) ? vec2(1.0, 0.0) : vec2(0.0, 1.0);
    float own = hsBrightness(picture, fragCoord);
    vec2 rises = vec2(hsBrightness(picture, fragCoord + across), hsBrightness(picture, fragCoord - across)) - own;
    float rise = abs(rises.x) > abs(rises.y) ? rises.x : rises.y;
    if (rise != rises.x) across = -across;

    // Walk each way to the end of this step, and note whether the far side moves into our row there.
    vec2 reach = vec2(0.5);
    vec2 intrudes = vec2(0.0);
    for (int way = 0; way < 2; way++) {
        for (int i = 1; i <= 12; i++) {
            vec2 p = fragCoord + across.yx * float(i * (2 * way - 1));
            float drift = (hsBrightness(picture, p) + hsBrightness(picture, p + across) - 2.0 * own - rise) * rise;
            intrudes[way] = step(0.5 * rise * rise, drift);
            if (abs(drift) >= 0.5 * rise * rise) break;
            reach[way] += 1.0;
        }
    }
    // The true edge is a line through the middle of that riser, which covers this much of the pixel.
    float covered = dot(intrudes, max(0.5 - reach / (reach.x + reach.y), vec2(0.0)));
    // Diagonals and specks bend both ways, and have steps too short to measure.
    covered = max(covered, min(0.1 * min(abs(bend.x), abs(bend.y)) / max(abs(rise), 0.01), 0.4));
    return mix(hsTexel(picture, fragCoord), hsTexel(picture, fragCoord + across), covered);
}
