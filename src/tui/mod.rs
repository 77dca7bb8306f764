//! The terminal UI. `update` turns a message into a new model and effects, and does no I/O; `view` only draws.

mod cure;
mod driver;
mod estate;
mod event_loop;
mod index;
mod keyboard;
pub mod keys;
mod message;
mod model;
mod plan_tree;
mod scene;
mod secret_tree;
mod standing;
mod story;
mod tasks;
mod terminal;
mod text;
mod theme;
mod tree;
mod update;
mod view;

pub use driver::Driver;
pub use event_loop::run;
pub use keys::Keymap;
pub use model::ScreenOptions;
pub use terminal::is_available;
pub use theme::Theme;
