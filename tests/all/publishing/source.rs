//! Bundling a shader's source into one file, with unused code removed.

use crate::support::{Folder, GREEN, assert_flat, glsl};

#[test]
fn a_bundled_starter_keeps_the_library_code_it_uses_with_comments_and_licence() {
    let folder = Folder::new();
    for extension in ["glsl", "wgsl"] {
        folder.run(&format!("new a.{extension}")).succeeded();
        folder
            .run(&format!("bundle a.{extension} -o flat.{extension}"))
            .succeeded();
        let text = folder.read(&format!("flat.{extension}"));
        assert!(text.contains("// The point t scene units along the ray.\n"), "{text}");
        assert!(
            ["#include", "hsTorus", "hsRotateX", "turned about the x axis"]
                .iter()
                .all(|removed| !text.contains(removed)),
            "{text}"
        );
        assert_eq!(text.matches("MIT or Apache-2.0").count(), 1);
        assert_eq!(
            folder.render(&format!("flat.{extension}")),
            folder.render(&format!("a.{extension}"))
        );
    }
}

#[test]
fn a_function_is_removed_with_its_comment_unless_it_could_be_called() {
    let kept = "float viaMacro() { return 1.; }\nfloat ifSwitchedOn() { return 0.; }\n\n\
        void defines() {\n#define ONE viaMacro()\n}\n\n";
    let entry = glsl("\n#ifdef OTHER\nO.r = ifSwitchedOn();\n#endif\nO.g = ONE;");
    let unused = "// Nothing calls it.\nfloat caller() { return first(); } // Nor this.\n\n";
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        format!("// By Ada.\nfloat first() {{ return 0.; }}\n\n{unused}{kept}{entry}"),
    );
    folder.run("bundle a.glsl -o flat.glsl").succeeded();
    assert_eq!(folder.read("flat.glsl"), format!("// By Ada.\n{kept}{entry}"));
    assert_flat(&folder.render("flat.glsl"), GREEN, "the bundle");
}

#[test]
fn the_common_tab_has_what_any_pass_uses() {
    let folder = Folder::new();
    let common = "float scene();\nfloat shade() { return scene(); }\nfloat nobody() { return 0.; }\n";
    folder.write("common.glsl", common);
    let head = "#include \"common.glsl\"\nfloat scene() { return 1.; }\n";
    folder.write("buffer.glsl", head.to_owned() + &glsl("O.g = shade();"));
    folder.write(
        "a.glsl",
        format!(
            "#iChannel0 \"buffer.glsl\"\n{head}{}",
            glsl("O = texture(iChannel0, P);")
        ),
    );
    folder.run("bundle a.glsl -o site.json").succeeded();
    let document: serde_json::Value = serde_json::from_str(&folder.read("site.json")).unwrap();
    let code = |tab: usize| document["renderpass"][tab]["code"].as_str().unwrap();
    assert_eq!(code(2), "float scene();\nfloat shade() { return scene(); }\n");
    assert!(
        code(0).contains("float scene() {"),
        "what Common calls has to be defined in every tab"
    );
    assert_flat(&folder.render("site.json"), GREEN, "the bundle");
}

#[test]
fn a_wgsl_bundle_keeps_its_directives_and_applies_set_options() {
    let folder = Folder::new();
    folder.write("part.wgsl", "fn gain() -> f32 { return GAIN; }\nfn unused() {}\n");
    folder.write(
        "a.wgsl",
        "#iChannel0 \"self\"\n#iUniform float GAIN = 0.0 in { 0, 1 }\n#include \"part.wgsl\"
        fn mainImage(P: vec2f) -> vec4f { return textureLoad(iChannel0, vec2i(P), 0) + vec4f(0, gain(), 0, 1); }",
    );
    folder.run("bundle a.wgsl --set GAIN=0.5 -o flat.wgsl").succeeded();
    assert!(!folder.read("flat.wgsl").contains("unused"));
    assert_flat(&folder.render("flat.wgsl --fps 1 --time 1"), GREEN, "the bundle");
}
