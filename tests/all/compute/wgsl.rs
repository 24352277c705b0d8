//! WGSL that naga cannot compile by itself: unrestricted pointer parameters, `bitcast` of `f16` vectors, and the like.

use super::{MOMENT, assert_green, wgsl_holds, with_file};
use crate::support::{GREEN, assert_flat, wgsl};

/// WGSL that passes pointers to fields and elements. Its function `holds` returns whether the results are right.
const POINTERS_TO_PARTS: &str = "requires unrestricted_pointer_parameters, pointer_composite_access;
struct Paint { tint: vec3f, layers: array<f32, 3> }
var<private> shared_paints: array<Paint, 2>;
fn add(amount: f32, sum: ptr<function, f32>) { *sum += amount; }
fn brighten(tint: ptr<function, vec3f>) { tint.gb += vec2f(1, 2); }
fn coat(paint: ptr<function, Paint>, layer: u32) {
    for (var i = 0; i < iFrame; i++) { add(1, &paint.layers[layer]); }
    brighten(&(*paint).tint);
}
fn swap(a: ptr<private, f32>, b: ptr<private, f32>) -> f32 { let old = *a; *a = *b; *b = old; return old; }
fn holds(P: vec2f) -> bool {
    var paints: array<Paint, 2>;
    var index = i32(P.x) % 2;
    // A pointer keeps the index that it was made with.
    let chosen = &paints[index];
    index = 1 - index;
    coat(chosen, u32(P.y) % 3);
    var whole = 1.0;
    add(2, &whole);
    var basis = mat3x3f();
    brighten(&basis[index]);
    shared_paints[index].layers[2] = 7;
    let old = swap(&shared_paints[index].layers[2], &shared_paints[1 - index].layers[0]);
    return paints[1 - index].layers[u32(P.y) % 3] == 5 && paints[1 - index].tint.b == 2 && paints[index].tint.b == 0
        && whole == 3 && basis[index].y == 1 && old == 7 && shared_paints[1 - index].layers[0] == 7;
}";

/// A WGSL compute pass that passes pointers to storage and workgroup memory.
const POINTERS_TO_SHARED_MEMORY: &str = "#iStorage Cell cells[4] cleared
#iStorage u32 lengths[3]
#iCompute run 8 group 8
struct Cell { hits: atomic<u32>, root: f32 }
var<workgroup> lanes: array<u32, 8>;
fn hit(counter: ptr<storage, atomic<u32>, read_write>, amount: u32) { atomicAdd(counter, amount); }
fn visit(cell: ptr<storage, Cell, read_write>, amount: u32) {
    hit(&cell.hits, amount);
    cell.root = sqrt(f32(amount) - 99.5);
}
fn measure(list: ptr<storage, array<u32>, read_write>) { list[0] = arrayLength(list); }
fn put(slot: ptr<workgroup, u32>, value: u32) { *slot = value; workgroupBarrier(); }
fn total(all_lanes: ptr<workgroup, array<u32, 8>>) -> u32 {
    var sum = 0u;
    for (var i = 0; i < 8; i++) { sum += workgroupUniformLoad(&all_lanes[i]); }
    return sum;
}
fn unused(slot: ptr<workgroup, f32>) { *slot = 1; }
fn run(id: u32) {
    put(&lanes[id], id);
    visit(&cells[id / 2], total(&lanes));
    visit(&cells[3], 1);
    measure(&lengths);
}";

/// The WGSL condition that is true after [`POINTERS_TO_SHARED_MEMORY`] has run correctly.
const SHARED_MEMORY_IS_CORRECT: &str =
    "atomicLoad(&cells[1].hits) == 56 && atomicLoad(&cells[3].hits) == 64 && lengths[0] == 3";

#[test]
fn a_function_takes_pointers_to_fields_and_elements() {
    let folder = with_file("a.wgsl", &wgsl_holds(POINTERS_TO_PARTS, "holds(P)"));
    assert_green(&folder, "a.wgsl");
    folder
        .run_with_faults("fxc", &format!("render a.wgsl {MOMENT} -o a.png"))
        .succeeded();
    assert_flat(&folder.image("a.png"), GREEN, "with the rewrites for FXC");
    folder.run("bundle a.wgsl -o a.html").succeeded();
}

#[test]
fn a_function_takes_pointers_to_storage_and_workgroup_memory() {
    assert_green(
        &with_file(
            "a.wgsl",
            &wgsl_holds(POINTERS_TO_SHARED_MEMORY, SHARED_MEMORY_IS_CORRECT),
        ),
        "a.wgsl",
    );
}

#[test]
fn instruments_see_a_function_with_pointer_parameters_as_it_was_written() {
    let folder = with_file("parts.wgsl", &wgsl_holds(POINTERS_TO_PARTS, "holds(P)"));
    folder.write(
        "memory.wgsl",
        wgsl_holds(POINTERS_TO_SHARED_MEMORY, SHARED_MEMORY_IS_CORRECT),
    );
    let output = |arguments: &str| folder.run(&format!("{arguments} {MOMENT}")).succeeded().stdout;
    let json = |arguments: &str| serde_json::from_str::<serde_json::Value>(&output(arguments)).unwrap();

    let profile = json("profile parts.wgsl --json");
    let functions = profile["functions"].as_array().unwrap();
    assert_eq!(functions.iter().filter(|function| function["name"] == "add").count(), 1);
    let probed = output("render parts.wgsl --probe parts.wgsl:4 --hit last --pixel 0,0");
    assert!(probed.contains('3'), "{probed}");
    let origins = json("render memory.wgsl --view nan --json");
    assert_eq!(origins["origins"][0]["line"], 9);
}

#[test]
fn a_pointer_of_the_wrong_type_is_an_error_at_its_call() {
    for argument in ["&pair.count", "&local", "local"] {
        let declarations = format!(
            "struct Pair {{ count: u32, weight: f32 }}\nvar<workgroup> pair: Pair;\n#iCompute run 1
            fn reset(weight: ptr<workgroup, f32>) {{ *weight = 0; }}
            fn run() {{ var local = 1.0; reset({argument}); }}"
        );
        let folder = with_file("a.wgsl", &wgsl_holds(&declarations, "true"));
        folder.run("check a.wgsl").failed(1, "a.wgsl:5:").failed(1, "weight");
    }
}

#[test]
fn a_bevy_import_is_reported_with_a_hint_that_fixes_the_shader() {
    let fragment =
        "@fragment fn fragment(in: VertexOutput) -> @location(0) vec4f { return vec4f(0, step(in.uv.x, 1), 0, 1); }";
    let folder = with_file(
        "a.wgsl",
        &format!("#import bevy_sprite::mesh2d_vertex_output::VertexOutput\n{fragment}"),
    );
    let run = folder
        .run("check a.wgsl")
        .failed(1, "a.wgsl:1:2: error: #import belongs to Bevy");
    let declaration = run.stderr.split('`').find(|code| code.starts_with("struct")).unwrap();
    folder.write("a.wgsl", format!("{declaration}\n{fragment}"));
    assert_flat(&folder.render("a.wgsl"), GREEN, "after the hint");

    folder.write(
        "a.wgsl",
        "#import bevy_render::{\n    globals::Globals,\n}\n@compute @workgroup_size(8) fn update() {}",
    );
    folder.run("check a.wgsl").failed(1, "#import belongs to Bevy");
}

#[test]
fn clamp_with_its_bounds_reversed_is_the_minimum_of_a_maximum() {
    let condition = "clamp(0.0, 1.0, iTime / 10) == 0.25 && all(clamp(vec2f(0), vec2f(1), P) == min(P, vec2f(1)))";
    let folder = with_file("a.wgsl", &wgsl_holds("", condition));
    assert_green(&folder, "a.wgsl");
    // This driver's own `clamp` gives the same, so only the emitted code shows the difference.
    folder.run("bundle a.wgsl --standalone -o a.hlsl").succeeded();
    let emitted = folder.read("a.hlsl");
    assert!(emitted.contains("min(") && !emitted.contains("clamp("), "{emitted}");
}

#[test]
fn bitcast_converts_between_f16_vectors_and_32_bit_types() {
    let declarations = "enable f16;
        const PACKED = bitcast<u32>(vec2h(1, -2));
        struct Ray { direction: vec4<f16> }
        fn holds() -> bool {
            let pair = vec2(f16(min(iTime, 0.0)), 2.0h);
            let ray = Ray(vec4h(pair, abs(-pair.yx)));
            return bitcast<u32>(pair) == 0x40000000u && bitcast<f32>(mat2x2h(1, 0, 0, 1) * pair) == 2
                && all(bitcast<vec2i>(ray.direction) == vec2(0x40000000, 0x4000))
                && all(bitcast<vec2h>(PACKED) == vec2(1, -2)) && bitcast<vec4<f16>>(vec2f(0, 2),).w == 2
                && bitcast<u32>(bitcast<vec2h>(0x3c00)) == 0x3c00 && bitcast<vec2h>(pair).y == 2;
        }";
    let folder = with_file("a.wgsl", &wgsl_holds(declarations, "holds()"));
    assert_flat(&folder.render("a.wgsl"), GREEN, "bitcast");
    folder.run("check a.wgsl --target metal").succeeded();
}

#[test]
fn valid_f16_code_adds_no_false_error_to_a_real_one() {
    let body = "
        var color: vec3h = normalize(vec3h(1, 2.0h, f16(iTime))) * sqrt(2.0);
        let turn: mat3x3<f16> = mat3x3(color, color.zxy, color.yzx) * mat3x3h();
        color = mix(turn * color, transpose(turn)[0], dot(color, color) + length(color));
        return vec4f(vec3f(colour), 1);";
    let folder = with_file("a.wgsl", &format!("enable f16;\n{}", wgsl(body)));
    let run = folder.run("check a.wgsl").failed(1, "there is no variable `colour`");
    assert_eq!(run.stderr.matches("error:").count(), 1, "{}", run.stderr);

    folder.write("a.wgsl", folder.read("a.wgsl").replace("vec3f(colour)", "color"));
    folder
        .run("check a.wgsl")
        .failed(1, "is a `vec3f`, but this is a `vec3h`");
}
