//! The types of both languages, as far as it takes to follow a field or to choose an overload.

use super::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Float,
    Int,
    Uint,
    Bool,
    /// WGSL's `f16`.
    Half,
    /// WGSL's `1.0`, which has no size yet.
    AbstractFloat,
    /// WGSL's `1`, which can become any number.
    AbstractInt,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum BaseType {
    #[default]
    Unknown,
    Void,
    /// A scalar has a width of 1.
    Vector {
        scalar: Scalar,
        width: u8,
    },
    Matrix {
        columns: u8,
        rows: u8,
        /// `Float` or `Half`; or `AbstractFloat` for WGSL's bare `mat2x2`.
        scalar: Scalar,
    },
    /// By its index in the tree.
    Struct(usize),
    Texture(Dimension),
    /// WGSL's, which is apart from its texture.
    Sampler,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dimension {
    D2,
    D3,
    Cube,
    /// That of a channel, which depends on what is put there.
    Any,
}

/// An array's length is left out, since it takes a compiler to work that out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Type {
    pub base: BaseType,
    /// How many arrays deep `base` lies.
    pub array_depth: u8,
    pub is_pointer: bool,
}

struct Spelling {
    scalar: Scalar,
    glsl: &'static str,
    wgsl: &'static str,
    /// What GLSL puts before `vec3`.
    prefix: &'static str,
    /// What WGSL puts after it.
    suffix: &'static str,
}

const SPELLINGS: [Spelling; 5] = [
    Spelling {
        scalar: Scalar::Float,
        glsl: "float",
        wgsl: "f32",
        prefix: "",
        suffix: "f",
    },
    Spelling {
        scalar: Scalar::Int,
        glsl: "int",
        wgsl: "i32",
        prefix: "i",
        suffix: "i",
    },
    Spelling {
        scalar: Scalar::Uint,
        glsl: "uint",
        wgsl: "u32",
        prefix: "u",
        suffix: "u",
    },
    Spelling {
        scalar: Scalar::Bool,
        glsl: "bool",
        wgsl: "bool",
        prefix: "b",
        suffix: "<bool>",
    },
    Spelling {
        scalar: Scalar::Half,
        glsl: "float16_t",
        wgsl: "f16",
        prefix: "f16",
        suffix: "h",
    },
];
/// Each with its names in GLSL and in WGSL.
const TEXTURES: [(Dimension, &str, &str); 3] = [
    (Dimension::D2, "sampler2D", "texture_2d"),
    (Dimension::D3, "sampler3D", "texture_3d"),
    (Dimension::Cube, "samplerCube", "texture_cube"),
];

impl Scalar {
    /// What it becomes when it is stored.
    pub fn concrete(self) -> Self {
        match self {
            Self::AbstractFloat => Self::Float,
            Self::AbstractInt => Self::Int,
            other => other,
        }
    }

    /// Whether it becomes `other` with no cast.
    pub fn converts_to(self, other: Self) -> bool {
        self == other
            || self == Self::AbstractInt && other != Self::Bool
            || self == Self::AbstractFloat && matches!(other, Self::Float | Self::Half)
    }
}

impl From<BaseType> for Type {
    fn from(base: BaseType) -> Self {
        Self {
            base,
            array_depth: 0,
            is_pointer: false,
        }
    }
}

impl Type {
    pub const UNKNOWN: Self = Self {
        base: BaseType::Unknown,
        array_depth: 0,
        is_pointer: false,
    };

    pub fn vector(scalar: Scalar, width: u8) -> Self {
        BaseType::Vector { scalar, width }.into()
    }

    pub fn matrix(scalar: Scalar, columns: u8, rows: u8) -> Self {
        BaseType::Matrix { columns, rows, scalar }.into()
    }

    /// The predeclared type of this name. WGSL's bare `vec3` has abstract components.
    pub fn from_name(name: &str, language: Language) -> Option<Self> {
        let is_glsl = language == Language::Glsl;
        let side = |digit: u8| (b'2'..=b'4').contains(&digit).then(|| digit - b'0');
        let spellings = SPELLINGS.iter().filter(|one| !is_glsl || one.scalar != Scalar::Half);
        if let Some((prefix, rest)) = name.split_once("vec") {
            let (width, suffix) = (side(*rest.as_bytes().first()?)?, &rest[1..]);
            let is_spelt =
                |one: &&Spelling| if is_glsl { (one.prefix, "") } else { ("", one.suffix) } == (prefix, suffix);
            let is_bare = !is_glsl && prefix.is_empty() && suffix.is_empty();
            let scalar = spellings
                .clone()
                .find(is_spelt)
                .map(|one| one.scalar)
                .or(is_bare.then_some(Scalar::AbstractInt))?;
            return Some(Self::vector(scalar, width));
        }
        let base = match (name.as_bytes(), language) {
            (&[b'm', b'a', b't', size], Language::Glsl) => BaseType::Matrix {
                columns: side(size)?,
                rows: side(size)?,
                scalar: Scalar::Float,
            },
            (&[b'm', b'a', b't', columns, b'x', rows, ref suffix @ ..], _) => BaseType::Matrix {
                columns: side(columns)?,
                rows: side(rows)?,
                scalar: match (suffix, language) {
                    (b"", Language::Glsl) | (b"f", Language::Wgsl) => Scalar::Float,
                    (b"h", Language::Wgsl) => Scalar::Half,
                    (b"", Language::Wgsl) => Scalar::AbstractFloat,
                    _ => return None,
                },
            },
            (b"void", Language::Glsl) => BaseType::Void,
            (b"sampler", Language::Wgsl) => BaseType::Sampler,
            _ => {
                let is_named = |glsl: &str, wgsl: &str| name == if is_glsl { glsl } else { wgsl };
                let scalar = spellings.clone().find(|one| is_named(one.glsl, one.wgsl));
                let texture = || {
                    TEXTURES
                        .iter()
                        .find(|(_, glsl, wgsl)| is_named(glsl, wgsl))
                        .map(|(one, ..)| BaseType::Texture(*one))
                };
                scalar
                    .map(|one| BaseType::Vector {
                        scalar: one.scalar,
                        width: 1,
                    })
                    .or_else(texture)?
            }
        };
        Some(base.into())
    }

    /// Its scalar and its width, if it is a scalar or a vector.
    pub fn as_vector(self) -> Option<(Scalar, u8)> {
        match self {
            Self {
                base: BaseType::Vector { scalar, width },
                array_depth: 0,
                ..
            } => Some((scalar, width)),
            _ => None,
        }
    }

    /// How many numbers it has, if it is a scalar, a vector or a matrix.
    pub fn component_count(self) -> Option<u8> {
        match self.base {
            _ if self.array_depth > 0 => None,
            BaseType::Vector { width, .. } => Some(width),
            BaseType::Matrix { columns, rows, .. } => Some(columns * rows),
            _ => None,
        }
    }

    pub fn is_known(self) -> bool {
        self.base != BaseType::Unknown
    }

    pub fn with_scalar(self, scalar: Scalar) -> Self {
        match self.base {
            BaseType::Vector { width, .. } => Self {
                base: BaseType::Vector { scalar, width },
                ..self
            },
            BaseType::Matrix { columns, rows, .. } if matches!(scalar, Scalar::Float | Scalar::Half) => Self {
                base: BaseType::Matrix { columns, rows, scalar },
                ..self
            },
            _ => self,
        }
    }

    /// Returns the type of its numbers, if it is a scalar, a vector, a matrix or an array of those.
    pub fn scalar(self) -> Option<Scalar> {
        match self.base {
            BaseType::Vector { scalar, .. } | BaseType::Matrix { scalar, .. } => Some(scalar),
            _ => None,
        }
    }

    /// Returns the same type with numbers of the type `to`, if they are of the type `from`.
    pub fn replace_scalar(self, from: Scalar, to: Scalar) -> Self {
        if self.scalar() == Some(from) {
            self.with_scalar(to)
        } else {
            self
        }
    }

    pub fn concrete(self) -> Self {
        self.scalar().map_or(self, |scalar| self.with_scalar(scalar.concrete()))
    }

    pub fn wrap_in_arrays(self, depth: usize) -> Self {
        Self {
            array_depth: self.array_depth.saturating_add(depth.try_into().unwrap_or(u8::MAX)),
            ..self
        }
    }

    /// What an index gives.
    pub fn element_type(self) -> Self {
        match self.base {
            base if self.array_depth > 0 => Self {
                base,
                array_depth: self.array_depth - 1,
                is_pointer: false,
            },
            BaseType::Vector { scalar, width: 2.. } => Self::vector(scalar, 1),
            BaseType::Matrix { rows, scalar, .. } => Self::vector(scalar, rows),
            _ => Self::UNKNOWN,
        }
    }

    /// Whether it can stand where `wanted` is asked for. What is unknown can stand anywhere.
    pub fn converts_to(self, wanted: Self) -> bool {
        match (self.base, wanted.base) {
            (BaseType::Unknown, _) | (_, BaseType::Unknown) => true,
            _ if self.array_depth != wanted.array_depth => false,
            (
                BaseType::Vector { scalar, width },
                BaseType::Vector {
                    scalar: other,
                    width: wanted,
                },
            ) => width == wanted && scalar.converts_to(other),
            (BaseType::Matrix { scalar, .. }, BaseType::Matrix { scalar: other, .. }) if scalar.converts_to(other) => {
                self.with_scalar(other).base == wanted.base
            }
            (BaseType::Texture(Dimension::Any), BaseType::Texture(_)) => true,
            (base, other) => base == other,
        }
    }

    /// As the language writes it. `struct_name` names a struct by its index.
    pub fn to_source<'a>(self, language: Language, struct_name: impl Fn(usize) -> &'a str) -> String {
        let is_glsl = language == Language::Glsl;
        let base = match self.base {
            BaseType::Unknown => "?".into(),
            BaseType::Void => "void".into(),
            BaseType::Sampler => "sampler".into(),
            BaseType::Struct(index) => struct_name(index).into(),
            BaseType::Matrix { columns, rows, .. } if is_glsl && columns == rows => format!("mat{columns}"),
            BaseType::Matrix { columns, rows, .. } if is_glsl => format!("mat{columns}x{rows}"),
            BaseType::Matrix { columns, rows, scalar } => {
                format!("mat{columns}x{rows}{}", SPELLINGS[scalar.concrete() as usize].suffix)
            }
            BaseType::Texture(dimension) => {
                let (_, glsl, wgsl) = *TEXTURES.get(dimension as usize).unwrap_or(&TEXTURES[0]);
                if is_glsl { glsl.into() } else { format!("{wgsl}<f32>") }
            }
            BaseType::Vector { scalar, width } => {
                let Spelling {
                    glsl,
                    wgsl,
                    prefix,
                    suffix,
                    ..
                } = SPELLINGS[scalar.concrete() as usize];
                match (width, is_glsl) {
                    (1, true) => glsl.into(),
                    (1, false) => wgsl.into(),
                    (_, true) => format!("{prefix}vec{width}"),
                    (_, false) => format!("vec{width}{suffix}"),
                }
            }
        };
        let whole = (0..self.array_depth).fold(base, |inner, _| {
            if is_glsl {
                inner + "[]"
            } else {
                format!("array<{inner}>")
            }
        });
        if self.is_pointer {
            format!("ptr<{whole}>")
        } else {
            whole
        }
    }
}

/// The sets of letters that a swizzle may draw on. WGSL has the first two.
pub const SWIZZLE_SETS: [&str; 3] = ["xyzw", "rgba", "stpq"];

/// The components that `name` picks, if it is a swizzle.
pub fn parse_swizzle(name: &str) -> Option<Vec<usize>> {
    let picks = |set: &str| name.chars().map(|letter| set.find(letter)).collect();
    SWIZZLE_SETS
        .into_iter()
        .find_map(picks)
        .filter(|_| (1..=4).contains(&name.len()))
}
