//! The types that describe which viewer a shader was written for.

use crate::syntax::source::SourceSpan;

/// The viewer whose uniforms a GLSL file declares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Host {
    /// No known viewer. Such a file is for desktop OpenGL or the VS Code extension if it has a `main()`, and for
    /// Shadertoy otherwise.
    #[default]
    None,
    /// glslViewer or The Book of Shaders.
    GlslViewer,
    GlslCanvas,
    /// GLSL Sandbox.
    Sandbox,
    /// A viewer that declares the uniforms itself, in a prelude that it puts before the file.
    Prelude,
}

/// How strong the evidence is that a file was written for the Shader Toy extension for VS Code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum VsCodeMatch {
    #[default]
    No,
    /// The file has `#iChannel` or `#iUniform`, which are also halfshade's own directives. It gets the features that
    /// the extension adds to Shadertoy, but keeps Shadertoy's behaviour wherever the two differ.
    Possible,
    /// The file uses a feature that only the extension has.
    Certain,
}

/// The conventions that one shader file follows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dialect {
    pub host: Host,
    pub vscode: VsCodeMatch,
    /// Whether the entry point is `main()` rather than `mainImage`.
    pub has_main: bool,
    /// Whether the file is written in GLSL ES 1.00.
    pub is_webgl1: bool,
    /// Whether the file preprocesses to different code when the VS Code extension's `SHADER_TOY` macro is not defined.
    pub needs_vscode_macro: bool,
    /// The location of `#StrictCompatibility`, if the file has it and defines `mainImage` as a macro. The macro can
    /// only be called from a `main()` that is appended during preprocessing.
    pub(super) macro_entry_point: Option<SourceSpan>,
}

impl Dialect {
    /// Returns the dialect of a file that has a `main()`, and whose uniforms are declared by a prelude.
    pub(super) fn with_prelude() -> Self {
        Self {
            host: Host::Prelude,
            has_main: true,
            ..Self::default()
        }
    }

    /// Whether the file follows glslViewer's conventions: uniforms start with `u_`, and passes are `#ifdef` branches of
    /// one file.
    pub fn is_like_glsl_viewer(self) -> bool {
        matches!(self.host, Host::GlslViewer | Host::GlslCanvas)
    }
}

/// How a viewer treats the alpha of a pass when it displays the pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AlphaMode {
    Ignored,
    /// The colour is multiplied by the alpha.
    OverBlack,
}

/// Returns the number in a name that consists of `prefix` and a number, such as 2 for `u_tex` and `u_tex2`.
pub(super) fn number_after(prefix: &str, name: &str) -> Option<usize> {
    name.strip_prefix(prefix)?.parse().ok()
}
