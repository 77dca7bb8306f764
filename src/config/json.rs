//! Reads HCL's JSON syntax, in which only a schema tells a block from an object.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use hcl_edit::expr::{Expression, ObjectKey};
use hcl_edit::parser::{parse_expr, parse_template};
use hcl_edit::template::StringTemplate;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::feeds::Member;
use super::literals::Literals;
use super::section::{Argument, Parsed, Section};
use super::source::SourceFile;

/// What a JSON string stands for.
#[derive(Clone, Copy)]
enum Strings {
    Text,
    Templates,
    Expressions,
}

pub fn parse(source: &Arc<SourceFile>, holds_variables: bool) -> Parsed {
    whole_file(source, holds_variables).map(Parsed::whole).unwrap_or_else(|line| Parsed {
        file: Section::new("", Vec::new(), source, 0..0),
        faulty_line: Some(line),
        is_partial: true,
    })
}

/// Fails with a line number.
fn whole_file(source: &Arc<SourceFile>, holds_variables: bool) -> Result<Section, usize> {
    // Raw values are read to any depth; this pass limits it, and checks the escapes.
    serde_json::from_str::<serde_json::Value>(&source.text).map_err(|error| error.line())?;
    let root = serde_json::from_str(&source.text).map_err(|error| error.line())?;
    let kind = if holds_variables { "tfvars" } else { "" };
    let mut reader = JsonReader { source, literals: Literals::default() };
    let file = reader.section(kind, Vec::new(), 0, root).map_err(|offset| source.location(offset).line)?;
    source.literals.get_or_init(|| reader.literals);
    Ok(file)
}

fn label_count(parent: &str, name: &str) -> Option<usize> {
    match (parent, name) {
        ("" | "check", "data") | ("", "resource" | "ephemeral") => Some(2),
        ("", "module" | "variable" | "output" | "check" | "provider")
        | ("terraform", "backend")
        | ("resource" | "data", "dynamic") => Some(1),
        ("", "locals" | "terraform" | "moved" | "removed" | "import")
        | ("terraform", "cloud")
        | ("resource" | "data" | "module", "lifecycle") => Some(0),
        _ => None,
    }
}

/// Its methods fail with an offset.
struct JsonReader<'a> {
    source: &'a Arc<SourceFile>,
    literals: Literals,
}

impl JsonReader<'_> {
    fn span(&self, raw: &RawValue) -> Range<usize> {
        span_in(&self.source.text, raw)
    }

    fn section(&mut self, kind: &str, labels: Vec<String>, start: usize, body: &RawValue) -> Result<Section, usize> {
        let mut section = Section::new(kind, labels, self.source, start..self.span(body).end);
        for (key, value) in members(body).ok_or(start)? {
            let (name, start) = (string(key).unwrap_or_default(), self.span(key).start);
            if let Some(count) = label_count(kind, &name) {
                self.blocks(&name, &[], count, start, value, &mut section.blocks)?;
            } else if name != "//" {
                let strings = match (kind, &*name) {
                    ("variable", "type")
                    | ("lifecycle", "ignore_changes")
                    | ("moved" | "removed", _)
                    | ("import", "to")
                    | ("resource" | "data" | "ephemeral", "provider")
                    | ("module", "providers") => Strings::Expressions,
                    ("variable" | "tfvars", _) => Strings::Text,
                    _ => Strings::Templates,
                };
                let (expression, span) = (self.expression(value, strings), start..self.span(value).end);
                section
                    .arguments
                    .insert(name, Argument { expression, offset: None, source: self.source.clone(), span });
            }
        }
        Ok(section)
    }

    fn blocks(
        &mut self,
        kind: &str,
        labels: &[String],
        count: usize,
        start: usize,
        value: &RawValue,
        found: &mut Vec<Section>,
    ) -> Result<(), usize> {
        for value in elements(value).unwrap_or(vec![value]).into_iter().filter(|value| value.get() != "null") {
            if labels.len() == count {
                found.push(self.section(kind, labels.to_vec(), start, value)?);
                continue;
            }
            for (key, inner) in members(value).ok_or(start)?.into_iter().filter(|(key, _)| key.get() != "\"//\"") {
                let labels = [labels, &[string(key).unwrap_or_default()]].concat();
                self.blocks(kind, &labels, count, self.span(key).start, inner, found)?;
            }
        }
        Ok(())
    }

    fn expression(&mut self, raw: &RawValue, strings: Strings) -> Expression {
        if let Some(text) = string(raw) {
            self.literals.add(self.span(raw).start, &text);
            let parsed = match strings {
                Strings::Expressions => parse_expr(&text).ok(),
                Strings::Templates if text.contains("${") || text.contains("%{") => Some(
                    parse_template(&text)
                        .map_or_else(|_| unknown(), |parts| parts.into_iter().collect::<StringTemplate>().into()),
                ),
                _ => None,
            };
            parsed.unwrap_or_else(|| text.into())
        } else if let Some(elements) = elements(raw) {
            elements.into_iter().map(|element| self.expression(element, strings)).collect()
        } else if let Some(members) = members(raw) {
            let mut convert = |raw| self.expression(raw, strings);
            members.into_iter().map(|(key, value)| (ObjectKey::Expression(convert(key)), convert(value))).collect()
        } else {
            parse_expr(raw.get()).unwrap_or_else(|_| unknown())
        }
    }
}

/// Where the value stands that these members lead to, as far as they lead through JSON's own objects and arrays.
pub fn span_of_member(argument: &Argument, path: &[Member]) -> Range<usize> {
    let text = &argument.source.text;
    let whole = text.get(argument.span.clone()).and_then(|member| member.split_once(':')).filter(|_| !path.is_empty());
    let Some(mut raw) = whole.and_then(|(_, value)| serde_json::from_str::<&RawValue>(value).ok()) else {
        return argument.span.clone();
    };
    for member in path {
        let is_wanted = |(key, _): &(&RawValue, &RawValue)| string(key).as_ref() == Some(&member.name);
        let by_name = || members(raw)?.into_iter().rfind(is_wanted).map(|(_, value)| value);
        let Some(inner) = by_name().or_else(|| elements(raw)?.get(member.index?).copied()) else { break };
        raw = inner;
    }
    span_in(text, raw)
}

fn span_in(text: &str, raw: &RawValue) -> Range<usize> {
    let start = raw.get().as_ptr().addr() - text.as_ptr().addr();
    start..start + raw.get().len()
}

fn unknown() -> Expression {
    super::value::UNKNOWN.into()
}

fn string(raw: &RawValue) -> Option<String> {
    serde_json::from_str(raw.get()).ok()
}

fn elements(raw: &RawValue) -> Option<Vec<&RawValue>> {
    serde_json::from_str(raw.get()).ok()
}

/// In order and with repeated keys, which a map would lose.
fn members(raw: &RawValue) -> Option<Vec<(&RawValue, &RawValue)>> {
    struct Members;
    impl<'de> Visitor<'de> for Members {
        type Value = Vec<(&'de RawValue, &'de RawValue)>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            std::iter::from_fn(|| map.next_entry().transpose()).collect()
        }
    }
    serde_json::Deserializer::from_str(raw.get()).deserialize_map(Members).ok()
}
