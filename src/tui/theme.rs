//! Styles by role, read from TOML.

use std::collections::BTreeMap;
use std::path::Path;

use ratatui::style::{Color, Modifier, Style};

use crate::problem::{Problem, Result};
use crate::render::Tone;
use crate::settings::{self, Setting};

const TERMINAL: &str = include_str!("../../themes/terminal.toml");

#[derive(Clone, Debug)]
pub struct Theme {
    styles: BTreeMap<String, Style>,
    pub ascii: bool,
}

/// The roles of the frame around the text, which has a `Tone`.
#[derive(Clone, Copy)]
pub enum Part {
    Text,
    Border,
    Title,
    Selected,
    Banner,
}

impl Theme {
    pub const BUILT_IN: [(&str, &str); 4] = [
        ("terminal", TERMINAL),
        ("dark", include_str!("../../themes/dark.toml")),
        ("light", include_str!("../../themes/light.toml")),
        ("high-contrast", include_str!("../../themes/high-contrast.toml")),
    ];

    /// A built-in theme, or else a file, whose path starts from `folder`.
    pub fn find(wanted: &str, folder: &Path) -> Result<Self> {
        let (name, file) = (settings::normal_name(wanted), folder.join(wanted));
        let roles = match Self::BUILT_IN.iter().find(|(built_in, _)| *built_in == name) {
            Some((_, text)) => settings::parse(text, &file)?,
            None if file.is_file() => settings::read_file(&file)?,
            None => {
                let names = Self::BUILT_IN.map(|(name, _)| name).join(", ");
                return Err(Problem::new(
                    format!("there is no theme {wanted}"),
                    format!("give a file, or one of {names}"),
                ));
            }
        };
        let mut styles = BTreeMap::new();
        for role in settings::parse(TERMINAL, &file)? {
            styles.insert(role.name.clone(), style(&role)?);
        }
        for role in roles {
            // Checked before the value, which an error would quote: this may be another kind of file, with secrets.
            if !styles.contains_key(&role.name) {
                let known: Vec<_> = styles.into_keys().collect();
                return Err(role.fault(format!("there is no role {}", role.name), format!("use {}", known.join(", "))));
            }
            styles.insert(role.name.clone(), style(&role)?);
        }
        Ok(Self { styles, ascii: false })
    }

    /// For `NO_COLOR`. Only the terminal's theme marks everything by weight and reversal too.
    pub fn colourless() -> Result<Self> {
        let mut theme = Self::find("terminal", Path::new(""))?;
        theme.styles.values_mut().for_each(|style| (style.fg, style.bg) = (None, None));
        Ok(theme)
    }

    pub(super) fn tone(&self, tone: Tone) -> Style {
        self.role(match tone {
            Tone::Plain => return Style::new(),
            Tone::Heading => "heading",
            Tone::Muted => "muted",
            Tone::Added => "added",
            Tone::AddedPart => "added-part",
            Tone::Removed => "removed",
            Tone::RemovedPart => "removed-part",
            Tone::Danger => "danger",
            Tone::Warning => "warning",
            Tone::Good => "good",
            Tone::Command => "command",
            Tone::Kind(kind) => kind.as_str(),
        })
    }

    pub(super) fn part(&self, part: Part) -> Style {
        self.role(match part {
            Part::Text => "text",
            Part::Border => "border",
            Part::Title => "title",
            Part::Selected => "selected",
            Part::Banner => "banner",
        })
        .patch(if matches!(part, Part::Border) {
            Style::new()
        } else {
            Style::new().remove_modifier(Modifier::DIM)
        })
    }

    fn role(&self, name: &str) -> Style {
        self.styles.get(name).copied().unwrap_or_default()
    }
}

/// Reads words such as `bold #ffffff on red`.
fn style(role: &Setting) -> Result<Style> {
    let text = role.value().to_lowercase();
    let colour = |word: &str| {
        let next =
            "use a colour's name, #rrggbb or 0 to 255; `on` and a colour; bold, dim, italic, underlined or reversed";
        let known = if word == "default" { Ok(Color::Reset) } else { word.parse() };
        known.map_err(|_| role.fault(format!("\"{word}\" is no colour"), next))
    };
    let (mut style, mut words) = (Style::new(), text.split_whitespace());
    while let Some(word) = words.next() {
        style = match Modifier::from_name(&word.to_uppercase()) {
            Some(modifier) => style.add_modifier(modifier),
            None if word == "on" => style.bg(colour(words.next().unwrap_or_default())?),
            None => style.fg(colour(word)?),
        };
    }
    Ok(style)
}

/// The ASCII stand-in for one of tfmend's own symbols.
pub fn in_ascii(symbol: &str) -> Option<&'static str> {
    Some(match symbol {
        "─" | "·" => "-",
        "│" | "┃" => "|",
        "╭" | "╮" | "╰" | "╯" => "+",
        "›" | "▸" | "→" => ">",
        "▾" | "↓" => "v",
        "↑" => "^",
        "•" | "●" => "*",
        "○" => "o",
        "…" => "~",
        "✗" => "x",
        "✓" => "+",
        _ => return None,
    })
}
