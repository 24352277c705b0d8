// A small picture of a texture, with its bottom row first like any target's.

@group(0) @binding(0) var flat: texture_2d<f32>;
@group(0) @binding(1) var cube: texture_cube<f32>;
@group(0) @binding(2) var volume: texture_3d<f32>;
@group(0) @binding(3) var nearest: sampler;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) at: vec2f,
}

@vertex
fn cover(@builtin(vertex_index) vertex: u32) -> Corner {
    let at = vec2f(vec2u(vertex & 1u, vertex >> 1u)) * 2.0;
    return Corner(vec4f(at.x * 2.0 - 1.0, 1.0 - at.y * 2.0, 0.0, 1.0), at);
}

@fragment
fn of_flat(corner: Corner) -> @location(0) vec4f {
    let pixel = fwidth(corner.at);
    var sum = vec3f();
    for (var tap = 0; tap < 16; tap++) {
        let at = corner.at + pixel * ((vec2f(vec2i(tap % 4, tap / 4)) - 1.5) / 4.0);
        sum += saturate(textureSampleLevel(flat, nearest, at, 0.0).rgb);
    }
    return vec4f(sum / 16.0, 1.0);
}

@fragment
fn of_cube(corner: Corner) -> @location(0) vec4f {
    return vec4f(textureSampleLevel(cube, nearest, panorama(corner.at), 0.0).rgb, 1.0);
}

@fragment
fn of_volume(corner: Corner) -> @location(0) vec4f {
    return vec4f(textureSampleLevel(volume, nearest, vec3f(corner.at, 0.5), 0.0).rgb, 1.0);
}
