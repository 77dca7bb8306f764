//! Rewrites an expression so that the HCL library evaluates it as Terraform would, or not at all.
//!
//! References become plain variables. Functions, traversals and operands go through one function, which knows about
//! unknown values and sets, and which bounds the work.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::mem;

use hcl::Value;
use hcl::eval::{Context, Evaluate, FuncDef, ParamType};
use hcl_edit::expr::{
    BinaryOperator, Expression, ForIntro, FuncArgs, FuncCall, ObjectKey, Traversal, TraversalOperator,
};
use hcl_edit::template::{Element, ForTemplateExpr, StringTemplate};
use hcl_edit::visit_mut::{self, VisitMut};
use hcl_edit::{Decorated, Ident};

use super::functions;
use super::reference::NamedValue;
use super::value::{UNKNOWN, weight};

const DISPATCH: &str = "call";
/// How many nodes one expression may make.
const FUEL: usize = 1_000_000;
/// The parser allows more than the evaluator can fit on a small stack.
const DEPTH_LIMIT: usize = 32;

thread_local! {
    // The library takes only bare function pointers, so this cannot be captured.
    static FUEL_LEFT: Cell<usize> = const { Cell::new(0) };
}

/// `resolve` is also given the attribute or index that is taken of a reference, and may leave the other members out.
pub fn evaluate(
    expression: &Expression,
    mut resolve: impl FnMut(&NamedValue, Option<&Expression>) -> Option<Value>,
) -> Value {
    let mut lowered = expression.clone();
    let mut lowering = Lowering::default();
    lowering.visit_expr_mut(&mut lowered);
    let mut context = Context::new();
    context.declare_func(DISPATCH, FuncDef::builder().variadic_param(ParamType::Any).build(dispatch));
    let mut fuel = FUEL;
    for (index, (reference, member)) in lowering.references.iter().enumerate() {
        let value = resolve(reference, member.as_ref()).unwrap_or_else(|| UNKNOWN.into());
        let Some(left) = weight(&value).and_then(|weight| fuel.checked_sub(weight)) else { return UNKNOWN.into() };
        fuel = left;
        context.declare_var(placeholder(index), value);
    }
    FUEL_LEFT.set(fuel);
    let value = hcl::Expression::from(lowered).evaluate(&context).ok();
    value.filter(|value| weight(value).is_some()).unwrap_or_else(|| UNKNOWN.into())
}

fn dispatch(arguments: hcl::eval::FuncArgs) -> Result<Value, String> {
    let result = arguments.split_first().and_then(|(name, rest)| functions::call(name.as_str()?, rest));
    // A splat would make a list of one out of an unknown value.
    let splat = arguments.first().and_then(Value::as_str) == Some("#splat");
    let result = result.or_else(|| (!splat).then(|| UNKNOWN.into())).ok_or("unknown")?;
    let cost: Option<usize> = arguments.iter().chain([&result]).map(weight).sum();
    FUEL_LEFT.set(cost.and_then(|cost| FUEL_LEFT.get().checked_sub(cost)).ok_or("too large")?);
    Ok(result)
}

fn placeholder(index: usize) -> String {
    format!("tfmend_reference_{index}")
}

fn call(name: &str, arguments: impl IntoIterator<Item = Expression>) -> Expression {
    FuncCall::new(Ident::new(DISPATCH), [name.into()].into_iter().chain(arguments).collect::<FuncArgs>()).into()
}

fn take(expression: &mut Expression) -> Expression {
    mem::replace(expression, UNKNOWN.into())
}

fn wrap(name: &str, expression: &mut Expression) {
    *expression = call(name, [take(expression)]);
}

/// The library has no lazy arguments, so a traversal under `try` reports its failure as a value.
fn make_fallible(argument: &mut Expression) {
    if let Expression::FuncCall(inner) = argument
        && let Some(name) = inner.args.get_mut(0).filter(|name| name.as_str() == Some("#get"))
    {
        *name = "#probe".into();
    } else {
        wrap("#whole", argument);
    }
}

/// `a || b || c` is as deep as it is long, and `anytrue([a, b, c])` is not. The same for `&&`.
fn flatten_chain(expression: &mut Expression) {
    let operator = |expression: &Expression| Some(*expression.as_binary_op()?.operator.value());
    let Some(outer @ (BinaryOperator::Or | BinaryOperator::And)) = operator(expression) else { return };
    if expression.as_binary_op().is_none_or(|operation| operator(&operation.lhs_expr) != Some(outer)) {
        return;
    }
    let (mut rest, mut operands) = (take(expression), Vec::new());
    while operator(&rest) == Some(outer)
        && let Expression::BinaryOp(operation) = &mut rest
    {
        operands.push(take(&mut operation.rhs_expr));
        rest = take(&mut operation.lhs_expr);
    }
    let list: Expression = operands.into_iter().chain([rest]).collect();
    let function = Ident::new(if outer == BinaryOperator::Or { "anytrue" } else { "alltrue" });
    *expression = FuncCall::new(function, [list].into_iter().collect::<FuncArgs>()).into();
}

/// The library leaves the escapes inside a directive undecoded.
fn has_escaped_directive(template: &StringTemplate) -> bool {
    template.iter().any(Element::is_directive) && Expression::from(template.clone()).to_string().contains('\\')
}

#[derive(Default)]
struct Lowering {
    references: Vec<(NamedValue, Option<Expression>)>,
    /// The variables of the `for` expressions met so far.
    bound: BTreeSet<String>,
    depth: usize,
}

impl Lowering {
    fn bind(&mut self, key: Option<&Decorated<Ident>>, value: &Ident, collection: &mut Expression) {
        wrap("#iterate", collection);
        self.bound.extend(key.map(|key| key.as_str()).into_iter().chain([value.as_str()]).map(Into::into));
    }

    fn traversal(&mut self, traversal: &mut Traversal) -> Expression {
        let free = traversal.expr.as_variable().is_some_and(|name| !self.bound.contains(name.as_str()));
        if free {
            let Some((reference, used)) = NamedValue::starting(traversal) else { return UNKNOWN.into() };
            traversal.expr = Ident::new(placeholder(self.references.len())).into();
            traversal.operators.drain(..used);
            let member = traversal.operators.first().and_then(|operator| match operator.value() {
                TraversalOperator::GetAttr(name) => Some(name.as_str().into()),
                // A `for` could have given the index's names another meaning.
                TraversalOperator::Index(key) if key.is_str() || self.bound.is_empty() => Some(key.clone()),
                _ => None,
            });
            self.references.push((reference, member));
        } else {
            self.visit_expr_mut(&mut traversal.expr);
        }
        traversal.operators.iter_mut().for_each(|operator| self.visit_traversal_operator_mut(operator));
        let step = |operator: &Decorated<TraversalOperator>| match operator.value() {
            TraversalOperator::GetAttr(name) => Some(name.as_str().into()),
            TraversalOperator::Index(key) => Some(key.clone()),
            TraversalOperator::LegacyIndex(index) => Some(Expression::from(*index.value())),
            TraversalOperator::AttrSplat(_) | TraversalOperator::FullSplat(_) => None,
        };
        let steps: Vec<_> = traversal.operators.iter().map_while(step).collect();
        let splat = traversal.operators.split_off(steps.len());
        let reached = call("#get", [take(&mut traversal.expr)].into_iter().chain(steps));
        match splat.iter().filter(|operator| step(operator).is_none()).count() {
            0 => reached,
            1 => Traversal::new(call("#splat", [reached]), splat).into(),
            _ => UNKNOWN.into(),
        }
    }

    fn rewrite(&mut self, expression: &mut Expression) {
        match expression {
            Expression::StringTemplate(template) if has_escaped_directive(template) => *expression = UNKNOWN.into(),
            Expression::Variable(_) => wrap("#get", expression),
            Expression::FuncCall(function) if function.name.is_namespaced() => *expression = UNKNOWN.into(),
            Expression::FuncCall(function) => {
                let name = mem::replace(&mut function.name, Ident::new(DISPATCH).into()).name;
                if matches!(name.as_str(), "try" | "can") {
                    function.args.iter_mut().for_each(make_fallible);
                }
                function.args.insert(0, name.as_str());
            }
            Expression::BinaryOp(operation) => match operation.operator.value() {
                BinaryOperator::And | BinaryOperator::Or => {}
                operator @ (BinaryOperator::Eq | BinaryOperator::NotEq) => {
                    let name = if *operator == BinaryOperator::Eq { "#equal" } else { "#differ" };
                    *expression = call(name, [take(&mut operation.lhs_expr), take(&mut operation.rhs_expr)]);
                }
                operator => {
                    let divides = matches!(operator, BinaryOperator::Div | BinaryOperator::Mod);
                    wrap("#operand", &mut operation.lhs_expr);
                    wrap(if divides { "#divisor" } else { "#operand" }, &mut operation.rhs_expr);
                }
            },
            // The library's visitor leaves keys alone.
            Expression::Object(object) if object.iter().any(|(key, _)| key.as_expr().is_some_and(|k| !k.is_str())) => {
                let members = mem::take(object).into_iter().map(|(mut key, value)| {
                    if let ObjectKey::Expression(key) = &mut key {
                        self.visit_expr_mut(key);
                    }
                    (key, value)
                });
                *object = members.collect();
            }
            _ => {}
        }
    }
}

impl VisitMut for Lowering {
    fn visit_expr_mut(&mut self, expression: &mut Expression) {
        self.depth += 1;
        flatten_chain(expression);
        match expression {
            _ if self.depth > DEPTH_LIMIT => *expression = UNKNOWN.into(),
            Expression::Traversal(traversal) => *expression = self.traversal(traversal),
            _ => {
                visit_mut::visit_expr_mut(self, expression);
                self.rewrite(expression);
            }
        }
        self.depth -= 1;
    }

    fn visit_for_intro_mut(&mut self, intro: &mut ForIntro) {
        self.visit_expr_mut(&mut intro.collection_expr);
        self.bind(intro.key_var.as_ref(), &intro.value_var, &mut intro.collection_expr);
    }

    fn visit_for_template_expr_mut(&mut self, directive: &mut ForTemplateExpr) {
        self.visit_expr_mut(&mut directive.collection_expr);
        self.bind(directive.key_var.as_ref(), &directive.value_var, &mut directive.collection_expr);
        self.visit_template_mut(&mut directive.template);
    }
}
