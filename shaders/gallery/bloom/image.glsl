// Bloom: neon light, blurred through a chain of ever smaller buffers, and added back as a glow.
#include <halfshade/color>
#iChannel0 "scene.glsl"
#iChannel1 "near.glsl"
#iChannel2 "middle.glsl"
#iChannel3 "far.glsl"

const float BLOOM = 0.45; // [0, 1]

// Four reads hide the corners of a small buffer's pixels.
vec3 enlarged(sampler2D image, vec2 uv) {
    vec2 pixel = 1.0 / vec2(textureSize(image, 0));
    vec3 sum = vec3(0.0);
    for (int i = 0; i < 4; i++) {
        vec2 corner = uv + pixel * (vec2(float(i % 2), float(i / 2)) - 0.5);
        sum += textureLod(image, clamp(corner, 0.5 * pixel, 1.0 - 0.5 * pixel), 0.0).rgb;
    }
    return sum / 4.0;
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 uv = fragCoord / iResolution.xy;
    vec3 glow = (enlarged(iChannel1, uv) + enlarged(iChannel2, uv) + enlarged(iChannel3, uv)) / 3.0;
    // A lens only spreads light, so the glow is taken from the scene and not added to it.
    vec3 color = mix(texelFetch(iChannel0, ivec2(fragCoord), 0).rgb, glow, BLOOM);
    fragColor = hsDisplay(hsAces(color), fragCoord);
}
