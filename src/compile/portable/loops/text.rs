//! Builds loops from the sections that naga has written.
//!
//! naga writes one statement a line and no comments. The only text that a shader contributes is identifiers, and naga
//! renames those that are keywords, so no shader can forge or hide a line that is matched here.

use super::Sections;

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

/// Rewrites the GLSL that naga wrote for a module that [`super::split`] has prepared.
pub fn assemble(glsl: &str) -> String {
    let nodes = parse(&mut glsl.lines().map(str::trim).peekable());
    let nodes = Assembler::default().rewrite(nodes);
    let mut text = String::with_capacity(glsl.len());
    print(&nodes, 0, &mut text);
    text
}

/// Reads up to the line that closes the current block.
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
    flag_count: usize,
}

impl Assembler {
    /// Rewrites inner blocks first.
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

    /// Returns the loop, after the statements that it needs before it.
    fn build_loop(&mut self, sections: Sections<Vec<Node>>) -> Vec<Node> {
        let mut before = Vec::new();
        let mut step = sections.step;
        let mut header = ENDLESS_LOOP.to_owned();
        let mut footer = "}".to_owned();
        if let Some(test) = Test::of(sections.inline_test) {
            header = format!("while({}) {{", test.into_expression(&mut before));
        } else if let Some(Test { mut head, condition }) = Test::of(sections.entry_test) {
            let flag = self.declare_flag(&mut before);
            head.push(Node::Line(format!("{flag} = {condition};")));
            before.push(block("{", head.clone(), "}"));
            step.extend(head);
            header = format!("while({flag}) {{");
        } else if let Some(Test { condition, .. }) = Test::of(sections.exit_test) {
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

    /// Declares a variable for a loop's condition, and returns its name. The name is free, because naga appends `_` to each
    /// of the shader's names that ends in a digit.
    fn declare_flag(&mut self, declarations: &mut Vec<Node>) -> String {
        self.flag_count += 1;
        let name = format!("hs_repeat{}", self.flag_count);
        declarations.push(Node::Line(format!("bool {name} = true;")));
        name
    }
}

/// Takes the sections out of a loop. Returns None for a loop in naga's own form, which starts with an `if`.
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
    /// Returns None for an empty section.
    fn of(mut section: Vec<Node>) -> Option<Self> {
        let Node::Block { header, .. } = section.pop()? else {
            return None;
        };
        let condition = header.strip_prefix("if (")?.strip_suffix(") {")?;
        Some(Self {
            head: section,
            condition: condition.into(),
        })
    }

    /// Joins the statements and the condition with commas. Their temporaries are declared in `declarations`.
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

/// naga writes a `switch` that has only one body as `do { } while(false)`, which ANGLE takes for a discontinuous loop.
/// This is a `switch` again. It has a second, unreachable case, because naga's reason is that FXC mistranslates a lone one.
fn single_case_switch(mut body: Vec<Node>) -> Node {
    let exit = Node::Line("break;".into());
    body.push(exit.clone());
    let cases = vec![block("case 1: {", vec![exit], "}"), block("default: {", body, "}")];
    block("switch(0) {", cases, "}")
}
