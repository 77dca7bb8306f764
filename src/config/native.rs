//! Reads HCL's native syntax.

use std::sync::Arc;

use hcl_edit::expr::Expression;
use hcl_edit::structure::{Body, Structure};
use hcl_edit::visit::Visit;
use hcl_edit::{Decorated, Span, Spanned};

use super::literals::Literals;
use super::respell::respelled;
use super::section::{Argument, Parsed, Section};
use super::source::SourceFile;
use super::{salvage, tokens};

/// The parser itself limits the nesting.
pub fn parse(source: &Arc<SourceFile>) -> Parsed {
    let Ok(body) = hcl_edit::parser::parse_body(&source.text) else { return salvage::parse(source) };
    let mut literals = Literals::default();
    let file = fill(Section::new("", Vec::new(), source, 0..source.text.len()), body, &mut literals);
    source.literals.get_or_init(|| literals);
    Parsed::whole(file)
}

/// A value by itself, as `-var` gives one. Line breaks around it do not count.
pub fn parse_value(text: &str) -> Option<Expression> {
    let (tokens, None) = tokens::split(text.trim()) else { return None };
    hcl_edit::parser::parse_expr(&respelled(&tokens)?).ok()
}

/// The expression was parsed from `text`, which starts at `offset` in its file.
pub fn index_literals(expression: &Expression, text: &str, offset: usize, literals: &mut Literals) {
    BlockIndex { text, offset, literals }.visit_expr(expression);
}

fn fill(mut section: Section, body: Body, literals: &mut Literals) -> Section {
    for structure in body {
        match structure {
            Structure::Attribute(attribute) => {
                index_literals(&attribute.value, &section.source.text, 0, literals);
                let span = attribute.span().unwrap_or_default();
                let argument =
                    Argument { expression: attribute.value, offset: Some(0), source: section.source.clone(), span };
                section.arguments.insert(attribute.key.as_str().into(), argument);
            }
            Structure::Block(block) => {
                let labels = block.labels.iter().map(|label| label.as_str().into()).collect();
                let inner = Section::new(&block.ident, labels, &section.source, block.span().unwrap_or_default());
                section.blocks.push(fill(inner, block.body, literals));
            }
        }
    }
    section
}

struct BlockIndex<'a> {
    text: &'a str,
    offset: usize,
    literals: &'a mut Literals,
}

impl Visit for BlockIndex<'_> {
    fn visit_string(&mut self, string: &Decorated<String>) {
        self.literals.add(self.offset + string.span().unwrap_or_default().start, string);
    }

    fn visit_literal(&mut self, literal: &Spanned<String>) {
        let span = literal.span().unwrap_or_default();
        let mut offset = self.offset + span.start;
        let Some(heredoc) = self.text.get(span).filter(|text| text.contains('\n')) else {
            return self.literals.add(offset, literal);
        };
        for line in heredoc.split_inclusive('\n') {
            self.literals.add(offset, line);
            offset += line.len();
        }
    }
}
