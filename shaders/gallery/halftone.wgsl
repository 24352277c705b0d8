// A filter: four inks printed as dots, each on a screen at its own angle. Give it an --input.
#iChannel0 "input"

const DOTS = 90.0; // [20, 300]
const BLACK = 0.8; // [0, 1]
const PAPER = vec3f(0.98, 0.96, 0.91); // [color]

// Cyan, magenta, yellow and black. Black takes the place of what the other three have in common.
fn inks(color: vec3f) -> vec4f {
    let darkness = 1.0 - saturate(color);
    let least = min(darkness.r, min(darkness.g, darkness.b));
    let black = BLACK * least * least;
    return vec4f((darkness - black) / max(1.0 - black, 0.001), black);
}

// The fraction of the pixel that an ink covers, where the image asks for `amount` of it.
fn screen(fragCoord: vec2f, amount: f32, angle: f32) -> f32 {
    // DOTS is the number of dots along the height, so a print looks the same at any size.
    let cell = max(iResolution.y / DOTS, 3.0);
    let p = 6.2831853 * mat2x2f(cos(angle), sin(angle), -sin(angle), cos(angle)) * fragCoord / cell;
    // Dots grow from this pattern's minima, meet as a chequerboard, and leave round holes at its maxima.
    let threshold = 0.5 - 0.25 * (cos(p.x) + cos(p.y));
    let change = 1.5708 * length(sin(p)) / cell + 0.02;
    return saturate((amount * (1.0 + change) - threshold) / change);
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    let source = textureSampleLevel(iChannel0, iChannel0Sampler, fragCoord / iResolution.xy, 0.0);
    let amounts = inks(source.rgb);
    // Each ink takes some of the light away. The angles are those that printers use against moire.
    var color = PAPER;
    color *= mix(vec3f(1.0), vec3f(0.0, 0.8, 0.97), screen(fragCoord, amounts.x, radians(15.0)));
    color *= mix(vec3f(1.0), vec3f(0.96, 0.08, 0.75), screen(fragCoord, amounts.y, radians(75.0)));
    color *= mix(vec3f(1.0), vec3f(1.0, 0.96, 0.05), screen(fragCoord, amounts.z, 0.0));
    color *= mix(vec3f(1.0), vec3f(0.1), screen(fragCoord, amounts.w, radians(45.0)));
    return vec4f(color, source.a);
}
