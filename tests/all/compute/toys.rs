//! Shaders written for compute.toys.

use super::{MOMENT, assert_green, with_file};
use crate::support::{GREEN, assert_flat};

/// Returns a compute.toys entry point that sets every pixel of the screen to `color`.
fn painting_pass(color: &str) -> String {
    format!(
        "@compute @workgroup_size(16, 16) fn paint(@builtin(global_invocation_id) id: uint3) {{
            if all(id.xy < textureDimensions(screen)) {{ textureStore(screen, id.xy, {color}); }}
        }}"
    )
}

/// Returns a compute.toys shader that starts with the code `before`, and is green where `condition` is true.
fn green_if(before: &str, condition: &str) -> String {
    format!(
        "{before}\n{}",
        painting_pass(&format!("float4(0, float({condition}), 0, 0)"))
    )
}

/// Returns an entry point called `name` that runs `body` in a single invocation.
fn single_invocation(name: &str, body: &str) -> String {
    format!("#workgroup_count {name} 1 1 1\n@compute @workgroup_size(1) fn {name}() {{ {body} }}\n")
}

#[test]
fn directives_and_the_prelude_behave_as_on_compute_toys() {
    let grid = |size: &str| {
        format!(
            "#storage grid vec3u\n@compute @workgroup_size({size}) fn f(@builtin(num_workgroups) n: vec3u) {{ grid = n; }}"
        )
    };
    let digits = [
        "#storage n array<u32>\n#dispatch_count more 3\n#dispatch_once first\n",
        &single_invocation("reset", "n[0] = 9u;"),
        &single_invocation("more", "n[0] = 10u * n[0] + dispatch.id;"),
        &single_invocation("first", "n[1] += 1u + time.frame;"),
    ];
    let layers = [
        "#dispatch_count add 3\n",
        &single_invocation(
            "add",
            "passStore(3, int2(), passLoad(3, int2(), 0) + float4(1, 2048.5, 0, 0));",
        ),
    ];
    for (before, condition) in [
        (
            "#calcdefine N 2^3\n#calcdefine N N+7/2\n#calcdefine THIRD SCREEN_WIDTH/3\nvar<private> a: array<int, THIRD>;",
            "N == 11 && THIRD == 13 && SCREEN_HEIGHT == 24",
        ),
        (
            "#calcdefine TILES ceil(SCREEN_WIDTH/16)\n#calcdefine HALF 7/2*1.0\n#calcdefine QUARTER 64>>2",
            "TILES == 3.0 && TILES / 2 == 1.5 && HALF == 3.5 && QUARTER == 16",
        ),
        (
            "const SIDE = 1u ^ 3u;\n#workgroup_count f 1 1 1\n#storage lanes atomic<u32>\n@compute @workgroup_size(SIDE, 8 >> 1) fn f() { atomicAdd(&lanes, 1u); }",
            "atomicLoad(&lanes) == 6 * 8",
        ),
        (&grid("7, 5, 2"), "all(grid == vec3u(6, 5, 1))"),
        (
            &format!("const SIDE = 4;\n{}", grid("SIDE, 8")),
            "all(grid == vec3u(40, 3, 1))",
        ),
        (
            &format!("#define N 6\n#workgroup_count f N/2 SCREEN_HEIGHT 4u\n{}", grid("2")),
            "all(grid == vec3u(6, 24, 4))",
        ),
        (
            &format!(
                "@group(0) @binding(0) var<storage, read_write> own: u32;\n{}",
                single_invocation("add", "own += 2;")
            ),
            "own == 12",
        ),
        (
            &digits.concat(),
            "n[0] == 9012u && n[1] == 1u && arrayLength(&n) == 1u << 25u",
        ),
        (
            &layers.concat(),
            "passLoad(3, int2(), 0).x == 18.0 && passLoad(3, int2(), 0).y % 2.0 == 0.0",
        ),
        (
            "",
            "all(mouse.pos == int2(20, 12)) && mouse.zoom == 1.0 && mouse.click == 0 && all(mouse.delta == int2()) && !keyDown(65) && _keyboard[0].x == 0",
        ),
        (
            "",
            "time.elapsed == 2.5 && time.delta == 0.5 && time.frame == 5 && all(textureSampleLevel(channel0, trilinear, float2(), 0) == float4(0, 0, 0, 1))",
        ),
        (
            "#if 0\n#define DEAD 1\n#endif\nvar<private> iTime = 3.0;\nfn mainImage() {}",
            "DEAD == 1 && iTime == 3.0 && time.elapsed == 2.5",
        ),
        (
            &format!(
                "type real = f32;\nlet TWO = 2;\nalias bool2 = vec2<bool>;\n{}",
                single_invocation("old", "atomicStore(&atomic_storage[0], TWO);")
                    .replace("@compute", "@stage(compute)")
            ),
            "atomicLoad(&atomic_storage[0]) == 2",
        ),
    ] {
        assert_green(&with_file("a.wgsl", &green_if(before, condition)), "a.wgsl");
    }
}

#[test]
fn a_load_outside_a_texture_reads_its_last_texel_as_in_chrome() {
    let condition = "textureLoad(pass_in, vec2u(99, 24), 7u, 2).x == 5 && passLoad(3, int2(-1, 23), 0).x == 5
        && textureLoad(pass_in, int2(textureLoad(pass_in, vec2(-1), 3, 0).yz), 3, 0).x == 5
        && textureLoad(channel0, int2(-1, 9999), 99).a == 1";
    let store = single_invocation("put", "passStore(3, int2(39, 23), float4(5, 40, 24, 0));");
    assert_green(&with_file("a.wgsl", &green_if(&store, condition)), "a.wgsl");
}

#[test]
fn the_screen_has_its_first_row_at_the_top_and_holds_linear_light() {
    let folder = with_file(
        "a.wgsl",
        &painting_pass("float4(float(id.y == 0), 0.5, float(all(int2(id.xy) == mouse.pos)), 0)"),
    );
    let rendered = folder.render("a.wgsl --size 4x3 --mouse 2,0");
    assert_eq!(
        [rendered[(0, 0)].0, rendered[(0, 2)].0, rendered[(2, 2)].0],
        [[255, 188, 0], [0, 188, 0], [0, 188, 255]]
    );
}

#[test]
fn the_json_file_supplies_sliders_textures_and_32_bit_floats() {
    let condition = "custom.Size == 3.0 && custom.Other == 0.5 && passLoad(0, int2(), 0).x == 2048.5
        && abs(textureLoad(channel1, int2(), 0).r - 0.5) < 0.01 && textureSampleLevel(channel1, nearest_repeat, float2(0, 1.9), 0).r == 0.0";
    let folder = with_file(
        "a.wgsl",
        &green_if(
            &single_invocation("put", "passStore(0, int2(), float4(2048.5));"),
            condition,
        ),
    );
    folder.write(
        "a.json",
        r#"{"body": {"uniforms": [{"name": "Size", "value": 3, "minRange": 1, "maxRange": 9}, {"name": "a; }", "value": 1}],
            "textures": [{"img": "/textures/blank.png"}, {"img": "https://example.com/wall.jpg"}], "float32Enabled": true}}"#,
    );
    assert!(
        folder
            .run("check a.wgsl")
            .succeeded()
            .stderr
            .contains("placeholder for the texture \"wall\"")
    );
    std::fs::create_dir(folder.path("media")).unwrap();
    image::GrayImage::from_raw(1, 2, vec![188, 0])
        .unwrap()
        .save(folder.path("media/wall.png"))
        .unwrap();
    assert_green(&folder, "a.wgsl --media media");
    assert_flat(
        &folder.render(&format!("a.wgsl --media media --set Size=2 {MOMENT}")),
        [0; 3],
        "another value",
    );
}

#[test]
fn an_input_image_passes_through_unchanged() {
    let folder = with_file("a.wgsl", &painting_pass("textureLoad(channel0, id.xy, 0)"));
    let photo = image::RgbImage::from_fn(5, 4, |x, y| image::Rgb([50 * x as u8, 60 * y as u8, 7]));
    photo.save(folder.path("photo.png")).unwrap();
    assert_eq!(folder.render("a.wgsl --input photo.png --size 5x4"), photo);
}

#[test]
fn includes_come_from_a_folder_and_the_string_include_enables_literals() {
    let folder = with_file(
        "a.wgsl",
        &green_if(
            "#include <string>\n#include \"someone/one\"",
            "\"\\\"\".len == 1 && \"Hi\".chars[ONE] == 105",
        ),
    );
    folder.run("check a.wgsl").failed(1, "cannot find std/string.wgsl");
    folder.write(
        "lib/std/string.wgsl",
        "struct String { len: uint, chars: array<uint, STRING_MAX_LEN> }",
    );
    folder.write("lib/someone/one.wgsl", "const ONE = 1;");
    assert_flat(&folder.render("a.wgsl -I lib --size 4x4"), GREEN, "strings");
}

#[test]
fn errors_have_line_numbers_and_slang_is_rejected() {
    let run = with_file(
        "a.wgsl",
        &green_if(
            &format!("fn idle() {{ let a = nothing; }}\n{}", single_invocation("f", "")),
            "true",
        ),
    )
    .run("check a.wgsl");
    assert!(run.failed(1, "`nothing`").stderr.contains("a.wgsl:1:"));
    with_file("a.wgsl", &green_if("#workgroup_count paint X 1 1", "true"))
        .run("check a.wgsl")
        .failed(1, "`X` is neither a number");
    with_file("a.slang", "import std;")
        .run("check a.slang")
        .failed(1, "this is Slang");
}
