//! Marked values are planted at random, wherever a secret can be. None may come out anywhere.

use fastrand::Rng;

use super::*;

const MARK: &str = "planted";
const SEEDS: u64 = 6;

/// Names that tfmend would show, if nothing marked their values.
const FIELDS: [&str; 8] = ["id", "name", "location", "sku", "bucket", "namespace", "url", "setting"];
const TYPES: [&str; 6] =
    ["terraform_data", "null_resource", "aws_instance", "azurerm_linux_web_app", "google_sql_user", "helm_release"];

struct Planter {
    random: Rng,
    /// The same seed plants in the same places. Only this differs, so that values change between two states.
    generation: &'static str,
}

fn marking(item: Item, field: &str) -> Item {
    item.with("sensitive_attributes", json!([[{"type": "get_attr", "value": field}]]))
}

impl Planter {
    fn word(&mut self) -> String {
        format!("{MARK}{}{}", self.generation, self.random.u32(..))
    }

    /// A secret, in a shape that resembles something safe to show.
    fn text(&mut self) -> String {
        let shapes = [
            "#",
            "https://hooks.example/services/#",
            "https://user:#@db.example",
            "arn:aws:iam::123456789012:user/#",
            "$SUB/resourceGroups/rg/providers/Microsoft.Web/sites/#",
            "Password=#;Key=$DB/$V1",
            "$DB/$V1?sig=#",
            "$KV/secrets/db # \"#\"",
        ];
        self.random.choice(shapes).unwrap().replace('#', &self.word())
    }

    fn items(&mut self, number: usize) -> Vec<Item> {
        let (type_name, field) = (self.random.choice(TYPES).unwrap(), self.random.choice(FIELDS).unwrap());
        let (address, text, word) = (format!("{type_name}.n{number}"), self.text(), self.word());
        let holding = |value: Value| item(&address, json!({"id": "x", field: value})).after(SECRET);
        let copy = item(&format!("{type_name}.copy{number}"), json!({self.random.choice(FIELDS).unwrap(): text}));
        match number % 7 {
            0 => vec![marking(holding(text.into()), field), copy],
            1 => vec![marking(holding(json!({word: "$DB/$V1", "name": text})), field)],
            2 => vec![marking(holding(json!([{"name": text, "keys": {word: ["$DB/$V1"]}}])), field)],
            3 => vec![
                item(&format!("output.n{number}"), json!({word: "$DB/$V1", "name": text})).with("sensitive", true),
                copy,
            ],
            4 => vec![item(
                &format!("data.http.n{number}"),
                json!({"id": format!("https://api.example/bot{word}/send")}),
            )],
            5 => vec![
                item(&format!("random_string.n{number}"), json!({"id": word, "result": word})),
                holding(word.into()),
            ],
            _ => vec![generic_secret().at(&format!("vault_generic_secret.n{number}")).set("data", json!({word: text}))],
        }
    }

    fn state(seed: u64, generation: &'static str) -> Vec<Item> {
        let mut planter = Self { random: Rng::with_seed(seed), generation };
        let password = planter.word();
        let value = planter.text().replace(MARK, &format!("{password}.{MARK}"));
        let own = [
            vault(),
            generator().set("result", &*password).set("bcrypt_hash", planter.word()),
            secret("$V1").set("value", &*value).with("dependencies", [VAULT, GENERATOR]),
            app("$DB/$V1", SECRET),
            item("helm_release.copy", json!({"id": "x", "name": password, "set": {&password: [password]}}))
                .after(GENERATOR),
            item("output.copy", json!({&password: password})),
        ];
        own.into_iter().chain((0..14).flat_map(|number| planter.items(number))).collect()
    }

    fn error(&mut self) -> String {
        let summaries = [
            "expected length of password to be in the range (8 - 256), got #",
            "GET http://127.0.0.1:1/state/# giving up after 3 attempt(s)",
            "Invalid value for variable: #",
            "creating Secret: Status=403 Code=\"Forbidden\" Message=\"# was refused\"",
            "Error acquiring the state #",
            "#",
        ];
        self.random.choice(summaries).unwrap().replace('#', &self.word())
    }
}

fn planted(seed: u64) -> (Stack, Planter) {
    let (items, mut planter) =
        (Planter::state(seed, "new"), Planter { random: Rng::with_seed(seed), generation: "other" });
    let secret = block(SECRET, &format!("value = \"{}\" # {}", planter.word(), planter.word()));
    let stack = Stack::of(&items, &[block(VAULT, ""), secret, block(APP, "")].concat(), azure(&["$V1", "$V2"]));
    let replaced = stack.unchanged().replacing(SECRET, "value", &planter.text()).deleting(VAULT);
    let plan = replaced.creating("azurerm_key_vault_secret.new", json!({"name": "new", "value": planter.text()}));
    let plan = plan.creating("helm_release.new", json!({"name": items[1].attributes()["result"]}));
    for which in ["with", "without"] {
        stack.plans(which, &plan);
    }
    stack.desk.put("shop/value", items[1].attributes()["result"].as_str().unwrap());
    stack.desk.put("shop/earlier", state_text(6, &Planter::state(seed, "old")));
    let error = |planter: &mut Planter| {
        format!(
            "Error: {}\n\n  with {SECRET},\n  on main.tf line 2:\n   2: value = \"{}\"\n\n",
            planter.error(),
            planter.word()
        )
    };
    stack.desk.put("shop/run.log", [(); 8].map(|()| error(&mut planter)).concat());
    (stack, planter)
}

#[track_caller]
fn assert_clean(text: &str, seed: u64) {
    assert_eq!(text.lines().find(|line| line.to_lowercase().contains(MARK)), None, "seed {seed}");
}

fn run_each(stack: &Stack, seed: u64, lines: &[&str]) {
    for line in lines {
        let ran = stack.run(line);
        assert!(!ran.err.contains("Usage:"));
        assert_clean(&(ran.out + &ran.err), seed);
    }
}

#[test]
fn no_command_export_or_saved_file_has_a_planted_value() {
    for seed in 0..SEEDS {
        let (stack, _) = planted(seed);
        let evidence = "--live --previous earlier --log run.log";
        let forgets = Planter::state(seed, "new").into_iter().filter(|item| !item.address().starts_with("output."));
        let forgets: String = forgets.map(|item| format!(" --forget {}", item.address())).collect();
        let mut lines = Vec::new();
        for format in ["text", "json"] {
            let commands = [
                &format!("scan {evidence} --details"),
                "scan --live",
                "refs --live",
                "refs --value-file value",
                "diff earlier .",
                "guard",
            ];
            lines.extend(commands.map(|command| format!("{command} --format {format}")));
        }
        for format in ["sh", "pwsh", "hcl", "markdown", "patch", "diff"] {
            lines.extend([evidence, &forgets].map(|flags| format!("fix {flags} --no-rehearse --emit {format}")));
        }
        lines.extend([
            format!("fix {evidence} --edit --rehearse"),
            format!("fix --live --adopt {GENERATOR}"),
            format!("fix {forgets} --write --yes --no-rehearse"),
        ]);
        run_each(&stack, seed, &["guard --format markdown", "scan --save-evidence saved.json", "list"]);
        run_each(&stack, seed, &Vec::from_iter(lines.iter().map(String::as_str)));
        assert_ne!(stack.stored(), stack.first);
        run_each(&stack, seed, &["history", "history --format json", "undo --yes"]);
        let records = fs::read_dir(stack.desk.path("home/history")).unwrap().map(|entry| entry.unwrap().path());
        for path in
            records.filter(|path| path.extension().unwrap() == "json").chain([stack.desk.path("shop/saved.json")])
        {
            assert_clean(&fs::read_to_string(path).unwrap(), seed);
        }
    }
}

#[test]
fn no_error_of_terraforms_is_passed_on_with_a_planted_value() {
    for seed in 0..SEEDS {
        let (stack, mut planter) = planted(seed);
        let diagnostic =
            json!({"severity": "error", "summary": planter.error(), "detail": planter.text(), "address": SECRET});
        stack.desk.put(
            "backend/error-without",
            json!({"@level": "error", "type": "diagnostic", "diagnostic": diagnostic}).to_string(),
        );
        run_each(&stack, seed, &["guard", "guard --format json", "guard --format markdown"]);
        for step in ["push", "pull"] {
            stack.desk.put("backend/complaint", format!("Error: {}\n\n{}\n", planter.error(), planter.text()));
            stack.desk.put(&format!("backend/before-{step}"), "cat $BACKEND/complaint >&2; exit 1");
            run_each(
                &stack,
                seed,
                &[&format!("fix --forget {APP} --write --yes --no-rehearse"), "scan . earlier --format json"],
            );
        }
    }
}

#[test]
fn no_screen_shows_a_planted_value() {
    for seed in 0..SEEDS {
        let (stack, _) = planted(seed);
        let path = |name| stack.desk.path(name);
        let mut screen = stack.screen(160, 45);
        let current = spell("$DB/$V2");
        screen.press("P").type_text(path("shop/earlier").to_str().unwrap()).press("enter");
        screen.press("p").type_text(path("shop/run.log").to_str().unwrap()).press("enter");
        screen.press("s G up enter").type_text(&current).press("enter z");
        let walk = |each: &str| format!("{each} ").repeat(30);
        let mut seen = String::new();
        for key in
            ["v esc", &walk("down"), "D esc 2 g", &walk("d y enter G esc down"), "@ esc"].join(" ").split_whitespace()
        {
            seen += &screen.press(key).text();
        }
        // The plan would close this review, so it is left running.
        screen.type_ahead("w").settle_until(|screen| screen.text().contains("Review ·"));
        for key in (walk("pagedown") + "2 f f f f 3 4").split_whitespace() {
            seen += &screen.type_ahead(key).text();
        }
        assert!(seen.contains("•••• (sensitive)") && seen.contains("every other attribute"), "{seen}");
        assert_clean(&seen, seed);
    }
}
