//! The real binary, in a pseudo-terminal and with a cleared environment.

use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use rustix::process::{Pid, Signal, kill_process};

use super::*;

const BINARY: &str = env!("CARGO_BIN_EXE_tfmend");

struct Session {
    child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    screen: Arc<Mutex<vt100::Parser>>,
}

impl Session {
    /// `arguments` are a shell's, so that they can redirect.
    fn start(incident: &Incident, arguments: &str) -> Self {
        let pair = native_pty_system().openpty(PtySize::default()).unwrap();
        let mut command = CommandBuilder::new("/bin/sh");
        command.args(["-c", &format!("exec \"$0\" {arguments}"), BINARY]);
        command.cwd(&incident.demo.directory);
        command.env_clear();
        for (name, folder) in [("HOME", "home"), ("PATH", "bin"), ("BACKEND", "backend"), ("TMPDIR", "")] {
            command.env(name, incident.path(folder));
        }
        let screen = Arc::new(Mutex::new(vt100::Parser::new(24.try_into().unwrap(), 80.try_into().unwrap(), 0)));
        let (mut output, parser) = (pair.master.try_clone_reader().unwrap(), screen.clone());
        thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(length @ 1..) = output.read(&mut bytes) {
                parser.lock().unwrap().process(&bytes[..length]);
            }
        });
        let (child, keyboard) = (pair.slave.spawn_command(command).unwrap(), pair.master.take_writer().unwrap());
        Self { child, master: pair.master, keyboard, screen }
    }

    fn text(&self) -> String {
        self.screen.lock().unwrap().screen().contents()
    }

    #[track_caller]
    fn press(&mut self, keys: &str, awaited: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        assert!(eventually(|| self.text().contains(awaited)), "no {awaited:?} in\n{}", self.text());
        self
    }

    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_raw(self.child.process_id().unwrap() as i32).unwrap(), signal).unwrap();
    }

    /// Waits for the end, and requires the terminal to be as it was.
    #[track_caller]
    fn exit_code(&mut self) -> u32 {
        assert!(eventually(|| self.child.try_wait().unwrap().is_some()), "{}", self.text());
        assert!(eventually(|| {
            let parser = self.screen.lock().unwrap();
            let screen = parser.screen();
            let has_mouse = screen.mouse_protocol_mode() != vt100::MouseProtocolMode::None;
            !(screen.alternate_screen() || screen.hide_cursor() || screen.bracketed_paste() || has_mouse)
        }));
        assert!(format!("{:?}", self.master.get_termios().unwrap().local_flags).contains("ICANON"));
        self.child.wait().unwrap().exit_code()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            self.signal(Signal::KILL);
        }
    }
}

fn eventually(mut holds: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        if Instant::now() > deadline {
            return false;
        }
        thread::sleep(Duration::from_millis(10));
    }
    true
}

#[test]
fn the_demo_is_repaired_and_the_terminal_restored() {
    let incident = Incident::new();
    let mut session = Session::start(&incident, "demo");
    session.press("", "demo").press("ca\rw", "Write the states?").press("y", "Written").press("q", "That was the demo");
    assert_eq!(session.exit_code(), 0);
}

#[test]
fn a_state_on_standard_input_leaves_the_keys_to_the_terminal() {
    let incident = Incident::new();
    let mut session = Session::start(&incident, "- < terraform.tfstate");
    session.press("", "NOT CHECKED").press("2", "azurerm_key_vault.shop").press("\x03", "Nothing was written");
    assert_eq!(session.exit_code(), 0);
}

#[test]
fn bad_input_exits_1_with_the_terminal_restored() {
    for arguments in ["missing.tfstate", "main.tf", "-", "--theme none"] {
        let incident = Incident::new();
        assert_eq!(Session::start(&incident, arguments).press("", "The state was not touched").exit_code(), 1);
    }
}

#[test]
fn a_signal_restores_the_terminal() {
    let incident = Incident::new();
    let mut session = Session::start(&incident, "");
    session.press("", "NOT CHECKED").signal(Signal::TERM);
    session.exit_code();
}

#[test]
fn a_hang_up_during_a_write_lets_it_finish() {
    let incident = Incident::remote();
    incident
        .put("backend/before-push", "touch \"$BACKEND/pushing\"; until [ -e \"$BACKEND/go\" ]; do sleep 0.05; done");
    let mut session = Session::start(&incident, "--gone kv-legacy");
    session.press("", "assumed").press("a\r", "No plan").press("w", "Write the state?").press("y", "Writing");
    assert!(eventually(|| incident.path("backend/pushing").exists()));
    session.signal(Signal::HUP);
    incident.put("backend/go", "");
    assert_eq!(session.exit_code(), 0);
    session.press("", "Written");
    assert!(!incident.state().contains("demo-value-of-ftp-password"));
}

#[test]
fn without_a_terminal_only_the_demo_succeeds() {
    let incident = Incident::new();
    for (argument, code, printed) in [("demo", 0, "Verdict"), (".", 1, "")] {
        let mut command = Command::new(BINARY);
        command.arg(argument).current_dir(&incident.demo.directory).env_clear().env("HOME", incident.path("home"));
        let output = command.stdin(Stdio::null()).output().unwrap();
        assert_eq!(output.status.code(), Some(code));
        assert!(String::from_utf8_lossy(&output.stdout).contains(printed));
        assert!(String::from_utf8_lossy(&output.stderr).contains("terminal"));
    }
}
