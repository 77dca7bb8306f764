//! A block of either syntax, and how an override is merged into it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use hcl_edit::expr::Expression;

use super::Location;
use super::reference::NamedValue;
use super::source::SourceFile;

pub type Arguments = BTreeMap<String, Argument>;

/// A whole file is one too, of no kind.
pub struct Section {
    pub kind: String,
    pub labels: Vec<String>,
    pub arguments: Arguments,
    pub blocks: Vec<Section>,
    pub source: Arc<SourceFile>,
    pub span: Range<usize>,
}

/// What could be read of a file.
pub struct Parsed {
    pub file: Section,
    /// The first line that was not read. An argument that was not read has an unknown value.
    pub faulty_line: Option<usize>,
    /// Whether whole blocks or arguments are left out.
    pub is_partial: bool,
}

#[derive(Clone)]
pub struct Argument {
    pub expression: Expression,
    /// Where in the file the spans inside the expression count from; `None` if they do not match the file.
    pub offset: Option<usize>,
    pub source: Arc<SourceFile>,
    /// From the name to the end of the value.
    pub span: Range<usize>,
}

impl Parsed {
    pub fn whole(file: Section) -> Self {
        Self { file, faulty_line: None, is_partial: false }
    }
}

impl Argument {
    /// Where its value starts, after the name.
    pub fn value_location(&self) -> Location {
        let text = self.source.text.get(self.span.clone()).unwrap_or_default();
        let separator = if self.source.is_json() { ':' } else { '=' };
        let value = text.split_once(separator).map_or(text, |(_, value)| value.trim_start());
        self.source.location(self.span.start + text.len() - value.len())
    }

    pub fn location(&self) -> Location {
        self.source.location(self.span.start)
    }

    /// Whether it refers to a variable, or to a local that may.
    pub fn uses_variables(&self) -> bool {
        NamedValue::all_in(&self.expression)
            .iter()
            .any(|it| matches!(it, NamedValue::Variable(_) | NamedValue::Local(_)))
    }

    pub fn is_keyword(&self, keyword: &str) -> bool {
        self.expression.as_variable().is_some_and(|name| name.as_str() == keyword)
    }
}

impl Section {
    pub fn new(kind: &str, labels: Vec<String>, source: &Arc<SourceFile>, span: Range<usize>) -> Self {
        let source = source.clone();
        Self { kind: kind.into(), labels, arguments: Arguments::new(), blocks: Vec::new(), source, span }
    }

    pub fn location(&self) -> Location {
        self.source.location(self.span.start)
    }

    pub fn nested(&self, kind: &str) -> Option<&Self> {
        self.blocks.iter().find(|block| block.produces() == kind)
    }

    /// An argument that may lie in a nested block, as `metadata.0.name` does.
    pub fn argument(&self, path: &str) -> Option<&Argument> {
        match path.split_once(".0.") {
            Some((block, rest)) => self.nested(block)?.argument(rest),
            None => self.arguments.get(path),
        }
    }

    pub fn lifecycle(&self, argument: &str) -> Option<&Argument> {
        self.nested("lifecycle")?.arguments.get(argument)
    }

    /// Its own arguments and those of the blocks inside it.
    pub fn all_arguments(&self) -> Vec<&Argument> {
        self.arguments.values().chain(self.blocks.iter().flat_map(Self::all_arguments)).collect()
    }

    pub fn override_with(&mut self, mut other: Self) {
        if let Some(ours) = self.blocks.iter_mut().find(|block| block.kind == "lifecycle") {
            for theirs in other.blocks.extract_if(.., |block| block.kind == "lifecycle") {
                ours.override_lifecycle(theirs.arguments);
            }
        }
        self.blocks.retain(|block| other.nested(block.produces()).is_none());
        self.blocks.extend(other.blocks);
        self.arguments.extend(other.arguments);
    }

    /// Terraform lets no override take `all` back, and passes over an empty list.
    fn override_lifecycle(&mut self, mut theirs: Arguments) {
        let all = self.arguments.get("ignore_changes").is_some_and(|ours| ours.is_keyword("all"));
        let list = theirs.get("ignore_changes").and_then(|theirs| theirs.expression.as_array());
        if all || list.is_some_and(|list| list.is_empty()) {
            theirs.remove("ignore_changes");
        }
        self.arguments.extend(theirs);
    }

    pub fn produces(&self) -> &str {
        self.labels.first().filter(|_| self.kind == "dynamic").unwrap_or(&self.kind)
    }
}
