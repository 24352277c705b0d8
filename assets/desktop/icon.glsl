// The icon: a ball, half in shade. scripts/draw-pictures renders it.

void mainImage(out vec4 color, vec2 pixel) {
    vec2 at = (2.0 * pixel - iResolution.xy) / iResolution.y / 0.92;
    float pixel_size = 2.0 / iResolution.y;
    vec3 normal = vec3(at, sqrt(max(0.0, 1.0 - dot(at, at))));
    float facing = dot(normal, normalize(vec3(-0.8, 0.5, 0.2)));

    vec3 lit = mix(vec3(1.0, 0.45, 0.15), vec3(1.0, 0.92, 0.66), smoothstep(0.0, 1.0, facing));
    vec3 shade = mix(vec3(0.09, 0.08, 0.24), vec3(0.22, 0.32, 0.68), smoothstep(0.2, 1.0, -facing));
    color.rgb = mix(shade, lit, smoothstep(-0.03, 0.05, facing));
    color.a = smoothstep(-pixel_size, pixel_size, 1.0 - length(at));
}
