//! The estate's pane: the stacks in the order of repair, each with its verdict, its counts and its running work.

use ratatui::layout::Rect;

use super::canvas::{Canvas, Items, inset, take_top};
use super::footer::spinner;
use crate::harm::Basis;
use crate::plan::Totals;
use crate::render::{Line, Tone};
use crate::tui::estate::EstateScene;
use crate::tui::keys::Action;
use crate::tui::model::{Model, Pane};
use crate::tui::text;
use crate::tui::theme::Part;
use crate::words::count;

const VERDICT_COLUMNS: usize = 16;

fn title(estate: &EstateScene) -> Line {
    Line::new(Tone::Heading, count(estate.names.len(), "stack")).with(Tone::Muted, " · in the order of repair")
}

fn running(model: &Model, stack: usize) -> Option<&str> {
    model.job.as_ref()?.steps.get(&stack)?.as_deref()
}

/// Its sign, its word and their tone.
fn verdict<'m>(model: &'m Model, estate: &EstateScene, stack: usize) -> (&'m str, &'static str, Tone) {
    match estate.scenes.get(stack) {
        _ if running(model, stack).is_some() => (spinner(model), "planning", Tone::Command),
        Some(scene) => scene.standing.shown(),
        None => ("✗", "unreadable", Tone::Danger),
    }
}

pub fn table(canvas: &mut Canvas, estate: &EstateScene, area: Rect) {
    let model = canvas.model;
    let hint = if model.is_in_stacks { Line::default() } else { canvas.key_hint(Action::Stacks, "choose") };
    let inside = canvas.frame(area, &title(estate), &hint, model.is_in_stacks);
    let longest = estate.names.iter().map(|name| name.len()).max().unwrap_or(0).max(10);
    let rows = |item: usize, columns: usize| {
        let name_columns = longest.min(columns * 2 / 5);
        let name = |text: &str| text::padded(text::shortened(&Line::plain(text), name_columns), name_columns + 2);
        let (left, parts) = match item.checked_sub(1) {
            None => {
                let findings = Line::plain(count(estate.findings.len(), "finding"));
                (text::padded(name("all stacks"), name_columns + 2 + VERDICT_COLUMNS), vec![findings])
            }
            Some(stack) => {
                let (sign, word, tone) = verdict(model, estate, stack);
                let verdict = text::padded(Line::new(tone, format!("{sign} {word}")), VERDICT_COLUMNS);
                (name(&estate.names[stack]).joined(&verdict), counts(model, estate, stack))
            }
        };
        let mut row = text::cut_off(&left.joined(&parts[0]), columns);
        for part in &parts[1..] {
            if text::width(&row) + text::width(part) + 3 <= columns {
                row = row.with(Tone::Muted, " · ").joined(part);
            }
        }
        vec![row]
    };
    let selected = Some(model.stack_row()).filter(|_| model.review.is_none());
    canvas.pane(inside, Pane::Stacks, Items { count: estate.stack_rows(), selected, rows: &rows });
}

/// There is at least one, and the first matters most.
fn counts(model: &Model, estate: &EstateScene, stack: usize) -> Vec<Line> {
    if let Some(step) = running(model, stack) {
        return vec![Line::new(Tone::Command, step.strip_prefix("Planning: ").unwrap_or(step))];
    }
    let Some(scene) = estate.scenes.get(stack) else {
        return vec![Line::new(Tone::Muted, estate.problem_of(stack).map_or("", |problem| &problem.what))];
    };
    let diagnosis = &scene.session.diagnosis;
    let mut parts = vec![match diagnosis.causes.first() {
        Some(cause) => Line::new(Tone::Kind(cause.kind), count(diagnosis.findings.len(), "finding")),
        None if diagnosis.unchecked > 0 => Line::new(Tone::Muted, "not checked"),
        None => Line::new(Tone::Muted, "nothing stale"),
    }];
    parts.extend(scene.session.loaded.source.lock_warning().map(|_| Line::new(Tone::Danger, "locked")));
    if let ticked @ 1.. = scene.ticked(&model.staging.0[stack]) {
        parts.push(Line::new(Tone::Good, format!("{ticked} staged")));
    }
    if let Some(awaited) = diagnosis.awaited_stacks.first() {
        let place = estate.scenes.iter().position(|other| other.name == *awaited);
        parts.push(Line::new(Tone::Warning, format!("waits for {}", place.map_or(awaited, |it| &estate.names[it]))));
    }
    if let Basis::Plan(Totals { add, change, destroy }) = diagnosis.outlook.basis {
        let tone = |number: usize, tone| if number == 0 { Tone::Muted } else { tone };
        let totals = Line::new(tone(add, Tone::Added), format!("+{add}"))
            .with(tone(change, Tone::Warning), format!(" ~{change}"))
            .with(tone(destroy, Tone::Removed), format!(" -{destroy}"));
        parts.push(totals);
    }
    parts.push(Line::new(Tone::Muted, count(scene.session.state().instances.len(), "instance")));
    parts
}

/// For a small screen: one row, which starts where the chosen or the first harmful stack stays in view.
pub fn strip(canvas: &mut Canvas, estate: &EstateScene, area: &mut Rect) {
    let model = canvas.model;
    let hint = canvas.key_hint(Action::Stacks, "lists them");
    let mut row = inset(canvas.frame(take_top(area, 2), &title(estate), &hint, false));
    let item = |stack: usize| {
        let (sign, _, tone) = verdict(model, estate, stack);
        let findings = estate.scenes.get(stack).map_or(0, |scene| scene.findings().len());
        let findings = if findings == 0 { String::new() } else { format!(" {findings}") };
        let name = text::without_end(&estate.names[stack], 24);
        Line::new(tone, format!("{sign} ")).with(Tone::Plain, name).with(Tone::Muted, findings)
    };
    let unread = estate.problem_of(estate.scenes.len()).map(|_| estate.scenes.len());
    let worst = estate.findings.first().map(|finding| finding.stack).or(unread);
    let (wanted, all) = (model.only_stack.or(worst).unwrap_or(0), estate.names.len());
    let width = |stack| text::width(&item(stack)) + 2;
    let is_short = all <= 20 && (0..all).map(width).sum::<usize>() <= usize::from(row.width) + 2;
    let room = usize::from(row.width).saturating_sub(if is_short { 0 } else { 10 }) + 2;
    let (mut first, mut used) = (wanted, 0);
    for stack in (0..=wanted).rev() {
        used += width(stack);
        if used > room {
            break;
        }
        first = stack;
    }
    let (mut shown, mut used) = (0, 0);
    for stack in first..all {
        used += width(stack);
        if used > room {
            break;
        }
        let place = Rect { width: width(stack) as u16 - 2, ..row };
        canvas.put(place, &item(stack));
        if model.only_stack == Some(stack) {
            canvas.paint(place, Part::Selected);
        }
        row = Rect { x: place.right() + 2, width: row.width.saturating_sub(place.width + 2), ..row };
        shown += 1;
    }
    if shown < all {
        canvas.put(row, &Line::new(Tone::Muted, format!("{} more", all - shown)));
    }
}
