//! Each limit of docs/limits.md is refused by name, and within a bounded amount of memory.

use crate::support::{Folder, Run, glsl, wgsl};

/// The refusal has to come with no more heap than this many KiB, the compiler's stacks included.
const MEMORY: &str = "2000000";

#[track_caller]
fn assert_refused(folder: &Folder, file: &str, limit: &str) {
    let mut command = std::process::Command::new("sh");
    command.args(["-c", &format!("ulimit -d {MEMORY}; exec \"$0\" check {file}"), env!("CARGO_BIN_EXE_halfshade")]);
    Run::of(command.current_dir(folder.path(""))).failed(1, limit);
}

#[test]
fn text_past_a_limit_is_refused() {
    let doubling: String = (1..60).map(|n| format!("#define M{n} M{0} M{0}\n", n - 1)).collect();
    let calls: String =
        (1..60).map(|n| format!("float f{n}(float x) {{ return f{0}(x) + f{0}(-x); }}\n", n - 1)).collect();
    let structs: String = (1..60).map(|n| format!("struct S{n} {{ S{} a, b; }};", n - 1)).collect();
    let nested = |open: &str, close: &str| format!("{}1{}", open.repeat(5000), close.repeat(5000));
    for (file, text, limit) in [
        ("a.glsl", " ".repeat(5 << 20), "file size limit of 4 MiB"),
        ("a.glsl", doubling.clone() + &glsl("M59"), "limit of 2000000 tokens"),
        ("a.wgsl", doubling + "#if M59\n#endif", "limit of 2000000 tokens"),
        ("a.glsl", glsl(&nested("(", ")")), "brackets nest past the limit of 200"),
        ("a.wgsl", wgsl(&nested("{", "}")), "brackets nest past the limit of 200"),
        ("a.glsl", format!("#if {}\n#endif", nested("(", ")")), "limit of 200"),
        ("a.glsl", format!("#define F(x) x\n{}", nested("F(", ")")), "past the limit of"),
        ("a.glsl", glsl("float a[100000000]; a[iFrame] = 1.; O += a[1];"), "array size limit"),
        ("a.glsl", glsl("for (;;) { mat4 a[2000000000], b[2000000000] = a; O += b[iFrame][0]; }"), "array size limit"),
        ("a.wgsl", wgsl("var a = array<vec4f, 100000000>(); return a[iFrame];"), "array size limit"),
        ("a.glsl", glsl("const int N = 1 << 30; mat4 a[N]; O += a[iFrame][0];"), "array size limit"),
        ("a.glsl", format!("struct S0 {{ float a; }};{structs}{}", glsl("S59 s;")), "array size limit"),
        ("a.glsl", glsl(&"O += sin(O);".repeat(100_000)), "code size limit of 400000 tokens"),
        ("a.wgsl", wgsl(&format!("if true {{}} {}", "else if true {}".repeat(2000))), "limit of 1000 branches"),
        ("a.glsl", format!("float f0(float x) {{ return x; }}\n{calls}{}", glsl("O += f59(P.x);")), "size limit of"),
        ("a.glsl", glsl(&format!("O.x = P.x{};", " + P.y".repeat(200_000))), "expression length limit"),
        ("a.wgsl", wgsl(&format!("return vec4f({}P.x);", "- ".repeat(900_000))), "expression length limit"),
    ] {
        assert_refused(Folder::new().write(file, &text), file, limit);
    }
}

#[test]
fn too_many_includes_and_passes_are_refused() {
    let folder = Folder::new();
    for n in 0..80 {
        folder.write(&format!("include{n}.glsl"), format!("#include \"include{}.glsl\"", n + 1));
        folder.write(&format!("pass{n}.glsl"), format!("#iChannel0 \"pass{}.glsl\"\n{}", n + 1, glsl("")));
    }
    assert_refused(&folder, "include0.glsl", "depth limit of 64");
    assert_refused(&folder, "pass0.glsl", "limit of 32");
}

#[test]
fn a_huge_image_is_refused_before_it_is_decoded() {
    let folder = Folder::new();
    let mut bytes = Vec::new();
    let mut header = png::Encoder::new(&mut bytes, 60_000, 60_000).write_header().unwrap();
    header.write_chunk(png::chunk::IDAT, &[0; 16]).unwrap();
    drop(header);
    folder.write("huge.png", bytes).write("a.glsl", "#iChannel0 \"huge.png\"\n".to_owned() + &glsl(""));
    assert_refused(&folder, "a.glsl", "image size limit is 16384");
}

#[test]
fn buffers_past_the_gpu_memory_limit_are_refused() {
    let folder = Folder::new();
    for n in 0..8 {
        folder.write(&format!("{n}.glsl"), format!("#iChannel0 \"{}.glsl\"\n{}", (n + 1) % 8, glsl("")));
    }
    folder.run("bench 0.glsl --size 8192x8192").failed(1, "past the GPU memory limit of 8192 MiB");
}
