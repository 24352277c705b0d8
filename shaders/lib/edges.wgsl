// Post-process antialiasing of an image in a buffer, for when a second sample per pixel would be too expensive.

// The colour of the pixel that contains a position, or of the nearest pixel if it is outside the image.
fn hsTexel(picture: texture_2d<f32>, fragCoord: vec2f) -> vec3f {
    return textureLoad(picture, clamp(vec2i(fragCoord), vec2i(0), vec2i(textureDimensions(picture)) - 1), 0).rgb;
}

// The colour at a position in pixels, blended from the four pixels around it.
fn hsBilinear(picture: texture_2d<f32>, fragCoord: vec2f) -> vec3f {
    let low = floor(fragCoord - 0.5) + 0.5;
    let f = fragCoord - low;
    let bottom = mix(hsTexel(picture, low), hsTexel(picture, low + vec2f(1.0, 0.0)), f.x);
    let top = mix(hsTexel(picture, low + vec2f(0.0, 1.0)), hsTexel(picture, low + 1.0), f.x);
    return mix(bottom, top, f.y);
}

// The brightness of the pixel that contains a position, on a scale from 0 to 1 with about even steps to the eye.
fn hsBrightness(picture: texture_2d<f32>, fragCoord: vec2f) -> f32 {
    return sqrt(max(dot(hsTexel(picture, fragCoord), vec3f(0.3, 0.6, 0.1)), 0.0));
}

// The pixel's colour with the stair steps of any edge through it turned into ramps. Colours should be 0 to 1.
fn hsSmoothEdges(picture: texture_2d<f32>, fragCoord: vec2f) -> vec3f {
    // An edge runs across whichever axis the brightness bends more on.
    var bend = vec2f(0.0);
    for (var i = 0; i < 9; i++) {
        let offset = vec2f(f32(i % 3 - 1), f32(i / 3 - 1));
        bend += hsBrightness(picture, fragCoord + offset) * (2.0 - 3.0 * abs(offset)) * (2.0 - abs(offset.yx));
    }
    if max(abs(bend.x), abs(bend.y)) < 0.06 { return hsTexel(picture, fragCoord); }
    var across = select(vec2f(0.0, 1.0), vec2f(1.0, 0.0), abs(bend.x) > abs(bend.y));
    let own = hsBrightness(picture, fragCoord);
    let rises = vec2f(hsBrightness(picture, fragCoord + across), hsBrightness(picture, fragCoord - across)) - own;
    let rise = select(rises.y, rises.x, abs(rises.x) > abs(rises.y));
    if rise != rises.x { across = -across; }

    // Walk each way to the end of this step, and note whether the far side moves into our row there.
    var reach = vec2f(0.5);
    var intrudes = vec2f(0.0);
    for (var way = 0; way < 2; way++) {
        for (var i = 1; i <= 12; i++) {
            let p = fragCoord + across.yx * f32(i * (2 * way - 1));
            let drift = (hsBrightness(picture, p) + hsBrightness(picture, p + across) - 2.0 * own - rise) * rise;
            intrudes[way] = step(0.5 * rise * rise, drift);
            if abs(drift) >= 0.5 * rise * rise { break; }
            reach[way] += 1.0;
        }
    }
    // The true edge is a line through the middle of that riser, which covers this much of the pixel.
    var covered = dot(intrudes, max(0.5 - reach / (reach.x + reach.y), vec2f(0.0)));
    // Diagonals and specks bend both ways, and have steps too short to measure.
    covered = max(covered, min(0.1 * min(abs(bend.x), abs(bend.y)) / max(abs(rise), 0.01), 0.4));
    return mix(hsTexel(picture, fragCoord), hsTexel(picture, fragCoord + across), covered);
}
