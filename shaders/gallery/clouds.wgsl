// Over a sea of clouds at sunset: long strides through clear air, and short fixed steps through a density.
#include <halfshade/camera>
#include <halfshade/color>
#include <halfshade/fog>
#include <halfshade/sky>
#include <halfshade/volume>

const SUN_HEIGHT = 0.1; // [0.02, 1]
const COVER = 0.5; // [0.3, 0.6]
const DENSITY = 420.0; // [5, 1500]
// A step inside a cloud is 0.4 of its distance from the eye, divided by this.
const STEPS = 104; // [16, 256]

const TOP = 1.0;
const FAR = 15.0;

fn toSun() -> vec3f {
    return hsDirection(2.75, SUN_HEIGHT);
}

// Noise minus height, which is above 0 inside a cloud. It is solid at y = 0 and clear above TOP, with billows between.
fn cloud(p: vec3f, octaves: i32) -> f32 {
    var q = 0.9 * hsRotateY(p, 0.6) + vec3f(0.02, -0.02, 0.0) * iTime;
    var excess = 0.55 * hsNoise3(q) + COVER - 0.95 * p.y / TOP;
    var weight = 0.52;
    // Finer octaves only carve creases, so there is no need of them where the air is already clear.
    for (var i = 1; i < octaves && excess > -0.02; i++) {
        q = 1.25 * vec3f(2.0 * q.z, hsNextOctave(q.xy));
        weight *= 0.44;
        excess -= weight * (1.0 - 2.0 * abs(hsNoise3(q) - 0.5));
    }
    return excess;
}

fn hsDensity(p: vec3f) -> f32 {
    return DENSITY * cloud(p, 6);
}

// The light on the stretch of cloud that is being marched. It changes slowly, so it is found once a stretch.
var<private> glow = vec3f(0.0);

fn hsScatter(p: vec3f, direction: vec3f) -> vec3f {
    return glow;
}

fn lightAt(p: vec3f, direction: vec3f) -> vec3f {
    // Three rough density samples toward the sun: at this crease, at this billow, and at the next bank of cloud.
    var depth = 9.0 * max(cloud(p + 0.02 * toSun(), 5), 0.0);
    depth += 12.0 * max(cloud(p + 0.07 * toSun(), 4) - 0.008, 0.0);
    depth += 24.0 * max(cloud(p + 0.35 * toSun(), 2) - 0.14, 0.0);
    // Light that has bounced many times reaches deeper, and has forgotten its direction.
    let direct = exp(-3.0 * depth) * hsPhase(dot(direction, toSun()), 0.5);
    let bounced = 1.0 / (1.0 + 2.5 * depth);
    // The sky lights the top of each lump, and less of what lies under one.
    let cover = smoothstep(-0.08, 0.04, cloud(p + vec3f(0.0, 0.04, 0.0), 5));
    let ambient = vec3f(0.07, 0.1, 0.23) * (0.35 + p.y / TOP) * (1.2 - 0.7 * cover);
    return hsSunlight(toSun()) * vec3f(1.0, 0.78, 0.72) * (0.26 * direct + 0.27 * bounced) + ambient;
}

// The distance along the ray to the last clear point before the next cloud.
fn skipClearAir(ray: HsRay, start: f32, end: f32) -> f32 {
    var clear = start;
    var t = start;
    for (var i = 0; i < 100 && t < end; i++) {
        let excess = cloud(hsAlong(ray, t), 5);
        if excess > 0.0 { break; }
        clear = t;
        t += max(-0.6 * excess, 0.4 * t / f32(STEPS));
    }
    return select(end, clear, t < end);
}

// The light that the clouds add along a ray (rgb), and the fraction of the sky that they let through (a).
fn marchClouds(ray: HsRay) -> vec4f {
    var t = hsRayPlane(ray, vec3f(0.0, 1.0, 0.0), TOP);
    var color = vec3f(0.0);
    var through = 1.0;
    for (var stretch = 0; stretch < 20 && through > 0.02; stretch++) {
        t = skipClearAir(ray, t, FAR);
        if t >= FAR { break; }
        let stride = 0.4 * t / f32(STEPS);
        glow = lightAt(hsAlong(ray, t + stride), ray.direction);
        glow = mix(glow, hsHaze(ray.direction, toSun()), hsFogSmooth(t, 2.0, 0.95 * FAR));
        let marched = hsMarchVolume(ray, vec2f(t, t + 6.0 * stride), 6, 0.5);
        color += through * marched.rgb;
        through *= marched.a;
        t += 6.0 * stride;
    }
    // A ray that stopped inside the clouds would have met only more of them.
    if t < FAR { return vec4f(color + through * glow, 0.0); }
    return vec4f(color, through);
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    let eye = vec3f(0.0, 1.3, -0.12 * iTime);
    let angles = hsMouseAngles(iMouse, iResolution.xy, vec2f(0.0, 0.15));
    let camera = hsLookAt(eye, eye - hsDirection(angles.x, angles.y), vec3f(0.0, 1.0, 0.0), 0.8);
    let ray = hsCameraRay(camera, fragCoord, iResolution.xy);
    let clouds = marchClouds(ray);
    return hsDisplay(hsAces(clouds.rgb + clouds.a * hsSky(ray.direction, toSun())), fragCoord);
}
