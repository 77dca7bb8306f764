//! Reads `lifecycle.ignore_changes`, and words the edit that adds to it.

use hcl_edit::expr::Expression;
use hcl_edit::{Decorate, Span};

use super::load::stem;
use super::module::Module;
use super::section::{Argument, Section};
use super::{Edit, Location, alignment};

pub fn ignores(section: &Section, argument: &str) -> bool {
    lasting_list(section).is_some_and(|list| list.is_keyword("all"))
        || ignored(section).iter().any(|entry| entry.trim_matches('"') == argument)
}

/// What someone added to an installed module is gone at the next checkout.
fn lasting_list(section: &Section) -> Option<&Argument> {
    section.lifecycle("ignore_changes").filter(|list| !list.source.is_changed_since_init)
}

pub fn covering(section: &Section, path: &str) -> Option<String> {
    let path = steps(path);
    let whole = path.first().filter(|field| ignores(section, field)).cloned();
    whole.or_else(|| {
        ignored(section).into_iter().find(|entry| !steps(entry).is_empty() && path.starts_with(&steps(entry)))
    })
}

/// A quoted key is one step, whatever it holds.
fn steps(path: &str) -> Vec<String> {
    let bare = |text: &str| -> Vec<String> {
        text.split(['.', '[', ']']).map(str::trim).filter(|step| !step.is_empty()).map(Into::into).collect()
    };
    // Terraform 0.11 had the whole entry in quotes.
    let pieces = path.trim_matches('"').split('"').enumerate();
    pieces.flat_map(|(index, piece)| if index % 2 == 1 { vec![piece.to_owned()] } else { bare(piece) }).collect()
}

/// The list's entries as they are spelled, without the comments around them.
fn ignored(section: &Section) -> Vec<String> {
    let list = lasting_list(section).and_then(|list| list.expression.as_array());
    let spell = |entry: &Expression| {
        let mut bare = entry.clone();
        bare.decor_mut().clear();
        bare.to_string()
    };
    list.into_iter().flatten().map(spell).collect()
}

pub fn edit(module: &Module, section: &Section, argument: &str) -> Edit {
    let setting = format!("ignore_changes = [{}]", [ignored(section), vec![argument.into()]].concat().join(", "));
    let in_place = match (section.lifecycle("ignore_changes"), section.nested("lifecycle")) {
        (Some(list), _) if list.source.is_json() => extend_json_list(list, argument),
        (Some(list), _) => extend_list(list, argument),
        (None, Some(lifecycle)) if lifecycle.source.is_json() => prepend_in_json(lifecycle, &json_setting(argument)),
        (None, Some(lifecycle)) => append(lifecycle, &[&setting]).or_else(|| unfold(lifecycle, &setting)),
        (None, None) if section.source.is_json() => {
            prepend_in_json(section, &format!("\"lifecycle\": {{ {} }}", json_setting(argument)))
        }
        (None, None) => append(section, &["lifecycle {", &format!("  {setting}"), "}"]),
    };
    in_place.unwrap_or_else(|| override_file(module, section, &setting))
}

fn extend_list(list: &Argument, argument: &str) -> Option<Edit> {
    let source = &list.source;
    let entries = list.expression.as_array()?;
    let (offset, brackets) = list.offset.zip(entries.span())?;
    let brackets = offset + brackets.start..offset + brackets.end;
    let (before, _) = source.around(list.span.start);
    let (at, written) = (source.location(brackets.start), source.text.get(brackets.clone())?);
    if ends_line(source.around(brackets.start + 1).1) {
        let indent = &before[..before.len() - before.trim_start().len()];
        return Some(Edit::inserting(at, format!("{indent}  {argument},")));
    }
    // The edit is shown, so it must not quote a comment.
    if written.contains(['\n', '#', '/']) {
        let opening = source.text.get(list.span.start..=brackets.start)?;
        return Some(Edit::replacing(list.location(), opening, Some(&format!("{opening}{argument}, "))));
    }
    let (kept, end) = written.split_at(written.strip_suffix(']')?.trim_end_matches([' ', ',']).len());
    let comma = if entries.is_empty() { "" } else { ", " };
    Some(Edit::replacing(at, written, Some(&format!("{kept}{comma}{argument}{end}"))))
}

/// Puts lines last in a block whose closing brace starts a line.
pub fn append(block: &Section, lines: &[&str]) -> Option<Edit> {
    let brace = block.span.end.checked_sub(1)?;
    let (indent, _) = block.source.around(brace);
    if block.source.is_json() || !indent.trim().is_empty() {
        return None;
    }
    let (previous_end, inner) = (brace.checked_sub(indent.len() + 1)?, format!("{indent}  "));
    let text = match lines {
        [setting] => alignment::after_line(block.source.around(previous_end).0, &inner, setting),
        _ => lines.iter().map(|line| format!("{inner}{line}")).collect::<Vec<_>>().join("\n"),
    };
    Some(Edit::inserting(block.source.location(previous_end), text))
}

/// A block on one line can hold only one argument, so it gets several lines.
fn unfold(block: &Section, setting: &str) -> Option<Edit> {
    // The edit is shown, so it must not quote a comment.
    let written = block.source.text.get(block.span.clone()).filter(|text| !text.contains(['\n', '#', '/']))?;
    let indent = Some(block.source.around(block.span.start).0).filter(|before| before.trim().is_empty())?;
    let (header, own) = written.strip_suffix('}')?.split_once('{')?;
    let inner = format!("{indent}  ");
    let body = match own.trim() {
        "" => format!("{inner}{setting}"),
        own => format!("{inner}{own}\n{}", alignment::after_line(&format!("{inner}{own}"), &inner, setting)),
    };
    Some(Edit::replacing(block.location(), written, Some(&format!("{header}{{\n{body}\n{indent}}}"))))
}

/// `arguments` are plain names, with commas between them.
fn json_items(arguments: &str) -> String {
    format!("\"{}\"", arguments.replace(", ", "\", \""))
}

fn json_setting(arguments: &str) -> String {
    format!("\"ignore_changes\": [{}]", json_items(arguments))
}

fn extend_json_list(list: &Argument, arguments: &str) -> Option<Edit> {
    let comma = if list.expression.as_array()?.is_empty() { "" } else { "," };
    Some(Edit::replacing(list.value_location(), "[", Some(&format!("[{}{comma}", json_items(arguments)))))
}

/// Before the first argument, as no other member then needs a comma.
fn prepend_in_json(block: &Section, member: &str) -> Option<Edit> {
    let is_own = |(_, argument): &(&String, &Argument)| argument.source.path == block.source.path;
    let (name, first) = block.arguments.iter().filter(is_own).min_by_key(|(_, argument)| argument.span.start)?;
    let (before, _) = block.source.around(first.span.start);
    if before.trim().is_empty() {
        let previous_end = first.span.start.checked_sub(before.len() + 1)?;
        return Some(Edit::inserting(block.source.location(previous_end), format!("{before}{member},")));
    }
    let key = format!("\"{name}\"");
    Some(Edit::replacing(first.location(), &key, Some(&format!("{member}, {key}"))))
}

fn ends_line(rest: &str) -> bool {
    let rest = rest.trim_start();
    rest.is_empty() || rest.starts_with('#') || rest.starts_with("//")
}

fn override_file(module: &Module, section: &Section, setting: &str) -> Edit {
    // With the type, since a secret and its version often share their name.
    let mut name = format!("{}_override.tf", section.labels.join("_"));
    if let Some(last) = module.last_override.as_deref().filter(|last| **last >= *name).and_then(stem) {
        name = format!("{last}_{name}");
    }
    let header = format!("{} \"{}\"", section.kind, section.labels.join("\" \""));
    let at = Location {
        file: module.dir.join(name),
        line: 0,
        column: 0,
        is_one_of_several: false,
        installed: section.source.installed,
    };
    Edit::inserting(at, format!("{header} {{\n  lifecycle {{\n    {setting}\n  }}\n}}"))
}
