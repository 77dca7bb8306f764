//! The values of the root module's variables, with Terraform's precedence.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use hcl_edit::expr::{Expression, ObjectKey};
use hcl_edit::parser::parse_expr;

use super::evaluate::Evaluator;
use super::literals::Literals;
use super::scope::Scope;
use super::section::{Argument, Arguments, Section};
use super::source::SourceFile;
use super::value::{UNKNOWN, is_wholly_known};
use super::{Assignment, Config, lower, native};

type JsonValues = serde_json::Map<String, serde_json::Value>;

/// What sets variables from outside the configuration's folder.
#[derive(Clone, Default)]
pub struct Variables {
    /// The text of each `TF_VAR_NAME`, by its name. It may be a secret.
    pub environment: BTreeMap<String, String>,
    /// They overrule the environment and the automatic files.
    pub assignments: Vec<Assignment>,
}

#[derive(Clone, Default)]
pub struct RootValues {
    /// What has the last word on each variable.
    pub given: Arguments,
    /// Files that count only if `-var-file` names them.
    pub optional: Vec<Arguments>,
    /// The files in effect, in order.
    pub files: Vec<PathBuf>,
}

impl RootValues {
    /// Gives a variable a value that no optional file casts doubt on.
    pub fn decide(&mut self, name: &str, value: Argument) {
        self.given.insert(name.into(), value);
        self.optional.iter_mut().for_each(|file| drop(file.remove(name)));
    }
}

impl Config {
    /// The automatic and the named variable files, in the order in which Terraform reads them.
    pub fn variable_files(&self) -> Vec<PathBuf> {
        self.root_values.files.clone()
    }

    /// Whether there is a file that would set a variable, if `-var-file` named it.
    pub fn has_optional_variable_files(&self) -> bool {
        self.root_values.optional.iter().any(|file| !file.is_empty())
    }

    /// A plan does not keep such a variable's value. Its JSON shows the default, also where another value was given.
    fn is_ephemeral(&self, variable: &str) -> bool {
        let flag = || self.module(&[])?.variables.get(variable)?.arguments.get("ephemeral");
        flag().is_some_and(|flag| flag.expression.as_bool() != Some(false))
    }

    /// For a plan whose command line is not known: it may have set any ephemeral variable.
    pub fn without_ephemeral_defaults(&self) -> Self {
        let mut root_values = self.root_values.clone();
        let declared = self.module(&[]).into_iter().flat_map(|root| root.variables.keys());
        for name in declared.filter(|name| self.is_ephemeral(name)) {
            root_values.given.entry(name.clone()).or_insert_with(|| unknown(format!("the plan's variable {name}")));
        }
        Self { root_values, ..self.unevaluated() }
    }

    /// These values, and the default of each other root variable. `None` if a default cannot be worked out.
    pub fn with_defaults(&self, mut values: JsonValues) -> Option<JsonValues> {
        let (root, mut evaluator) = (Scope::of(self, &[])?, Evaluator::new(self));
        for name in root.module.variables.keys() {
            if let Some(default) = root.default(name).filter(|_| !values.contains_key(name)) {
                let value = Some(evaluator.value(&default)).filter(|value| is_wholly_known(value))?;
                values.insert(name.clone(), serde_json::to_value(&*value).ok()?);
            }
        }
        Some(values)
    }

    /// The same configuration with these values, such as a plan's, in the place of whatever else sets them.
    ///
    /// Each entry is a root variable's name and its bare value.
    pub fn with_real_variables(&self, values: &JsonValues) -> Self {
        let (mut root_values, mut sources) = (self.root_values.clone(), self.sources.clone());
        let (root, mut evaluator) = (Scope::of(self, &[]), Evaluator::new(self));
        for (name, value) in values.iter().filter(|(name, _)| !self.is_ephemeral(name)) {
            let expression = from_json(value);
            let real = lower::evaluate(&expression, |_, _| None);
            // Where the guess was right, it also says on which line the value is typed.
            let guess = root.as_ref().and_then(|root| root.variable(name));
            let argument = match guess.filter(|guess| *evaluator.value(guess) == real) {
                Some((_, argument)) => argument.clone(),
                None => {
                    let argument = outside_files(format!("the plan's variable {name}"), &value.to_string(), expression);
                    sources.push(argument.source.clone());
                    argument
                }
            };
            root_values.decide(name, argument);
        }
        Self { root_values, sources, ..self.unevaluated() }
    }
}

/// Terraform takes the text as it is for a string, a number, a bool or no type, and as an expression for all else.
pub fn from_text(origin: String, text: &str, declaration: &Section) -> Argument {
    let is_plain = |kind: &Argument| ["string", "number", "bool"].iter().any(|plain| kind.is_keyword(plain));
    let expression = match declaration.arguments.get("type").is_none_or(is_plain) {
        true => text.into(),
        false => native::parse_value(text).unwrap_or_else(|| UNKNOWN.into()),
    };
    outside_files(origin, text, expression)
}

/// What a variable file that was not read gives each variable.
pub fn unknown(origin: String) -> Argument {
    outside_files(origin, "", UNKNOWN.into())
}

fn outside_files(origin: String, text: &str, expression: Expression) -> Argument {
    let source = SourceFile::without_lines(origin);
    let mut literals = Literals::default();
    literals.add(0, text);
    source.literals.get_or_init(|| literals);
    Argument { expression, offset: None, source: Arc::new(source), span: 0..1 }
}

fn from_json(value: &serde_json::Value) -> Expression {
    match value {
        serde_json::Value::String(text) => text.as_str().into(),
        serde_json::Value::Array(items) => items.iter().map(from_json).collect(),
        serde_json::Value::Object(members) => {
            members.iter().map(|(key, value)| (ObjectKey::Expression(key.as_str().into()), from_json(value))).collect()
        }
        scalar => parse_expr(&scalar.to_string()).unwrap_or_else(|_| UNKNOWN.into()),
    }
}

impl fmt::Debug for Variables {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.environment.keys()).entries(&self.assignments).finish()
    }
}
