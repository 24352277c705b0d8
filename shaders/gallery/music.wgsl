// A tune from mainSound, and a lantern for each of its notes. The audio and the image read the same score.
#include <halfshade/camera>
#include <halfshade/color>
#include <halfshade/fog>
#include <halfshade/light>
#include <halfshade/sound>
#include <halfshade/water>

const GLOW = 1.0; // [0.2, 4]
const WAVES = 0.04; // [0, 0.2]

const TICK = 0.25; // Seconds from one note to the next. The tune has eight bars of eight.
const RINGING = 14; // How many notes are still heard and seen.

// The lowest note of each bar's chord: A minor, F, C, G, then A minor, F, G, E minor.
const ROOTS = array(57, 53, 60, 55, 57, 53, 55, 52);
// Which note of the chord to play, counting up from its root, over two bars.
const FIGURE = array(0, 2, 3, 4, 5, 4, 3, 2, 0, 2, 4, 6, 5, 3, 4, 2);

fn rootAt(tick: i32) -> f32 {
    return f32(ROOTS[(tick & 63) / 8]);
}

// The MIDI note struck at a tick.
fn noteAt(tick: i32) -> f32 {
    let root = rootAt(tick);
    let rung = FIGURE[tick & 15];
    let third = select(4.0, 3.0, root == 57.0 || root == 52.0);
    return root + 12.0 * f32(rung / 3) + vec3f(0.0, third, 7.0)[rung % 3];
}

fn mainSound(samp: i32, time: f32) -> vec2f {
    // Counting samples within the loop keeps the precision that `time` loses after a minute or two.
    let samplesPerTick = i32(TICK * iSampleRate);
    let now = samp / samplesPerTick;
    let since = f32(samp % samplesPerTick) / iSampleRate;

    var sum = vec2f(0.0);
    for (var i = 0; i < RINGING && i <= now; i++) {
        let tick = now - i;
        let age = since + TICK * f32(i);
        let note = noteAt(tick);
        // A bell is bright when struck, and mellows as it fades.
        let bell = hsTone(hsPitch(note), age, 1.6 * exp(-5.0 * age)) * hsEnvelope(age, 0.004, 0.28);
        sum += hsPan(0.22 * bell, (note - 68.0) / 20.0);
        if tick % 4 == 0 {
            sum += 0.2 * hsTone(hsPitch(rootAt(tick) - 12.0), age, 0.7) * hsEnvelope(age, 0.02, 0.35);
        }
    }
    return sum;
}

// The night sky and the lanterns, which rise from the water with the low notes on the left.
fn night(ray: HsRay, far: f32) -> vec3f {
    let bass = hsEnvelope(iTime % (4.0 * TICK), 0.05, 0.35);
    var color = vec3f(0.003, 0.005, 0.016);
    color += (0.6 + 0.4 * bass) * vec3f(0.05, 0.022, 0.06) * exp(-9.0 * abs(ray.direction.y));
    if far < HS_FAR { color = vec3f(0.0); }

    let now = i32(iTime / TICK);
    for (var i = 0; i < RINGING && i <= now; i++) {
        let tick = now - i;
        let age = iTime - TICK * f32(tick);
        let note = noteAt(tick);
        let lantern = vec3f(0.24 * (note - 67.0) + 0.1 * sin(2.0 * age + note), 0.15 + 0.75 * age, -0.6 * age);
        let life = 1.0 - age / (TICK * f32(RINGING));
        let glow = GLOW * life * (0.4 + 1.5 * hsEnvelope(age, 0.02, 0.2));
        let halo = hsHalo(ray, min(far, 100.0), lantern);
        color += glow * hsFromHsv(vec3f(0.12 - (note - 52.0) / 48.0, 0.85, 1.0)) * halo * (0.002 + 0.0005 * halo);
    }
    return color;
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    let camera = hsOrbit(vec3f(0.0, 0.6, 0.0), 7.5, hsMouseAngles(iMouse, iResolution.xy, vec2f(0.0, 0.06)));
    let ray = hsCameraRay(camera, fragCoord, iResolution.xy);
    let z = hsRayPlane(ray, vec3f(0.0, 1.0, 0.0), 0.0);
    var color = night(ray, z);
    if z < HS_FAR {
        let p = hsAlong(ray, min(z, 1e3));
        let normal = hsWaterNormal(vec2f(1.5, 3.0) * p.xz, iTime, WAVES / (1.0 + 0.01 * z * z));
        let mirrored = HsRay(p, reflect(ray.direction, normal));
        color += hsFresnel(vec3f(0.15), normal, -ray.direction) * night(mirrored, HS_FAR);
    }
    return hsDisplay(hsAces(color), fragCoord);
}
