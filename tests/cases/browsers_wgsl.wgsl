// What a browser's WGSL has, and naga's lacks: more functions in constants, endless loops, and assignment to swizzles.
requires swizzle_assignment;

const BLEND: vec2f = mix(LOW, vec2f(4), 0.5);
const LOW = vec2f(2);
const BOUNCE = reflect(BLEND, vec2f(0, 1));

fn first_above(limit: f32) -> f32 {
    var x = 0.0;
    if limit < 0.0 { return x; } else { loop { x += 1.0; if x > limit { return x; } } }
}

fn swap(v: ptr<function, vec4f>) { v.xy = v.yx; }

fn mainImage(pixel: vec2f) -> vec4f {
    let LOW = 9.0;
    const EASED = smoothstep(0.0, 2.0, 1.0);
    var first = vec4f(1, 2, 3, 4);
    swap(&first);
    var list = array(first);
    list[0].zw *= 2;
    list[0].wzy.xz = vec2(0);
    let ok = all(BOUNCE == vec2f(3, -3)) && EASED == 0.5 && first_above(LOW) == 10.0 && all(list[0] == vec4f(2, 0, 6, 0));
    return vec4f(f32(!ok), f32(ok), 0, 1);
}
