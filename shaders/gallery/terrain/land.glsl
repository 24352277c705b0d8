// The landscape, at one ray per pixel. A scene unit is about a kilometre.
#define HS_TERRAIN_STRIDE 1.4
#include <halfshade/camera>
#include <halfshade/color>
#include <halfshade/fog>
#include <halfshade/light>
#include <halfshade/sky>
#include <halfshade/terrain>
#include <halfshade/water>

const float SUN_HEIGHT = 0.28; // [0.05, 1.2]
const float SHARPNESS = 16.0; // [2, 64]
const float SNOW_LINE = 0.75; // [0, 2]
const float HAZE = 0.06; // [0, 0.3]
const float WAVES = 0.015; // [0, 0.2]

const float PEAK = 1.8;
const float FAR = 14.0;

// The lowest bump worth drawing. It is raised for reflections, which the ripples blur anyway.
float finest = 0.0;

// The x of the middle of the fjord.
float fjord(float z) {
    return 1.1 * sin(0.3 * z);
}

float hsHeight(vec2 p, float detail) {
    float shore = smoothstep(0.2, 3.4, abs(p.x - fjord(p.y)));
    vec2 q = 0.7 * p + 11.0;
    vec2 slope = vec2(0.0);
    float amplitude = mix(0.2, 1.25, shore);
    float height = -0.31;
    float least = max(detail, finest);
    for (int i = 0; i < 10 && amplitude > least; i++) {
        vec3 octave = hsNoiseSlope(q);
        // Steep ground sheds its rubble, so it takes less of each finer octave.
        slope += octave.yz;
        float rise = mix(0.5, octave.x, min(amplitude / least - 1.0, 1.0));
        height += amplitude * (0.5 + (rise - 0.5) / (1.0 + 0.25 * dot(slope, slope)));
        amplitude *= 0.5;
        q = hsNextOctave(q);
    }
    height += amplitude; // What the octaves left out would add, on average.
    // Waves have cut a low cliff along the shore.
    return height + 0.022 * smoothstep(0.0, 0.008, height);
}

struct Ground {
    vec3 color;
    vec3 normal;
};

// Woods and meadows on low ground, snow on high ground, and bare rock wherever it is steep.
Ground groundAt(vec3 p, float pixel) {
    vec3 normal = hsTerrainNormal(p.xz, pixel);
    float patches = hsFractal2(7.0 * p.xz, 5);
    // Trees and boulders are too small to march, so they only tint and tilt the ground, until a pixel is as wide.
    float near = 1.0 - smoothstep(0.004, 0.014, pixel);
    vec3 lump = vec3(110.0, 70.0, 110.0) * hsRotateX(hsRotateY(p, 0.5), 0.4);
    float crown = near * (hsNoise3(lump) - 0.5);
    float lean = near * (hsNoise3(lump + vec3(0.4, 0.3, 0.0)) - 0.5) - crown;

    vec3 color = mix(vec3(0.07, 0.06, 0.055), vec3(0.22, 0.17, 0.13), patches) * (1.0 + crown);
    float high = p.y + 0.4 * patches + 0.1 * crown;
    float soil = smoothstep(0.6, 0.64, normal.y + 0.1 * crown) * (1.0 - smoothstep(0.6, 0.66, high));
    soil *= smoothstep(0.018, 0.022, p.y + 0.012 * crown);
    float wood = smoothstep(0.0, 0.02, 0.6 - patches - 0.3 * p.y + 0.12 * crown);
    vec3 green = mix(vec3(0.085, 0.1, 0.028), vec3(0.025, 0.05, 0.018) * (1.0 + 1.7 * crown), wood);
    color = mix(color, green, soil) * mix(0.3, 1.0, smoothstep(0.003, 0.005, p.y)); // Wet ground is dark.
    float snow = smoothstep(0.0, 0.08, p.y - SNOW_LINE + 1.2 * (normal.y - 0.75) + 0.3 * (patches - 0.5));
    float rough = (1.0 - snow) * mix(0.8, 0.2 + 1.6 * wood, soil);
    return Ground(mix(color, vec3(0.8), snow), normalize(normal - rough * vec3(lean, 0.0, -lean)));
}

vec3 sky(HsRay ray, vec3 toSun) {
    vec2 overhead = ray.direction.xz / (max(ray.direction.y, 0.0) + 0.1);
    float cirrus = smoothstep(0.55, 0.95, hsFractal2(overhead * vec2(0.7, 1.6) + 0.01 * iTime, 4));
    cirrus *= 0.5 * smoothstep(0.0, 0.2, ray.direction.y);
    return mix(hsSky(ray.direction, toSun), vec3(0.7, 0.55, 0.55) * hsSunlight(toSun), cirrus);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    float z = -0.08 * iTime;
    vec3 eye = vec3(fjord(z), 0.25, z);
    vec2 angles = hsMouseAngles(iMouse, iResolution.xy, vec2(0.0, 0.02));
    vec3 ahead = hsRotateY(vec3(fjord(z - 4.0) - eye.x, 0.3, -4.0), angles.x);
    HsRay ray = hsCameraRay(hsLookAt(eye, eye + ahead, vec3(0.0, 1.0, 0.0), 0.8), fragCoord, iResolution.xy);
    vec3 toSun = hsDirection(2.8, SUN_HEIGHT);

    // A ray has at most two segments: one from the eye, and one reflected off the water.
    vec3 color = vec3(0.0);
    float weight = 1.0;
    for (int leg = 0; leg < 2; leg++) {
        float water = hsRayPlane(ray, vec3(0.0, 1.0, 0.0), 0.0);
        float far = min(min(water, FAR), hsRayPlane(ray, vec3(0.0, 1.0, 0.0), PEAK));
        HsHit hit = hsMarchTerrain(ray, far);
        if (hit.status == HS_MISS && water > FAR) {
            color += weight * sky(ray, toSun);
            break;
        }
        vec3 p = hit.position;
        float fog = max(hsFogHeight(ray, hit.distance, HAZE, 0.9), hsFogSmooth(hit.distance, 0.5 * FAR, FAR));
        // Near haze is lit by the blue overhead; far haze melts into the horizon.
        color += weight * fog * mix(vec3(0.1, 0.16, 0.3), hsHaze(ray.direction, toSun), fog);
        weight *= 1.0 - fog;
        if (hit.status != HS_MISS) {
            Ground ground = groundAt(p, (0.2 + length(p - eye)) / iResolution.y);
            vec3 normal = ground.normal;
            float sun = hsLambert(normal, toSun);
            if (sun > 0.0) sun *= hsTerrainShadow(p + 0.01 * normal, toSun, 4.0, SHARPNESS);
            // Besides the sun and the sky, some light comes back from the sunlit slopes opposite.
            float bounce = 0.25 * hsLambert(normal, toSun * vec3(-1.0, 0.0, -1.0));
            vec3 light = (2.4 * sun + bounce) * hsSunlight(toSun) + 1.7 * hsSkyLight(normal, toSun);
            color += weight * ground.color * light;
            break;
        }
        vec3 normal = hsWaterNormal(vec2(14.0, 30.0) * p.xz, iTime, WAVES / (1.0 + 0.5 * hit.distance));
        float mirrored = hsFresnel(vec3(0.1), normal, -ray.direction).x;
        color += weight * (1.0 - mirrored) * vec3(0.004, 0.016, 0.022);
        weight *= mirrored;
        vec3 onward = reflect(ray.direction, normal);
        finest = 0.025;
        ray = HsRay(vec3(p.x, 0.001, p.z), vec3(onward.x, abs(onward.y), onward.z));
    }
    fragColor = vec4(hsMarkFaults(hsAces(color)), 1.0);
}
