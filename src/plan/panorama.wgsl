// Returns the direction at a position, from 0 to 1, in an equirectangular panorama that has -z in the middle.
fn panorama(at: vec2f) -> vec3f {
    let angles = (at - 0.5) * vec2f(6.2831853, 3.1415927);
    return vec3f(sin(angles.x) * cos(angles.y), sin(angles.y), -cos(angles.x) * cos(angles.y));
}
