//! The types of GLSL and WGSL, in enough detail to resolve a field access or to choose an overload.

use super::Language;

/// The type of one component of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Float,
    Int,
    Uint,
    Bool,
    /// WGSL's `f16`.
    Half,
    /// The type of a WGSL literal such as `1.0`, which converts to any floating-point type.
    AbstractFloat,
    /// The type of a WGSL literal such as `1`, which converts to any numeric type.
    AbstractInt,
}

/// A type without any arrays or pointer around it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum BaseType {
    /// The type could not be inferred.
    #[default]
    Unknown,
    Void,
    /// A vector, or a scalar if the width is 1.
    Vector {
        scalar: Scalar,
        width: u8,
    },
    Matrix {
        columns: u8,
        rows: u8,
        /// `Float` or `Half`, or `AbstractFloat` for a WGSL name without a suffix such as `mat2x2`.
        scalar: Scalar,
    },
    /// A struct, with its index in the tree's list of structs.
    Struct(usize),
    /// A WGSL texture, or a GLSL sampler such as `sampler2D`.
    Texture(Dimension),
    /// WGSL's `sampler`, which is separate from the texture.
    Sampler,
}

/// The kind of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dimension {
    D2,
    D3,
    Cube,
    /// The kind of an `iChannel` variable, which depends on what is bound to the channel.
    Any,
}

/// The type of a value. Array lengths are not tracked, because that would require evaluating constant expressions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Type {
    pub base: BaseType,
    /// The number of array dimensions around `base`: 0 for `float`, 1 for `float[3]`, and so on.
    pub array_depth: u8,
    pub is_pointer: bool,
}

/// How both languages write a scalar type and its vectors.
struct ScalarNames {
    scalar: Scalar,
    glsl: &'static str,
    wgsl: &'static str,
    /// What GLSL writes before `vec3`.
    glsl_prefix: &'static str,
    /// What WGSL writes after `vec3`.
    wgsl_suffix: &'static str,
}

/// The names of the concrete scalar types, in the order of the variants of [`Scalar`].
const SCALAR_NAMES: [ScalarNames; 5] = [
    ScalarNames {
        scalar: Scalar::Float,
        glsl: "float",
        wgsl: "f32",
        glsl_prefix: "",
        wgsl_suffix: "f",
    },
    ScalarNames {
        scalar: Scalar::Int,
        glsl: "int",
        wgsl: "i32",
        glsl_prefix: "i",
        wgsl_suffix: "i",
    },
    ScalarNames {
        scalar: Scalar::Uint,
        glsl: "uint",
        wgsl: "u32",
        glsl_prefix: "u",
        wgsl_suffix: "u",
    },
    ScalarNames {
        scalar: Scalar::Bool,
        glsl: "bool",
        wgsl: "bool",
        glsl_prefix: "b",
        wgsl_suffix: "<bool>",
    },
    ScalarNames {
        scalar: Scalar::Half,
        glsl: "float16_t",
        wgsl: "f16",
        glsl_prefix: "f16",
        wgsl_suffix: "h",
    },
];

impl Scalar {
    /// Returns the type that a value gets when it is stored in a variable. Only WGSL's abstract types change.
    pub fn concrete(self) -> Self {
        match self {
            Self::AbstractFloat => Self::Float,
            Self::AbstractInt => Self::Int,
            other => other,
        }
    }

    /// Whether this type is `target`, or is an abstract type that WGSL converts to `target` implicitly.
    pub fn converts_to(self, target: Self) -> bool {
        match self {
            _ if self == target => true,
            Self::AbstractInt => target != Self::Bool,
            Self::AbstractFloat => matches!(target, Self::Float | Self::Half),
            _ => false,
        }
    }
}

impl Dimension {
    /// Returns the name of the texture type of this kind in `language`. [`Self::Any`] is written as a 2D texture.
    fn type_name(self, language: Language) -> &'static str {
        match (language, self) {
            (Language::Glsl, Self::D2 | Self::Any) => "sampler2D",
            (Language::Glsl, Self::D3) => "sampler3D",
            (Language::Glsl, Self::Cube) => "samplerCube",
            (Language::Wgsl, Self::D2 | Self::Any) => "texture_2d",
            (Language::Wgsl, Self::D3) => "texture_3d",
            (Language::Wgsl, Self::Cube) => "texture_cube",
        }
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

    /// Returns the vector type with `width` components of type `scalar`. A width of 1 gives the scalar type itself.
    pub fn vector(scalar: Scalar, width: u8) -> Self {
        BaseType::Vector { scalar, width }.into()
    }

    pub fn matrix(scalar: Scalar, columns: u8, rows: u8) -> Self {
        BaseType::Matrix { columns, rows, scalar }.into()
    }

    /// Returns the built-in type called `name` in `language`, such as `float`, `vec3f` or `sampler2D`, if there is one.
    /// A WGSL vector or matrix name without a suffix, such as `vec3`, has abstract components.
    pub fn from_name(name: &str, language: Language) -> Option<Self> {
        if let Some((prefix, rest)) = name.split_once("vec") {
            return parse_vector_name(prefix, rest, language);
        }
        if let Some(rest) = name.strip_prefix("mat") {
            return parse_matrix_name(rest, language);
        }
        match (name, language) {
            ("void", Language::Glsl) => return Some(BaseType::Void.into()),
            ("sampler", Language::Wgsl) => return Some(BaseType::Sampler.into()),
            _ => {}
        }

        let scalar = supported_scalars(language).find(|names| match language {
            Language::Glsl => names.glsl == name,
            Language::Wgsl => names.wgsl == name,
        });
        if let Some(names) = scalar {
            return Some(Self::vector(names.scalar, 1));
        }
        let dimension = [Dimension::D2, Dimension::D3, Dimension::Cube]
            .into_iter()
            .find(|dimension| dimension.type_name(language) == name)?;
        Some(BaseType::Texture(dimension).into())
    }

    /// Returns the component type and the width of a vector or scalar type. Returns None for any other type.
    pub fn as_vector(self) -> Option<(Scalar, u8)> {
        match self.base {
            BaseType::Vector { scalar, width } if self.array_depth == 0 => Some((scalar, width)),
            _ => None,
        }
    }

    /// Returns the number of components of a scalar, vector or matrix type. Returns None for any other type.
    pub fn component_count(self) -> Option<u8> {
        if self.array_depth > 0 {
            return None;
        }
        match self.base {
            BaseType::Vector { width, .. } => Some(width),
            BaseType::Matrix { columns, rows, .. } => Some(columns * rows),
            _ => None,
        }
    }

    /// Whether type inference has determined this type.
    pub fn is_known(self) -> bool {
        self.base != BaseType::Unknown
    }

    /// Returns this scalar, vector or matrix type with components of type `scalar`. Other types are returned unchanged,
    /// and so is a matrix if `scalar` is not a concrete floating-point type.
    pub fn with_scalar(self, scalar: Scalar) -> Self {
        let base = match self.base {
            BaseType::Vector { width, .. } => BaseType::Vector { scalar, width },
            BaseType::Matrix { columns, rows, .. } if matches!(scalar, Scalar::Float | Scalar::Half) => {
                BaseType::Matrix { columns, rows, scalar }
            }
            other => other,
        };
        Self { base, ..self }
    }

    /// Returns the component type of a scalar, a vector, a matrix or an array of those. Returns None for any other
    /// type.
    pub fn scalar(self) -> Option<Scalar> {
        match self.base {
            BaseType::Vector { scalar, .. } | BaseType::Matrix { scalar, .. } => Some(scalar),
            _ => None,
        }
    }

    /// Returns this type with components of type `to` if they are of type `from`, and otherwise unchanged.
    pub fn replace_scalar(self, from: Scalar, to: Scalar) -> Self {
        if self.scalar() == Some(from) {
            self.with_scalar(to)
        } else {
            self
        }
    }

    /// Returns this type with WGSL's abstract components turned into `f32` or `i32`, as when a value is stored.
    pub fn concrete(self) -> Self {
        match self.scalar() {
            Some(scalar) => self.with_scalar(scalar.concrete()),
            None => self,
        }
    }

    /// Returns this type with `depth` more array dimensions around it.
    pub fn wrap_in_arrays(self, depth: usize) -> Self {
        Self {
            array_depth: self.array_depth.saturating_add(depth.try_into().unwrap_or(u8::MAX)),
            ..self
        }
    }

    /// Returns the type of `value[i]` for a value of this type: an array element, a vector component or a matrix
    /// column. The result is unknown if this type cannot be indexed.
    pub fn element_type(self) -> Self {
        if self.array_depth > 0 {
            return Self {
                base: self.base,
                array_depth: self.array_depth - 1,
                is_pointer: false,
            };
        }
        match self.base {
            BaseType::Vector { scalar, width: 2.. } => Self::vector(scalar, 1),
            BaseType::Matrix { rows, scalar, .. } => Self::vector(scalar, rows),
            _ => Self::UNKNOWN,
        }
    }

    /// Whether a value of this type can be used without a cast where `target` is expected. An unknown type is
    /// compatible with every type, so that failed inference never produces a false error.
    pub fn converts_to(self, target: Self) -> bool {
        if !self.is_known() || !target.is_known() {
            return true;
        }
        if self.array_depth != target.array_depth {
            return false;
        }
        match (self.base, target.base) {
            (
                BaseType::Vector { scalar, width },
                BaseType::Vector {
                    scalar: target_scalar,
                    width: target_width,
                },
            ) => width == target_width && scalar.converts_to(target_scalar),
            (BaseType::Matrix { scalar: from, .. }, BaseType::Matrix { scalar: to, .. }) if from.converts_to(to) => {
                self.with_scalar(to).base == target.base
            }
            (BaseType::Texture(Dimension::Any), BaseType::Texture(_)) => true,
            _ => self.base == target.base,
        }
    }

    /// Returns the name of this type in `language`, without array lengths. `struct_name` returns the name of the struct
    /// with a given index.
    pub fn to_source<'a>(self, language: Language, struct_name: impl Fn(usize) -> &'a str) -> String {
        let is_glsl = language == Language::Glsl;
        let mut name = match self.base {
            BaseType::Unknown => "?".into(),
            BaseType::Void => "void".into(),
            BaseType::Sampler => "sampler".into(),
            BaseType::Struct(index) => struct_name(index).into(),
            BaseType::Vector { scalar, width } => vector_name(scalar, width, language),
            BaseType::Matrix { columns, rows, .. } if is_glsl && columns == rows => format!("mat{columns}"),
            BaseType::Matrix { columns, rows, .. } if is_glsl => format!("mat{columns}x{rows}"),
            BaseType::Matrix { columns, rows, scalar } => {
                let suffix = SCALAR_NAMES[scalar.concrete() as usize].wgsl_suffix;
                format!("mat{columns}x{rows}{suffix}")
            }
            BaseType::Texture(dimension) if is_glsl => dimension.type_name(language).into(),
            BaseType::Texture(dimension) => format!("{}<f32>", dimension.type_name(language)),
        };
        for _ in 0..self.array_depth {
            name = if is_glsl {
                format!("{name}[]")
            } else {
                format!("array<{name}>")
            };
        }
        if self.is_pointer { format!("ptr<{name}>") } else { name }
    }
}

/// Returns the names of the scalar types that shaders in `language` can use. Only WGSL has 16-bit floats.
fn supported_scalars(language: Language) -> impl Iterator<Item = &'static ScalarNames> {
    SCALAR_NAMES
        .iter()
        .filter(move |names| language == Language::Wgsl || names.scalar != Scalar::Half)
}

/// Parses an ASCII digit in the name of a vector or matrix type, which must be 2, 3 or 4.
fn parse_size_digit(digit: u8) -> Option<u8> {
    match digit {
        b'2'..=b'4' => Some(digit - b'0'),
        _ => None,
    }
}

/// Parses the name of a vector type from its parts before and after `vec`, such as `i` and `3`, or an empty prefix and
/// `3f`.
fn parse_vector_name(prefix: &str, rest: &str, language: Language) -> Option<Type> {
    let width = parse_size_digit(*rest.as_bytes().first()?)?;
    let suffix = &rest[1..];
    if language == Language::Wgsl && prefix.is_empty() && suffix.is_empty() {
        return Some(Type::vector(Scalar::AbstractInt, width));
    }
    let names = supported_scalars(language).find(|names| match language {
        Language::Glsl => prefix == names.glsl_prefix && suffix.is_empty(),
        Language::Wgsl => prefix.is_empty() && suffix == names.wgsl_suffix,
    })?;
    Some(Type::vector(names.scalar, width))
}

/// Parses the name of a matrix type from its part after `mat`, such as `3`, `2x4` or `2x4f`.
fn parse_matrix_name(rest: &str, language: Language) -> Option<Type> {
    match *rest.as_bytes() {
        [digit] if language == Language::Glsl => {
            let size = parse_size_digit(digit)?;
            Some(Type::matrix(Scalar::Float, size, size))
        }
        [columns, b'x', rows, ref suffix @ ..] => {
            let scalar = match (suffix, language) {
                (b"", Language::Glsl) | (b"f", Language::Wgsl) => Scalar::Float,
                (b"h", Language::Wgsl) => Scalar::Half,
                (b"", Language::Wgsl) => Scalar::AbstractFloat,
                _ => return None,
            };
            Some(Type::matrix(
                scalar,
                parse_size_digit(columns)?,
                parse_size_digit(rows)?,
            ))
        }
        _ => None,
    }
}

/// Returns the name in `language` of the vector type with `width` components, or of the scalar type if `width` is 1.
fn vector_name(scalar: Scalar, width: u8, language: Language) -> String {
    let names = &SCALAR_NAMES[scalar.concrete() as usize];
    match language {
        Language::Glsl if width == 1 => names.glsl.into(),
        Language::Wgsl if width == 1 => names.wgsl.into(),
        Language::Glsl => format!("{}vec{width}", names.glsl_prefix),
        Language::Wgsl => format!("vec{width}{}", names.wgsl_suffix),
    }
}

/// The sets of letters that a swizzle can use. WGSL has only the first two.
pub const SWIZZLE_SETS: [&str; 3] = ["xyzw", "rgba", "stpq"];

/// Returns the component indices that a swizzle selects, such as `[2, 0]` for `zx`. Returns None unless `name` consists
/// of one to four letters from a single set.
pub fn parse_swizzle(name: &str) -> Option<Vec<usize>> {
    if !(1..=4).contains(&name.len()) {
        return None;
    }
    SWIZZLE_SETS
        .into_iter()
        .find_map(|set| name.chars().map(|letter| set.find(letter)).collect())
}
