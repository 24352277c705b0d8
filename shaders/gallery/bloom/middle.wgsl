// The wider glow. Its buffer has a fixed height, so the glow spreads equally far on any canvas.
#iChannel0 "near.wgsl"
#iSize 72 * iResolution.x / iResolution.y, 72
#include "blur.wgsl"

fn mainImage(fragCoord: vec2f) -> vec4f {
    return blurred(fragCoord);
}
