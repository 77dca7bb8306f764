//! The tree of modules, and the masked attributes of the selected instance.

use ratatui::layout::Rect;

use super::canvas::{Canvas, Items, list_and_detail};
use crate::render::masking::Leaf;
use crate::render::{Line, Tone, references};
use crate::stores::{Holder, MASK};
use crate::tui::model::{Model, Pane, Revealed};
use crate::tui::scene::Scene;
use crate::tui::text;
use crate::words::count;

pub fn draw(canvas: &mut Canvas, scene: &Scene, area: Rect) {
    let (model, browser) = (canvas.model, &canvas.model.browser);
    let (mut list, mut detail) = list_and_detail(area, browser.rows.len());
    canvas.rule(&mut list, &title(model, scene));
    let rows = |item: usize, columns| vec![row(model, scene, browser.rows[item], columns)];
    canvas.pane(list, Pane::List, Items { count: browser.rows.len(), selected: Some(browser.at), rows: &rows });
    let Some(node) = browser.node(scene) else {
        let nothing = if browser.is_listing { "" } else { "Nothing to show. A search never looks into masked values." };
        return canvas.flow(&mut list, &Line::new(Tone::Muted, nothing), 1);
    };
    let revealed = if browser.revealed == Revealed::Nothing { "" } else { " · REVEALED" };
    canvas.rule(&mut detail, &Line::new(Tone::Heading, &node.address).with(Tone::Danger, revealed));
    if node.holder.is_none() {
        canvas.flow(&mut detail, &Line::plain(format!("A module with {}.", count(node.instances, "instance"))), 1);
    }
    let rows = |item, columns| attribute(model, scene, item, columns);
    canvas.pane(detail, Pane::Detail, Items { count: browser.attribute_rows(), selected: browser.leaf, rows: &rows });
}

fn title(model: &Model, scene: &Scene) -> Line {
    let (query, found) = (&model.browser.query, model.browser.rows.len());
    let heading = match &query.uses {
        Some(target) => format!("{} of {}", count(found, "user"), target.short_name()),
        None if query.shows_tree() => count(scene.session.state().instances.len(), "instance"),
        None => format!("{found} found"),
    };
    let search = if query.text.is_empty() { String::new() } else { format!(" · {}", query.text) };
    Line::new(Tone::Heading, heading)
        .with(Tone::Warning, search)
        .with(Tone::Warning, if query.only_stale { " · only stale" } else { "" })
}

fn row(model: &Model, scene: &Scene, index: usize, columns: usize) -> Line {
    let (node, query, state) = (&scene.index.nodes[index], &model.browser.query, scene.session.state());
    let (depth, label) = if query.shows_tree() { (node.depth, scene.index.label(node)) } else { (0, &*node.address) };
    let mark = scene.marks[index];
    let (sign, tone) = match (node.holder, mark) {
        (None, _) => (if query.folded.contains(&node.address) { "▸ " } else { "▾ " }, Tone::Heading),
        (_, Some(kind)) => ("! ", Tone::Kind(kind)),
        _ => ("  ", Tone::Plain),
    };
    let instance = node.holder.and_then(Holder::instance);
    let mut findings = node.holder.and_then(|holder| scene.findings_of.get(&holder)).into_iter().flatten();
    let staged = match findings.find_map(|&it| scene.findings()[it].choices.get(model.staging.choice(it)?)) {
        _ if instance.is_some_and(|it| model.staging.forgotten.contains(&state.address(it))) => Some("forget"),
        _ if instance.is_some_and(|it| model.staging.untainted.contains(&state.address(it))) => Some("untaint"),
        choice => choice.map(|choice| choice.repair.as_str()),
    };
    let words = [
        staged.map(|repair| (Tone::Good, format!("[x] {repair}"))),
        instance.filter(|&it| state.instances[it].tainted).map(|_| (Tone::Warning, "tainted".to_owned())),
        node.holder.is_none().then(|| (Tone::Muted, node.instances.to_string())),
        mark.map(|kind| (Tone::Kind(kind), kind.as_str().to_owned())),
    ];
    let right =
        words.into_iter().flatten().fold(Line::default(), |line, (tone, word)| line.with(tone, format!("  {word}")));
    text::spread(&Line::new(tone, sign).with(tone, label).indented(2 * depth), &right, columns)
}

/// As many of the names as fit.
fn fold(hidden: &[Leaf], columns: usize) -> Line {
    let mut text = format!("▸ {} hidden: ", hidden.len());
    for (index, leaf) in hidden.iter().enumerate() {
        let rest = if index + 1 == hidden.len() { "" } else { ", …" };
        if index > 0 && text.chars().count() + leaf.path.chars().count() + rest.chars().count() > columns {
            text.push('…');
            break;
        }
        text += &leaf.path;
        text += rest.trim_end_matches('…');
    }
    text::shortened(&Line::new(Tone::Muted, text), columns)
}

/// An attribute, and under it the status of each reference that it holds.
fn attribute(model: &Model, scene: &Scene, index: usize, columns: usize) -> Vec<Line> {
    let (browser, leaf) = (&model.browser, &model.browser.leaves[index]);
    if index == browser.first_hidden && !browser.folded_leaves().is_empty() {
        return vec![fold(browser.folded_leaves(), columns)];
    }
    let revealed = browser.revealed_value(scene, index).filter(|value| *value != leaf.shown);
    let is_whole = model.whole_ids || revealed.is_some() || browser.leaf == Some(index);
    let name = Line::new(Tone::Command, &leaf.path).with(Tone::Muted, " = ");
    let line = match revealed {
        Some(value) => name.with(Tone::Warning, value),
        None if leaf.is_sensitive && leaf.shown == MASK => name.with(Tone::Muted, format!("{MASK} (sensitive)")),
        None => name.with(if leaf.shown == MASK { Tone::Muted } else { Tone::Plain }, &leaf.shown),
    };
    let mut rows = if is_whole { text::wrapped(&line, columns) } else { vec![text::shortened(&line, columns)] };
    let diagnosis = &scene.session.diagnosis;
    for status in leaf.mentions.iter().filter_map(|&mention| diagnosis.statuses.get(mention)) {
        let (tone, word, reason) = references::describe(status, diagnosis.at);
        let reason = if reason.is_empty() { String::new() } else { format!(": {reason}") };
        rows.extend(text::wrapped(
            &Line::new(tone, format!("╰ {word}")).with(Tone::Plain, reason).indented(2),
            columns,
        ));
    }
    rows
}
