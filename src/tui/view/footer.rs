//! The bottom rows: what is happening or what to do next, and the keys.

use ratatui::layout::Rect;

use super::canvas::{Canvas, height_of, inset, take_bottom};
use super::{guidance, header};
use crate::render::{Line, Tone};
use crate::tui::event_loop::SPINNER_STEP;
use crate::tui::keys::{Action, Binding, KeyScope, TABLE};
use crate::tui::model::{Dialog, Job, Model, Sheet};
use crate::tui::text;

const SPINNER: [&str; 4] = ["|", "/", "-", "\\"];

pub fn draw(canvas: &mut Canvas, area: &mut Rect) {
    let model = canvas.model;
    keys(canvas, inset(take_bottom(area, 1)));
    if let Some(input) = model.search.as_ref().filter(|_| model.sheet.is_none()) {
        canvas.input(inset(take_bottom(area, 1)), "/", input);
    } else if let Some(status) = status(model) {
        let height = height_of(model, [&status], inset(*area).width, 3);
        canvas.flow(&mut take_bottom(area, height), &status, height);
    }
    if model.sheet.is_none() && !canvas.is_roomy {
        let cloud = model.estate.as_ref().map(|estate| header::cloud(model, estate)).unwrap_or_default();
        let row = take_bottom(area, 1);
        canvas.frame(row, &text::cut_off(&cloud, usize::from(row.width).saturating_sub(6)), &Line::default(), false);
    }
}

fn status(model: &Model) -> Option<Line> {
    let next = || model.sheet.is_none().then(|| guidance::next(model));
    model
        .notice
        .clone()
        .or_else(|| model.job.as_ref().map(|job| progress(model, job).with(Tone::Muted, aside(model, job))))
        .or_else(next)
}

pub fn spinner(model: &Model) -> &'static str {
    SPINNER[(model.clock.as_millis() / SPINNER_STEP.as_millis()) as usize % SPINNER.len()]
}

/// What the job waits for, and how far it is.
pub fn progress(model: &Model, job: &Job) -> Line {
    let running = Vec::from_iter(job.running());
    let name = |stack: usize| model.estate.as_ref().filter(|it| it.has_several()).and_then(|it| it.names.get(stack));
    let label = match running[..] {
        [] => job.label.clone(),
        [(stack, step)] => name(stack).map_or(step.to_owned(), |name| format!("{name}: {step}")),
        _ => format!("Planning: {} of {} stacks done", job.steps.len() - running.len(), job.steps.len()),
    };
    let seconds = Some(model.clock.saturating_sub(job.started).as_secs()).filter(|seconds| *seconds > 1);
    Line::new(Tone::Command, spinner(model))
        .with(Tone::Heading, format!(" {label}…  "))
        .with(Tone::Plain, seconds.map(|seconds| format!("{seconds} s  ")).unwrap_or_default())
}

fn aside(model: &Model, job: &Job) -> String {
    match model.waiting.len() {
        _ if model.is_ending && job.writes => "tfmend quits after this; Ctrl-C gives up".to_owned(),
        _ if model.is_ending => "tfmend quits when this has finished".to_owned(),
        _ if job.writes => String::new(),
        _ if model.writes_if_allowed => format!("writes if the plan allows it; {} stops", model.key(Action::Back)),
        0 if model.is_rehearsing() && !model.write_awaits_plan() => {
            format!("{} writes now; {} stops", model.key(Action::Write), model.key(Action::Back))
        }
        0 if model.is_rehearsing() => {
            format!("{} writes after it; {} stops", model.key(Action::Write), model.key(Action::Back))
        }
        0 => format!("{} stops", model.key(Action::Back)),
        _ => format!("your keys are queued; {} stops", model.key(Action::Back)),
    }
}

fn hint(key: &str, label: &str) -> Line {
    Line::new(Tone::Command, key).with(Tone::Muted, format!(" {label}  "))
}

/// Draws as many keys as fit, and always those that go back, quit or open the help.
fn keys(canvas: &mut Canvas, mut row: Rect) {
    let model = canvas.model;
    let Some(scope) = model.scope() else {
        let completes = model.typed_path().map(|_| hint("tab", "complete the path")).unwrap_or_default();
        return canvas.put(row, &hint("enter", "accept").joined(&completes).joined(&hint("esc", "cancel")));
    };
    let hint_of = |binding: &Binding| hint(model.key(binding.action), binding.label);
    let shown =
        TABLE.iter().filter(|it| it.scopes.contains(&scope) && !it.label.is_empty() && fits_here(model, scope, it));
    let (exits, others): (Vec<_>, Vec<_>) =
        shown.partition(|binding| matches!(binding.action, Action::Back | Action::Help | Action::Quit));
    let reserved: usize = exits.iter().map(|binding| text::width(&hint_of(binding))).sum();
    let mut used = reserved.saturating_sub(2);
    let columns = usize::from(row.width);
    let fitting = others.into_iter().take_while(|binding| {
        used += text::width(&hint_of(binding));
        used <= columns
    });
    for binding in fitting.chain(exits) {
        let hint = hint_of(binding);
        let place = Rect { width: (text::width(&hint) as u16).min(row.width), ..row };
        canvas.put(place, &hint);
        canvas.drawn.buttons.push((place, binding.action));
        (row.x, row.width) = (place.right(), row.width - place.width);
    }
}

fn has_repairs(model: &Model) -> bool {
    model.estate.as_ref().is_some_and(|estate| estate.any(|scene| scene.has_repairs))
}

/// Whether the footer names this key here. It is short, so the less important keys are only in the help.
fn fits_here(model: &Model, scope: KeyScope, binding: &Binding) -> bool {
    model.offers(binding.action)
        && match (binding.action, scope) {
            (Action::Help | Action::Quit, scope) if model.estate.is_none() => scope != KeyScope::Question,
            _ if model.estate.is_none() && model.sheet.is_none() => false,
            (Action::Write, _) => model.review.as_ref().is_some_and(|review| review.reviewed.unwritable.is_none()),
            (Action::Review, _) => !model.staging.is_empty() || has_repairs(model),
            (Action::Stage | Action::StageAll, _) => has_repairs(model),
            (Action::Find | Action::Follow | Action::Filter, KeyScope::Findings) => {
                model.estate.as_ref().is_some_and(|estate| !estate.findings.is_empty())
            }
            (Action::Back, KeyScope::Findings) => model.findings.is_filtered() || model.only_stack.is_some(),
            (Action::Guard, KeyScope::Resources | KeyScope::History | KeyScope::Secret) => false,
            (Action::Rehearse | Action::Guard, _) => model.estate.as_ref().is_some_and(|estate| {
                estate.any(|it| it.session.invocation.can_plan && !it.session.loaded.source.is_rebuilt)
            }),
            // The estate's pane names this key itself.
            (Action::Stacks, _) => false,
            (Action::Allow, _) => !model.plan.rows.is_empty(),
            (Action::Check, scope) => scope == KeyScope::Findings,
            (Action::Back | Action::Quit, KeyScope::Question) => false,
            (Action::Retry, _) => matches!(model.sheet, Some(Sheet { dialog: Dialog::Failure(Some(_)), .. })),
            _ => true,
        }
}
