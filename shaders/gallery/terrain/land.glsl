// The landscape, at one ray a pixel. A scene unit is about a kilometre.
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
    float amplitude = mix(0.14, 1.25, shore);
    float height = -0.26;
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
    return height + amplitude; // What the octaves left out would add, on average.
}

// Forest on low ground, snow on high ground, and bare rock wherever it is steep.
vec3 groundColor(vec3 p, vec3 normal) {
    float patches = hsFractal2(9.0 * p.xz, 3);
    vec3 color = mix(vec3(0.07, 0.06, 0.055), vec3(0.2, 0.15, 0.11), patches);
    float forest = smoothstep(0.55, 0.75, normal.y) * (1.0 - smoothstep(0.3, 0.6, p.y + 0.4 * patches - 0.2));
    color = mix(color, vec3(0.045, 0.06, 0.018) * (0.3 + 1.4 * patches), forest * smoothstep(0.0, 0.015, p.y));
    float snow = smoothstep(0.0, 0.08, p.y - SNOW_LINE + 1.2 * (normal.y - 0.75) + 0.3 * (patches - 0.5));
    return mix(color, vec3(0.8), snow);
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

    // At most two legs: from the eye, then off the water.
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
            vec3 normal = hsTerrainNormal(p.xz, (0.2 + length(p - eye)) / iResolution.y);
            float sun = hsLambert(normal, toSun);
            if (sun > 0.0) sun *= hsTerrainShadow(p + 0.01 * normal, toSun, 4.0, SHARPNESS);
            // Besides the sun and the sky, some light comes back from the sunlit slopes opposite.
            float bounce = 0.15 * hsLambert(normal, toSun * vec3(-1.0, 0.0, -1.0));
            vec3 light = (2.4 * sun + bounce) * hsSunlight(toSun) + 1.3 * hsSkyLight(normal, toSun);
            color += weight * groundColor(p, normal) * light;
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
