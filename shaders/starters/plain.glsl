// Rings of colour. This runs once for each pixel; save to see a change.

const float RINGS = 5.0; // [1, 20]

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    // 0 at the centre, with y running from -1 at the bottom to 1 at the top.
    vec2 p = (2.0 * fragCoord - iResolution.xy) / iResolution.y;
    float radius = length(p);
    vec3 color = 0.55 + 0.45 * cos(RINGS * radius - iTime + p.x + vec3(0.0, 0.8, 1.7));
    fragColor = vec4(color * exp(-0.3 * radius * radius), 1.0);
}
