//! Converts shaders written for other viewers, such as glslViewer or GLSL Sandbox, into Shadertoy's form.
//!
//! A dialect is one viewer's conventions for entry points, uniforms, samplers and macros. `detect` identifies the
//! dialect from a pass's preprocessed tokens. [`adapt`] then rewrites the tokens, so that the pass has a `mainImage`
//! and reads only Shadertoy's uniforms and channels. Start reading there. The files named after viewers contain what is
//! specific to each viewer, and the other files contain the rewriting steps that they share.

mod adapter;
mod blocks;
mod declarations;
mod detect;
mod dialect;
mod discard;
mod glsl_canvas;
pub mod glsl_viewer;
mod main_function;
mod sampler_arrays;
mod samplers;
mod sandbox;
mod uniform_value;
mod uniforms;
pub mod vscode;
mod webgl1;
mod wgpu_shadertoy;
mod wgsl_fragment;

use self::adapter::Adapter;
pub(super) use self::detect::DialectReader;
pub use self::dialect::{AlphaMode, Dialect, VsCodeMatch};
pub use self::main_function::blend_over_black;
use super::LoadContext;
use crate::diagnostic::Result;
use crate::formats::directives::Directives;
use crate::project::Pass;
use crate::syntax::Language;

/// Rewrites the code and channels of `pass` from `dialect` into Shadertoy's form, with `mainImage` as the entry point.
///
/// Returns how the viewer that the pass was written for would display its alpha.
pub(super) fn adapt(
    loading: &mut LoadContext,
    pass: &mut Pass,
    directives: &mut Directives,
    dialect: Dialect,
) -> Result<AlphaMode> {
    let mut adapter = Adapter::new(loading, pass, directives, dialect);
    if dialect.has_main {
        blocks::replace_input_blocks(&mut adapter)?;
        webgl1::rename_reserved_names(&mut adapter);
    }
    vscode::adapt(&mut adapter)?;

    match adapter.pass.language() {
        Language::Glsl => adapt_glsl(&mut adapter),
        Language::Wgsl => {
            adapt_wgsl(&mut adapter);
            Ok(AlphaMode::Ignored)
        }
    }
}

/// Gives values to the uniforms of a GLSL pass, and wraps its `main()`, if it has one, in a `mainImage`.
///
/// Returns how the viewer that the pass was written for would display its alpha.
fn adapt_glsl(adapter: &mut Adapter) -> Result<AlphaMode> {
    let dialect = adapter.dialect;
    if dialect.has_main {
        sampler_arrays::split_sampler_arrays(adapter);
    }
    uniforms::assign_values(adapter)?;
    if dialect.is_like_glsl_viewer() {
        glsl_viewer::apply_free_camera(adapter);
    }

    if dialect.has_main {
        return Ok(main_function::wrap_main(adapter));
    }
    if dialect.vscode == VsCodeMatch::Certain {
        vscode::clear_discarded_pixels(adapter);
    }
    Ok(AlphaMode::Ignored)
}

/// Adds a `mainImage` to a WGSL pass whose entry point is wgpu-shadertoy's `shader_main` or a `@fragment` function.
fn adapt_wgsl(adapter: &mut Adapter) {
    if adapter.pass.code.defines("mainImage") {
        return;
    }
    if adapter.pass.code.defines("shader_main") {
        wgpu_shadertoy::adapt(adapter);
    } else {
        wgsl_fragment::adapt(adapter);
    }
}

/// Wraps the `main()` of a GLSL pass in a `mainImage`. This is a reduced [`adapt`] for formats such as ISF, whose
/// importer has already given values to all the uniforms.
pub(super) fn adapt_main(loading: &mut LoadContext, pass: &mut Pass) {
    let mut directives = Directives::default();
    let mut adapter = Adapter::new(loading, pass, &mut directives, Dialect::with_prelude());
    webgl1::rename_reserved_names(&mut adapter);
    main_function::wrap_main(&mut adapter);
}
