//! The quick requests, such as completion and hover. Each handler calls one function of `features` and converts its
//! result to JSON. These requests load a shader, but do not compile it.

use std::path::Path;

use serde_json::{Value, json};

use super::features::{Completions, FileView, Item, ItemKind, matches_fuzzily};
use super::library_copy;
use super::positions::{LineIndex, location_to_range};
use super::responses::RequestError;
use super::workspace::Workspace;

pub const PREVIEW_COMMAND: &str = "halfshade.preview";
pub const PROBE_COMMAND: &str = "halfshade.probe";
/// The name and title of each command. Their arguments are a document's URI and a position.
pub const COMMANDS: [(&str, &str); 2] = [
    (PREVIEW_COMMAND, "halfshade: show this shader"),
    (PROBE_COMMAND, "halfshade: probe this line"),
];
/// The error message for a rename in a copy of the library.
pub const LIBRARY_IS_READ_ONLY: &str = "this file is a read-only copy of the library";

/// Computes the result of a quick request.
pub type Handler = fn(&Query) -> Result<Value, RequestError>;

/// Returns the handler of a quick request, or `None` for any other method.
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
    view: FileView<'a>,
    lines: LineIndex<'a>,
}

impl Query<'_> {
    /// Loads the shader that the file at `path` belongs to, and runs `handler` on that file. The result is null if the
    /// file is not shader code.
    pub fn answer(handler: Handler, workspace: &Workspace, path: &Path, params: &Value) -> Result<Value, RequestError> {
        let shader = workspace.shader_containing(path);
        let Some(view) = FileView::new(&shader.loaded, path) else {
            return Ok(Value::Null);
        };
        let lines = LineIndex::new(view.text);
        handler(&Query {
            workspace,
            path,
            params,
            view,
            lines,
        })
    }

    /// Returns the byte offset of the request's `position` parameter.
    fn offset(&self) -> Result<usize, RequestError> {
        let offset = self.lines.offset(&self.params["position"]);
        offset.ok_or_else(|| RequestError::missing("position"))
    }
}

/// Returns the value of LSP's `CompletionItemKind` for an item.
fn lsp_completion_kind(kind: ItemKind) -> u8 {
    match kind {
        ItemKind::Function => 3,
        ItemKind::Field => 5,
        ItemKind::Variable => 6,
        ItemKind::Module => 9,
        ItemKind::Keyword => 14,
        ItemKind::File => 17,
        ItemKind::Constant => 21,
        ItemKind::Type => 22,
    }
}

/// Returns the value of LSP's `SymbolKind` for an item.
fn lsp_symbol_kind(kind: ItemKind) -> u8 {
    match kind {
        ItemKind::File => 1,
        ItemKind::Module => 2,
        ItemKind::Field => 8,
        ItemKind::Function => 12,
        ItemKind::Variable => 13,
        ItemKind::Constant => 14,
        ItemKind::Keyword => 20,
        ItemKind::Type => 23,
    }
}

/// Answers `textDocument/completion` with the items that match the text typed so far.
fn completions(query: &Query) -> Result<Value, RequestError> {
    let Completions { replaced, mut items } = query.view.completions(query.offset()?);
    let typed = &query.view.text[replaced.clone()];
    // Most of a response's time depends on its length. No editor's own matching is looser, so nothing is lost.
    items.retain(|item| matches_fuzzily(&item.label, typed));
    let range = query.lines.range(replaced);
    Ok(items
        .into_iter()
        .map(|item| completion_item(item, &range, &query.lines))
        .collect())
}

/// Converts an item to an LSP `CompletionItem` that replaces `range`, and inserts the item's `#include` if it has one.
fn completion_item(item: Item, range: &Value, lines: &LineIndex) -> Value {
    let mut answer = json!({
        "label": item.label,
        "kind": lsp_completion_kind(item.kind),
        "detail": item.detail,
        "documentation": item.summary,
        "sortText": format!("{}{}", item.rank as u8, item.label),
        "textEdit": { "range": range, "newText": item.label },
    });
    if let Some(include) = item.include {
        let range = lines.range(include.offset..include.offset);
        answer["additionalTextEdits"] = json!([{ "range": range, "newText": include.text }]);
    }
    answer
}

/// Answers `textDocument/hover` with the declaration and the documentation of the name under the cursor, as Markdown.
fn hover(query: &Query) -> Result<Value, RequestError> {
    let Some((range, item)) = query.view.hover(query.offset()?) else {
        return Ok(Value::Null);
    };
    let language = query.view.language().extension();
    let value = format!("```{language}\n{}\n```\n{}", item.detail, item.summary);
    Ok(json!({ "contents": { "kind": "markdown", "value": value }, "range": query.lines.range(range) }))
}

/// Answers `textDocument/signatureHelp` with the overloads of the call that the cursor is in.
fn signature_help(query: &Query) -> Result<Value, RequestError> {
    let Some(call) = query.view.call_around(query.offset()?) else {
        return Ok(Value::Null);
    };
    let mut signatures = Vec::new();
    for overload in &call.overloads {
        let parameters: Vec<_> = overload
            .parameters
            .iter()
            .map(|label| json!({ "label": label }))
            .collect();
        signatures.push(json!({ "label": overload.label, "documentation": call.summary, "parameters": parameters }));
    }
    Ok(json!({
        "signatures": signatures,
        "activeSignature": call.active_overload,
        "activeParameter": call.active_argument,
    }))
}

/// Answers `textDocument/definition` with the location at which the name under the cursor is declared.
fn definition(query: &Query) -> Result<Value, RequestError> {
    let Some(span) = query.view.definition(query.offset()?) else {
        return Ok(Value::Null);
    };
    let sources = query.view.sources();
    let source = &sources[span.file];
    Ok(match query.workspace.source_uri(&source.origin, &source.text) {
        Some(uri) => json!({ "uri": uri, "range": location_to_range(&sources.locate(span)) }),
        None => Value::Null,
    })
}

/// Answers `textDocument/prepareRename` with the range of the name under the cursor, or with the reason why it cannot
/// be renamed.
fn prepare_rename(query: &Query) -> Result<Value, RequestError> {
    if library_copy::contains(query.path) {
        return Err(RequestError::failed(LIBRARY_IS_READ_ONLY.into()));
    }
    let word = query
        .view
        .renamable_range(query.offset()?)
        .map_err(RequestError::failed)?;
    Ok(query.lines.range(word))
}

/// Answers `textDocument/documentSymbol` with the file's globals and macros.
fn document_symbols(query: &Query) -> Result<Value, RequestError> {
    let symbols = query.view.symbols().into_iter().map(|symbol| {
        json!({
            "name": symbol.item.label,
            "detail": symbol.item.detail,
            "kind": lsp_symbol_kind(symbol.item.kind),
            "range": query.lines.range(symbol.full_range),
            "selectionRange": query.lines.range(symbol.name_range),
        })
    });
    Ok(symbols.collect())
}

/// Answers `textDocument/documentColor` with the range and the value of each `[color]` parameter in the file.
fn document_colors(query: &Query) -> Result<Value, RequestError> {
    let mut colors = Vec::new();
    for (range, [red, green, blue, alpha]) in query.view.colors() {
        let color = json!({ "red": red, "green": green, "blue": blue, "alpha": alpha });
        colors.push(json!({ "range": query.lines.range(range), "color": color }));
    }
    Ok(colors.into())
}

/// Answers `textDocument/colorPresentation` with the edit that writes a picked colour into the source.
fn color_presentation(query: &Query) -> Result<Value, RequestError> {
    let params = query.params;
    let range = query.lines.offsets(&params["range"]);
    let range = range.ok_or_else(|| RequestError::missing("range"))?;
    let color = ["red", "green", "blue", "alpha"].map(|name| params["color"][name].as_f64().unwrap_or(1.0));
    let text = query.view.format_color(range, color);
    Ok(json!([{ "label": text, "textEdit": { "range": params["range"], "newText": text } }]))
}
