//! Shadertoy's JSON, in each of the forms that the site, its API and the browser plugin write.

use std::io::{Cursor, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::diagnostic::{Diagnostic, Error, Location, Result, options};
use crate::disk::extension;
use crate::limits;
use crate::project::Credit;
use crate::syntax::files::{Files, decode};

/// How many shaders an error lists for the user to pick from.
const LISTED: usize = 200;

#[derive(Debug, Deserialize, Serialize)]
pub struct Shader {
    #[serde(default)]
    pub ver: Option<String>,
    #[serde(default)]
    pub info: Info,
    pub renderpass: Vec<RenderPass>,
}

#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Info {
    pub id: Text,
    pub name: Text,
    pub username: Text,
    pub description: Text,
}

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

#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct PassInput {
    pub id: Text,
    pub channel: usize,
    /// The site's name for the kind; the API's is `ctype`. Converted files may hold both.
    #[serde(rename = "type")]
    pub kind: Option<String>,
    #[serde(skip_serializing)]
    pub ctype: Option<String>,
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

/// A value that one form writes as a string and another as a number, a boolean or null.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(from = "Value")]
pub struct Text(pub String);

impl Info {
    pub fn credit(&self) -> Credit {
        let author = if self.username.0.is_empty() {
            String::new()
        } else {
            format!(" by {}", self.username.0)
        };
        let mut text = format!("\"{}\"{author}\n", self.name.0);
        // The site gives -1 to a shader that it has not stored, and so does `bundle`.
        if self.id.0 != "-1" {
            if !self.id.0.is_empty() {
                text += &format!("https://www.shadertoy.com/view/{}\n", self.id.0);
            }
            text += "Licence: CC BY-NC-SA 3.0, the site's default, unless the code says otherwise.\n";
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
    pub fn kind(&self) -> &str {
        self.ctype.as_deref().or(self.kind.as_deref()).unwrap_or_default()
    }

    pub fn url(&self) -> &str {
        self.src.as_deref().or(self.filepath.as_deref()).unwrap_or_default()
    }
}

/// Every wrapper at once, so that one parse finds the shaders and keeps the line of any fault.
#[derive(Deserialize)]
struct Wrapper {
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

/// The one shader in a `.json` or `.zip` file, or the one that `pick` names.
pub fn read(files: &mut Files, path: &Path, pick: Option<&str>) -> Result<Shader> {
    let bytes = files.read_bytes(path, limits::DATA_BYTES)?;
    let texts = if extension(path) == "zip" {
        unzip(&bytes, path)?
    } else {
        vec![bytes]
    };
    let mut shaders = Vec::new();
    for bytes in texts {
        shaders.extend(parse(&decode(&bytes, path)?, path)?);
    }
    let shader = choose(shaders, pick, path)?;
    match shader.ver.as_deref() {
        None | Some("0.1") => Ok(shader),
        Some(other) => Err(Error::file(
            "open",
            path,
            format!("its format version is {other}, and only 0.1 is known"),
        )),
    }
}

fn unzip(bytes: &[u8], path: &Path) -> Result<Vec<Vec<u8>>> {
    let fail = |cause: &dyn std::fmt::Display| Error::file("unpack", path, cause);
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|cause| fail(&cause))?;
    let (mut texts, mut room) = (Vec::new(), limits::DATA_BYTES);
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(|cause| fail(&cause))?;
        // macOS adds a twin of each file, which holds no JSON.
        if extension(Path::new(entry.name())) != "json" || entry.name().starts_with("__MACOSX") {
            continue;
        }
        let too_large = || {
            fail(&format!(
                "it holds more than the file size limit of {} MiB",
                limits::DATA_BYTES >> 20
            ))
        };
        let size = entry.size();
        room = room.checked_sub(size).ok_or_else(too_large)?;
        let mut text = Vec::new();
        entry.take(size).read_to_end(&mut text).map_err(|cause| fail(&cause))?;
        texts.push(text);
    }
    Ok(texts)
}

fn parse(text: &str, path: &Path) -> Result<Vec<Shader>> {
    let malformed = |cause: serde_json::Error| {
        let line = text.lines().nth(cause.line().saturating_sub(1)).unwrap_or_default();
        let column = line
            .char_indices()
            .take_while(|(byte, _)| *byte < cause.column())
            .count()
            .max(1);
        let (file, text) = (path.display().to_string(), line.to_owned());
        let location = Location {
            file,
            pass: None,
            line: cause.line().max(1),
            column,
            length: 1,
            text,
        };
        let cause = cause.to_string();
        let cause = cause.split(" at line ").next().unwrap_or_default();
        Error::from(Diagnostic::error(format!("this is not Shadertoy JSON: {cause}")).at(location))
    };
    match text.trim_start().chars().next() {
        None => return Err(Error::file("open", path, "the file is empty; export the shader again")),
        Some('<') => return Err(Error::file("open", path, crate::media::WEB_PAGE_ERROR)),
        Some('[') => return serde_json::from_str(text).map_err(malformed),
        Some(_) => {}
    }
    match serde_json::from_str(text).map_err(malformed)? {
        Wrapper {
            shader: Some(shader), ..
        } => Ok(vec![shader]),
        Wrapper {
            shaders: Some(shaders), ..
        } => Ok(shaders),
        Wrapper {
            renderpass: Some(renderpass),
            ver,
            info,
            ..
        } => Ok(vec![Shader { ver, info, renderpass }]),
        Wrapper {
            error: Some(Text(reply)),
            ..
        } => Err(Error::file(
            "open",
            path,
            format!("it holds no shader, only the API's error reply \"{reply}\""),
        )),
        _ => Err(Error::file(
            "open",
            path,
            "it is not Shadertoy JSON, which has a \"renderpass\" list",
        )),
    }
}

fn choose(mut shaders: Vec<Shader>, pick: Option<&str>, path: &Path) -> Result<Shader> {
    let wanted = |shader: &Shader| {
        pick.is_none_or(|pick| shader.info.id.0 == pick || shader.info.name.0.to_lowercase() == pick.to_lowercase())
    };
    let matches: Vec<usize> = (0..shaders.len()).filter(|&index| wanted(&shaders[index])).collect();
    let cause = match (matches.as_slice(), pick) {
        (&[only], _) => return Ok(shaders.swap_remove(only)),
        _ if shaders.is_empty() => return Err(Error::file("open", path, "it holds no shader")),
        ([], Some(pick)) => format!("has no shader \"{pick}\""),
        (many, _) => format!("holds {} shaders", many.len()),
    };
    let mut error = Diagnostic::error(format!(
        "{} {cause}; choose one by its id or name with {}",
        path.display(),
        options::PICK
    ));
    let listed = shaders
        .iter()
        .filter(|shader| matches.is_empty() || wanted(shader))
        .take(LISTED);
    error.hints = listed
        .map(|Shader { info, .. }| format!("{} {}  {}", options::PICK, info.id.0, info.name.0))
        .collect();
    Err(error.into())
}
