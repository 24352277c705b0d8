//! Puts the values of parameters into the source's text.

use crate::diagnostic::{Error, Result};
use crate::disk::{self, FileChange};
use crate::limits;
use crate::project::parameters::{DeclarationKind, MidiBinding, Parameter, ParameterDeclaration};
use crate::syntax::source::{Origin, Source, SourceSpan, Sources};
use crate::syntax::{Language, files};

/// New text for a place.
pub type Edit = (SourceSpan, String);

/// The new contents of each file that declares a parameter which is off its default. Only those literals differ,
/// and the knobs that were learnt.
/// It fails if such a file is no longer as it was read.
pub fn changed_files(parameters: &[Parameter], sources: &Sources) -> Result<Vec<FileChange>> {
    let mut edits = Vec::new();
    for parameter in parameters {
        for site in &parameter.declarations {
            edits.extend(literal_edits(parameter, site)?);
        }
        edits.extend(midi_binding_edits(parameter, sources));
    }
    edits.sort_by_key(|(place, _)| std::cmp::Reverse(place.start));
    let mut changed = Vec::new();
    for (file, Source { origin, text }) in sources
        .iter()
        .filter(|(file, _)| edits.iter().any(|edit| edit.0.file == *file))
    {
        let path = match origin {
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
        let old_contents = disk::read(path, limits::SOURCE_BYTES)?;
        if files::decode(&old_contents, path)? != *text {
            return Err(Error::file("write", path, disk::CHANGED_SINCE_READ));
        }
        let mut new_contents = old_contents.clone();
        for (place, new) in edits.iter().filter(|(place, _)| place.file == file) {
            splice(&mut new_contents, text, *place, new);
        }
        changed.push(FileChange {
            path: path.clone(),
            old_contents,
            new_contents,
        });
    }
    Ok(changed)
}

/// What makes each of a parameter's range comments name its knob.
pub fn midi_binding_edits(parameter: &Parameter, sources: &Sources) -> Vec<Edit> {
    let edit = |site: &ParameterDeclaration| {
        let (knob, last) = parameter.control.midi_binding.zip(site.literals.last())?;
        let line = sources[last.file].text[last.end as usize..]
            .split(['\r', '\n'])
            .next()?;
        let (_, after) = line
            .split_once("//")?
            .1
            .trim_start()
            .strip_prefix('[')?
            .split_once(']')?;
        let named = MidiBinding::parse(after).ok()?;
        let start = last.end + (line.len() - after.len()) as u32;
        let place = SourceSpan {
            start,
            end: start + named.map_or(0, |(_, length)| length as u32),
            ..*last
        };
        let gap = if named.is_none() && after.starts_with(|next: char| !next.is_whitespace()) {
            " "
        } else {
            ""
        };
        named
            .is_none_or(|(named, _)| named != knob)
            .then(|| (place, format!(" {knob}{gap}")))
    };
    parameter.declarations.iter().filter_map(edit).collect()
}

/// What makes the text say the current values, in GLSL that the site takes.
pub fn edits_for_shadertoy(parameters: &[Parameter]) -> Result<Vec<Edit>> {
    edits_to_constants(parameters, Language::Glsl)
}

/// The same in either language, with a constant for each `#iUniform` line.
pub fn edits_to_constants(parameters: &[Parameter], language: Language) -> Result<Vec<Edit>> {
    let edits = |(parameter, site): (&Parameter, &ParameterDeclaration)| {
        let Parameter {
            name,
            default,
            value,
            control,
            ..
        } = parameter;
        let line = match site.kind {
            DeclarationKind::Directive { line, .. } => line,
            // The site refuses a uniform with a value.
            DeclarationKind::Uniform(Some(whole)) if value != default || !site.literals.is_empty() => whole,
            _ => return literal_edits(parameter, site),
        };
        let comment = match control.range.as_deref() {
            _ if matches!(site.kind, DeclarationKind::Uniform(_)) => String::new(),
            _ if control.is_color => " // [color]".into(),
            Some([[least, most], ..]) => format!(" // [{least}, {most}]"),
            _ => String::new(),
        };
        let (ty, name) = (value.type_name(language), name.split('.').next().unwrap_or_default());
        let declared = if language == Language::Glsl {
            format!("{ty} {name}")
        } else {
            format!("{name}: {ty}")
        };
        Ok(vec![(
            line,
            format!("const {declared} = {};{comment}", value.to_code(language)),
        )])
    };
    let sites = parameters
        .iter()
        .flat_map(|parameter| parameter.declarations.iter().map(move |site| (parameter, site)));
    Ok(sites.map(edits).collect::<Result<Vec<_>>>()?.concat())
}

fn literal_edits(
    Parameter {
        name, default, value, ..
    }: &Parameter,
    site: &ParameterDeclaration,
) -> Result<Vec<Edit>> {
    let new = value.literals();
    match site.literals[..] {
        _ if value == default => Ok(Vec::new()),
        [] => Err(Error::new(format!(
            "`{name}` has no default in the source to write over; give it one"
        ))),
        // Two of them would decrement.
        [only]
            if matches!(
                site.kind,
                DeclarationKind::Undeclared {
                    follows_minus: true,
                    ..
                }
            ) && new[0].starts_with('-') =>
        {
            Ok(vec![(only, format!(" {}", new[0]))])
        }
        [all] if new.iter().all(|literal| *literal == new[0]) => Ok(vec![(all, new[0].clone())]),
        [all] if matches!(site.kind, DeclarationKind::Directive { is_bare: true, .. }) => {
            Ok(vec![(all, value.to_code(Language::Glsl))])
        }
        [all] => Ok(vec![(all, new.join(", "))]),
        _ => {
            let differing = (0..new.len()).filter(|&index| value.numbers[index] != default.numbers[index]);
            Ok(differing
                .map(|index| (site.literals[index], new[index].clone()))
                .collect())
        }
    }
}

/// Edits the bytes that `text` was decoded from. Encoding the text again would garble comments in GBK or Latin-1.
fn splice(bytes: &mut Vec<u8>, text: &str, place: SourceSpan, new: &str) {
    let (encoding, mark) = encoding_rs::Encoding::for_bom(bytes).unwrap_or((encoding_rs::UTF_8, 0));
    let ends = [place.start, place.end].map(|offset| &text[..offset as usize]);
    let ([start, end], new) = if encoding == encoding_rs::UTF_8 {
        // Decoding gave one replacement character for each run of invalid bytes.
        let widths = bytes[mark..].utf8_chunks().flat_map(|chunk| {
            chunk
                .valid()
                .chars()
                .map(char::len_utf8)
                .chain(Some(chunk.invalid().len()).filter(|&width| width > 0))
        });
        (
            ends.map(|before| widths.clone().take(before.chars().count()).sum()),
            new.as_bytes().to_vec(),
        )
    } else {
        let unit = if encoding == encoding_rs::UTF_16LE {
            u16::to_le_bytes
        } else {
            u16::to_be_bytes
        };
        (
            ends.map(|before| 2 * before.encode_utf16().count()),
            new.encode_utf16().flat_map(unit).collect(),
        )
    };
    bytes.splice(mark + start..mark + end, new);
}

#[cfg(test)]
mod tests {
    use super::*;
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
                changed_files(&project.parameters, &project.sources),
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
        let refusal = changed_files(&project.parameters, &project.sources)
            .unwrap_err()
            .to_string();
        assert!(refusal.contains("has changed since it was read"), "{refusal}");
    }
}
