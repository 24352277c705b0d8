// The normal map, from the slopes of the height map.
#include <halfshade/surface>
#iChannel0 "height.glsl"

float height(vec2 fragCoord) {
    return textureLod(iChannel0, fragCoord / iResolution.xy, 0.0).r;
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 rise = vec2(
        height(fragCoord + vec2(1.0, 0.0)) - height(fragCoord - vec2(1.0, 0.0)),
        height(fragCoord + vec2(0.0, 1.0)) - height(fragCoord - vec2(0.0, 1.0)));
    // The relief is taken to be 0.03 tiles deep.
    fragColor = vec4(hsEncodeNormal(0.03 * 0.5 * rise * iResolution.xy), 1.0);
}
