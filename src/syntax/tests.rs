//! Tests of parsing, name resolution and type inference. In their source texts, `$` marks the token after it.

use super::lexer::tokenize;
use super::source::{Origin, Sources};
use super::tree::{ExpressionKind, NameResolution};
use super::{Code, Language};

use Language::{Glsl, Wgsl};

/// Returns the code of `text` without its `$` marks, and the position of the token after each mark.
fn parse_marked(text: &str, language: Language) -> (Code, Vec<usize>) {
    let file = Sources::default().add(Origin::Generated, String::new());
    let mut tokens = Vec::new();
    let mut marked = Vec::new();
    for token in tokenize(text, language, file) {
        if token.is("$") {
            marked.push(tokens.len())
        } else {
            tokens.push(token)
        }
    }
    (Code::new(tokens, language), marked)
}

/// Asserts that `code` has no syntax errors and no unknown names.
#[track_caller]
fn assert_fully_resolved(code: &Code) {
    assert_eq!(code.tree().errors, [], "{}", code.joined_text(0..code.len()));
    let unknown = code
        .identifiers()
        .find(|(_, identifier)| identifier.resolves_to == NameResolution::Unknown);
    assert_eq!(
        unknown.map(|(at, _)| code.text(at)),
        None,
        "{}",
        code.joined_text(0..code.len())
    );
}

#[test]
fn the_second_marked_name_resolves_to_the_first() {
    for (language, text) in [
        (Glsl, "float $a; void f() { { float a; } $a; }"),
        (Glsl, "float $a; void f() { float a = $a; }"),
        (Glsl, "float a; void f(float $a) { $a; }"),
        (Glsl, "int $i; void f() { for (int i = 0; i < 2; i++) i; $i; }"),
        (Glsl, "int $i; void f(bool b) { if (b) int i; else $i; }"),
        (
            Glsl,
            "float f(float x) { return x; } vec2 $f(vec2 x) { return x; } void g() { $f(vec2(f(1.))).y; }",
        ),
        (
            Glsl,
            "float f(int); float $f(int n) { return 1.; } float g() { return $f(1); }",
        ),
        (
            Glsl,
            "struct A { int n; }; struct B { A a[2]; int $n; }; B b(); void f() { b().a[1].n; b().$n; }",
        ),
        (Glsl, "struct S { int $n; }[2] list; void f() { list[1].$n; }"),
        (Glsl, "void f() { float $step = 1.; step(1., $step); }"),
        (
            Glsl,
            "void f() { float $case = 1., flat, layout = flat; $case += layout; }",
        ),
        (Wgsl, "const $a = 1; fn f() { let a = $a; }"),
        (Wgsl, "fn f() { loop { let $n = 1; continuing { break if $n > 0; } } }"),
        (
            Wgsl,
            "struct S { $n: i32 } fn f(p: ptr<function, array<S, 2>>) { let s = &(*p)[0]; s.$n = 1; }",
        ),
        (Wgsl, "struct $S { n: i32 } fn f(S: i32, other: $S) {}"),
    ] {
        let (code, marked) = parse_marked(text, language);
        assert_fully_resolved(&code);
        assert_eq!(
            code.symbol_at(marked[1]).map(|symbol| symbol.name),
            Some(marked[0]),
            "{text}"
        );
    }
}

#[test]
fn expression_types_are_inferred() {
    for (language, text, expected) in [
        (Glsl, "void f(mat2x3 m) { $m * vec2(1); }", "vec3"),
        (Glsl, "void f(mat2x3 m) { $vec3(1) * m; }", "vec2"),
        (Glsl, "void f(mat2x3 m) { $transpose(m)[0]; }", "vec2"),
        (Glsl, "void f() { $max(ivec2(1), 2).yxy; }", "ivec3"),
        (Glsl, "void f() { $iMouse.xy == vec2(0) ? 1u : 2u; }", "uint"),
        (Glsl, "void f() { $texture(iChannel0, gl_FragCoord.xy); }", "vec4"),
        (Glsl, "void f() { $float[2][](1., 2.)[0]; }", "float[]"),
        (Wgsl, "fn f() { _ = $later * 2; } const later = vec2(1, 0.5);", "vec2f"),
        (
            Wgsl,
            "fn f() { _ = $select(vec3u(), vec3(1), true) < vec3(2); }",
            "vec3<bool>",
        ),
        (
            Wgsl,
            "alias P = vec2<i32>; fn f() { var a: array<vec2<i32>>= array(P()); _ = $a[0]; }",
            "vec2i",
        ),
        (
            Wgsl,
            "fn f(a: i32, b: i32) { _ = $bitcast<f32>(a < b || b > a); }",
            "f32",
        ),
    ] {
        let (code, marked) = parse_marked(text, language);
        assert_fully_resolved(&code);
        let outermost = code
            .tree()
            .expressions
            .iter()
            .rfind(|expression| expression.tokens.start == marked[0])
            .unwrap();
        assert_eq!(outermost.ty.to_source(language, |_| "struct"), expected, "{text}");
    }
}

#[test]
fn a_syntax_error_is_reported_once_and_parsing_continues() {
    for (language, text) in [
        (Glsl, "void f() { float a = 1.\n $float b = a; } void g() { f(); }"),
        (Glsl, "void f() { float a = (1. + $; a; } void g() { f(); }"),
        (Glsl, "void f() { sin(1. $2.); } void g() { f(); }"),
        (Glsl, "void f() { if (true) { $void g() { f(); }"),
        (Glsl, "void f() {} $} void g() { f(); }"),
        (Wgsl, "fn f() { let a = 1\n $let b = a; } fn g() { f(); }"),
        (Wgsl, "fn f() { let a = b.$; } fn g() { f(); }"),
        (Wgsl, "fn f() { $fn g() { f(); }"),
    ] {
        let (code, marked) = parse_marked(text, language);
        assert_eq!(
            code.tree().errors.iter().map(|error| error.at).collect::<Vec<_>>(),
            marked,
            "{text}"
        );
        assert!(code.defines("g") && code.symbol_at(code.len() - 5).is_some(), "{text}");
    }
}

#[test]
fn deep_nesting_and_long_chains_fit_a_small_stack() {
    let parse_all = || {
        for unit in [
            "(",
            "{",
            "-",
            "a+",
            "a=",
            "a?b:",
            "if(a)",
            "if(a){}else ",
            "a[",
            "struct{",
            "array<",
            "for(;;)",
            "f(",
        ] {
            for (language, start) in [(Glsl, "void f() { a;"), (Wgsl, "fn f() { a;")] {
                let (code, _) = parse_marked(&format!("{start} {}", unit.repeat(20_000)), language);
                assert!(
                    code.tree()
                        .expressions
                        .iter()
                        .any(|expression| matches!(expression.kind, ExpressionKind::Name))
                );
            }
        }
    };
    std::thread::Builder::new()
        .stack_size(1 << 20)
        .spawn(parse_all)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn every_predeclared_function_has_a_summary_and_a_signature() {
    for language in [Glsl, Wgsl] {
        let table = super::predeclared::table(language);
        for (name, function) in &table.functions {
            assert!(
                !function.summary.is_empty() && !function.signatures().is_empty(),
                "{name}"
            );
        }
        assert!(table.variables.values().all(|variable| variable.ty.is_known()));
    }
}
