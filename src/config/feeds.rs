//! The parts of the configuration that a value is made from. Of `local.names.mount`, only that one entry counts.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;
use std::ptr;
use std::sync::{Arc, MutexGuard, PoisonError};

use foldhash::{HashMap, HashSet};
use hcl_edit::Span;
use hcl_edit::expr::{Expression, FuncCall, Object, ObjectKey, Traversal, TraversalOperator};
use hcl_edit::visit::{self, Visit};

use super::evaluate::Evaluator;
use super::reference::NamedValue;
use super::scope::{Definition, Scope};
use super::section::Argument;
use super::{json, value};
use crate::state::Key;

/// A module that calls itself has no deepest output.
const DEPTH_LIMIT: usize = 32;
/// References in a circle can lead to ever new members. Past this many steps, each value counts whole.
const STEP_LIMIT: usize = 100_000;

pub struct Feed<'a> {
    pub argument: &'a Argument,
    /// Where its literals may stand.
    pub span: Range<usize>,
    /// Only a part of it is used, and tfmend cannot tell which.
    pub is_partly_used: bool,
}

/// Every instance of a block asks about the same expressions, so this is kept by their place in memory.
#[derive(Default)]
pub struct KnownExpressions {
    readings: HashMap<usize, Arc<[ValueReading]>>,
    /// `None` where a key is computed.
    positions: HashMap<usize, Option<Arc<HashMap<String, usize>>>>,
}

/// A named value, and the operators after it, as in `local.pins[var.env]`.
struct ValueReading {
    value: NamedValue,
    operators: Vec<TraversalOperator>,
}

/// One step into a map or a list.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Member {
    pub name: String,
    pub index: Option<usize>,
}

struct FeedSearch<'a> {
    evaluator: Evaluator<'a>,
    /// Each with the members that are wanted of it, and whether it is only partly used.
    waiting: VecDeque<(Definition<'a>, Vec<Member>, bool)>,
    /// Of the definition that is being searched.
    is_partly_used: bool,
    found: Vec<Feed<'a>>,
    root_variables: BTreeSet<String>,
}

/// These arguments, and then what they use of locals, variables and outputs. Nearest first.
pub fn of<'a>(scope: &Scope<'a>, arguments: Vec<&'a Argument>) -> Vec<Feed<'a>> {
    searched(scope, arguments).found
}

/// The root module's variables among those.
pub fn root_variables<'a>(scope: &Scope<'a>, arguments: Vec<&'a Argument>) -> BTreeSet<String> {
    searched(scope, arguments).root_variables
}

fn searched<'a>(scope: &Scope<'a>, mut arguments: Vec<&'a Argument>) -> FeedSearch<'a> {
    arguments.sort_by_key(|argument| argument.span.start);
    let waiting = arguments.into_iter().map(|argument| ((scope.clone(), argument), Vec::new(), false)).collect();
    let (found, root_variables) = Default::default();
    let mut search =
        FeedSearch { evaluator: Evaluator::new(scope.config), waiting, is_partly_used: false, found, root_variables };
    let mut seen = HashSet::default();
    while let Some((definition, mut members, is_partly_used)) = search.waiting.pop_front() {
        if seen.len() > STEP_LIMIT || members.len() > DEPTH_LIMIT {
            members.clear();
        }
        let module = if seen.len() > STEP_LIMIT { Vec::new() } else { definition.0.path.clone() };
        search.is_partly_used = is_partly_used;
        if seen.insert((module, ptr::from_ref(definition.1), members.clone())) {
            search.enter(&definition, &definition.1.expression, &[], &members);
        }
    }
    search
}

impl<'a> FeedSearch<'a> {
    /// `taken` led from the argument to this expression. `wanted` leads on from here.
    fn enter(&mut self, at: &Definition<'a>, expression: &'a Expression, taken: &[Member], wanted: &[Member]) {
        match expression {
            Expression::Parenthesis(inner) => self.enter(at, inner.inner(), taken, wanted),
            Expression::Conditional(choice) => {
                let condition = self.evaluator.expression(&at.0, &choice.cond_expr).as_bool();
                for (branch, when) in [(&choice.true_expr, true), (&choice.false_expr, false)] {
                    if condition.is_none_or(|condition| condition == when) {
                        self.enter(at, branch, taken, wanted);
                    }
                }
            }
            Expression::Object(_) | Expression::Array(_) if !wanted.is_empty() => {
                match member_of(&at.0, expression, &wanted[0]) {
                    Some(Some(inner)) => self.enter(at, inner, &[taken, &wanted[..1]].concat(), &wanted[1..]),
                    Some(None) => {}
                    None => self.take_whole(at, expression, taken, wanted),
                }
            }
            Expression::FuncCall(call) if call.args.expand_final() => self.take_whole(at, expression, taken, wanted),
            Expression::FuncCall(call) if !wanted.is_empty() && is_named(call, &["merge", "tomap"]) => {
                for map in Vec::from_iter(call.args.iter()).into_iter().rev() {
                    self.enter(at, map, taken, wanted);
                    if call.args.len() > 1 && self.has_member(&at.0, map, &wanted[0]) {
                        break;
                    }
                }
            }
            Expression::FuncCall(call) if is_named(call, &["try"]) => {
                for attempt in call.args.iter() {
                    self.enter(at, attempt, taken, wanted);
                    if value::is_wholly_known(&self.evaluator.expression(&at.0, attempt)) {
                        break;
                    }
                }
            }
            Expression::FuncCall(call) if is_named(call, &["lookup"]) => self.look_up(at, call, taken, wanted),
            Expression::Traversal(traversal) => self.follow(at, expression, traversal, taken, wanted),
            _ => self.take_whole(at, expression, taken, wanted),
        }
    }

    fn follow(
        &mut self,
        at: &Definition<'a>,
        expression: &'a Expression,
        traversal: &'a Traversal,
        taken: &[Member],
        wanted: &[Member],
    ) {
        match ValueReading::of(traversal) {
            Some(reading) if reading.leads_on() => {
                // A literal here is only a key.
                self.found.push(Feed { argument: at.1, span: 0..0, is_partly_used: false });
                self.read(&at.0, &reading, wanted, self.is_partly_used);
            }
            None if traversal.expr.as_variable().is_none() => {
                let members = self.members(&at.0, &operators_from(traversal, 0), wanted);
                self.enter(at, &traversal.expr, taken, &members);
            }
            _ => self.take_whole(at, expression, taken, wanted),
        }
    }

    fn look_up(&mut self, at: &Definition<'a>, call: &'a FuncCall, taken: &[Member], wanted: &[Member]) {
        let Some((map, key)) = call.args.get(0).zip(call.args.get(1)) else { return };
        let members = self.members(&at.0, &[TraversalOperator::Index(key.clone())], wanted);
        self.enter(at, map, taken, &members);
        let Some(default) = call.args.get(2).filter(|it| !it.is_null() && it.as_str() != Some("")) else { return };
        if !members.first().is_some_and(|member| self.has_member(&at.0, map, member)) {
            self.enter(at, default, taken, wanted);
        }
    }

    fn has_member(&mut self, scope: &Scope<'a>, map: &Expression, member: &Member) -> bool {
        self.evaluator.expression(scope, map).as_object().is_some_and(|map| map.contains_key(&member.name))
    }

    fn take_whole(
        &mut self,
        (scope, argument): &Definition<'a>,
        expression: &Expression,
        taken: &[Member],
        wanted: &[Member],
    ) {
        let is_partly_used = self.is_partly_used || !wanted.is_empty();
        let span = match argument.offset.zip(expression.span()) {
            Some((offset, span)) => offset + span.start..offset + span.end,
            None if argument.source.is_json() => json::span_of_member(argument, taken),
            None => argument.span.clone(),
        };
        self.found.push(Feed { argument, span, is_partly_used });
        let place = ptr::from_ref(expression).addr();
        let readings = known(scope).readings.entry(place).or_insert_with(|| readings_in(expression)).clone();
        readings.iter().for_each(|reading| self.read(scope, reading, &[], is_partly_used));
    }

    fn read(&mut self, scope: &Scope<'a>, reading: &ValueReading, wanted: &[Member], is_partly_used: bool) {
        let mut members = self.members(scope, &reading.operators, wanted);
        let definitions = match (&reading.value, &scope.key) {
            (NamedValue::Local(name), _) => Vec::from_iter(scope.local(name)),
            (NamedValue::Variable(name), _) => {
                self.root_variables.extend(scope.path.is_empty().then(|| name.to_string()));
                // Where a file in effect sets it, the other files are for other runs.
                let others =
                    scope.alternatives(name).into_iter().filter(|_| !scope.config.root_values.given.contains_key(name));
                scope.variable(name).into_iter().chain(others).collect()
            }
            (NamedValue::EachValue, Key::Text(key)) => {
                members.insert(0, Member { name: key.to_string(), index: None });
                Vec::from_iter(scope.for_each())
            }
            (NamedValue::Key | NamedValue::EachValue, _) => {
                members.clear();
                Vec::from_iter(scope.for_each())
            }
            (NamedValue::Output { call, name, .. }, _) if scope.path.len() < DEPTH_LIMIT => {
                Vec::from_iter(scope.output(call, Key::None, name))
            }
            _ => Vec::new(),
        };
        self.waiting.extend(definitions.into_iter().map(|definition| (definition, members.clone(), is_partly_used)));
    }

    /// As far as they are known, and then `wanted`.
    fn members(&mut self, scope: &Scope<'a>, operators: &[TraversalOperator], wanted: &[Member]) -> Vec<Member> {
        let mut members = Vec::new();
        for operator in operators {
            let key = match operator {
                TraversalOperator::GetAttr(name) => name.as_str().into(),
                TraversalOperator::LegacyIndex(index) => (*index.value()).into(),
                TraversalOperator::Index(key) => self.evaluator.expression(scope, key),
                _ => return members,
            };
            let Some(name) = value::text(&key) else { return members };
            members.push(Member { name, index: key.as_u64().and_then(|index| index.try_into().ok()) });
        }
        [&members, wanted].concat()
    }
}

impl ValueReading {
    fn of(traversal: &Traversal) -> Option<Self> {
        let (value, used) = NamedValue::starting(traversal)?;
        Some(Self { value, operators: operators_from(traversal, used) })
    }

    /// Whether it stands for another argument.
    fn leads_on(&self) -> bool {
        !matches!(self.value, NamedValue::Workspace | NamedValue::Resource { .. } | NamedValue::Argument { .. })
    }
}

fn operators_from(traversal: &Traversal, first: usize) -> Vec<TraversalOperator> {
    traversal.operators.iter().skip(first).map(|operator| operator.value().clone()).collect()
}

fn is_named(call: &FuncCall, names: &[&str]) -> bool {
    names.contains(&call.name.name.as_str())
}

fn known<'a>(scope: &Scope<'a>) -> MutexGuard<'a, KnownExpressions> {
    scope.config.expressions.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What a literal map or list has there. The outer `None` is "unknown".
fn member_of<'a>(scope: &Scope, collection: &'a Expression, member: &Member) -> Option<Option<&'a Expression>> {
    let Some(object) = collection.as_object() else { return Some(collection.as_array()?.get(member.index?)) };
    let place = ptr::from_ref(collection).addr();
    let positions = known(scope).positions.entry(place).or_insert_with(|| positions_in(object)).clone()?;
    Some(positions.get(&member.name).and_then(|&position| object.iter().nth(position)).map(|(_, value)| value.expr()))
}

fn positions_in(object: &Object) -> Option<Arc<HashMap<String, usize>>> {
    let mut positions = HashMap::default();
    for (position, (key, _)) in object.iter().enumerate() {
        let name = match key {
            ObjectKey::Ident(name) => name.as_str(),
            ObjectKey::Expression(name) => name.as_str()?,
        };
        positions.insert(name.to_owned(), position);
    }
    Some(Arc::new(positions))
}

fn readings_in(expression: &Expression) -> Arc<[ValueReading]> {
    let mut found = FoundReadings::default();
    found.visit_expr(expression);
    found.readings.into()
}

#[derive(Default)]
struct FoundReadings {
    readings: Vec<ValueReading>,
    spellings: HashSet<String>,
}

impl Visit for FoundReadings {
    fn visit_traversal(&mut self, traversal: &Traversal) {
        let reading = ValueReading::of(traversal).filter(ValueReading::leads_on);
        if reading.is_some() && self.spellings.insert(Expression::from(traversal.clone()).to_string()) {
            self.readings.extend(reading);
        }
        visit::visit_traversal(self, traversal);
    }

    /// `lookup(map, key)` reads as `map[key]` does.
    fn visit_func_call(&mut self, call: &FuncCall) {
        let map = call.args.get(0).and_then(Expression::as_traversal).filter(|_| is_named(call, &["lookup"]));
        let Some((map, key)) = map.zip(call.args.get(1)) else { return visit::visit_func_call(self, call) };
        let mut indexed = map.clone();
        indexed.operators.push(TraversalOperator::Index(key.clone()).into());
        self.visit_traversal(&indexed);
        call.args.iter().skip(2).for_each(|default| self.visit_expr(default));
    }
}
