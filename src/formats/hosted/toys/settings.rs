//! The JSON that the site keeps beside a shader: its sliders, its textures, and the depth of its pass textures.

use serde::Deserialize;

use crate::diagnostic::{Error, Result};
use crate::formats::LoadContext;
use crate::limits;
use crate::syntax::files::decode;
use crate::syntax::source::{FileId, Origin};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    pub uniforms: Vec<Slider>,
    pub textures: Vec<Texture>,
    pub float32_enabled: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Slider {
    pub name: String,
    pub value: Option<f64>,
    pub min_range: Option<f64>,
    pub max_range: Option<f64>,
}

#[derive(Deserialize)]
pub struct Texture {
    #[serde(default)]
    pub img: String,
}

#[derive(Deserialize)]
struct Document {
    #[serde(default)]
    body: Settings,
}

impl Settings {
    /// A shader that has no such file has none.
    pub fn beside(loading: &mut LoadContext, file: FileId) -> Result<Self> {
        let Origin::Disk(shader) = &loading.files.sources[file].origin else {
            return Ok(Self::default());
        };
        let path = shader.with_extension("json");
        if !loading.files.exists(&Origin::Disk(path.clone())) {
            return Ok(Self::default());
        }
        let text = decode(&loading.files.read_bytes(&path, limits::SOURCE_BYTES)?, &path)?;
        let document: Document = serde_json::from_str(&text).map_err(|cause| Error::file("read", &path, cause))?;
        Ok(document.body)
    }
}
