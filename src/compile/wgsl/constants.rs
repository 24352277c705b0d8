//! Works out at run time the constants that naga cannot at compile time: those that call certain built-in functions,
//! and those that depend on a live parameter.
//!
//! A local one becomes a `let`. WGSL has no such global, so that gives way to its expression wherever it is used.

use std::collections::{HashMap, HashSet};

use crate::compile::constants::run_time_constants;
use crate::compile::frontend::USER_PREFIX;
use crate::limits;
use crate::syntax::edits::Edits;
use crate::syntax::lexer::{Token, tokenize_generated};
use crate::syntax::tree::{Declaration, ExpressionId, ExpressionKind, SymbolId, Variable};
use crate::syntax::types::Scalar;
use crate::syntax::{Code, Language};

/// Globals that stand for one another more deeply than this stay as they are. It also ends a cycle.
const MOST_DEPTH: usize = 64;

fn is_not_folded(name: &str) -> bool {
    matches!(
        name,
        "mix" | "smoothstep" | "transpose" | "determinant" | "faceForward" | "reflect" | "refract" | "ldexp"
    ) || matches!(
        name,
        "modf"
            | "frexp"
            | "bitcast"
            | "extractBits"
            | "insertBits"
            | "quantizeToF16"
            | "hs_parameters"
            | "hs_view"
            | "iTime"
    ) || name.starts_with("pack")
        || name.starts_with("unpack")
}

/// At run time every number has a size. naga gives none to the arguments of a call that has only bare literals.
fn give_sizes(code: &Code, edits: &mut Edits) {
    let tree = code.tree();
    for call in &tree.expressions {
        let (ExpressionKind::Call { arguments, .. }, name) = (&call.kind, call.tokens.start) else {
            continue;
        };
        let is_abstract = |&argument: &ExpressionId| tree[argument].ty != tree[argument].ty.concrete();
        let picks_lane = ["subgroupBroadcast", "subgroupShuffle"]
            .iter()
            .any(|start| code.text(name).starts_with(start));
        if let (true, [_, lane]) = (picks_lane, &arguments[..]) {
            edits
                .insert(tree[*lane].tokens.start, "u32(")
                .insert(tree[*lane].tokens.end, ")");
        }
        let takes_floats = matches!(
            code.text(name),
            "mix" | "smoothstep" | "faceForward" | "reflect" | "refract"
        );
        if takes_floats && code.symbol_at(name).is_none() && arguments.iter().all(is_abstract) {
            for argument in arguments.iter().map(|&argument| &tree[argument]) {
                let ty = argument.ty.with_scalar(Scalar::Float).to_source(Language::Wgsl, |_| "");
                edits
                    .insert(argument.tokens.start, &format!("{ty}("))
                    .insert(argument.tokens.end, ")");
            }
        }
    }
}

pub fn relax(code: &Code) -> Code {
    let code = &code.edited(|edits| give_sizes(code, edits));
    let relaxed = run_time_constants(code, is_not_folded);
    let tree = code.tree();
    let globals = tree
        .globals
        .iter()
        .filter_map(|global| Some((global, global.variables.first()?)));
    let globals = globals.filter(|(_, variable)| relaxed.contains(&variable.symbol));
    let mut inliner = Inliner {
        code,
        globals: globals
            .map(|(global, variable)| (variable.symbol, (global, variable)))
            .collect(),
        spent: 0,
    };
    let mut edits = code.edits();
    for local in tree.functions.iter().flat_map(|function| &function.locals) {
        if local
            .variables
            .iter()
            .any(|variable| relaxed.contains(&variable.symbol))
        {
            edits.replace(local.qualifiers.start, "let");
        }
    }
    let (mut is_dropped, mut moved_names) = (vec![false; code.len() + 1], HashSet::new());
    for (global, _) in inliner.globals.values() {
        edits.remove(global.qualifiers.start..global.end + 1);
        is_dropped[global.qualifiers.start..global.end].fill(true);
        moved_names.extend(
            code.identifiers_in(global.ty.start..global.end)
                .map(|(at, _)| code.text(at)),
        );
    }
    for (at, mention) in code.identifiers().filter(|(at, _)| !is_dropped[*at]) {
        let Some(symbol) = mention.symbol() else { continue };
        if inliner.globals.contains_key(&symbol) {
            let Some(expression) = inliner.expression(symbol, 0) else {
                return code.clone();
            };
            edits.remove(at..at + 1).insert_tokens(at, expression);
        } else if !tree[symbol].is_global && moved_names.contains(code.text(at)) {
            // It would hide what that name means in an expression that moves here.
            edits.replace(at, &format!("{USER_PREFIX}{}", code.text(at)));
        }
    }
    edits
        .apply()
        .map_or_else(|| code.clone(), |tokens| Code::new(tokens, Language::Wgsl))
}

struct Inliner<'a> {
    code: &'a Code,
    globals: HashMap<SymbolId, (&'a Declaration, &'a Variable)>,
    /// Tokens that it has made.
    spent: usize,
}

impl Inliner<'_> {
    /// `const NAME: TYPE = VALUE;` as `TYPE(VALUE)`. None if that grows past the limits.
    fn expression(&mut self, symbol: SymbolId, depth: usize) -> Option<Vec<Token>> {
        let (code, (declaration, variable)) = (self.code, self.globals[&symbol]);
        let value = variable.initializer.clone()?;
        self.spent += value.len();
        if depth == MOST_DEPTH || self.spent > limits::CODE_TOKENS {
            return None;
        }
        let bracket = |text| tokenize_generated(text, Language::Wgsl, code[variable.name].span);
        let is_cast = code.tree()[symbol].ty.as_vector().is_some();
        let mut tokens = if is_cast {
            code[declaration.ty.clone()].to_vec()
        } else {
            Vec::new()
        };
        tokens.extend(bracket("("));
        for at in value {
            match code.tree().identifiers[at]
                .and_then(|mention| mention.symbol())
                .filter(|inner| self.globals.contains_key(inner))
            {
                Some(inner) => tokens.extend(self.expression(inner, depth + 1)?),
                None => tokens.push(code[at].clone()),
            }
        }
        tokens.extend(bracket(")"));
        Some(tokens)
    }
}
