//! Icons, each one path on a grid of 20 by 20.

use yew::prelude::*;

#[derive(Clone, Copy)]
pub(super) enum Icon {
    Play,
    Pause,
    Back,
    Forward,
    First,
    Last,
    More,
    Close,
    Plus,
    Minus,
    Fit,
    Book,
    Folder,
    Panels,
    Sliders,
    Display,
    Link,
    Tick,
    Cross,
    Question,
    Busy,
}

impl Icon {
    pub(super) fn view(self) -> Html {
        let class = classes!("icon", matches!(self, Self::Play | Self::Pause).then_some("solid"));
        html! { <svg {class} viewBox="0 0 20 20" aria-hidden="true"><path d={self.path()} /></svg> }
    }

    fn path(self) -> &'static str {
        match self {
            Self::Play => "M7 4.5 15.5 10 7 15.5Z",
            Self::Pause => "M6 5h1.8v10H6ZM12.2 5H14v10h-1.8Z",
            Self::Back => "M12.5 4.5 7 10l5.5 5.5",
            Self::Forward => "M7.5 4.5 13 10l-5.5 5.5",
            Self::First => "M5 4.5v11M14.5 4.5 9 10l5.5 5.5",
            Self::Last => "M15 4.5v11M5.5 4.5 11 10l-5.5 5.5",
            Self::More => "M5.5 12.5 10 8l4.5 4.5",
            Self::Close => "M5.5 5.5l9 9M14.5 5.5l-9 9",
            Self::Plus => "M10 4.5v11M4.5 10h11",
            Self::Minus => "M4.5 10h11",
            Self::Fit => "M4 8V4h4M12 4h4v4M16 12v4h-4M8 16H4v-4",
            Self::Book => {
                "M10 6C8.5 4.7 6 4.3 3 4.5v10c3-.2 5.5.2 7 1.5 1.5-1.3 4-1.7 7-1.5v-10c-3-.2-5.5.2-7 1.5Zm0 0v10"
            }
            Self::Folder => "M3 5.5a1 1 0 0 1 1-1h3.5l2 2H16a1 1 0 0 1 1 1v7a1 1 0 0 1-1 1H4a1 1 0 0 1-1-1Z",
            Self::Panels => {
                "M3 5a1 1 0 0 1 1-1h12a1 1 0 0 1 1 1v10a1 1 0 0 1-1 1H4a1 1 0 0 1-1-1ZM3 11h14M10 11v5"
            }
            Self::Sliders => {
                "M3 6.5h7M14 6.5h3M3 13.5h3M10 13.5h7M12 4.5a2 2 0 1 0 0 4 2 2 0 0 0 0-4M8 11.5a2 2 0 1 0 0 4 2 2 0 0 0 0-4"
            }
            Self::Display => {
                "M3 5a1 1 0 0 1 1-1h12a1 1 0 0 1 1 1v7a1 1 0 0 1-1 1H4a1 1 0 0 1-1-1ZM7 16.5h6M10 13v3.5"
            }
            Self::Link => {
                "M8 12l4-4M9 5.8l1.3-1.3a3.6 3.6 0 0 1 5.2 5.2L14.2 11M11 14.2l-1.3 1.3a3.6 3.6 0 0 1-5.2-5.2L5.8 9"
            }
            Self::Tick => "M5.5 10.5l3 3 6-6.5",
            Self::Cross => "M6.5 6.5l7 7M13.5 6.5l-7 7",
            Self::Question => "M7.3 7.8a2.7 2.7 0 1 1 4 2.3c-.8.5-1.3 1-1.3 1.7M10 14.8v.1",
            Self::Busy => "M10 3a7 7 0 0 1 7 7",
        }
    }
}

/// A path forks, and one side folds back into the other.
pub(super) fn logo() -> Html {
    html! {
        <svg class="logo" viewBox="0 0 28 28" aria-hidden="true">
            <path class="logo-path" d="M9 3v22" />
            <path class="logo-fold" d="M9 3h5a7 7 0 0 1 0 14H9" />
            <circle cx="9" cy="17" r="3.2" />
        </svg>
    }
}
