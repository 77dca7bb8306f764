//! What a plan decides, through the real binary and the stand-in for Terraform.

mod adoption;
mod allowances;
mod earlier_values;
mod given;
mod guard;
mod interruptions;
mod leaks;
mod plan_alone;
mod quick;
mod rehearsal;
mod releases;
mod renewal;
mod verdicts;
mod versionless;

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::{Value, json};

use super::live::azure;
use crate::backend::shown::Shown;
use crate::server::{Reply, Server};
use crate::support::*;

/// Each step's hook begins so. `$which` tells the state that the test began with from any other.
const WHICH: &str = r#"if cmp -s "$stored" "$BACKEND/first"; then which=without; else which=with; fi"#;
const FAILURE: &str = r#"{"@level": "error", "type": "diagnostic", "diagnostic": {"severity": "error", "summary": "Invalid index $PASSWORD"}}"#;

/// An initialised directory `shop`, whose state is behind the stand-in. tfmend runs in it.
struct Stack {
    desk: Desk,
    first: String,
    cloud: Server,
}

impl Stack {
    /// It has read the state, and reaches no cloud.
    fn screen(&self, width: u16, height: u16) -> tfmend::tui::Driver {
        use tfmend::tui::{Driver, ScreenOptions, Theme};
        let path = |name| self.desk.path(name);
        let mut inputs = tfmend::workflow::Inputs::new(Default::default());
        let variables = [("PATH", "bin"), ("BACKEND", "backend"), ("XDG_RUNTIME_DIR", "runtime")];
        inputs.access.environment = variables.map(|(name, folder)| (name.into(), path(folder).into())).into();
        inputs.home = Some(path("home"));
        let options = ScreenOptions::new(vec![path("shop")], inputs.into(), Theme::colourless().unwrap());
        let mut screen = Driver::start(options, width, height);
        screen.settle();
        screen
    }

    fn of(items: &[Item], configuration: &str, cloud: Server) -> Self {
        let stack = Self { desk: Desk::empty().connected(&cloud), first: state_text(7, items), cloud };
        let desk = &stack.desk;
        desk.put("shop/main.tf", spell(configuration));
        desk.put("shop/backend.tf", "terraform {\n  backend \"http\" {}\n}\n");
        desk.put("shop/.terraform/terraform.tfstate", r#"{"version": 3, "backend": {"type": "http", "config": {}}}"#);
        desk.put("backend/stored", &stack.first);
        desk.put("backend/first", &stack.first);
        desk.put("backend/before-show", format!("{WHICH}\ncat $BACKEND/plan-$which; exit"));
        let failing = "[ ! -e $BACKEND/error-$which ] || { cat $BACKEND/error-$which; exit 1; }";
        desk.put("backend/before-plan", format!("{WHICH}\necho $which >> $BACKEND/planned\n{failing}"));
        for folder in ["bin", "runtime"] {
            fs::create_dir(desk.path(folder)).unwrap();
        }
        symlink(in_tests("suite/backend/stand-in.sh"), desk.path("bin/terraform")).unwrap();
        stack.plans("without", &stack.unchanged());
        stack
    }

    /// Nothing is stale.
    fn healthy() -> Self {
        Self::of(&shop("$V1", "$V1"), &configuration(), azure(&["$V1"]))
    }

    /// Only the cloud knows of the secret's second version. The plan with the repair gives it to the app.
    fn rotated() -> Self {
        let stack = Self::of(&shop("$V1", "$V1"), &configuration(), azure(&["$V1", "$V2"]));
        stack.plans("with", &repaired());
        stack
    }

    fn unchanged(&self) -> Shown {
        Shown::of(&self.first)
    }

    /// `which` is `with` or `without` the repair.
    fn plans(&self, which: &str, plan: &Shown) {
        self.desk.put(&format!("backend/plan-{which}"), plan.text());
    }

    fn fails(&self, which: &str) {
        self.desk.put(&format!("backend/error-{which}"), spell(FAILURE) + "\n");
    }

    /// The plans that ran since this was last asked.
    fn planned(&self) -> Vec<String> {
        let text = fs::read_to_string(self.desk.path("backend/planned")).unwrap_or_default();
        self.desk.put("backend/planned", "");
        text.lines().map(str::to_owned).collect()
    }

    fn stored(&self) -> String {
        self.desk.read("backend/stored")
    }

    fn command(&self, line: &str) -> Command {
        println!("$ tfmend {line}");
        let mut command = self.desk.command(line);
        command.current_dir(self.desk.path("shop")).env("BACKEND", self.desk.path("backend"));
        command.env("XDG_RUNTIME_DIR", self.desk.path("runtime"));
        command
    }

    /// No run may leave a plan or a scratch directory behind.
    fn run(&self, line: &str) -> Ran {
        let ran = Ran::of(&mut self.command(line));
        assert_eq!(fs::read_dir(self.desk.path("runtime")).unwrap().count(), 0);
        let mut beside = fs::read_dir(self.desk.path("")).unwrap().flatten();
        assert!(!beside.any(|entry| entry.file_name().to_string_lossy().starts_with(".tfmend")));
        ran
    }
}

fn shop(own_version: &str, used_version: &str) -> [Item; 3] {
    [vault(), secret(own_version), app(&format!("$DB/{used_version}"), SECRET)]
}

fn configuration() -> String {
    [block(VAULT, ""), ignoring(SECRET, "value"), block(APP, "")].concat()
}

fn repaired() -> Shown {
    Shown::of(&state_text(8, &shop("$V2", "$V1"))).updating(APP, "setting", "$DB/$V2")
}

fn refusing_cloud() -> Server {
    Server::azure(&[], |_| Reply::new(403, json!({"error": {"code": "Forbidden"}})))
}

/// The commands under the last "Next:".
fn next(ran: &Ran) -> Vec<&str> {
    let is_sentence = |step: &str| step.chars().next().is_some_and(char::is_uppercase) && !step.starts_with("TF_");
    ran.out.rsplit_once("\nNext:\n").map_or_else(Vec::new, |(_, commands)| {
        commands.lines().filter_map(|line| Some(line.split_once(". ")?.1)).filter(|step| !is_sentence(step)).collect()
    })
}

fn apply_of(ran: &Ran) -> Value {
    ran.json()["apply"].take()
}
