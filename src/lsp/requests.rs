//! Answers each request with one of `features`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use lsp_server::ErrorCode;
use serde_json::{Value, json};

use super::features::{Item, ItemKind, Snapshot};
use super::positions::{Lines, path_of, range_of};
use super::preview::Preview;
use super::workspace::uri_among;
use super::{Server, with_extension};
use crate::Project;
use crate::syntax::source::Place;

/// Each with its title. They take a URI and a position.
pub const COMMANDS: [(&str, &str); 2] = [
    ("halfshade.preview", "halfshade: show this shader"),
    ("halfshade.probe", "halfshade: probe this line"),
];
/// Those that are about a document, without the `textDocument/`.
const METHODS: [&str; 11] = [
    "completion",
    "hover",
    "signatureHelp",
    "definition",
    "references",
    "prepareRename",
    "rename",
    "documentSymbol",
    "codeAction",
    "documentColor",
    "colorPresentation",
];

pub struct Refusal(pub ErrorCode, pub String);

fn lacks(what: &str) -> Refusal {
    Refusal(ErrorCode::InvalidParams, format!("the request has no {what}"))
}

fn failed(cause: impl ToString) -> Refusal {
    Refusal(ErrorCode::RequestFailed, cause.to_string())
}

impl ItemKind {
    /// As a completion, and as a document's symbol.
    fn numbers(self) -> [u8; 2] {
        match self {
            Self::Function => [3, 12],
            Self::Field => [5, 8],
            Self::Variable => [6, 13],
            Self::Module => [9, 2],
            Self::Keyword => [14, 20],
            Self::File => [17, 1],
            Self::Constant => [21, 14],
            Self::Type => [22, 23],
        }
    }
}

impl Server {
    pub(super) fn serve(&mut self, method: &str, params: &Value) -> Result<Value, Refusal> {
        if method == "workspace/executeCommand" {
            return self.execute(&params["command"], &params["arguments"]);
        }
        let known = method
            .strip_prefix("textDocument/")
            .filter(|name| METHODS.contains(name));
        let method =
            known.ok_or_else(|| Refusal(ErrorCode::MethodNotFound, format!("halfshade does not answer {method}")))?;
        let path = self.path(&params["textDocument"]["uri"])?;
        let loaded = self.workspace.load(&path);
        let Some(snapshot) = Snapshot::of(&loaded, &path) else {
            return Ok(Value::Null);
        };
        let (sources, lines) = (&loaded.project.sources, Lines::of(snapshot.text));
        let offset = || lines.offset(&params["position"]).ok_or_else(|| lacks("position"));
        let locate = |place: Place| {
            let source = &sources[place.file];
            Some(
                json!({ "uri": self.workspace.uri(&source.origin, &source.text)?, "range": range_of(&sources.locate(place)) }),
            )
        };
        Ok(match method {
            "completion" => {
                let (replaced, items) = snapshot.completions(offset()?);
                let (typed, range) = (&snapshot.text[replaced.clone()], lines.range(replaced));
                let fitting = items.into_iter().filter(|item| has_letters_in_order(&item.label, typed));
                fitting.map(|item| completion(item, &range, &lines)).collect()
            }
            "hover" => json!(snapshot.hover(offset()?).map(|(range, code, summary)| {
                let value = format!("```{}\n{code}\n```\n{summary}", snapshot.language().extension());
                json!({ "contents": { "kind": "markdown", "value": value }, "range": lines.range(range) })
            })),
            "signatureHelp" => json!(snapshot.call_around(offset()?).map(|call| {
                let describe = |(label, parameters): &(String, Vec<String>)| {
                    let parameters: Vec<_> = parameters.iter().map(|label| json!({ "label": label })).collect();
                    json!({ "label": label, "documentation": call.summary, "parameters": parameters })
                };
                json!({ "signatures": call.signatures.iter().map(describe).collect::<Vec<_>>(), "activeSignature": call.fitting, "activeParameter": call.argument })
            })),
            "definition" => json!(snapshot.definition(offset()?).and_then(locate)),
            "references" => {
                let declared = snapshot.definition(offset()?).filter(|_| params["context"]["includeDeclaration"] == false);
                snapshot.references(offset()?).into_iter().filter(|place| Some(*place) != declared).filter_map(locate).collect()
            }
            "prepareRename" => lines.range(snapshot.renamable(offset()?).map_err(failed)?),
            "rename" => {
                let name = params["newName"].as_str().ok_or_else(|| lacks("new name"))?;
                let places = snapshot.rename(offset()?, name).map_err(failed)?;
                edit(places.into_iter().filter_map(locate).map(|at| (at["uri"].as_str().unwrap_or_default().to_owned(), at["range"].clone(), name)))
            }
            "documentSymbol" => {
                let symbols = snapshot.symbols().into_iter().map(|(item, name, whole)| {
                    json!({ "name": item.label, "detail": item.detail, "kind": item.kind.numbers()[1], "range": lines.range(whole), "selectionRange": lines.range(name) })
                });
                symbols.collect()
            }
            "documentColor" => {
                let colors = snapshot.colors().into_iter();
                colors.map(|(range, [red, green, blue, alpha])| json!({ "range": lines.range(range), "color": { "red": red, "green": green, "blue": blue, "alpha": alpha } })).collect()
            }
            "colorPresentation" => {
                let range = lines.offsets(&params["range"]).ok_or_else(|| lacks("range"))?;
                let text = snapshot.spell_color(range, ["red", "green", "blue", "alpha"].map(|name| params["color"][name].as_f64().unwrap_or(1.0)));
                json!([{ "label": text, "textEdit": { "range": params["range"], "newText": text } }])
            }
            _ => self.actions(&loaded, &path, params)?,
        })
    }

    fn path(&self, uri: &Value) -> Result<PathBuf, Refusal> {
        Ok(with_extension(
            path_of(uri).ok_or_else(|| lacks("document"))?,
            &Value::Null,
            &self.workspace,
        ))
    }

    /// The fixes for the lines of a range, and the commands.
    fn actions(&self, loaded: &crate::formats::Loaded, path: &Path, params: &Value) -> Result<Value, Refusal> {
        let line = |end: &str| {
            params["range"][end]["line"]
                .as_u64()
                .map(|line| line as usize + 1)
                .ok_or_else(|| lacks("range"))
        };
        let (lines, uri) = (line("start")?..=line("end")?, |file: &str| {
            uri_among(&self.workspace.documents, Path::new(file))
        });
        let own = uri_among(&self.workspace.documents, path);
        let wants = |kind: &str| {
            params["context"]["only"]
                .as_array()
                .is_none_or(|kinds| kinds.iter().any(|one| one == kind))
        };
        let diagnostics = if wants("quickfix") {
            loaded.diagnostics(Project::check_code)
        } else {
            Vec::new()
        };
        let here = diagnostics.iter().filter(|one| {
            one.location
                .as_ref()
                .is_some_and(|at| lines.contains(&at.line) && uri(&at.file) == own)
        });
        let fixes = here.filter_map(|diagnostic| diagnostic.fix.as_ref()).map(|fix| {
            let edits = fix
                .edits
                .iter()
                .filter_map(|(at, text)| Some((uri(&at.file)?, range_of(at), text.as_str())));
            json!({ "title": fix.title, "kind": "quickfix", "isPreferred": true, "edit": edit(edits) })
        });
        let commands = COMMANDS.iter().filter(|_| wants("source")).map(|(command, title)| {
            let arguments = [&params["textDocument"]["uri"], &params["range"]["start"]];
            json!({ "title": title, "kind": "source", "command": { "title": title, "command": command, "arguments": arguments } })
        });
        Ok(fixes.chain(commands).collect())
    }

    fn execute(&mut self, command: &Value, arguments: &Value) -> Result<Value, Refusal> {
        let index = COMMANDS
            .iter()
            .position(|(name, _)| command == name)
            .ok_or_else(|| lacks("command of halfshade's"))?;
        let path = self.path(&arguments[0])?;
        let line = || arguments[1]["line"].as_u64().ok_or_else(|| lacks("position"));
        let probe = if index == 1 {
            Some((path.clone(), line()? as usize + 1))
        } else {
            None
        };
        let shader = self.workspace.entry_of(&path);
        let mut preview = match self.preview.take().filter(Preview::is_open) {
            Some(open) => open,
            None => {
                Preview::open(shader.clone()).map_err(|cause| failed(format!("cannot open the window: {cause}")))?
            }
        };
        preview.shader = shader;
        preview.show(&self.workspace.options, probe);
        self.preview = Some(preview);
        Ok(Value::Null)
    }
}

/// No editor's matching is looser than this, and most of an answer's time goes into its length.
fn has_letters_in_order(label: &str, typed: &str) -> bool {
    let mut letters = label.chars();
    typed
        .chars()
        .all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(&wanted)))
}

fn completion(item: Item, range: &Value, lines: &Lines) -> Value {
    let mut answer = json!({
        "label": item.label,
        "kind": item.kind.numbers()[0],
        "detail": item.detail,
        "documentation": item.summary,
        "sortText": format!("{}{}", item.rank, item.label),
        "textEdit": { "range": range, "newText": item.label },
    });
    if let Some((at, line)) = item.include {
        answer["additionalTextEdits"] = json!([{ "range": lines.range(at..at), "newText": line }]);
    }
    answer
}

/// Each change is a URI, a range and a text.
fn edit<'a>(changes: impl Iterator<Item = (String, Value, &'a str)>) -> Value {
    let mut by_uri: BTreeMap<String, Vec<Value>> = BTreeMap::new();
    for (uri, range, text) in changes {
        by_uri
            .entry(uri)
            .or_default()
            .push(json!({ "range": range, "newText": text }));
    }
    json!({ "changes": by_uri })
}
