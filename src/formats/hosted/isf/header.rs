//! Parses the JSON in an ISF file's first comment, which lists the shader's inputs, its passes and its imported images.

use std::ops::Range;

use super::input_type::{CUBEMAP_FACES, ImportedFile, InputType, parse_input_type};
use super::json::{NamedNode, Node, without_trailing_commas};
use super::names;
use crate::diagnostic::Result;
use crate::limits;
use crate::syntax::source::{FileId, SourceSpan, Sources};

/// The contents of an ISF header.
#[derive(Default)]
pub struct Header {
    /// The entries of `INPUTS`, followed by the entries of `IMPORTED`.
    pub inputs: Vec<HeaderInput>,
    /// The entries of `PASSES`. There is always at least one.
    pub passes: Vec<HeaderPass>,
    /// Every location in the header where the name of an input or of a buffer appears.
    pub name_spans: Vec<SourceSpan>,
}

/// One input or imported image of an ISF header.
pub struct HeaderInput {
    pub name: String,
    pub span: SourceSpan,
    pub label: String,
    pub ty: InputType,
}

/// One pass of an ISF header.
#[derive(Clone, Default)]
pub struct HeaderPass {
    /// The name of the buffer that the pass renders to.
    pub target: Option<String>,
    /// Whether the buffer keeps its contents from one frame to the next.
    pub is_persistent: bool,
    /// Whether the buffer stores floats rather than 8 bits per channel.
    pub is_float: bool,
    pub width: Option<SizeFormula>,
    pub height: Option<SizeFormula>,
}

/// The text of a pass's `WIDTH` or `HEIGHT`, such as `$WIDTH / 2`.
#[derive(Clone)]
pub struct SizeFormula {
    pub text: String,
    pub span: SourceSpan,
}

impl HeaderPass {
    /// Whether the pass renders to the buffer called `buffer`.
    pub fn writes(&self, buffer: &str) -> bool {
        self.target.as_deref() == Some(buffer)
    }

    /// Whether the pass gives a `WIDTH` or a `HEIGHT`.
    pub fn has_size(&self) -> bool {
        self.width.is_some() || self.height.is_some()
    }
}

/// Returns the byte range of the JSON in `text`, if `text` starts with a block comment whose contents start with `{`.
/// Line comments may come before that comment.
pub fn find_json_header(text: &str) -> Option<Range<usize>> {
    let mut rest = text.trim_start();
    while rest.starts_with("//") {
        let line_end = rest.find(['\n', '\r'])?;
        rest = rest[line_end..].trim_start();
    }
    let contents = rest.strip_prefix("/*")?;
    if !contents.trim_start().starts_with('{') {
        return None;
    }
    let start = text.len() - contents.len();
    let length = contents.find("*/").unwrap_or(contents.len());
    Some(start..start + length)
}

impl Header {
    /// Parses the JSON header at the start of the ISF shader in `file`.
    pub fn parse(sources: &Sources, file: FileId) -> Result<Self> {
        let Range { start, end } = find_json_header(&sources[file].text).unwrap_or_default();
        let json = without_trailing_commas(&sources[file].text[start..end]);
        let span = SourceSpan {
            file,
            start: start as u32,
            end: end as u32,
        };
        let root = Node::parse(sources, &json, span)?;

        let mut header = Self::default();
        for input in root.object_list("INPUTS")? {
            let name = input.get("NAME").ok_or_else(|| input.error("this input has no NAME"))?;
            let label = input.get("LABEL").map(Node::to_text).unwrap_or_default();
            header.add_input(name.to_text(), name, label, parse_input_type(input)?)?;
        }
        for NamedNode { name, node } in root.named_entries("IMPORTED")? {
            header.add_input(name, node, String::new(), parse_imported_image(node)?)?;
        }

        let persistent_buffers = root.named_entries("PERSISTENT_BUFFERS")?;
        for pass in root.object_list("PASSES")? {
            if header.passes.len() == limits::PASSES {
                return Err(pass.error(format!("this is one pass more than the limit of {}", limits::PASSES)));
            }
            header.passes.push(parse_pass(pass, &persistent_buffers)?);
        }
        if header.passes.is_empty() {
            header.passes.push(HeaderPass::default());
        }
        header.name_spans = names::find_name_spans(root, sources);
        Ok(header)
    }

    /// Returns the passes that render to the buffer called `buffer`.
    pub fn passes_writing(&self, buffer: &str) -> Vec<&HeaderPass> {
        self.passes.iter().filter(|pass| pass.writes(buffer)).collect()
    }

    /// Adds an input to the header. A duplicate name, an invalid name or one input too many is an error at `node`.
    fn add_input(&mut self, name: String, node: Node, label: String, ty: InputType) -> Result<()> {
        if self.inputs.len() == limits::PARAMETERS {
            let message = format!("this is one input more than the limit of {}", limits::PARAMETERS);
            return Err(node.error(message));
        }
        if self.inputs.iter().any(|input| input.name == name) {
            return Err(node.error(format!("`{name}` is declared twice")));
        }
        check_identifier(&name, node)?;
        self.inputs.push(HeaderInput {
            name,
            span: node.span,
            label,
            ty,
        });
        Ok(())
    }
}

/// Parses an entry of an ISF header's `IMPORTED` list, whose `PATH` is one file or the six faces of a cubemap.
fn parse_imported_image(entry: Node) -> Result<InputType> {
    let path = entry.get("PATH").ok_or_else(|| entry.error("this image has no PATH"))?;
    let paths = path.items_or_self();
    if paths.len() != 1 && paths.len() != CUBEMAP_FACES {
        return Err(path.error("a PATH is one file, or the six faces of a cubemap"));
    }
    let files = paths.iter().map(|path| ImportedFile {
        path: path.to_text(),
        span: path.span,
    });
    Ok(InputType::Imported(files.collect()))
}

/// Parses an entry of an ISF header's `PASSES` list. ISF 1 describes persistent buffers in a separate list,
/// `persistent_buffers`, whose entry for the pass's target supplies any properties that the pass itself lacks.
fn parse_pass(pass: Node, persistent_buffers: &[NamedNode]) -> Result<HeaderPass> {
    let mut target = None;
    if let Some(node) = pass.get("TARGET") {
        let name = node.to_text();
        if !name.is_empty() {
            check_identifier(&name, node)?;
            target = Some(name);
        }
    }
    let buffer = persistent_buffers
        .iter()
        .find(|buffer| Some(&buffer.name) == target.as_ref())
        .map(|buffer| buffer.node);

    let is_persistent = buffer.is_some() || pass.flag("PERSISTENT")?;
    let mut is_float = pass.flag("FLOAT")?;
    if !is_float && let Some(buffer) = buffer {
        is_float = buffer.flag("FLOAT")?;
    }
    let size_formula = |key| {
        let formula = pass.get(key).or_else(|| buffer?.get(key))?;
        Some(SizeFormula {
            text: formula.to_text(),
            span: formula.span,
        })
    };
    Ok(HeaderPass {
        target,
        is_persistent,
        is_float,
        width: size_formula("WIDTH"),
        height: size_formula("HEIGHT"),
    })
}

/// Returns an error at `node` unless `name` is a GLSL identifier. Names from the header are pasted into code, so
/// anything else could inject code.
fn check_identifier(name: &str, node: Node) -> Result<()> {
    let is_identifier = name.starts_with(|first: char| !first.is_ascii_digit())
        && name
            .chars()
            .all(|character| character.is_ascii_alphanumeric() || character == '_');
    if is_identifier {
        Ok(())
    } else {
        Err(node.error(format!("`{name}` cannot be a name in GLSL; use letters, digits and _")))
    }
}
