//! Preprocesses a shader by the rules of compute.toys, and appends the prelude, which declares the built-in textures.

use std::cell::RefCell;

use super::calculation::Calculator;
use super::rewrites;
use super::settings::Settings;
use crate::diagnostic::{Error, Result};
use crate::formats::{LoadContext, LoadOptions};
use crate::plan::{Binding, Extent, Storage, TargetFormat};
use crate::project::{Pass, Role};
use crate::syntax::lexer::{Token, tokenize};
use crate::syntax::preprocess::toys::STRING_LENGTH;
use crate::syntax::preprocess::{PreprocessOptions, preprocess};
use crate::syntax::source::{FileId, Origin};
use crate::syntax::{Code, Language};

/// The number of layers in `pass_out` and `pass_in`.
const PASS_LAYERS: u32 = 4;

/// A compute.toys shader after preprocessing.
pub struct PreprocessedShader {
    /// A compute pass with the whole shader's code, followed by the prelude.
    pub pass: Pass,
    /// The tokens of each directive such as `#storage`, starting with the directive's name.
    pub directives: Vec<Vec<Token>>,
}

/// A storage texture that compute.toys declares in every shader.
struct BuiltinTexture {
    wgsl_type: String,
    storage: Storage,
}

/// Preprocesses the compute.toys shader in `file`, updates any outdated WGSL syntax in it, and appends the prelude.
pub fn preprocess_shader(
    loading: &mut LoadContext,
    file: FileId,
    options: &LoadOptions,
    settings: &Settings,
) -> Result<PreprocessedShader> {
    let LoadContext { files, parameters, .. } = loading;
    let calculator = RefCell::new(Calculator::new());
    let calculate = |tokens: &[Token]| calculator.borrow_mut().calculate(tokens);
    let string_length_definition = format!("STRING_MAX_LEN {STRING_LENGTH}");
    let preprocess_options = PreprocessOptions {
        include_folders: &options.include_folders,
        definitions: &[&string_length_definition],
        epilogue: None,
        compute_toys: Some(&calculate),
    };
    let preprocessed = preprocess(files, parameters, &[file], Language::Wgsl, &preprocess_options);
    Error::fail_if_any(preprocessed.errors)?;
    let calculator = calculator.into_inner();

    let textures = builtin_textures(settings);
    let prelude_file = files.sources.add(Origin::Generated, build_prelude(settings, &textures));
    let code = calculator.force_float_constants(&preprocessed.code);
    let mut tokens = rewrites::modernize_syntax(&code).to_vec();
    tokens.extend(tokenize(
        &files.sources[prelude_file].text,
        Language::Wgsl,
        prelude_file,
    ));

    let pass = Pass {
        includes: preprocessed.includes,
        preprocessing: preprocessed.record,
        is_adapted: true,
        storages: textures.into_iter().map(|texture| texture.storage).collect(),
        canvas_constants: calculator.into_constants(),
        ..Pass::new(
            "toy".into(),
            Role::Compute,
            Code::new(tokens, Language::Wgsl),
            vec![file],
        )
    };
    Ok(PreprocessedShader {
        pass,
        directives: preprocessed.directives,
    })
}

/// Returns compute.toys's storage textures `screen`, `pass_out` and `pass_in`, in the order of their bindings.
/// `pass_in` is a copy of `pass_out` that is updated after each dispatch.
fn builtin_textures(settings: &Settings) -> [BuiltinTexture; 3] {
    let pass_format = if settings.float32_enabled {
        TargetFormat::Float
    } else {
        TargetFormat::Half
    };
    let texture = |name: &str, format, layers| Storage::new(name, Extent::Textures { format, layers }, None);
    [
        BuiltinTexture {
            wgsl_type: "texture_storage_2d<rgba16float, write>".into(),
            storage: texture("screen", TargetFormat::Half, 1),
        },
        BuiltinTexture {
            wgsl_type: format!("texture_storage_2d_array<{}, write>", pass_format.wgsl_name()),
            storage: texture("pass_out", pass_format, PASS_LAYERS),
        },
        BuiltinTexture {
            wgsl_type: "texture_2d_array<f32>".into(),
            storage: Storage {
                mirror_source: Some("pass_out".into()),
                ..texture("pass_in", pass_format, PASS_LAYERS)
            },
        },
    ]
}

/// Returns the WGSL that declares everything which compute.toys provides: the struct of the sliders in `settings`, the
/// contents of `prelude.wgsl`, the type aliases and the storage `textures`.
fn build_prelude(settings: &Settings, textures: &[BuiltinTexture]) -> String {
    let sliders = settings.uniforms.iter();
    let slider_fields: String = sliders.map(|slider| format!("{}: f32, ", slider.name)).collect();
    let mut prelude = format!("const toy_has_full_floats = {};\n", settings.float32_enabled);
    // WGSL does not allow an empty struct, so there is always one more field.
    prelude += &format!("struct Custom {{ {slider_fields} toy_unused: f32 }}\n");
    prelude += include_str!("prelude.wgsl");
    for (name, ty) in rewrites::type_aliases() {
        prelude += &format!("alias {name} = {ty};\n");
    }
    for (slot, BuiltinTexture { wgsl_type, storage }) in textures.iter().enumerate() {
        let binding = Binding::storage_number(slot);
        prelude += &format!("@group(0) @binding({binding}) var {}: {wgsl_type};\n", storage.name);
    }
    prelude
}
