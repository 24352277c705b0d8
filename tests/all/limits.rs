//! Input that exceeds a limit of docs/limits.md is rejected with the name of that limit, and within a bounded amount of
//! memory.

use crate::support::{Folder, GREEN, Run, assert_flat, glsl, wgsl};

/// The most memory, in KiB, that halfshade may use while it rejects a shader. This includes the compiler's stacks.
const MEMORY_LIMIT_KIB: &str = "2000000";

/// Asserts that checking `file` under a memory limit fails with a message that contains `limit`.
#[track_caller]
fn assert_rejected(folder: &Folder, file: &str, limit: &str) {
    let mut command = std::process::Command::new("sh");
    command.args([
        "-c",
        &format!("ulimit -d {MEMORY_LIMIT_KIB}; exec \"$0\" check {file}"),
        env!("CARGO_BIN_EXE_halfshade"),
    ]);
    Run::of(command.current_dir(folder.path(""))).failed(1, limit);
}

#[test]
fn source_over_a_limit_is_rejected() {
    let doubling: String = (1..60).map(|n| format!("#define M{n} M{0} M{0}\n", n - 1)).collect();
    let calls = doubling_calls(59);
    let structs: String = (1..60)
        .map(|n| format!("struct S{n} {{ S{} a, b; }};", n - 1))
        .collect();
    let nested = |open: &str, close: &str| format!("{}1{}", open.repeat(5000), close.repeat(5000));
    for (file, text, limit) in [
        ("a.glsl", " ".repeat(5 << 20), "file size limit of 4 MiB"),
        ("a.glsl", doubling.clone() + &glsl("M59"), "limit of 2000000 tokens"),
        ("a.wgsl", doubling + "#if M59\n#endif", "limit of 2000000 tokens"),
        ("a.glsl", glsl(&nested("(", ")")), "brackets nest past the limit of 200"),
        ("a.wgsl", wgsl(&nested("{", "}")), "brackets nest past the limit of 200"),
        ("a.glsl", format!("#if {}\n#endif", nested("(", ")")), "limit of 200"),
        (
            "a.glsl",
            format!("#define F(x) x\n{}", nested("F(", ")")),
            "past the limit of",
        ),
        (
            "a.glsl",
            glsl("float a[100000000]; a[iFrame] = 1.; O += a[1];"),
            "array size limit",
        ),
        (
            "a.glsl",
            glsl("for (;;) { mat4 a[2000000000], b[2000000000] = a; O += b[iFrame][0]; }"),
            "array size limit",
        ),
        (
            "a.wgsl",
            wgsl("var a = array<vec4f, 100000000>(); return a[iFrame];"),
            "array size limit",
        ),
        (
            "a.glsl",
            glsl("const int N = 1 << 30; mat4 a[N]; O += a[iFrame][0];"),
            "array size limit",
        ),
        (
            "a.glsl",
            format!("struct S0 {{ float a; }};{structs}{}", glsl("S59 s;")),
            "array size limit",
        ),
        (
            "a.glsl",
            glsl(&"O += sin(O);".repeat(100_000)),
            "code size limit of 400000 tokens",
        ),
        (
            "a.wgsl",
            wgsl(&format!("if true {{}} {}", "else if true {}".repeat(2000))),
            "limit of 1000 branches",
        ),
        ("a.glsl", format!("{calls}{}", glsl("O += f59(P.x);")), "size limit of"),
        (
            "a.glsl",
            format!("{calls}{}", glsl("O += f22(P.x);")),
            "20000000 operations",
        ),
        (
            "a.glsl",
            glsl(&format!("O.x = P.x{};", " + P.y".repeat(200_000))),
            "expression length limit",
        ),
        (
            "a.wgsl",
            wgsl(&format!("return vec4f({}P.x);", "- ".repeat(900_000))),
            "expression length limit",
        ),
    ] {
        assert_rejected(Folder::with_own_compiler().write(file, &text), file, limit);
    }
}

#[test]
fn too_many_includes_and_passes_are_rejected() {
    let folder = Folder::with_own_compiler();
    for n in 0..80 {
        folder.write(
            &format!("include{n}.glsl"),
            format!("#include \"include{}.glsl\"", n + 1),
        );
        folder.write(
            &format!("pass{n}.glsl"),
            format!("#iChannel0 \"pass{}.glsl\"\n{}", n + 1, glsl("")),
        );
    }
    assert_rejected(&folder, "include0.glsl", "depth limit of 64");
    assert_rejected(&folder, "pass0.glsl", "limit of 32");
}

#[test]
fn a_huge_image_is_rejected_before_it_is_decoded() {
    let folder = Folder::with_own_compiler();
    let mut bytes = Vec::new();
    let mut header = png::Encoder::new(&mut bytes, 60_000, 60_000).write_header().unwrap();
    header.write_chunk(png::chunk::IDAT, &[0; 16]).unwrap();
    drop(header);
    folder
        .write("huge.png", bytes)
        .write("a.glsl", "#iChannel0 \"huge.png\"\n".to_owned() + &glsl(""));
    assert_rejected(&folder, "a.glsl", "image size limit is 16384");
}

#[test]
fn buffers_over_the_gpu_memory_limit_are_rejected() {
    let folder = Folder::with_own_compiler();
    for n in 0..8 {
        folder.write(
            &format!("{n}.glsl"),
            format!("#iChannel0 \"{}.glsl\"\n{}", (n + 1) % 8, glsl("")),
        );
    }
    folder
        .run("bench 0.glsl --size 8192x8192")
        .failed(1, "past the GPU memory limit of 8192 MiB");
}

#[test]
fn a_table_of_constants_may_be_longer_than_any_other_list() {
    let numbers: Vec<_> = (0..65_600).map(|n| format!("{}.", n % 251)).collect();
    let list = numbers.join(",");
    let folder = Folder::with_own_compiler();
    let check = "T[65599 - int(P.x)] == float((65599 - int(P.x)) % 251)";
    folder.write(
        "a.glsl",
        format!(
            "const float T[] = float[]({list});\n{}",
            glsl(&format!("O.g = float({check});"))
        ),
    );
    let check = check.replace("int", "i32").replace("float", "f32");
    folder.write(
        "a.wgsl",
        format!(
            "const T = array({list});\n{}",
            wgsl(&format!("return vec4f(0, f32({check}), 0, 1);"))
        ),
    );
    for file in ["a.glsl", "a.wgsl"] {
        assert_flat(&folder.render(file), GREEN, file);
    }
    folder.write(
        "a.glsl",
        glsl(&format!(
            "float T[] = float[]({list}); T[iFrame] = 1.; O += T[int(P.x)];"
        )),
    );
    folder.write(
        "a.wgsl",
        wgsl(&format!(
            "var T = array({list}); T[iFrame] = 1.; return vec4f(T[i32(P.x)]);"
        )),
    );
    for file in ["a.glsl", "a.wgsl"] {
        assert_rejected(&folder, file, "limit of 65532 elements");
    }
}

#[test]
fn a_long_wgsl_table_of_vectors_is_read_at_a_clamped_index() {
    let list: String = (0..70).map(|n| format!("vec3i({n}, vec2i(-{n})), ")).collect();
    let check = "all(T[i] == vec3i(i, -i, -i)) && T[u32(i) + 99].x == 69 && T[i - 99].x == 0 && T[i + 60][i & 1] != 0";
    let body = format!("let i = i32(P.x); return vec4f(0, f32({check}), 0, 1);");
    assert_flat(
        &Folder::with_own_compiler()
            .write("a.wgsl", format!("const T = array({list});\n{}", wgsl(&body)))
            .render("a.wgsl"),
        GREEN,
        check,
    );
}

#[test]
fn text_just_within_the_limits_fits_the_compilers_stacks() {
    let nested = format!("{}P.x{}", "sin(".repeat(195), ")".repeat(195));
    let sum = " + P.y".repeat(4990);
    let branches = " else if (P.x > 9.) {}".repeat(990);
    for (file, text) in [
        (
            "a.glsl",
            glsl(&format!(
                "O.x = {nested}; O.y = P.x{sum}; if (P.y > 9.) {{}} {branches}"
            )),
        ),
        (
            "a.glsl",
            glsl(&format!(
                "float x = P.x; O.x = {}x; O.y = x{};",
                "- ".repeat(9990),
                " + x".repeat(9990)
            )),
        ),
        (
            "a.wgsl",
            wgsl(&format!(
                "let x = P.x; return vec4f(x{}, {}x, 0, 0);",
                " + x".repeat(9990),
                "- ".repeat(150)
            )),
        ),
    ] {
        Folder::with_own_compiler()
            .write(file, text)
            .run(&format!("check {file} --target all"))
            .succeeded();
    }
}

#[test]
fn many_passes_draw_in_little_memory() {
    let folder = Folder::with_own_compiler();
    folder.write("12.glsl", glsl("O.g = 1.;"));
    for n in 0..12 {
        folder.write(
            &format!("{n}.glsl"),
            format!("#iChannel0 \"{}.glsl\"\n{}", n + 1, glsl("O = texture(iChannel0, P);")),
        );
    }
    let mut command = std::process::Command::new("sh");
    command.args([
        "-c",
        "ulimit -v 3000000; exec \"$0\" render 0.glsl --size 8x8 -o a.png",
        env!("CARGO_BIN_EXE_halfshade"),
    ]);
    Run::of(command.current_dir(folder.path(""))).succeeded();
    assert_flat(&folder.image("a.png"), GREEN, "13 passes");
}

/// Returns GLSL functions `f0` to `fN` for N = `depth`, each of which calls the one before it twice.
fn doubling_calls(depth: usize) -> String {
    let calls = (1..=depth).map(|n| format!("float f{n}(float x) {{ return f{0}(x) + f{0}(-x); }}\n", n - 1));
    "float f0(float x) { return x; }\n".to_owned() + &calls.collect::<String>()
}

#[test]
fn constants_that_a_function_does_not_use_do_not_count_as_its_operations() {
    let numbers: Vec<_> = (0..5000).map(|n| format!("sum += {n}.5 * x;")).collect();
    let unused = format!(
        "float others(float x) {{ float sum = 0.; {} return sum; }}\n",
        numbers.concat()
    );
    let main = glsl("O = vec4(f9(P.x), others(0.) + 1., 0, 1);");
    let folder = Folder::with_own_compiler();
    folder.write("a.glsl", unused + &doubling_calls(9) + &main);
    assert_flat(&folder.render("a.glsl"), GREEN, "1,000 calls beside 5,000 constants");
}

#[test]
fn the_software_drivers_size_limit_applies_only_to_drawing_on_it() {
    let folder = Folder::with_own_compiler();
    folder.write("a.glsl", doubling_calls(18) + &glsl("O = vec4(f18(P.x));"));
    folder.run("check a.glsl --target all").succeeded();
    folder
        .run("render a.glsl --adapter llvmpipe -o a.png")
        .failed(1, "the software driver's size limit of 1500000 operations");
}
