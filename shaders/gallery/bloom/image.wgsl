// Bloom: neon light, blurred through a chain of ever smaller buffers, and added back as a glow.
#include <halfshade/color>
#iChannel0 "scene.wgsl"
#iChannel1 "near.wgsl"
#iChannel2 "middle.wgsl"
#iChannel3 "far.wgsl"

const BLOOM = 0.45; // [0, 1]

// Four reads hide the corners of a small buffer's pixels.
fn enlarged(image: texture_2d<f32>, uv: vec2f) -> vec3f {
    let pixel = 1.0 / vec2f(textureDimensions(image));
    var sum = vec3f(0.0);
    for (var i = 0; i < 4; i++) {
        let corner = uv + pixel * (vec2f(f32(i % 2), f32(i / 2)) - 0.5);
        sum += textureSampleLevel(image, iChannel1Sampler, clamp(corner, 0.5 * pixel, 1.0 - 0.5 * pixel), 0.0).rgb;
    }
    return sum / 4.0;
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    let uv = fragCoord / iResolution.xy;
    let glow = (enlarged(iChannel1, uv) + enlarged(iChannel2, uv) + enlarged(iChannel3, uv)) / 3.0;
    // A lens only spreads light, so the glow is taken from the scene and not added to it.
    let color = mix(textureLoad(iChannel0, vec2i(fragCoord), 0).rgb, glow, BLOOM);
    return hsDisplay(hsAces(color), fragCoord);
}
