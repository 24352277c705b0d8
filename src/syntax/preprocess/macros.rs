//! Defines and expands macros, by the rules of the C preprocessor.

use std::rc::Rc;

use smol_str::{SmolStr, ToSmolStr};

use super::Preprocessor;
use crate::diagnostic::Result;
use crate::limits;
use crate::syntax::lexer::{Token, TokenKind, tokenize};
use crate::syntax::source::SourceSpan;

/// How many bytes of text `__LINE__` may scan for each token that it charges to the preprocessor's budget.
const SCANNED_BYTES_PER_TOKEN: usize = 64;

/// A defined macro.
pub struct Macro {
    definition: Rc<Definition>,
    /// Whether the macro's own expansion is being rescanned. Its name is not expanded again during that time.
    is_expanding: bool,
}

struct Definition {
    /// The parameter names of a function-like macro, or None for an object-like macro.
    parameters: Option<Vec<SmolStr>>,
    body: Vec<Token>,
}

impl Definition {
    /// Whether a macro with this definition may be defined again as `new`. That is allowed if halfshade predefined it,
    /// or if both definitions are the same.
    fn allows_redefinition_as(&self, new: &Self) -> bool {
        let is_predefined = self.body.first().is_some_and(|token| token.generated);
        let old_texts = self.body.iter().map(|token| &token.text);
        let has_same_body = old_texts.eq(new.body.iter().map(|token| &token.text));
        is_predefined || (has_same_body && self.parameters == new.parameters)
    }

    /// Returns the index of the macro parameter that `token` names, if it names one.
    fn parameter_index(&self, token: &Token) -> Option<usize> {
        self.parameters.as_ref()?.iter().position(|name| token.is(name))
    }
}

/// A token during macro expansion.
#[derive(Clone)]
struct MacroToken {
    token: Token,
    /// Whether the token is a macro's name that occurred inside that macro's own expansion. Such a token is never
    /// expanded, which prevents infinite recursion.
    is_blocked: bool,
}

impl MacroToken {
    fn new(token: Token) -> Self {
        Self {
            token,
            is_blocked: false,
        }
    }

    /// Returns an integer literal with `value` that has the source position of the `replaced` token.
    fn number(value: usize, replaced: &Token) -> Self {
        Self::new(Token {
            text: value.to_smolstr(),
            kind: TokenKind::Number,
            ..replaced.clone()
        })
    }
}

/// An entry on the stack of input that is waiting to be scanned for macros.
enum Pending {
    Token(MacroToken),
    /// The end of the expansion of the macro with this name.
    EndOfExpansion(SmolStr),
}

/// The input of one run of macro expansion.
struct ExpansionInput {
    /// A stack of input whose last entry is read next. The expansion of each macro is pushed here to be rescanned.
    pending: Vec<Pending>,
    /// Whether reading continues in the source files when `pending` is empty.
    continues_in_files: bool,
    /// Whether this is the condition of an `#if`, in which `defined` is an operator.
    is_condition: bool,
    /// The number of macro arguments that this input is nested in.
    depth: usize,
}

impl ExpansionInput {
    /// Returns an input that consists only of `tokens`.
    fn from_tokens(tokens: impl DoubleEndedIterator<Item = MacroToken>, is_condition: bool, depth: usize) -> Self {
        Self {
            pending: tokens.rev().map(Pending::Token).collect(),
            continues_in_files: false,
            is_condition,
            depth,
        }
    }
}

impl Preprocessor<'_> {
    /// Whether `name` is a defined macro, or the built-in `__LINE__`.
    pub(super) fn is_defined(&self, name: &str) -> bool {
        self.macros.contains_key(name) || name == "__LINE__"
    }

    /// Defines a macro from the `arguments` of a `#define`: its name, any parameter list, and its body. Fails if they
    /// are malformed, or if the macro already has a different definition. `directive` is where a missing name is
    /// reported.
    pub(super) fn define(&mut self, directive: &Token, arguments: &[Token]) -> Result<()> {
        let name = self.expect_macro_name(directive, arguments)?;
        let after_name = &arguments[1..];
        let is_function_like = after_name.first().is_some_and(|open| open.is("(") && !open.after_space);
        let definition = if is_function_like {
            parse_function_like_macro(after_name)
                .ok_or_else(|| self.error(name, "a macro's parameters must be names separated by commas"))?
        } else {
            let marked_body = self.marker.mark_macro_body(self.files, name, after_name, self.language);
            Definition {
                parameters: None,
                body: marked_body.unwrap_or_else(|| after_name.to_vec()),
            }
        };

        if let Some(old) = self.macros.get(&name.text)
            && !old.definition.allows_redefinition_as(&definition)
        {
            let message = format!(
                "the macro `{}` is already defined as something else; #undef it first",
                name.text
            );
            return Err(self.error(name, message));
        }
        let new_macro = Macro {
            definition: Rc::new(definition),
            is_expanding: false,
        };
        self.macros.insert(name.text.clone(), new_macro);
        Ok(())
    }

    /// Reads all the source files, and returns their active tokens with macros expanded. If an error ends the
    /// expansion, it is recorded and the tokens so far are returned.
    pub(super) fn expand_files(&mut self) -> Vec<Token> {
        let input = ExpansionInput {
            pending: Vec::new(),
            continues_in_files: true,
            is_condition: false,
            depth: 0,
        };
        let mut output = Vec::new();
        if let Err(error) = self.expand_into(input, &mut output) {
            self.record_error(&error);
            // The rest of the code was not read, so an open `#if` is not an error of its own.
            self.conditionals.clear();
        }
        output.into_iter().map(|expanded| expanded.token).collect()
    }

    /// Returns `tokens` with their macros expanded.
    pub(super) fn expand_tokens(&mut self, tokens: &[Token]) -> Result<Vec<Token>> {
        self.expand_line(tokens, false)
    }

    /// Returns the `condition` of an `#if` with its macros expanded, and with each `defined NAME` replaced by 0 or 1.
    pub(super) fn expand_condition(&mut self, condition: &[Token]) -> Result<Vec<Token>> {
        self.expand_line(condition, true)
    }

    /// Expands the macros in `tokens` without reading further in the source files. `defined` is evaluated if
    /// `is_condition`.
    fn expand_line(&mut self, tokens: &[Token], is_condition: bool) -> Result<Vec<Token>> {
        let input = ExpansionInput::from_tokens(tokens.iter().cloned().map(MacroToken::new), is_condition, 0);
        let mut output = Vec::new();
        self.expand_into(input, &mut output)?;
        Ok(output.into_iter().map(|expanded| expanded.token).collect())
    }

    /// Returns the next token of `input` without expanding it, or None at its end. A macro's name is blocked if it is
    /// read inside that macro's own expansion.
    fn next_input_token(&mut self, input: &mut ExpansionInput) -> Result<Option<MacroToken>> {
        loop {
            match input.pending.pop() {
                Some(Pending::Token(mut next)) => {
                    let named_macro = self.macros.get(&next.token.text);
                    next.is_blocked |= named_macro.is_some_and(|named| named.is_expanding);
                    return Ok(Some(next));
                }
                Some(Pending::EndOfExpansion(name)) => self.set_expanding(&name, false),
                None if input.continues_in_files => return Ok(self.next_source_token()?.map(MacroToken::new)),
                None => return Ok(None),
            }
        }
    }

    /// Consumes the next token of `input` if it is `text`, and returns whether it was.
    fn eat_input_token(&mut self, input: &mut ExpansionInput, text: &str) -> Result<bool> {
        let Some(next) = self.next_input_token(input)? else {
            return Ok(false);
        };
        if next.token.is(text) {
            return Ok(true);
        }
        input.pending.push(Pending::Token(next));
        Ok(false)
    }

    /// Marks the start or the end of the expansion of the macro `name`, if that macro is still defined.
    fn set_expanding(&mut self, name: &str, is_expanding: bool) {
        if let Some(named_macro) = self.macros.get_mut(name) {
            named_macro.is_expanding = is_expanding;
        }
    }

    /// Expands all macros in `input`, and appends the result to `output`. The replacement of each macro is pushed back
    /// onto the input, so that it is scanned again for further macros.
    fn expand_into(&mut self, mut input: ExpansionInput, output: &mut Vec<MacroToken>) -> Result<()> {
        while let Some(next) = self.next_input_token(&mut input)? {
            let Some(definition) = self.definition_to_expand(&next) else {
                output.push(self.expand_built_in(next, &mut input)?);
                continue;
            };
            let name = &next.token;
            let mut arguments = Vec::new();
            if let Some(parameters) = &definition.parameters {
                // The name of a function-like macro is an ordinary word unless arguments follow.
                if !self.eat_input_token(&mut input, "(")? {
                    output.push(next);
                    continue;
                }
                arguments = self.read_arguments(name, parameters.len(), &mut input)?;
            }

            let replacement = self.substitute(name, &definition, &arguments, &input)?;
            self.set_expanding(&name.text, true);
            input.pending.push(Pending::EndOfExpansion(next.token.text));
            input.pending.extend(replacement.into_iter().rev().map(Pending::Token));
        }
        Ok(())
    }

    /// Returns the definition of the macro that `name` invokes, or None if it is not a macro's name or is blocked.
    fn definition_to_expand(&self, name: &MacroToken) -> Option<Rc<Definition>> {
        if !name.token.is_word() || name.is_blocked {
            return None;
        }
        Some(Rc::clone(&self.macros.get(&name.token.text)?.definition))
    }

    /// Replaces `__LINE__` with the line number. In a condition, it also replaces `defined NAME` or `defined(NAME)`
    /// with 0 or 1, reading the name from `input`. Any other token is returned unchanged.
    fn expand_built_in(&mut self, current: MacroToken, input: &mut ExpansionInput) -> Result<MacroToken> {
        let token = &current.token;
        if token.is("__LINE__") {
            let span = token.call_site();
            // Finding the line number scans all the text before it.
            self.spend_tokens(span.start as usize / SCANNED_BYTES_PER_TOKEN, span)?;
            return Ok(MacroToken::number(self.files.sources.locate(span).line, token));
        }
        if !(input.is_condition && token.is("defined")) {
            return Ok(current);
        }

        let has_parentheses = self.eat_input_token(input, "(")?;
        if let Some(name) = self.next_input_token(input)?
            && name.token.is_word()
            && (!has_parentheses || self.eat_input_token(input, ")")?)
        {
            return Ok(MacroToken::number(self.is_defined(&name.token.text).into(), token));
        }
        Err(self.error(token, "write defined(NAME)"))
    }

    /// Reads the arguments of an invocation of the macro `name` from `input`, up to the closing `)`. The `(` has been
    /// consumed. Returns them unexpanded. Fails unless there are `expected_count` of them.
    fn read_arguments(
        &mut self,
        name: &Token,
        expected_count: usize,
        input: &mut ExpansionInput,
    ) -> Result<Vec<Vec<MacroToken>>> {
        let earlier_include_count = self.output.includes.len();
        let mut arguments = Vec::new();
        let mut current = Vec::new();
        let mut open_parentheses = 0;
        loop {
            let Some(next) = self.next_input_token(input)? else {
                let message = format!("the arguments of the macro `{}` have no closing `)`", name.text);
                return Err(self.error(name, message));
            };
            self.spend_tokens(1, name.span)?;
            match next.token.text.as_str() {
                ")" if open_parentheses == 0 => break,
                "," if open_parentheses == 0 => {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                "(" => open_parentheses += 1,
                ")" => open_parentheses -= 1,
                _ => {}
            }
            current.push(next);
        }
        for include in &mut self.output.includes[earlier_include_count..] {
            include.is_in_macro_arguments = true;
        }

        // `f()` has one empty argument, unless the macro has no parameters.
        let has_no_arguments = expected_count == 0 && arguments.is_empty() && current.is_empty();
        if !has_no_arguments {
            arguments.push(current);
        }
        let count = arguments.len();
        if count != expected_count {
            let message = format!(
                "the macro `{}` takes {expected_count} arguments, not {count}",
                name.text
            );
            return Err(self.error(name, message));
        }
        if input.depth == limits::NESTING {
            let message = format!("macro arguments nest past the limit of {}", limits::NESTING);
            return Err(self.error(name, message));
        }
        Ok(arguments)
    }

    /// Returns the body of the macro invoked at `name`, with `arguments` in place of its parameters and with `##`
    /// applied. As in C, an argument is macro-expanded first, unless it is an operand of `##`. `input` contains the
    /// invocation.
    fn substitute(
        &mut self,
        name: &Token,
        definition: &Definition,
        arguments: &[Vec<MacroToken>],
        input: &ExpansionInput,
    ) -> Result<Vec<MacroToken>> {
        let call_site = name.call_site();
        let body = &definition.body;
        // Each argument is expanded at most once, on its first use.
        let mut expanded_arguments: Vec<Option<Vec<MacroToken>>> = vec![None; arguments.len()];
        let mut output: Vec<MacroToken> = Vec::new();
        let mut is_left_operand_empty = true;

        for (index, token) in body.iter().enumerate().filter(|(_, token)| !token.is("##")) {
            let follows_paste = index > 0 && body[index - 1].is("##");
            let precedes_paste = body.get(index + 1).is_some_and(|next| next.is("##"));
            let body_token;
            let replacement: &[MacroToken] = match definition.parameter_index(token) {
                Some(parameter) if follows_paste || precedes_paste => &arguments[parameter],
                Some(parameter) => match &mut expanded_arguments[parameter] {
                    Some(expanded) => expanded,
                    slot => slot.insert(self.expand_argument(&arguments[parameter], input)?),
                },
                None => {
                    body_token = [instantiate_body_token(token, call_site)];
                    &body_token
                }
            };
            self.spend_tokens(replacement.len() + 1, call_site)?;

            if follows_paste
                && !is_left_operand_empty
                && let Some(left) = output.last_mut()
                && let Some((right, rest)) = replacement.split_first()
            {
                *left = self.paste(&left.token, &right.token)?;
                output.extend_from_slice(rest);
            } else {
                output.extend_from_slice(replacement);
            }
            is_left_operand_empty = replacement.is_empty() && (is_left_operand_empty || !follows_paste);
        }
        Ok(output)
    }

    /// Returns one `argument` of a macro invocation with its own macros expanded. `outer` contains the invocation.
    fn expand_argument(&mut self, argument: &[MacroToken], outer: &ExpansionInput) -> Result<Vec<MacroToken>> {
        let input = ExpansionInput::from_tokens(argument.iter().cloned(), outer.is_condition, outer.depth + 1);
        let mut output = Vec::new();
        self.expand_into(input, &mut output)?;
        Ok(output)
    }

    /// Applies the `##` operator, which joins two tokens into one. Fails if their joined text is not a single token.
    fn paste(&mut self, left: &Token, right: &Token) -> Result<MacroToken> {
        let joined = format!("{}{}", left.text, right.text);
        self.require_constant_parameters([left, right]);
        self.spend_tokens(joined.len(), left.span)?;
        self.output.record.pasted_tokens.insert(joined.as_str().into());
        match tokenize(&joined, self.language, left.span.file).as_slice() {
            [pasted] => Ok(MacroToken::new(Token {
                text: pasted.text.clone(),
                kind: pasted.kind,
                ..left.clone()
            })),
            _ => Err(self.error(left, format!("## gives `{joined}`, which is not one token"))),
        }
    }
}

/// Parses the definition of a function-like macro from the `(` after its name. Returns None if the parameter list is
/// not closed, or is not a list of names separated by commas. A trailing comma is allowed, as it is in browsers.
fn parse_function_like_macro(tokens: &[Token]) -> Option<Definition> {
    let close = tokens.iter().position(|token| token.is(")"))?;
    let mut parameters = Vec::new();
    for name_and_comma in tokens[1..close].chunks(2) {
        let name = &name_and_comma[0];
        if !name.is_word() || name_and_comma.get(1).is_some_and(|comma| !comma.is(",")) {
            return None;
        }
        parameters.push(name.text.clone());
    }
    Some(Definition {
        parameters: Some(parameters),
        body: tokens[close + 1..].to_vec(),
    })
}

/// Returns a copy of a `token` in a macro's body, for the expansion of the invocation at `call_site`. A predefined
/// macro has no source text, so its tokens get the span of the invocation.
fn instantiate_body_token(token: &Token, call_site: SourceSpan) -> MacroToken {
    MacroToken::new(Token {
        span: if token.generated { call_site } else { token.span },
        expanded_at: Some(call_site),
        // A name in a predefined macro refers to something that the user declares.
        generated: token.generated && !token.is_word(),
        ..token.clone()
    })
}
