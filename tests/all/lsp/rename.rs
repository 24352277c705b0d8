//! Tests of Rename and Find References. In each file, `§` marks the uses of the name that must be renamed. Where the
//! name is written out instead, it must not be changed.

use serde_json::{Value, json};

use super::client::Editor;
use super::range;
use crate::support::{Folder, glsl, wgsl};

const MARK: char = '§';

/// A workspace of files on disk, none of which is open, with the uses of one name marked.
struct Case {
    folder: Folder,
    old: &'static str,
    files: Vec<(&'static str, String)>,
}

impl Case {
    fn new(old: &'static str) -> Self {
        Self {
            folder: Folder::new(),
            old,
            files: Vec::new(),
        }
    }

    /// Writes a file, with each mark replaced by the old name.
    fn file(mut self, name: &'static str, text: impl Into<String>) -> Self {
        let text = text.into();
        self.folder.write(name, text.replace(MARK, self.old));
        self.files.push((name, text));
        self
    }

    /// Returns the LSP location of each mark.
    fn uses(&self, editor: &Editor) -> Vec<Value> {
        let mut uses = Vec::new();
        for (name, text) in &self.files {
            for (number, line) in (0..).zip(text.lines()) {
                for (offset, _) in line.match_indices(MARK) {
                    let start = line[..offset].replace(MARK, self.old).len() as u32;
                    let range = range(number, start, start + self.old.len() as u32);
                    uses.push(json!({ "uri": editor.uri(name), "range": range }));
                }
            }
        }
        uses
    }

    /// Asserts that Find References and Rename both return exactly the marks, and that each of `shaders` renders the
    /// same image after the rename.
    #[track_caller]
    fn assert_renames(&self, new: &str, shaders: &[&str]) {
        let mut editor = Editor::start(&self.folder);
        let uses = self.uses(&editor);
        for start in [&uses[0], &uses[uses.len() - 1]] {
            let found = editor.call("textDocument/references", params_at(start, new));
            assert_eq!(sorted(found["result"].as_array().unwrap()), sorted(&uses), "{start}");
        }
        let prepared = editor.call("textDocument/prepareRename", params_at(&uses[0], new));
        assert_eq!(prepared["result"], uses[0]["range"], "{prepared}");
        let response = editor.call("textDocument/rename", params_at(&uses[0], new));
        let changes = response["result"]["changes"].as_object();
        let mut edited = Vec::new();
        for (uri, edits) in changes.unwrap_or_else(|| panic!("{response}")) {
            for edit in edits.as_array().unwrap() {
                assert_eq!(edit["newText"], new);
                edited.push(json!({ "uri": uri, "range": edit["range"] }));
            }
        }
        assert_eq!(sorted(&edited), sorted(&uses));

        let render = |shader: &&str| self.folder.render(shader);
        let before: Vec<_> = shaders.iter().map(render).collect();
        for (name, text) in &self.files {
            self.folder.write(name, text.replace(MARK, new));
        }
        assert!(before == shaders.iter().map(render).collect::<Vec<_>>());
    }

    /// Asserts that a rename at the first mark is rejected with this message.
    #[track_caller]
    fn assert_rejected(&self, new: &str, reason: &str) {
        let mut editor = Editor::start(&self.folder);
        let response = editor.call("textDocument/rename", params_at(&self.uses(&editor)[0], new));
        assert_eq!(response["error"]["message"], reason, "{response}");
    }
}

/// Returns the parameters of a request at the start of `location`, with `new` as the new name.
fn params_at(location: &Value, new: &str) -> Value {
    json!({ "textDocument": { "uri": location["uri"] }, "position": location["range"]["start"], "newName": new })
}

/// Returns the locations as sorted JSON strings, to compare lists regardless of order.
fn sorted(locations: &[Value]) -> Vec<String> {
    let mut texts: Vec<_> = locations.iter().map(Value::to_string).collect();
    texts.sort();
    texts
}

/// Returns a GLSL shader with `head` before its entry point, which outputs `value` as red.
fn shader(head: &str, value: &str) -> String {
    format!("{head}\n{}", glsl(&format!("O = vec4({value}, 0, 0, 1);")))
}

/// Returns an ISF effect with these members in its JSON header.
fn isf(header: &str, code: &str) -> String {
    format!("/*{{ {header} }}*/\n{code}\n")
}

#[test]
fn a_name_in_an_include_is_renamed_in_every_shader_that_reads_it() {
    Case::new("fog")
        .file("a.glsl", shader("#include \"lib/common.glsl\"", "§(.5)"))
        .file("lib/common.glsl", "float §(float d) { return d * .5; }")
        .file(
            "lib/more.h",
            "#include \"common.glsl\"\nfloat thick() { return §(1.); }",
        )
        .file("deep/b.glsl", shader("#include \"../lib/more.h\"", "thick() * §(1.)"))
        .file("other.glsl", shader("float fog(float d) { return d; }", "fog(1.)"))
        .assert_renames("mist", &["a.glsl", "deep/b.glsl"]);
    Case::new("fog")
        .file("a.wgsl", "#include \"c.wgsl\"\n".to_owned() + &wgsl("return vec4f(§);"))
        .file(
            "b.wgsl",
            "#include \"c.wgsl\"\n".to_owned() + &wgsl("return vec4f(§ * 2);"),
        )
        .file("c.wgsl", "const § = 0.25;")
        .assert_renames("mist", &["b.wgsl"]);
}

#[test]
fn an_include_links_the_declarations_of_the_shaders_that_read_it() {
    Case::new("K")
        .file("a.glsl", shader("const float § = .25;\n#include \"c.glsl\"", "f()"))
        .file("b.glsl", shader("#define § .75\n#include \"c.glsl\"", "f()"))
        .file("c.glsl", "float f() { return §; }")
        .assert_renames("GAIN", &["a.glsl", "b.glsl"]);
}

#[test]
fn unsaved_text_is_searched_instead_of_the_file() {
    let case = Case::new("fog")
        .file("c.glsl", "const float § = .5;")
        .file("a.glsl", shader("#include \"c.glsl\"", "0"));
    let mut editor = Editor::start(&case.folder);
    editor.edit("a.glsl", &shader("\n#include \"c.glsl\"", "fog"));
    editor.edit("new.glsl", &shader("#include \"c.glsl\"", "fog + fog"));
    let response = editor.call("textDocument/rename", params_at(&case.uses(&editor)[0], "mist"));
    let count = |name| response["result"]["changes"][editor.uri(name)].as_array().map(Vec::len);
    assert_eq!(["c.glsl", "a.glsl", "new.glsl"].map(count), [Some(1), Some(1), Some(2)]);
}

#[test]
fn a_macro_is_renamed_where_conditions_test_it() {
    let test = "#include \"c.glsl\"\n#ifdef §\n#define R 1.\n#elif defined(§) || § > 1\n#undef §\n#endif";
    Case::new("FAST")
        .file("c.glsl", "#define § 1")
        .file("a.glsl", shader("#include \"c.glsl\"", "§"))
        .file("b.glsl", shader(test, "R"))
        .assert_renames("QUICK", &["b.glsl"]);
    let choice = "#ifdef §\nconst float R = 1.;\n#else\nconst float R = 0.;\n#endif";
    Case::new("FAST")
        .file("a.glsl", shader("#define §\n#include \"c.glsl\"", "R"))
        .file("b.glsl", shader("#define §\n#include \"c.glsl\"", "R"))
        .file("plain.glsl", shader("#include \"c.glsl\"", "R"))
        .file("c.glsl", choice)
        .assert_renames("QUICK", &["b.glsl"]);
}

#[test]
fn inactive_branches_and_unused_macros_follow_scopes() {
    let head = "float § = .5;\n#define UNUSED(d) d\n#define TWICE (2. * §)\n#if 0
        float f(float d) { return d; }\nstruct S { float d; };\nfloat g(S s) { return s.d + §; }\n#endif";
    Case::new("d")
        .file("a.glsl", shader(head, "§"))
        .assert_renames("e", &[]);
    let head = "float d;\nfloat f() {\n#if 0\nfloat § = 1.;\n#else\nfloat § = .5;\n#endif\nreturn §; }";
    Case::new("d")
        .file("a.glsl", shader(head, "f() + d"))
        .assert_renames("e", &[]);
    let head = "#if 1\nconst float § = .5;\n#else\n#define § 1.\n#endif";
    Case::new("K")
        .file("a.glsl", shader(head, "§"))
        .assert_renames("L", &[]);
    let head = "struct S { float §; };\n#if 0\nfloat f(S s, vec2 v) { return s.§ + v.x; }\n#endif";
    Case::new("x")
        .file("a.glsl", shader(head, "S(1.).§"))
        .assert_renames("w", &[]);
}

#[test]
fn macro_parameters_are_renamed_alone_and_a_macro_body_links_the_names_it_uses() {
    Case::new("d")
        .file("a.glsl", shader("#define HALF(§) (§ * .5)\nfloat d = 1.;", "HALF(d)"))
        .assert_renames("value", &["a.glsl"]);
    let head = "#define HALF (§ * .5)\nfloat f(float §) { return HALF; }\nfloat g(float §) { return HALF; }";
    Case::new("d")
        .file("a.glsl", shader(head, "f(.5) + g(1.)"))
        .assert_renames("depth", &["a.glsl"]);
}

#[test]
fn storage_and_its_fields_are_renamed_in_all_passes_that_share_it() {
    let passes = |old, field: &str, storage: &str| {
        let declaration = format!("struct Cell {{ float {field}; }};\n#iStorage Cell {storage}[4]");
        let cell = format!("{storage}[0].{field}");
        let writer = format!("{declaration}\n#iCompute fill 1\nvoid fill() {{ {cell} = 1.; }}");
        let reader = shader(&format!("#iPass \"fill.glsl\"\n{declaration}"), &cell);
        Case::new(old).file("a.glsl", reader).file("fill.glsl", writer)
    };
    passes("cells", "heat", "§").assert_renames("grid", &["a.glsl"]);
    passes("heat", "§", "cells").assert_renames("warmth", &["a.glsl"]);
}

#[test]
fn the_function_and_the_constants_of_a_compute_directive_are_renamed() {
    let compute = |old, function: &str, count: &str| {
        let head = format!(
            "const int {count} = 4;\n#iStorage float cells[{count} * 2]\n#iCompute {function} {count} repeat {count}
            void {function}(uint id) {{ cells[id] += .125; }}"
        );
        Case::new(old).file("a.glsl", shader(&head, "cells[3]"))
    };
    compute("repeat", "§", "N").assert_renames("fill", &["a.glsl"]);
    compute("N", "fill", "§").assert_renames("COUNT", &["a.glsl"]);
    Case::new("SIDE")
        .file("a.glsl", shader("const int § = 2;\n#iSize §, § * 2", "P.x / 2."))
        .assert_renames("WIDTH", &["a.glsl"]);
}

#[test]
fn the_names_in_compute_toys_directives_are_renamed() {
    let toy = |old, [function, count, storage]: [&str; 3]| {
        let text = format!(
            "#define {count} 2\n#storage {storage} array<f32, 4>
            #workgroup_count {function} {count} 1 1\n#dispatch_count {function} {count}
            @compute @workgroup_size(1) fn {function}(@builtin(global_invocation_id) id: vec3u) {{
                {storage}[id.x] += 0.25;
                textureStore(screen, id.xy, vec4f({storage}[id.x]));
            }}"
        );
        Case::new(old).file("a.wgsl", text)
    };
    toy("fill", ["§", "N", "cells"]).assert_renames("paint", &["a.wgsl"]);
    toy("N", ["fill", "§", "cells"]).assert_renames("COUNT", &[]);
    toy("cells", ["fill", "N", "§"]).assert_renames("grid", &[]);
}

#[test]
fn a_parameter_that_passes_share_is_neither_split_nor_merged() {
    let declaration = "const float § = .5; // [0, 1]";
    Case::new("GAIN")
        .file("a.glsl", shader(&format!("#iChannel0 \"b.glsl\"\n{declaration}"), "§"))
        .file("b.glsl", shader(declaration, "§"))
        .assert_renames("LEVEL", &[]);
    Case::new("gain")
        .file("a.glsl", shader("#iUniform float § = .5 in { 0., 1. }", "§"))
        .assert_renames("level", &["a.glsl"]);
    Case::new("GAIN")
        .file("a.glsl", shader(&format!("#iChannel0 \"b.glsl\"\n{declaration}"), "§"))
        .file("b.glsl", shader("const float LEVEL = .5; // [0, 1]", "LEVEL"))
        .assert_rejected(
            "LEVEL",
            "renaming `GAIN` to `LEVEL` would change the parameters of a.glsl",
        );
}

#[test]
fn isf_inputs_and_buffers_are_renamed_in_the_header_too() {
    let header = r#""INPUTS": [{ "NAME": "§", "LABEL": "scale", "TYPE": "float", "DEFAULT": 0.5 }],
        "PASSES": [{ "TARGET": "small", "WIDTH": "$WIDTH * $§" }, {}]"#;
    let code = "void main() { gl_FragColor = vec4(§, IMG_SIZE(small).x / 16., 0, 1); }";
    Case::new("scale")
        .file("a.fs", isf(header, code))
        .assert_renames("zoom", &["a.fs"]);

    let header = r#""PERSISTENT_BUFFERS": { "§": {} }, "PASSES": [{ "TARGET": "§" }, { "TARGET": "second" }, {}]"#;
    let code = "void main() { gl_FragColor = .25 + IMG_THIS_PIXEL(second) * _§_imgRect + IMG_THIS_PIXEL(§); }";
    Case::new("first")
        .file("a.fs", isf(header, code))
        .assert_renames("zeroth", &["a.fs"]);

    let header = r#""IMPORTED": { "§": { "PATH": "red.png" }, "paper": { "PATH": "green.png" } }"#;
    let code = "void main() { gl_FragColor = IMG_THIS_PIXEL(§) - .5 * IMG_THIS_PIXEL(paper); }";
    let case = Case::new("ink").file("a.fs", isf(header, code));
    for (name, color) in [("red.png", [255, 0, 0]), ("green.png", [0, 255, 0])] {
        let image = image::RgbImage::from_pixel(1, 1, image::Rgb(color));
        image.save(case.folder.path(name)).unwrap();
    }
    case.assert_renames("stamp", &["a.fs"]);
}

#[test]
fn a_varying_is_renamed_in_both_stages() {
    let effect = |old, varying: &str, input: &str| {
        let header = format!(r#""INPUTS": [{{ "NAME": "{input}", "TYPE": "float" }}]"#);
        let fragment = format!("varying vec2 {varying};\nvoid main() {{ gl_FragColor = vec4({varying}, 0, 1); }}");
        let vertex = format!(
            "varying vec2 {varying};\nvoid main() {{ isf_vertShaderInit(); {varying} = isf_FragNormCoord * {input}; }}"
        );
        Case::new(old)
            .file("a.vs", vertex)
            .file("a.fs", isf(&header, &fragment))
    };
    effect("left", "§", "gain").assert_renames("corner", &["a.fs"]);
    effect("gain", "left", "§").assert_renames("level", &["a.fs"]);
}

#[test]
fn rename_works_in_a_library_that_no_shader_includes() {
    Case::new("half_of")
        .file(
            "lib.glsl",
            "float §(float x) { return x * .5; }\nfloat f() { return §(1.); }",
        )
        .assert_renames("halve", &[]);
}

#[test]
fn names_that_a_viewer_looks_for_are_rejected() {
    let reserved = |name| format!("`{name}` cannot be renamed, because shader viewers look for this name");
    Case::new("transition")
        .file("a.glsl", "vec4 §(vec2 uv) { return getToColor(uv); }")
        .assert_rejected("fade", "`transition` is the entry point");
    Case::new("transition")
        .file("a.glsl", shader("float §(float x) { return x; }", "§(1.)"))
        .assert_renames("fade", &[]);
    for name in ["time", "u_time"] {
        Case::new(name)
            .file("a.frag", "uniform float §;\nvoid main() { gl_FragColor = vec4(§); }")
            .assert_rejected("t", &reserved(name));
    }
    let sampler = "uniform sampler2D §;\nvoid main() { gl_FragColor = texture2D(§, vec2(0)); }";
    Case::new("u_tex0")
        .file("a.frag", sampler)
        .assert_rejected("photo", &reserved("u_tex0"));
    Case::new("backbuffer")
        .file("a.frag", "uniform vec2 u_resolution;\n".to_owned() + sampler)
        .assert_rejected("last", "renaming `backbuffer` to `last` would change what a.frag draws");
    Case::new("v_texcoord")
        .file("a.frag", "varying vec2 §;\nvoid main() { gl_FragColor = §.xyxy; }")
        .assert_rejected(
            "uv",
            "`v_texcoord` cannot be renamed, because the viewer's vertex shader sets it by name",
        );
    let header = r#""INPUTS": [{ "NAME": "inputImage", "TYPE": "image" }]"#;
    Case::new("TIME")
        .file("a.fs", isf(header, "void main() { gl_FragColor = vec4(§); }"))
        .assert_rejected("NOW", &reserved("TIME"));
    Case::new("inputImage")
        .file("a.fs", isf(header, "void main() { gl_FragColor = IMG_THIS_PIXEL(§); }"))
        .assert_rejected("photo", &reserved("inputImage"));
}

#[test]
fn a_built_in_name_is_rejected_before_a_new_one_is_asked_for() {
    let case = Case::new("sin")
        .file("c.glsl", "float wave(float x) { return §(x); }")
        .file("a.glsl", shader("#include \"c.glsl\"", "wave(1.)"));
    let mut editor = Editor::start(&case.folder);
    let response = editor.call("textDocument/prepareRename", params_at(&case.uses(&editor)[0], ""));
    assert_eq!(
        response["error"]["message"],
        "only a name that the shader declares can be renamed"
    );
}

#[test]
fn a_new_name_that_changes_a_meaning_is_rejected() {
    for body in ["SCALE(.5)", "gain"] {
        Case::new("gain")
            .file("a.glsl", shader("float § = .5;\n#define SCALE(x) (x * gain)", body))
            .assert_rejected("x", "the parameter of the macro at a.glsl:2 would capture `x`");
    }
    Case::new("FAST")
        .file("c.glsl", "#define § 1")
        .file(
            "b.glsl",
            shader("#include \"c.glsl\"\n#ifdef DEBUG\n#define R 1.\n#endif", "0"),
        )
        .assert_rejected("DEBUG", "the directive at b.glsl:2 tests for a macro `DEBUG`");
    Case::new("fog")
        .file("c.glsl", "const float § = .5;")
        .file(
            "b.glsl",
            shader("#include \"c.glsl\"\nfloat unused(float d) { return d * fog; }", "0"),
        )
        .assert_rejected("d", "`d` is already in use at b.glsl:2");
    Case::new("fog")
        .file(
            "a.glsl",
            shader("float §;\n#if 0\nfloat f(float d) { return d * fog; }\n#endif", "0"),
        )
        .assert_rejected("d", "`d` is already in use in this scope");
}

#[test]
fn a_rename_that_changes_the_compiled_result_is_rejected() {
    let sandbox = "uniform vec2 resolution;\nuniform float §;\nvoid main() { gl_FragColor = vec4(speed); }";
    Case::new("speed").file("a.frag", sandbox).assert_rejected(
        "time",
        "renaming `speed` to `time` would change the parameters of a.frag",
    );
    // The directive would take the new name for its keyword.
    let head = "const int § = 4;\n#iStorage float cells[4]\n#iCompute fill N\nvoid fill(uint id) { cells[id]++; }";
    Case::new("N")
        .file("a.glsl", shader(head, "cells[3]"))
        .assert_rejected("once", "renaming `N` to `once` would change what a.glsl draws");
    // The use is produced by `##`, so no edit can change it.
    Case::new("gain1")
        .file(
            "a.glsl",
            shader("#define JOIN(a, b) a##b\nfloat § = .5;", "JOIN(gain, 1)"),
        )
        .assert_rejected(
            "level",
            "`gain1` cannot be renamed, because a macro also builds it with `##`",
        );
}

#[test]
fn a_rename_that_cannot_be_checked_is_rejected() {
    let case = Case::new("fog")
        .file("c.glsl", "const float § = .5;")
        .file("a.glsl", shader("#include \"c.glsl\"", "fog"))
        .file("unrelated.glsl", shader("", "fog"))
        .file("b.glsl", shader("#include \"c.glsl\"", "fog + lost"));
    let reason = "the rename cannot be checked, because b.glsl does not compile: b.glsl:2: there is no variable `lost`";
    case.assert_rejected("mist", reason);
}
