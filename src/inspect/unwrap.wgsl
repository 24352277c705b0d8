// Lays a texture of any size and shape out on the canvas.

// Returns a pixel's position, from 0 to 1, in a rectangle of this size that is centred and scaled to fit the canvas.
fn fit_to_canvas(pixel: vec2f, size: vec2f) -> vec2f {
    let scale = min(iResolution.x / size.x, iResolution.y / size.y);
    return (pixel - 0.5 * iResolution.xy) / (scale * size) + 0.5;
}

fn is_inside(at: vec2f) -> bool {
    return all(at >= vec2f(0.0)) && all(at < vec2f(1.0));
}

// Shows a 2D texture, scaled to fit and without filtering.
fn unwrap_flat(image: texture_2d<f32>, pixel: vec2f) -> vec4f {
    let size = vec2f(textureDimensions(image));
    let at = fit_to_canvas(pixel, size);
    return select(vec4f(), textureLoad(image, vec2i(at * size), 0), is_inside(at));
}

// Shows a cubemap as a panorama.
fn unwrap_cube(image: texture_cube<f32>, lookup: sampler, pixel: vec2f) -> vec4f {
    return textureSampleLevel(image, lookup, panorama(pixel / iResolution.xy), 0.0);
}

// Shows the slices of a volume in a grid, starting at the bottom left.
fn unwrap_volume(image: texture_3d<f32>, pixel: vec2f) -> vec4f {
    let size = vec3i(textureDimensions(image));
    let columns = i32(ceil(sqrt(f32(size.z))));
    let sheet = vec2f(size.xy * vec2i(columns, (size.z + columns - 1) / columns));
    let at = fit_to_canvas(pixel, sheet);
    let texel = vec2i(at * sheet);
    let slice = texel.x / size.x + texel.y / size.y * columns;
    return select(vec4f(), textureLoad(image, vec3i(texel % size.xy, slice), 0), is_inside(at) && slice < size.z);
}
