//! Reads HCL's native syntax.

use std::sync::Arc;

use hcl_edit::structure::{Body, Structure};
use hcl_edit::visit::Visit;
use hcl_edit::{Decorated, Span, Spanned};

use super::section::{Argument, Section};
use super::source::{Literals, Source};

/// Fails with a line number. The parser itself limits the nesting.
pub fn parse(source: &Arc<Source>) -> Result<Section, usize> {
    let body = hcl_edit::parser::parse_body(&source.text).map_err(|error| error.location().line())?;
    let mut index = Index { text: &source.text, literals: Literals::default() };
    let file = fill(Section::new("", Vec::new(), source, 0..source.text.len()), body, &mut index);
    source.literals.get_or_init(|| index.literals);
    Ok(file)
}

fn fill(mut section: Section, body: Body, index: &mut Index) -> Section {
    for structure in body {
        match structure {
            Structure::Attribute(attribute) => {
                index.visit_expr(&attribute.value);
                let span = attribute.span().unwrap_or_default();
                let argument = Argument { expression: attribute.value, source: section.source.clone(), span };
                section.arguments.insert(attribute.key.as_str().into(), argument);
            }
            Structure::Block(block) => {
                let labels = block.labels.iter().map(|label| label.as_str().into()).collect();
                let inner = Section::new(&block.ident, labels, &section.source, block.span().unwrap_or_default());
                section.blocks.push(fill(inner, block.body, index));
            }
        }
    }
    section
}

struct Index<'a> {
    text: &'a str,
    literals: Literals,
}

impl Visit for Index<'_> {
    fn visit_string(&mut self, string: &Decorated<String>) {
        self.literals.add(string.span().unwrap_or_default().start, string);
    }

    fn visit_literal(&mut self, literal: &Spanned<String>) {
        let span = literal.span().unwrap_or_default();
        let mut offset = span.start;
        let Some(heredoc) = self.text.get(span).filter(|text| text.contains('\n')) else {
            return self.literals.add(offset, literal);
        };
        for line in heredoc.split_inclusive('\n') {
            self.literals.add(offset, line);
            offset += line.len();
        }
    }
}
