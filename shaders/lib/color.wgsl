// Colour spaces, tone curves and dither. Compute lighting in linear colour, and encode it only at the end.
#include <halfshade/debug>
#include <halfshade/noise>

// Red, green and blue, 0 to 1, from a hue in turns, a saturation and a value.
fn hsFromHsv(hsv: vec3f) -> vec3f {
    let sixths = 6.0 * abs(fract(hsv.x - vec3f(0.0, 1.0, 2.0) / 3.0 + 0.5) - 0.5);
    return hsv.z * (1.0 - hsv.y * clamp(sixths - 1.0, vec3f(0.0), vec3f(1.0)));
}

// Hue in turns, saturation and value, 0 to 1, from red, green and blue.
fn hsToHsv(rgb: vec3f) -> vec3f {
    let value = max(rgb.r, max(rgb.g, rgb.b));
    let chroma = value - min(rgb.r, min(rgb.g, rgb.b));
    if chroma <= 0.0 { return vec3f(0.0, 0.0, value); }
    let sixths = vec3f(0.0, 2.0, 4.0) + (rgb.gbr - rgb.brg) / chroma;
    var hue = select(sixths.z, sixths.y, value == rgb.g);
    if value == rgb.r { hue = sixths.x; }
    return vec3f(fract(hue / 6.0), chroma / value, value);
}

// A linear colour encoded with gamma 2.2.
fn hsToGamma(color: vec3f) -> vec3f {
    return pow(max(color, vec3f(0.0)), vec3f(1.0 / 2.2));
}

// A gamma 2.2 colour decoded to linear colour.
fn hsFromGamma(encoded: vec3f) -> vec3f {
    return pow(max(encoded, vec3f(0.0)), vec3f(2.2));
}

// A linear colour encoded as sRGB, which is what a screen expects.
fn hsToSrgb(color: vec3f) -> vec3f {
    let curve = 1.055 * pow(max(color, vec3f(0.0031308)), vec3f(1.0 / 2.4)) - 0.055;
    return mix(12.92 * color, curve, step(vec3f(0.0031308), color));
}

// An sRGB colour, such as one from a colour picker or an image, decoded to linear colour.
fn hsFromSrgb(encoded: vec3f) -> vec3f {
    let curve = pow((max(encoded, vec3f(0.04045)) + 0.055) / 1.055, vec3f(2.4));
    return mix(encoded / 12.92, curve, step(vec3f(0.04045), encoded));
}

// The brightness of a linear colour as the eye judges it; 1 for white.
fn hsLuminance(color: vec3f) -> f32 {
    return dot(color, vec3f(0.2126, 0.7152, 0.0722));
}

// A linear colour tone-mapped into 0 to 1 by Reinhard's curve, x / (1 + x).
fn hsReinhard(color: vec3f) -> vec3f {
    let x = max(hsWatch(color), vec3f(0.0));
    return x / (1.0 + x);
}

// A linear colour tone-mapped into 0 to 1 by Narkowicz's fit to the ACES filmic curve. Sum all lights first.
fn hsAces(color: vec3f) -> vec3f {
    let x = clamp(hsWatch(color), vec3f(0.0), vec3f(100.0));
    return min(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14), vec3f(1.0));
}

// An encoded colour moved at random by up to half of one 8-bit level, which hides bands in gradients.
fn hsDither(encoded: vec3f, fragCoord: vec2f) -> vec3f {
    return encoded + (hsRandom2(fragCoord) - 0.5) / 255.0;
}

// The finished pixel for a linear colour: clamped, encoded as sRGB, dithered and opaque.
fn hsDisplay(color: vec3f, fragCoord: vec2f) -> vec4f {
    let encoded = hsToSrgb(clamp(hsWatch(color), vec3f(0.0), vec3f(1.0)));
    return vec4f(hsMarkFaults(hsDither(encoded, fragCoord)), 1.0);
}
