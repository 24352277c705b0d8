// Copies the canvas, unless the loop guard has stopped the frame. Then it copies the last good image instead.

@group(0) @binding(0) var<storage> guard_status: u32;
@group(0) @binding(1) var canvas: texture_2d<f32>;
@group(0) @binding(2) var fallback: texture_2d<f32>;
@group(0) @binding(3) var destination: texture_storage_2d<rgba8unorm, write>;

@compute @workgroup_size(16, 16)
fn copy(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(destination);
    if any(id.xy >= size) {
        return;
    }
    if guard_status == 0u {
        textureStore(destination, id.xy, textureLoad(canvas, id.xy, 0));
    } else {
        let scaled = id.xy * textureDimensions(fallback) / size;
        textureStore(destination, id.xy, textureLoad(fallback, scaled, 0));
    }
}
