// Each workgroup transforms one square of 8 pixels. All of it comes to every barrier.

var<workgroup> samples: array<vec3f, 64>;
var<workgroup> along_rows: array<vec3f, 64>;
var<workgroup> coefficients: array<vec3i, 64>;

fn wave(frequency: u32, at: u32) -> f32 {
    let angle = f32(frequency * (2u * at + 1u) % 32u) * (3.14159265 / 16.0);
    return select(0.5 * cos(angle), sqrt(0.125), frequency == 0u);
}

@compute @workgroup_size(64)
fn pack(@builtin(workgroup_id) square: vec3u, @builtin(num_workgroups) squares: vec3u, @builtin(local_invocation_index) own: u32) {
    let color = round(255.0 * pixel(8 * vec2i(square.xy) + place(own, 8u)).rgb);
    let luma = dot(color, vec3f(0.299, 0.587, 0.114));
    samples[own] = vec3f(luma - 128.0, (color.br - luma) / vec2f(1.772, 1.402));
    workgroupBarrier();

    var sum = vec3f();
    for (var x = 0u; x < 8u; x++) { sum += wave(own % 8u, x) * samples[own / 8u * 8u + x]; }
    along_rows[own] = sum;
    workgroupBarrier();

    let wanted = ZIGZAG[own];
    sum = vec3f();
    for (var y = 0u; y < 8u; y++) { sum += wave(wanted.y, y) * along_rows[8u * y + wanted.x]; }
    coefficients[own] = clamp(vec3i(round(sum / vec3f(wanted.zww))), vec3i(-1023), vec3i(1023));
    workgroupBarrier();

    if own < 32u {
        let pairs = bitcast<vec3u>((coefficients[2u * own] & vec3i(0xffff)) | (coefficients[2u * own + 1u] << vec3u(16u)));
        let first = 96u * (square.y * squares.x + square.x) + own;
        words[first] = pairs.x;
        words[first + 32u] = pairs.y;
        words[first + 64u] = pairs.z;
    }
}
