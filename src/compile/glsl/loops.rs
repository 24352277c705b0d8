//! Finds the keyword of each loop in glslang's output, which gives a loop no line of its own.

use std::collections::HashSet;

use crate::project::lexer::Token;
use crate::project::outline::skip;

pub struct Keywords<'a> {
    tokens: &'a [Token],
    claimed: HashSet<usize>,
}

impl<'a> Keywords<'a> {
    pub fn new(tokens: &'a [Token]) -> Self {
        Self { tokens, claimed: HashSet::new() }
    }

    /// The keyword of the next loop, outer loops first, given the first token within it that has code.
    pub fn claim(&mut self, first_code: usize) -> Option<usize> {
        let (tokens, mut found, mut depth) = (self.tokens, None, 0);
        for at in (0..=first_code).rev() {
            depth = (depth + i32::from(tokens[at].is(")")) - i32::from(tokens[at].is("("))).max(0);
            // Loops with no condition, one inside the other, share their first code.
            if self.claimed.contains(&at) || found.is_some() && depth == 0 && (tokens[at].is(";") || tokens[at].is("}"))
            {
                break;
            } else if self.is_keyword(at) {
                found = Some(at);
            }
        }
        self.claimed.extend(found);
        found
    }

    fn is_keyword(&self, at: usize) -> bool {
        let tokens = self.tokens;
        let ends_do =
            || at > 0 && tokens[at - 1].is("}") && tokens.get(skip(tokens, at + 1)).is_some_and(|next| next.is(";"));
        tokens[at].is("for") || tokens[at].is("do") || tokens[at].is("while") && !ends_do()
    }
}
