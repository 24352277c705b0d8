//! Reads the JSON file that accompanies a compute.toys shader, which has the shader's sliders and textures.

use serde::Deserialize;

use crate::diagnostic::{Error, Result};
use crate::formats::LoadContext;
use crate::limits;
use crate::syntax::files::decode;
use crate::syntax::source::{FileId, Origin};

/// The settings of a compute.toys shader that are not part of its code.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    pub uniforms: Vec<Slider>,
    pub textures: Vec<Texture>,
    /// Whether `pass_in` and `pass_out` store 32-bit floats rather than 16-bit ones.
    pub float32_enabled: bool,
}

/// A float uniform, which the shader reads as `custom.NAME`.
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
    /// The URL or the path of the image.
    #[serde(default)]
    pub img: String,
}

#[derive(Deserialize)]
struct Document {
    #[serde(default)]
    body: Settings,
}

impl Settings {
    /// Reads the `.json` file that has the same name as the compute.toys shader in `file`. If there is no such file,
    /// returns empty settings.
    pub fn load_beside(loading: &mut LoadContext, file: FileId) -> Result<Self> {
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
