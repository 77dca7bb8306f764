//! The GitHub actions that install Terraform and OpenTofu put a wrapper in the program's place. It copies all output,
//! and so a state or a plan, into the step's outputs, and it passes on no standard input.

use std::env;
use std::path::{Path, PathBuf};

use super::{Access, files};

/// Each program, and the variable in which its action names the folder with the wrapper and the real program.
const WRAPPED: [(&str, &str); 2] = [("terraform", "TERRAFORM_CLI_PATH"), ("tofu", "TOFU_CLI_PATH")];

impl Access {
    /// The real program, if this name or path leads to such a wrapper.
    pub(super) fn behind_wrapper(&self, program: &str) -> Option<PathBuf> {
        let name = Path::new(program).file_stem()?;
        let (name, variable) = WRAPPED.into_iter().find(|(wrapped, _)| name == *wrapped)?;
        let folder = PathBuf::from(self.variable(variable)?);
        let real = folder.join(format!("{name}-bin{}", env::consts::EXE_SUFFIX));
        // A later step can put another release ahead of the wrapper on the PATH.
        let found = self.locate(program)?;
        let is_wrapper = files::canonical(files::folder_of(&found)) == files::canonical(&folder)
            || files::canonical(&found) == files::canonical(&folder.join(name));
        (is_wrapper && real.is_file()).then_some(real)
    }

    /// The file that this name or path runs. On Windows the wrapper's name has no ending.
    fn locate(&self, program: &str) -> Option<PathBuf> {
        if Path::new(program).is_absolute() {
            return Some(program.into());
        }
        let names = [format!("{program}{}", env::consts::EXE_SUFFIX), program.to_owned()];
        let path = self.variable("PATH")?;
        env::split_paths(&path).flat_map(|folder| names.clone().map(|name| folder.join(name))).find(|it| it.is_file())
    }
}
