//! How this run was called, so that the commands it suggests can be copied as they are.

use super::TypedVariables;
use crate::quote::{sh, sh_command};

#[derive(Clone, Debug, Default)]
pub struct Invocation {
    /// The source, unless it is the current directory, and the flags that say how to reach it.
    pub source: Vec<String>,
    /// The evidence flags.
    pub evidence: Vec<String>,
    /// As `--expiring` would be given again. Only `scan` takes it.
    pub expiring: Option<String>,
    pub variables: TypedVariables,
    /// The other options after `--`, such as `-target`. An apply without them is another apply.
    pub plan_options: Vec<String>,
    /// Whether tfmend can run a plan for this source.
    pub can_plan: bool,
    pub is_copy: bool,
    pub is_encrypted: bool,
    /// `terraform`, `tofu`, or Terragrunt's words.
    pub program: Vec<String>,
    /// Where Terraform must run, unless that is the current directory or unknown.
    pub directory: Option<String>,
    pub workspace: Option<String>,
    /// Whether commands must name it: it is not the default, or the directory has another selected.
    pub names_workspace: bool,
    /// The flags of `fix` that carry a patch out, since not every source can be written.
    pub writing: &'static [&'static str],
}

impl Invocation {
    /// A tfmend subcommand on the same source, with the same evidence.
    pub fn tfmend(&self, subcommand: &str, more: &[&str]) -> String {
        let evidence =
            self.evidence.iter().map(String::as_str).filter(|flag| !(*flag == "--live" && more.contains(flag)));
        let mut flags: Vec<_> = evidence.chain(more.iter().copied()).collect();
        if let Some(time) = self.expiring.as_deref().filter(|_| subcommand == "scan") {
            let is_offline = !flags.contains(&"--live") && !flags.contains(&"--evidence");
            flags.extend(["--expiring", time].into_iter().chain(is_offline.then_some("--offline")));
        }
        let command = self.command(subcommand, flags.into_iter());
        match subcommand {
            "fix" | "guard" => command + &self.planning_flags(),
            _ => command + &self.variables.for_tfmend(),
        }
    }

    /// What ends a tfmend command that runs a plan: the variables, and the options after `--`.
    pub fn planning_flags(&self) -> String {
        match self.plan_options.is_empty() {
            true => self.variables.for_tfmend(),
            false => format!("{} -- {}", self.variables.for_tfmend(), sh_command(&self.plan_options)),
        }
    }

    /// It asks the cloud by itself. A copy of a state cannot be planned, so then it is for the Terraform directory.
    pub fn guard(&self) -> String {
        match self.is_copy {
            true => "tfmend guard".to_owned(),
            false => {
                let evidence = self.evidence.iter().filter(|flag| *flag != "--live").cloned().collect();
                Self { evidence, ..self.clone() }.tfmend("guard", &[])
            }
        }
    }

    /// A saved plan holds its variables and options.
    pub fn apply_saved(&self, file: &str) -> String {
        let file = if file.starts_with('-') { format!("./{file}") } else { file.to_owned() };
        format!("{} {}", self.in_workspace(&self.program_words("apply")), sh(&file))
    }

    pub fn push_errored_state(&self) -> String {
        let mut words = self.program_words("state");
        let after_state = words.iter().position(|word| word == "state").map_or(words.len(), |index| index + 1);
        words.insert(after_state, "push".to_owned());
        format!("{}{} errored.tfstate", self.in_workspace(&words), self.variables.for_terraform("state push"))
    }

    pub fn undo(&self) -> String {
        let variables = self.variables.are_taken_by("state pull").then(|| self.variables.for_tfmend());
        self.command("undo", std::iter::empty()) + &variables.unwrap_or_default()
    }

    fn command<'a>(&'a self, subcommand: &'a str, rest: impl Iterator<Item = &'a str>) -> String {
        sh_command(
            &["tfmend", subcommand]
                .into_iter()
                .chain(self.source.iter().map(String::as_str))
                .chain(rest)
                .collect::<Vec<_>>(),
        )
    }

    pub fn name(&self) -> &str {
        self.program.first().map_or("terraform", String::as_str)
    }

    /// With the variables, where the subcommand takes them.
    pub fn terraform(&self, subcommand: &str) -> String {
        let options = self.plan_options.iter().filter(|_| subcommand == "apply").cloned();
        let words: Vec<_> = self.program_words(subcommand).into_iter().chain(options).collect();
        self.in_workspace(&words) + &self.variables.for_terraform(subcommand)
    }

    fn program_words(&self, subcommand: &str) -> Vec<String> {
        let mut words = vec![self.name().to_owned(), subcommand.to_owned()];
        match &self.directory {
            Some(directory) if self.name() == "terragrunt" => words.push(format!("--working-dir={directory}")),
            Some(directory) => words.insert(1, format!("-chdir={directory}")),
            None => {}
        }
        words
    }

    /// A shell command that reaches this workspace, whichever is selected.
    pub fn in_workspace(&self, words: &[String]) -> String {
        let variable = self.named_workspace().map(|name| format!("TF_WORKSPACE={} ", sh(name)));
        variable.unwrap_or_default() + &sh_command(words)
    }

    pub fn named_workspace(&self) -> Option<&str> {
        self.workspace.as_deref().filter(|_| self.names_workspace)
    }
}
