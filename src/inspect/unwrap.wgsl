// Lays a texture of any size and shape out on the canvas.

// Where a pixel lies, from 0 to 1, in a rectangle of this shape that is as large as fits.
fn fitted(pixel: vec2f, size: vec2f) -> vec2f {
    let scale = min(iResolution.x / size.x, iResolution.y / size.y);
    return (pixel - 0.5 * iResolution.xy) / (scale * size) + 0.5;
}

fn is_inside(at: vec2f) -> bool {
    return all(at >= vec2f(0.0)) && all(at < vec2f(1.0));
}

fn unwrap_flat(image: texture_2d<f32>, pixel: vec2f) -> vec4f {
    let size = vec2f(textureDimensions(image));
    let at = fitted(pixel, size);
    return select(vec4f(), textureLoad(image, vec2i(at * size), 0), is_inside(at));
}

fn unwrap_cube(image: texture_cube<f32>, lookup: sampler, pixel: vec2f) -> vec4f {
    return textureSampleLevel(image, lookup, panorama(pixel / iResolution.xy), 0.0);
}

// Its slices side by side, from the bottom left.
fn unwrap_volume(image: texture_3d<f32>, pixel: vec2f) -> vec4f {
    let size = vec3i(textureDimensions(image));
    let columns = i32(ceil(sqrt(f32(size.z))));
    let sheet = vec2f(size.xy * vec2i(columns, (size.z + columns - 1) / columns));
    let at = fitted(pixel, sheet);
    let texel = vec2i(at * sheet);
    let slice = texel.x / size.x + texel.y / size.y * columns;
    return select(vec4f(), textureLoad(image, vec3i(texel % size.xy, slice), 0), is_inside(at) && slice < size.z);
}
