//! Tests of the uniformity analysis on small WGSL programs.

use super::*;

/// Returns whether the analysis proves every call of `quad()` uniform, in an entry point with `body` and the extra
/// `functions`. `lane` is non-uniform.
fn is_proved(functions: &str, body: &str) -> bool {
    let text = format!(
        "@group(0) @binding(0) var<uniform> uniform_value: u32;
            @group(0) @binding(1) var<storage, read_write> shared_word: atomic<u32>;
            var<private> kept: u32;
            fn quad() {{ _ = quadSwapX(1.0); }}
            {functions}
            @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) lane: u32) {{ {body} }}"
    );
    let module = naga::front::wgsl::parse_str(&text).unwrap_or_else(|error| panic!("{error}: {body}"));
    prove(&module, |_| true).is_ok()
}

#[test]
fn operations_that_every_invocation_reaches_are_accepted() {
    for (functions, body) in [
        ("", "if uniform_value > 1 { quad(); }"),
        ("", "if lane > 1 { kept = 1; } quad();"),
        ("", "for (var i = 0u; i < lane; i++) { if i == 3 { break; } } quad();"),
        (
            "",
            "for (var i = 0u; i < uniform_value; i++) { quad(); if i == 3 { break; } }",
        ),
        (
            "",
            "for (var i = 0u; i < 9; i++) { for (var j = 0u; j < lane; j++) {} quad(); }",
        ),
        ("", "var n = lane; n = uniform_value; if n > 1 { quad(); }"),
        ("", "kept = uniform_value; if kept > 1 { quad(); }"),
        ("", "switch lane { case 1: { break; } default: {} } quad();"),
        (
            "fn f(n: u32) -> u32 { if n > 1 { return 1; } return 2; }",
            "_ = f(lane); if f(uniform_value) > 1 { quad(); }",
        ),
        (
            "fn f(n: ptr<function, u32>) { *n += 1; }",
            "var a = lane; var b = 1u; f(&a); f(&b); if b > 1 { quad(); }",
        ),
    ] {
        assert!(is_proved(functions, body), "{body}");
    }
}

#[test]
fn operations_that_some_invocation_may_skip_are_rejected() {
    for (functions, body) in [
        ("", "if lane > 1 { quad(); }"),
        ("", "if lane > 1 { return; } quad();"),
        ("", "_ = lane > 1 && quadSwapX(lane) > 1;"),
        ("", "for (var i = 0u; i < 9; i++) { quad(); if i == lane { break; } }"),
        (
            "",
            "for (var i = 0u; i < 9; i++) { if i == lane { continue; } quad(); }",
        ),
        ("", "for (var i = 0u; i < 9; i++) { if i == lane { return; } } quad();"),
        ("", "loop { quad(); continuing { break if lane > 1; } }"),
        ("", "var i = 0u; while i < lane { i++; } if i > 1 { quad(); }"),
        ("", "var n = 0u; if lane > 1 { n = 1; } if n == 1 { quad(); }"),
        (
            "",
            "var a = 0u; var b = 0u; for (var i = 0; i < 9; i++) { if b > 0 { quad(); } b = a; a = lane; }",
        ),
        ("", "var a = array(0, 0); a[lane % 2] = 1; if a[0] > 0 { quad(); }"),
        ("", "var a = array(0, 1); if a[lane % 2] > 0 { quad(); }"),
        ("", "var v = vec2u(lane); v.x = 1; if v.y > 0 { quad(); }"),
        ("", "switch lane { case 1: { quad(); } default: {} }"),
        (
            "",
            "switch uniform_value { default: { if lane > 1 { break; } quad(); } }",
        ),
        ("", "if atomicLoad(&shared_word) == 0 { quad(); }"),
        ("", "if atomicAdd(&shared_word, 1) == 0 { quad(); }"),
        ("fn f() { kept = 1; }", "if lane > 1 { f(); } if kept == 1 { quad(); }"),
        (
            "fn f(n: u32) { if n > 1 { return; } quad(); }",
            "f(uniform_value); f(lane);",
        ),
        (
            "fn f(n: u32) -> u32 { if n > 1 { return 1; } return 2; }",
            "if f(lane) > 1 { quad(); }",
        ),
        (
            "fn f(n: ptr<function, u32>, m: u32) { if m > 1 { *n = 1; } }",
            "var a = 0u; f(&a, lane); if a > 0 { quad(); }",
        ),
        (
            "fn f(a: ptr<function, u32>, b: ptr<function, u32>, m: u32) { *a = m; if *b > 0 { quad(); } }",
            "var a = 0u; f(&a, &a, lane);",
        ),
        (
            "fn f(n: ptr<private, u32>, m: u32) { *n = m; }",
            "f(&kept, lane); if kept > 0 { quad(); }",
        ),
    ] {
        assert!(!is_proved(functions, body), "{body}");
    }
}
