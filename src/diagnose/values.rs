//! Values of the wrong type: in operators, assignments, conditions and returns.

use super::{Checker, Finding};
use crate::syntax::is_assignment;
use crate::syntax::tree::{ExpressionId, ExpressionKind, StatementKind, SymbolKind};
use crate::syntax::types::{BaseType, Scalar, Type};

/// Tokens in an expression that a hint quotes whole.
const MOST_QUOTED: usize = 16;

impl Checker<'_> {
    fn quote(&self, expression: ExpressionId) -> Option<String> {
        let tokens = self.tree[expression].tokens.clone();
        (tokens.len() <= MOST_QUOTED).then(|| self.code.spaced_text(tokens))
    }

    /// Adds how to make `value` of the type that is wanted, if there is a plain way.
    pub(super) fn converting(&self, finding: Finding, value: ExpressionId, wanted: Type) -> Finding {
        let (given, tokens, cast) = (
            self.tree[value].ty,
            self.tree[value].tokens.clone(),
            self.name_of(wanted),
        );
        let Some(((scalar, width), (wanted_scalar, wanted_width))) = given.as_vector().zip(wanted.as_vector()) else {
            return finding;
        };
        let (whole, quoted) = (
            self.code.spaced_text(tokens.clone()),
            self.quote(value).unwrap_or("…".into()),
        );
        let is_digits = tokens.len() <= 2
            && whole
                .trim_start_matches('-')
                .bytes()
                .all(|digit| digit.is_ascii_digit());
        if is_digits && (wanted_scalar, wanted_width) == (Scalar::Float, 1) {
            let finding = finding.hint(format!("an int never becomes a float by itself; write `{whole}.0`"));
            self.replacing(finding, tokens, &format!("{whole}.0"))
        } else if width > wanted_width {
            let part = &"xyzw"[..wanted_width.into()];
            finding.hint(format!(
                "it has {width} components; take {wanted_width} of them, as with `.{part}`"
            ))
        } else if width == wanted_width || width == 1 && (self.is_glsl() || scalar.converts_to(wanted_scalar)) {
            let cause = if width == wanted_width {
                "a number never changes its type by itself"
            } else {
                "to use it for every component"
            };
            let finding = finding.hint(format!(
                "{cause}{} write `{cast}({quoted})`",
                if width == wanted_width { ";" } else { "," }
            ));
            // A macro in it would be written out.
            let text = self
                .place_of(tokens.clone())
                .map(|place| format!("{cast}({})", self.sources.text(place)));
            text.into_iter()
                .fold(finding, |finding, text| self.replacing(finding, tokens.clone(), &text))
        } else {
            finding.hint(format!("it has {width} of the {wanted_width} components"))
        }
    }

    /// `what` is what the value is for.
    pub(super) fn check_value(&self, value: ExpressionId, wanted: Type, what: &str) -> Option<Finding> {
        let given = self.tree[value].ty;
        if self.spoilt.contains(&value) || self.fits(given, wanted) {
            return None;
        }
        let message = format!("{what} is {}, but this is {}", self.a(wanted), self.a(given));
        Some(self.converting(
            Finding::new("wrong-type", self.tree[value].tokens.clone(), message),
            value,
            wanted,
        ))
    }

    pub(super) fn check_operator(&self, at: usize, left: ExpressionId, right: ExpressionId) -> Option<Finding> {
        let (operator, [one, other]) = (self.code.text(at), [left, right].map(|side| self.tree[side].ty));
        if let Some(finding) = is_assignment(operator).then(|| self.check_target(left)).flatten() {
            return Some(finding);
        } else if operator == "=" {
            return self.check_value(
                right,
                one,
                &self
                    .quote(left)
                    .map_or("the left side".into(), |target| format!("`{target}`")),
            );
        }
        let plain = if is_assignment(operator) {
            &operator[..operator.len() - 1]
        } else {
            operator
        };
        let message = format!("`{operator}` cannot join {} and {}", self.a(one), self.a(other));
        let finding = Finding::new("wrong-operands", at..at + 1, message);
        let (Some((scalar, width)), Some((other_scalar, other_width))) = (one.as_vector(), other.as_vector()) else {
            return is_misfit_product(plain, one, other).then_some(finding);
        };
        let is_float = |scalar: Scalar| scalar.concrete() == Scalar::Float;
        let is_comparison = matches!(plain, "<" | ">" | "<=" | ">=" | "==" | "!=");
        let agree = self.fits(one.with_scalar(scalar), one.with_scalar(other_scalar))
            || self.fits(one.with_scalar(other_scalar), one);
        match plain {
            "," | "<<" | ">>" => None,
            "%" if self.is_glsl() && (is_float(scalar) || is_float(other_scalar)) => {
                Some(self.remainder(at, left, right))
            }
            _ if !agree && (is_float(scalar) || plain != operator) => {
                Some(self.converting(finding, right, other.with_scalar(scalar.concrete())))
            }
            _ if !agree => Some(self.converting(finding, left, one.with_scalar(other_scalar.concrete()))),
            "<" | ">" | "<=" | ">=" if self.is_glsl() && width.max(other_width) > 1 => {
                Some(finding.hint(
                    "it compares numbers; for vectors there are `lessThan` and `greaterThan`, with `all` and `any`",
                ))
            }
            _ if width == other_width => None,
            _ if is_comparison || other_width > 1 && (width > 1 || plain != operator) => Some(finding.hint(format!(
                "one has {width} component{}, and the other {other_width}",
                if width == 1 { "" } else { "s" }
            ))),
            _ => None,
        }
    }

    fn remainder(&self, at: usize, left: ExpressionId, right: ExpressionId) -> Finding {
        let finding = Finding::new("float-remainder", at..at + 1, "`%` takes only whole numbers in GLSL");
        let is_float = |side: ExpressionId| {
            self.tree[side]
                .ty
                .as_vector()
                .is_some_and(|(scalar, _)| scalar == Scalar::Float)
        };
        let written = |side: ExpressionId| {
            self.place_of(self.tree[side].tokens.clone())
                .map(|place| self.sources.text(place))
        };
        match written(left)
            .zip(written(right))
            .filter(|_| is_float(left) && is_float(right))
        {
            Some((x, y)) => {
                let call = if self.code[at].is("%") {
                    format!("mod({x}, {y})")
                } else {
                    format!("{x} = mod({x}, {y})")
                };
                self.replacing(
                    finding.hint(format!("for floats, write `{call}`")),
                    self.tree[left].tokens.start..self.tree[right].tokens.end,
                    &call,
                )
            }
            None => finding.hint("for floats, write `mod(x, y)`"),
        }
    }

    /// An assignment to a constant.
    fn check_target(&self, mut target: ExpressionId) -> Option<Finding> {
        while let ExpressionKind::Member { base, .. } | ExpressionKind::Index { base, .. } = self.tree[target].kind {
            target = base;
        }
        let at = Some(&self.tree[target])
            .filter(|root| matches!(root.kind, ExpressionKind::Name) && !root.ty.is_pointer)?
            .tokens
            .start;
        let name = self.code.text(at);
        let Some(symbol) = self.code.symbol_at(at) else {
            let is_uniform = name.starts_with('i') && !self.code[at].generated;
            let message = format!("`{name}` is read-only; copy it into a variable of your own");
            return is_uniform.then(|| Finding::new("read-only", at..at + 1, message));
        };
        let keyword = symbol
            .name
            .checked_sub(1)
            .filter(|&keyword| !self.is_glsl() && self.code[keyword].is("let"));
        let mut finding = Finding::new("read-only", at..at + 1, format!("`{name}` cannot be changed"));
        finding
            .notes
            .push((format!("`{name}` is declared"), self.code[symbol.name].span));
        match (keyword, symbol.kind) {
            (Some(keyword), _) => Some(self.replacing(
                finding.hint("declare it with `var`, and not with `let`"),
                keyword..keyword + 1,
                "var",
            )),
            (_, SymbolKind::Constant) => Some(finding.hint("it is a constant; copy it into a variable")),
            (_, SymbolKind::Parameter) if !self.is_glsl() => {
                Some(finding.hint(format!("it is a parameter; copy it first, as in `var own = {name};`")))
            }
            _ => None,
        }
    }

    pub(super) fn check_choice(
        &self,
        whole: ExpressionId,
        [condition, accept, reject]: [ExpressionId; 3],
    ) -> Option<Finding> {
        if self.is_glsl() {
            let is_symmetric = self.fits(self.tree[accept].ty, self.tree[reject].ty);
            let branches = || {
                self.check_value(reject, self.tree[accept].ty, "the other branch")
                    .filter(|_| !is_symmetric)
            };
            return self.check_condition(condition).or_else(branches);
        }
        let mark = self.tree[condition].tokens.end;
        let finding = Finding::new("conditional-operator", mark..mark + 1, "WGSL has no `? :`");
        let parts = [reject, accept, condition].map(|part| {
            self.place_of(self.tree[part].tokens.clone())
                .map(|place| self.sources.text(place))
        });
        Some(match parts {
            [Some(reject), Some(accept), Some(condition)] => {
                let call = format!("select({reject}, {accept}, {condition})");
                self.replacing(
                    finding.hint(format!("write `{call}`, in which the false value comes first")),
                    self.tree[whole].tokens.clone(),
                    &call,
                )
            }
            _ => finding.hint("write `select(if_false, if_true, condition)`"),
        })
    }

    fn check_condition(&self, mut condition: ExpressionId) -> Option<Finding> {
        while let ExpressionKind::Parenthesized(inner) = self.tree[condition].kind {
            condition = inner;
        }
        let (given, tokens) = (self.tree[condition].ty, self.tree[condition].tokens.clone());
        let is_bool = given.converts_to(Type::vector(Scalar::Bool, 1));
        match self.tree[condition].kind {
            ExpressionKind::Binary { operator, .. } if self.code[operator].is("=") && !(is_bool && self.is_glsl()) => {
                let finding = Finding::new(
                    "assignment-in-condition",
                    operator..operator + 1,
                    "`=` assigns, and a condition has to compare",
                );
                Some(self.replacing(finding.hint("write `==`"), operator..operator + 1, "=="))
            }
            _ if is_bool || self.spoilt.contains(&condition) => None,
            _ => {
                let finding = Finding::new(
                    "wrong-type",
                    tokens,
                    format!("a condition is a `bool`, but this is {}", self.a(given)),
                );
                Some(match given.as_vector() {
                    Some((Scalar::Bool, _)) => finding.hint("put it into `all()` or `any()`"),
                    Some((_, 1)) => finding.hint("compare it with something"),
                    _ => finding,
                })
            }
        }
    }

    /// The values of declarations, conditions and returns.
    pub(super) fn check_uses_of_values(&mut self) {
        let (code, tree) = (self.code, self.tree);
        for symbol in tree.symbols.iter().filter(|symbol| symbol.declared_type.is_some()) {
            let finding = symbol
                .initializer
                .and_then(|value| self.check_value(value, symbol.ty, &format!("`{}`", code.text(symbol.name))));
            self.findings.extend(finding);
        }
        for &condition in &tree.conditions {
            let Some(finding) = self.check_condition(condition) else {
                continue;
            };
            // What is wrong with the assignment follows from its being one.
            self.findings.retain(|other| {
                finding.code != "assignment-in-condition" || !tree[condition].tokens.contains(&other.tokens.start)
            });
            self.findings.push(finding);
        }
        for statement in &tree.statements {
            let (StatementKind::Return(Some(value)), Some(function)) =
                (&statement.kind, tree.enclosing_function(statement.tokens.start))
            else {
                continue;
            };
            let (name, result) = (code.text(function.name), tree[function.symbol].ty);
            let mut finding = self.check_value(*value, result, &format!("the result of `{name}`"));
            if let Some(finding) = finding.as_mut().filter(|_| result.base == BaseType::Void) {
                finding.message = format!("`{name}` returns nothing, but this is {}", self.a(tree[*value].ty));
            }
            self.findings.extend(finding);
        }
    }
}

/// Whether a matrix and a vector, or two matrices, are multiplied although their sizes do not meet.
fn is_misfit_product(operator: &str, left: Type, right: Type) -> bool {
    let meeting = |ty: Type, is_left: bool| match ty.base {
        _ if ty.array_depth > 0 => None,
        BaseType::Matrix { columns, rows, .. } => Some(if is_left { columns } else { rows }),
        BaseType::Vector { width: width @ 2.., .. } => Some(width),
        _ => None,
    };
    operator == "*"
        && meeting(left, true)
            .zip(meeting(right, false))
            .is_some_and(|(one, other)| one != other)
}
