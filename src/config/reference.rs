//! The named values that an expression can start from.

use hcl_edit::expr::{Expression, Traversal, TraversalOperator};
use hcl_edit::visit::{self, Visit};

use crate::state::Mode;

#[derive(Clone)]
pub enum NamedValue {
    Variable(String),
    Local(String),
    /// `each.key` or `count.index`.
    Key,
    EachValue,
    Workspace,
    /// A whole resource or data source, as in `for_each = aws_secretsmanager_secret.all`.
    Resource {
        mode: Mode,
        type_name: String,
        name: String,
    },
    Argument {
        mode: Mode,
        type_name: String,
        name: String,
        key: Option<Box<Expression>>,
        argument: String,
    },
    Output {
        call: String,
        key: Option<Box<Expression>>,
        name: String,
    },
}

impl NamedValue {
    /// The reference that a traversal starts with, and how many of its operators that takes.
    pub fn starting(traversal: &Traversal) -> Option<(Self, usize)> {
        let operator = |at: usize| traversal.operators.get(at).map(|operator| operator.value());
        let name = |at| match operator(at)? {
            TraversalOperator::GetAttr(name) => Some(name.as_str()),
            TraversalOperator::Index(key) => key.as_str(),
            _ => None,
        };
        let (mode, type_name, at) = match (traversal.expr.as_variable()?.as_str(), name(0)?) {
            ("var", name) => return Some((Self::Variable(name.into()), 1)),
            ("local", name) => return Some((Self::Local(name.into()), 1)),
            ("each", "key") | ("count", "index") => return Some((Self::Key, 1)),
            ("each", "value") => return Some((Self::EachValue, 1)),
            ("terraform" | "tofu", "workspace") => return Some((Self::Workspace, 1)),
            ("data", type_name) => (Mode::Data, type_name, 1),
            (type_name, _) => (Mode::Managed, type_name, 0),
        };
        let key = match operator(at + 1) {
            None => {
                return Some((Self::Resource { mode, type_name: type_name.into(), name: name(at)?.into() }, at + 1));
            }
            Some(TraversalOperator::Index(key)) => Some(Box::new(key.clone())),
            Some(TraversalOperator::LegacyIndex(index)) => Some(Box::new(Expression::from(*index.value()))),
            Some(_) => None,
        };
        let last = at + 1 + usize::from(key.is_some());
        let (name, argument) = (name(at)?.into(), name(last)?.into());
        let reference = match (mode, type_name) {
            (Mode::Managed, "module") => Self::Output { call: name, key, name: argument },
            _ => Self::Argument { mode, type_name: type_name.into(), name, key, argument },
        };
        Some((reference, last + 1))
    }

    /// The reference that is the whole expression, as in `var.x` and `"${var.x}"`.
    pub fn plain(expression: &Expression) -> Option<Self> {
        match expression {
            Expression::Parenthesis(inner) => Self::plain(inner.inner()),
            Expression::StringTemplate(template) => {
                Self::plain(&template.as_single_element()?.as_interpolation()?.expr)
            }
            Expression::Traversal(traversal) => {
                Self::starting(traversal).filter(|(_, used)| *used == traversal.operators.len()).map(|(found, _)| found)
            }
            _ => None,
        }
    }

    pub fn all_in(expression: &Expression) -> Vec<Self> {
        struct Found(Vec<NamedValue>);
        impl Visit for Found {
            fn visit_traversal(&mut self, traversal: &Traversal) {
                self.0.extend(NamedValue::starting(traversal).map(|(reference, _)| reference));
                visit::visit_traversal(self, traversal);
            }
        }
        let mut found = Found(Vec::new());
        found.visit_expr(expression);
        found.0
    }
}
