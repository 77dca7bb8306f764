//! The top rows: which states these are, the tabs, and whether an apply is safe.

use ratatui::layout::Rect;

use super::canvas::{Canvas, inset, take_top};
use crate::render::{Line, Tone};
use crate::tui::estate::EstateScene;
use crate::tui::keys::Action;
use crate::tui::model::Model;
use crate::tui::standing::Standing;
use crate::tui::text;
use crate::tui::theme::Part;
use crate::words::{count, date};

pub fn draw(canvas: &mut Canvas, area: &mut Rect) {
    let model = canvas.model;
    let mut row = inset(take_top(area, 1));
    tabs(canvas, &mut row);
    canvas.put(row, &title(model, row.width.into()));
    canvas.paint(Rect { width: row.width.min(6), ..row }, Part::Title);
    let Some(estate) = &model.estate else { return };
    let row = take_top(area, 1);
    let is_cleared = estate.scenes.iter().all(|scene| scene.standing == Standing::Safe);
    let about = if is_cleared && model.review.is_some() { "Without this write: " } else { "" };
    canvas.put(inset(row), &whole_sentences(Line::plain(about).joined(&estate.headline), inset(row).width.into()));
    if estate.any(|scene| scene.standing == Standing::Harmful) {
        canvas.paint(row, Part::Banner);
    }
    if canvas.is_roomy {
        canvas.flow(area, &cloud(model, estate), 1);
    }
}

/// A third sentence that does not fit is left to the detail. The first two are cut only if they must be.
fn whole_sentences(line: Line, columns: usize) -> Line {
    let shorter = |_, text: &str| text.match_indices(". ").nth(1).map_or(text, |(at, _)| &text[..=at]).to_owned();
    if text::width(&line) <= columns { line } else { text::cut_off(&text::mapped(&line, shorter), columns) }
}

/// The title. If it is too long, the serial is dropped first, and then the backend's name.
fn title(model: &Model, columns: usize) -> Line {
    let line = Line::plain("tfmend  ").with(Tone::Warning, if model.options.readonly { "READ-ONLY  " } else { "" });
    let Some((estate, scene)) = model.estate.as_ref().zip(model.scene()) else { return line };
    if estate.has_several() {
        let instances = count(estate.total(|scene| scene.session.state().instances.len()), "instance");
        let (tone, name) = match model.only_stack {
            Some(stack) => (Tone::Heading, &*estate.names[stack]),
            None if model.options.is_demo => (Tone::Warning, "demo"),
            None => (Tone::Heading, "all stacks"),
        };
        let whole = line.clone().with(tone, name).with(Tone::Muted, format!(" · {instances}"));
        let has_room = model.only_stack.is_none() && text::width(&whole) <= columns;
        return if has_room { whole } else { text::shortened(&line.with(tone, name), columns) };
    }
    let (source, serial) = (&scene.session.loaded.source, format!("serial {}", scene.session.state().serial));
    let described = source.describe();
    let (tone, (name, backend)) = match described.rsplit_once(" · ") {
        _ if model.options.is_demo => (Tone::Warning, ("demo", "on a scratch copy")),
        Some(parts) if !source.is_copy() => (Tone::Heading, parts),
        _ => (Tone::Heading, (&*described, "")),
    };
    let line = line.with(tone, name);
    let mut room = columns.saturating_sub(text::width(&line));
    let extras = [backend, &serial].into_iter().filter(|extra| !extra.is_empty());
    let fitting = extras.take_while(|extra| room.checked_sub(extra.len() + 3).map(|left| room = left).is_some());
    text::shortened(&fitting.fold(line, |line, extra| line.with(Tone::Muted, format!(" · {extra}"))), columns)
}

/// Draws the tabs at the end of the row, and shortens `row` by their width. On a narrow screen, only the open tab has a
/// name.
fn tabs(canvas: &mut Canvas, row: &mut Rect) {
    let model = canvas.model;
    let names = if model.review.is_some() {
        ["Diff", "Commands", "Plan", "Edits"]
    } else {
        ["Findings", "Resources", "History", "Plan"]
    };
    let open = model.tab();
    let is_tight = row.width < 76;
    for (number, action) in
        [Action::First, Action::Second, Action::Third, Action::Fourth].into_iter().take(model.tabs()).enumerate().rev()
    {
        let key = model.key(action);
        let label = match number == open {
            true => Line::plain(format!("[{key} {}]", names[number])),
            false if is_tight => Line::new(Tone::Command, format!(" {key} ")),
            false => Line::new(Tone::Command, format!(" {key} ")).with(Tone::Muted, format!("{} ", names[number])),
        };
        let width = (text::width(&label) as u16).min(row.width);
        row.width -= width;
        let place = Rect { x: row.right(), width, ..*row };
        canvas.put(place, &label);
        if number == open {
            canvas.paint(place, Part::Title);
        }
        canvas.drawn.buttons.push((place, action));
    }
    row.width = row.width.saturating_sub(1);
}

/// What the cloud was asked.
pub fn cloud(model: &Model, estate: &EstateScene) -> Line {
    let key = model.key(Action::Check);
    let all = estate.total(|scene| scene.session.loaded.inventory.mentions.len());
    let unchecked = estate.total(|scene| scene.session.diagnosis.unchecked);
    let evidence = || estate.scenes.iter().map(|scene| &scene.session.evidence);
    let checks = evidence().filter_map(|evidence| evidence.checked());
    let line = match checks.max_by_key(|(_, identity)| identity.len()) {
        None if all == 0 => Line::new(Tone::Muted, "No references to a secret store"),
        None => Line::new(Tone::Warning, format!("NOT CHECKED: {}. Press {key}", count(all, "reference")))
            .with(Tone::Plain, format!(" to ask the cloud ({})", estate.identities.join(", "))),
        Some((at, identity)) => {
            let is_recent = estate.at.duration_since(at).as_hours() < 12;
            let time = if is_recent { at.strftime("%H:%M UTC").to_string() } else { date(at) };
            let text = format!("Cloud: {} of {all} checked at {time}", all.saturating_sub(unchecked));
            let text = if model.second_looks.outcome().is_none() { text + ", second look under way," } else { text };
            let identity = if identity.is_empty() { identity } else { format!(" as {identity}") };
            Line::new(if unchecked == 0 { Tone::Plain } else { Tone::Warning }, text).with(Tone::Muted, identity)
        }
    };
    match evidence().map(|evidence| evidence.statements.len()).max().unwrap_or(0) {
        0 => line,
        number => Line::new(Tone::Warning, format!("{} assumed · ", count(number, "fact"))).joined(&line),
    }
}
