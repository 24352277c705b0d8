//! Moves the evaluation of constants that naga cannot fold to run time. These are the constants that call certain
//! built-in functions, and those that depend on a live parameter.
//!
//! A local constant becomes a `let`. WGSL has no global `let`, so a global one is inlined wherever it is used.

use std::collections::{HashMap, HashSet};

use crate::compile::constants::run_time_constants;
use crate::compile::frontend::USER_PREFIX;
use crate::limits;
use crate::syntax::edits::Edits;
use crate::syntax::lexer::{Token, tokenize_generated};
use crate::syntax::tree::{Declaration, ExpressionId, ExpressionKind, SymbolId, Variable};
use crate::syntax::types::Scalar;
use crate::syntax::{Code, Language};

/// The deepest that global constants are inlined into each other. This also ends a cycle of definitions.
const MAX_INLINE_DEPTH: usize = 64;

/// The functions that naga cannot evaluate at compile time, apart from `pack*` and `unpack*`, and the built-in
/// variables that our rewrites may put into a constant.
const NOT_FOLDED: [&str; 17] = [
    "mix",
    "smoothstep",
    "transpose",
    "determinant",
    "faceForward",
    "reflect",
    "refract",
    "ldexp",
    "modf",
    "frexp",
    "bitcast",
    "extractBits",
    "insertBits",
    "quantizeToF16",
    "hs_parameters",
    "hs_view",
    "iTime",
];

/// Returns whether naga rejects the built-in `name` in a constant expression.
fn is_not_folded(name: &str) -> bool {
    NOT_FOLDED.contains(&name) || name.starts_with("pack") || name.starts_with("unpack")
}

/// Returns `code` rewritten so that the constants which naga cannot fold are computed when the shader runs. If inlining
/// the global ones would exceed a limit, all constants are left as they are, and naga reports the error.
pub fn evaluate_at_run_time(code: &Code) -> Code {
    let code = code.edited(|edits| concretize_arguments(code, edits));
    let constants = run_time_constants(&code, is_not_folded);

    let mut edits = code.edits();
    for declaration in code.tree().functions.iter().flat_map(|function| &function.locals) {
        let mut variables = declaration.variables.iter();
        if variables.any(|variable| constants.contains(&variable.symbol)) {
            edits.replace(declaration.qualifiers.start, "let");
        }
    }
    if Inliner::new(&code, &constants).inline_all(&mut edits).is_err() {
        return code.clone();
    }
    match edits.apply() {
        Some(tokens) => Code::new(tokens, Language::Wgsl),
        None => code.clone(),
    }
}

/// Adds explicit conversions to the arguments of calls in which naga would leave literals with an abstract type, which
/// is invalid at run time. These are the lane index of a subgroup operation, and calls such as `mix(0, 1, 0.5)`.
fn concretize_arguments(code: &Code, edits: &mut Edits) {
    let tree = code.tree();
    for call in &tree.expressions {
        let ExpressionKind::Call { arguments, .. } = &call.kind else {
            continue;
        };
        let name = code.text(call.tokens.start);
        let takes_lane = name.starts_with("subgroupBroadcast") || name.starts_with("subgroupShuffle");
        if takes_lane && let [_, lane] = arguments[..] {
            edits.insert(tree[lane].tokens.start, "u32(");
            edits.insert(tree[lane].tokens.end, ")");
        }

        let takes_floats = matches!(name, "mix" | "smoothstep" | "faceForward" | "reflect" | "refract");
        let is_abstract = |&argument: &ExpressionId| tree[argument].ty != tree[argument].ty.concrete();
        if takes_floats && code.symbol_at(call.tokens.start).is_none() && arguments.iter().all(is_abstract) {
            for argument in arguments.iter().map(|&argument| &tree[argument]) {
                let float_type = argument.ty.with_scalar(Scalar::Float).to_source(Language::Wgsl, |_| "");
                edits.insert(argument.tokens.start, &format!("{float_type}("));
                edits.insert(argument.tokens.end, ")");
            }
        }
    }
}

/// A global constant cannot be inlined, because it has no initialiser or the result would be too deep or too long.
struct CannotInline;

#[derive(Clone, Copy)]
struct GlobalConstant<'a> {
    declaration: &'a Declaration,
    variable: &'a Variable,
}

/// Replaces global constants by their initialisers.
struct Inliner<'a> {
    code: &'a Code,
    /// The constants to inline.
    globals: HashMap<SymbolId, GlobalConstant<'a>>,
    /// The number of tokens that have been inlined so far.
    token_count: usize,
}

impl<'a> Inliner<'a> {
    /// Creates an inliner for those of `constants` that are declared at the top level of `code`.
    fn new(code: &'a Code, constants: &HashSet<SymbolId>) -> Self {
        let mut globals = HashMap::new();
        for declaration in &code.tree().globals {
            if let Some(variable) = declaration.variables.first()
                && constants.contains(&variable.symbol)
            {
                globals.insert(variable.symbol, GlobalConstant { declaration, variable });
            }
        }
        Self {
            code,
            globals,
            token_count: 0,
        }
    }

    /// Adds edits that remove the declarations of the inliner's constants, and replace each use by the constant's
    /// initialiser. Local variables that would shadow a name in an inlined initialiser are renamed.
    fn inline_all(&mut self, edits: &mut Edits) -> Result<(), CannotInline> {
        let code = self.code;
        let mut is_removed = vec![false; code.len() + 1];
        let mut inlined_names = HashSet::new();
        for GlobalConstant { declaration, .. } in self.globals.values() {
            edits.remove(declaration.qualifiers.start..declaration.end + 1);
            is_removed[declaration.qualifiers.start..declaration.end].fill(true);
            for (at, _) in code.identifiers_in(declaration.ty.start..declaration.end) {
                inlined_names.insert(code.text(at));
            }
        }

        for (at, identifier) in code.identifiers().filter(|(at, _)| !is_removed[*at]) {
            let Some(symbol) = identifier.symbol() else { continue };
            if self.globals.contains_key(&symbol) {
                let expression = self.expand(symbol, 0)?;
                edits.remove(at..at + 1);
                edits.insert_tokens(at, expression);
            } else if !code.tree()[symbol].is_global && inlined_names.contains(code.text(at)) {
                edits.replace(at, &format!("{USER_PREFIX}{}", code.text(at)));
            }
        }
        Ok(())
    }

    /// Returns the tokens that replace a use of the constant `symbol`: `const NAME: TYPE = VALUE;` gives `TYPE(VALUE)`
    /// for a scalar or vector, and `(VALUE)` otherwise. Constants inside the value are expanded too, at `depth + 1`.
    fn expand(&mut self, symbol: SymbolId, depth: usize) -> Result<Vec<Token>, CannotInline> {
        let code = self.code;
        let GlobalConstant { declaration, variable } = self.globals[&symbol];
        let initializer = variable.initializer.clone().ok_or(CannotInline)?;
        self.token_count += initializer.len();
        if depth == MAX_INLINE_DEPTH || self.token_count > limits::CODE_TOKENS {
            return Err(CannotInline);
        }

        let span = code[variable.name].span;
        let mut tokens = Vec::new();
        if code.tree()[symbol].ty.as_vector().is_some() {
            tokens.extend_from_slice(&code[declaration.ty.clone()]);
        }
        tokens.extend(tokenize_generated("(", Language::Wgsl, span));
        for at in initializer {
            match code.tree().identifiers[at].and_then(|identifier| identifier.symbol()) {
                Some(inner) if self.globals.contains_key(&inner) => tokens.extend(self.expand(inner, depth + 1)?),
                _ => tokens.push(code[at].clone()),
            }
        }
        tokens.extend(tokenize_generated(")", Language::Wgsl, span));
        Ok(tokens)
    }
}
