// Colour spaces, tone curves and dither. Compute lighting in linear colour, and encode it only at the end.
#include <halfshade/debug>
#include <halfshade/noise>

// Red, green and blue, 0 to 1, from a hue in turns, a saturation and a value.
vec3 hsFromHsv(vec3 hsv) {
    vec3 sixths = 6.0 * abs(fract(hsv.x - vec3(0.0, 1.0, 2.0) / 3.0 + 0.5) - 0.5);
    return hsv.z * (1.0 - hsv.y * clamp(sixths - 1.0, vec3(0.0), vec3(1.0)));
}

// Hue in turns, saturation and value, 0 to 1, from red, green and blue.
vec3 hsToHsv(vec3 rgb) {
    float value = max(rgb.r, max(rgb.g, rgb.b));
    float chroma = value - min(rgb.r, min(rgb.g, rgb.b));
    if (chroma <= 0.0) return vec3(0.0, 0.0, value);
    vec3 sixths = vec3(0.0, 2.0, 4.0) + (rgb.gbr - rgb.brg) / chroma;
    float hue = value == rgb.g ? sixths.y : sixths.z;
    if (value == rgb.r) hue = sixths.x;
    return vec3(fract(hue / 6.0), chroma / value, value);
}

// A linear colour encoded with gamma 2.2.
vec3 hsToGamma(vec3 color) {
    return pow(max(color, vec3(0.0)), vec3(1.0 / 2.2));
}

// A gamma 2.2 colour decoded to linear colour.
vec3 hsFromGamma(vec3 encoded) {
    return pow(max(encoded, vec3(0.0)), vec3(2.2));
}

// A linear colour encoded as sRGB, which is what a screen expects.
vec3 hsToSrgb(vec3 color) {
    vec3 curve = 1.055 * pow(max(color, vec3(0.0031308)), vec3(1.0 / 2.4)) - 0.055;
    return mix(12.92 * color, curve, step(vec3(0.0031308), color));
}

// An sRGB colour, such as one from a colour picker or an image, decoded to linear colour.
vec3 hsFromSrgb(vec3 encoded) {
    vec3 curve = pow((max(encoded, vec3(0.04045)) + 0.055) / 1.055, vec3(2.4));
    return mix(encoded / 12.92, curve, step(vec3(0.04045), encoded));
}

// The brightness of a linear colour as the eye judges it; 1 for white.
float hsLuminance(vec3 color) {
    return dot(color, vec3(0.2126, 0.7152, 0.0722));
}

// A linear colour tone-mapped into 0 to 1 by Reinhard's curve, x / (1 + x).
vec3 hsReinhard(vec3 color) {
    vec3 x = max(hsWatch(color), vec3(0.0));
    return x / (1.0 + x);
}

// A linear colour tone-mapped into 0 to 1 by Narkowicz's fit to the ACES filmic curve. Sum all lights first.
vec3 hsAces(vec3 color) {
    vec3 x = clamp(hsWatch(color), vec3(0.0), vec3(100.0));
    return min(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14), vec3(1.0));
}

// An encoded colour moved at random by up to half of one 8-bit level, which hides bands in gradients.
vec3 hsDither(vec3 encoded, vec2 fragCoord) {
    return encoded + (hsRandom2(fragCoord) - 0.5) / 255.0;
}

// The finished pixel for a linear colour: clamped, encoded as sRGB, dithered and opaque.
vec4 hsDisplay(vec3 color, vec2 fragCoord) {
    vec3 encoded = hsToSrgb(clamp(hsWatch(color), vec3(0.0), vec3(1.0)));
    return vec4(hsMarkFaults(hsDither(encoded, fragCoord)), 1.0);
}
