//! Seeded random keys, clicks and sizes.

use crossterm::event::{Event, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use tfmend::tui::keys::TABLE;

use super::*;

#[test]
fn nothing_panics_and_nothing_is_written_or_revealed_unasked() {
    let keys: Vec<_> = TABLE.iter().flat_map(|binding| binding.keys.split(' ')).chain(["東", "backspace"]).collect();
    for seed in 0..12 {
        let (incident, mut random) = (Incident::new(), fastrand::Rng::with_seed(seed));
        let (readonly, may_reveal) = (seed % 4 == 0, seed % 2 == 0);
        let start = || open(ScreenOptions { readonly, ..incident.demo_options() });
        let (mut screen, mut state) = (start(), incident.state());
        for _ in 0..400 {
            let (before, key) = (screen.text(), *random.choice(&keys).unwrap());
            let mut said_yes = false;
            match random.u8(..20) {
                0 => _ = screen.send(Event::Resize(random.u16(..170), random.u16(..50))),
                1 => _ = screen.send(Event::Resize(80, 24)),
                2 => _ = screen.send(Event::Mouse(mouse(&mut random, screen.buffer().area.height))),
                3 if random.bool() => _ = screen.send(Event::Paste("Error: \u{1b}[31m\ny".into())),
                // A file would be saved in the working directory.
                _ if before.contains("Save a") || before.contains("Save the") => _ = screen.press("esc"),
                _ if key == "s" && !before.contains("Findings]") => {}
                _ if key.eq_ignore_ascii_case("x") && !may_reveal => {}
                4 => _ = screen.press("a enter w"),
                _ => {
                    said_yes = key == "y" && before.contains("Write the state?");
                    screen.type_ahead(key);
                }
            }
            if said_yes || random.u8(..4) > 0 {
                screen.settle();
            }
            let (now, text) = (incident.state(), screen.text());
            assert!(now == state || (said_yes && !readonly), "seed {seed} wrote after\n{before}");
            assert!(may_reveal || !text.contains(SECRET), "seed {seed}\n{text}");
            state = now;
            if screen.ending().is_some() {
                screen = start();
            }
        }
    }
}

/// Anywhere above the footer, whose words are keys.
fn mouse(random: &mut fastrand::Rng, height: u16) -> MouseEvent {
    let kinds = [MouseEventKind::Down(MouseButton::Left), MouseEventKind::ScrollDown, MouseEventKind::ScrollUp];
    let kind = random.choice(kinds).unwrap();
    MouseEvent { kind, column: random.u16(..100), row: random.u16(..height.max(2) - 1), modifiers: KeyModifiers::NONE }
}
