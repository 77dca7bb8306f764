//! Reads a file that the HCL library refuses as a whole, one argument at a time.

use std::sync::Arc;

use hcl_edit::expr::Expression;
use hcl_edit::parser::parse_expr;

use super::literals::Literals;
use super::native::index_literals;
use super::respell::respelled;
use super::section::{Argument, Parsed, Section};
use super::source::SourceFile;
use super::tokens::{self, Token, TokenKind, span};
use super::value::UNKNOWN;

const DEPTH_LIMIT: usize = 64;

/// Their arguments are addresses and keywords, for which an unknown value cannot stand.
const WITHOUT_VALUES: [&str; 3] = ["moved", "import", "lifecycle"];

pub fn parse(source: &Arc<SourceFile>) -> Parsed {
    let (mut tokens, broken_at) = tokens::split(&source.text);
    if broken_at.is_some() {
        tokens.truncate(tokens.iter().rposition(|it| it.kind == TokenKind::LineEnd && it.depth == 0).unwrap_or(0));
    }
    let mut reader = Reader { source, literals: Literals::default(), fault: None };
    let mut file = Section::new("", Vec::new(), source, 0..source.text.len());
    let mut is_partial = broken_at.is_some();
    for statement in statements(&tokens) {
        if reader.add(statement, &mut file).is_none() {
            is_partial = true;
        }
    }
    source.literals.get_or_init(|| reader.literals);
    Parsed { file, faulty_line: reader.fault.or(broken_at).map(|offset| source.location(offset).line), is_partial }
}

/// The arguments and blocks of a body, without the comments before and after each.
fn statements<'a>(body: &'a [Token<'a>]) -> impl Iterator<Item = &'a [Token<'a>]> {
    let depth = body.first().map_or(0, |token| token.depth);
    body.split(move |token| token.kind == TokenKind::LineEnd && token.depth == depth)
        .map(trimmed)
        .filter(|it| !it.is_empty())
}

fn trimmed<'a>(tokens: &'a [Token<'a>]) -> &'a [Token<'a>] {
    let counts = |token: &Token| token.kind != TokenKind::Ignored;
    let ends = tokens.iter().position(counts).zip(tokens.iter().rposition(counts));
    ends.map_or(&[], |(first, last)| &tokens[first..=last])
}

struct Reader<'a> {
    source: &'a Arc<SourceFile>,
    literals: Literals,
    /// The offset of the first thing that was not read.
    fault: Option<usize>,
}

impl Reader<'_> {
    /// A block with a statement that is not understood is left out whole, as that statement could be its `count`.
    fn add(&mut self, statement: &[Token], section: &mut Section) -> Option<()> {
        let added = self.statement(statement, section);
        if added.is_none() {
            self.fault.get_or_insert(span(statement).start);
        }
        added
    }

    fn statement(&mut self, statement: &[Token], section: &mut Section) -> Option<()> {
        let (name, rest) = statement.split_first().filter(|(name, _)| name.kind == TokenKind::Word)?;
        let rest = trimmed(rest);
        if !rest.first()?.is("=") {
            section.blocks.push(self.block(name, rest)?);
            return Some(());
        }
        let (expression, offset) = self.expression(trimmed(&rest[1..])).or_else(|| {
            self.fault.get_or_insert(name.start);
            (!WITHOUT_VALUES.contains(&&*section.kind)).then(|| (UNKNOWN.into(), None))
        })?;
        let argument = Argument { expression, offset, source: self.source.clone(), span: span(statement) };
        section.arguments.insert(name.text.into(), argument).is_none().then_some(())
    }

    fn block(&mut self, name: &Token, rest: &[Token]) -> Option<Section> {
        let (head, body) = rest.split_at(rest.iter().position(|token| token.is("{"))?);
        let (close, body) = body[1..].split_last().filter(|_| name.depth < DEPTH_LIMIT)?;
        let is_label = |token: &&Token| matches!(token.kind, TokenKind::Word | TokenKind::Text);
        let is_plain = head.iter().all(|token| is_label(&token) || token.is("\"") || token.kind == TokenKind::Ignored);
        if !is_plain || body.iter().any(|token| token.depth == name.depth) {
            return None;
        }
        let labels = head.iter().filter(is_label).map(|label| label.text.into()).collect();
        let mut block = Section::new(name.text, labels, self.source, name.start..close.end());
        statements(body).try_for_each(|statement| self.add(statement, &mut block))?;
        Some(block)
    }

    /// With the offset that its spans count from, unless it had to be respelled.
    fn expression(&mut self, tokens: &[Token]) -> Option<(Expression, Option<usize>)> {
        let span = span(tokens);
        let text = &self.source.text[span.clone()];
        if let Ok(expression) = parse_expr(text) {
            index_literals(&expression, text, span.start, &mut self.literals);
            return Some((expression, Some(span.start)));
        }
        for literal in tokens.iter().filter(|token| token.kind == TokenKind::Text) {
            self.literals.add(literal.start, literal.text);
        }
        Some((parse_expr(&respelled(tokens)?).ok()?, None))
    }
}
