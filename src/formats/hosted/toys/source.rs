//! Preprocesses a shader by the site's rules, and adds the prelude with its textures.

use std::cell::RefCell;

use super::calculation::Calculator;
use super::names;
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

/// Returns the preprocessed file with the prelude after it, and its directives.
pub fn read(
    loading: &mut LoadContext,
    file: FileId,
    options: &LoadOptions,
    settings: &Settings,
) -> Result<(Pass, Vec<Vec<Token>>)> {
    let format = if settings.float32_enabled {
        TargetFormat::Float
    } else {
        TargetFormat::Half
    };
    let pictures = [
        (
            "screen",
            "texture_storage_2d<rgba16float, write>".to_owned(),
            TargetFormat::Half,
            1,
        ),
        (
            "pass_out",
            format!("texture_storage_2d_array<{}, write>", format.wgsl_name()),
            format,
            4,
        ),
        ("pass_in", "texture_2d_array<f32>".to_owned(), format, 4),
    ];
    let fields: String = settings
        .uniforms
        .iter()
        .map(|slider| format!("{}: f32, ", slider.name))
        .collect();
    let mut prelude = format!("const toy_has_full_floats = {};\n", settings.float32_enabled);
    prelude += &format!(
        "struct Custom {{ {fields} toy_unused: f32 }}\n{}",
        include_str!("prelude.wgsl")
    );
    prelude.extend(
        names::aliases()
            .into_iter()
            .map(|(name, ty)| format!("alias {name} = {ty};\n")),
    );
    let mut storages = Vec::new();
    for (slot, (name, ty, format, layers)) in pictures.into_iter().enumerate() {
        prelude += &format!(
            "@group(0) @binding({}) var {name}: {ty};\n",
            Binding::storage_number(slot)
        );
        let follows = (name == "pass_in").then(|| "pass_out".into());
        storages.push(Storage {
            mirror_source: follows,
            ..Storage::new(name, Extent::Textures { format, layers }, None)
        });
    }

    let calculator = RefCell::new(Calculator::new());
    let calculate = |tokens: &[Token]| calculator.borrow_mut().calculate(tokens);
    let LoadContext { files, parameters, .. } = loading;
    let length = format!("STRING_MAX_LEN {STRING_LENGTH}");
    let setup = PreprocessOptions {
        include_folders: &options.include_folders,
        definitions: &[&length],
        epilogue: None,
        compute_toys: Some(&calculate),
    };
    let read = preprocess(files, parameters, &[file], Language::Wgsl, &setup);
    Error::fail_if_any(read.errors)?;
    let calculator = calculator.into_inner();
    let own = files.sources.add(Origin::Generated, prelude);
    let tokens = [
        &names::modernise(&calculator.keep_floats(&read.code))[..],
        &tokenize(&files.sources[own].text, Language::Wgsl, own),
    ]
    .concat();
    let pass = Pass {
        includes: read.includes,
        survey: read.record,
        is_adapted: true,
        storages,
        canvas_constants: calculator.into_constants(),
        ..Pass::new(
            "toy".into(),
            Role::Compute,
            Code::new(tokens, Language::Wgsl),
            vec![file],
        )
    };
    Ok((pass, read.directives))
}
