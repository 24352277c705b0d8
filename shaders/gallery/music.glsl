// A tune from mainSound, and a lantern for each of its notes. The audio and the image read the same score.
#include <halfshade/camera>
#include <halfshade/color>
#include <halfshade/fog>
#include <halfshade/light>
#include <halfshade/sound>
#include <halfshade/water>

const float GLOW = 1.0; // [0.2, 4]
const float WAVES = 0.04; // [0, 0.2]

const float TICK = 0.25; // Seconds from one note to the next. The tune has eight bars of eight.
const int RINGING = 14; // How many notes are still heard and seen.

// The lowest note of each bar's chord: A minor, F, C, G, then A minor, F, G, E minor.
const int ROOTS[8] = int[](57, 53, 60, 55, 57, 53, 55, 52);
// Which note of the chord to play, counting up from its root, over two bars.
const int FIGURE[16] = int[](0, 2, 3, 4, 5, 4, 3, 2, 0, 2, 4, 6, 5, 3, 4, 2);

float rootAt(int tick) {
    return float(ROOTS[(tick & 63) / 8]);
}

// The MIDI note struck at a tick.
float noteAt(int tick) {
    float root = rootAt(tick);
    int rung = FIGURE[tick & 15];
    float third = root == 57.0 || root == 52.0 ? 3.0 : 4.0;
    return root + 12.0 * float(rung / 3) + vec3(0.0, third, 7.0)[rung % 3];
}

vec2 mainSound(int samp, float time) {
    // Counting samples within the loop keeps the precision that `time` loses after a minute or two.
    int samplesPerTick = int(TICK * iSampleRate);
    int now = samp / samplesPerTick;
    float since = float(samp % samplesPerTick) / iSampleRate;

    vec2 sum = vec2(0.0);
    for (int i = 0; i < RINGING && i <= now; i++) {
        int tick = now - i;
        float age = since + TICK * float(i);
        float note = noteAt(tick);
        // A bell is bright when struck, and mellows as it fades.
        float bell = hsTone(hsPitch(note), age, 1.6 * exp(-5.0 * age)) * hsEnvelope(age, 0.004, 0.28);
        sum += hsPan(0.22 * bell, (note - 68.0) / 20.0);
        if (tick % 4 == 0) {
            sum += 0.2 * hsTone(hsPitch(rootAt(tick) - 12.0), age, 0.7) * hsEnvelope(age, 0.02, 0.35);
        }
    }
    return sum;
}

// The night sky and the lanterns, which rise from the water with the low notes on the left.
vec3 night(HsRay ray, float far) {
    float bass = hsEnvelope(mod(iTime, 4.0 * TICK), 0.05, 0.35);
    vec3 color = vec3(0.003, 0.005, 0.016);
    color += (0.6 + 0.4 * bass) * vec3(0.05, 0.022, 0.06) * exp(-9.0 * abs(ray.direction.y));
    if (far < HS_FAR) color = vec3(0.0);

    int now = int(iTime / TICK);
    for (int i = 0; i < RINGING && i <= now; i++) {
        int tick = now - i;
        float age = iTime - TICK * float(tick);
        float note = noteAt(tick);
        vec3 lantern = vec3(0.24 * (note - 67.0) + 0.1 * sin(2.0 * age + note), 0.15 + 0.75 * age, -0.6 * age);
        float life = 1.0 - age / (TICK * float(RINGING));
        float glow = GLOW * life * (0.4 + 1.5 * hsEnvelope(age, 0.02, 0.2));
        float halo = hsHalo(ray, min(far, 100.0), lantern);
        color += glow * hsFromHsv(vec3(0.12 - (note - 52.0) / 48.0, 0.85, 1.0)) * halo * (0.002 + 0.0005 * halo);
    }
    return color;
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    HsCamera camera = hsOrbit(vec3(0.0, 0.6, 0.0), 7.5, hsMouseAngles(iMouse, iResolution.xy, vec2(0.0, 0.06)));
    HsRay ray = hsCameraRay(camera, fragCoord, iResolution.xy);
    float z = hsRayPlane(ray, vec3(0.0, 1.0, 0.0), 0.0);
    vec3 color = night(ray, z);
    if (z < HS_FAR) {
        vec3 p = hsAlong(ray, min(z, 1e3));
        vec3 normal = hsWaterNormal(vec2(1.5, 3.0) * p.xz, iTime, WAVES / (1.0 + 0.01 * z * z));
        HsRay mirrored = HsRay(p, reflect(ray.direction, normal));
        color += hsFresnel(vec3(0.15), normal, -ray.direction) * night(mirrored, HS_FAR);
    }
    fragColor = hsDisplay(hsAces(color), fragCoord);
}
