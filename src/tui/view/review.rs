//! The review: the diff, the commands or the rehearsal, and under them the checks.

use ratatui::layout::Rect;

use super::canvas::{Canvas, Items, WIDE, fitted, height_of, inset, take_bottom};
use crate::render::diff::DiffRow;
use crate::render::{Line, Tone, apply};
use crate::tui::keys::Action;
use crate::tui::model::{Model, Pane, Reviewed, Reviewing, Tab};
use crate::tui::text;
use crate::words::{count, date, sentence};
use crate::workflow::Permission;

pub fn draw(canvas: &mut Canvas, review: &Reviewing, mut area: Rect) {
    let (model, reviewed, is_wide) = (canvas.model, &*review.reviewed, area.width >= WIDE);
    let checks = checks(model, reviewed);
    let height = height_of(model, &checks, inset(area).width, area.height / 4);
    let mut below = take_bottom(&mut area, if height == 0 { 0 } else { height + 1 });
    canvas.rule(&mut area, &title(review));
    match (review.tab, reviewed.export(review.format)) {
        (Tab::Diff, _) => {
            // The edits stand first, so that no yes is given without them in view.
            let edits = reviewed.edits.len() + usize::from(!reviewed.edits.is_empty());
            let rows = |item: usize, columns| match item.checked_sub(edits) {
                Some(row) => diff_rows(model, &reviewed.diff[row], columns, is_wide),
                None => fitted(model, &reviewed.edits.get(item).cloned().unwrap_or_default(), columns),
            };
            canvas.pane(area, Pane::Review, Items { count: edits + reviewed.diff.len(), selected: None, rows: &rows });
        }
        (Tab::Edits, _) if reviewed.edits.is_empty() => {
            canvas.text(area, Pane::Review, &[Line::plain("This repair needs no edit.")])
        }
        (Tab::Edits, _) => canvas.text(area, Pane::Review, &reviewed.edits),
        (Tab::Commands, Some(export)) => canvas.text(area, Pane::Review, &export.lines),
        (Tab::Commands, None) => canvas.text(area, Pane::Review, &[Line::plain("An undo can only be written.")]),
        (Tab::Plan, _) => canvas.text(area, Pane::Review, &plan(model)),
    }
    canvas.rule(&mut below, &Line::new(Tone::Heading, "Checks"));
    canvas.text(below, Pane::Detail, &checks);
}

fn title(Reviewing { reviewed, tab, format, .. }: &Reviewing) -> Line {
    let repairs = &reviewed.review.repairs;
    let parts = [
        reviewed.undoes.map(|at| format!("undoing {}", date(at))),
        Some(format!("{} to the state", count(reviewed.changes(), "change"))),
        Some(reviewed.review.files.len()).filter(|&it| it > 0).map(|it| format!("{} to edit", count(it, "file"))),
        (!repairs.refills.is_empty()).then(|| format!("{} to refill", count(repairs.refills.len(), "value"))),
        (!repairs.recover.is_empty()).then(|| format!("{} to run", count(repairs.recover.len(), "command"))),
        (*tab == Tab::Commands && reviewed.undoes.is_none()).then(|| format!("as {}", format.names().0)),
    ];
    let title = Line::new(Tone::Heading, "Review");
    parts.into_iter().flatten().fold(title, |line, part| line.with(Tone::Muted, " · ").with(Tone::Plain, part))
}

fn checks(model: &Model, reviewed: &Reviewed) -> Vec<Line> {
    let rehearsed = model.rehearsed().filter(|_| !model.is_rehearsing());
    let by_plan = rehearsed.map(|rehearsed| match (model.objection(), &rehearsed.decision, &rehearsed.repaired) {
        (Some(problem), ..) => Line::new(Tone::Danger, format!("! {}", sentence(&problem.what))),
        // The reason holds a path, which would push the other checks out of view.
        _ if reviewed.unplannable.is_some() => {
            Line::new(Tone::Warning, format!("! No plan can run here. Press {} to see why.", model.key(Action::Third)))
        }
        (_, Permission::Unproven(why), _) => Line::new(Tone::Warning, format!("! No plan: {}.", why.what)),
        (_, _, repaired) => {
            let headline = repaired.as_ref().map(|session| apply::headline(&session.diagnosis.outlook));
            Line::plain("- Plan with the repair: ").joined(&headline.unwrap_or_default())
        }
    });
    let mut lines = Vec::from_iter(by_plan);
    let refusal = reviewed.unwritable.as_ref().filter(|_| reviewed.review.has_work());
    lines.extend(refusal.map(|it| Line::new(Tone::Warning, format!("! No write is possible: {}.", it.what))));
    lines.extend(reviewed.checks.iter().cloned());
    if reviewed.unwritable.is_none() && reviewed.undoes.is_none() && !model.options.readonly {
        lines.push(Line::plain("- `tfmend undo` undoes the write."));
    }
    lines
}

fn diff_rows(model: &Model, row: &DiffRow, columns: usize, is_wide: bool) -> Vec<Line> {
    let side =
        |line: &Option<Line>, columns| line.iter().flat_map(|line| fitted(model, line, columns)).collect::<Vec<_>>();
    match row {
        DiffRow::Across(line) => fitted(model, line, columns),
        DiffRow::Pair(old, new) if is_wide => {
            let half = (columns - 3) / 2;
            let sides = [side(old, half), side(new, half)];
            let pair = |row: usize| {
                let [old, new] = sides.each_ref().map(|side| side.get(row).cloned().unwrap_or_default());
                Line::joined(text::padded(old, half).with(Tone::Muted, " │ "), &new)
            };
            (0..sides[0].len().max(sides[1].len())).map(pair).collect()
        }
        DiffRow::Pair(old, new) => [side(old, columns), side(new, columns)].concat(),
    }
}

fn plan(model: &Model) -> Vec<Line> {
    let introduction = [
        "A real plan of the repaired state runs in a scratch directory. It leaves the backend alone.",
        "",
        "The providers read secret values during a plan; none is shown or kept.",
        "",
        "If your plan needs variables, start tfmend with --var-file FILE.",
    ];
    let rehearsed = model.rehearsed().filter(|_| !model.is_rehearsing());
    let Some(rehearsed) = rehearsed else { return introduction.map(Line::plain).into() };
    let mut lines = rehearsed.lines();
    if let Permission::Unproven(why) = &rehearsed.decision {
        lines.push(Line::new(Tone::Heading, "To get a plan: ").with(Tone::Plain, format!("{}.", why.next)));
    }
    lines
}
