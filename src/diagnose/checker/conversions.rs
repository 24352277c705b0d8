//! Checks a value against the type that is expected of it, and suggests how to convert it.

use super::Checker;
use crate::diagnose::finding::Finding;
use crate::syntax::tree::ExpressionId;
use crate::syntax::types::{Scalar, Type};

/// The most tokens of an expression that a message quotes.
const MAX_QUOTED_TOKENS: usize = 16;

impl Checker<'_> {
    /// Whether a value of type `given` can be used without a cast where `expected` is required. In desktop GLSL this
    /// includes the implicit conversions from integers to `float` and `uint`.
    pub(super) fn is_assignable(&self, given: Type, expected: Type) -> bool {
        if given.converts_to(expected) {
            return true;
        }
        let is_integer = matches!(given.as_vector(), Some((Scalar::Int | Scalar::Uint, _)));
        self.converts_ints
            && is_integer
            && [Scalar::Float, Scalar::Uint]
                .into_iter()
                .any(|scalar| given.with_scalar(scalar).converts_to(expected))
    }

    /// Returns the text of `expression` with its macros expanded, unless it is too long to quote in a message.
    pub(super) fn quote(&self, expression: ExpressionId) -> Option<String> {
        let tokens = self.tree[expression].tokens.clone();
        if tokens.len() > MAX_QUOTED_TOKENS {
            return None;
        }
        Some(self.code.spaced_text(tokens))
    }

    /// Returns an error if `value` does not have the `expected` type and has no other error. `subject` names what needs
    /// that type, such as "the result of `f`".
    pub(super) fn check_value_type(&self, value: ExpressionId, expected: Type, subject: &str) -> Option<Finding> {
        let given = self.tree[value].ty;
        if self.poisoned_expressions.contains(&value) || self.is_assignable(given, expected) {
            return None;
        }
        let message = format!(
            "{subject} is {}, but this is {}",
            self.type_with_article(expected),
            self.type_with_article(given)
        );
        let finding = Finding::new("wrong-type", self.tree[value].tokens.clone(), message);
        Some(self.suggest_conversion(finding, value, expected))
    }

    /// Adds a hint to `finding` that says how to convert `value` to the `expected` type: by adding `.0` to a literal,
    /// with a swizzle, or with a constructor. The first and the last get a quick fix. Only scalars and vectors get a
    /// hint.
    pub(super) fn suggest_conversion(&self, finding: Finding, value: ExpressionId, expected: Type) -> Finding {
        let Some((scalar, width)) = self.tree[value].ty.as_vector() else {
            return finding;
        };
        let Some((expected_scalar, expected_width)) = expected.as_vector() else {
            return finding;
        };
        let tokens = self.tree[value].tokens.clone();

        let text = self.code.spaced_text(tokens.clone());
        let is_integer_literal =
            tokens.len() <= 2 && text.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit());
        if is_integer_literal && expected_scalar == Scalar::Float && expected_width == 1 {
            let hint = format!("an int is not implicitly converted to a float; write `{text}.0`");
            return self.with_replacement(finding.hint(hint), tokens, &format!("{text}.0"));
        }
        if width > expected_width {
            let swizzle = &"xyzw"[..expected_width.into()];
            return finding.hint(format!(
                "this value has {width} components; select {expected_width} with a swizzle such as `.{swizzle}`"
            ));
        }
        // WGSL fills a vector only from a scalar of its own component type.
        let can_fill_vector = width == 1 && (self.is_glsl() || scalar.converts_to(expected_scalar));
        if width < expected_width && !can_fill_vector {
            return finding.hint(format!(
                "this value has only {width} of the {expected_width} components"
            ));
        }

        let constructor = self.code.type_name(expected);
        let quoted = self.quote(value).unwrap_or("…".into());
        let finding = finding.hint(if width == expected_width {
            format!("numeric types are not implicitly converted; write `{constructor}({quoted})`")
        } else {
            format!("to use this value for every component, write `{constructor}({quoted})`")
        });
        // The fix wraps the source text, because `quoted` has its macros expanded.
        match self.source_text(value) {
            Some(source) => self.with_replacement(finding, tokens, &format!("{constructor}({source})")),
            None => finding,
        }
    }
}
