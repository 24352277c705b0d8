// Signed distances to shapes centred on the origin, negative inside, and ways to combine and repeat them.
#include <halfshade/math>

// The distance to a sphere.
float hsSphere(vec3 p, float radius) {
    return length(p) - radius;
}

// The distance to the plane dot(p, normal) = offset, for a unit normal.
float hsPlane(vec3 p, vec3 normal, float offset) {
    return dot(p, normal) - offset;
}

// The distance to a rectangle in two dimensions, to be swept or spun into a solid.
float hsRectangle(vec2 p, vec2 halfSize) {
    vec2 beyond = abs(p) - halfSize;
    return length(max(beyond, vec2(0.0))) + min(max(beyond.x, beyond.y), 0.0);
}

// The distance to a box that reaches `halfSize` each way.
float hsBox(vec3 p, vec3 halfSize) {
    vec3 beyond = abs(p) - halfSize;
    return length(max(beyond, vec3(0.0))) + min(max(beyond.x, max(beyond.y, beyond.z)), 0.0);
}

// The distance to a box of the same size with its edges rounded off to a radius.
float hsRoundBox(vec3 p, vec3 halfSize, float radius) {
    return hsBox(p, halfSize - radius) - radius;
}

// The distance to a ring around the y axis, made of a tube of radius `tube`.
float hsTorus(vec3 p, float radius, float tube) {
    return length(vec2(length(p.xz) - radius, p.y)) - tube;
}

// The distance to a rod with round ends, whose axis runs from a to b.
float hsCapsule(vec3 p, vec3 a, vec3 b, float radius) {
    vec3 axis = b - a;
    float along = clamp(dot(p - a, axis) / max(dot(axis, axis), 1e-12), 0.0, 1.0);
    return length(p - a - along * axis) - radius;
}

// The distance to a cylinder around the y axis.
float hsCylinder(vec3 p, float radius, float halfHeight) {
    return hsRectangle(vec2(length(p.xz), p.y), vec2(radius, halfHeight));
}

// The distance to a cone with its base at y = -halfHeight and its tip at y = halfHeight.
float hsCone(vec3 p, float radius, float halfHeight) {
    vec2 fromRim = vec2(length(p.xz) - radius, p.y + halfHeight);
    vec2 slant = vec2(-radius, 2.0 * halfHeight);
    vec2 fromSide = fromRim - slant * clamp(dot(fromRim, slant) / dot(slant, slant), 0.0, 1.0);
    float gap = min(length(fromSide), length(vec2(max(fromRim.x, 0.0), fromRim.y)));
    bool inside = fromRim.y > 0.0 && fromRim.x * slant.y < fromRim.y * slant.x;
    return inside ? -gap : gap;
}

// The distance to an octahedron with corners `radius` out: exact over its faces, too small elsewhere.
float hsOctahedron(vec3 p, float radius) {
    return (dot(abs(p), vec3(1.0)) - radius) / sqrt(3.0);
}

// The smooth minimum of two distances, blended where they are within `blend` scene units of each other.
float hsSmoothMin(float a, float b, float blend) {
    float overlap = max(blend - abs(a - b), 0.0);
    return min(a, b) - overlap * overlap / max(4.0 * blend, 1e-12);
}

// The smooth maximum of two distances, rounded where they are within `blend` scene units of each other.
float hsSmoothMax(float a, float b, float blend) {
    return -hsSmoothMin(-a, -b, blend);
}

// The union of two solids. The arguments and the result are each (distance, material).
vec2 hsUnion(vec2 a, vec2 b) {
    return a.x < b.x ? a : b;
}

// The intersection of two solids, as (distance, material).
vec2 hsIntersect(vec2 a, vec2 b) {
    return a.x > b.x ? a : b;
}

// Solid a with b cut out, as (distance, material); the cut face takes b's material.
vec2 hsSubtract(vec2 a, vec2 b) {
    return hsIntersect(a, vec2(-b.x, b.y));
}

// hsUnion with the seam filled in over `blend` scene units, as (distance, material of the nearer).
vec2 hsSmoothUnion(vec2 a, vec2 b, float blend) {
    return vec2(hsSmoothMin(a.x, b.x, blend), hsUnion(a, b).y);
}

// hsIntersect with the edge rounded over `blend` scene units, as (distance, material).
vec2 hsSmoothIntersect(vec2 a, vec2 b, float blend) {
    return vec2(hsSmoothMax(a.x, b.x, blend), hsIntersect(a, b).y);
}

// hsSubtract with the edge rounded over `blend` scene units, as (distance, material).
vec2 hsSmoothSubtract(vec2 a, vec2 b, float blend) {
    return hsSmoothIntersect(a, vec2(-b.x, b.y), blend);
}

// A coordinate measured from the nearest multiple of `spacing`, which repeats a shape for ever.
float hsRepeat(float x, float spacing) {
    return x - spacing * floor(x / spacing + 0.5);
}

// A coordinate that repeats a shape every `spacing` units, with `copies` more on each side of the original.
float hsRepeatLimited(float x, float spacing, float copies) {
    return x - spacing * clamp(floor(x / spacing + 0.5), -copies, copies);
}

// The point turned about y into the sector around +z, which makes a ring of `copies` of a shape there.
vec3 hsRepeatAround(vec3 p, float copies) {
    float angle = hsRepeat(atan(p.x, p.z + 1e-20), HS_TAU / copies);
    float radius = length(p.xz);
    return vec3(radius * sin(angle), p.y, radius * cos(angle));
}
