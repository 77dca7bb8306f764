//! The settings file, theme files, and the table of keys.

use tfmend::backend::Binary;
use tfmend::problem::Result;
use tfmend::settings::{Settings, read_file};
use tfmend::tui::Keymap;
use tfmend::tui::keys::{self, TABLE};

use super::*;

fn read(incident: &Incident, text: &str) -> Result<(Settings, Keymap)> {
    incident.put("settings.toml", text);
    let settings = Settings::of(read_file(&incident.path("settings.toml"))?)?;
    Keymap::with(&settings.keys).map(|keys| (settings, keys))
}

#[test]
fn settings_forgive_a_byte_order_mark_crlf_and_letter_case() {
    let incident = Incident::new();
    let text = "\u{feff}Theme = \"High_Contrast\"\r\nASCII = true\r\nbinary = \"Tofu\"\r\n[Keys]\r\nCheck = [\"F5\", \"Ctrl+R\"]\r\n";
    let (settings, keys) = read(&incident, text).unwrap();
    theme(&settings.theme.unwrap().value());
    assert_eq!((settings.ascii, settings.binary), (true, Some(Binary::Tofu)));
    let mut screen = open(ScreenOptions { keys, ..incident.options() });
    shows(screen.press("c"), "Press f5");
    shows(screen.press("ctrl-r"), "checked at");
}

#[test]
fn a_broken_setting_is_named_with_its_line() {
    for (text, what) in [
        ("\n\nascii = ", ""),
        ("\n\nascii = 3", "switch"),
        ("\n\ncolour = 3", "no setting colour"),
        ("\n\nbinary = 'pulumi'", "no such binary"),
        ("\n[keys]\nfly = 'f'", "no action fly"),
        ("\n[keys]\ncheck = 'hyper-c'", "no key"),
        ("\n[keys]\ncheck = 'a'", "stage-all without a key"),
        ("\n[keys]\nyes = 'w'", "write without a key"),
    ] {
        let problem = read(&Incident::new(), text).unwrap_err();
        assert!(problem.what.contains("settings.toml, line 3") && problem.what.contains(what), "{problem}");
    }
}

#[test]
fn a_theme_may_leave_roles_out_and_a_broken_one_is_named_with_its_line() {
    let incident = Incident::new();
    let find = |text| {
        incident.put("mine.toml", text);
        Theme::find("mine.toml", &incident.path(""))
    };
    assert!(find("Danger = 'Bold #ff0000 on 17'").is_ok());
    for text in ["\ndanger = 'reddish'", "\nperil = 'red'", "\ndanger = 'red on'", "\ndanger = red"] {
        assert!(find(text).unwrap_err().what.contains("mine.toml, line 2"));
    }
    assert!(!find("password = 'hunter2'").unwrap_err().to_string().contains("hunter2"));
    assert!(Theme::find("solarised", Path::new("")).unwrap_err().next.contains("high-contrast"));
}

#[test]
fn each_key_of_the_table_reaches_its_action() {
    for binding in TABLE {
        for (key, scope) in binding.keys.split(' ').flat_map(|key| binding.scopes.iter().map(move |scope| (key, scope)))
        {
            assert_eq!(Keymap::default().action(*scope, keys::parse(key).unwrap()), Some(binding.action));
        }
    }
}

#[test]
fn the_manual_names_each_action() {
    const INTRODUCTION: &str = "each with its first key:\n\n";
    let mut places: Vec<(&str, Vec<String>)> = Vec::new();
    for binding in TABLE {
        let action = format!("`{}` (`{}`)", binding.name, binding.keys.split(' ').next().unwrap());
        match places.iter_mut().find(|(place, _)| *place == binding.place()) {
            Some((_, actions)) => actions.push(action),
            None => places.push((binding.place(), vec![action])),
        }
    }
    let list: String = places.iter().map(|(place, actions)| format!("- {place}: {}\n", actions.join(", "))).collect();
    let manual = fs::read_to_string(project("docs/screen.md")).unwrap().replace('\r', "");
    let (head, rest) = manual.split_once(INTRODUCTION).unwrap();
    let current = format!("{head}{INTRODUCTION}{list}{}", &rest[rest.find("\n\n").unwrap() + 1..]);
    match std::env::var_os("UPDATE_DOCS") {
        Some(_) => fs::write(project("docs/screen.md"), current).unwrap(),
        None => assert!(manual == current, "run UPDATE_DOCS=1 cargo test names_each_action"),
    }
}
