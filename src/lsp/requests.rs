//! Answers the quick requests, each with one of `features`. They load a shader, but compile nothing.

use std::path::Path;

use serde_json::{Value, json};

use super::features::{Item, ItemKind, Snapshot};
use super::library_copy;
use super::positions::{Lines, range_of};
use super::responses::Refusal;
use super::workspace::Workspace;

pub const PREVIEW_COMMAND: &str = "halfshade.preview";
pub const PROBE_COMMAND: &str = "halfshade.probe";
/// Each with its title. They take a URI and a position.
pub const COMMANDS: [(&str, &str); 2] = [
    (PREVIEW_COMMAND, "halfshade: show this shader"),
    (PROBE_COMMAND, "halfshade: probe this line"),
];
/// Why nothing can be renamed in a copy of the library.
pub const IN_LIBRARY: &str = "this file is a read-only copy of the library";

/// Computes the result of a quick request.
pub type Handler = fn(&Query) -> Result<Value, Refusal>;

/// The handler of a quick request. None for any other method.
pub fn handler(method: &str) -> Option<Handler> {
    Some(match method.strip_prefix("textDocument/")? {
        "completion" => completions,
        "hover" => hover,
        "signatureHelp" => signature_help,
        "definition" => definition,
        "prepareRename" => prepare_rename,
        "documentSymbol" => document_symbols,
        "documentColor" => document_colors,
        "colorPresentation" => color_presentation,
        _ => return None,
    })
}

/// A quick request about one document.
pub struct Query<'a> {
    workspace: &'a Workspace,
    path: &'a Path,
    params: &'a Value,
    snapshot: Snapshot<'a>,
    lines: Lines<'a>,
}

impl Query<'_> {
    /// The result is null for a file that is not code.
    pub fn answer(handler: Handler, workspace: &Workspace, path: &Path, params: &Value) -> Result<Value, Refusal> {
        let shader = workspace.shader_of(path);
        let Some(snapshot) = Snapshot::of(&shader.loaded, path) else {
            return Ok(Value::Null);
        };
        let lines = Lines::of(snapshot.text);
        handler(&Query {
            workspace,
            path,
            params,
            snapshot,
            lines,
        })
    }

    fn offset(&self) -> Result<usize, Refusal> {
        let offset = self.lines.offset(&self.params["position"]);
        offset.ok_or_else(|| Refusal::lacks("position"))
    }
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

fn completions(query: &Query) -> Result<Value, Refusal> {
    let (replaced, mut items) = query.snapshot.completions(query.offset()?);
    let typed = &query.snapshot.text[replaced.clone()];
    items.retain(|item| has_letters_in_order(&item.label, typed));
    let range = query.lines.range(replaced);
    let convert = |item| completion(item, &range, &query.lines);
    Ok(items.into_iter().map(convert).collect())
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

fn hover(query: &Query) -> Result<Value, Refusal> {
    let Some((range, code, summary)) = query.snapshot.hover(query.offset()?) else {
        return Ok(Value::Null);
    };
    let value = format!("```{}\n{code}\n```\n{summary}", query.snapshot.language().extension());
    Ok(json!({ "contents": { "kind": "markdown", "value": value }, "range": query.lines.range(range) }))
}

fn signature_help(query: &Query) -> Result<Value, Refusal> {
    let Some(call) = query.snapshot.call_around(query.offset()?) else {
        return Ok(Value::Null);
    };
    let mut signatures = Vec::new();
    for (label, parameters) in &call.signatures {
        let parameters: Vec<_> = parameters.iter().map(|label| json!({ "label": label })).collect();
        signatures.push(json!({ "label": label, "documentation": call.summary, "parameters": parameters }));
    }
    Ok(json!({ "signatures": signatures, "activeSignature": call.fitting, "activeParameter": call.argument }))
}

fn definition(query: &Query) -> Result<Value, Refusal> {
    let Some(place) = query.snapshot.definition(query.offset()?) else {
        return Ok(Value::Null);
    };
    let sources = query.snapshot.sources();
    let source = &sources[place.file];
    Ok(match query.workspace.uri(&source.origin, &source.text) {
        Some(uri) => json!({ "uri": uri, "range": range_of(&sources.locate(place)) }),
        None => Value::Null,
    })
}

fn prepare_rename(query: &Query) -> Result<Value, Refusal> {
    if library_copy::contains(query.path) {
        return Err(Refusal::failed(IN_LIBRARY.into()));
    }
    let word = query.snapshot.renamable(query.offset()?).map_err(Refusal::failed)?;
    Ok(query.lines.range(word))
}

fn document_symbols(query: &Query) -> Result<Value, Refusal> {
    let symbols = query.snapshot.symbols().into_iter().map(|(item, name, whole)| {
        json!({
            "name": item.label,
            "detail": item.detail,
            "kind": item.kind.numbers()[1],
            "range": query.lines.range(whole),
            "selectionRange": query.lines.range(name),
        })
    });
    Ok(symbols.collect())
}

fn document_colors(query: &Query) -> Result<Value, Refusal> {
    let mut colors = Vec::new();
    for (range, [red, green, blue, alpha]) in query.snapshot.colors() {
        let color = json!({ "red": red, "green": green, "blue": blue, "alpha": alpha });
        colors.push(json!({ "range": query.lines.range(range), "color": color }));
    }
    Ok(colors.into())
}

fn color_presentation(query: &Query) -> Result<Value, Refusal> {
    let params = query.params;
    let range = query.lines.offsets(&params["range"]);
    let range = range.ok_or_else(|| Refusal::lacks("range"))?;
    let color = ["red", "green", "blue", "alpha"].map(|name| params["color"][name].as_f64().unwrap_or(1.0));
    let text = query.snapshot.spell_color(range, color);
    Ok(json!([{ "label": text, "textEdit": { "range": params["range"], "newText": text } }]))
}
