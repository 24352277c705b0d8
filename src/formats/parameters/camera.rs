//! Reads and writes the pose at which the free camera starts.
//!
//! A shader declares that pose in its calls of the shader library: `hsFlyFrom(rest, position, angles)` starts there,
//! and `hsFly(rest)` starts at `rest` itself. Writing a pose turns each call of either function into the first form.

use std::ops::Range;

use super::write_back::Edit;
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::formats::dialects::vscode::VIEW_MATRIX;
use crate::project::Project;
use crate::syntax::lexer::{Token, TokenKind};
use crate::syntax::source::{SourceSpan, Sources};
use crate::syntax::{Code, Language};

const FLY: &str = "hsFly";
const FLY_FROM: &str = "hsFlyFrom";

/// The arguments of `hsFlyFrom` that follow the rest camera.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CameraPose {
    pub position: [f32; 3],
    /// The yaw and the pitch, in radians.
    pub angles: [f32; 2],
}

/// A call of `hsFly` or `hsFlyFrom`. All positions are indices of tokens.
struct Call<'a> {
    code: &'a Code,
    name: usize,
    arguments: Vec<Range<usize>>,
    closing_parenthesis: usize,
}

/// Returns the first pose that a call of `hsFlyFrom` gives as plain numbers, or else the pose of the rest camera.
pub fn start_pose(project: &Project) -> CameraPose {
    let mut poses = find_calls(project).into_iter().filter_map(|call| call.pose());
    poses.find(|pose| *pose != CameraPose::default()).unwrap_or_default()
}

/// Returns the edits that make every pass start at `pose`. Fails if some code would not follow them.
pub fn pose_edits(project: &Project, pose: CameraPose) -> Result<Vec<Edit>> {
    let sources = &project.sources;
    let calls = find_calls(project);
    let direct_read = own_tokens(project).find(|(code, at)| code[*at].is(VIEW_MATRIX));
    if calls.is_empty() || direct_read.is_some() {
        let location = direct_read.map(|(code, at)| sources.locate(code[at].span));
        let error = Diagnostic::error("cannot write the camera: the shader reads it without `hsFly`")
            .at(location)
            .hint("get the camera from `hsFly` in <halfshade/fly>, or keep this view in a screenshot");
        return Err(error.into());
    }
    if !pose
        .position
        .iter()
        .chain(&pose.angles)
        .all(|number| number.is_finite())
    {
        return Err(Error::new("cannot write the camera: its position is not finite"));
    }

    let mut edits = Vec::new();
    for call in calls {
        let Some(call_edits) = call.edits(pose, sources) else {
            let error = Diagnostic::error("cannot write the camera into this call")
                .at(sources.locate(call.code[call.name].call_site()))
                .hint("write the call as `hsFly(camera)`, with its name and its parentheses in one place");
            return Err(error.into());
        };
        // A call in a macro, or in a file that several passes include, is found more than once.
        for edit in call_edits {
            if !edits.contains(&edit) {
                edits.push(edit);
            }
        }
    }
    Ok(edits)
}

/// Returns the position of each word that the shader's author wrote, with the code of its pass.
fn own_tokens(project: &Project) -> impl Iterator<Item = (&Code, usize)> {
    let is_own = |token: &Token| token.is_word() && !token.generated && !project.sources.is_library(token.span.file);
    project.passes.iter().flat_map(move |pass| {
        let code = &pass.original_code;
        (0..code.len())
            .filter(move |&at| is_own(&code[at]))
            .map(move |at| (code, at))
    })
}

fn find_calls(project: &Project) -> Vec<Call<'_>> {
    let names = own_tokens(project).filter(|(code, at)| code[*at].is(FLY) || code[*at].is(FLY_FROM));
    names.filter_map(|(code, name)| Call::parse(code, name)).collect()
}

impl<'a> Call<'a> {
    /// Splits the arguments that follow the token `name`. Returns None if no complete list follows.
    fn parse(code: &'a Code, name: usize) -> Option<Self> {
        if code.text(name + 1) != "(" {
            return None;
        }
        let mut arguments = Vec::new();
        let mut start = name + 2;
        let mut depth = 0_usize;
        for at in name + 2..code.len() {
            match code.text(at) {
                "(" | "[" => depth += 1,
                ")" | "]" if depth > 0 => depth -= 1,
                "," if depth == 0 => {
                    arguments.push(start..at);
                    start = at + 1;
                }
                ")" => {
                    // WGSL allows a comma after the last argument.
                    if start < at {
                        arguments.push(start..at);
                    }
                    return Some(Self {
                        code,
                        name,
                        arguments,
                        closing_parenthesis: at,
                    });
                }
                _ => {}
            }
        }
        None
    }

    /// Returns the call's pose, if it has one that consists of number literals.
    fn pose(&self) -> Option<CameraPose> {
        let [_, position, angles] = &self.arguments[..] else {
            return None;
        };
        Some(CameraPose {
            position: parse_vector(&self.code[position.clone()])?,
            angles: parse_vector(&self.code[angles.clone()])?,
        })
    }

    /// Returns the edits that rename the function to `hsFlyFrom`, and replace all that follows the first argument with
    /// `pose`. Returns None if the arguments are not those of the library's function, or if a macro has assembled the
    /// call from pieces in different places.
    fn edits(&self, pose: CameraPose, sources: &Sources) -> Option<[Edit; 2]> {
        let name = &self.code[self.name];
        let expected_count = if name.is(FLY) { 1 } else { 3 };
        if self.arguments.len() != expected_count || sources.text(name.span) != name.text {
            return None;
        }
        // The first argument is followed by a comma or by the closing parenthesis.
        let delimiter = self.arguments[0].end;
        for at in [delimiter, self.closing_parenthesis] {
            let token = &self.code[at];
            let follows_name = token.span.file == name.span.file && token.span.start >= name.span.end;
            if !follows_name || token.expanded_at != name.expanded_at {
                return None;
            }
        }
        let span = SourceSpan {
            file: name.span.file,
            start: self.offset_before_space(delimiter, sources),
            end: self.offset_before_space(self.closing_parenthesis, sources),
        };
        if span.start > span.end {
            return None;
        }
        let language = self.code.language();
        let position = format_vector(&pose.position, language);
        let angles = format_vector(&pose.angles, language);
        Some([
            (name.span, FLY_FROM.to_owned()),
            (span, format!(", {position}, {angles}")),
        ])
    }

    /// Returns the byte offset at which the token before `at` ends, if only whitespace separates the two. Otherwise
    /// returns the offset of `at` itself.
    fn offset_before_space(&self, at: usize, sources: &Sources) -> u32 {
        let previous = self.code[at - 1].span;
        let span = self.code[at].span;
        let text_before = sources[span.file].text[..span.start as usize].trim_end();
        if previous.file == span.file && previous.end as usize == text_before.len() {
            previous.end
        } else {
            span.start
        }
    }
}

/// Parses a vector constructor with a number literal for each component, or with one for all, such as `vec2(1, -.5)`.
fn parse_vector<const N: usize>(tokens: &[Token]) -> Option<[f32; N]> {
    let opening = tokens.iter().position(|token| token.is("("))?;
    let (closing, contents) = tokens[opening + 1..].split_last()?;
    if !tokens[0].text.starts_with("vec") || !closing.is(")") {
        return None;
    }
    let components = contents
        .split(|token| token.is(","))
        .filter(|tokens| !tokens.is_empty());
    let numbers: Vec<f32> = components.map(parse_number).collect::<Option<_>>()?;
    match numbers[..] {
        [number] => Some([number; N]),
        _ => numbers.try_into().ok(),
    }
}

/// Parses a decimal literal with an optional minus sign.
fn parse_number(tokens: &[Token]) -> Option<f32> {
    match tokens {
        [number] if number.kind == TokenKind::Number => number.text.trim_end_matches(['f', 'F']).parse().ok(),
        [sign, number] if sign.is("-") => Some(-parse_number(std::slice::from_ref(number))?),
        _ => None,
    }
}

/// Formats a vector constructor whose literals parse back to exactly `numbers`.
fn format_vector(numbers: &[f32], language: Language) -> String {
    let suffix = match language {
        Language::Glsl => "",
        Language::Wgsl => "f",
    };
    let literals: Vec<_> = numbers.iter().map(|number| format!("{number:?}")).collect();
    format!("vec{}{suffix}({})", numbers.len(), literals.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::LoadOptions;
    use crate::formats::parameters::write_back::changed_files;
    use crate::syntax::file_system::DiskFileSystem;

    const POSE: CameraPose = CameraPose {
        position: [1.0, -2.5, 1e-7],
        angles: [0.1, -0.25],
    };
    const GLSL_POSE: &str = "vec3(1.0, -2.5, 1e-7), vec2(0.1, -0.25)";
    const WGSL_POSE: &str = "vec3f(1.0, -2.5, 1e-7), vec2f(0.1, -0.25)";

    fn glsl(definitions: &str, camera: &str) -> String {
        format!(
            "#include <halfshade/fly>\n#define REST hsOrbit(vec3(0), 2., vec2(0))\n{definitions}\n\
             void mainImage(out vec4 O, vec2 P) {{ O.xyz = {camera}.eye; }}"
        )
    }

    fn wgsl(camera: &str) -> String {
        format!(
            "#include <halfshade/fly>\nfn mainImage(P: vec2f) -> vec4f {{\n\
             let rest = hsOrbit(vec3f(0), 2, vec2f(0)); return vec4f({camera}.eye, 1); }}"
        )
    }

    /// Writes `POSE` into `text`, checks that the result compiles and starts there, and returns the result.
    fn write_pose(file_name: &str, text: &str) -> Result<String> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(file_name);
        std::fs::write(&path, text).unwrap();
        let project = Project::load(&path, &LoadOptions::default()).unwrap();
        let edits = pose_edits(&project, POSE)?;
        let change = changed_files(&[], edits, &project.sources, &DiskFileSystem)?.remove(0);

        let written = String::from_utf8(change.new_contents).unwrap();
        let project = Project::from_source(file_name, &written).unwrap();
        project.check().unwrap();
        assert_eq!(start_pose(&project), POSE);
        Ok(written)
    }

    #[test]
    fn a_glsl_call_gets_the_pose_and_keeps_its_rest_camera() {
        let written = format!("hsFlyFrom(REST, {GLSL_POSE})");
        for (before, after) in [
            ("hsFly(REST)", written.clone()),
            ("hsFlyFrom(REST, vec3(sin(iTime)), vec2(1, 2))", written.clone()),
            (
                "hsFly(REST // home\n)",
                format!("hsFlyFrom(REST // home\n, {GLSL_POSE})"),
            ),
        ] {
            assert_eq!(write_pose("a.glsl", &glsl("", before)), Ok(glsl("", &after)));
        }
    }

    #[test]
    fn a_wgsl_call_may_span_lines_and_end_with_a_comma() {
        for (before, after) in [
            ("hsFly(rest)", format!("hsFlyFrom(rest, {WGSL_POSE})")),
            ("hsFly(\n  rest,\n)", format!("hsFlyFrom(\n  rest, {WGSL_POSE}\n)")),
        ] {
            assert_eq!(write_pose("a.wgsl", &wgsl(before)), Ok(wgsl(&after)));
        }
    }

    #[test]
    fn a_call_in_a_macro_is_written_once() {
        let uses = "FLY(REST).eye + FLY(REST)";
        assert_eq!(
            write_pose("a.glsl", &glsl("#define FLY(c) hsFly(c)", uses)),
            Ok(glsl(&format!("#define FLY(c) hsFlyFrom(c, {GLSL_POSE})"), uses))
        );
    }

    #[test]
    fn code_that_would_not_follow_the_pose_is_an_error_at_its_place() {
        for (text, message) in [
            (glsl("", "iViewMatrix[3].xyz + hsFly(REST)"), "reads it without `hsFly`"),
            (glsl("#define FLY hsFly", "FLY(REST)"), "into this call"),
        ] {
            let error = write_pose("a.glsl", &text).unwrap_err();
            let diagnostic = &error.diagnostics()[0];
            assert!(diagnostic.message.contains(message), "{error}");
            assert_eq!(diagnostic.location.as_ref().unwrap().line, 4);
        }
    }

    #[test]
    fn only_literals_count_as_a_start_pose() {
        let pose_of = |camera| start_pose(&Project::from_source("a.glsl", &glsl("", camera)).unwrap());
        let splat = pose_of("hsFlyFrom(REST, vec3(2), vec2(-.5f, 1.))");
        assert_eq!((splat.position, splat.angles), ([2.0; 3], [-0.5, 1.0]));
        for camera in ["hsFly(REST)", "hsFlyFrom(REST, vec3(iTime), vec2(1))", "hsFlyFrom(,,)"] {
            assert_eq!(pose_of(camera), CameraPose::default());
        }
    }
}
