// A flight along a fjord: fractal mountains, water, sky and sun. The landscape itself is in land.wgsl.
#include <halfshade/color>
#include <halfshade/edges>
#iChannel0 "land.wgsl"

// A second ray per pixel would double the cost, so edges are smoothed afterwards.
fn mainImage(fragCoord: vec2f) -> vec4f {
    return hsDisplay(hsSmoothEdges(iChannel0, fragCoord), fragCoord);
}
