//! The banners above the panes, and the boxes whose text may be refused.

use super::{Alarm, App, Effect};

/// Milliseconds for which a refusal shows.
const REFUSAL_TIME: u32 = 10_000;

impl App {
    /// The message stays until it is dismissed.
    pub fn notify(&mut self, message: impl Into<String>) {
        let message = message.into();
        if !self.notices.contains(&message) {
            self.notices.push(message);
        }
    }

    /// Says why something had no effect. That goes after a while, or when something else has one.
    pub fn refuse(&mut self, message: String) {
        self.forget_refusal();
        self.notify(&message);
        self.refusal = Some(message);
        self.effects.push(Effect::Alarm(Alarm::Refusal, REFUSAL_TIME));
    }

    pub fn dismiss(&mut self, message: &str) {
        self.notices.retain(|notice| notice != message);
    }

    pub(super) fn forget_refusal(&mut self) {
        if let Some(message) = self.refusal.take() {
            self.dismiss(&message);
        }
    }

    pub fn type_in(&mut self, name: &str, text: String) {
        self.typing = Some((name.to_owned(), text));
    }

    /// The box shows what is in force again, whether or not that is what was typed.
    pub fn stop_typing(&mut self) {
        self.typing = None;
    }

    pub fn typed_in(&self, name: &str) -> Option<&str> {
        self.typing.as_ref().filter(|(open, _)| open == name).map(|(_, text)| text.as_str())
    }
}
