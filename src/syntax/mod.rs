//! The front end for GLSL and WGSL source text: it turns files into a syntax tree with scopes and types.
//!
//! [`files`] reads the text, [`lexer`] splits it into tokens, and [`preprocess`] expands macros and includes. The
//! result is a [`Code`], which is the place to start reading. `Code` builds its [`tree`] on demand, with `parser` and
//! `resolve`. Every token keeps its source span, even through macro expansion, and [`edits`] rewrites code token by
//! token.
//!
//! This module does not validate shaders: glslang and naga alone decide what is valid. The parser records an error for
//! code that it does not understand, and skips it.

pub mod builtin;
mod code;
pub mod edits;
pub mod encoding;
pub mod file_system;
pub mod files;
pub mod lexer;
pub mod library;
mod parser;
pub mod predeclared;
pub mod preprocess;
mod resolve;
pub mod source;
#[cfg(test)]
mod tests;
pub mod tree;
pub mod types;

use std::path::Path;

pub use self::code::Code;
pub use self::parser::{is_assignment, is_comparison};
use crate::disk::extension;

/// A shading language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    Glsl,
    Wgsl,
}

/// The family of GLSL that a `#version` line asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GlslProfile {
    Es,
    Desktop,
}

impl Language {
    /// Returns the language of a shader file. Any extension other than `.wgsl` means GLSL, which has many extensions.
    pub fn from_path(path: &Path) -> Self {
        if extension(path) == "wgsl" {
            Self::Wgsl
        } else {
            Self::Glsl
        }
    }

    /// Whether `path` has one of the extensions that shader source files commonly have.
    pub fn is_shader_path(path: &Path) -> bool {
        ["glsl", "wgsl", "frag", "fs", "fsh", "txt"].contains(&extension(path).as_str())
    }

    /// Returns the usual file extension of this language, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Glsl => "glsl",
            Self::Wgsl => "wgsl",
        }
    }

    /// Returns the name of this language as messages write it.
    pub fn display_name(self) -> &'static str {
        match self {
            Self::Glsl => "GLSL",
            Self::Wgsl => "WGSL",
        }
    }
}
