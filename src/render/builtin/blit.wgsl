struct Corner {
    @builtin(position) position: vec4f,
    @location(0) at: vec2f,
    @location(1) @interpolate(flat) slice: u32,
}

@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var linear: sampler;
@group(0) @binding(2) var volume: texture_3d<f32>;

@vertex fn cover(@builtin(vertex_index) vertex: u32, @builtin(instance_index) slice: u32) -> Corner {
    let at = vec2f(vec2u(vertex & 1u, vertex >> 1u)) * 2.0;
    return Corner(vec4f(at.x * 2.0 - 1.0, 1.0 - at.y * 2.0, 0.0, 1.0), at, slice);
}

@fragment fn halve(corner: Corner) -> @location(0) vec4f {
    return textureSampleLevel(image, linear, corner.at, 0.0);
}

@fragment fn halve_volume(corner: Corner) -> @location(0) vec4f {
    let depth = f32(max(textureDimensions(volume).z / 2u, 1u));
    return textureSampleLevel(volume, linear, vec3f(corner.at, (f32(corner.slice) + 0.5) / depth), 0.0);
}

// Flips the picture upright and makes it opaque. A picture larger than the window is averaged, so it does not sparkle.
@fragment fn show(corner: Corner) -> @location(0) vec4f {
    let pixel = fwidth(corner.at);
    let taps = clamp(i32(ceil(pixel.x * f32(textureDimensions(image).x) - 0.01)), 1, 4);
    var sum = vec3f();
    for (var tap = 0; tap < taps * taps; tap++) {
        let at = corner.at + pixel * ((vec2f(vec2i(tap % taps, tap / taps)) + 0.5) / f32(taps) - 0.5);
        sum += textureSampleLevel(image, linear, vec2f(at.x, 1.0 - at.y), 0.0).rgb;
    }
    return vec4f(sum / f32(taps * taps), 1.0);
}
