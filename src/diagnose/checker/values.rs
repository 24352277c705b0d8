//! Reports values of the wrong type in operators, assignments, initializers, conditions and return statements.

use super::Checker;
use crate::diagnose::finding::Finding;
use crate::syntax::tree::{ExpressionId, ExpressionKind, StatementKind, SymbolKind};
use crate::syntax::types::{BaseType, Scalar, Type};
use crate::syntax::{is_assignment, is_comparison};

const ASSIGNMENT_IN_CONDITION: &str = "assignment-in-condition";

impl Checker<'_> {
    /// Checks the binary operator or assignment at token position `at`, whose operands are `left` and `right`.
    pub(super) fn check_binary(&self, at: usize, left: ExpressionId, right: ExpressionId) -> Option<Finding> {
        let operator = self.code.text(at);
        if is_assignment(operator)
            && let Some(finding) = self.check_assignment_target(left)
        {
            return Some(finding);
        }
        if operator != "=" {
            return self.check_operand_types(at, left, right);
        }
        let subject = match self.quote(left) {
            Some(target) => format!("`{target}`"),
            None => "the left side".into(),
        };
        self.check_value_type(right, self.tree[left].ty, &subject)
    }

    /// Checks that the operands of the operator at token position `at` have compatible component types and sizes. The
    /// operator may be a compound assignment such as `*=`, but not `=`.
    fn check_operand_types(&self, at: usize, left: ExpressionId, right: ExpressionId) -> Option<Finding> {
        let written_operator = self.code.text(at);
        let is_compound_assignment = is_assignment(written_operator);
        let operator = if is_compound_assignment {
            &written_operator[..written_operator.len() - 1]
        } else {
            written_operator
        };
        if matches!(operator, "," | "<<" | ">>") {
            return None;
        }

        let left_type = self.tree[left].ty;
        let right_type = self.tree[right].ty;
        let message = format!(
            "`{written_operator}` cannot be applied to {} and {}",
            self.type_with_article(left_type),
            self.type_with_article(right_type)
        );
        let finding = Finding::new("wrong-operands", at..at + 1, message);
        let (Some((left_scalar, left_width)), Some((right_scalar, right_width))) =
            (left_type.as_vector(), right_type.as_vector())
        else {
            let is_invalid = operator == "*" && has_mismatched_inner_dimensions(left_type, right_type);
            return is_invalid.then_some(finding);
        };

        let is_left_float = left_scalar.concrete() == Scalar::Float;
        let is_right_float = right_scalar.concrete() == Scalar::Float;
        if operator == "%" && self.is_glsl() && (is_left_float || is_right_float) {
            return Some(self.describe_float_remainder(at, left, right));
        }

        let left_with_right_scalar = left_type.with_scalar(right_scalar);
        let scalars_agree = self.is_assignable(left_type, left_with_right_scalar)
            || self.is_assignable(left_with_right_scalar, left_type);
        if !scalars_agree {
            // The hint converts towards float, and never converts the target of an assignment.
            return Some(if is_left_float || is_compound_assignment {
                self.suggest_conversion(finding, right, right_type.with_scalar(left_scalar.concrete()))
            } else {
                self.suggest_conversion(finding, left, left_type.with_scalar(right_scalar.concrete()))
            });
        }

        if matches!(operator, "<" | ">" | "<=" | ">=") && self.is_glsl() && left_width.max(right_width) > 1 {
            return Some(finding.hint(
                "this operator compares scalars; for vectors, use `lessThan` or `greaterThan` with `all` or `any`",
            ));
        }
        // Arithmetic applies a scalar to each component of a vector, unless the scalar is the target of an assignment.
        let broadcasts_scalar =
            !is_comparison(operator) && (right_width == 1 || (left_width == 1 && !is_compound_assignment));
        if left_width == right_width || broadcasts_scalar {
            return None;
        }
        let noun = if left_width == 1 { "component" } else { "components" };
        Some(finding.hint(format!(
            "the left operand has {left_width} {noun}, but the right operand has {right_width}"
        )))
    }

    /// Returns the error for GLSL's `%` or `%=`, at token position `at`, with a float operand. If both operands are
    /// floats, it has a fix that calls `mod` instead.
    fn describe_float_remainder(&self, at: usize, left: ExpressionId, right: ExpressionId) -> Finding {
        let finding = Finding::new("float-remainder", at..at + 1, "`%` takes only integers in GLSL");
        let is_float = |operand: ExpressionId| matches!(self.tree[operand].ty.as_vector(), Some((Scalar::Float, _)));
        if is_float(left)
            && is_float(right)
            && let Some(x) = self.source_text(left)
            && let Some(y) = self.source_text(right)
        {
            let call = if self.code[at].is("%") {
                format!("mod({x}, {y})")
            } else {
                format!("{x} = mod({x}, {y})")
            };
            let tokens = self.tree[left].tokens.start..self.tree[right].tokens.end;
            return self.with_replacement(finding.hint(format!("for floats, write `{call}`")), tokens, &call);
        }
        finding.hint("for floats, write `mod(x, y)`")
    }

    /// Returns an error if the `target` of an assignment is read-only, or is a member or element of something
    /// read-only: a built-in uniform, a constant, a WGSL `let` or a WGSL parameter.
    fn check_assignment_target(&self, mut target: ExpressionId) -> Option<Finding> {
        while let ExpressionKind::Member { base, .. } | ExpressionKind::Index { base, .. } = self.tree[target].kind {
            target = base;
        }
        let root = &self.tree[target];
        if !matches!(root.kind, ExpressionKind::Name) || root.ty.is_pointer {
            return None;
        }
        let at = root.tokens.start;
        let name = self.code.text(at);
        let Some(symbol) = self.code.symbol_at(at) else {
            let is_uniform = name.starts_with('i') && !self.code[at].generated;
            let message = format!("`{name}` is read-only; copy it into a variable of your own");
            return is_uniform.then_some(Finding::new("read-only", at..at + 1, message));
        };

        let finding = Finding::new("read-only", at..at + 1, format!("`{name}` cannot be changed"))
            .note_declaration(name, self.code[symbol.name].span);
        if !self.is_glsl()
            && let Some(keyword) = symbol.name.checked_sub(1)
            && self.code[keyword].is("let")
        {
            let finding = finding.hint("declare it with `var` instead of `let`");
            return Some(self.with_replacement(finding, keyword..keyword + 1, "var"));
        }
        match symbol.kind {
            SymbolKind::Constant => Some(finding.hint("it is a constant; copy it into a variable")),
            SymbolKind::Parameter if !self.is_glsl() => {
                Some(finding.hint(format!("it is a parameter; copy it first, as in `var copy = {name};`")))
            }
            _ => None,
        }
    }

    /// Checks the expression `ternary`, which is `condition ? accept : reject`. In GLSL the condition must be a `bool`
    /// and the branches must have the same type. WGSL has no such operator, so there it is always an error that
    /// suggests `select`.
    pub(super) fn check_ternary(
        &self,
        ternary: ExpressionId,
        condition: ExpressionId,
        accept: ExpressionId,
        reject: ExpressionId,
    ) -> Option<Finding> {
        if self.is_glsl() {
            if let Some(finding) = self.check_condition(condition) {
                return Some(finding);
            }
            if self.is_assignable(self.tree[accept].ty, self.tree[reject].ty) {
                return None;
            }
            return self.check_value_type(reject, self.tree[accept].ty, "the other branch");
        }

        let question_mark = self.tree[condition].tokens.end;
        let tokens = question_mark..question_mark + 1;
        let finding = Finding::new("conditional-operator", tokens, "WGSL has no `? :`");
        if let Some(if_false) = self.source_text(reject)
            && let Some(if_true) = self.source_text(accept)
            && let Some(test) = self.source_text(condition)
        {
            let call = format!("select({if_false}, {if_true}, {test})");
            let finding = finding.hint(format!("write `{call}`, in which the false value comes first"));
            return Some(self.with_replacement(finding, self.tree[ternary].tokens.clone(), &call));
        }
        Some(finding.hint("write `select(if_false, if_true, condition)`"))
    }

    /// Returns an error if `condition` is not a `bool`, or is an assignment with `=` where `==` was meant. GLSL allows
    /// the assignment of a `bool` in a condition.
    fn check_condition(&self, mut condition: ExpressionId) -> Option<Finding> {
        while let ExpressionKind::Parenthesized(inner) = self.tree[condition].kind {
            condition = inner;
        }
        let expression = &self.tree[condition];
        let is_bool = expression.ty.converts_to(Type::vector(Scalar::Bool, 1));

        if let ExpressionKind::Binary { operator, .. } = expression.kind
            && self.code[operator].is("=")
            && !(is_bool && self.is_glsl())
        {
            let message = "`=` is an assignment, but a condition needs a comparison";
            let finding = Finding::new(ASSIGNMENT_IN_CONDITION, operator..operator + 1, message).hint("write `==`");
            return Some(self.with_replacement(finding, operator..operator + 1, "=="));
        }
        if is_bool || self.poisoned_expressions.contains(&condition) {
            return None;
        }

        let given = self.type_with_article(expression.ty);
        let message = format!("a condition must be a `bool`, but this is {given}");
        let finding = Finding::new("wrong-type", expression.tokens.clone(), message);
        Some(match expression.ty.as_vector() {
            Some((Scalar::Bool, _)) => finding.hint("wrap it in `all()` or `any()`"),
            Some((_, 1)) => finding.hint("compare it with another value"),
            _ => finding,
        })
    }

    /// Reports each initializer whose type differs from the declared type of its variable or constant.
    pub(super) fn check_initializers(&mut self) {
        for symbol in &self.tree.symbols {
            if symbol.declared_type.is_some()
                && let Some(initializer) = symbol.initializer
                && let subject = format!("`{}`", self.code.text(symbol.name))
                && let Some(finding) = self.check_value_type(initializer, symbol.ty, &subject)
            {
                self.findings.push(finding);
            }
        }
    }

    /// Reports the errors in the conditions of all `if` statements and loops.
    pub(super) fn check_conditions(&mut self) {
        let tree = self.tree;
        for &condition in &tree.conditions {
            let Some(finding) = self.check_condition(condition) else {
                continue;
            };
            // Any other error in an unintended assignment is only a consequence of its being an assignment.
            if finding.code == ASSIGNMENT_IN_CONDITION {
                self.findings
                    .retain(|other| !tree[condition].tokens.contains(&other.tokens.start));
            }
            self.findings.push(finding);
        }
    }

    /// Reports each `return` statement whose value does not have the return type of its function.
    pub(super) fn check_returns(&mut self) {
        let tree = self.tree;
        for statement in &tree.statements {
            let StatementKind::Return(Some(value)) = statement.kind else {
                continue;
            };
            let Some(function) = tree.enclosing_function(statement.tokens.start) else {
                continue;
            };
            let name = self.code.text(function.name);
            let return_type = tree[function.symbol].ty;
            let Some(mut finding) = self.check_value_type(value, return_type, &format!("the result of `{name}`"))
            else {
                continue;
            };
            if return_type.base == BaseType::Void {
                let given = self.type_with_article(tree[value].ty);
                finding.message = format!("`{name}` returns nothing, but this is {given}");
            }
            self.findings.push(finding);
        }
    }
}

/// Whether `left * right` is an invalid product of matrices or vectors, because the columns of `left` do not match the
/// rows of `right`. A vector counts as a row on the left and as a column on the right. For any other operand the result
/// is false.
fn has_mismatched_inner_dimensions(left: Type, right: Type) -> bool {
    if left.array_depth > 0 || right.array_depth > 0 {
        return false;
    }
    let left_columns = match left.base {
        BaseType::Matrix { columns, .. } => columns,
        BaseType::Vector { width, .. } if width > 1 => width,
        _ => return false,
    };
    let right_rows = match right.base {
        BaseType::Matrix { rows, .. } => rows,
        BaseType::Vector { width, .. } if width > 1 => width,
        _ => return false,
    };
    left_columns != right_rows
}
