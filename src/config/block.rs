//! What one instance's block says.

use std::collections::VecDeque;
use std::sync::{Arc, PoisonError};
use std::{fmt, ptr};

use hcl::Value;

use super::evaluate::Evaluator;
use super::feeds::{self, Feed};
use super::scope::Scope;
use super::section::{Argument, Section};
use super::typed::FeedingSpans;
use super::{Edit, Location, ignore, value};
use crate::state::Address;

pub struct Block<'a> {
    pub(super) scope: Scope<'a>,
    pub(super) section: &'a Section,
}

/// An argument that says which version of something is meant, as in `secret = "db"` beside `version = 1`.
pub struct Pin {
    /// `None` where it is computed.
    pub value: Option<String>,
    /// What it is a version of: a value or, where that is computed, the expression.
    pub subject: String,
    pub at: Location,
}

impl Block<'_> {
    pub fn location(&self) -> Location {
        self.section.location()
    }

    /// Whether both have the same text, and ignore the same. An override file changes only the latter.
    pub fn is_spelled_like(&self, other: &Self) -> bool {
        let [own, other] = [self, other].map(|Block { section, .. }| {
            let list = section.lifecycle("ignore_changes").map(|list| list.source.text.get(list.span.clone()));
            (section.source.text.get(section.span.clone()), list)
        });
        own == other
    }

    /// Whether it is present, as an argument or a nested block, and not a literal null.
    pub fn sets(&self, argument: &str) -> bool {
        let found = self.section.argument(argument);
        found.map_or_else(|| self.section.nested(argument).is_some(), |found| !found.expression.is_null())
    }

    /// Whether it is absent or comes to null, as far as the files show: a `-var` may still give it a value.
    pub fn is_null(&self, argument: &str) -> bool {
        !self.sets(argument) || self.evaluate(argument).is_some_and(|value| value.is_null())
    }

    pub fn ignores(&self, argument: &str) -> bool {
        ignore::ignores(self.section, argument)
    }

    /// The entry of `ignore_changes` that covers a path such as `app_settings.DB`, as it is spelled.
    pub fn ignoring(&self, path: &str) -> Option<String> {
        ignore::covering(self.section, path)
    }

    /// A string with a mark in the place of each part that is computed. It may be a secret.
    pub fn known_parts(&self, argument: &str) -> Option<String> {
        self.evaluate(argument)?.as_str().map(str::to_owned)
    }

    fn evaluate(&self, argument: &str) -> Option<Arc<Value>> {
        Some(Evaluator::new(self.scope.config).value(&(self.scope.clone(), self.section.argument(argument)?)))
    }

    /// A string, number or bool as text, and where it is finally typed. It may be a secret.
    pub fn value_of(&self, argument: &str) -> Option<(String, Location)> {
        let definition = (self.scope.clone(), self.section.argument(argument)?);
        let mut evaluator = Evaluator::new(self.scope.config);
        Some((value::text(&evaluator.value(&definition))?, evaluator.origin(definition)))
    }

    /// Whether the argument is one plain string, here or at the end of plain references.
    pub fn is_typed_whole(&self, argument: &str) -> bool {
        let definition = self.section.argument(argument).map(|argument| (self.scope.clone(), argument));
        definition.is_some_and(|it| Evaluator::new(self.scope.config).typed_at(it).expression.is_str())
    }

    /// An argument as text, where `resolve` gives the attributes of other instances. It may be a secret.
    ///
    /// Where `resolve` has no answer, an argument of that name in the other instance's block is taken.
    pub fn text_of(&self, argument: &str, resolve: &dyn Fn(&Address, &str) -> Option<String>) -> Option<String> {
        let definition = (self.scope.clone(), self.section.argument(argument)?);
        let resolve = |address: &Address, attribute: &str| resolve(address, attribute).map(Value::from);
        value::text(&Evaluator::resolving(self.scope.config, &resolve).value(&definition))
    }

    /// The texts that an argument passes on unchanged: itself, or those in what it gives to `jsonencode`.
    ///
    /// A part that is computed has a mark in its place. They may be secrets.
    pub fn texts_in(&self, argument: &str, resolve: &dyn Fn(&Address, &str) -> Option<String>) -> Vec<String> {
        let Some(argument) = self.section.argument(argument) else { return Vec::new() };
        let resolve = |address: &Address, attribute: &str| resolve(address, attribute).map(Value::from);
        value::strings_in(
            &Evaluator::resolving(self.scope.config, &resolve).before_encoding((self.scope.clone(), argument)),
        )
    }

    /// One entry of an argument that is a map, with `resolve` as for `text_of`. The outer `None` is "not known". It may be a secret.
    pub fn entry_of(
        &self,
        argument: &str,
        key: &str,
        resolve: &dyn Fn(&Address, &str) -> Option<String>,
    ) -> Option<Option<String>> {
        let definition = (self.scope.clone(), self.section.argument(argument)?);
        let resolve = |address: &Address, attribute: &str| resolve(address, attribute).map(Value::from);
        let map = Evaluator::resolving(self.scope.config, &resolve).value(&definition);
        match value::entries(&map)?.get(key) {
            Some(entry) => value::text(entry).map(Some),
            None => Some(None),
        }
    }

    /// The root module's variables that an argument or a nested block is made from, each with its texts where the
    /// files give them. Those may be secrets.
    pub fn variables_in(&self, argument: &str) -> Vec<(String, Option<Vec<String>>)> {
        let nested = self.section.blocks.iter().filter(|block| block.produces() == argument);
        let arguments = self.section.arguments.get(argument).into_iter().chain(nested.flat_map(Section::all_arguments));
        let with_texts = |name: String| {
            let definition = Scope::of(self.scope.config, &[]).and_then(|root| root.variable(&name));
            let given = definition.map(|definition| Evaluator::new(self.scope.config).value(&definition));
            (name, given.filter(|given| value::is_wholly_known(given)).map(|given| value::strings_in(&given)))
        };
        feeds::root_variables(&self.scope, arguments.collect()).into_iter().map(with_texts).collect()
    }

    pub(super) fn reached_from(&self, argument: &str) -> Vec<&Argument> {
        self.feeds_of(argument).into_iter().map(|feed| feed.argument).collect()
    }

    /// The nearest literal that holds `needle`, in the block or in what it uses of locals, variables and outputs.
    pub fn hard_codes(&self, needle: &str) -> Option<Location> {
        self.feeding().locate(needle)
    }

    /// The same, in just what one argument is computed from.
    pub fn hard_codes_in(&self, argument: &str, needle: &str) -> Option<Location> {
        FeedingSpans::of(self.feeds_of(argument)).locate(needle)
    }

    /// The same, where `needle` follows an interpolation whose text is wanted.
    pub fn appends(&self, needle: &str, is_wanted: impl Fn(&str) -> bool) -> Option<Location> {
        self.feeding().find(needle).find_map(|(source, offset)| {
            let (before, after) = source.around(offset);
            let (_, expression) = before.strip_suffix('}').filter(|_| after.starts_with(needle))?.rsplit_once("${")?;
            is_wanted(expression.trim()).then(|| source.location(offset))
        })
    }

    /// Each argument of this name in a nested block, with the nearest one beside or around it that is among `subjects`.
    pub fn pins(&self, name: &str, subjects: &[&str]) -> Vec<Pin> {
        let mut evaluator = Evaluator::new(self.scope.config);
        let mut waiting: VecDeque<_> = self.section.blocks.iter().map(|section| (section, None)).collect();
        let mut pins = Vec::new();
        while let Some((section, around)) = waiting.pop_front() {
            let subject = subjects.iter().find_map(|name| section.arguments.get(*name)).or(around);
            waiting.extend(section.blocks.iter().map(|inner| (inner, subject)));
            if let Some((argument, subject)) = section.arguments.get(name).zip(subject) {
                let mut text = |argument| value::text(&evaluator.value(&(self.scope.clone(), argument)));
                pins.push(Pin {
                    value: text(argument),
                    subject: text(subject).unwrap_or_else(|| subject.expression.to_string().trim().to_owned()),
                    at: evaluator.origin((self.scope.clone(), argument)),
                });
            }
        }
        pins
    }

    fn feeds_of(&self, argument: &str) -> Vec<Feed<'_>> {
        feeds::of(&self.scope, Vec::from_iter(self.section.argument(argument)))
    }

    /// One instance can hold thousands of references, and each of them asks.
    pub(super) fn feeding(&self) -> Arc<FeedingSpans> {
        let known = || self.scope.config.feeding.lock().unwrap_or_else(PoisonError::into_inner);
        let instance = (self.scope.path.clone(), self.scope.key.clone(), ptr::from_ref(self.section).addr());
        if let Some(spans) = known().get(&instance) {
            return spans.clone();
        }
        let spans = Arc::new(FeedingSpans::of(feeds::of(&self.scope, self.section.all_arguments())));
        known().insert(instance, spans.clone());
        spans
    }

    /// What makes Terraform ignore these arguments, where it does not yet. In an installed module only its own switch can.
    pub fn edits_to_ignore(&self, arguments: &[&str]) -> Vec<Edit> {
        let missing: Vec<_> = arguments.iter().copied().filter(|argument| !self.ignores(argument)).collect();
        match &missing[..] {
            [] => Vec::new(),
            _ if self.location().installed => {
                self.switch_to_ignore(&missing).map(|switch| switch.edits).unwrap_or_default()
            }
            _ => vec![ignore::edit(self.scope.module, self.section, &missing.join(", "))],
        }
    }
}

impl fmt::Debug for Block<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Block({})", self.location())
    }
}
