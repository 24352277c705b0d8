// A flight along a fjord: fractal mountains, water, sky and sun. The landscape itself is in land.glsl.
#include <halfshade/color>
#include <halfshade/edges>
#iChannel0 "land.glsl"

// A second ray per pixel would double the cost, so edges are smoothed afterwards.
void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    fragColor = hsDisplay(hsSmoothEdges(iChannel0, fragCoord), fragCoord);
}
