//! Macro definition and expansion, by the rules of the C preprocessor.

use std::rc::Rc;

use smol_str::{SmolStr, ToSmolStr};

use super::Preprocessor;
use crate::diagnostic::Result;
use crate::limits;
use crate::syntax::lexer::{Token, TokenKind, tokenize};

pub struct Macro {
    definition: Rc<Definition>,
    /// Its own expansion is being read, in which its name is no macro.
    expanding: bool,
}

struct Definition {
    parameters: Option<Vec<SmolStr>>,
    body: Vec<Token>,
}

/// A token on its way through expansion.
#[derive(Clone)]
struct Item {
    token: Token,
    /// It was met inside the macro of its own name, and stays unexpanded for good.
    frozen: bool,
}

enum Pending {
    Item(Item),
    EndOf(SmolStr),
}

struct Input {
    /// Read before anything else, last one first.
    pending: Vec<Pending>,
    /// Whether the files follow when `pending` runs out.
    then_files: bool,
    in_condition: bool,
    depth: usize,
}

impl Input {
    fn of(items: Vec<Item>, in_condition: bool, depth: usize) -> Self {
        Self {
            pending: items.into_iter().rev().map(Pending::Item).collect(),
            then_files: false,
            in_condition,
            depth,
        }
    }
}

fn fresh(token: Token) -> Item {
    Item { token, frozen: false }
}

fn number(value: usize, like: &Token) -> Item {
    fresh(Token {
        text: value.to_smolstr(),
        kind: TokenKind::Number,
        ..like.clone()
    })
}

impl Preprocessor<'_> {
    pub(super) fn is_defined(&self, name: &str) -> bool {
        self.macros.contains_key(name) || name == "__LINE__"
    }

    pub(super) fn define(&mut self, directive: &Token, rest: &[Token]) -> Result<()> {
        let name = self.macro_name(directive, rest)?;
        let mut definition = Definition {
            parameters: None,
            body: rest[1..].to_vec(),
        };
        if rest.get(1).is_some_and(|open| open.is("(") && !open.after_space) {
            let close = rest.iter().position(|token| token.is(")"));
            let list = close.map(|close| &rest[2..close]).filter(|list| {
                // Browsers allow a comma after the last.
                list.chunks(2)
                    .all(|pair| pair[0].is_word() && pair.get(1).is_none_or(|comma| comma.is(",")))
            });
            let list = list.ok_or_else(|| self.error(name, "a macro's parameters are names between commas"))?;
            definition.parameters = Some(list.iter().step_by(2).map(|word| word.text.clone()).collect());
            definition.body = rest[list.len() + 3..].to_vec();
        } else if let Some(marked) = self
            .marker
            .mark_macro_body(self.files, name, &definition.body, self.language)
        {
            definition.body = marked;
        }
        if let Some(Macro { definition: old, .. }) = self.macros.get(&name.text) {
            let same_body = old
                .body
                .iter()
                .map(|token| &token.text)
                .eq(definition.body.iter().map(|token| &token.text));
            let predefined = old.body.first().is_some_and(|token| token.generated);
            if !(predefined || same_body && old.parameters == definition.parameters) {
                let message = format!(
                    "the macro `{}` is already defined as something else; #undef it first",
                    name.text
                );
                return Err(self.error(name, message));
            }
        }
        self.macros.insert(
            name.text.clone(),
            Macro {
                definition: Rc::new(definition),
                expanding: false,
            },
        );
        Ok(())
    }

    /// After a fault that ends it, it gives the tokens so far.
    pub(super) fn expand_files(&mut self) -> Vec<Token> {
        let mut items = Vec::new();
        if let Err(error) = self.expand_into(
            Input {
                then_files: true,
                ..Input::of(Vec::new(), false, 0)
            },
            &mut items,
        ) {
            self.note(&error);
            self.branches.clear();
        }
        items.into_iter().map(|item| item.token).collect()
    }

    /// In a condition, it also turns `defined NAME` into 0 or 1.
    pub(super) fn expand_tokens(
        &mut self,
        tokens: impl Iterator<Item = Token>,
        in_condition: bool,
    ) -> Result<Vec<Token>> {
        let items = self.expand(Input::of(tokens.map(fresh).collect(), in_condition, 0))?;
        Ok(items.into_iter().map(|item| item.token).collect())
    }

    fn next(&mut self, input: &mut Input) -> Result<Option<Item>> {
        loop {
            match input.pending.pop() {
                Some(Pending::Item(mut item)) => {
                    item.frozen |= self.macros.get(&item.token.text).is_some_and(|known| known.expanding);
                    return Ok(Some(item));
                }
                Some(Pending::EndOf(name)) => self.set_expanding(&name, false),
                None if input.then_files => return Ok(self.next_in_files()?.map(fresh)),
                None => return Ok(None),
            }
        }
    }

    fn next_is(&mut self, input: &mut Input, text: &str) -> Result<bool> {
        match self.next(input)? {
            Some(item) if item.token.is(text) => return Ok(true),
            other => input.pending.extend(other.map(Pending::Item)),
        }
        Ok(false)
    }

    fn set_expanding(&mut self, name: &str, expanding: bool) {
        if let Some(known) = self.macros.get_mut(name) {
            known.expanding = expanding;
        }
    }

    fn expand(&mut self, input: Input) -> Result<Vec<Item>> {
        let mut output = Vec::new();
        self.expand_into(input, &mut output)?;
        Ok(output)
    }

    fn expand_into(&mut self, mut input: Input, output: &mut Vec<Item>) -> Result<()> {
        while let Some(item) = self.next(&mut input)? {
            let name = &item.token;
            let known = if name.is_word() && !item.frozen {
                self.macros.get(&name.text)
            } else {
                None
            };
            let Some(definition) = known.map(|known| Rc::clone(&known.definition)) else {
                output.push(self.built_in(item, &mut input)?);
                continue;
            };
            let arguments = match &definition.parameters {
                None => Vec::new(),
                Some(parameters) if self.next_is(&mut input, "(")? => self.arguments(name, parameters, &mut input)?,
                Some(_) => {
                    output.push(item);
                    continue;
                }
            };
            let replacement = self.substitute(name, &definition, &arguments, &input)?;
            self.set_expanding(&name.text, true);
            input.pending.push(Pending::EndOf(item.token.text));
            input.pending.extend(replacement.into_iter().rev().map(Pending::Item));
        }
        Ok(())
    }

    /// `__LINE__` and `defined`; any other item is returned as it is.
    fn built_in(&mut self, item: Item, input: &mut Input) -> Result<Item> {
        let token = &item.token;
        if token.is("__LINE__") {
            let place = token.expanded_at.unwrap_or(token.span);
            // Finding a line means reading the text up to it.
            self.spend(place.start as usize / 64, place)?;
            return Ok(number(self.files.sources.locate(place).line, token));
        } else if !(input.in_condition && token.is("defined")) {
            return Ok(item);
        }
        let bracketed = self.next_is(input, "(")?;
        match self.next(input)? {
            Some(name) if name.token.is_word() && (!bracketed || self.next_is(input, ")")?) => {
                Ok(number(self.is_defined(&name.token.text).into(), token))
            }
            _ => Err(self.error(token, "write defined(NAME)")),
        }
    }

    fn arguments(&mut self, name: &Token, parameters: &[SmolStr], input: &mut Input) -> Result<Vec<Vec<Item>>> {
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        let earlier_includes = self.output.includes.len();
        loop {
            let Some(item) = self.next(input)? else {
                return Err(self.error(
                    name,
                    format!("the arguments of the macro `{}` have no closing `)`", name.text),
                ));
            };
            self.spend(1, name.span)?;
            match item.token.text.as_str() {
                ")" if depth == 0 => break,
                "," if depth == 0 => arguments.push(std::mem::take(&mut current)),
                text => {
                    depth += i32::from(text == "(") - i32::from(text == ")");
                    current.push(item);
                }
            }
        }
        for include in &mut self.output.includes[earlier_includes..] {
            include.is_in_macro_arguments = true;
        }
        if !(parameters.is_empty() && arguments.is_empty() && current.is_empty()) {
            arguments.push(current);
        }
        let (given, wanted) = (arguments.len(), parameters.len());
        if given != wanted {
            return Err(self.error(
                name,
                format!("the macro `{}` takes {wanted} arguments, not {given}", name.text),
            ));
        } else if input.depth == limits::NESTING {
            return Err(self.error(
                name,
                format!("macro arguments nest past the limit of {}", limits::NESTING),
            ));
        }
        Ok(arguments)
    }

    fn substitute(
        &mut self,
        name: &Token,
        definition: &Definition,
        given: &[Vec<Item>],
        at: &Input,
    ) -> Result<Vec<Item>> {
        let used_at = name.expanded_at.unwrap_or(name.span);
        let mut expanded: Vec<Option<Vec<Item>>> = vec![None; given.len()];
        let mut output: Vec<Item> = Vec::new();
        let mut left_is_empty = true;
        for (index, token) in definition.body.iter().enumerate().filter(|(_, token)| !token.is("##")) {
            let joins_left = index > 0 && definition.body[index - 1].is("##");
            let joins_right = definition.body.get(index + 1).is_some_and(|next| next.is("##"));
            let own;
            let part: &[Item] = match definition.parameters.iter().flatten().position(|name| token.is(name)) {
                Some(argument) if joins_left || joins_right => &given[argument],
                Some(argument) => match &mut expanded[argument] {
                    Some(items) => items,
                    empty => {
                        empty.insert(self.expand(Input::of(given[argument].clone(), at.in_condition, at.depth + 1))?)
                    }
                },
                None => {
                    let place = if token.generated { used_at } else { token.span };
                    // A name in a viewer's macro is one that the user declares.
                    let generated = token.generated && !token.is_word();
                    own = [fresh(Token {
                        span: place,
                        expanded_at: Some(used_at),
                        generated,
                        ..token.clone()
                    })];
                    &own
                }
            };
            self.spend(part.len() + 1, used_at)?;
            match (output.last_mut(), part.split_first()) {
                (Some(left), Some((right, rest))) if joins_left && !left_is_empty => {
                    *left = self.paste(&left.token, &right.token)?;
                    output.extend_from_slice(rest);
                }
                _ => output.extend_from_slice(part),
            }
            left_is_empty = part.is_empty() && (left_is_empty || !joins_left);
        }
        Ok(output)
    }

    fn paste(&mut self, left: &Token, right: &Token) -> Result<Item> {
        let joined = format!("{}{}", left.text, right.text);
        self.fix_parameters([left, right]);
        self.spend(joined.len(), left.span)?;
        self.output.record.pasted_tokens.insert(joined.as_str().into());
        match tokenize(&joined, self.language, left.span.file).as_slice() {
            [one] => Ok(fresh(Token {
                text: one.text.clone(),
                kind: one.kind,
                ..left.clone()
            })),
            _ => Err(self.error(left, format!("## gives `{joined}`, which is not one token"))),
        }
    }
}
