// The tight glow, at a quarter of the canvas's width and height.
#iChannel0 "scene.wgsl"
#iSize 0.25
#include "blur.wgsl"

fn mainImage(fragCoord: vec2f) -> vec4f {
    return blurred(fragCoord);
}
