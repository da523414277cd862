//! Permalinks, as far as the page and its worker act on them.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use pathfold::{Analysis, CutReason, Inspection, Program, Request, Z3};
use pathfold_ui::app::{App, Effect, Environment};
use pathfold_wire::permalink;
use pathfold_wire::protocol::{Command, News, Reply};

use crate::{Replies, WORK};

/// The bytes are a link or, since no mutation gets past the checksum, the JSON inside one.
pub(crate) fn open(bytes: &[u8]) {
    let link = match bytes {
        [b'{', ..] => {
            let deflated = miniz_oxide::deflate::compress_to_vec_zlib(bytes, 0);
            format!("#v1/{}", BASE64_URL_SAFE_NO_PAD.encode(deflated))
        }
        _ => String::from_utf8_lossy(bytes).into_owned(),
    };
    let Ok((request, view)) = permalink::decode(&link) else { return };
    assert_eq!(permalink::decode(&permalink::encode(&request, &view)), Ok((request, view)));

    let mut app = App::start(Environment::default(), &[], &link);
    for effect in app.settle() {
        if let Effect::Send(Command::Load { run, request, .. }) = effect {
            work_for(&mut app, run, &request);
        }
    }
    assert_eq!(permalink::decode(&app.link()).map(|it| it.0), Ok(app.document.request));
}

/// Plays the worker's part.
fn work_for(app: &mut App, run: u32, request: &Request) {
    let tell = |app: &mut App, news| app.receive(Reply { run, news });
    let started = Program::compile(request)
        .and_then(|program| Analysis::new(&program, &request.options, Z3::new(Replies::default())));
    let mut analysis = match started {
        Ok(analysis) => analysis,
        Err(errors) => return tell(app, News::Rejected(errors.into())),
    };
    analysis.record();
    tell(app, News::Loaded { outline: analysis.outline(), warnings: Vec::new() });
    analysis.advance(WORK);
    analysis.stop(CutReason::Timeout);
    tell(app, News::Progress { events: analysis.take_events(), stats: analysis.stats() });
    tell(app, News::Finished(Box::new(analysis.report())));
    for effect in app.settle() {
        if let Effect::Send(Command::Inspect(position)) = effect
            && let Inspection::Found(snapshot) = analysis.inspect(&position)
        {
            tell(app, News::Inspected(position, Some(snapshot)));
        }
    }
}
