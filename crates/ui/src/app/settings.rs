//! How this user likes the page to look. Links don't carry it.

use serde::{Deserialize, Serialize};

use super::{App, Effect};

const KEY: &str = "pathfold.settings";

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub theme: Theme,
    /// Big type.
    pub projector: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    #[default]
    System,
    Light,
    Dark,
}

impl Theme {
    pub const ALL: [Self; 3] = [Self::System, Self::Light, Self::Dark];

    pub fn name(self) -> &'static str {
        match self {
            Self::System => "system",
            Self::Light => "light",
            Self::Dark => "dark",
        }
    }
}

impl Settings {
    pub(super) fn load(stored: &[(String, String)]) -> Self {
        let found = stored.iter().find(|(key, _)| key == KEY);
        found.and_then(|(_, value)| serde_json::from_str(value).ok()).unwrap_or_default()
    }
}

impl App {
    pub fn set_theme(&mut self, theme: Theme) {
        self.settings.theme = theme;
        self.save_settings();
    }

    pub fn toggle_projector(&mut self) {
        self.settings.projector ^= true;
        self.save_settings();
    }

    fn save_settings(&mut self) {
        self.effects.push(Effect::Store(KEY.into(), serde_json::to_string(&self.settings).ok()));
    }
}
