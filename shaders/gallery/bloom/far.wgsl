// The widest glow, which looks like haze.
#iChannel0 "middle.wgsl"
#iSize 20 * iResolution.x / iResolution.y, 20
#include "blur.wgsl"

fn mainImage(fragCoord: vec2f) -> vec4f {
    return blurred(fragCoord);
}
