//! The functions, variables and types that a shader may use without declaring them. predeclared.txt is the table.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use smol_str::SmolStr;

use super::Language;
use super::tree::NameRole;
use super::types::{BaseType, Dimension, Scalar, Type};

/// WGSL's words that stand in templates, and its `_`.
const WGSL_WORDS: [&str; 12] = [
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

pub struct Function {
    /// What it does, on one line.
    pub summary: &'static str,
    /// As the table writes them, with its letters for families of types.
    forms: Vec<&'static str>,
    signatures: OnceLock<Vec<Signature>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    pub result: Type,
    pub parameters: Vec<(Type, SmolStr)>,
}

impl Signature {
    pub fn types(&self) -> impl Iterator<Item = Type> {
        self.parameters.iter().map(|(ty, _)| *ty)
    }

    /// Returns the form that has `f16` in the place of `f32`, if a parameter has that type.
    pub fn to_f16(&self) -> Option<Self> {
        let narrow = |ty: Type| ty.replace_scalar(Scalar::Float, Scalar::Half);
        let parameters: Vec<_> = self
            .parameters
            .iter()
            .map(|(ty, name)| (narrow(*ty), name.clone()))
            .collect();
        (parameters != self.parameters).then_some(Self {
            result: narrow(self.result),
            parameters,
        })
    }
}

pub struct Variable {
    pub summary: &'static str,
    pub ty: Type,
}

#[derive(Default)]
pub struct Table {
    pub functions: HashMap<&'static str, Function>,
    pub variables: HashMap<&'static str, Variable>,
}

pub fn table(language: Language) -> &'static Table {
    static GLSL: LazyLock<Table> = LazyLock::new(|| Table::read("glsl"));
    static WGSL: LazyLock<Table> = LazyLock::new(|| Table::read("wgsl"));
    if language == Language::Glsl { &GLSL } else { &WGSL }
}

pub fn function(name: &str, language: Language) -> Option<&'static Function> {
    table(language).functions.get(name)
}

pub fn variable(name: &str, language: Language) -> Option<&'static Variable> {
    table(language).variables.get(name)
}

pub fn contains(name: &str, role: NameRole, language: Language) -> bool {
    let is_wgsl_word = language == Language::Wgsl && (takes_template(name) || WGSL_WORDS.contains(&name));
    Type::from_name(name, language).is_some()
        || is_wgsl_word
        || role == NameRole::Call && function(name, language).is_some()
        || role == NameRole::Value && variable(name, language).is_some()
}

/// In WGSL.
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
    fn read(language: &str) -> Self {
        let (mut table, mut summary) = (Self::default(), "");
        for line in include_str!("predeclared.txt")
            .lines()
            .filter(|line| !line.starts_with("//"))
        {
            let Some((tag, rest)) = line.split_once(' ') else {
                continue;
            };
            if tag == "#" {
                summary = rest;
            } else if tag == language || tag == "both" {
                rest.split("; ").for_each(|form| table.add(form, summary));
            }
        }
        table
    }

    fn add(&mut self, form: &'static str, summary: &'static str) {
        let (head, is_function) = form.split_once('(').map_or((form, false), |(head, _)| (head, true));
        let (ty, names) = head.split_once(' ').unwrap_or_default();
        for name in names.split('|') {
            if is_function {
                let new = || Function {
                    summary,
                    forms: Vec::new(),
                    signatures: OnceLock::new(),
                };
                self.functions.entry(name).or_insert_with(new).forms.push(form);
            } else {
                self.variables.insert(
                    name,
                    Variable {
                        summary,
                        ty: Choice::ANY.type_of(ty).unwrap_or_default(),
                    },
                );
            }
        }
    }
}

impl Function {
    /// One for each member of each family.
    pub fn signatures(&self) -> &[Signature] {
        self.signatures.get_or_init(|| {
            let mut signatures = Vec::new();
            for form in &self.forms {
                for signature in Choice::all().filter_map(|choice| choice.signature(form)) {
                    if !signatures.contains(&signature) {
                        signatures.push(signature);
                    }
                }
            }
            signatures
        })
    }

    /// None if no signature takes these arguments. It is unknown if several do, and they disagree.
    pub fn result(&self, arguments: &[Type]) -> Option<Type> {
        // The table lists the forms for `f32`, and WGSL has the same ones for `f16` and for abstract floats.
        let is_abstract = |argument: &Type| *argument != argument.concrete();
        let float = if arguments.iter().any(|argument| argument.scalar() == Some(Scalar::Half)) {
            Scalar::Half
        } else if !arguments.is_empty() && arguments.iter().all(is_abstract) {
            Scalar::AbstractFloat
        } else {
            return self.listed_result(arguments);
        };
        let widen = |argument: &Type| argument.replace_scalar(Scalar::Half, Scalar::Float);
        let result = self.listed_result(&arguments.iter().map(widen).collect::<Vec<_>>())?;
        Some(result.replace_scalar(Scalar::Float, float))
    }

    fn listed_result(&self, arguments: &[Type]) -> Option<Type> {
        let takes = |signature: &&Signature, convert: fn(Type) -> Type| {
            signature.parameters.len() == arguments.len()
                && signature
                    .parameters
                    .iter()
                    .zip(arguments)
                    .all(|((wanted, _), given)| convert(*given).converts_to(*wanted))
        };
        let mut fitting = self
            .signatures()
            .iter()
            .filter(|signature| takes(signature, |given| given));
        if arguments.iter().all(|argument| argument.is_known()) {
            let exact = self
                .signatures()
                .iter()
                .find(|signature| takes(signature, Type::concrete));
            return exact.or_else(|| fitting.next()).map(|signature| signature.result);
        }
        let first = fitting.next()?.result;
        Some(if fitting.all(|other| other.result == first) {
            first
        } else {
            Type::UNKNOWN
        })
    }
}

/// One member of the families that the table's letters stand for.
#[derive(Clone, Copy)]
struct Choice {
    scalar: Scalar,
    width: u8,
    rows: u8,
}

impl Choice {
    const ANY: Self = Self {
        scalar: Scalar::Float,
        width: 1,
        rows: 2,
    };

    fn all() -> impl Iterator<Item = Self> {
        let scalars = [Scalar::Float, Scalar::Int, Scalar::Uint, Scalar::Bool].into_iter();
        scalars.flat_map(|scalar| (1..=4).flat_map(move |width| (2..=4).map(move |rows| Self { scalar, width, rows })))
    }

    fn signature(self, form: &'static str) -> Option<Signature> {
        let (head, parameters) = form.strip_suffix(')')?.split_once('(')?;
        let parameter = |text: &'static str| {
            let (ty, name) = text.split_once(' ')?;
            Some((self.type_of(ty)?, SmolStr::new_static(name)))
        };
        let parameters = parameters
            .split(", ")
            .filter(|text| !text.is_empty())
            .map(parameter)
            .collect::<Option<_>>()?;
        Some(Signature {
            result: self.type_of(head.split_once(' ')?.0)?,
            parameters,
        })
    }

    /// None if the family has no such member.
    fn type_of(self, name: &str) -> Option<Type> {
        let Self { scalar, width, rows } = self;
        if let Some(element) = name.strip_suffix("[]") {
            return Some(self.type_of(element)?.wrap_in_arrays(1));
        } else if let Some(family) = name.strip_suffix('V') {
            return self.type_of(family).filter(|_| width > 1);
        }
        let matrix = |columns, rows| (width > 1).then(|| Type::matrix(Scalar::Float, columns, rows));
        match name {
            "F" => Some(Type::vector(Scalar::Float, width)),
            "I" => Some(Type::vector(Scalar::Int, width)),
            "U" => Some(Type::vector(Scalar::Uint, width)),
            "B" => Some(Type::vector(Scalar::Bool, width)),
            "A" => Some(Type::vector(scalar, width)),
            "N" => (scalar != Scalar::Bool).then(|| Type::vector(scalar, width)),
            "S" => (scalar != Scalar::Bool).then(|| Type::vector(scalar, 1)),
            "Z" => matches!(scalar, Scalar::Int | Scalar::Uint).then(|| Type::vector(scalar, width)),
            "M" => matrix(width, rows),
            "MT" => matrix(rows, width),
            "Q" => matrix(width, width),
            "R" => Some(Type::vector(Scalar::Float, rows)),
            "channel" => Some(BaseType::Texture(Dimension::Any).into()),
            "?" => Some(Type::UNKNOWN),
            _ => Type::from_name(name, Language::Glsl).or_else(|| Type::from_name(name, Language::Wgsl)),
        }
    }
}
