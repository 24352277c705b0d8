// Over a sea of clouds at sunset: fixed steps through a density. The clouds themselves are in volume.wgsl.
#include <halfshade/color>
#include "view.wgsl"
#iChannel0 "volume.wgsl"
#iChannel0::WrapMode "Clamp"

fn mainImage(fragCoord: vec2f) -> vec4f {
    var clouds = vec4f(0.0);
    for (var i = 0; i < 4; i++) {
        let pixel = 0.5 * fragCoord + vec2f(f32(i % 2), f32(i / 2)) - 0.5;
        clouds += 0.25 * textureSampleLevel(iChannel0, iChannel0Sampler, pixel / iResolution.xy, 0.0);
    }
    // The clouds add their own light, and let through a share of the sky behind them.
    let color = clouds.rgb + clouds.a * hsSky(viewRay(fragCoord).direction, toSun());
    return hsDisplay(hsAces(color), fragCoord);
}
