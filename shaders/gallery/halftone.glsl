// A filter: four inks printed as dots, each on a screen at its own angle. Give it an --input.
#iChannel0 "input"

const float DOTS = 90.0; // [20, 300]
const float BLACK = 0.8; // [0, 1]
const vec3 PAPER = vec3(0.98, 0.96, 0.91); // [color]

// Cyan, magenta, yellow and black. Black takes the place of what the other three have in common.
vec4 inks(vec3 color) {
    vec3 darkness = 1.0 - clamp(color, 0.0, 1.0);
    float least = min(darkness.r, min(darkness.g, darkness.b));
    float black = BLACK * least * least;
    return vec4((darkness - black) / max(1.0 - black, 0.001), black);
}

// The fraction of the pixel that an ink covers, where the image asks for `amount` of it.
float screen(vec2 fragCoord, float amount, float angle) {
    // DOTS is the number of dots along the height, so a print looks the same at any size.
    float cell = max(iResolution.y / DOTS, 3.0);
    vec2 p = 6.2831853 * mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * fragCoord / cell;
    // Dots grow from this pattern's minima, meet as a chequerboard, and leave round holes at its maxima.
    float threshold = 0.5 - 0.25 * (cos(p.x) + cos(p.y));
    float change = 1.5708 * length(sin(p)) / cell + 0.02;
    return clamp((amount * (1.0 + change) - threshold) / change, 0.0, 1.0);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec4 source = textureLod(iChannel0, fragCoord / iResolution.xy, 0.0);
    vec4 amounts = inks(source.rgb);
    // Each ink takes some of the light away. The angles are those that printers use against moire.
    vec3 color = PAPER;
    color *= mix(vec3(1.0), vec3(0.0, 0.8, 0.97), screen(fragCoord, amounts.x, radians(15.0)));
    color *= mix(vec3(1.0), vec3(0.96, 0.08, 0.75), screen(fragCoord, amounts.y, radians(75.0)));
    color *= mix(vec3(1.0), vec3(1.0, 0.96, 0.05), screen(fragCoord, amounts.z, 0.0));
    color *= mix(vec3(1.0), vec3(0.1), screen(fragCoord, amounts.w, radians(45.0)));
    fragColor = vec4(color, source.a);
}
