//! The built-in functions, variables and types that a shader may use without declaring them.
//!
//! The functions and variables are listed in predeclared.txt, whose header explains the format.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use smol_str::SmolStr;

use super::Language;
use super::tree::NameRole;
use super::types::{BaseType, Dimension, Scalar, Type};

/// WGSL's predeclared words that are not types or functions: the address spaces, access modes and texel formats that
/// appear in templates, and the placeholder `_`.
const WGSL_ENUMERANTS: [&str; 12] = [
    "function",
    "private",
    "workgroup",
    "uniform",
    "storage",
    "read",
    "write",
    "read_write",
    "rgba8unorm",
    "rgba16float",
    "rgba32float",
    "_",
];

/// A built-in function with all its overloads.
pub struct Function {
    /// A one-line description of the function.
    pub summary: &'static str,
    /// The function's declarations in predeclared.txt, in which letters stand for families of types.
    generic_forms: Vec<&'static str>,
    /// The concrete overloads, which are expanded from `generic_forms` on first use.
    signatures: OnceLock<Vec<Signature>>,
}

/// The return type and the parameters of one overload of a function.
#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    pub result: Type,
    /// The type and the name of each parameter.
    pub parameters: Vec<(Type, SmolStr)>,
}

impl Signature {
    /// Returns the types of the parameters.
    pub fn types(&self) -> impl Iterator<Item = Type> {
        self.parameters.iter().map(|(ty, _)| *ty)
    }

    /// Returns this overload with `f16` in place of `f32`. Returns None if no parameter has `f32` components.
    pub fn to_f16(&self) -> Option<Self> {
        let narrow = |ty: Type| ty.replace_scalar(Scalar::Float, Scalar::Half);
        let parameters: Vec<_> = self
            .parameters
            .iter()
            .map(|(ty, name)| (narrow(*ty), name.clone()))
            .collect();
        if parameters == self.parameters {
            return None;
        }
        Some(Self {
            result: narrow(self.result),
            parameters,
        })
    }

    /// Whether this overload can be called with `arguments` of these types, without casts.
    fn accepts(&self, arguments: impl ExactSizeIterator<Item = Type>) -> bool {
        self.parameters.len() == arguments.len()
            && arguments
                .zip(self.types())
                .all(|(argument, parameter)| argument.converts_to(parameter))
    }
}

/// A built-in variable, such as `iTime`.
pub struct Variable {
    /// A one-line description of the variable.
    pub summary: &'static str,
    pub ty: Type,
}

/// The built-in functions and variables of one language, by name.
#[derive(Default)]
pub struct Table {
    pub functions: HashMap<&'static str, Function>,
    pub variables: HashMap<&'static str, Variable>,
}

/// Returns the built-in functions and variables of `language`. The first call parses predeclared.txt.
pub fn table(language: Language) -> &'static Table {
    static GLSL: LazyLock<Table> = LazyLock::new(|| Table::parse("glsl"));
    static WGSL: LazyLock<Table> = LazyLock::new(|| Table::parse("wgsl"));
    if language == Language::Glsl { &GLSL } else { &WGSL }
}

/// Returns the built-in function called `name`, if `language` has one.
pub fn function(name: &str, language: Language) -> Option<&'static Function> {
    table(language).functions.get(name)
}

/// Returns the built-in variable called `name`, if `language` has one.
pub fn variable(name: &str, language: Language) -> Option<&'static Variable> {
    table(language).variables.get(name)
}

/// Whether `name` is built into `language` when it is used in `role`. A built-in type counts in every role, a function
/// only when it is called, and a variable only when it is used as a value.
pub fn contains(name: &str, role: NameRole, language: Language) -> bool {
    let is_wgsl_word = language == Language::Wgsl && (takes_template(name) || WGSL_ENUMERANTS.contains(&name));
    if is_wgsl_word || Type::from_name(name, language).is_some() {
        return true;
    }
    match role {
        NameRole::Call => function(name, language).is_some(),
        NameRole::Value => variable(name, language).is_some(),
        _ => false,
    }
}

/// Whether `name` is a WGSL built-in that takes template arguments, as in `vec3<f32>` or `bitcast<u32>`.
pub fn takes_template(name: &str) -> bool {
    let is_vector = matches!(name.as_bytes(), [b'v', b'e', b'c', b'2'..=b'4']);
    let is_matrix = matches!(name.as_bytes(), [b'm', b'a', b't', b'2'..=b'4', b'x', b'2'..=b'4']);
    let is_texture = matches!(
        name,
        "texture_1d" | "texture_2d" | "texture_2d_array" | "texture_3d" | "texture_cube"
    ) || name.starts_with("texture_storage_");
    is_vector || is_matrix || is_texture || matches!(name, "array" | "ptr" | "atomic" | "bitcast")
}

impl Table {
    /// Builds the table from the lines of predeclared.txt that start with `language_tag` or with `both`.
    fn parse(language_tag: &str) -> Self {
        let mut table = Self::default();
        let mut summary = "";
        for line in include_str!("predeclared.txt").lines() {
            let Some((tag, rest)) = line.split_once(' ') else {
                continue;
            };
            if tag == "#" {
                summary = rest;
            } else if tag == language_tag || tag == "both" {
                for declaration in rest.split("; ") {
                    table.add(declaration, summary);
                }
            }
        }
        table
    }

    /// Adds one `declaration` from predeclared.txt, such as `float iTime` or `F sin(F angle)`, with its description. A
    /// declaration may list several names, separated by `|`.
    fn add(&mut self, declaration: &'static str, summary: &'static str) {
        let is_function = declaration.contains('(');
        let head = declaration.split_once('(').map_or(declaration, |(head, _)| head);
        let (type_name, names) = head.split_once(' ').unwrap_or_default();
        for name in names.split('|') {
            if is_function {
                let function = self.functions.entry(name).or_insert_with(|| Function {
                    summary,
                    generic_forms: Vec::new(),
                    signatures: OnceLock::new(),
                });
                function.generic_forms.push(declaration);
            } else {
                let ty = Instantiation::DEFAULT.resolve_type(type_name).unwrap_or_default();
                self.variables.insert(name, Variable { summary, ty });
            }
        }
    }
}

impl Function {
    /// Returns the function's concrete overloads. The first call expands each generic form, such as `F sin(F angle)`,
    /// into one overload for each type in its families.
    pub fn signatures(&self) -> &[Signature] {
        self.signatures.get_or_init(|| {
            let mut signatures = Vec::new();
            for form in &self.generic_forms {
                for signature in Instantiation::all().filter_map(|instantiation| instantiation.signature(form)) {
                    if !signatures.contains(&signature) {
                        signatures.push(signature);
                    }
                }
            }
            signatures
        })
    }

    /// Returns the type of a call of this function with `arguments` of these types, or None if no overload accepts
    /// them. The type is unknown if an argument's type is unknown and the matching overloads have different results.
    pub fn result(&self, arguments: &[Type]) -> Option<Type> {
        // The table lists the overloads for `f32`, and WGSL has the same ones for `f16` and for abstract floats.
        let is_abstract = |argument: &Type| *argument != argument.concrete();
        let float_type = if arguments.iter().any(|argument| argument.scalar() == Some(Scalar::Half)) {
            Scalar::Half
        } else if !arguments.is_empty() && arguments.iter().all(is_abstract) {
            Scalar::AbstractFloat
        } else {
            return self.result_from_table(arguments);
        };

        let widened: Vec<_> = arguments
            .iter()
            .map(|argument| argument.replace_scalar(Scalar::Half, Scalar::Float))
            .collect();
        let result = self.result_from_table(&widened)?;
        Some(result.replace_scalar(Scalar::Float, float_type))
    }

    /// Returns the return type of the overload in the table that accepts `arguments`, or None if there is none.
    ///
    /// An overload that takes the arguments' concrete types is preferred. If an argument's type is unknown, the result
    /// is unknown too, unless all matching overloads agree on it.
    fn result_from_table(&self, arguments: &[Type]) -> Option<Type> {
        let mut matching = self
            .signatures()
            .iter()
            .filter(|signature| signature.accepts(arguments.iter().copied()));

        if arguments.iter().all(|argument| argument.is_known()) {
            let exact = self
                .signatures()
                .iter()
                .find(|signature| signature.accepts(arguments.iter().map(|argument| argument.concrete())));
            return exact.or_else(|| matching.next()).map(|signature| signature.result);
        }

        let first_result = matching.next()?.result;
        if matching.all(|other| other.result == first_result) {
            Some(first_result)
        } else {
            Some(Type::UNKNOWN)
        }
    }
}

/// One choice of concrete types for the letters in predeclared.txt that stand for families of types.
#[derive(Clone, Copy)]
struct Instantiation {
    scalar: Scalar,
    /// The width of vectors, and the number of columns of matrices.
    width: u8,
    /// The number of rows of matrices.
    rows: u8,
}

impl Instantiation {
    /// An arbitrary choice, for declarations that contain no family letters.
    const DEFAULT: Self = Self {
        scalar: Scalar::Float,
        width: 1,
        rows: 2,
    };

    /// Returns every combination of scalar type, vector width and number of matrix rows.
    fn all() -> impl Iterator<Item = Self> {
        let scalars = [Scalar::Float, Scalar::Int, Scalar::Uint, Scalar::Bool].into_iter();
        scalars.flat_map(|scalar| (1..=4).flat_map(move |width| (2..=4).map(move |rows| Self { scalar, width, rows })))
    }

    /// Parses a generic function declaration such as `F pow(F base, F exponent)` into the overload for this choice of
    /// types. Returns None if one of its families has no type for this choice.
    fn signature(self, generic_form: &'static str) -> Option<Signature> {
        let (head, parameter_list) = generic_form.strip_suffix(')')?.split_once('(')?;
        let (result_type, _) = head.split_once(' ')?;
        let mut parameters = Vec::new();
        for parameter in parameter_list.split(", ").filter(|text| !text.is_empty()) {
            let (type_name, name) = parameter.split_once(' ')?;
            parameters.push((self.resolve_type(type_name)?, SmolStr::new_static(name)));
        }
        Some(Signature {
            result: self.resolve_type(result_type)?,
            parameters,
        })
    }

    /// Returns the type that `name` in predeclared.txt stands for under this choice. `name` is a real type or a family
    /// letter, with `V` after it for "vectors only" or `[]` for an array. Returns None if the family has no such type,
    /// such as a numeric vector of booleans.
    fn resolve_type(self, name: &str) -> Option<Type> {
        let Self { scalar, width, rows } = self;
        if let Some(element) = name.strip_suffix("[]") {
            return Some(self.resolve_type(element)?.wrap_in_arrays(1));
        }
        if let Some(family) = name.strip_suffix('V') {
            return if width > 1 { self.resolve_type(family) } else { None };
        }

        let is_number = scalar != Scalar::Bool;
        let is_integer = matches!(scalar, Scalar::Int | Scalar::Uint);
        match name {
            "F" => Some(Type::vector(Scalar::Float, width)),
            "I" => Some(Type::vector(Scalar::Int, width)),
            "U" => Some(Type::vector(Scalar::Uint, width)),
            "B" => Some(Type::vector(Scalar::Bool, width)),
            "A" => Some(Type::vector(scalar, width)),
            "N" if is_number => Some(Type::vector(scalar, width)),
            "S" if is_number => Some(Type::vector(scalar, 1)),
            "Z" if is_integer => Some(Type::vector(scalar, width)),
            "M" if width > 1 => Some(Type::matrix(Scalar::Float, width, rows)),
            "MT" if width > 1 => Some(Type::matrix(Scalar::Float, rows, width)),
            "Q" if width > 1 => Some(Type::matrix(Scalar::Float, width, width)),
            "N" | "S" | "Z" | "M" | "MT" | "Q" => None,
            "R" => Some(Type::vector(Scalar::Float, rows)),
            "channel" => Some(BaseType::Texture(Dimension::Any).into()),
            "?" => Some(Type::UNKNOWN),
            _ => Type::from_name(name, Language::Glsl).or_else(|| Type::from_name(name, Language::Wgsl)),
        }
    }
}
