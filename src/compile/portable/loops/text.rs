//! Builds loops from the sections that naga has written.
//!
//! naga writes one statement a line and no comments. The only text that a shader contributes is identifiers, and naga
//! renames those that are keywords, so no shader can forge or hide a line that is matched here.

use super::sections::Sections;

const INDENT: &str = "    ";
const ENDLESS_LOOP: &str = "while(true) {";
const DO_LOOP: &str = "do {";

/// A statement or declaration, with no indentation.
#[derive(Clone)]
enum Node {
    Line(String),
    Block {
        /// The line that ends in the opening brace.
        header: String,
        children: Vec<Node>,
        /// The line that starts with the closing brace. None if that is `} else {`, which is the next block's header.
        footer: Option<String>,
    },
}

/// The statements that compute a loop's condition, and the condition.
struct Test {
    head: Vec<Node>,
    condition: String,
}

/// Turns the loop sections in naga's GLSL back into `while` and `do` loops that have real conditions. The module must
/// have been prepared by [`super::split`].
pub fn assemble(glsl: &str) -> String {
    let nodes = parse(&mut glsl.lines().map(str::trim).peekable());
    let nodes = Assembler::default().rewrite(nodes);
    let mut text = String::with_capacity(glsl.len());
    print(&nodes, 0, &mut text);
    text
}

/// Parses trimmed lines of GLSL into a tree of blocks. It stops before the line that closes the current block.
fn parse<'a>(lines: &mut std::iter::Peekable<impl Iterator<Item = &'a str>>) -> Vec<Node> {
    let mut nodes = Vec::new();
    let mut expects_else = false;
    while let Some(line) = lines.next_if(|line| expects_else || !line.starts_with('}')) {
        if line.ends_with('{') {
            let children = parse(lines);
            let footer = lines.next_if(|line| !line.ends_with('{'));
            expects_else = footer.is_none();
            nodes.push(Node::Block {
                header: line.into(),
                children,
                footer: footer.map(String::from),
            });
        } else {
            nodes.push(Node::Line(line.into()));
        }
    }
    nodes
}

/// Appends `nodes` to `text` as lines of GLSL, indented by `depth` levels.
fn print(nodes: &[Node], depth: usize, text: &mut String) {
    let print_line = |line: &str, text: &mut String| {
        text.push_str(&INDENT.repeat(depth));
        text.push_str(line);
        text.push('\n');
    };
    for node in nodes {
        match node {
            Node::Line(line) => print_line(line, text),
            Node::Block {
                header,
                children,
                footer,
            } => {
                print_line(header, text);
                print(children, depth + 1, text);
                if let Some(footer) = footer {
                    print_line(footer, text);
                }
            }
        }
    }
}

fn block(header: &str, children: Vec<Node>, footer: &str) -> Node {
    Node::Block {
        header: header.into(),
        children,
        footer: Some(footer.into()),
    }
}

#[derive(Default)]
struct Assembler {
    /// How many condition variables have been declared, which is used to name the next one.
    flag_count: usize,
}

impl Assembler {
    /// Replaces each split loop in `nodes` with a real loop, and each `do { } while(false)` of naga's with a `switch`.
    /// Inner blocks are rewritten first.
    fn rewrite(&mut self, nodes: Vec<Node>) -> Vec<Node> {
        let mut rewritten = Vec::with_capacity(nodes.len());
        for mut node in nodes {
            if let Node::Block { header, children, .. } = &mut node {
                *children = self.rewrite(std::mem::take(children));
                if header == DO_LOOP {
                    rewritten.push(single_case_switch(std::mem::take(children)));
                    continue;
                }
                if header == ENDLESS_LOOP
                    && let Some(sections) = take_sections(children)
                {
                    rewritten.extend(self.build_loop(sections));
                    continue;
                }
            }
            rewritten.push(node);
        }
        rewritten
    }

    /// Builds a loop from its sections, and returns it preceded by any declarations that it needs.
    ///
    /// An inline test becomes the condition of a `while`. An entry test is evaluated into a variable before the loop
    /// and after each step. An exit test becomes a `do` loop. The step goes at the end of the body and before each
    /// `continue`.
    fn build_loop(&mut self, sections: Sections<Vec<Node>>) -> Vec<Node> {
        let mut before = Vec::new();
        let mut step = sections.step;
        let mut header = ENDLESS_LOOP.to_owned();
        let mut footer = "}".to_owned();
        if let Some(test) = Test::from_section(sections.inline_test) {
            header = format!("while({}) {{", test.into_expression(&mut before));
        } else if let Some(Test { mut head, condition }) = Test::from_section(sections.entry_test) {
            let flag = self.declare_flag(&mut before);
            head.push(Node::Line(format!("{flag} = {condition};")));
            before.push(block("{", head.clone(), "}"));
            step.extend(head);
            header = format!("while({flag}) {{");
        } else if let Some(Test { condition, .. }) = Test::from_section(sections.exit_test) {
            let flag = self.declare_flag(&mut before);
            step.push(Node::Line(format!("{flag} = !({condition});")));
            header = DO_LOOP.into();
            footer = format!("}} while({flag});");
        }

        let mut body = sections.body;
        if !step.is_empty() {
            step_before_each_continue(&mut body, &step);
        }
        body.extend(step);
        before.push(block(&header, body, &footer));
        before
    }

    /// Declares a variable for a loop's condition, and returns its name. The name is free, because naga appends `_` to
    /// each of the shader's names that ends in a digit.
    fn declare_flag(&mut self, declarations: &mut Vec<Node>) -> String {
        self.flag_count += 1;
        let name = format!("hs_repeat{}", self.flag_count);
        declarations.push(Node::Line(format!("bool {name} = true;")));
        name
    }
}

/// Takes the five section blocks out of the body of a split loop. Returns None for a loop in naga's own form, which
/// starts with an `if`.
fn take_sections(children: &mut Vec<Node>) -> Option<Sections<Vec<Node>>> {
    let mut sections = Vec::new();
    for child in children {
        match child {
            Node::Block { header, children, .. } if header == "{" => sections.push(std::mem::take(children)),
            _ => return None,
        }
    }
    sections.try_into().ok().map(Sections::from_array)
}

impl Test {
    /// Reads a loop's test from its section, which ends with an empty `if` on the condition. Returns None if the
    /// section is empty.
    fn from_section(mut section: Vec<Node>) -> Option<Self> {
        let Node::Block { header, .. } = section.pop()? else {
            return None;
        };
        let condition = header.strip_prefix("if (")?.strip_suffix(") {")?;
        Some(Self {
            head: section,
            condition: condition.into(),
        })
    }

    /// Joins the test's assignments and its condition into one comma expression. A declaration cannot be part of an
    /// expression, so for a line such as `float x = y;`, `float x;` is appended to `declarations`.
    fn into_expression(self, declarations: &mut Vec<Node>) -> String {
        let mut operands = Vec::new();
        for node in &self.head {
            let Node::Line(line) = node else {
                unreachable!("an inline test has only assignments");
            };
            let mut assignment = line.trim_end_matches(';');
            if let Some((ty, rest)) = assignment.split_once(' ')
                && let Some((name, _)) = rest.split_once(" = ")
                && is_identifier(ty)
                && is_identifier(name)
            {
                declarations.push(Node::Line(format!("{ty} {name};")));
                assignment = rest;
            }
            operands.push(assignment);
        }
        operands.push(&self.condition);
        operands.join(", ")
    }
}

fn is_identifier(text: &str) -> bool {
    text.chars()
        .all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

/// Puts a copy of `step` before each `continue` in `body` that is not an inner loop's.
fn step_before_each_continue(body: &mut Vec<Node>, step: &[Node]) {
    for mut node in std::mem::take(body) {
        match &mut node {
            Node::Line(line) if line == "continue;" => body.push(block("{", step.to_vec(), "}")),
            Node::Line(_) => {}
            Node::Block { header, .. } if header == DO_LOOP || header.starts_with("while(") => {}
            Node::Block { children, .. } => step_before_each_continue(children, step),
        }
        body.push(node);
    }
}

/// Returns a `switch` that always runs `body`.
///
/// naga writes a `switch` that has only one body as `do { } while(false)`, which ANGLE treats as a discontinuous loop.
/// naga does that because FXC mistranslates a lone case, so this `switch` has a second, unreachable one.
fn single_case_switch(mut body: Vec<Node>) -> Node {
    let exit = Node::Line("break;".into());
    body.push(exit.clone());
    let cases = vec![block("case 1: {", vec![exit], "}"), block("default: {", body, "}")];
    block("switch(0) {", cases, "}")
}
