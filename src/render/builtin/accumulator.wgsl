override count: f32;
override scale: u32;
override clamps: bool;
override weighs_alpha: bool;

@group(0) @binding(0) var canvas: texture_2d<f32>;
@group(0) @binding(1) var earlier: texture_2d<f32>;
@group(0) @binding(2) var sum: texture_storage_2d<rgba32float, write>;
@group(0) @binding(3) var mean: texture_storage_2d<CANVAS_FORMAT, write>;

// The sRGB curve, continued above 1 and mirrored below 0.
fn to_light(color: vec3f) -> vec3f {
    let size = abs(color);
    return sign(color) * select(pow((size + 0.055) / 1.055, vec3f(2.4)), size / 12.92, size <= vec3f(0.04045));
}

fn from_light(light: vec3f) -> vec3f {
    let size = abs(light);
    return sign(light) * select(1.055 * pow(size, vec3f(1.0 / 2.4)) - 0.055, size * 12.92, size <= vec3f(0.0031308));
}

// One sample that is not a number must not spoil the rest. Drivers fold `x != x` away, so the bits decide.
fn light_at(pixel: vec2u) -> vec4f {
    var color = textureLoad(canvas, pixel, 0);
    color = select(color, vec4f(), (bitcast<vec4u>(color) & vec4u(0x7fffffff)) > vec4u(0x7f800000));
    color = select(color, saturate(color), clamps);
    return vec4f(to_light(color.rgb) * select(1.0, color.a, weighs_alpha), color.a);
}

// The mean of the square of the canvas that a pixel of the picture covers.
fn light_in(pixel: vec2u) -> vec4f {
    var total = vec4f();
    for (var y = 0u; y < scale; y++) {
        for (var x = 0u; x < scale; x++) {
            total += light_at(pixel * scale + vec2u(x, y));
        }
    }
    return total / f32(scale * scale);
}

@compute @workgroup_size(8, 8) fn start(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(sum)) {
        textureStore(sum, id.xy, light_in(id.xy));
    }
}

@compute @workgroup_size(8, 8) fn add(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(sum)) {
        textureStore(sum, id.xy, textureLoad(earlier, id.xy, 0) + light_in(id.xy));
    }
}

@compute @workgroup_size(8, 8) fn resolve(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(mean)) {
        let total = textureLoad(earlier, id.xy, 0);
        let weight = select(count, max(total.a, 1e-20), weighs_alpha);
        textureStore(mean, id.xy, vec4f(from_light(total.rgb / weight), total.a / count));
    }
}
