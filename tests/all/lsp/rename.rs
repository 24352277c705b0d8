//! Rename and Find References. In each file, `§` marks the uses of the name, and any other spelling of it must stay.

use serde_json::{Value, json};

use super::client::Editor;
use super::range;
use crate::support::{Folder, glsl, wgsl};

const MARK: char = '§';

/// Files on the disk, none of which is open, with marks for one name.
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

    fn file(mut self, name: &'static str, text: impl Into<String>) -> Self {
        let text = text.into();
        self.folder.write(name, text.replace(MARK, self.old));
        self.files.push((name, text));
        self
    }

    /// The location of each mark.
    fn uses(&self, editor: &Editor) -> Vec<Value> {
        let mut uses = Vec::new();
        for (name, text) in &self.files {
            for (number, line) in (0..).zip(text.lines()) {
                for (at, _) in line.match_indices(MARK) {
                    let start = line[..at].replace(MARK, self.old).len() as u32;
                    let range = range(number, start, start + self.old.len() as u32);
                    uses.push(json!({ "uri": editor.uri(name), "range": range }));
                }
            }
        }
        uses
    }

    /// Checks that references and rename both give exactly the marks, and that `shaders` then draw what they drew.
    #[track_caller]
    fn renames(&self, new: &str, shaders: &[&str]) {
        let mut editor = Editor::start(&self.folder);
        let uses = self.uses(&editor);
        for start in [&uses[0], &uses[uses.len() - 1]] {
            let found = editor.call("textDocument/references", at(start, new));
            assert_eq!(sorted(found["result"].as_array().unwrap()), sorted(&uses), "{start}");
        }
        let prepared = editor.call("textDocument/prepareRename", at(&uses[0], new));
        assert_eq!(prepared["result"], uses[0]["range"], "{prepared}");
        let response = editor.call("textDocument/rename", at(&uses[0], new));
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

    /// Checks that a rename from the first mark is refused for this reason.
    #[track_caller]
    fn refuses(&self, new: &str, reason: &str) {
        let mut editor = Editor::start(&self.folder);
        let response = editor.call("textDocument/rename", at(&self.uses(&editor)[0], new));
        assert_eq!(response["error"]["message"], reason, "{response}");
    }
}

/// The parameters of a request at the start of `location`.
fn at(location: &Value, new: &str) -> Value {
    json!({ "textDocument": { "uri": location["uri"] }, "position": location["range"]["start"], "newName": new })
}

fn sorted(locations: &[Value]) -> Vec<String> {
    let mut texts: Vec<_> = locations.iter().map(Value::to_string).collect();
    texts.sort();
    texts
}

/// A shader with `head` before its entry point, whose red is `value`.
fn shader(head: &str, value: &str) -> String {
    format!("{head}\n{}", glsl(&format!("O = vec4({value}, 0, 0, 1);")))
}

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
        .renames("mist", &["a.glsl", "deep/b.glsl"]);
    Case::new("fog")
        .file("a.wgsl", "#include \"c.wgsl\"\n".to_owned() + &wgsl("return vec4f(§);"))
        .file(
            "b.wgsl",
            "#include \"c.wgsl\"\n".to_owned() + &wgsl("return vec4f(§ * 2);"),
        )
        .file("c.wgsl", "const § = 0.25;")
        .renames("mist", &["b.wgsl"]);
}

#[test]
fn an_include_links_the_declarations_of_the_shaders_that_read_it() {
    Case::new("K")
        .file("a.glsl", shader("const float § = .25;\n#include \"c.glsl\"", "f()"))
        .file("b.glsl", shader("#define § .75\n#include \"c.glsl\"", "f()"))
        .file("c.glsl", "float f() { return §; }")
        .renames("GAIN", &["a.glsl", "b.glsl"]);
}

#[test]
fn unsaved_text_counts_in_place_of_the_file() {
    let case = Case::new("fog")
        .file("c.glsl", "const float § = .5;")
        .file("a.glsl", shader("#include \"c.glsl\"", "0"));
    let mut editor = Editor::start(&case.folder);
    editor.edit("a.glsl", &shader("\n#include \"c.glsl\"", "fog"));
    editor.edit("new.glsl", &shader("#include \"c.glsl\"", "fog + fog"));
    let response = editor.call("textDocument/rename", at(&case.uses(&editor)[0], "mist"));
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
        .renames("QUICK", &["b.glsl"]);
    let choice = "#ifdef §\nconst float R = 1.;\n#else\nconst float R = 0.;\n#endif";
    Case::new("FAST")
        .file("a.glsl", shader("#define §\n#include \"c.glsl\"", "R"))
        .file("b.glsl", shader("#define §\n#include \"c.glsl\"", "R"))
        .file("plain.glsl", shader("#include \"c.glsl\"", "R"))
        .file("c.glsl", choice)
        .renames("QUICK", &["b.glsl"]);
}

#[test]
fn dead_branches_and_unused_macros_follow_scopes() {
    let head = "float § = .5;\n#define UNUSED(d) d\n#define TWICE (2. * §)\n#if 0
        float f(float d) { return d; }\nstruct S { float d; };\nfloat g(S s) { return s.d + §; }\n#endif";
    Case::new("d").file("a.glsl", shader(head, "§")).renames("e", &[]);
    let head = "float d;\nfloat f() {\n#if 0\nfloat § = 1.;\n#else\nfloat § = .5;\n#endif\nreturn §; }";
    Case::new("d").file("a.glsl", shader(head, "f() + d")).renames("e", &[]);
    let head = "#if 1\nconst float § = .5;\n#else\n#define § 1.\n#endif";
    Case::new("K").file("a.glsl", shader(head, "§")).renames("L", &[]);
    let head = "struct S { float §; };\n#if 0\nfloat f(S s, vec2 v) { return s.§ + v.x; }\n#endif";
    Case::new("x").file("a.glsl", shader(head, "S(1.).§")).renames("w", &[]);
}

#[test]
fn a_macro_keeps_its_parameters_apart_and_links_what_its_body_names() {
    Case::new("d")
        .file("a.glsl", shader("#define HALF(§) (§ * .5)\nfloat d = 1.;", "HALF(d)"))
        .renames("value", &["a.glsl"]);
    let head = "#define HALF (§ * .5)\nfloat f(float §) { return HALF; }\nfloat g(float §) { return HALF; }";
    Case::new("d")
        .file("a.glsl", shader(head, "f(.5) + g(1.)"))
        .renames("depth", &["a.glsl"]);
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
    passes("cells", "heat", "§").renames("grid", &["a.glsl"]);
    passes("heat", "§", "cells").renames("warmth", &["a.glsl"]);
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
    compute("repeat", "§", "N").renames("fill", &["a.glsl"]);
    compute("N", "fill", "§").renames("COUNT", &["a.glsl"]);
    Case::new("SIDE")
        .file("a.glsl", shader("const int § = 2;\n#iSize §, § * 2", "P.x / 2."))
        .renames("WIDTH", &["a.glsl"]);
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
    toy("fill", ["§", "N", "cells"]).renames("paint", &["a.wgsl"]);
    toy("N", ["fill", "§", "cells"]).renames("COUNT", &[]);
    toy("cells", ["fill", "N", "§"]).renames("grid", &[]);
}

#[test]
fn a_parameter_stays_one_parameter() {
    let declaration = "const float § = .5; // [0, 1]";
    Case::new("GAIN")
        .file("a.glsl", shader(&format!("#iChannel0 \"b.glsl\"\n{declaration}"), "§"))
        .file("b.glsl", shader(declaration, "§"))
        .renames("LEVEL", &[]);
    Case::new("gain")
        .file("a.glsl", shader("#iUniform float § = .5 in { 0., 1. }", "§"))
        .renames("level", &["a.glsl"]);
    Case::new("GAIN")
        .file("a.glsl", shader(&format!("#iChannel0 \"b.glsl\"\n{declaration}"), "§"))
        .file("b.glsl", shader("const float LEVEL = .5; // [0, 1]", "LEVEL"))
        .refuses(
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
        .renames("zoom", &["a.fs"]);

    let header = r#""PERSISTENT_BUFFERS": { "§": {} }, "PASSES": [{ "TARGET": "§" }, { "TARGET": "second" }, {}]"#;
    let code = "void main() { gl_FragColor = .25 + IMG_THIS_PIXEL(second) * _§_imgRect + IMG_THIS_PIXEL(§); }";
    Case::new("first")
        .file("a.fs", isf(header, code))
        .renames("zeroth", &["a.fs"]);

    let header = r#""IMPORTED": { "§": { "PATH": "red.png" }, "paper": { "PATH": "green.png" } }"#;
    let code = "void main() { gl_FragColor = IMG_THIS_PIXEL(§) - .5 * IMG_THIS_PIXEL(paper); }";
    let case = Case::new("ink").file("a.fs", isf(header, code));
    for (name, color) in [("red.png", [255, 0, 0]), ("green.png", [0, 255, 0])] {
        let image = image::RgbImage::from_pixel(1, 1, image::Rgb(color));
        image.save(case.folder.path(name)).unwrap();
    }
    case.renames("stamp", &["a.fs"]);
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
    effect("left", "§", "gain").renames("corner", &["a.fs"]);
    effect("gain", "left", "§").renames("level", &["a.fs"]);
}

#[test]
fn a_library_that_no_shader_includes_can_be_renamed_in() {
    Case::new("half_of")
        .file(
            "lib.glsl",
            "float §(float x) { return x * .5; }\nfloat f() { return §(1.); }",
        )
        .renames("halve", &[]);
}

#[test]
fn names_that_a_viewer_fixes_are_refused() {
    let fixed = |name| format!("`{name}` is a name that the shader's viewer fixes");
    Case::new("transition")
        .file("a.glsl", "vec4 §(vec2 uv) { return getToColor(uv); }")
        .refuses("fade", "`transition` is the entry point");
    Case::new("transition")
        .file("a.glsl", shader("float §(float x) { return x; }", "§(1.)"))
        .renames("fade", &[]);
    for name in ["time", "u_time"] {
        Case::new(name)
            .file("a.frag", "uniform float §;\nvoid main() { gl_FragColor = vec4(§); }")
            .refuses("t", &fixed(name));
    }
    let sampler = "uniform sampler2D §;\nvoid main() { gl_FragColor = texture2D(§, vec2(0)); }";
    Case::new("u_tex0")
        .file("a.frag", sampler)
        .refuses("photo", &fixed("u_tex0"));
    Case::new("backbuffer")
        .file("a.frag", "uniform vec2 u_resolution;\n".to_owned() + sampler)
        .refuses("last", "renaming `backbuffer` to `last` would change what a.frag draws");
    Case::new("v_texcoord")
        .file("a.frag", "varying vec2 §;\nvoid main() { gl_FragColor = §.xyxy; }")
        .refuses("uv", "`v_texcoord` comes by its name from the viewer's vertex shader");
    let header = r#""INPUTS": [{ "NAME": "inputImage", "TYPE": "image" }]"#;
    Case::new("TIME")
        .file("a.fs", isf(header, "void main() { gl_FragColor = vec4(§); }"))
        .refuses("NOW", &fixed("TIME"));
    Case::new("inputImage")
        .file("a.fs", isf(header, "void main() { gl_FragColor = IMG_THIS_PIXEL(§); }"))
        .refuses("photo", &fixed("inputImage"));
}

#[test]
fn a_built_in_name_is_refused_before_a_new_one_is_asked_for() {
    let case = Case::new("sin")
        .file("c.glsl", "float wave(float x) { return §(x); }")
        .file("a.glsl", shader("#include \"c.glsl\"", "wave(1.)"));
    let mut editor = Editor::start(&case.folder);
    let response = editor.call("textDocument/prepareRename", at(&case.uses(&editor)[0], ""));
    assert_eq!(
        response["error"]["message"],
        "only a name that the shader declares can be renamed"
    );
}

#[test]
fn a_new_name_that_changes_a_meaning_is_refused() {
    for body in ["SCALE(.5)", "gain"] {
        Case::new("gain")
            .file("a.glsl", shader("float § = .5;\n#define SCALE(x) (x * gain)", body))
            .refuses("x", "the parameter of the macro at a.glsl:2 would capture `x`");
    }
    Case::new("FAST")
        .file("c.glsl", "#define § 1")
        .file(
            "b.glsl",
            shader("#include \"c.glsl\"\n#ifdef DEBUG\n#define R 1.\n#endif", "0"),
        )
        .refuses("DEBUG", "the directive at b.glsl:2 tests for a macro `DEBUG`");
    Case::new("fog")
        .file("c.glsl", "const float § = .5;")
        .file(
            "b.glsl",
            shader("#include \"c.glsl\"\nfloat unused(float d) { return d * fog; }", "0"),
        )
        .refuses("d", "`d` already means something at b.glsl:2");
    Case::new("fog")
        .file(
            "a.glsl",
            shader("float §;\n#if 0\nfloat f(float d) { return d * fog; }\n#endif", "0"),
        )
        .refuses("d", "`d` already means something there");
}

#[test]
fn a_rename_that_changes_the_compiled_result_is_refused() {
    let sandbox = "uniform vec2 resolution;\nuniform float §;\nvoid main() { gl_FragColor = vec4(speed); }";
    Case::new("speed").file("a.frag", sandbox).refuses(
        "time",
        "renaming `speed` to `time` would change the parameters of a.frag",
    );
    // The directive would take the new name for its keyword.
    let head = "const int § = 4;\n#iStorage float cells[4]\n#iCompute fill N\nvoid fill(uint id) { cells[id]++; }";
    Case::new("N")
        .file("a.glsl", shader(head, "cells[3]"))
        .refuses("once", "renaming `N` to `once` would change what a.glsl draws");
    // `##` spells the use, so no edit can reach it.
    Case::new("gain1")
        .file(
            "a.glsl",
            shader("#define JOIN(a, b) a##b\nfloat § = .5;", "JOIN(gain, 1)"),
        )
        .refuses(
            "level",
            "`gain1` is also put together by `##`, where no edit can reach it",
        );
}

#[test]
fn a_rename_that_cannot_be_checked_is_refused() {
    let case = Case::new("fog")
        .file("c.glsl", "const float § = .5;")
        .file("a.glsl", shader("#include \"c.glsl\"", "fog"))
        .file("unrelated.glsl", shader("", "fog"))
        .file("b.glsl", shader("#include \"c.glsl\"", "fog + lost"));
    let reason = "the rename cannot be checked, because b.glsl does not compile: b.glsl:2: there is no variable `lost`";
    case.refuses("mist", reason);
}
