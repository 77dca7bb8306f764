//! The review: the diff, the commands or the rehearsal, and under them the checks.

use ratatui::layout::Rect;

use super::canvas::{Canvas, Items, fitted, height_of, take_bottom};
use super::layout::{WIDE, take_left};
use super::stacks;
use crate::render::diff::DiffRow;
use crate::render::{Line, Tone, apply};
use crate::tui::estate::EstateScene;
use crate::tui::keys::Action;
use crate::tui::model::{Model, OpenReview, Pane, Reviewed, Tab};
use crate::tui::text;
use crate::words::{count, date, sentence};
use crate::workflow::{Permission, Rehearsed};

pub fn draw(canvas: &mut Canvas, estate: &EstateScene, review: &OpenReview, mut area: Rect) {
    let (model, reviewed, is_wide) = (canvas.model, &*review.reviewed, area.width >= WIDE);
    let (checks, frame) = (checks(model, estate, reviewed), canvas.frame_rows());
    let has_plan_pane = canvas.is_roomy && review.tab != Tab::Plan && reviewed.is_rehearsed();
    let height = match height_of(model, &checks, area.width - 2 * frame, area.height / 4) {
        _ if has_plan_pane => area.height * 2 / 5,
        0 => 0,
        height => height + frame,
    };
    let mut below = take_bottom(&mut area, height);
    if has_plan_pane {
        let half = below.width / 2;
        let mut beside = below;
        below = take_left(&mut beside, half);
        if estate.has_several() && model.is_rehearsing() {
            stacks::table(canvas, estate, beside);
        } else {
            let hint = canvas.key_hint(Action::Third, "opens it");
            let inside = canvas.frame(beside, &Line::new(Tone::Heading, "Plan"), &hint, false);
            canvas.text(inside, Pane::Verdict, &plan(model, reviewed));
        }
    }
    let area = canvas.frame(area, &title(review), &Line::default(), true);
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
        (Tab::Commands, Some(export)) => canvas.text(area, Pane::Review, export),
        (Tab::Commands, None) => canvas.text(area, Pane::Review, &[Line::plain("An undo can only be written.")]),
        (Tab::Plan, _) => canvas.text(area, Pane::Review, &plan(model, reviewed)),
    }
    let below = canvas.frame(below, &Line::new(Tone::Heading, "Checks"), &Line::default(), false);
    canvas.text(below, Pane::Detail, &checks);
}

fn title(OpenReview { reviewed, tab, format, .. }: &OpenReview) -> Line {
    let joint = &reviewed.joint;
    let counted = |number: usize, noun, verb| (number > 0).then(|| format!("{} to {verb}", count(number, noun)));
    let states = joint.reviews().filter(|review| review.preview.is_some()).count();
    let target = match states {
        2.. => format!(" to {}", count(states, "state")),
        _ if reviewed.undoes.is_some() => String::new(),
        _ => " to the state".to_owned(),
    };
    let parts = [
        reviewed.undoes.map(|at| format!("undo of {}", date(at))),
        Some(format!("{}{target}", count(reviewed.changes(), "change"))),
        counted(reviewed.edited_files(), "file", "edit"),
        counted(joint.total(|review| review.repairs.refills.len()), "value", "refill"),
        counted(joint.total(|review| review.repairs.recover.len()), "command", "run"),
        (*tab == Tab::Commands && reviewed.undoes.is_none()).then(|| format!("as {}", format.names().0)),
    ];
    let title = Line::new(Tone::Heading, "Review");
    parts.into_iter().flatten().fold(title, |line, part| line.with(Tone::Muted, " · ").with(Tone::Plain, part))
}

/// What one stack's plans come to, where they do not object.
fn outcome(rehearsed: &Rehearsed, within: &str) -> Option<Line> {
    match (&rehearsed.decision, &rehearsed.repaired) {
        (Permission::Unproven(why), _) => Some(Line::new(Tone::Warning, format!("! No plan{within}: {}.", why.what))),
        _ if rehearsed.is_quick() => Some(Line::plain(format!("- A quick plan{within} allows the write."))),
        (_, repaired) => {
            // Several stacks must each fit into one row.
            let words = if within.is_empty() { apply::headline } else { apply::outcome };
            let headline = words(&repaired.as_ref()?.diagnosis.outlook);
            Some(Line::plain(format!("- Plan{within} with the repair: ")).joined(&headline))
        }
    }
}

fn checks(model: &Model, estate: &EstateScene, reviewed: &Reviewed) -> Vec<Line> {
    let mut lines = match (model.shown_rehearsal(), &model.objections()[..]) {
        (None, _) => Vec::new(),
        (_, all @ [_, ..]) => {
            all.iter().map(|it| Line::new(Tone::Danger, format!("! {}", sentence(&it.what)))).collect()
        }
        // The reason holds a path, which would push the other checks out of view.
        _ if reviewed.unplannable.is_some() => {
            vec![Line::new(
                Tone::Warning,
                format!("! No plan can run here. Press {} to see why.", model.key(Action::Third)),
            )]
        }
        (Some(rehearsal), []) => {
            let members = reviewed.joint.members.iter().zip(&rehearsal.members);
            members.filter_map(|(member, rehearsed)| outcome(rehearsed, &estate.of_stack(member.stack))).collect()
        }
    };
    let refusal = reviewed.unwritable.as_ref().filter(|_| reviewed.joint.has_work());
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

fn plan(model: &Model, reviewed: &Reviewed) -> Vec<Line> {
    let introduction = [
        "A real plan of the repaired state runs in a scratch directory. It leaves the backend alone.",
        "",
        "The providers read secret values during a plan; none is shown or kept.",
        "",
        "If your plan needs variables, start tfmend with --var-file FILE.",
    ];
    let Some(rehearsed) = model.shown_rehearsal() else { return introduction.map(Line::plain).into() };
    let mut lines = reviewed.joint.lines_of(rehearsed);
    if let Permission::Unproven(why) = rehearsed.decision() {
        lines.push(Line::new(Tone::Heading, "To get a plan: ").with(Tone::Plain, format!("{}.", why.next)));
    }
    lines
}
