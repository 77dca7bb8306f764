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

/// With the row that stands for all stacks.
pub fn rows(estate: &EstateScene) -> usize {
    estate.names.len() + 1
}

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
        let (left, right) = match item.checked_sub(1) {
            None => {
                let findings = Line::plain(count(estate.findings.len(), "finding"));
                (text::padded(name("all stacks"), name_columns + 2 + VERDICT_COLUMNS), findings)
            }
            Some(stack) => {
                let (sign, word, tone) = verdict(model, estate, stack);
                let verdict = text::padded(Line::new(tone, format!("{sign} {word}")), VERDICT_COLUMNS);
                (name(&estate.names[stack]).joined(&verdict), counts(model, estate, stack))
            }
        };
        let room = columns.saturating_sub(text::width(&left));
        vec![left.joined(&text::cut_off(&right, room))]
    };
    let selected = Some(model.stack_row()).filter(|_| model.review.is_none());
    canvas.pane(inside, Pane::Stacks, Items { count: self::rows(estate), selected, rows: &rows });
}

fn counts(model: &Model, estate: &EstateScene, stack: usize) -> Line {
    if let Some(step) = running(model, stack) {
        return Line::new(Tone::Command, step.strip_prefix("Planning: ").unwrap_or(step));
    }
    let Some(scene) = estate.scenes.get(stack) else {
        return Line::new(Tone::Muted, estate.problem_of(stack).map_or("", |problem| &problem.what));
    };
    let diagnosis = &scene.session.diagnosis;
    let mut line = match diagnosis.causes.first() {
        Some(cause) => Line::new(Tone::Kind(cause.kind), count(diagnosis.findings.len(), "finding")),
        None if diagnosis.unchecked > 0 => Line::new(Tone::Muted, "not checked"),
        None => Line::new(Tone::Muted, "nothing stale"),
    };
    let mut add = |tone, text: String| line = std::mem::take(&mut line).with(Tone::Muted, " · ").with(tone, text);
    if scene.session.loaded.source.lock_warning().is_some() {
        add(Tone::Danger, "locked".to_owned());
    }
    if let ticked @ 1.. = scene.ticked(&model.staging.0[stack]) {
        add(Tone::Good, format!("{ticked} staged"));
    }
    if let Some(awaited) = diagnosis.awaited_stacks.first() {
        let place = estate.scenes.iter().position(|other| other.name == *awaited);
        add(Tone::Warning, format!("waits for {}", place.map_or(awaited, |place| &estate.names[place])));
    }
    if let Basis::Plan(Totals { add, change, destroy }) = diagnosis.outlook.basis {
        line = line.with(Tone::Muted, " ·");
        for (sign, number, tone) in
            [('+', add, Tone::Added), ('~', change, Tone::Warning), ('-', destroy, Tone::Removed)]
        {
            line = line.with(if number == 0 { Tone::Muted } else { tone }, format!(" {sign}{number}"));
        }
    }
    line.with(Tone::Muted, format!(" · {}", count(scene.session.state().instances.len(), "instance")))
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
    let worst = estate.findings.first().map(|finding| finding.stack);
    let (wanted, all) = (model.only_stack.or(worst).unwrap_or(0), estate.names.len());
    let width = |stack| text::width(&item(stack)) + 2;
    let is_short = all <= 20 && (0..all).map(width).sum::<usize>() <= usize::from(row.width) + 2;
    let room = usize::from(row.width).saturating_sub(if is_short { 0 } else { 10 }) + 2;
    let mut used = 0;
    let first = (0..=wanted).rev().take_while(|&stack| (used += width(stack), used <= room).1).last().unwrap_or(wanted);
    let (mut shown, mut used) = (0, 0);
    for stack in (first..all).take_while(|&stack| (used += width(stack), used <= room).1) {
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
