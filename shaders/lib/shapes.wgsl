// Signed distances to shapes centred on the origin, negative inside, and ways to combine and repeat them.
#include <halfshade/math>

// The distance to a sphere.
fn hsSphere(p: vec3f, radius: f32) -> f32 {
    return length(p) - radius;
}

// The distance to the plane dot(p, normal) = offset, for a unit normal.
fn hsPlane(p: vec3f, normal: vec3f, offset: f32) -> f32 {
    return dot(p, normal) - offset;
}

// The distance to a rectangle in two dimensions, to be swept or spun into a solid.
fn hsRectangle(p: vec2f, halfSize: vec2f) -> f32 {
    let beyond = abs(p) - halfSize;
    return length(max(beyond, vec2f(0.0))) + min(max(beyond.x, beyond.y), 0.0);
}

// The distance to a box that reaches `halfSize` each way.
fn hsBox(p: vec3f, halfSize: vec3f) -> f32 {
    let beyond = abs(p) - halfSize;
    return length(max(beyond, vec3f(0.0))) + min(max(beyond.x, max(beyond.y, beyond.z)), 0.0);
}

// The distance to a box of the same size with its edges rounded off to a radius.
fn hsRoundBox(p: vec3f, halfSize: vec3f, radius: f32) -> f32 {
    return hsBox(p, halfSize - radius) - radius;
}

// The distance to a ring around the y axis, made of a tube of radius `tube`.
fn hsTorus(p: vec3f, radius: f32, tube: f32) -> f32 {
    return length(vec2f(length(p.xz) - radius, p.y)) - tube;
}

// The distance to a rod with round ends, whose axis runs from a to b.
fn hsCapsule(p: vec3f, a: vec3f, b: vec3f, radius: f32) -> f32 {
    let axis = b - a;
    let along = clamp(dot(p - a, axis) / max(dot(axis, axis), 1e-12), 0.0, 1.0);
    return length(p - a - along * axis) - radius;
}

// The distance to a cylinder around the y axis.
fn hsCylinder(p: vec3f, radius: f32, halfHeight: f32) -> f32 {
    return hsRectangle(vec2f(length(p.xz), p.y), vec2f(radius, halfHeight));
}

// The distance to a cone with its base at y = -halfHeight and its tip at y = halfHeight.
fn hsCone(p: vec3f, radius: f32, halfHeight: f32) -> f32 {
    let fromRim = vec2f(length(p.xz) - radius, p.y + halfHeight);
    let slant = vec2f(-radius, 2.0 * halfHeight);
    let fromSide = fromRim - slant * clamp(dot(fromRim, slant) / dot(slant, slant), 0.0, 1.0);
    let gap = min(length(fromSide), length(vec2f(max(fromRim.x, 0.0), fromRim.y)));
    let inside = fromRim.y > 0.0 && fromRim.x * slant.y < fromRim.y * slant.x;
    return select(gap, -gap, inside);
}

// The distance to an octahedron with corners `radius` out: exact over its faces, too small elsewhere.
fn hsOctahedron(p: vec3f, radius: f32) -> f32 {
    return (dot(abs(p), vec3f(1.0)) - radius) / sqrt(3.0);
}

// The smooth minimum of two distances, blended where they are within `blend` scene units of each other.
fn hsSmoothMin(a: f32, b: f32, blend: f32) -> f32 {
    let overlap = max(blend - abs(a - b), 0.0);
    return min(a, b) - overlap * overlap / max(4.0 * blend, 1e-12);
}

// The smooth maximum of two distances, rounded where they are within `blend` scene units of each other.
fn hsSmoothMax(a: f32, b: f32, blend: f32) -> f32 {
    return -hsSmoothMin(-a, -b, blend);
}

// The union of two solids. The arguments and the result are each (distance, material).
fn hsUnion(a: vec2f, b: vec2f) -> vec2f {
    return select(b, a, a.x < b.x);
}

// The intersection of two solids, as (distance, material).
fn hsIntersect(a: vec2f, b: vec2f) -> vec2f {
    return select(b, a, a.x > b.x);
}

// Solid a with b cut out, as (distance, material); the cut face takes b's material.
fn hsSubtract(a: vec2f, b: vec2f) -> vec2f {
    return hsIntersect(a, vec2f(-b.x, b.y));
}

// hsUnion with the seam filled in over `blend` scene units, as (distance, material of the nearer).
fn hsSmoothUnion(a: vec2f, b: vec2f, blend: f32) -> vec2f {
    return vec2f(hsSmoothMin(a.x, b.x, blend), hsUnion(a, b).y);
}

// hsIntersect with the edge rounded over `blend` scene units, as (distance, material).
fn hsSmoothIntersect(a: vec2f, b: vec2f, blend: f32) -> vec2f {
    return vec2f(hsSmoothMax(a.x, b.x, blend), hsIntersect(a, b).y);
}

// hsSubtract with the edge rounded over `blend` scene units, as (distance, material).
fn hsSmoothSubtract(a: vec2f, b: vec2f, blend: f32) -> vec2f {
    return hsSmoothIntersect(a, vec2f(-b.x, b.y), blend);
}

// A coordinate measured from the nearest multiple of `spacing`, which repeats a shape for ever.
fn hsRepeat(x: f32, spacing: f32) -> f32 {
    return x - spacing * floor(x / spacing + 0.5);
}

// A coordinate that repeats a shape every `spacing` units, with `copies` more on each side of the original.
fn hsRepeatLimited(x: f32, spacing: f32, copies: f32) -> f32 {
    return x - spacing * clamp(floor(x / spacing + 0.5), -copies, copies);
}

// The point turned about y into the sector around +z, which makes a ring of `copies` of a shape there.
fn hsRepeatAround(p: vec3f, copies: f32) -> vec3f {
    let angle = hsRepeat(atan2(p.x, p.z + 1e-20), HS_TAU / copies);
    let radius = length(p.xz);
    return vec3f(radius * sin(angle), p.y, radius * cos(angle));
}
