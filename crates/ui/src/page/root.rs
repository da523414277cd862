//! The one component, and the handle by which everything else changes the app.

use std::cell::RefCell;
use std::rc::Rc;

use pathfold_ui::app::App;
use yew::prelude::*;

use crate::browser::{self, Panes, Services};
use crate::view::{self, Refs, Ui};

pub(crate) fn start() {
    let mount = browser::document().get_element_by_id("app").expect("index.html has the element");
    yew::Renderer::<Root>::with_root(mount).render();
}

/// How event handlers, workers and timers reach the app.
#[derive(Clone)]
pub(crate) struct Handle(Rc<Shared>);

struct Shared {
    app: RefCell<App>,
    /// Made once there is a handle to give them.
    services: RefCell<Option<Services>>,
    redraw: Callback<()>,
}

impl Handle {
    /// Changes the app at once and carries out the effects. Yew shows the result when it has time.
    pub(crate) fn change(&self, change: impl FnOnce(&mut App) + 'static) {
        self.apply(Box::new(change));
    }

    fn apply(&self, change: Box<dyn FnOnce(&mut App)>) {
        // Showing the app can itself set off an event.
        let Ok(mut app) = self.0.app.try_borrow_mut() else {
            let handle = self.clone();
            return yew::platform::spawn_local(async move { handle.apply(change) });
        };
        (app.environment.now, app.environment.is_editing) = (browser::now(), browser::is_editing());
        change(&mut app);
        self.0.services.borrow_mut().get_or_insert_with(|| Services::new(self)).settle(&mut app);
        self.0.redraw.emit(());
    }
}

struct Root {
    handle: Handle,
    refs: Refs,
    /// Made once their elements exist.
    panes: Option<Panes>,
}

impl Component for Root {
    type Message = ();
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let (app, services, redraw) =
            (RefCell::default(), RefCell::default(), context.link().callback(|()| ()));
        let handle = Handle(Rc::new(Shared { app, services, redraw }));
        handle.change(|app| {
            *app = App::start(browser::environment(), &browser::stored(), &browser::first_fragment())
        });
        Self { handle, refs: Refs::default(), panes: None }
    }

    fn view(&self, _: &Context<Self>) -> Html {
        view::page(&Ui { app: &self.handle.0.app.borrow(), handle: &self.handle, refs: &self.refs })
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        self.panes
            .get_or_insert_with(|| Panes::new(&self.refs, &self.handle))
            .show(&self.handle.0.app.borrow());
    }
}
