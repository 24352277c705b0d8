//! Errors in compute passes and their directives are reported at the right line.

use super::with_file;
use crate::support::{glsl, wgsl};

#[test]
fn each_error_is_reported_at_its_line() {
    for (source, line, cause) in [
        (
            "#iCompute f 64\nvoid f(uint id) {\nif (id > 3u) return;\nbarrier();\n}",
            4,
            "the whole workgroup must reach this operation",
        ),
        (
            "#iStorage int n[1]\n#iCompute f 64\nvoid f() {\nwhile (n[0] > 0)\nbarrier();\n}",
            5,
            "the whole workgroup",
        ),
        ("#iCompute nove 64\nvoid move() {}", 1, "`move`"),
        ("#iCompute f 64\nvoid f(float id) {}", 2, "whole numbers"),
        (
            "#iCompute f M\nvoid f() {}",
            1,
            "`M` is neither a macro nor a global constant",
        ),
        ("#iCompute f 0\nvoid f() {}", 1, "at least 1"),
        ("#iCompute f 2 ** 3\nvoid f() {}", 1, "not a valid expression"),
        ("#iCompute f 4 +\nvoid f() {}", 1, "not a valid expression"),
        ("#iCompute f 4; int\nvoid f() {}", 1, "not a valid expression"),
        ("#iCompute f 09\nvoid f() {}", 1, "`09` is not a valid number"),
        ("#iCompute f 5000000000\nvoid f() {}", 1, "does not fit its type"),
        ("#iCompute f 4 / (1 / 2)\nvoid f() {}", 1, "divides by zero"),
        ("#iCompute f 1 << 32\nvoid f() {}", 1, "shifts by 32 bits"),
        ("#iCompute f 2. ^ 3\nvoid f() {}", 1, "`^` cannot be applied"),
        ("#iCompute f ivec2(4)\nvoid f() {}", 1, "not a single number"),
        ("#iCompute f ivec2(4)[2]\nvoid f() {}", 1, "no element 2"),
        (
            "#iCompute f g()\nint g() { return 1; }\nvoid f() {}",
            1,
            "the shader's function `g`",
        ),
        ("#iCompute f 9 once 2\nvoid f() {}", 1, "write #iCompute"),
        ("#iCompute f 9 group 64, 64\nvoid f() {}", 1, "limit is 1024"),
        ("#iCompute f 9 repeat 5000\nvoid f() {}", 1, "limit of 4096 repeats"),
        (
            "#iCompute f 100000, 100000\nvoid f() {}",
            1,
            "limit of 2147483648 invocations",
        ),
        (
            "#iStorage vec4 big[1 << 27]\n#iCompute f 1\nvoid f() { big[0].x = 1.; }",
            1,
            "storage size limit of 1024 MiB",
        ),
        ("#iStorage vec4 cells", 1, "write #iStorage"),
        ("#iStorage int a[1]\n#iStorage int a[2]", 2, "declared twice"),
        (
            "const int A = B, B = A;\n#iStorage int a[A]",
            2,
            "more than 64 constants",
        ),
        ("#iSize huge", 1, "write #iSize"),
        (
            "#iStorage int a[1]\nvec2 mainSound(int s, float t) { return vec2(a[0]); }",
            1,
            "cannot use `a`",
        ),
    ] {
        let run = with_file("a.glsl", &format!("{source}\n{}", glsl("O = vec4(1);")))
            .run("check a.glsl")
            .failed(1, cause);
        assert!(
            run.stderr.contains(&format!("a.glsl:{line}:")),
            "{source}\n{}",
            run.stderr
        );
    }
    with_file("a.glsl", &glsl("O = vec4(gl_GlobalInvocationID, 1);"))
        .run("check a.glsl")
        .failed(1, "only a compute pass has");
    for (body, cause) in [
        ("if id > 2 { _ = subgroupAdd(1); }", "the whole workgroup"),
        ("_ = dpdx(f32(id));", "no neighbouring pixels"),
        ("discard;", "no pixel to discard"),
    ] {
        let source = format!(
            "#iCompute f 64\nfn f(id: u32) {{\n{body}\n}}\n{}",
            wgsl("return vec4f();")
        );
        assert!(
            with_file("a.wgsl", &source)
                .run("check a.wgsl")
                .failed(1, cause)
                .stderr
                .contains("a.wgsl:3:"),
            "{body}"
        );
    }
}

#[test]
fn passes_must_declare_shared_storage_identically() {
    let folder = with_file("b.glsl", "#iStorage float a[4]\n#iCompute f 1\nvoid f() { a[0] = 1.; }");
    folder.write(
        "a.glsl",
        format!("#iPass \"b.glsl\"\n#iStorage int a[4]\n{}", glsl("O = vec4(a[0]);")),
    );
    folder.run("check a.glsl").failed(1, "declare it differently");
    folder.write("a.glsl", folder.read("a.glsl").replace("int a", "float a"));
    folder
        .run("bundle a.glsl -o a.json")
        .failed(1, "Shadertoy has no storage buffers");
}

#[test]
fn an_infinite_loop_is_reported_at_its_line_with_or_without_a_barrier() {
    let glsl_case = |inside: &str| {
        let work = format!(
            "void f(int id) {{\nfor (int i = 0; i < id; i++) n[1]++;\nwhile (iTime < 9.) {{ n[id]++; {inside} }}\n}}"
        );
        (
            "a.glsl",
            format!(
                "#iStorage int n[256]\n#iCompute f 256\n{work}\n{}",
                glsl("O = vec4(n[0]);")
            ),
        )
    };
    let work = "fn f(id: i32) {\n\nloop { n[id]++; workgroupBarrier(); }\n}";
    let wgsl_case = (
        "a.wgsl",
        format!(
            "#iStorage i32 n[256]\n#iCompute f 256\n{work}\n{}",
            wgsl("return vec4f(f32(n[0]));")
        ),
    );
    for (name, source) in [glsl_case(""), glsl_case("barrier();"), wgsl_case] {
        for budget in [1000, 1_000_000] {
            let run =
                with_file(name, &source).run(&format!("render {name} -o a.png --size 8x8 --loop-budget {budget}"));
            assert!(
                run.failed(1, "this loop did not end")
                    .stderr
                    .contains(&format!("{name}:5:")),
                "{source}"
            );
        }
    }
}
