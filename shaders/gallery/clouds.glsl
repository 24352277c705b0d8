// Over a sea of clouds at sunset: long strides through clear air, and short fixed steps through a density.
#include <halfshade/camera>
#include <halfshade/color>
#include <halfshade/fog>
#include <halfshade/sky>
#include <halfshade/volume>

const float SUN_HEIGHT = 0.1; // [0.02, 1]
const float COVER = 0.5; // [0.3, 0.6]
const float DENSITY = 420.0; // [5, 1500]
// A step inside a cloud is 0.4 of its distance from the eye, divided by this.
const int STEPS = 104; // [16, 256]

const float TOP = 1.0;
const float FAR = 15.0;

vec3 toSun() {
    return hsDirection(2.75, SUN_HEIGHT);
}

// Noise minus height, which is above 0 inside a cloud. It is solid at y = 0 and clear above TOP, with billows between.
float cloud(vec3 p, int octaves) {
    vec3 q = 0.9 * hsRotateY(p, 0.6) + vec3(0.02, -0.02, 0.0) * iTime;
    float excess = 0.55 * hsNoise3(q) + COVER - 0.95 * p.y / TOP;
    float weight = 0.52;
    // Finer octaves only carve creases, so there is no need of them where the air is already clear.
    for (int i = 1; i < octaves && excess > -0.02; i++) {
        q = 1.25 * vec3(2.0 * q.z, hsNextOctave(q.xy));
        weight *= 0.44;
        excess -= weight * (1.0 - 2.0 * abs(hsNoise3(q) - 0.5));
    }
    return excess;
}

float hsDensity(vec3 p) {
    return DENSITY * cloud(p, 6);
}

// The light on the stretch of cloud that is being marched. It changes slowly, so it is found once a stretch.
vec3 glow = vec3(0.0);

vec3 hsScatter(vec3 p, vec3 direction) {
    return glow;
}

vec3 lightAt(vec3 p, vec3 direction) {
    // Three rough density samples toward the sun: at this crease, at this billow, and at the next bank of cloud.
    float depth = 9.0 * max(cloud(p + 0.02 * toSun(), 5), 0.0);
    depth += 12.0 * max(cloud(p + 0.07 * toSun(), 4) - 0.008, 0.0);
    depth += 24.0 * max(cloud(p + 0.35 * toSun(), 2) - 0.14, 0.0);
    // Light that has bounced many times reaches deeper, and has forgotten its direction.
    float direct = exp(-3.0 * depth) * hsPhase(dot(direction, toSun()), 0.5);
    float bounced = 1.0 / (1.0 + 2.5 * depth);
    // The sky lights the top of each lump, and less of what lies under one.
    float cover = smoothstep(-0.08, 0.04, cloud(p + vec3(0.0, 0.04, 0.0), 5));
    vec3 ambient = vec3(0.07, 0.1, 0.23) * (0.35 + p.y / TOP) * (1.2 - 0.7 * cover);
    return hsSunlight(toSun()) * vec3(1.0, 0.78, 0.72) * (0.26 * direct + 0.27 * bounced) + ambient;
}

// The distance along the ray to the last clear point before the next cloud.
float skipClearAir(HsRay ray, float start, float end) {
    float clear = start;
    float t = start;
    for (int i = 0; i < 100 && t < end; i++) {
        float excess = cloud(hsAlong(ray, t), 5);
        if (excess > 0.0) break;
        clear = t;
        t += max(-0.6 * excess, 0.4 * t / float(STEPS));
    }
    return t < end ? clear : end;
}

// The light that the clouds add along a ray (rgb), and the fraction of the sky that they let through (a).
vec4 marchClouds(HsRay ray) {
    float t = hsRayPlane(ray, vec3(0.0, 1.0, 0.0), TOP);
    vec3 color = vec3(0.0);
    float through = 1.0;
    for (int stretch = 0; stretch < 20 && through > 0.02; stretch++) {
        t = skipClearAir(ray, t, FAR);
        if (t >= FAR) break;
        float stride = 0.4 * t / float(STEPS);
        glow = lightAt(hsAlong(ray, t + stride), ray.direction);
        glow = mix(glow, hsHaze(ray.direction, toSun()), hsFogSmooth(t, 2.0, 0.95 * FAR));
        vec4 marched = hsMarchVolume(ray, vec2(t, t + 6.0 * stride), 6, 0.5);
        color += through * marched.rgb;
        through *= marched.a;
        t += 6.0 * stride;
    }
    // A ray that stopped inside the clouds would have met only more of them.
    if (t < FAR) return vec4(color + through * glow, 0.0);
    return vec4(color, through);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec3 eye = vec3(0.0, 1.3, -0.12 * iTime);
    vec2 angles = hsMouseAngles(iMouse, iResolution.xy, vec2(0.0, 0.15));
    HsCamera camera = hsLookAt(eye, eye - hsDirection(angles.x, angles.y), vec3(0.0, 1.0, 0.0), 0.8);
    HsRay ray = hsCameraRay(camera, fragCoord, iResolution.xy);
    vec4 clouds = marchClouds(ray);
    fragColor = hsDisplay(hsAces(clouds.rgb + clouds.a * hsSky(ray.direction, toSun())), fragCoord);
}
