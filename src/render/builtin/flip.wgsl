// Copies a picture upside down, and stretches it if the sizes differ.

// A texture with an sRGB format converts on its way in and out. These undo that, so that the stored numbers are copied.
override reads_srgb: bool;
override writes_srgb: bool;

@group(0) @binding(0) var source: texture_2d<f32>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) at: vec2f,
}

@vertex fn cover(@builtin(vertex_index) vertex: u32) -> Corner {
    let at = vec2f(vec2u(vertex & 1u, vertex >> 1u)) * 2.0;
    return Corner(vec4f(at * 2.0 - 1.0, 0.0, 1.0), at);
}

@fragment fn flip(corner: Corner) -> @location(0) vec4f {
    let size = textureDimensions(source);
    let texel = textureLoad(source, min(vec2u(corner.at * vec2f(size)), size - 1u), 0);
    var color = texel.rgb;
    if reads_srgb {
        color = select(1.055 * pow(color, vec3f(1.0 / 2.4)) - 0.055, 12.92 * color, color <= vec3f(0.0031308));
    }
    if writes_srgb {
        color = select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045));
    }
    return vec4f(color, texel.a);
}
