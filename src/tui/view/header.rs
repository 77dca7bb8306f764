//! The top rows: which state this is, the tabs, what the cloud was asked, and the danger of an apply.

use ratatui::layout::Rect;

use super::canvas::{Canvas, inset, take_top};
use crate::harm::{ApplyStatus, Basis};
use crate::render::{Line, Tone};
use crate::tui::keys::Action;
use crate::tui::model::Model;
use crate::tui::scene::Scene;
use crate::tui::text;
use crate::tui::theme::Part;
use crate::words::{count, date};

pub fn draw(canvas: &mut Canvas, area: &mut Rect) {
    let model = canvas.model;
    let mut row = inset(take_top(area, 1));
    tabs(canvas, &mut row);
    canvas.put(row, &title(model, row.width.into()));
    canvas.paint(Rect { width: row.width.min(6), ..row }, Part::Title);
    let Some(scene) = &model.scene else { return };
    canvas.flow(area, &cloud(model, scene), 2);
    if scene.banner.is_none() {
        canvas.flow(area, &apply_line(scene), 1);
    }
    if let Some(banner) = &scene.banner {
        let top = *area;
        canvas.flow(area, &Line::plain(banner), 2);
        canvas.paint(Rect { height: area.y - top.y, ..top }, Part::Banner);
    }
}

/// Whether an apply is safe, where no harm is known.
fn apply_line(scene: &Scene) -> Line {
    let outlook = &scene.session.diagnosis.outlook;
    match (outlook.status(), outlook.basis) {
        (ApplyStatus::Safe, _) if scene.session.diagnosis.awaits_rename() => {
            Line::new(Tone::Warning, "Do not apply yet. The plan destroys what seems to have only a new address.")
        }
        (ApplyStatus::Safe, _) if !outlook.not_judged.is_empty() => {
            Line::new(Tone::Good, "No secret or key is harmed: safe to apply")
                .with(Tone::Warning, format!(". Not judged: {}", count(outlook.not_judged.len(), "change")))
        }
        (ApplyStatus::Safe, _) if !outlook.assumptions.is_empty() => {
            Line::new(Tone::Good, "The plan shows no harm: safe to apply")
                .with(Tone::Warning, format!(", with {}", count(outlook.assumptions.len(), "assumption")))
        }
        (ApplyStatus::Safe, _) => Line::new(Tone::Good, "The plan shows no harm: safe to apply"),
        (ApplyStatus::Fails, _) => Line::new(Tone::Danger, "Do not apply yet. The plan or the apply fails."),
        (_, Basis::Prediction) => Line::new(Tone::Warning, "Not known whether an apply is safe: no plan has run yet"),
        _ => Line::new(Tone::Warning, "Do not apply yet. tfmend could not check all that the plan changes."),
    }
}

/// Short of room, the serial goes first and then the backend's name.
fn title(model: &Model, columns: usize) -> Line {
    let line = Line::plain("tfmend  ").with(Tone::Warning, if model.options.readonly { "READ-ONLY  " } else { "" });
    let Some(scene) = &model.scene else { return line };
    let (source, serial) = (&scene.session.loaded.source, format!("serial {}", scene.session.state().serial));
    let described = source.describe();
    let (tone, (name, backend)) = match described.rsplit_once(" · ") {
        _ if model.options.is_demo => (Tone::Warning, ("demo", "on a scratch copy")),
        Some(parts) if !source.is_copy() => (Tone::Heading, parts),
        _ => (Tone::Heading, (&*described, "")),
    };
    let line = line.with(tone, name);
    let mut room = columns.saturating_sub(text::width(&line));
    let overview = model.overview.as_ref();
    let stack = overview
        .and_then(|it| Some(format!("stack {} of {}", it.position_of(&source.name())?, it.stacks.len())))
        .unwrap_or_default();
    let extras = [&stack, backend, &serial].into_iter().filter(|extra| !extra.is_empty());
    let fitting = extras.take_while(|extra| room.checked_sub(extra.len() + 3).map(|left| room = left).is_some());
    text::shortened(&fitting.fold(line, |line, extra| line.with(Tone::Muted, format!(" · {extra}"))), columns)
}

/// Takes their room from the end of the row. On a narrow screen, only the open tab keeps its name.
fn tabs(canvas: &mut Canvas, row: &mut Rect) {
    let model = canvas.model;
    let (names, open) = match &model.review {
        Some(review) => (["Diff", "Commands", "Plan", "Edits"], review.tab as usize),
        None => (["Findings", "Resources", "History", ""], model.page as usize),
    };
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

fn cloud(model: &Model, scene: &Scene) -> Line {
    let (session, key) = (&scene.session, model.key(Action::Check));
    let (all, unchecked) = (session.loaded.inventory.mentions.len(), session.diagnosis.unchecked);
    let line = match session.evidence.checked() {
        None if all == 0 => Line::new(Tone::Muted, "No references to a secret store"),
        None => Line::new(Tone::Warning, format!("NOT CHECKED: {}. Press {key}", count(all, "reference")))
            .with(Tone::Plain, format!(" to ask the cloud ({})", scene.identities.join(", "))),
        Some((at, identity)) => {
            let is_recent = scene.at.duration_since(at).as_hours() < 12;
            let time = if is_recent { at.strftime("%H:%M UTC").to_string() } else { date(at) };
            let identity = if identity.is_empty() { identity } else { format!(" as {identity}") };
            let text = format!("Cloud: {} of {all} checked at {time}{identity}", all.saturating_sub(unchecked));
            match unchecked {
                0 => Line::plain(text),
                _ => Line::new(Tone::Warning, text).with(Tone::Muted, format!(" · {key} tries again")),
            }
        }
    };
    match session.evidence.statements.len() {
        0 => line,
        number => line.with(Tone::Warning, format!(" · {} assumed", count(number, "fact"))),
    }
}
