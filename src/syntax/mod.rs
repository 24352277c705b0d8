//! From a file to a tree with scopes and types, for GLSL and WGSL. Every token keeps its place, also through macros.
//!
//! It is no judge: glslang and naga alone decide what is valid. Code that makes no sense here is passed over.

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
pub use self::parser::is_assignment;
use crate::disk::extension;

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
    /// Anything that is not `.wgsl` is GLSL, which goes by many extensions.
    pub fn from_path(path: &Path) -> Self {
        if extension(path) == "wgsl" {
            Self::Wgsl
        } else {
            Self::Glsl
        }
    }

    pub fn is_shader_path(path: &Path) -> bool {
        ["glsl", "wgsl", "frag", "fs", "fsh", "txt"].contains(&extension(path).as_str())
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Glsl => "glsl",
            Self::Wgsl => "wgsl",
        }
    }
}
