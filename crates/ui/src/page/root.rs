//! The one component. It owns the app, applies changes to it, and carries out their effects.

use pathfold_ui::app::App;
use yew::html::Scope;
use yew::prelude::*;

use crate::browser::{self, Panes, Services};
use crate::view::{self, Refs, Ui};

pub(crate) fn start() {
    let mount = browser::document().get_element_by_id("app").expect("index.html has the element");
    yew::Renderer::<Root>::with_root(mount).render();
}

type Change = Box<dyn FnOnce(&mut App)>;

/// How event handlers, workers and timers reach the app.
#[derive(Clone)]
pub(crate) struct Handle(Scope<Root>);

impl Handle {
    pub(crate) fn change(&self, change: impl FnOnce(&mut App) + 'static) {
        self.0.send_message(Box::new(change) as Change);
    }
}

struct Root {
    app: App,
    handle: Handle,
    refs: Refs,
    services: Services,
    /// Made once their elements exist.
    panes: Option<Panes>,
}

impl Component for Root {
    type Message = Change;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let handle = Handle(context.link().clone());
        let mut services = Services::new(&handle);
        let mut app = App::start(browser::environment(), &browser::stored(), &browser::fragment());
        services.settle(&mut app);
        Self { app, handle, refs: Refs::default(), services, panes: None }
    }

    fn update(&mut self, _: &Context<Self>, change: Change) -> bool {
        self.app.environment.now = browser::now();
        change(&mut self.app);
        self.services.settle(&mut self.app);
        true
    }

    fn view(&self, _: &Context<Self>) -> Html {
        view::page(&Ui { app: &self.app, handle: &self.handle, refs: &self.refs })
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        self.panes.get_or_insert_with(|| Panes::new(&self.refs, &self.handle)).show(&self.app);
    }
}
