//! Writes the current values of parameters into the shader's source text.

use std::cmp::Reverse;

use crate::diagnostic::{Error, Result};
use crate::disk::{self, FileChange};
use crate::limits;
use crate::project::parameters::{DeclarationKind, MidiBinding, Parameter, ParameterDeclaration};
use crate::syntax::file_system::FileSystem;
use crate::syntax::source::{Origin, Source, SourceSpan, Sources};
use crate::syntax::{Language, files};

/// A span of a source file, and the text that replaces it.
pub type Edit = (SourceSpan, String);

/// Computes the changes to source files that save each parameter's current value as its default, along with any MIDI
/// binding that was learnt, and that make `other_edits`. Those win over a value whose literal they replace.
///
/// Nothing is written yet. Fails if a file cannot be edited, or if its contents in `file_system` are no longer those
/// that were loaded.
pub fn changed_files(
    parameters: &[Parameter],
    other_edits: Vec<Edit>,
    sources: &Sources,
    file_system: &dyn FileSystem,
) -> Result<Vec<FileChange>> {
    let mut edits = Vec::new();
    for parameter in parameters {
        for declaration in &parameter.declarations {
            edits.extend(literal_edits(parameter, declaration)?);
        }
        edits.extend(midi_binding_edits(parameter, sources));
    }
    edits.retain(|(span, _)| !other_edits.iter().any(|(other, _)| overlap(*span, *other)));
    edits.extend(other_edits);
    // Edits are applied from the end of a file, so that each leaves the offsets of the remaining ones valid.
    edits.sort_by_key(|(span, _)| Reverse(span.start));

    let mut changes = Vec::new();
    for (file, source) in sources.iter() {
        let file_edits: Vec<&Edit> = edits.iter().filter(|(span, _)| span.file == file).collect();
        if file_edits.windows(2).any(|pair| overlap(pair[0].0, pair[1].0)) {
            let message = "cannot write here: two of the changes are to the same code";
            return Err(sources.error(file_edits[0].0, message));
        }
        if !file_edits.is_empty() {
            changes.push(edit_file(source, &file_edits, file_system)?);
        }
    }
    Ok(changes)
}

fn overlap(first: SourceSpan, second: SourceSpan) -> bool {
    first.file == second.file && first.start < second.end && second.start < first.end
}

/// Reads the file of `source` again, and returns its contents before and after `edits`, which are sorted from last to
/// first. Fails if `source` is not a shader file on disk, or if that file has changed since it was loaded.
fn edit_file(source: &Source, edits: &[&Edit], file_system: &dyn FileSystem) -> Result<FileChange> {
    let path = match &source.origin {
        Origin::Disk(path) => path,
        Origin::Tab { .. } => {
            return Err(Error::new(
                "JSON is never changed; `halfshade import` makes files to edit",
            ));
        }
        _ => {
            return Err(Error::new(
                "this scene is built in; `halfshade new FILE --from NAME` copies it",
            ));
        }
    };
    let old_contents = file_system.read(path, limits::SOURCE_BYTES)?;
    if files::decode(&old_contents, path)? != source.text {
        return Err(Error::file("write", path, disk::CHANGED_SINCE_READ));
    }
    let mut new_contents = old_contents.clone();
    for (span, replacement) in edits {
        splice(&mut new_contents, &source.text, *span, replacement);
    }
    Ok(FileChange {
        path: path.clone(),
        old_contents,
        new_contents,
    })
}

/// Returns the edits that write a parameter's MIDI binding into each of its range comments, as in `// [0, 2] cc 21`.
pub fn midi_binding_edits(parameter: &Parameter, sources: &Sources) -> Vec<Edit> {
    let Some(binding) = parameter.control.midi_binding else {
        return Vec::new();
    };
    let declarations = parameter.declarations.iter();
    declarations
        .filter_map(|declaration| midi_binding_edit(declaration, binding, sources))
        .collect()
}

/// Returns the edit that puts `binding` after the range comment of `declaration`, replacing any binding that is there.
/// Returns None if there is no range comment, or if it already has this binding or an invalid one.
fn midi_binding_edit(declaration: &ParameterDeclaration, binding: MidiBinding, sources: &Sources) -> Option<Edit> {
    let last_literal = declaration.literals.last()?;
    let after_value = &sources[last_literal.file].text[last_literal.end as usize..];
    let rest_of_line = after_value.split(['\r', '\n']).next()?;
    let (_, comment) = rest_of_line.split_once("//")?;
    let (_, after_range) = comment.trim_start().strip_prefix('[')?.split_once(']')?;

    let start = last_literal.end + (rest_of_line.len() - after_range.len()) as u32;
    let mut span = SourceSpan {
        file: last_literal.file,
        start,
        end: start,
    };
    let mut text = format!(" {binding}");
    match MidiBinding::parse(after_range).ok()? {
        Some((old_binding, _)) if old_binding == binding => return None,
        Some((_, old_length)) => span.end += old_length as u32,
        None if after_range.starts_with(|next: char| !next.is_whitespace()) => text.push(' '),
        None => {}
    }
    Some((span, text))
}

/// Returns the edits that put the parameters' current values into the source, as GLSL that Shadertoy accepts.
pub fn edits_for_shadertoy(parameters: &[Parameter]) -> Result<Vec<Edit>> {
    edits_to_constants(parameters, Language::Glsl)
}

/// Returns the edits that put the parameters' current values into the source, for a compiler that knows nothing of
/// parameters. Each `#iUniform` line, and each uniform that has a value, is replaced by a constant.
pub fn edits_to_constants(parameters: &[Parameter], language: Language) -> Result<Vec<Edit>> {
    let mut edits = Vec::new();
    for parameter in parameters {
        for declaration in &parameter.declarations {
            let has_value = parameter.value != parameter.default || !declaration.literals.is_empty();
            match declaration.kind {
                DeclarationKind::Directive { line, .. } => {
                    edits.push((
                        line,
                        format_constant(parameter, language) + &format_range_comment(parameter),
                    ));
                }
                // Shadertoy rejects a uniform with an initialiser. Any range comment after the statement stays.
                DeclarationKind::Uniform(Some(statement)) if has_value => {
                    edits.push((statement, format_constant(parameter, language)));
                }
                _ => edits.extend(literal_edits(parameter, declaration)?),
            }
        }
    }
    Ok(edits)
}

/// Formats a `const` declaration with the parameter's current value. A suffix such as `.2` is dropped from the name.
fn format_constant(parameter: &Parameter, language: Language) -> String {
    let name = parameter.name.split('.').next().unwrap_or_default();
    let ty = parameter.value.type_name(language);
    let value = parameter.value.to_code(language);
    match language {
        Language::Glsl => format!("const {ty} {name} = {value};"),
        Language::Wgsl => format!("const {name}: {ty} = {value};"),
    }
}

/// Formats the trailing comment that makes a constant a parameter again: `[color]`, or the range of its first
/// component. The result is empty if the parameter has neither.
fn format_range_comment(parameter: &Parameter) -> String {
    if parameter.control.is_color {
        return " // [color]".into();
    }
    match parameter.control.range.as_deref() {
        Some([[min, max], ..]) => format!(" // [{min}, {max}]"),
        _ => String::new(),
    }
}

/// Returns the edits that overwrite the literals of `declaration` with the parameter's current value. Components that
/// have their default keep their spelling. Fails if the value has changed and the declaration has no literals.
pub fn literal_edits(parameter: &Parameter, declaration: &ParameterDeclaration) -> Result<Vec<Edit>> {
    let Parameter {
        name, default, value, ..
    } = parameter;
    if value == default {
        return Ok(Vec::new());
    }
    match declaration.literals[..] {
        [] => Err(Error::new(format!(
            "`{name}` has no default in the source to write over; give it one"
        ))),
        [span] => Ok(vec![(span, replace_single_literal(parameter, declaration.kind))]),
        _ => {
            let mut edits = Vec::new();
            for (index, literal) in value.literals().into_iter().enumerate() {
                if value.numbers[index] != default.numbers[index] {
                    edits.push((declaration.literals[index], literal));
                }
            }
            Ok(edits)
        }
    }
}

/// Returns the text that replaces the only literal in a declaration of this `kind`. The literal may fill a whole
/// vector, as in `vec3(1)`, and then becomes a list if the new components differ.
fn replace_single_literal(parameter: &Parameter, kind: DeclarationKind) -> String {
    let literals = parameter.value.literals();
    let first = &literals[0];
    match kind {
        // Without the space, the two minus signs would be a decrement.
        DeclarationKind::Undeclared {
            follows_minus: true, ..
        } if first.starts_with('-') => format!(" {first}"),
        _ if literals.iter().all(|literal| literal == first) => first.clone(),
        DeclarationKind::Directive { is_bare: true, .. } => parameter.value.to_code(Language::Glsl),
        _ => literals.join(", "),
    }
}

/// Replaces `span` with `replacement` in a file's raw `bytes`. The span refers to `text`, which was decoded from those
/// bytes as UTF-8 or UTF-16. Encoding the whole text again instead would garble comments in GBK or Latin-1.
fn splice(bytes: &mut Vec<u8>, text: &str, span: SourceSpan, replacement: &str) {
    let (encoding, bom_length) = encoding_rs::Encoding::for_bom(bytes).unwrap_or((encoding_rs::UTF_8, 0));
    let raw_offset = |offset: u32| {
        let text_before = &text[..offset as usize];
        if encoding == encoding_rs::UTF_8 {
            bom_length + raw_utf8_length(&bytes[bom_length..], text_before.chars().count())
        } else {
            bom_length + 2 * text_before.encode_utf16().count()
        }
    };
    let range = raw_offset(span.start)..raw_offset(span.end);

    let encoded: Vec<u8> = if encoding == encoding_rs::UTF_8 {
        replacement.into()
    } else if encoding == encoding_rs::UTF_16LE {
        replacement.encode_utf16().flat_map(u16::to_le_bytes).collect()
    } else {
        replacement.encode_utf16().flat_map(u16::to_be_bytes).collect()
    };
    bytes.splice(range, encoded);
}

/// Returns how many of `bytes` decode to the first `char_count` characters in lossy UTF-8, where each invalid sequence
/// becomes one replacement character.
fn raw_utf8_length(bytes: &[u8], char_count: usize) -> usize {
    let char_lengths = bytes.utf8_chunks().flat_map(|chunk| {
        let valid_lengths = chunk.valid().chars().map(char::len_utf8);
        valid_lengths.chain([chunk.invalid().len()])
    });
    char_lengths.filter(|&length| length > 0).take(char_count).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::file_system::DiskFileSystem;
    use crate::{LoadOptions, Project, Setting};

    const BEFORE: &str = "/*~*/\r\n#define A .01 // [0.00001, 0.1]\r\nconst float B = -2.f ;// [-3, 3]
        const vec3 C = vec3( .50,1 , 0 ); // [color]\n#iUniform color3 D = color3(1.0)
        #iUniform vec2 E = 1\n#define SAME 1. // [0, 2]\nvoid mainImage(out vec4 O, vec2 P) {}";
    const AFTER: &str = "/*~*/\r\n#define A 0.0002 // [0.00001, 0.1]\r\nconst float B = 1.0 ;// [-3, 3]
        const vec3 C = vec3( .50,0.25 , 0 ); // [color]\n#iUniform color3 D = color3(0.0, 0.5, 1.0)
        #iUniform vec2 E = vec2(2.0, 3.0)\n#define SAME 1. // [0, 2]\nvoid mainImage(out vec4 O, vec2 P) {}";

    fn load(path: &std::path::Path) -> Project {
        let settings = [
            ("A", "0.0002"),
            ("B", "1"),
            ("C", "0.5,0.25,0"),
            ("D", "0,0.5,1"),
            ("E", "2,3"),
            ("SAME", "1"),
        ];
        let settings = settings.map(|(name, value)| Setting::new(name, value)).into();
        Project::load(
            path,
            &LoadOptions {
                settings,
                ..LoadOptions::default()
            },
        )
        .unwrap()
    }

    #[test]
    fn only_the_literals_change_in_any_encoding() {
        let encodings: [fn(&str) -> Vec<u8>; 4] = [
            |text| format!("\u{feff}{}", text.replace('~', "雾🌫")).into(),
            |text| encoding_rs::GBK.encode(&text.replace('~', "雾的浓度")).0.into(),
            |text| {
                format!("\u{feff}{}", text.replace('~', "雾🌫"))
                    .encode_utf16()
                    .flat_map(u16::to_le_bytes)
                    .collect()
            },
            |text| {
                format!("\u{feff}{text}")
                    .encode_utf16()
                    .flat_map(u16::to_be_bytes)
                    .collect()
            },
        ];
        for encode in encodings {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, encode(BEFORE)).unwrap();
            let project = load(file.path());
            assert_eq!(
                changed_files(&project.parameters, Vec::new(), &project.sources, &DiskFileSystem),
                Ok(vec![FileChange {
                    path: file.path().into(),
                    old_contents: encode(BEFORE),
                    new_contents: encode(AFTER)
                }])
            );
        }
    }

    #[test]
    fn a_file_that_has_changed_since_is_left_alone() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, BEFORE).unwrap();
        let project = load(file.path());
        std::fs::write(&file, BEFORE.replace('~', "!")).unwrap();
        let message = changed_files(&project.parameters, Vec::new(), &project.sources, &DiskFileSystem)
            .unwrap_err()
            .to_string();
        assert!(message.contains("has changed since it was read"), "{message}");
    }
}
