//! halfshade's own directives `#iStorage`, `#iCompute` and `#iSize`.

use halfshade::{Pixels, Project, Renderer, Scene, SceneOptions, Timeline};

use super::{MOMENT, assert_green, glsl_holds, wgsl_holds, with_file};
use crate::support::{GPU, GREEN, assert_flat, glsl, repository};

#[test]
fn storage_is_kept_or_cleared_and_the_invocation_count_is_exact() {
    let lines = "#iStorage U kept[1]\n#iStorage U fresh[1] cleared\n#iCompute count N + 1, 3";
    let source = glsl_holds(
        &format!(
            "#define U uint\nconst int N = 100;\n{lines}\nvoid count() {{ atomicAdd(kept[0], 1u); atomicAdd(fresh[0], 1u); }}"
        ),
        "kept[0] == 6u * 303u && fresh[0] == 303u",
    );
    assert_green(&with_file("a.glsl", &source), "a.glsl");
    let source = wgsl_holds(
        &format!(
            "#define U atomic<u32>\nconst N = 100;\n{lines}\nfn count() {{ atomicAdd(&kept[0], 1u); atomicAdd(&fresh[0], 1u); }}"
        ),
        "atomicLoad(&kept[0]) == 6u * 303u && atomicLoad(&fresh[0]) == 303u",
    );
    assert_green(&with_file("a.wgsl", &source), "a.wgsl");
}

#[test]
fn passes_run_in_order_and_obey_repeat_and_once() {
    let source = glsl_holds(
        "#iStorage int digits[2]\n#iCompute start 1 once\n#iCompute reset 1\n#iCompute append 1 repeat 3\n#iCompute spin 1 repeat 300
        void append() { digits[0] = 10 * digits[0] + iRepeat + 1; }
        void reset() { digits[0] = 9; }
        void spin() { digits[0]++; }
        void start() { digits[1] += 7 + iFrame; }",
        "digits[0] == 9123 + 300 && digits[1] == 7 && digits.length() == 2",
    );
    assert_green(&with_file("a.glsl", &source), "a.glsl");
}

#[test]
fn glsl_and_wgsl_share_per_pixel_structs_and_can_read_buffer_passes() {
    let folder = with_file("source.glsl", &glsl("O = vec4(P, iFrame, 1);"));
    folder.write(
        "copy.wgsl",
        "#iChannel0 \"source.glsl\"\n#iStorage Cell cells[]\n#iCompute copy\nstruct Cell { tag: u32, place: vec3f }
        fn copy(at: vec2u) { cells[at.y * u32(iResolution.x) + at.x] = Cell(7u, textureLoad(iChannel0, at, 0).xyz); }",
    );
    let declarations = "#iPass \"copy.wgsl\"\n#iStorage Cell cells[]\nstruct Cell { uint tag; vec3 place; };";
    folder.write(
        "a.glsl",
        glsl_holds(
            declarations,
            "cells[int(P.y) * 40 + int(P.x)] == Cell(7u, vec3(P, 5)) && cells.length() == 960",
        ),
    );
    assert_green(&folder, "a.glsl");
}

#[test]
fn a_workgroup_shares_memory_across_barriers_in_a_guarded_loop() {
    let source = glsl_holds(
        "#iStorage uint sums[4]\n#iCompute sum 16, 16 group 8, 8\nshared uint part[gl_WorkGroupSize.x * 8u];
        void sum(uvec2 id) {
            uint own = gl_LocalInvocationIndex;
            for (uint i = 0u; i < own + uint(iFrame); i++) part[own] = i;
            part[own] = id.x;
            for (uint reach = 16u * gl_NumWorkGroups.x; reach > 0u; reach /= 2u) {
                barrier();
                if (own < reach) part[own] += part[own + reach];
            }
            if (own == 0u) sums[gl_WorkGroupID.y * 2u + gl_WorkGroupID.x] = part[0];
        }",
        "dFdx(P.x) == 1. && sums[0] == 224u && sums[3] == 736u",
    );
    assert_green(&with_file("a.glsl", &source), "a.glsl");
    let source = wgsl_holds(
        "#iStorage u32 sums[2]\n#iCompute sum 8\nvar<workgroup> total: atomic<u32>;
        @compute @workgroup_size(4)
        fn sum(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u) {
            for (var i = 0; i < iFrame; i++) { atomicAdd(&total, id.x); workgroupBarrier(); }
            sums[group.x] = atomicLoad(&total);
        }",
        "sums[0] == 30u && sums[1] == 110u",
    );
    assert_green(&with_file("a.wgsl", &source), "a.wgsl");
}

#[test]
fn a_dispatch_beyond_the_gpus_workgroup_limit_runs_each_invocation_once() {
    let source = glsl_holds(
        "#iStorage uint runs[2] cleared\n#iCompute count 70001 group 1
        void count(uint id) { atomicAdd(runs[0], 1u); atomicMax(runs[1], id); }",
        "runs[0] == 70001u && runs[1] == 70000u",
    );
    assert_flat(
        &with_file("a.glsl", &source).render("a.glsl --size 2x2 --frames 0..1"),
        GREEN,
        "in runs",
    );
    let scene = Scene::build(
        &GPU,
        Project::from_source("a.glsl", &source).unwrap(),
        &SceneOptions::default(),
    )
    .unwrap();
    assert!(!scene.keeps_state());
    let mut renderer = Renderer::new(scene, [1, 1]).unwrap();
    for number in 0..6 {
        renderer.draw(&Timeline::default().frame(number)).unwrap();
    }
    assert_eq!(renderer.picture().unwrap().pixels, Pixels::Bytes(vec![0, 255, 0, 255]));
}

#[test]
fn an_out_of_bounds_write_does_not_change_another_buffer() {
    let source = glsl_holds(
        "#iStorage int wild[4]\n#iStorage int calm[4]\n#iCompute spray 4096\nvoid spray(int id) { wild[id * id - 9999] = 1; }",
        "calm[0] + calm[1] + calm[2] + calm[3] == 0",
    );
    assert_green(&with_file("a.glsl", &source), "a.glsl");
}

#[test]
fn storage_outlives_a_reload_unless_its_type_changes() {
    let scene = |ty: &str, count: u32, step: u32| {
        let source = format!(
            "#iStorage {ty} total[{count}]\n#iCompute start 1 once\n#iCompute add 1
            void start() {{ total[0] += {ty}(100); }}\nvoid add() {{ total[0] += {ty}({step}); }}\n{}",
            glsl("O = vec4(float(total[0]) / 255.);")
        );
        Scene::build(
            &GPU,
            Project::from_source("a.glsl", &source).unwrap(),
            &SceneOptions::default(),
        )
        .unwrap()
    };
    let mut renderer = Renderer::new(scene("int", 1, 1), [1, 1]).unwrap();
    for (number, (ty, count, step, size, expected)) in (0..).zip([
        ("int", 1, 1, 1, 101),
        ("int", 1, 5, 2, 106),
        ("int", 9, 5, 2, 211),
        ("float", 9, 2, 2, 102),
    ]) {
        renderer.change(scene(ty, count, step), [size, 1]).unwrap();
        renderer.draw(&Timeline::default().frame(number)).unwrap();
        assert_eq!(
            renderer.picture().unwrap().pixels,
            Pixels::Bytes(vec![expected; 4 * size as usize])
        );
    }
}

#[test]
fn parameters_reach_compute_passes_and_their_counts() {
    let source = glsl_holds(
        "#define N 2 // [1, 9]\nconst int STEP = 1; // [1, 9]\n#iStorage int sum[1] cleared\n#iCompute add N
        void add() { atomicAdd(sum[0], STEP); }",
        "sum[0] == 35",
    );
    assert_green(&with_file("a.glsl", &source), "a.glsl --set N=5 --set STEP=7");
}

#[test]
fn instrumenting_a_pass_does_not_advance_its_storage_twice() {
    let source = glsl_holds(
        "#iStorage float sums[64]\n#iCompute add 64\nfloat expensive(float x) { for (int i = 0; i < 2000; i++) x = sin(x); return x; }
        void add(int id) {\nsums[id] += 1. + step(2., expensive(float(id)));\nfloat lost = sqrt(float(id) - 2.5);\n}",
        "sums[3] == float(iFrame + 1)",
    );
    let folder = with_file("a.glsl", &source);
    let json =
        |arguments: &str| serde_json::from_str::<serde_json::Value>(&folder.run(arguments).succeeded().stdout).unwrap();
    assert_eq!(
        json(&format!("profile a.glsl --json {MOMENT}"))["functions"][0]["name"],
        "expensive"
    );
    let origins = json(&format!("render a.glsl --view nan --json {MOMENT}"));
    assert_eq!(
        [&origins["origins"][0]["line"], &origins["origins"][0]["pixels"]],
        [6, 3]
    );
    assert_ne!(folder.render(&format!("a.glsl --view nan {MOMENT}"))[(20, 0)].0, [0; 3]);
    let probed = folder
        .run(&format!("render a.glsl --probe a.glsl:5 --pixel 3,0 {MOMENT}"))
        .succeeded()
        .stdout;
    assert!(probed.contains('6') && !probed.contains("12"), "{probed}");
}

#[test]
fn a_buffer_has_the_size_that_it_asks_for() {
    for (size, expected) in [
        ("0.5", "20, 12"),
        ("1. / 4.", "10, 6"),
        ("010, int(iResolution.x) >> 2 ^ 1", "8, 11"),
        ("7x9", "7, 9"),
        ("N / 2, iResolution.y / 4", "3, 6"),
    ] {
        let folder = with_file(
            "b.glsl",
            &format!("#define N 7\n#iSize {size}\n{}", glsl("O = vec4(iResolution, 1);")),
        );
        let holds = format!(
            "textureSize(iChannel0, 0) == ivec2({expected}) && texelFetch(iChannel0, ivec2(0), 0).xy == vec2({expected})"
        );
        folder.write("a.glsl", glsl_holds("#iChannel0 \"b.glsl\"", &holds));
        assert_green(&folder, "a.glsl");
    }
    let image =
        with_file("a.glsl", &format!("#iSize 2x1\n{}", glsl("O = vec4(P.x > 1.);"))).render("a.glsl --size 8x2");
    assert_eq!([image[(3, 0)].0, image[(4, 1)].0], [[0; 3], [255; 3]]);
}

#[test]
fn an_integer_id_numbers_every_invocation_of_a_grid() {
    let source = glsl_holds(
        "#iStorage int cells[]\n#iCompute fill\nvoid fill(int id) { cells[id] = id + 1; }",
        "cells[int(P.y) * 40 + int(P.x)] == int(P.y) * 40 + int(P.x) + 1",
    );
    assert_green(&with_file("a.glsl", &source), "a.glsl");
    // With a barrier, the invocations outside the grid run too.
    let source = wgsl_holds(
        "#iStorage atomic<u32> runs[30] cleared\n#iCompute count 5, 3, 2
        fn count(id: u32) { workgroupBarrier(); if id < 30u { atomicAdd(&runs[id], 1u); } }",
        "atomicLoad(&runs[u32(P.x) % 30u]) == 1u",
    );
    assert_green(&with_file("a.wgsl", &source), "a.wgsl");
}

#[test]
fn the_manuals_particle_system_fits_in_forty_lines_and_has_no_bright_cross() {
    let manual = std::fs::read_to_string(repository("docs/compute.md")).unwrap();
    let source = manual.split("```glsl").nth(1).unwrap().split("```").next().unwrap();
    assert!(source.lines().count() <= 40);
    let image = with_file("a.glsl", source).render("a.glsl --size 320x180 --time 0.2");
    assert!(image.pixels().any(|pixel| pixel.0[0] > 100) && image.pixels().any(|pixel| pixel.0 == [0; 3]));
    let column = |x: u32| (0..180).map(|y| f64::from(image[(x, y)][2])).sum::<f64>();
    let row = |y: u32| (0..320).map(|x| f64::from(image[(x, y)][2])).sum::<f64>();
    assert!(column(160) < 0.6 * (column(158) + column(162)));
    assert!(row(89) < 0.6 * (row(87) + row(91)));
}
