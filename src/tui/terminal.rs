//! Taking the terminal over, and giving it back whatever happens.

use std::io::{self, BufWriter, IsTerminal, Stdout};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, panic};

use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture};
use crossterm::terminal::{Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute, terminal};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;

use super::model::Model;
use super::view;

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// ratatui's own clean-up prints its errors, and so panics after a hang-up.
pub struct Screen(ManuallyDrop<Terminal<CrosstermBackend<BufWriter<Stdout>>>>);

pub fn is_available() -> bool {
    io::stdout().is_terminal() && env::var_os("TERM").is_none_or(|name| name != "dumb")
}

impl Screen {
    pub fn open() -> io::Result<Self> {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            give_back();
            earlier(panic);
        }));
        let screen = Self(ManuallyDrop::new(Terminal::new(CrosstermBackend::new(BufWriter::new(io::stdout())))?));
        take()?;
        Ok(screen)
    }

    pub fn draw(&mut self, model: &mut Model) -> io::Result<()> {
        if IS_TAKEN.load(Ordering::SeqCst) {
            let mut drawn = Default::default();
            self.0.draw(|frame| drawn = view::draw(model, frame))?;
            model.shown(drawn);
        }
        Ok(())
    }

    /// By OSC 52, which reaches the operator's clipboard over SSH too.
    pub fn copy(&self, text: &str) -> io::Result<()> {
        execute!(io::stdout(), CopyToClipboard::to_clipboard_from(text))
    }

    /// Gives the terminal to something else, and takes it again afterwards.
    pub fn lend<T>(&mut self, work: impl FnOnce() -> T) -> T {
        give_back();
        let outcome = work();
        // The next frame is then compared with a blank one, as the screen is.
        self.0.swap_buffers();
        _ = take();
        outcome
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        give_back();
    }
}

fn take() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    IS_TAKEN.store(true, Ordering::SeqCst);
    execute!(io::stdout(), EnterAlternateScreen, Clear(ClearType::All))?;
    // An old console supports neither of these, and the screen works without them.
    _ = execute!(io::stdout(), EnableMouseCapture, EnableBracketedPaste);
    Ok(())
}

fn give_back() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        _ = execute!(io::stdout(), DisableMouseCapture, DisableBracketedPaste);
        _ = execute!(io::stdout(), LeaveAlternateScreen, cursor::Show);
        _ = terminal::disable_raw_mode();
    }
}
