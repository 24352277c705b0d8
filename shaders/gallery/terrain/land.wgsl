// The landscape, at one ray per pixel. A scene unit is about a kilometre.
#define HS_TERRAIN_STRIDE 1.4
#include <halfshade/camera>
#include <halfshade/color>
#include <halfshade/fog>
#include <halfshade/light>
#include <halfshade/sky>
#include <halfshade/terrain>
#include <halfshade/water>

const SUN_HEIGHT = 0.28; // [0.05, 1.2]
const SHARPNESS = 16.0; // [2, 64]
const SNOW_LINE = 0.75; // [0, 2]
const HAZE = 0.06; // [0, 0.3]
const WAVES = 0.015; // [0, 0.2]

const PEAK = 1.8;
const FAR = 14.0;

// The lowest bump worth drawing. It is raised for reflections, which the ripples blur anyway.
var<private> finest = 0.0;

// The x of the middle of the fjord.
fn fjord(z: f32) -> f32 {
    return 1.1 * sin(0.3 * z);
}

fn hsHeight(p: vec2f, detail: f32) -> f32 {
    let shore = smoothstep(0.2, 3.4, abs(p.x - fjord(p.y)));
    var q = 0.7 * p + 11.0;
    var slope = vec2f(0.0);
    var amplitude = mix(0.2, 1.25, shore);
    var height = -0.31;
    let least = max(detail, finest);
    for (var i = 0; i < 10 && amplitude > least; i++) {
        let octave = hsNoiseSlope(q);
        // Steep ground sheds its rubble, so it takes less of each finer octave.
        slope += octave.yz;
        let rise = mix(0.5, octave.x, min(amplitude / least - 1.0, 1.0));
        height += amplitude * (0.5 + (rise - 0.5) / (1.0 + 0.25 * dot(slope, slope)));
        amplitude *= 0.5;
        q = hsNextOctave(q);
    }
    height += amplitude; // What the octaves left out would add, on average.
    // Waves have cut a low cliff along the shore.
    return height + 0.022 * smoothstep(0.0, 0.008, height);
}

struct Ground {
    color: vec3f,
    normal: vec3f,
}

// Woods and meadows on low ground, snow on high ground, and bare rock wherever it is steep.
fn groundAt(p: vec3f, pixel: f32) -> Ground {
    let normal = hsTerrainNormal(p.xz, pixel);
    let patches = hsFractal2(7.0 * p.xz, 5);
    // Trees and boulders are too small to march, so they only tint and tilt the ground, until a pixel is as wide.
    let near = 1.0 - smoothstep(0.004, 0.014, pixel);
    let lump = vec3f(110.0, 70.0, 110.0) * hsRotateX(hsRotateY(p, 0.5), 0.4);
    let crown = near * (hsNoise3(lump) - 0.5);
    let lean = near * (hsNoise3(lump + vec3f(0.4, 0.3, 0.0)) - 0.5) - crown;

    var color = mix(vec3f(0.07, 0.06, 0.055), vec3f(0.22, 0.17, 0.13), patches) * (1.0 + crown);
    let high = p.y + 0.4 * patches + 0.1 * crown;
    var soil = smoothstep(0.6, 0.64, normal.y + 0.1 * crown) * (1.0 - smoothstep(0.6, 0.66, high));
    soil *= smoothstep(0.018, 0.022, p.y + 0.012 * crown);
    let wood = smoothstep(0.0, 0.02, 0.6 - patches - 0.3 * p.y + 0.12 * crown);
    let green = mix(vec3f(0.085, 0.1, 0.028), vec3f(0.025, 0.05, 0.018) * (1.0 + 1.7 * crown), wood);
    color = mix(color, green, soil) * mix(0.3, 1.0, smoothstep(0.003, 0.005, p.y)); // Wet ground is dark.
    let snow = smoothstep(0.0, 0.08, p.y - SNOW_LINE + 1.2 * (normal.y - 0.75) + 0.3 * (patches - 0.5));
    let rough = (1.0 - snow) * mix(0.8, 0.2 + 1.6 * wood, soil);
    return Ground(mix(color, vec3f(0.8), snow), normalize(normal - rough * vec3f(lean, 0.0, -lean)));
}

fn sky(ray: HsRay, toSun: vec3f) -> vec3f {
    let overhead = ray.direction.xz / (max(ray.direction.y, 0.0) + 0.1);
    var cirrus = smoothstep(0.55, 0.95, hsFractal2(overhead * vec2f(0.7, 1.6) + 0.01 * iTime, 4));
    cirrus *= 0.5 * smoothstep(0.0, 0.2, ray.direction.y);
    return mix(hsSky(ray.direction, toSun), vec3f(0.7, 0.55, 0.55) * hsSunlight(toSun), cirrus);
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    let z = -0.08 * iTime;
    let eye = vec3f(fjord(z), 0.25, z);
    let angles = hsMouseAngles(iMouse, iResolution.xy, vec2f(0.0, 0.02));
    let ahead = hsRotateY(vec3f(fjord(z - 4.0) - eye.x, 0.3, -4.0), angles.x);
    var ray = hsCameraRay(hsLookAt(eye, eye + ahead, vec3f(0.0, 1.0, 0.0), 0.8), fragCoord, iResolution.xy);
    let toSun = hsDirection(2.8, SUN_HEIGHT);

    // A ray has at most two segments: one from the eye, and one reflected off the water.
    var color = vec3f(0.0);
    var weight = 1.0;
    for (var leg = 0; leg < 2; leg++) {
        let water = hsRayPlane(ray, vec3f(0.0, 1.0, 0.0), 0.0);
        let far = min(min(water, FAR), hsRayPlane(ray, vec3f(0.0, 1.0, 0.0), PEAK));
        let hit = hsMarchTerrain(ray, far);
        if hit.status == HS_MISS && water > FAR {
            color += weight * sky(ray, toSun);
            break;
        }
        let p = hit.position;
        let fog = max(hsFogHeight(ray, hit.distance, HAZE, 0.9), hsFogSmooth(hit.distance, 0.5 * FAR, FAR));
        // Near haze is lit by the blue overhead; far haze melts into the horizon.
        color += weight * fog * mix(vec3f(0.1, 0.16, 0.3), hsHaze(ray.direction, toSun), fog);
        weight *= 1.0 - fog;
        if hit.status != HS_MISS {
            let ground = groundAt(p, (0.2 + length(p - eye)) / iResolution.y);
            let normal = ground.normal;
            var sun = hsLambert(normal, toSun);
            if sun > 0.0 { sun *= hsTerrainShadow(p + 0.01 * normal, toSun, 4.0, SHARPNESS); }
            // Besides the sun and the sky, some light comes back from the sunlit slopes opposite.
            let bounce = 0.25 * hsLambert(normal, toSun * vec3f(-1.0, 0.0, -1.0));
            let light = (2.4 * sun + bounce) * hsSunlight(toSun) + 1.7 * hsSkyLight(normal, toSun);
            color += weight * ground.color * light;
            break;
        }
        let normal = hsWaterNormal(vec2f(14.0, 30.0) * p.xz, iTime, WAVES / (1.0 + 0.5 * hit.distance));
        let mirrored = hsFresnel(vec3f(0.1), normal, -ray.direction).x;
        color += weight * (1.0 - mirrored) * vec3f(0.004, 0.016, 0.022);
        weight *= mirrored;
        let onward = reflect(ray.direction, normal);
        finest = 0.025;
        ray = HsRay(vec3f(p.x, 0.001, p.z), vec3f(onward.x, abs(onward.y), onward.z));
    }
    return vec4f(hsMarkFaults(hsAces(color)), 1.0);
}
