//! Tests of macros, conditionals and the preprocessor's errors.

use super::*;
use crate::syntax::source::Origin;

/// Preprocesses `text` as a file called `a`, and returns its tokens separated by spaces.
fn preprocess_text(text: &str, language: Language) -> Result<String> {
    let mut files = Files::default();
    let file = files.sources.add(Origin::Memory("a".into()), text.into());
    let Preprocessed {
        code: tokens, errors, ..
    } = preprocess(&mut files, &mut (), &[file], language, &PreprocessOptions::default());
    Error::fail_if_any(errors)?;
    Ok(tokens
        .iter()
        .map(|token| token.text.as_str())
        .collect::<Vec<_>>()
        .join(" "))
}

#[test]
fn macros_and_conditionals_follow_the_c_rules() {
    for (text, expected) in [
        ("#define a a + b\n#define b a\na", "a + a"),
        ("#define f(x) x*g\n#define g(x) f(x)\nf(2)(9)", "2 * 9 * g"),
        ("#define f(x) [x]\nf(f(1)) f", "[ [ 1 ] ] f"),
        ("#define f(a, b,) a b\nf(1, 2) \\", "1 2"),
        ("#define f (x)\nf", "( x )"),
        (
            "#define f(a, b) a|b\nf(, (1, 2)) f(\n1,\n#if 0\n2\n#endif\n3)",
            "| ( 1 , 2 ) 1 | 3",
        ),
        ("#define open f(\n#define f(x) x x\nopen 1)", "1 1"),
        ("#define cat(a, b) a##b\ncat(vec, 3) cat(, x) cat(y,)", "vec3 x y"),
        ("#define long 1 \\\r\n + 2\nlo\\\nng // a \\\n hidden", "1 + 2"),
        ("#define minus -\n-minus 1.e-3 0xe+1", "- - 1.e-3 0xe + 1"),
        (
            "#if 0\n#bogus it's\n#if 1/0\n#endif\n#elif 2 + 3 * 4 == 14 && !defined x\nyes\n#else\nno\n#endif",
            "yes",
        ),
        ("#if 1 || 1 / 0\n\n__LINE__\n#endif", "3"),
        ("/* #define a 1 */ // #include \"gone\"\na", "a"),
    ] {
        assert_eq!(preprocess_text(text, Language::Glsl).as_deref(), Ok(expected), "{text}");
    }
}

#[test]
fn wgsl_comments_nest_and_have_no_line_continuations() {
    assert_eq!(
        preprocess_text("/* a /* b */ c */ x // \\\n-> @y", Language::Wgsl).unwrap(),
        "x -> @ y"
    );
}

#[test]
fn errors_point_at_their_cause() {
    let bomb: String = (0..40).map(|n| format!("#define m{} m{n} m{n}\n", n + 1)).collect();
    for (text, expected) in [
        ("x\n#ifdef A\ny", "a:2:2: error: this #ifdef has no #endif"),
        ("#endif", "a:1:2: error: this #endif has no #if"),
        ("x /* y", "a:1:3: error: this comment has no closing */"),
        (
            "#defne A",
            "a:1:2: error: unknown directive `defne`; did you mean `define`?",
        ),
        ("#if 1.5\n#endif", "a:1:5: error: #if takes only integers, not `1.5`"),
        (
            "#define f(a) a\n f(1, 2)",
            "a:2:2: error: the macro `f` takes 1 arguments, not 2",
        ),
        ("{ f(1;\n}", "a:1:4: error: this `(` is never closed"),
        (
            "/* 雾 */ x；",
            "a:1:10: error: `；` (U+FF1B) is a full-width `;`; type a plain `;`",
        ),
        (
            &format!("{bomb}m40"),
            "a:41:1: error: the code and its macros expand past the limit of 2000000 tokens",
        ),
    ] {
        assert_eq!(
            preprocess_text(text, Language::Glsl)
                .unwrap_err()
                .to_string()
                .lines()
                .next(),
            Some(expected)
        );
    }
}
