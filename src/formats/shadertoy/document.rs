//! The data types of Shadertoy's JSON, and the code that reads them from a file.
//!
//! Shadertoy's website, its API and the browser plugin each write a slightly different form, and these types accept
//! them all.

use std::io::{Cursor, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::diagnostic::{Diagnostic, Error, Location, Result, options};
use crate::disk::extension;
use crate::limits;
use crate::project::Credit;
use crate::syntax::files::{Files, decode};

/// The maximum number of shaders that an error lists for the user to pick from.
const MAX_LISTED_SHADERS: usize = 200;

/// One shader, with all its tabs.
#[derive(Debug, Deserialize, Serialize)]
pub struct Shader {
    /// The version of the JSON format.
    #[serde(default)]
    pub ver: Option<String>,
    #[serde(default)]
    pub info: Info,
    pub renderpass: Vec<RenderPass>,
}

/// A shader's metadata.
#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Info {
    pub id: Text,
    pub name: Text,
    pub username: Text,
    pub description: Text,
}

/// One tab of a shader: a pass, or the Common code.
#[derive(Debug, Deserialize, Serialize)]
pub struct RenderPass {
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(default)]
    pub name: Text,
    #[serde(default)]
    pub description: Text,
    pub code: String,
    #[serde(default)]
    pub inputs: Vec<PassInput>,
    #[serde(default)]
    pub outputs: Vec<PassOutput>,
}

/// One channel of a pass.
#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct PassInput {
    pub id: Text,
    pub channel: usize,
    /// The kind of input, as the website writes it. The API writes `ctype` instead, and converted files may have both.
    #[serde(rename = "type")]
    pub kind: Option<String>,
    #[serde(skip_serializing)]
    pub ctype: Option<String>,
    /// The URL of the media file, as the website writes it. The API writes `src` instead.
    pub filepath: Option<String>,
    #[serde(skip_serializing)]
    pub src: Option<String>,
    pub sampler: Sampler,
}

#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Sampler {
    pub filter: Text,
    pub wrap: Text,
    pub vflip: Text,
    pub srgb: Text,
    pub internal: Text,
}

#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct PassOutput {
    pub id: Text,
    pub channel: usize,
}

/// A JSON value as text. One form of the JSON writes a string where another writes a number, a boolean or null.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(from = "Value")]
pub struct Text(pub String);

impl Info {
    /// Returns the shader's title, and an attribution text with its author, its URL and its licence.
    pub fn credit(&self) -> Credit {
        let author = if self.username.0.is_empty() {
            String::new()
        } else {
            format!(" by {}", self.username.0)
        };
        let mut text = format!("\"{}\"{author}\n", self.name.0);
        // Shadertoy gives the id -1 to a shader that it has not saved, and so does `bundle`.
        if self.id.0 != "-1" {
            if !self.id.0.is_empty() {
                text += &format!("https://www.shadertoy.com/view/{}\n", self.id.0);
            }
            text += "Licence: CC BY-NC-SA 3.0, Shadertoy's default, unless the code says otherwise.\n";
        }
        Credit {
            title: self.name.0.clone(),
            text,
        }
    }
}

impl From<Value> for Text {
    fn from(value: Value) -> Self {
        match value {
            Value::String(text) => Self(text),
            Value::Null => Self::default(),
            other => Self(other.to_string()),
        }
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl PassInput {
    /// Returns the kind of input, such as "texture" or "buffer", from whichever field the JSON has.
    pub fn kind(&self) -> &str {
        self.ctype.as_deref().or(self.kind.as_deref()).unwrap_or_default()
    }

    /// Returns the URL of the input's media file, from whichever field the JSON has.
    pub fn url(&self) -> &str {
        self.src.as_deref().or(self.filepath.as_deref()).unwrap_or_default()
    }
}

/// The fields of every form that the top-level JSON object can have. With one type for them all, a single parse finds
/// the shaders, and a syntax error keeps its line number.
#[derive(Deserialize)]
struct TopLevelObject {
    #[serde(rename = "Shader")]
    shader: Option<Shader>,
    #[serde(rename = "Error")]
    error: Option<Text>,
    shaders: Option<Vec<Shader>>,
    ver: Option<String>,
    #[serde(default)]
    info: Info,
    renderpass: Option<Vec<RenderPass>>,
}

/// Reads the shader in the `.json` or `.zip` file at `path`. If the file contains several shaders, `pick` must give the
/// id or the name of one.
pub fn read(files: &mut Files, path: &Path, pick: Option<&str>) -> Result<Shader> {
    let bytes = files.read_bytes(path, limits::DATA_BYTES)?;
    let json_files = if extension(path) == "zip" {
        unzip_json_files(&bytes, path)?
    } else {
        vec![bytes]
    };
    let mut shaders = Vec::new();
    for bytes in json_files {
        shaders.extend(parse_shaders(&decode(&bytes, path)?, path)?);
    }

    let shader = choose_shader(shaders, pick, path)?;
    match shader.ver.as_deref() {
        None | Some("0.1") => Ok(shader),
        Some(other) => {
            let cause = format!("its format version is {other}, and only 0.1 is known");
            Err(Error::file("open", path, cause))
        }
    }
}

/// Returns the contents of each `.json` file in the ZIP archive `bytes`. Their total size is limited, to stop ZIP
/// bombs. `path` is used only in errors.
fn unzip_json_files(bytes: &[u8], path: &Path) -> Result<Vec<Vec<u8>>> {
    let error = |cause: &dyn std::fmt::Display| Error::file("unpack", path, cause);
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|cause| error(&cause))?;
    let mut json_files = Vec::new();
    let mut remaining_bytes = limits::DATA_BYTES;
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(|cause| error(&cause))?;
        // For each file, macOS adds a metadata file with the same extension under `__MACOSX`.
        if extension(Path::new(entry.name())) != "json" || entry.name().starts_with("__MACOSX") {
            continue;
        }
        let size = entry.size();
        if size > remaining_bytes {
            let limit = limits::DATA_BYTES >> 20;
            return Err(error(&format!("it holds more than the file size limit of {limit} MiB")));
        }
        remaining_bytes -= size;

        let mut contents = Vec::new();
        entry
            .take(size)
            .read_to_end(&mut contents)
            .map_err(|cause| error(&cause))?;
        json_files.push(contents);
    }
    Ok(json_files)
}

/// Parses the shaders in `text`, which may be any form of Shadertoy's JSON: a list of shaders, an object that wraps one
/// or several, or a single shader. `path` is used only in errors.
fn parse_shaders(text: &str, path: &Path) -> Result<Vec<Shader>> {
    match text.trim_start().chars().next() {
        None => return Err(Error::file("open", path, "the file is empty; export the shader again")),
        Some('<') => return Err(Error::file("open", path, crate::media::WEB_PAGE_ERROR)),
        Some('[') => return serde_json::from_str(text).map_err(|cause| json_error(&cause, text, path)),
        Some(_) => {}
    }

    let object: TopLevelObject = serde_json::from_str(text).map_err(|cause| json_error(&cause, text, path))?;
    if let Some(shader) = object.shader {
        Ok(vec![shader])
    } else if let Some(shaders) = object.shaders {
        Ok(shaders)
    } else if let Some(renderpass) = object.renderpass {
        Ok(vec![Shader {
            ver: object.ver,
            info: object.info,
            renderpass,
        }])
    } else if let Some(Text(reply)) = object.error {
        let cause = format!("it holds no shader, only the API's error reply \"{reply}\"");
        Err(Error::file("open", path, cause))
    } else {
        let cause = "it is not Shadertoy JSON, which has a \"renderpass\" list";
        Err(Error::file("open", path, cause))
    }
}

/// Converts serde's error for the JSON `text` into one that shows the offending line and column of the file at `path`.
fn json_error(cause: &serde_json::Error, text: &str, path: &Path) -> Error {
    let line = text.lines().nth(cause.line().saturating_sub(1)).unwrap_or_default();
    // serde counts columns in bytes, and a `Location` counts them in characters.
    let column = line
        .char_indices()
        .take_while(|(byte, _)| *byte < cause.column())
        .count();
    let location = Location {
        file: path.display().to_string(),
        pass: None,
        line: cause.line().max(1),
        column: column.max(1),
        length: 1,
        text: line.to_owned(),
    };
    let message = cause.to_string();
    let without_position = message.split(" at line ").next().unwrap_or_default();
    Error::from(Diagnostic::error(format!("this is not Shadertoy JSON: {without_position}")).at(location))
}

/// Returns the one shader whose id or name is `pick`, or the only shader if `pick` is None. Names are compared without
/// regard to case. Unless exactly one shader matches, the error lists the shaders that the user can choose from.
fn choose_shader(mut shaders: Vec<Shader>, pick: Option<&str>, path: &Path) -> Result<Shader> {
    if shaders.is_empty() {
        return Err(Error::file("open", path, "it holds no shader"));
    }
    let is_match = |shader: &Shader| {
        pick.is_none_or(|pick| shader.info.id.0 == pick || shader.info.name.0.to_lowercase() == pick.to_lowercase())
    };
    let matches: Vec<usize> = (0..shaders.len()).filter(|&index| is_match(&shaders[index])).collect();
    if let [only] = matches[..] {
        return Ok(shaders.swap_remove(only));
    }

    let cause = match pick {
        Some(pick) if matches.is_empty() => format!("has no shader \"{pick}\""),
        _ => format!("holds {} shaders", matches.len()),
    };
    let mut error = Diagnostic::error(format!(
        "{} {cause}; choose one by its id or name with {}",
        path.display(),
        options::PICK
    ));
    error.hints = shaders
        .iter()
        .filter(|shader| matches.is_empty() || is_match(shader))
        .take(MAX_LISTED_SHADERS)
        .map(|Shader { info, .. }| format!("{} {}  {}", options::PICK, info.id.0, info.name.0))
        .collect();
    Err(error.into())
}
