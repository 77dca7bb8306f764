//! The tree of modules, and the masked attributes of the selected instance.

use ratatui::layout::Rect;

use super::canvas::{Canvas, Items};
use super::layout;
use super::page::{self, ListPage};
use crate::render::masking::Leaf;
use crate::render::readable::Readable;
use crate::render::{Line, Tone, references};
use crate::stores::{Holder, MASK};
use crate::tui::estate::EstateScene;
use crate::tui::keys::Action;
use crate::tui::model::{Model, Pane, Revealed};
use crate::tui::scene::Scene;
use crate::tui::text;
use crate::words::count;

pub fn draw(canvas: &mut Canvas, estate: &EstateScene, area: Rect) {
    let (model, browser) = (canvas.model, &canvas.model.browser);
    let scene = &estate.scenes[model.stack];
    let is_unread = !model.shows_stack(model.stack);
    let (node, query) = (browser.node(scene).filter(|_| !is_unread), &browser.query);
    let text = match node {
        Some(node) if node.holder.is_none() => format!("A module with {}.", count(node.instances, "instance")),
        None if is_unread => "This stack could not be read.".to_owned(),
        None if !browser.is_listing && estate.has_several() => {
            format!(
                "Nothing in this stack. {} shows the next one. Hidden values are never searched.",
                model.key(Action::NextStack)
            )
        }
        None if !browser.is_listing => "Nothing to show. A search never looks into hidden values.".to_owned(),
        _ => String::new(),
    };
    let revealed = if browser.revealed == Revealed::Nothing { "" } else { " · REVEALED" };
    let page = ListPage {
        title: if is_unread { Line::new(Tone::Heading, "Resources") } else { title(model, estate) },
        note: page::filters([&*query.text, if query.only_stale { "stale" } else { "" }]),
        count: if is_unread { 0 } else { browser.rows.len() },
        selected: browser.at,
        row: &|item, columns| row(model, scene, browser.rows[item], columns),
        detail_title: Line::new(Tone::Heading, node.map_or("", |node| &node.address)).with(Tone::Danger, revealed),
        detail: vec![Line::plain(text)],
    };
    if node.is_none_or(|node| node.holder.is_none()) || model.is_in_stacks {
        return page::draw(canvas, estate, page, area);
    }
    let (list, detail) = layout::around(canvas, estate, area, page.count, false);
    page::list(canvas, (&page.title, &page.note), page.count, page.selected, page.row, list);
    let inside = canvas.frame(detail, &page.detail_title, &Line::default(), false);
    let rows = |item, columns| attribute(model, scene, item, columns);
    canvas.pane(inside, Pane::Detail, Items { count: browser.attribute_rows(), selected: browser.leaf, rows: &rows });
}

/// Beside another page: what the state has for its selected row.
pub fn aside(canvas: &mut Canvas, scene: &Scene, holder: Holder, area: Rect) {
    let title = Line::new(Tone::Heading, "In the state")
        .with(Tone::Muted, format!(" · {}", holder.label(scene.session.state())));
    let inside = canvas.frame(area, &title, &Line::default(), false);
    let leaves = Readable::of(&scene.session.scanned()).leaves(holder);
    let (hidden, shown): (Vec<_>, Vec<_>) = leaves.into_iter().partition(|leaf| leaf.shown == MASK);
    let row = |item: usize, columns| match shown.get(item) {
        Some(leaf) => vec![text::shortened(&named(leaf).with(Tone::Plain, &leaf.shown), columns)],
        None => vec![fold(&hidden, columns)],
    };
    let count = shown.len() + usize::from(!hidden.is_empty());
    canvas.pane(inside, Pane::Instance, Items { count, selected: None, rows: &row });
}

fn named(leaf: &Leaf) -> Line {
    Line::new(Tone::Command, &leaf.path).with(Tone::Muted, " = ")
}

fn title(model: &Model, estate: &EstateScene) -> Line {
    let heading = match model.browser.query.shows_tree() {
        true => count(estate.scenes[model.stack].session.state().instances.len(), "instance"),
        false => format!("{} found", model.browser.rows.len()),
    };
    let within = if estate.has_several() { format!(" in {}", estate.names[model.stack]) } else { String::new() };
    Line::new(Tone::Heading, heading + &within)
}

fn row(model: &Model, scene: &Scene, index: usize, columns: usize) -> Line {
    let (node, query, state) = (&scene.index().nodes[index], &model.browser.query, scene.session.state());
    let (depth, label) = if query.shows_tree() { (node.depth, scene.index().label(node)) } else { (0, &*node.address) };
    let mark = scene.marks()[index];
    let (sign, tone) = match (node.holder, mark) {
        (None, _) => (if query.folded.contains(&node.address) { "▸ " } else { "▾ " }, Tone::Heading),
        (_, Some(kind)) => ("! ", Tone::Kind(kind)),
        _ => ("  ", Tone::Plain),
    };
    let instance = node.holder.and_then(Holder::instance);
    let mut findings = node.holder.and_then(|holder| scene.findings_of.get(&holder)).into_iter().flatten();
    let staged = match findings.find_map(|&it| scene.findings()[it].choices.get(model.staging_of_stack().choice(it)?)) {
        _ if instance.is_some_and(|it| model.staging_of_stack().forgotten.contains(&state.address(it))) => {
            Some("forget")
        }
        _ if instance.is_some_and(|it| model.staging_of_stack().untainted.contains(&state.address(it))) => {
            Some("untaint")
        }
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
    let name = named(leaf);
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
