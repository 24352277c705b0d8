//! Finds an included file that can become Shadertoy's Common tab.

use super::edit::{is_halfshade_directive, lines};
use super::text::{Consumer, SourceInliner};
use super::unused;
use crate::project::{Pass, Project, Role};
use crate::syntax::Language;
use crate::syntax::lexer::tokenize;
use crate::syntax::source::{FileId, Origin, SourceSpan};

/// The uniforms that Shadertoy does not declare in the Sound tab.
const IMAGE_ONLY_UNIFORMS: [&str; 6] = ["iResolution", "iTime", "iTimeDelta", "iFrame", "iFrameRate", "iMouse"];

/// The code that Shadertoy puts before every pass.
pub struct CommonTab {
    pub file: FileId,
    pub code: Vec<u8>,
    /// The unused spans of each pass, given that all passes share this code.
    pub unused: Vec<Vec<SourceSpan>>,
}

impl CommonTab {
    /// Returns the Common tab of a project with several passes, if it can have one. Every pass must include the same
    /// file before any code or macro of its own, and that file must bundle to the same text for each. With a sound
    /// pass, the file must not use the uniforms that Shadertoy's Sound tab lacks.
    pub fn find(project: &Project) -> Option<Self> {
        let passes = &project.passes;
        let file = leading_include(project, &passes[0])?;
        if passes.len() == 1 || passes.iter().any(|pass| leading_include(project, pass) != Some(file)) {
            return None;
        }

        let unused = unused::find_in_each_pass(project, &with_transitive_includes(&passes[0], file));
        let inline_for_pass = |index: usize| {
            let mut inliner = SourceInliner::new(project, &passes[index], &unused[index], Consumer::Other);
            inliner.inline_file(file).ok()
        };
        let code = inline_for_pass(0)?;
        for index in 1..passes.len() {
            if inline_for_pass(index)? != code {
                return None;
            }
        }

        let has_sound_pass = passes.iter().any(|pass| pass.role == Role::Sound);
        let tokens = tokenize(&String::from_utf8_lossy(&code), Language::Glsl, file);
        if has_sound_pass
            && tokens
                .iter()
                .any(|token| IMAGE_ONLY_UNIFORMS.contains(&token.text.as_str()))
        {
            return None;
        }
        Some(Self { file, code, unused })
    }
}

/// Returns `file` and all files that it includes in `pass`, directly or indirectly.
fn with_transitive_includes(pass: &Pass, file: FileId) -> Vec<FileId> {
    let mut files = vec![file];
    let mut next = 0;
    while let Some(&includer) = files.get(next) {
        for include in pass.includes.iter().filter(|include| include.line.file == includer) {
            if let Some(included) = include.file
                && !files.contains(&included)
            {
                files.push(included);
            }
        }
        next += 1;
    }
    files
}

/// Returns the file that comes before all of a pass's own code. That is its Common tab if it was loaded from JSON, or
/// else a file on disk that it includes with only halfshade's directives before the `#include`.
fn leading_include(project: &Project, pass: &Pass) -> Option<FileId> {
    if let [common, _] = pass.roots[..] {
        return Some(common);
    }
    // The VS Code extension's macro is defined at the top of the pass, and so would come after the Common tab.
    if pass.needs_vscode_macro {
        return None;
    }
    let include = pass.includes.first()?;
    let text_before = &project.sources[pass.file].text[..include.line.start as usize];
    let tokens_before = tokenize(text_before, Language::Glsl, pass.file);
    let file = include.file?;
    let is_on_disk = matches!(project.sources[file].origin, Origin::Disk(_));
    (is_on_disk && lines(&tokens_before).all(is_halfshade_directive)).then_some(file)
}
