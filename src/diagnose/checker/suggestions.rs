//! Guesses what the user meant by an unknown name: a name from another shading language, or a similarly spelled one.

use crate::syntax::Language;

/// The names of one type or function in three languages.
struct Equivalents {
    glsl: &'static str,
    wgsl: &'static str,
    /// An empty string if HLSL has no such name, or has the same one as GLSL.
    hlsl: &'static str,
}

impl Equivalents {
    const fn new(glsl: &'static str, wgsl: &'static str, hlsl: &'static str) -> Self {
        Self { glsl, wgsl, hlsl }
    }

    fn name_in(&self, language: Language) -> &'static str {
        match language {
            Language::Glsl => self.glsl,
            Language::Wgsl => self.wgsl,
        }
    }
}

const EQUIVALENT_TYPES: [Equivalents; 17] = [
    Equivalents::new("float", "f32", "half"),
    Equivalents::new("int", "i32", ""),
    Equivalents::new("uint", "u32", ""),
    Equivalents::new("vec2", "vec2f", "float2"),
    Equivalents::new("vec3", "vec3f", "float3"),
    Equivalents::new("vec4", "vec4f", "float4"),
    Equivalents::new("vec2", "vec2f", "half2"),
    Equivalents::new("vec3", "vec3f", "half3"),
    Equivalents::new("vec4", "vec4f", "half4"),
    Equivalents::new("vec4", "vec4f", "fixed4"),
    Equivalents::new("ivec2", "vec2i", "int2"),
    Equivalents::new("ivec3", "vec3i", "int3"),
    Equivalents::new("uvec2", "vec2u", "uint2"),
    Equivalents::new("uvec3", "vec3u", "uint3"),
    Equivalents::new("mat2", "mat2x2f", "float2x2"),
    Equivalents::new("mat3", "mat3x3f", "float3x3"),
    Equivalents::new("mat4", "mat4x4f", "float4x4"),
];

const EQUIVALENT_FUNCTIONS: [Equivalents; 9] = [
    Equivalents::new("mix", "mix", "lerp"),
    Equivalents::new("fract", "fract", "frac"),
    Equivalents::new("inversesqrt", "inverseSqrt", "rsqrt"),
    Equivalents::new("dFdx", "dpdx", "ddx"),
    Equivalents::new("dFdy", "dpdy", "ddy"),
    Equivalents::new("atan", "atan2", ""),
    Equivalents::new("faceforward", "faceForward", ""),
    Equivalents::new("texelFetch", "textureLoad", ""),
    Equivalents::new("texture", "textureSample", "tex2D"),
];

/// The replacement for a name that belongs to another shading language.
pub struct Translation {
    /// The language that the name belongs to: "GLSL", "WGSL" or "HLSL".
    pub source_language: &'static str,
    pub replacement: &'static str,
}

/// If `name` is a type or function of GLSL, WGSL or HLSL with a direct equivalent in `language`, returns that
/// equivalent.
pub fn translate_name(name: &str, language: Language) -> Option<Translation> {
    for names in EQUIVALENT_TYPES.iter().chain(&EQUIVALENT_FUNCTIONS) {
        for (source_language, candidate) in [("GLSL", names.glsl), ("WGSL", names.wgsl), ("HLSL", names.hlsl)] {
            if candidate == name {
                return Some(Translation {
                    source_language,
                    replacement: names.name_in(language),
                });
            }
        }
    }
    None
}

/// Returns the names of the most common scalar, vector and matrix types of `language`.
pub fn common_type_names(language: Language) -> Vec<&'static str> {
    EQUIVALENT_TYPES.iter().map(|names| names.name_in(language)).collect()
}

/// If `name` is a function or type of another language that needs more than a new name in `language`, returns a hint
/// that says what to write instead.
pub fn porting_hint(name: &str, language: Language) -> Option<&'static str> {
    Some(match (name, language) {
        ("mod", Language::Wgsl) => "WGSL has no `mod`; write `x - y * floor(x / y)`, or `x % y` if x is never negative",
        ("fmod", Language::Glsl) => "`fmod` is HLSL; in GLSL, write `mod`, which differs for negative numbers",
        ("fmod", Language::Wgsl) => "`fmod` is HLSL; in WGSL, write `x % y`",
        ("saturate", Language::Glsl) => "`saturate` is HLSL; in GLSL, write `clamp(x, 0.0, 1.0)`",
        ("double" | "dvec2" | "dvec3" | "dvec4" | "packDouble2x32" | "unpackDouble2x32", Language::Glsl) => {
            "halfshade has no 64-bit floats; use `float` and its vectors"
        }
        ("mul", _) => "`mul` is HLSL; write `a * b` instead",
        ("texture" | "texture2D" | "tex2D", Language::Wgsl) => {
            "in WGSL, write `textureSample(iChannel0, iChannel0Sampler, uv)`"
        }
        ("inverse", Language::Wgsl) => "WGSL has no `inverse`; the inverse of a rotation matrix is its `transpose`",
        _ => return None,
    })
}

/// Returns the candidate for which `typed` is most likely a typo, ignoring case. A name of three to five characters may
/// differ from it by one edit, a longer name by two, and a shorter name only in case.
pub fn closest_spelling<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let max_distance = match typed.len() {
        0..=2 => 0,
        3..=5 => 1,
        _ => 2,
    };
    let lowercase = typed.to_lowercase();
    let mut matches = Vec::new();
    for name in candidates {
        let length_difference = name.len().abs_diff(typed.len());
        if name == typed || length_difference > max_distance {
            continue;
        }
        let distance = strsim::osa_distance(&lowercase, &name.to_lowercase());
        if distance <= max_distance {
            matches.push((distance, length_difference, name));
        }
    }
    // Ties go to the most similar length, and then to the first name in alphabetical order.
    let (_, _, name) = matches.into_iter().min()?;
    Some(name)
}
